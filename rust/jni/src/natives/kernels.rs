//! Creates, queries and launches kernels.

use super::natives;
use crate::bridge::handles::{self, Handle};
use crate::bridge::records::{ArgumentInfo, Mapping, WorkGroupInfo};
use crate::bridge::upcalls::Upcall;
use crate::bridge::{NativeMethod, Request};
use clove::{Device, Event, HostMemory, Kernel, Memory, NdRange, ParameterKind, Program, Queue, Result};
use std::sync::Arc;

pub fn list_methods() -> Vec<NativeMethod> {
    natives![
        create_kernel,
        get_argument_count,
        get_argument_info,
        get_work_group_info,
        get_sub_group_size,
        launch,
        launch_task,
        launch_native
    ]
}

fn create_kernel(program: Program, name: String) -> Result<Handle> {
    program.kernel(&name).map(handles::insert)
}

fn get_argument_count(kernel: Kernel) -> Result<u32> {
    Ok(kernel.signature().parameters.len() as u32)
}

fn get_argument_info(kernel: Kernel, index: u32) -> Result<ArgumentInfo> {
    let parameter = kernel.parameter(index as usize)?;
    let kind = match parameter.kind {
        ParameterKind::Value { .. } => "VALUE",
        ParameterKind::Global => "GLOBAL",
        ParameterKind::Constant => "CONSTANT",
        ParameterKind::Local => "LOCAL",
        ParameterKind::Image { .. } => "IMAGE",
        ParameterKind::Sampler => "SAMPLER",
        ParameterKind::Unknown => "UNKNOWN",
    };
    Ok(ArgumentInfo { name: parameter.name.clone(), type_name: parameter.type_name.clone(), kind: kind.into() })
}

fn get_work_group_info(kernel: Kernel, device: Device) -> Result<WorkGroupInfo> {
    let info = kernel.group_info(&device)?;
    Ok(WorkGroupInfo {
        max_size: info.max_size,
        preferred_multiple: info.preferred_multiple,
        local_bytes: info.local_bytes,
        private_bytes: info.private_bytes,
        required_size: info.required_size.unwrap_or_default().to_vec(),
    })
}

fn get_sub_group_size(kernel: Kernel, device: Device) -> Result<u32> {
    Ok(kernel.sub_group_info(&device)?.size as u32)
}

fn launch(
    queue: Queue,
    kernel: Kernel,
    dimensions: u32,
    offset_x: usize,
    offset_y: usize,
    offset_z: usize,
    global_x: usize,
    global_y: usize,
    global_z: usize,
    local_x: usize,
    local_y: usize,
    local_z: usize,
    wait_list: Vec<Event>,
    request: Request,
) -> Result<Handle> {
    let used = ..NdRange::check_dimensions(dimensions as usize)?;
    let mut range =
        NdRange::new(&[global_x, global_y, global_z][used]).with_offset(&[offset_x, offset_y, offset_z][used]);
    let local = [local_x, local_y, local_z];
    if local != [0; 3] {
        range = range.with_local(&local[used]);
    }
    request.enqueue(|| queue.launch(&kernel, &range, &wait_list))
}

fn launch_task(queue: Queue, kernel: Kernel, wait_list: Vec<Event>, request: Request) -> Result<Handle> {
    request.enqueue(|| queue.task(&kernel, &wait_list))
}

fn launch_native(
    queue: Queue,
    memories: Vec<Memory>,
    kernel: Upcall,
    wait_list: Vec<Event>,
    request: Request,
) -> Result<Handle> {
    let kernel = Arc::new(kernel);
    request.enqueue(|| {
        let kernel = kernel.clone();
        let run =
            move |bytes: &[HostMemory]| kernel.run_native_kernel(bytes.iter().cloned().map(Mapping::new).collect());
        queue.native(&memories, run, &wait_list)
    })
}
