//! Handles the probes of one work-group at a time.

use crate::budget::Allowance;
use crate::finding::{Finding, Result};
use crate::history::{self, Access, AccessKind, History, Request};
use crate::initialization::{ByteState, Initialization};
use crate::launch::Region;
use crate::ordering::{Clocks, Scope, Semantics, Space, Viewpoint, WorkItem};
use crate::{Checker, Checks, Permission};
use clove_ir::probe::{AtomicKind, COPY_FLAG, Use, unpack_location};
use clove_ir::{Fault, ObjectId, Probe, pointer};
use rustc_hash::FxHashMap;
use std::ops::Range;

/// An uninitialized bound could keep a loop running for long.
const MAX_DEFERRED_PROBE_COUNT: u32 = 1 << 22;

pub struct GroupChecker<'a> {
    checker: &'a Checker,
    state: GroupState,
    /// These two are those of the current probe.
    work_item: WorkItem,
    location: u64,
    work_item_count: u64,
    fault: Option<Fault>,
    /// How many more probes may run although there is a fault.
    remaining_probe_count: u32,
}

/// Later work-groups reuse its memory.
#[derive(Default)]
pub(crate) struct GroupState {
    allowance: Allowance,
    clocks: Clocks,
    /// The local and private variables, by the number of their objects.
    variables: Vec<Variable>,
    /// The work-items that have entered the current barrier, and their flags.
    arrivals: Vec<u16>,
    barrier_flags: u64,
    /// How many work-items have yet to leave the previous barrier.
    leaving_count: usize,
    /// For the work-items whose next or current atomic operation has a memory order.
    descriptions: FxHashMap<u16, (AtomicKind, Semantics)>,
}

#[derive(Default)]
struct Variable {
    /// The last work-group to access it, if it is local.
    group: Option<u32>,
    /// Empty unless it is local and checked for races.
    history: History,
    initialization: Initialization,
}

/// The bytes of an access that is in bounds.
struct Target {
    object: ObjectId,
    region: Region,
    /// To the first byte, with the number of `object`.
    pointer: u64,
    /// In the history, or in the initialization.
    bytes: Range<u64>,
}

impl<'a> GroupChecker<'a> {
    pub(crate) fn new(checker: &'a Checker) -> Self {
        let state = checker.idle_states.lock().pop().unwrap_or_default();
        Self {
            checker,
            state,
            work_item: WorkItem::default(),
            location: 0,
            work_item_count: 0,
            fault: None,
            remaining_probe_count: 0,
        }
    }

    pub fn begin_group(&mut self, group_id: [u64; 3]) {
        self.work_item.group = self.checker.get_group_index(group_id);
        self.work_item_count = self.checker.get_local_size(group_id).iter().product();
        self.state.clocks = Clocks::new(self.work_item_count, self.checker.launch.kernel().get_sub_group_size());
        self.state.arrivals.clear();
        self.state.leaving_count = 0;
    }

    /// Returns whether the work-group has ended without [a fault](Self::take_fault).
    pub fn has_succeeded(&self) -> bool {
        self.fault.is_none()
    }

    /// Returns the probe's result, or `None` if the launch must end with [a fault](Self::take_fault).
    #[inline]
    pub fn run_probe(&mut self, probe: Probe, index: u64, location: u64, operands: [u64; 5]) -> Option<u64> {
        (self.work_item.index, self.location) = (index as u16, location);
        match self.dispatch(probe, operands) {
            Ok(result) if self.fault.is_none() => Some(result),
            outcome => self.handle_finding(outcome),
        }
    }

