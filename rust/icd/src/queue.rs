//! Command queues.

use crate::context::Context;
use crate::device::Device;
use crate::info_value::InfoValue;
use crate::object::{Object, object_kind};
use crate::params::Properties;
use clove::cl::*;
use clove::{QueueFlags, Result, ensure, error};

pub struct Queue {
    pub core: clove::Queue,
    pub context: Object<Context>,
    properties: Vec<cl_queue_properties>,
}

object_kind!(Queue, INVALID_COMMAND_QUEUE);

fn create(context: &Object<Context>, device: &Device, bits: u64, properties: Vec<u64>) -> Result<cl_command_queue> {
    let core = clove::Queue::new(&context.core, &device.core, QueueFlags::from_bits_retain(bits))?;
    Ok(Object::create(Queue { core, context: context.clone(), properties }))
}

entries! {
    create fn create_command_queue(context: Object<Context>, device: Object<Device>, bits: u64) {
        create(&context, &device, bits, Vec::new())?
    }

    create fn create_command_queue_with_properties(
        context: Object<Context>,
        device: Object<Device>,
        properties: Properties<cl_queue_properties>,
    ) {
        let values = properties.values([CL_QUEUE_PROPERTIES, CL_QUEUE_SIZE].map(u64::from));
        let [bits, size] = values.ok_or_else(|| error!(INVALID_VALUE, "a queue property is unknown or repeated"))?;
        let bits = bits.unwrap_or(0);
        ensure!(bits & CL_QUEUE_ON_DEVICE == 0, INVALID_QUEUE_PROPERTIES, "the device does not support CL_QUEUE_ON_DEVICE");
        ensure!(size.is_none(), INVALID_VALUE, "only a queue on a device has a size");
        create(&context, &device, bits, properties.to_vec())?
    }

    query fn get_command_queue_info(queue: Object<Queue>, key: u32) {
        match key {
            CL_QUEUE_REFERENCE_COUNT => queue.reference_count(),
            CL_QUEUE_CONTEXT => InfoValue::from_handles([&queue.context]),
            CL_QUEUE_DEVICE => queue.context.get_device_handles(std::slice::from_ref(queue.core.device())),
            CL_QUEUE_PROPERTIES_ARRAY => InfoValue::from_slice(&queue.properties),
            CL_QUEUE_DEVICE_DEFAULT => InfoValue::from_handle::<Queue>(None),
            CL_QUEUE_SIZE => return Err(error!(INVALID_COMMAND_QUEUE, "only a queue on a device has a size")),
            _ => queue.core.info(key)?.into(),
        }
    }

    // Every command starts by itself.
    plain fn flush(_queue: Object<Queue>) {}

    plain fn finish(queue: Object<Queue>) {
        queue.core.finish()?
    }
}
