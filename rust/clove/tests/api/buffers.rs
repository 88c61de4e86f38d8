//! Creating, viewing, moving, mapping and releasing buffers.

use crate::*;

#[test]
fn flags_and_sizes_are_checked() {
    let fixture = Fixture::new();
    let host = || Some(HostMemory::zeroed(8).unwrap());
    let create = |flags, size, host| Memory::buffer(&fixture.context, flags, size, host);
    assert_error(create(MemFlags::READ_ONLY | MemFlags::WRITE_ONLY, 8, None), Code::INVALID_VALUE, "exclude");
    assert_error(create(MemFlags::USE_HOST_PTR | MemFlags::COPY_HOST_PTR, 8, host()), Code::INVALID_VALUE, "exclude");
    assert_error(create(MemFlags::from_bits_retain(1 << 6), 8, None), Code::INVALID_VALUE, "0x40");
    assert_error(create(MemFlags::USE_HOST_PTR, 8, None), Code::INVALID_HOST_PTR, "none is given");
    assert_error(create(MemFlags::empty(), 8, host()), Code::INVALID_HOST_PTR, "no flag");
    assert_error(create(MemFlags::COPY_HOST_PTR, 9, host()), Code::INVALID_VALUE, "host memory");
    assert_error(
        create(MemFlags::USE_HOST_PTR, 8, host().map(HostMemory::read_only)),
        Code::INVALID_VALUE,
        "read-only",
    );
    for size in [0, usize::MAX] {
        assert_error(create(MemFlags::empty(), size, None), Code::INVALID_BUFFER_SIZE, "bytes");
    }
    assert_eq!(fixture.context.usage().bytes, 0);
}

#[test]
fn allocation_beyond_system_memory_fails() {
    let fixture = Fixture::on_cpu();
    let largest = fixture.queue.device().info(cl::CL_DEVICE_MAX_MEM_ALLOC_SIZE).unwrap().number().unwrap() as usize;
    let all: Result<Vec<_>> =
        (0..1000).map(|_| Memory::buffer(&fixture.context, MemFlags::empty(), largest, None)).collect();
    assert_error(all, Code::MEM_OBJECT_ALLOCATION_FAILURE, "cannot allocate");
    assert_error(HostMemory::zeroed(usize::MAX), Code::MEM_OBJECT_ALLOCATION_FAILURE, "cannot allocate");
}

#[test]
fn new_memory_is_aligned_zeros() {
    let fixture = Fixture::new();
    for size in [1, 4096, 100_000, 3 << 20] {
        fixture.queue.fill(&fixture.create_buffer(size), &[0xff], 0, size, &[]).unwrap().wait().unwrap();
        let mapping = fixture.queue.map(&fixture.create_buffer(size), MapFlags::READ, 0, size, &[]).unwrap();
        mapping.event.wait().unwrap();
        assert_eq!(mapping.bytes.as_ptr().addr() % 128, 0);
        assert!(mapping.bytes.to_vec::<u8>() == vec![0; size]);
    }
}

#[test]
fn large_buffer_never_shows_the_contents_of_a_freed_one() {
    let (fixture, size) = (Fixture::new(), 3 << 20);
    for _ in 0..3 {
        drop(fixture.create_buffer_from(vec![0xff; size]));
        assert!(fixture.read_bytes(&fixture.create_buffer(size - 1)) == vec![0; size - 1]);
        drop(fixture.create_buffer_from(vec![0xff; size]));
        let buffer = fixture.create_buffer(size);
        fixture.queue.write(&buffer, 0, HostMemory::from_vec(vec![0u8; size - 1]), &[]).unwrap();
        assert!(fixture.read_bytes(&buffer) == vec![0; size]);
    }
}

#[test]
fn used_host_memory_is_the_storage() {
    let fixture = Fixture::new();
    let host = HostMemory::from_vec(generate_bytes(256));
    let buffer = Memory::buffer(&fixture.context, MemFlags::USE_HOST_PTR, 256, Some(host.clone())).unwrap();
    let mapping = fixture.queue.map(&buffer, MapFlags::READ, 16, 4, &[]).unwrap();
    assert_eq!(mapping.bytes.as_ptr(), host.as_ptr().wrapping_add(16));
    fixture.queue.write(&buffer, 1, host.slice(0, 200).unwrap(), &[]).unwrap();
    fixture.queue.map(&buffer, MapFlags::READ, 0, 256, &[]).unwrap().event.wait().unwrap();
    assert_eq!(host.to_vec::<u8>()[1..201], generate_bytes(200));
}

