//! The driver as a device of Clove's.

use crate::{Binding, SIZE, SOURCE};
use clove_runtime::*;

pub struct Clove {
    queue: Queue,
    kernel: Kernel,
    buffer: Memory,
    pinned: HostMemory,
}

impl Clove {
    pub fn new(device: &Device) -> Result<Self> {
        let context = Context::new(std::slice::from_ref(device))?;
        let (queue, program) =
            (Queue::new(&context, device, QueueFlags::empty())?, Program::from_source(&context, SOURCE));
        program.build("")?;
        let staging = Memory::buffer(&context, MemFlags::ALLOC_HOST_PTR, SIZE, None)?;
        let pinned = queue.map(&staging, MapFlags::READ | MapFlags::WRITE, 0, SIZE, &[])?.bytes;
        let buffer = Memory::buffer(&context, MemFlags::READ_WRITE, SIZE, None)?;
        Ok(Self { queue, kernel: program.kernel("stir")?, buffer, pinned })
    }
}

impl Binding for Clove {
    fn launch(&self, work_item_count: usize, iteration_count: u32) {
        self.kernel.set_args(&[Arg::Memory(&self.buffer), Arg::value(&iteration_count)]).unwrap();
        self.queue.launch(&self.kernel, &NdRange::new(&[work_item_count]), &[]).unwrap();
    }

    fn finish(&self) {
        self.queue.finish().unwrap();
    }

    fn write(&self, from: &HostMemory) {
        self.queue.write(&self.buffer, 0, from.clone(), &[]).unwrap().wait().unwrap();
    }

    fn read(&self, to: &HostMemory) {
        self.queue.read(&self.buffer, 0, to.clone(), &[]).unwrap().wait().unwrap();
    }

    fn pinned(&self) -> &HostMemory {
        &self.pinned
    }
}