    /// Local memory often is uninitialized only because a barrier is missing. So the work-group then goes on to its
    /// next barrier, and a race that it finds meanwhile is reported instead.
    #[cold]
    fn handle_finding(&mut self, outcome: Result<u64>) -> Option<u64> {
        let result = match outcome {
            Ok(result) => result,
            Err(finding) => {
                let (is_race, may_be_race) = (matches!(*finding, Finding::Race { .. }), self.may_be_race(&finding));
                if is_race || self.fault.is_none() {
                    self.fault = Some(finding.into_fault(self.checker, self.work_item, unpack_location(self.location)));
                    self.remaining_probe_count = if may_be_race { MAX_DEFERRED_PROBE_COUNT } else { 0 };
                }
                0
            }
        };
        self.remaining_probe_count = self.remaining_probe_count.checked_sub(1)?;
        Some(result)
    }

    fn may_be_race(&self, finding: &Finding) -> bool {
        let Finding::Uninitialized { shadow, .. } = finding else { return false };
        let origin = pointer::unpack(shadow & !COPY_FLAG).0.and_then(|object| self.checker.find_region(object));
        matches!(origin, Some((_, Region::Local, _))) && self.is_enabled(Checks::RACE)
    }

    pub fn take_fault(&mut self) -> Option<Fault> {
        self.fault.take()
    }

    #[inline]
    fn dispatch(&mut self, probe: Probe, operands: [u64; 5]) -> Result<u64> {
        let index = self.work_item.index;
        let to_kind = |bits| AtomicKind::from_repr(bits).expect("the kind is a constant");
        match (probe, operands) {
            (Probe::Load, [pointer, size, ..]) if let Some(target) = self.locate(pointer, size)? => {
                self.check_access(&target, AccessKind::Read, Scope::Device, 0)?;
                return Ok(self.load_shadow(&target));
            }
            (Probe::Store, [pointer, size, bits, shadow, escaping])
                if let Some(target) = self.locate(pointer, size)? =>
            {
                self.check_access(&target, AccessKind::Write, Scope::Device, bits)?;
                match target.region {
                    Region::Global { .. } => self.check_use(escaping, Use::Output)?,
                    _ => self.store_shadow(&target, shadow)?,
                }
            }
            (Probe::BeginAtomic, [pointer, size, kind, ..]) if let Some(target) = self.locate(pointer, size)? => {
                return self.begin_atomic(&target, to_kind(kind));
            }
            (Probe::EndAtomic, [pointer, ..]) => {
                let description = self.state.descriptions.remove(&index);
                if let Some(target) = self.locate(pointer, 1)? {
                    self.acquire(&target, description.unwrap_or((AtomicKind::Update, Semantics::WITHOUT_ORDER)));
                }
            }
            // The bounds check that follows reports it.
            (Probe::Load | Probe::Store | Probe::BeginAtomic, _) => {}
            (Probe::Use, [shadow, kind, ..]) => {
                self.check_use(shadow, Use::from_repr(kind).expect("it is a constant"))?
            }
            (Probe::DescribeAtomic, [kind, order, scope, ..]) => {
                self.state.descriptions.insert(index, (to_kind(kind), Semantics::new(order, scope)));
            }
            (Probe::Fence, [flags, order, scope, ..]) => {
                self.state.clocks.pass_fence(index, flags, Semantics::new(order, scope))
            }
            (Probe::EnterBarrier, [flags, ..]) => {
                self.state.arrivals.push(index);
                self.state.barrier_flags = flags;
            }
            (Probe::LeaveBarrier, _) => self.leave_barrier()?,
            (Probe::SubGroupBarrier, [flags, ..]) => self.state.clocks.pass_sub_group_barrier(index, flags),
            (Probe::SubGroupCollective, [ballot, ..]) => {
                let size = self.checker.launch.kernel().get_sub_group_size();
                let absent = u32::from(index) / size * size + ballot.trailing_ones();
                if ballot.trailing_ones() < size {
                    self.check_absence(Scope::SubGroup, absent.into())?;
                }
            }
        }
        Ok(0)
    }

    fn is_enabled(&self, check: Checks) -> bool {
        self.checker.launch.checks.contains(check)
    }