#[test]
fn host_access_flags_are_enforced() {
    let fixture = Fixture::new();
    let [unread, unwritten] = [MemFlags::HOST_WRITE_ONLY, MemFlags::HOST_READ_ONLY]
        .map(|flags| Memory::buffer(&fixture.context, flags, 4, None).unwrap());
    assert_error(fixture.queue.read_into(&unread, 0, &mut [0u8]), Code::INVALID_OPERATION, "cannot read");
    assert_error(fixture.queue.map(&unread, MapFlags::READ, 0, 4, &[]), Code::INVALID_OPERATION, "cannot read");
    assert_error(fixture.queue.write_from(&unwritten, 0, &[0u8]), Code::INVALID_OPERATION, "cannot write");
    assert_error(
        fixture.queue.read(&unwritten, 0, HostMemory::zeroed(4).unwrap().read_only(), &[]),
        Code::INVALID_VALUE,
        "read-only",
    );
}

#[test]
fn sub_buffers_alias_their_parent_and_inherit_flags() {
    let fixture = Fixture::new();
    let at = fixture.get_alignment();
    let parent =
        Memory::buffer(&fixture.context, MemFlags::READ_ONLY | MemFlags::ALLOC_HOST_PTR, 2 * at, None).unwrap();
    let child = parent.sub_buffer(MemFlags::HOST_WRITE_ONLY, at, 4).unwrap();
    assert_eq!(child.flags(), parent.flags() | MemFlags::HOST_WRITE_ONLY);
    fixture.queue.write_from(&child, 1, &[5u8, 6]).unwrap();
    assert_eq!(fixture.read_bytes(&parent)[at..at + 4], [0, 5, 6, 0]);
    assert_error(fixture.queue.write_from(&child, 3, &[5u8, 6]), Code::INVALID_VALUE, "which has 4");
    assert_error(parent.sub_buffer(MemFlags::READ_WRITE, 0, 4), Code::INVALID_VALUE, "READ_ONLY");
    assert_error(parent.sub_buffer(MemFlags::empty(), 4, 4), Code::MISALIGNED_SUB_BUFFER_OFFSET, &at.to_string());
    assert_error(parent.sub_buffer(MemFlags::empty(), at, usize::MAX), Code::INVALID_VALUE, "do not fit");
    assert_error(child.sub_buffer(MemFlags::empty(), 0, 1), Code::INVALID_MEM_OBJECT, "sub-buffer");
    assert_error(fixture.queue.copy(&parent, at - 2, &child, 0, 3, &[]), Code::MEM_COPY_OVERLAP, "overlap");
}

#[test]
fn rect_read_uses_origin_and_pitches() {
    let fixture = Fixture::new();
    let buffer = fixture.create_buffer_from(generate_bytes(60));
    let rect = Rect { origin: [1, 1, 1], row_pitch: 5, slice_pitch: 20 };
    let host = HostMemory::zeroed(11).unwrap();
    let read = |rect, region| {
        fixture.queue.read_rect(&buffer, rect, host.clone(), Rect { row_pitch: 3, ..Rect::default() }, region, &[])
    };
    read(rect, [2, 2, 2]).unwrap().wait().unwrap();
    assert_eq!(host.to_vec::<u8>(), [26, 27, 0, 31, 32, 0, 46, 47, 0, 51, 52]);
    assert_error(read(rect, [3, 2, 2]), Code::INVALID_VALUE, "host memory");
    assert_error(read(rect, [2, 1, 3]), Code::INVALID_VALUE, "the buffer");
    assert_error(read(rect, [6, 1, 1]), Code::INVALID_VALUE, "row pitch");
    assert_error(read(rect, [2, 0, 1]), Code::INVALID_VALUE, "empty");
    assert_error(
        read(Rect { origin: [0, usize::MAX / 5 + 1, 0], ..rect }, [1, 1, 1]),
        Code::INVALID_VALUE,
        "the buffer",
    );
}

