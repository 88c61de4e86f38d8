//! What Clove adds to a driver: the same work through Clove's Rust API and through the system's OpenCL loader.
//!
//! It uses the first driver that has a GPU, or else any. The two sides take turns, and each figure is a median.

mod direct;
mod through_clove;

use clove_driver::Drivers;
use clove_runtime::{HostMemory, cl};
use std::time::Instant;

const SOURCE: &str = "kernel void stir(global uint* values, uint rounds) {
    uint x = values[get_global_id(0)];
    for (uint i = 0; i < rounds; i++) x = (x ^ x >> 7) * 747796405 + 1;
    values[get_global_id(0)] = x;
}";
const SIZE: usize = 256 << 20;
const BATCH_SIZE: usize = 2000;
const ROUND_COUNT: usize = 21;

/// A queue, the kernel, and a buffer of [`SIZE`] bytes.
trait Binding {
    /// Sets both arguments first, as a program that launches in a loop would.
    fn launch(&self, work_item_count: usize, iteration_count: u32);
    fn finish(&self);
    /// Blocks, as does `read`.
    fn write(&self, from: &HostMemory);
    fn read(&self, to: &HostMemory);
    /// [`SIZE`] bytes that the driver has pinned.
    fn pinned(&self) -> &HostMemory;
}

fn main() {
    let found =
        [Drivers::Gpu, Drivers::All].into_iter().flat_map(|selection| clove_driver::find(selection).platforms).next();
    let platform = found.expect("an OpenCL driver is installed");
    let device = platform.devices().remove(0);
    let name = platform.info(cl::CL_PLATFORM_NAME).unwrap().text().unwrap();
    let bindings: [&dyn Binding; 2] = [&direct::Direct::new(name), &through_clove::Clove::new(&device).unwrap()];
    let iteration_count = if platform.devices_of_type(cl::CL_DEVICE_TYPE_GPU).is_ok() { 2000 } else { 1 };
    let (plain, word) = (HostMemory::from_vec(vec![1u8; SIZE]), HostMemory::zeroed(4).unwrap());

    println!("{} on {name}\n", device.name());
    println!("| Work | Driver, µs | Clove, µs | Added, µs | Added |\n|---|--:|--:|--:|--:|");
    let print_row = |title, times, work: &dyn Fn(&dyn Binding)| compare(bindings, title, times, work);
    print_row("An empty launch in a batch", BATCH_SIZE, &|binding| binding.launch(64, 0));
    print_row("An empty launch, and the wait for it", BATCH_SIZE, &|binding| {
        binding.launch(64, 0);
        binding.finish();
    });
    print_row("An empty launch, and a read of 4 bytes", BATCH_SIZE, &|binding| {
        binding.launch(64, 0);
        binding.read(&word);
    });
    print_row("A kernel over 64 Mi items", 1, &|binding| binding.launch(SIZE / 4, iteration_count));
    print_row("Write 256 MiB", 1, &|binding| binding.write(&plain));
    print_row("Read 256 MiB", 1, &|binding| binding.read(&plain));
    print_row("Write 256 MiB, pinned", 1, &|binding| binding.write(binding.pinned()));
    print_row("Read 256 MiB, pinned", 1, &|binding| binding.read(binding.pinned()));
}

fn compare(bindings: [&dyn Binding; 2], title: &str, times: usize, work: &dyn Fn(&dyn Binding)) {
    let measure = |binding: &dyn Binding| {
        let start = Instant::now();
        (0..times).for_each(|_| work(binding));
        binding.finish();
        start.elapsed().as_secs_f64() * 1e6 / times as f64
    };
    let samples: Vec<_> = (0..=ROUND_COUNT).map(|_| bindings.map(measure)).collect();
    let [driver, clove] = [0, 1].map(|binding| {
        // The first round warms up.
        let mut times: Vec<_> = samples[1..].iter().map(|sample| sample[binding]).collect();
        times.sort_by(f64::total_cmp);
        times[ROUND_COUNT / 2]
    });
    let added = clove - driver;
    println!("| {title} | {driver:.1} | {clove:.1} | {added:+.1} | {:+.1}% |", 100.0 * added / driver);
}