    /// The first work-item to leave completes the barrier for all.
    fn leave_barrier(&mut self) -> Result<()> {
        let arrivals = &mut self.state.arrivals;
        if self.state.leaving_count == 0 {
            (self.state.leaving_count, self.remaining_probe_count) = (arrivals.len(), 0);
            arrivals.sort_unstable();
            let absent = (0..).zip(&*arrivals).take_while(|(index, arrival)| index == *arrival).count();
            arrivals.clear();
            self.check_absence(Scope::WorkGroup, absent as u64)?;
            self.state.clocks.pass_barrier(self.state.barrier_flags);
        }
        self.state.leaving_count -= 1;
        Ok(())
    }

    /// Fails if the work-group has a work-item with the index `absent`.
    fn check_absence(&self, scope: Scope, absent: u64) -> Result<()> {
        if absent < self.work_item_count && self.is_enabled(Checks::DIVERGENCE) {
            return Err(
                Finding::Divergence { scope, absent: WorkItem { index: absent as u16, ..self.work_item } }.into()
            );
        }
        Ok(())
    }

    fn check_use(&self, shadow: u64, kind: Use) -> Result<()> {
        if shadow != 0 && self.is_enabled(Checks::UNINITIALIZED) {
            return Err(Finding::Uninitialized { shadow, kind }.into());
        }
        Ok(())
    }

    #[inline(never)]
    fn begin_atomic(&mut self, target: &Target, kind: AtomicKind) -> Result<u64> {
        let description = self.state.descriptions.get(&self.work_item.index).filter(|_| kind != AtomicKind::Load);
        let (kind, semantics) = description.copied().unwrap_or((kind, Semantics::WITHOUT_ORDER));
        self.acquire(target, (kind, semantics));
        let shadow = self.load_shadow(target);
        if kind == AtomicKind::Load {
            return self.check_access(target, AccessKind::AtomicRead, semantics.scope, 0).map(|()| shadow);
        } else if kind == AtomicKind::Update {
            self.check_use(shadow, Use::Atomic)?;
        }
        self.check_access(target, AccessKind::AtomicWrite, semantics.scope, 0)?;
        self.store_shadow(target, 0)?;
        let (address, semantics) = get_synchronization(target, semantics);
        let size = self.state.clocks.release(&self.checker.releases, self.work_item, address, semantics);
        self.state.allowance.charge(&self.checker.budget, size).map(|()| shadow)
    }

    fn acquire(&mut self, target: &Target, (kind, semantics): (AtomicKind, Semantics)) {
        if kind != AtomicKind::Store {
            let (address, semantics) = get_synchronization(target, semantics);
            self.state.clocks.acquire(&self.checker.releases, self.work_item.index, address, semantics);
        }
    }

    /// Returns `None` if the access is out of bounds or not checked.
    #[inline(always)]
    fn locate(&mut self, pointer: u64, size: u64) -> Result<Option<Target>> {
        let (unpacked, offset) = pointer::unpack(pointer);
        let is_in_bounds = |&(_, _, object_size): &(_, _, u64)| offset >= 0 && offset as u64 + size <= object_size;
        let Some((object, region, object_size)) =
            unpacked.and_then(|it| self.checker.find_region(it)).filter(is_in_bounds)
        else {
            return Ok(None);
        };
        let variable = self.state.variables.get(object.as_u32() as usize);
        let start = match region {
            Region::Global { start, .. } => start,
            Region::Local => {
                if variable.is_none_or(|variable| variable.group != Some(self.work_item.group)) {
                    self.prepare_variable(object, region, object_size)?;
                }
                0
            }
            Region::Private => {
                let start = u64::from(self.work_item.index) * object_size;
                if variable.is_none_or(|variable| variable.initialization.states.len() as u64 <= start) {
                    self.prepare_variable(object, region, start + object_size)?;
                }
                start
            }
        } + offset as u64;
        Ok(Some(Target { object, region, pointer: pointer::to(object) + offset as u64, bytes: start..start + size }))
    }

