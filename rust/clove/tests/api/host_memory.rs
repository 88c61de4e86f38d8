//! Memory that the application supplies: read-only, larger than the device's limits, or valid only under a guard.

use crate::*;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

fn create_read_only_buffer(context: &Context, host: HostMemory) -> Memory {
    let flags = MemFlags::USE_HOST_PTR | MemFlags::READ_ONLY;
    Memory::buffer(context, flags, host.len(), Some(host.read_only())).unwrap()
}

#[test]
fn read_only_host_memory_is_never_written() {
    let fixture = Fixture::new();
    let (queue, host) = (&fixture.queue, HostMemory::from_vec(generate_bytes(8)));
    let (buffer, source) = (create_read_only_buffer(&fixture.context, host.clone()), fixture.create_buffer(8));
    let view = buffer.sub_buffer(MemFlags::empty(), 0, 4).unwrap();
    for result in [
        queue.write_from(&buffer, 0, &[9u8]),
        queue.fill(&view, &[9], 0, 1, &[]).map(drop),
        queue.copy(&source, 0, &buffer, 0, 1, &[]).map(drop),
        queue.map(&buffer, MapFlags::WRITE, 0, 1, &[]).map(drop),
        queue.map(&view, MapFlags::WRITE_INVALIDATE_REGION, 0, 1, &[]).map(drop),
    ] {
        assert_error(result, Code::INVALID_OPERATION, "read-only");
    }
    let write = |views: &[HostMemory]| views[0].write(0, &[9u8]);
    assert_error(queue.native(&[view], write, &[]).unwrap().wait(), Code::INVALID_VALUE, "read-only");
    let kernel = fixture.build_kernel("kernel void k(global char* bytes) { bytes[0] = 9; }");
    let result = fixture.launch(&kernel, &[Arg::Memory(&buffer)], 1).wait();
    assert_eq!(result.is_err(), DRIVER.is_none(), "only the CPU device checks stores");
    queue.migrate(std::slice::from_ref(&buffer), MigrateFlags::CONTENT_UNDEFINED, &[]).unwrap();
    let mapping = queue.map(&buffer, MapFlags::READ, 0, 8, &[]).unwrap();
    mapping.event.wait().unwrap();
    assert!(!mapping.bytes.is_writable() && mapping.bytes.as_ptr() == host.as_ptr());
    assert_eq!([fixture.read_bytes(&buffer), host.to_vec()], [generate_bytes(8), generate_bytes(8)]);
    let writable = Memory::buffer(&fixture.context, MemFlags::USE_HOST_PTR, 8, Some(host.read_only()));
    assert_error(writable, Code::INVALID_VALUE, "requires READ_ONLY");
}

#[test]
#[cfg(unix)] // On Windows the file would not be sparse.
fn mapped_file_may_exceed_the_device_limits() {
    let fixture = Fixture::on_cpu();
    let capacity = fixture.queue.device().info(cl::CL_DEVICE_GLOBAL_MEM_SIZE).unwrap().number().unwrap() as usize;
    let size = (capacity + 4096).min(backend::MAX_MEMORY_SIZE);
    let file = tempfile::tempfile().unwrap();
    std::os::unix::fs::FileExt::write_all_at(&file, &[42], size as u64 - 1).unwrap();
    // SAFETY: nothing else uses the file, and the memory is marked as read-only before its first use.
    let host = unsafe {
        let pages = memmap2::Mmap::map(&file).unwrap();
        HostMemory::from_raw(pages.as_ptr().cast_mut(), size, Some(Arc::new(pages)))
    };
    let (input, output) = (create_read_only_buffer(&fixture.context, host), fixture.create_buffer(1));
    let kernel =
        fixture.build_kernel("kernel void k(global char* out, global char* in, ulong index) { *out = in[index]; }");
    fixture.launch(&kernel, &[Arg::Memory(&output), Arg::Memory(&input), Arg::value(&(size as u64 - 1))], 1);
    assert_eq!((fixture.read_bytes(&output), fixture.context.usage().bytes), (vec![42], size + 1));
}

/// Stands for memory that can be closed whenever no guard is held.
#[derive(Default)]
struct Arena {
    is_closed: AtomicBool,
    token: Arc<()>,
}

impl Arena {
    fn allocate(self: &Arc<Self>, size: usize) -> HostMemory {
        let arena = self.clone();
        HostMemory::zeroed(size).unwrap().with_guard(move || {
            ensure!(!arena.is_closed.load(SeqCst), INVALID_HOST_PTR, "the arena is closed");
            Ok(Box::new(arena.token.clone()))
        })
    }

    fn is_guarded(&self) -> bool {
        Arc::strong_count(&self.token) > 1
    }
}

