//! What is measured. To add a case, add a call of [`Meter::time`].

use crate::api::{Driver, Memory};
use crate::meter::{Meter, get_cpu_time, read_megabytes};
use std::ffi::CStr;
use std::time::{Duration, Instant};

const KIB: usize = 1 << 10;
const MIB: usize = 1 << 20;
const BATCH_SIZE: usize = 1000;

const INCREMENT_SOURCE: &CStr = c"kernel void k(global uint* a) { a[get_global_id(0)]++; }";
/// Its trip count depends on the data.
const LOOP_SOURCE: &CStr = c"kernel void k(global uint* a) {
    uint x = a[get_global_id(0)];
    for (uint i = x & 1; i < 16; i++) x = x * x + 2;
    a[get_global_id(0)] = x;
}";

pub fn run(library: &str, meter: &Meter) {
    let (before, start) = (["VmRSS", "RssAnon"].map(read_megabytes), Instant::now());
    let driver = Driver::open(library);
    let start_up = start.elapsed();
    measure_footprint(&driver, meter, before);
    measure_round_trips(&driver, meter);
    measure_short_kernels(&driver, meter);
    meter.start_group("Set-up and bulk");
    meter.report("Load, platform, context and queue", "s", start_up.as_secs_f64());
    measure_batches(&driver, meter);
    for (size, name) in [(4 * KIB, "4 KiB"), (MIB, "1 MiB"), (16 * MIB, "16 MiB"), (256 * MIB, "256 MiB")] {
        measure_buffers(&driver, meter, size, name);
    }
    measure_images(&driver, meter);
}

fn measure_footprint(driver: &Driver, meter: &Meter, [resident, private]: [f64; 2]) {
    meter.start_group("Idle context");
    meter.report("Resident memory, new", "MB", read_megabytes("VmRSS") - resident);
    let buffer = driver.create_buffer_from(&[0; 256 * KIB]);
    driver.launch(driver.build_kernel(LOOP_SOURCE, buffer), 64 * KIB).finish();
    meter.report("Resident memory, after a build and a launch", "MB", read_megabytes("VmRSS") - resident);
    meter.report("The part of that which is not a mapped file", "MB", read_megabytes("RssAnon") - private);
    if meter.is_selected("CPU use") {
        let (used, pause) = (get_cpu_time(), Duration::from_millis(500));
        std::thread::sleep(pause);
        meter.report("CPU use", "%", 100.0 * (get_cpu_time() - used).div_duration_f64(pause));
    }
}

fn measure_round_trips(driver: &Driver, meter: &Meter) {
    meter.start_group("Round trips");
    let mut host = [0; 4 * KIB];
    let buffer = driver.create_buffer_from(&host);
    let kernel = driver.build_kernel(INCREMENT_SOURCE, buffer);
    driver.launch(kernel, 256).finish();
    assert_contents(driver, buffer, 256 * 4, 1);
    meter.time("Launch 256 items and finish", || driver.launch(kernel, 256).finish());
    meter.time("Launch 256 items and wait for the event", || driver.launch_and_wait(kernel, 256));
    meter.time("Blocking read of 4 KiB", || driver.read(buffer, &mut host));
    meter.time("Blocking write of 4 KiB", || driver.write(buffer, &host));
    meter.time("Blocking map, unmap and finish", || driver.map_and_unmap(buffer, 4 * KIB).finish());
}

/// Launches that are too long, or too hard to bound, to run on the caller.
fn measure_short_kernels(driver: &Driver, meter: &Meter) {
    meter.start_group("Short kernels");
    let buffer = driver.create_buffer_from(&vec![0; 4 * MIB]);
    let (count, looping) = (driver.build_kernel(INCREMENT_SOURCE, buffer), driver.build_kernel(LOOP_SOURCE, buffer));
    for work_item_count in [256, 16 * KIB, 256 * KIB] {
        meter.time(&format!("A loop in {work_item_count} items, and finish"), || {
            driver.launch(looping, work_item_count).finish()
        });
    }
    for work_item_count in [64 * KIB, MIB] {
        meter.time(&format!("An addition in {work_item_count} items, and finish"), || {
            driver.launch(count, work_item_count).finish()
        });
    }
    meter.time_each("An addition in 262144 items, in a batch", 100, || {
        (0..100).fold(driver, |driver, _| driver.launch(count, 256 * KIB)).finish();
    });
    driver.release(buffer);
}

fn measure_batches(driver: &Driver, meter: &Meter) {
    let buffer = driver.create_buffer_from(&[0; KIB]);
    for (source, name) in [(INCREMENT_SOURCE, "an addition"), (LOOP_SOURCE, "a loop")] {
        let kernel = driver.build_kernel(source, buffer);
        meter.time_each(&format!("Set an argument and launch {name} in 256 items, in a batch"), BATCH_SIZE, || {
            for _ in 0..BATCH_SIZE {
                driver.set_argument(kernel, buffer);
                driver.launch(kernel, 256);
            }
            driver.finish();
        });
    }
}

fn measure_buffers(driver: &Driver, meter: &Meter, size: usize, name: &str) {
    let mut host = vec![1; size];
    if size == 4 * KIB {
        meter.time(&format!("Create and release {name}"), || driver.release(driver.create_buffer(size)));
    }
    meter.time(&format!("Create, write and release {name}"), || {
        let buffer = driver.create_buffer(size);
        driver.write(buffer, &host);
        driver.release(buffer);
    });
    if size < MIB {
        return;
    }
    let (one, other) = (driver.create_buffer_from(&host), driver.create_buffer(size));
    meter.time(&format!("Write {name}"), || driver.write(one, &host));
    meter.time(&format!("Read {name}"), || driver.read(one, &mut host));
    driver.fill(one, 0x0102_0304, size).copy(one, other, size).finish();
    assert_contents(driver, other, size, 0x0102_0304);
    meter.time(&format!("Fill {name}"), || driver.fill(one, 0x0102_0304, size).finish());
    meter.time(&format!("Copy {name}"), || driver.copy(one, other, size).finish());
    let rows = size / (4 * KIB);
    meter.time(&format!("Copy half of each row of {name}"), || driver.copy_half(one, other, 4 * KIB, rows).finish());
    [one, other].into_iter().for_each(|buffer| driver.release(buffer));
}

fn measure_images(driver: &Driver, meter: &Meter) {
    let width = 4096;
    let (image, host) = (driver.create_image(width), vec![1; 4 * width * width]);
    meter.time("Write an image of 64 MiB", || driver.write_image(image, width, &host));
    meter.time("Fill an image of 64 MiB", || driver.fill_image(image, width, [0.25, 0.5, 0.75, 1.0]).finish());
    driver.release(image);
}

fn assert_contents(driver: &Driver, buffer: Memory, size: usize, value: u32) {
    let mut bytes = vec![0; size];
    driver.read(buffer, &mut bytes);
    assert!(bytes.chunks(4).all(|word| word == value.to_ne_bytes()), "the driver returned a wrong result");
}
