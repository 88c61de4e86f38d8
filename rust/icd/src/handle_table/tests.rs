//! Seeded property tests of the handle table.

use super::*;
use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::AtomicPtr;

const QUARANTINE_LENGTH: usize = 8;

fn create_table<T>() -> &'static HandleTable<T> {
    Box::leak(Box::new(HandleTable::new(QUARANTINE_LENGTH)))
}

/// What the table must know of a live object.
struct ModelObject {
    value: Arc<usize>,
    application_count: u64,
    references: Vec<Reference<Arc<usize>>>,
}

#[test]
fn random_operations_match_a_model() {
    for seed in 0..20 {
        let (table, mut rng) = (create_table(), fastrand::Rng::with_seed(seed));
        let mut live = HashMap::<*mut c_void, ModelObject>::new();
        // For each stale handle, the number of objects that had been destroyed when it became so.
        let mut stale = HashMap::new();
        let (mut handles, mut destroyed_count, mut peak_count) = (Vec::new(), 0usize, 0);
        for step in 0..10_000 {
            if live.is_empty() || rng.usize(..2 * live.len()) <= seed as usize {
                let value = Arc::new(step);
                let handle = table.insert(value.clone()).into_handle();
                if let Some(earlier_count) = stale.remove(&handle) {
                    assert!(destroyed_count - earlier_count >= GENERATION_COUNT * QUARANTINE_LENGTH, "seed {seed}");
                }
                let object = ModelObject { value, application_count: 1, references: Vec::new() };
                assert!(live.insert(handle, object).is_none(), "seed {seed}");
                handles.push(handle);
                peak_count = peak_count.max(live.len());
            }
            for _ in 0..4 {
                let window = if rng.bool() { handles.len() } else { handles.len().min(8) };
                let handle = handles[handles.len() - 1 - rng.usize(..window)];
                // SAFETY: this is the read that an ICD loader makes of any handle, a stale one included.
                assert!(std::ptr::eq(unsafe { handle.cast::<&cl_icd_dispatch>().read() }, &DISPATCH));
                let nearby = handle.wrapping_byte_offset(rng.isize(-200..200));
                assert_eq!(table.get(nearby).is_some(), live.contains_key(&nearby), "seed {seed}");
                let (reference, object) = match (table.get(handle), live.get_mut(&handle)) {
                    (Some(reference), Some(object)) => (reference, object),
                    (None, None) => continue,
                    _ => panic!("seed {seed}: the table and the model disagree on {handle:p}"),
                };
                assert_eq!((&*reference, reference.handle()), (&object.value, handle));
                match rng.u8(..10) {
                    0 => object.application_count += u64::from(reference.retain()),
                    1 => object.references.push(reference.clone()),
                    2..5 => drop(object.references.pop()),
                    _ => {
                        assert_eq!(reference.release(), object.application_count.checked_sub(1), "seed {seed}");
                        object.application_count = object.application_count.saturating_sub(1);
                    }
                }
                let count = object.application_count as usize + object.references.len();
                assert_eq!(reference.count_others() as usize, count, "seed {seed}");
                drop(reference);
                assert_eq!(Arc::strong_count(&object.value), if count == 0 { 1 } else { 2 }, "seed {seed}");
                if count == 0 {
                    live.remove(&handle);
                    destroyed_count += 1;
                    stale.insert(handle, destroyed_count);
                }
            }
        }
        assert!(table.count_slots() <= peak_count + QUARANTINE_LENGTH, "seed {seed}");
        assert!(destroyed_count > 0);
    }
}

#[test]
fn handle_is_reused_only_after_the_quarantine() {
    let table = create_table();
    let handles: Vec<_> = (0..1000).map(|value| table.insert(value).handle()).collect();
    let period = GENERATION_COUNT * (QUARANTINE_LENGTH + 1);
    assert_eq!(handles.iter().skip(1).position(|handle| *handle == handles[0]), Some(period - 1));
    assert_eq!(table.count_slots(), QUARANTINE_LENGTH + 1);
}

#[test]
fn retain_stops_at_the_limit() {
    let reference = create_table().insert(0);
    let handle = reference.handle();
    reference.slot.state.fetch_add((MAX_APPLICATION_REFERENCES - 1) * (APPLICATION_REFERENCE + REFERENCE), Relaxed);
    assert_eq!([reference.retain(), reference.retain()], [true, false]);
    assert_eq!(reference.handle(), handle);
}

#[test]
fn releases_that_race_with_uses_destroy_each_object_once() {
    let (table, alive) = (create_table::<(Arc<()>, AtomicUsize)>(), Arc::new(()));
    let shared_handles: [AtomicPtr<c_void>; 4] = Default::default();
    let run = |seed| {
        let mut rng = fastrand::Rng::with_seed(seed);
        for _ in 0..100_000 {
            let shared = &shared_handles[rng.usize(..shared_handles.len())];
            let mut handle = shared.load(Acquire);
            let operation = rng.u8(..3);
            if operation == 0 {
                let created = table.insert((alive.clone(), AtomicUsize::new(0)));
                created.1.store(created.handle().addr(), Relaxed);
                handle = shared.swap(created.into_handle(), AcqRel);
            }
            let Some(reference) = table.get(handle) else { continue };
            if operation < 2 {
                reference.release();
            }
            // The address is 0 until its creator has stored it.
            assert!([0, handle.addr()].contains(&reference.1.load(Relaxed)), "seed {seed}");
        }
    };
    std::thread::scope(|scope| (0..4).for_each(|seed| drop(scope.spawn(move || run(seed)))));
    for reference in shared_handles.iter().filter_map(|shared| table.get(shared.load(Acquire))) {
        reference.release();
    }
    assert_eq!(Arc::strong_count(&alive), 1);
}
