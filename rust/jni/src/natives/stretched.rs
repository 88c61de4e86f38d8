//! Stretched buffers and load balancers, which share one job between devices.

use super::natives;
use crate::bridge::handles::{self, Handle};
use crate::bridge::records::{Mapping, Segments, StretchedArray};
use crate::bridge::upcalls::retry_allocation;
use crate::bridge::{NativeMethod, Request};
use clove::{LoadBalancer, Queue, Result, StretchedBuffer, ensure};
use parking_lot::Mutex;
use std::sync::Arc;

pub fn list_methods() -> Vec<NativeMethod> {
    natives![
        create_stretched,
        initialize_stretched,
        write_stretched,
        read_stretched,
        free_stretched,
        create_balancer,
        get_balancer_shares,
        update_balancer,
        partition_range,
    ]
}

fn get_stretched(handle: Handle) -> Result<Arc<Mutex<StretchedBuffer>>> {
    handles::get(handle)
}

fn get_balancer(handle: Handle) -> Result<Arc<Mutex<LoadBalancer>>> {
    handles::get(handle)
}

fn create_stretched(queues: Vec<Queue>) -> Result<Handle> {
    Ok(handles::insert(Arc::new(Mutex::new(StretchedBuffer::new(&queues)?))))
}

fn initialize_stretched(handle: Handle, element_size: usize, element_count: usize) -> Result<StretchedArray> {
    let shared = get_stretched(handle)?;
    let mut stretched = shared.lock();
    retry_allocation(|| stretched.initialize(element_size, element_count))?;
    let host = Mapping::new(stretched.host()?.clone());
    let buffers = (0..).map_while(|index| stretched.buffer(index).ok()).cloned().map(handles::insert).collect();
    Ok(StretchedArray { host, buffers })
}

fn write_stretched(handle: Handle, request: Request) -> Result<Handle> {
    request.wait_for_events(request.run(|| get_stretched(handle)?.lock().start_write())?)
}

fn read_stretched(handle: Handle, starts: Vec<usize>, ends: Vec<usize>, request: Request) -> Result<Handle> {
    let (start_count, end_count) = (starts.len(), ends.len());
    ensure!(start_count == end_count, INVALID_VALUE, "indexStart has {start_count} values, but indexEnd {end_count}");
    let ranges: Vec<_> = starts.into_iter().zip(ends).map(|(start, end)| start..end).collect();
    request.wait_for_events(request.run(|| get_stretched(handle)?.lock().start_read(&ranges))?)
}

fn free_stretched(handle: Handle) -> Result<()> {
    get_stretched(handle)?.lock().free();
    Ok(())
}

fn create_balancer(device_count: usize) -> Result<Handle> {
    Ok(handles::insert(Arc::new(Mutex::new(LoadBalancer::new(device_count)?))))
}

fn get_balancer_shares(handle: Handle) -> Result<Vec<f64>> {
    Ok(get_balancer(handle)?.lock().shares().to_vec())
}

fn update_balancer(handle: Handle, timings: Vec<f64>) -> Result<()> {
    get_balancer(handle)?.lock().update(&timings)
}

fn partition_range(handle: Handle, start: usize, end: usize, block_size: usize) -> Result<Segments> {
    let ranges = get_balancer(handle)?.lock().partition(start..end, block_size)?;
    let (starts, ends) = ranges.into_iter().map(|range| (range.start as i32, range.end as i32)).unzip();
    Ok(Segments { starts, ends })
}
