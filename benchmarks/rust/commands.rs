//! Every command through the Rust API, small and large. To add a case, add a call of [`Cases::add`].

use clove::*;
use criterion::{Criterion, criterion_group, criterion_main};
use std::time::Duration;

const SIZES: [(usize, &str); 3] = [(4 << 10, "4KiB"), (1 << 20, "1MiB"), (64 << 20, "64MiB")];
/// The bytes in a row of an image or a rectangle.
const ROW_SIZE: usize = 2048;

const SOURCE: &str = "
    kernel void add(global uint* a) { a[get_global_id(0)]++; }
    kernel void loop(global uint* a) {
        uint x = a[get_global_id(0)];
        for (uint i = x & 1; i < STEPS; i++) x = x * x + 2;
        a[get_global_id(0)] = x;
    }";

struct Cases<'a> {
    criterion: &'a mut Criterion,
    queue: &'a Queue,
    size: usize,
    size_name: &'a str,
}

impl Cases<'_> {
    /// Times `action` and the completion of whatever it enqueues.
    fn add<T>(&mut self, name: &str, mut action: impl FnMut() -> Result<T>) {
        self.criterion.bench_function(&format!("{name}/{}", self.size_name), |timer| {
            timer.iter(|| action().and_then(|_| self.queue.finish()).unwrap());
        });
    }

    /// Pages that were never written would all be one page, and read too fast.
    fn create_host_memory(&self) -> HostMemory {
        HostMemory::from_vec(vec![1u8; self.size])
    }

    fn create_buffer(&self) -> Result<Memory> {
        Memory::buffer(self.queue.context(), MemFlags::COPY_HOST_PTR, self.size, Some(self.create_host_memory()))
    }
}

fn measure_buffers(cases: &mut Cases) -> Result<()> {
    let (queue, size, host, one, other) =
        (cases.queue, cases.size, cases.create_host_memory(), cases.create_buffer()?, cases.create_buffer()?);
    let create = || Memory::buffer(queue.context(), MemFlags::READ_WRITE, size, None);
    cases.add("buffer/create", create);
    cases.add("buffer/create and write", || queue.write(&create()?, 0, host.clone(), &[]));
    cases.add("buffer/write", || queue.write(&one, 0, host.clone(), &[]));
    cases.add("buffer/read", || queue.read(&one, 0, host.clone(), &[]));
    cases.add("buffer/copy", || queue.copy(&one, 0, &other, 0, size, &[]));
    cases.add("buffer/fill", || queue.fill(&one, &[1, 2, 3, 4], 0, size, &[]));
    cases.add("buffer/migrate", || queue.migrate(std::slice::from_ref(&one), MigrateFlags::empty(), &[]));
    cases.add("buffer/map and unmap", || {
        queue.unmap(&one, queue.map(&one, MapFlags::WRITE, 0, size, &[])?.bytes.as_ptr(), &[])
    });
    let (rect, half) = (Rect { row_pitch: ROW_SIZE, ..Rect::default() }, [ROW_SIZE / 2, size / ROW_SIZE, 1]);
    cases.add("rect/write", || queue.write_rect(&one, rect, host.clone(), rect, half, &[]));
    cases.add("rect/read", || queue.read_rect(&one, rect, host.clone(), rect, half, &[]));
    cases.add("rect/copy", || queue.copy_rect(&one, rect, &other, rect, half, &[]));
    Ok(())
}

fn measure_images(cases: &mut Cases) -> Result<()> {
    let (queue, host, buffer) = (cases.queue, cases.create_host_memory(), cases.create_buffer()?);
    let format = ImageFormat { order: ChannelOrder::Rgba, channel_type: ChannelType::UnormInt8 };
    let shape = ImageShape::new(ImageKind::Image2d, [ROW_SIZE / 4, cases.size / ROW_SIZE, 1]);
    let image = || Memory::image(queue.context(), MemFlags::COPY_HOST_PTR, format, &shape, Some(host.clone()));
    let (one, other, all) = (image()?, image()?, Area { origin: [0; 3], region: shape.extent });
    cases.add("image/write", || queue.write_image(&one, all, host.clone(), Pitches::default(), &[]));
    cases.add("image/read", || queue.read_image(&one, all, host.clone(), Pitches::default(), &[]));
    cases.add("image/copy", || queue.copy_image(&one, all, &other, [0; 3], &[]));
    cases.add("image/copy to buffer", || queue.copy_image_to_buffer(&one, all, &buffer, 0, &[]));
    cases.add("image/copy from buffer", || queue.copy_buffer_to_image(&buffer, 0, &one, all, &[]));
    cases.add("image/fill", || queue.fill_image(&one, [0.25, 0.5, 0.75, 1.0].map(f32::to_bits), all, &[]));
    cases.add("image/map and unmap", || {
        queue.unmap(&one, queue.map_image(&one, MapFlags::WRITE, all, &[])?.bytes.as_ptr(), &[])
    });
    Ok(())
}

