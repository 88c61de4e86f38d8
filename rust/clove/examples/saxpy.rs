//! Computes `y = a * x + y` with a kernel, and checks it against plain Rust.

use clove::{Arg, Context, HostMemory, MemFlags, Memory, NdRange, Program, Queue, QueueFlags};

const SOURCE: &str = "
    kernel void saxpy(float a, global const float* x, global float* y) {
        size_t i = get_global_id(0);
        y[i] = fma(a, x[i], y[i]);
    }";

fn main() -> clove::Result<()> {
    let devices = clove::cpu_platform().devices();
    let context = Context::new(&devices)?;
    let queue = Queue::new(&context, &devices[0], QueueFlags::empty())?;

    let program = Program::from_source(&context, SOURCE);
    program.build("")?;
    let kernel = program.kernel("saxpy")?;

    let (a, count) = (2.5f32, 1_000_003);
    let xs: Vec<f32> = (0..count).map(|i| i as f32).collect();
    let x = Memory::buffer(&context, MemFlags::COPY_HOST_PTR, 4 * count, Some(HostMemory::from_vec(xs.clone())))?;
    let y = Memory::buffer(&context, MemFlags::READ_WRITE, 4 * count, None)?;
    queue.fill(&y, &1f32.to_ne_bytes(), 0, y.size(), &[])?;

    kernel.set_args(&[Arg::value(&a), Arg::Memory(&x), Arg::Memory(&y)])?;
    queue.launch(&kernel, &NdRange::new(&[count]), &[])?;

    let mut ys = vec![0f32; count];
    queue.read_into(&y, 0, &mut ys)?;
    assert!(xs.iter().zip(&ys).all(|(x, y)| a.mul_add(*x, 1.0) == *y), "the kernel disagrees with Rust");
    println!("{} computed {count} values correctly", devices[0].name());
    Ok(())
}
