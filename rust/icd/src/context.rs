//! Contexts, with their notify and destructor callbacks.

use crate::device::{Device, PLATFORM, to_runtime_objects};
use crate::info_value::InfoValue;
use crate::object::{Object, object_kind};
use crate::params::{Callback, Notify, Properties, UserData, bind_callback};
use clove::cl::*;
use clove::{ContextProperty, Result, ensure, error};
use parking_lot::Mutex;
use std::ffi::{CString, c_char, c_void};
use std::io::Write;
use std::sync::Arc;

pub struct Context {
    pub core: clove::Context,
    devices: Vec<Object<Device>>,
    properties: Vec<cl_context_properties>,
    listener: Arc<Listener>,
}

object_kind!(Context, INVALID_CONTEXT);

impl Context {
    /// The handles of some of its devices.
    pub fn get_device_handles(&self, devices: &[clove::Device]) -> InfoValue {
        let find = |core: &clove::Device| self.devices.iter().find(|device| device.core == *core);
        InfoValue::from_handles(devices.iter().filter_map(find))
    }
}

type NotifyError = unsafe extern "C" fn(*const c_char, *const c_void, usize, *mut c_void);

/// The runtime's context owns this, so the destructors run after its last command, and after the last notification.
struct Listener {
    notify: Option<NotifyError>,
    data: UserData,
    destructors: Mutex<Vec<Box<dyn FnOnce() + Send>>>,
}

impl Listener {
    fn notify(&self, error: &clove::Error) {
        let Some(notify) = self.notify else {
            // Otherwise the program would have only a code, with nothing to locate the fault.
            let _ = writeln!(std::io::stderr(), "Clove: {error}");
            return;
        };
        let message = CString::new(error.message().replace('\0', " ")).expect("the message has no null character");
        // SAFETY: the caller registered the function for this.
        unsafe { notify(message.as_ptr(), std::ptr::null(), 0, self.data.get()) }
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        self.destructors.get_mut().drain(..).rev().for_each(|destructor| destructor());
    }
}

fn create(
    properties: Properties<cl_context_properties>,
    devices: &[Object<Device>],
    notify: Callback<NotifyError>,
    data: UserData,
) -> Result<cl_context> {
    let parse = |&[key, value]: &[isize; 2]| match key {
        CL_CONTEXT_PLATFORM => {
            ensure!(value as usize == PLATFORM.handle().addr(), INVALID_PLATFORM, "{value:#x} is not Clove's platform");
            Ok(ContextProperty::Platform(PLATFORM.core.clone()))
        }
        CL_CONTEXT_INTEROP_USER_SYNC if matches!(value, 0 | 1) => Ok(ContextProperty::InteropUserSync(value == 1)),
        _ => Err(error!(INVALID_PROPERTY, "a context has no property {key:#x} with the value {value:#x}")),
    };
    let parsed = properties.pairs.iter().map(parse).collect::<Result<Vec<_>>>()?;
    let listener = Arc::new(Listener { notify: notify.optional(data)?, data, destructors: Mutex::default() });
    let core = clove::Context::with_properties(&to_runtime_objects(devices), &parsed)?;
    let owned = listener.clone();
    core.add_error_handler(move |error| owned.notify(error));
    let devices = devices.to_vec();
    Ok(Object::create(Context { core, devices, properties: properties.to_vec(), listener }))
}

entries! {
    create fn create_context(
        properties: Properties<cl_context_properties>,
        devices[count]: Vec<Object<Device>>,
        notify: Callback<NotifyError>,
        data: UserData,
    ) {
        create(properties, &devices, notify, data)?
    }

    create fn create_context_from_type(
        properties: Properties<cl_context_properties>,
        bits: u64,
        notify: Callback<NotifyError>,
        data: UserData,
    ) {
        create(properties, &PLATFORM.devices_of_type(bits)?, notify, data)?
    }

    query fn get_context_info(context: Object<Context>, key: u32) {
        match key {
            CL_CONTEXT_REFERENCE_COUNT => context.reference_count(),
            CL_CONTEXT_DEVICES => context.get_device_handles(context.core.devices()),
            CL_CONTEXT_PROPERTIES => InfoValue::from_slice(&context.properties),
            _ => context.core.info(key)?.into(),
        }
    }

    plain fn set_context_destructor_callback(context: Object<Context>, callback: Callback<Notify>, data: UserData) {
        let destructor = bind_callback(callback.required()?, context.handle(), data);
        context.listener.destructors.lock().push(Box::new(destructor));
    }
}