fn measure_kernels(cases: &mut Cases) -> Result<()> {
    let (queue, work_item_count, buffer) = (cases.queue, cases.size / 4, cases.create_buffer()?);
    let program = Program::from_source(queue.context(), SOURCE);
    program.build("-D STEPS=16")?;
    for kernel in program.kernels()? {
        kernel.set_args(&[Arg::Memory(&buffer)])?;
        cases.add(&format!("kernel/{}", kernel.name()), || {
            queue.launch(&kernel, &NdRange::new(&[work_item_count]), &[])
        });
    }
    cases.add("kernel/native", || queue.native(std::slice::from_ref(&buffer), |bytes| bytes[0].write(0, &[1u8]), &[]));
    let mut stretched =
        StretchedBuffer::new(&[queue.clone(), Queue::new(queue.context(), queue.device(), queue.flags())?])?;
    stretched.initialize(4, work_item_count)?;
    cases.add("stretched/write", || stretched.write());
    cases.add("stretched/read", || stretched.read(&[0..work_item_count / 2, work_item_count / 2..work_item_count]));
    Ok(())
}

fn measure_events(cases: &mut Cases) {
    let queue = cases.queue;
    cases.add("event/marker", || queue.marker(&[]));
    cases.add("event/barrier", || queue.barrier(&[]));
    cases.add("event/behind a user event", || {
        let gate = UserEvent::new(queue.context());
        queue.marker(std::slice::from_ref(gate.event())).and_then(|_| gate.set_status(0))
    });
}

/// One compute-bound launch on ever more threads, with work that is even and with work that grows along the range.
fn measure_scaling(criterion: &mut Criterion, device: &Device) -> Result<()> {
    let units = device.info(cl::CL_DEVICE_MAX_COMPUTE_UNITS)?.number().unwrap_or(1) as u32;
    for threads in (1..=units).filter(|&count| count.is_power_of_two() || count == units) {
        let part = device.partition(&Partition::Counts(vec![threads]))?;
        let queue = &Queue::new(&Context::new(&part)?, &part[0], QueueFlags::empty())?;
        let mut cases = Cases { criterion, queue, size: 1 << 20, size_name: &format!("{threads} threads") };
        let (buffer, range) = (cases.create_buffer()?, NdRange::new(&[cases.size / 4]));
        for (name, steps) in [("even", "1024"), ("uneven", "get_global_id(0) / 128")] {
            let program = Program::from_source(queue.context(), SOURCE);
            program.build(&format!("-D 'STEPS={steps}'"))?;
            let kernel = program.kernel("loop")?;
            kernel.set_args(&[Arg::Memory(&buffer)])?;
            cases.add(&format!("scaling/{name}"), || queue.launch(&kernel, &range, &[]));
        }
    }
    Ok(())
}

fn measure_all(criterion: &mut Criterion) {
    let devices = cpu_platform().devices();
    let queue = &Queue::new(&Context::new(&devices).unwrap(), &devices[0], QueueFlags::empty()).unwrap();
    measure_events(&mut Cases { criterion, queue, size: 0, size_name: "one" });
    for (size, size_name) in SIZES {
        for group in [measure_buffers, measure_images, measure_kernels] {
            group(&mut Cases { criterion, queue, size, size_name }).unwrap();
        }
    }
    measure_scaling(criterion, &devices[0]).unwrap();
}

criterion_group! {
    name = benches;
    config = Criterion::default()
        .sample_size(10)
        .nresamples(10_000)
        .warm_up_time(Duration::from_millis(200))
        .measurement_time(Duration::from_secs(1));
    targets = measure_all
}
criterion_main!(benches);