#[test]
fn commands_hold_the_guard_until_they_complete() {
    let (fixture, arena) = (Fixture::new(), Arc::<Arena>::default());
    let (queue, plain) = (&fixture.queue, fixture.create_buffer(8));
    let buffer = Memory::buffer(&fixture.context, MemFlags::USE_HOST_PTR, 8, Some(arena.allocate(8))).unwrap();
    let view = buffer.sub_buffer(MemFlags::empty(), 0, 4).unwrap();
    let kernel = fixture.build_kernel("kernel void k(global char* bytes) { bytes[0] = 9; }");
    kernel.set_args(&[Arg::Memory(&view)]).unwrap();
    type Enqueue<'a> = &'a dyn Fn(&[Event]) -> Result<Event>;
    let commands: [Enqueue; 6] = [
        &|wait| queue.read(&plain, 0, arena.allocate(8), wait),
        &|wait| queue.write(&plain, 0, arena.allocate(8), wait),
        &|wait| queue.copy(&buffer, 0, &plain, 0, 8, wait),
        &|wait| queue.task(&kernel, wait),
        &|wait| queue.native(std::slice::from_ref(&view), |_| Ok(()), wait),
        &|wait| queue.migrate(std::slice::from_ref(&view), MigrateFlags::HOST, wait),
    ];
    for enqueue in commands {
        enqueue(&[]).unwrap().wait().unwrap();
        assert!(!arena.is_guarded());
        for status in [Some(0), Some(-1), None] {
            let (user_event, wait) = fixture.create_user_event();
            let event = enqueue(&wait).unwrap();
            assert!(arena.is_guarded());
            status.map_or_else(|| event.cancel(), |status| user_event.set_status(status).unwrap());
            assert_eq!((event.wait().is_ok(), arena.is_guarded()), (status == Some(0), false));
        }
    }
    arena.is_closed.store(true, SeqCst);
    for enqueue in commands {
        assert_error(enqueue(&[]), Code::INVALID_HOST_PTR, "closed");
    }
    assert_error(queue.map(&view, MapFlags::READ, 0, 1, &[]), Code::INVALID_HOST_PTR, "closed");
    let copy = Memory::buffer(&fixture.context, MemFlags::COPY_HOST_PTR, 8, Some(arena.allocate(8)));
    assert_error(copy, Code::INVALID_HOST_PTR, "closed");
    queue.finish().unwrap();
}

#[test]
fn open_mapping_holds_the_guard() {
    let (fixture, arena) = (Fixture::new(), Arc::<Arena>::default());
    let buffer = Memory::buffer(&fixture.context, MemFlags::USE_HOST_PTR, 8, Some(arena.allocate(8))).unwrap();
    let map = || {
        let mapping = fixture.queue.map(&buffer, MapFlags::WRITE, 0, 8, &[]).unwrap();
        mapping.event.wait().unwrap();
        assert!(arena.is_guarded());
        mapping.bytes.as_ptr()
    };
    fixture.queue.unmap(&buffer, map(), &[]).unwrap().wait().unwrap();
    assert!(!arena.is_guarded());
    buffer.discard_mapping(map()).unwrap();
    assert!(!arena.is_guarded());
    map();
    drop(buffer);
    assert!(!arena.is_guarded());
}

#[test]
fn failed_map_keeps_finished_results() {
    let fixture = Fixture::new();
    let buffer = fixture.create_buffer(1);
    for flags in [MapFlags::READ | MapFlags::WRITE, MapFlags::WRITE_INVALIDATE_REGION] {
        fixture.queue.fill(&buffer, &[42], 0, 1, &[]).unwrap();
        fixture.enqueue_failure("broken", &[]);
        let mapping = fixture.queue.map(&buffer, flags, 0, 1, &[]).unwrap();
        assert_error(mapping.event.wait(), Code::OUT_OF_RESOURCES, "broken");
        fixture.queue.unmap(&buffer, mapping.bytes.as_ptr(), &[]).unwrap();
        assert_eq!((fixture.read_bytes(&buffer), buffer.map_count()), (vec![42], 0));
    }
}

#[test]
fn skipped_unmap_keeps_the_hosts_writes() {
    let fixture = Fixture::new();
    let buffer = fixture.create_buffer_from(vec![1]);
    let mapping = fixture.queue.map(&buffer, MapFlags::WRITE, 0, 1, &[]).unwrap();
    mapping.event.wait().unwrap();
    mapping.bytes.write(0, &[42u8]).unwrap();
    fixture.enqueue_failure("broken", &[]);
    fixture.queue.unmap(&buffer, mapping.bytes.as_ptr(), &[]).unwrap().wait().unwrap_err();
    assert_eq!(fixture.read_bytes(&buffer), [42]);
}