#[test]
fn interleaved_rects_do_not_overlap() {
    let fixture = Fixture::new();
    let buffer = fixture.create_buffer_from(generate_bytes(8));
    let at = |x| Rect { origin: [x, 0, 0], row_pitch: 4, slice_pitch: 0 };
    assert_error(
        fixture.queue.copy_rect(&buffer, at(0), &buffer, at(1), [2, 2, 1], &[]),
        Code::MEM_COPY_OVERLAP,
        "overlap",
    );
    fixture.queue.copy_rect(&buffer, at(0), &buffer, at(2), [2, 2, 1], &[]).unwrap();
    assert_eq!(fixture.read_bytes(&buffer), [0, 1, 0, 1, 4, 5, 4, 5]);
}

#[test]
fn large_transfers_write_exactly_their_range() {
    let fixture = Fixture::new();
    for size in [5000, 700_000, 17 << 20] {
        let (source, target) = (fixture.create_buffer_from(generate_bytes(size)), fixture.create_buffer(size + 300));
        let mut expected = vec![0; size + 300];
        fixture.queue.copy(&source, 3, &target, 70, size - 3, &[]).unwrap();
        expected[70..size + 67].copy_from_slice(&generate_bytes(size)[3..]);
        assert!(fixture.read_bytes(&target) == expected);

        let (pattern, len) = (generate_bytes(128), size / 128 * 128);
        let skewed = HostMemory::zeroed(size + 300).unwrap().slice(5, size + 200).unwrap();
        let target = Memory::buffer(&fixture.context, MemFlags::USE_HOST_PTR, skewed.len(), Some(skewed)).unwrap();
        fixture.queue.fill(&target, &pattern, 128, len, &[]).unwrap();
        assert!(
            fixture.read_bytes(&target) == [vec![0; 128], pattern.repeat(len / 128), vec![0; size + 72 - len]].concat()
        );

        let (rows, host) = (size / 100, HostMemory::zeroed(size / 100 * 7).unwrap());
        let rect = Rect { row_pitch: 100, ..Rect::default() };
        fixture
            .queue
            .read_rect(&source, rect, host.clone(), Rect::default(), [7, rows, 1], &[])
            .unwrap()
            .wait()
            .unwrap();
        assert!(
            host.to_vec::<u8>()
                == generate_bytes(size)
                    .as_chunks::<100>()
                    .0
                    .iter()
                    .flat_map(|row| row[..7].to_vec())
                    .collect::<Vec<_>>()
        );
    }
}

#[test]
fn fill_patterns_are_checked() {
    let fixture = Fixture::new();
    let buffer = fixture.create_buffer(12);
    assert_error(fixture.queue.fill(&buffer, &[0; 3], 0, 12, &[]), Code::INVALID_VALUE, "not 3");
    assert_error(fixture.queue.fill(&buffer, &[0; 4], 2, 8, &[]), Code::INVALID_VALUE, "multiples");
}

#[test]
fn maps_are_counted_and_outlive_their_memory() {
    let fixture = Fixture::new();
    let buffer = fixture.create_buffer_from(generate_bytes(3 << 20));
    let [first, second] =
        [0, 8].map(|offset| fixture.queue.map(&buffer, MapFlags::WRITE, offset, 2, &[]).unwrap().bytes);
    assert_eq!(buffer.map_count(), 2);
    fixture.queue.unmap(&buffer, first.as_ptr(), &[]).unwrap();
    assert_error(fixture.queue.unmap(&buffer, first.as_ptr(), &[]), Code::INVALID_VALUE, "no mapping");
    assert_eq!(buffer.map_count(), 1);
    fixture.queue.finish().unwrap();
    drop((buffer, fixture));
    assert_eq!(second.to_vec::<u8>(), [8, 9]);
}

#[test]
fn destructors_run_newest_first_after_the_last_command() {
    let fixture = Fixture::new();
    let (sender, calls) = mpsc::channel();
    let parent = fixture.create_buffer(4);
    let child = parent.sub_buffer(MemFlags::empty(), 0, 4).unwrap();
    for (memory, name) in [(&parent, "old"), (&parent, "new"), (&child, "child")] {
        let (sender, queue) = (sender.clone(), fixture.queue.clone());
        memory.on_destroy(move || queue.finish().map(|()| sender.send(name).unwrap()).unwrap());
    }
    let (user_event, wait) = fixture.create_user_event();
    fixture.queue.fill(&child, &[1], 0, 4, &wait).unwrap();
    drop((parent, child));
    assert!(calls.try_recv().is_err());
    user_event.set_status(0).unwrap();
    assert_eq!([(); 3].map(|()| receive(&calls)), ["child", "new", "old"]);
}