    /// Makes the shadow memory of a variable cover `size` bytes, and resets that of a local one.
    #[cold]
    fn prepare_variable(&mut self, object: ObjectId, region: Region, size: u64) -> Result<()> {
        let (GroupState { variables, allowance, .. }, position) = (&mut self.state, object.as_u32() as usize);
        variables.resize_with(variables.len().max(position + 1), Variable::default);
        let Variable { group, history, initialization } = &mut variables[position];
        allowance.charge(&self.checker.budget, size as usize - initialization.states.len())?;
        initialization.states.resize(size as usize, ByteState::Initialized);
        if let Region::Local = region {
            initialization.states.fill(ByteState::Unwritten);
            // The built-in library orders the accesses to its own variables with barriers that have no flags.
            if group.replace(self.work_item.group).is_none()
                && self.checker.launch.module.objects[object].location.is_some()
            {
                *history = history::create_history(size);
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn load_shadow(&self, target: &Target) -> u64 {
        let Target { object, region: Region::Local | Region::Private, pointer, ref bytes } = *target else { return 0 };
        self.state.variables[object.as_u32() as usize]
            .initialization
            .load(pointer, bytes.start as usize..bytes.end as usize)
    }

    #[inline(always)]
    fn store_shadow(&mut self, target: &Target, shadow: u64) -> Result<()> {
        let Target { object, region: Region::Local | Region::Private, pointer, ref bytes } = *target else {
            return Ok(());
        };
        let initialization = &mut self.state.variables[object.as_u32() as usize].initialization;
        let size = initialization.store(pointer, bytes.start as usize..bytes.end as usize, shadow);
        self.state.allowance.charge(&self.checker.budget, size)
    }

    #[inline(always)]
    fn check_access(&mut self, target: &Target, kind: AccessKind, scope: Scope, bits: u64) -> Result<()> {
        let (&Target { object, region, pointer, ref bytes }, is_write) = (target, kind.is_write());
        let space = match region {
            Region::Private => return Ok(()),
            Region::Local => Space::Local,
            Region::Global { permission, .. } => {
                let forbidding = if is_write { Permission::ReadOnly } else { Permission::WriteOnly };
                if permission == forbidding && self.is_enabled(Checks::PERMISSION) {
                    return Err(Finding::Forbidden { pointer, is_write }.into());
                }
                Space::Global
            }
        };
        let (checker, WorkItem { group, index }) = (self.checker, self.work_item);
        let mut start = if self.is_enabled(Checks::RACE) { bytes.start } else { bytes.end };
        let GroupState { clocks, variables, allowance, .. } = &mut self.state;
        let viewpoint = &Viewpoint { clocks, device_releases: &checker.releases, index, space };
        let access = Access { location: self.location, group, index, time: clocks.time, bits: 0, kind, scope };
        let charge = &mut |size| allowance.charge(&checker.budget, size);
        while start < bytes.end {
            let ((block_index, part), distance) = (history::find_first_block(start..bytes.end), start - bytes.start);
            start += part.len() as u64;
            let bits = bits.unbounded_shr(8 * distance as u32);
            let request = &Request { access, pointer: pointer + distance, bits, viewpoint };
            if let Region::Global { history_index, .. } = region {
                checker.histories[history_index][block_index].lock().record(part, request, charge)?;
            } else if let Some(block) = variables[object.as_u32() as usize].history.get_mut(block_index) {
                block.get_mut().record(part, request, charge)?;
            }
        }
        Ok(())
    }
}

impl Drop for GroupChecker<'_> {
    fn drop(&mut self) {
        self.checker.idle_states.lock().push(std::mem::take(&mut self.state));
    }
}

/// Returns a number for the address of an atomic operation, and its semantics within the reach of its memory.
fn get_synchronization(target: &Target, semantics: Semantics) -> (u64, Semantics) {
    match target.region {
        Region::Global { history_index, .. } => {
            (!((history_index as u64) << pointer::OFFSET_BITS | target.bytes.start), semantics)
        }
        _ => (target.pointer, Semantics { scope: semantics.scope.min(Scope::WorkGroup), ..semantics }),
    }
}
