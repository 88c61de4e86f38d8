//! Platforms, devices and contexts.

use super::natives;
use crate::bridge::handles::{self, Handle};
use crate::bridge::records::Usage;
use crate::bridge::upcalls::{self, Listener};
use crate::bridge::{Bits, NativeMethod};
use clove::{Context, Device, Found, Info, Partition, Platform, Result};
use std::sync::OnceLock;

pub fn list_methods() -> Vec<NativeMethod> {
    natives![
        find_platforms,
        get_built_in_platform_index,
        get_driver_notes,
        get_platform_info,
        get_devices,
        get_device_info,
        matches_device_type,
        partition_equally,
        partition_by_counts,
        create_context,
        has_device,
        get_usage,
        add_error_handler,
    ]
}

static PLATFORMS: OnceLock<Found> = OnceLock::new();

fn find_platforms(drivers: Option<String>) -> Result<Vec<Handle>> {
    let drivers = drivers.map(|text| text.parse()).transpose()?;
    Ok(PLATFORMS
        .get_or_init(|| clove::find_platforms(drivers))
        .platforms
        .iter()
        .cloned()
        .map(handles::insert)
        .collect())
}

fn get_built_in_platform_index() -> Result<u32> {
    let platforms = PLATFORMS.get().into_iter().flat_map(|found| &found.platforms);
    Ok(platforms.take_while(|platform| *platform != clove::cpu_platform()).count() as u32)
}

fn get_driver_notes() -> Result<Vec<String>> {
    Ok(PLATFORMS.get().map(|found| found.notes.clone()).unwrap_or_default())
}

fn get_platform_info(platform: Handle, key: u32) -> Result<Info> {
    handles::get::<Platform>(platform)?.info(key).cloned()
}

fn get_devices(platform: Handle) -> Result<Vec<Handle>> {
    Ok(handles::get::<Platform>(platform)?.devices().into_iter().map(handles::insert).collect())
}

fn get_device_info(device: Device, key: u32) -> Result<Info> {
    device.info(key).cloned()
}

fn matches_device_type(device: Device, types: Bits) -> Result<bool> {
    Ok(device.platform().devices_of_type(types.0).is_ok_and(|devices| devices.contains(&device)))
}

fn partition_equally(device: Device, units: u32) -> Result<Vec<Handle>> {
    partition(&device, &Partition::Equally(units))
}

fn partition_by_counts(device: Device, units: Vec<usize>) -> Result<Vec<Handle>> {
    partition(&device, &Partition::Counts(units.into_iter().map(|count| count as u32).collect()))
}

fn partition(device: &Device, partition: &Partition) -> Result<Vec<Handle>> {
    Ok(device.partition(partition)?.into_iter().map(handles::insert).collect())
}

fn create_context(devices: Vec<Device>) -> Result<Handle> {
    let context = Context::new(&devices)?;
    context.set_fallible_printf_sink(upcalls::print);
    Ok(handles::insert(context))
}

fn has_device(context: Context, device: Device) -> Result<bool> {
    Ok(context.has_device(&device))
}

fn get_usage(context: Context) -> Result<Usage> {
    let clove::Usage { bytes, memories, samplers, programs, kernels, queues, events } = context.usage();
    Ok(Usage { bytes, memories, samplers, programs, kernels, queues, events })
}

fn add_error_handler(context: Context, handler: Listener) -> Result<()> {
    context.add_error_handler(move |error| handler.notify(error.message().to_owned()));
    Ok(())
}
