//! The failures of one queue: which commands they keep from running, and which blocking calls report them.
//!
//! A fault stops the commands behind it until a call on this queue has reported it to any thread. If that thread is not
//! the owner of a command that it failed, it goes on stopping that owner's commands until the owner is notified too.

use crate::failure::{Failure, FailureMap, Submission, advance_clock};
use crate::memory::WeakMemory;
use crate::{Caller, Error};

/// An out-of-order queue can gather any number of faults between reports. The rest are reported to their owners only.
const MAX_FAULT_COUNT: usize = 64;

#[derive(Default)]
pub(super) struct FaultLog {
    faults: Vec<Fault>,
    /// The value is the lowest sequence number among the failed commands.
    unreported: FailureMap<u64>,
    /// Failed reads and maps, with their source. Any thread may read the host memory after a finish.
    undelivered: FailureMap<WeakMemory>,
}

/// One cause of failure, however many commands it fails.
#[derive(Clone)]
pub(super) struct Fault {
    /// The sequence number of the first command that it failed.
    sequence: u64,
    failure: Failure,
    report: Option<Report>,
}

#[derive(Clone, Copy)]
struct Report {
    /// Commands from this sequence number on were enqueued after the report.
    next_sequence: u64,
    time: u64,
}

impl Fault {
    fn covers(&self, sequence: u64) -> bool {
        self.report.is_none_or(|report| sequence < report.next_sequence)
    }

    fn stops(&self, sequence: u64) -> bool {
        self.covers(sequence) && self.failure.error.stops_queue()
    }

    /// Returns the error if this is the first report.
    fn report(&mut self, next_sequence: u64) -> Option<Error> {
        self.report.is_none().then(|| {
            self.report = Some(Report { next_sequence, time: advance_clock() });
            self.failure.error.clone()
        })
    }
}

impl FaultLog {
    /// `source` is the memory object whose bytes the command should have delivered to the host.
    pub fn record(&mut self, sequence: u64, failure: &Failure, source: Option<WeakMemory>) {
        self.record_fault(sequence, failure);
        if failure.is_reported_to_owner() {
            return;
        }
        self.unreported.evict();
        let first = self.unreported.insert(failure, sequence);
        *first = sequence.min(*first);
        if let Some(source) = source {
            self.undelivered.evict();
            self.undelivered.insert(failure, source.clone()).clone_from(&source);
        }
    }

    fn record_fault(&mut self, sequence: u64, failure: &Failure) {
        let error = &failure.error;
        let is_same = |fault: &&mut Fault| {
            let known = &fault.failure.error;
            fault.covers(sequence)
                && known.origin_id() == error.origin_id()
                && known.stops_queue() >= error.stops_queue()
        };
        if let Some(fault) = self.faults.iter_mut().find(is_same) {
            fault.sequence = fault.sequence.min(sequence);
            return;
        }
        if self.faults.len() == MAX_FAULT_COUNT {
            let is_expendable = |fault: &Fault| fault.report.is_some() || !fault.failure.error.stops_queue();
            let Some(index) = self.faults.iter().position(is_expendable) else { return };
            self.faults.remove(index);
        }
        self.faults.push(Fault { sequence, failure: failure.clone(), report: None });
    }

    /// Returns the error that skips the command `sequence` of `owner`, which follows all commands below
    /// `dependency_end`.
    pub fn find_error(&self, sequence: u64, dependency_end: u64, owner: Caller) -> Option<Error> {
        if dependency_end == 0 {
            return None;
        }
        if let Some(fault) = self.faults.iter().find(|fault| fault.sequence < dependency_end && fault.stops(sequence)) {
            return Some(fault.failure.error.derive_skipped());
        }
        let mut owned = self.unreported.iter_owned_by(owner);
        let (failure, _) = owned.find(|(failure, first)| *first < dependency_end && !failure.is_reported_to_owner())?;
        Some(failure.error.derive_unreported())
    }

    /// Whether no command is pending that a fault may yet skip, and a new command of `owner` would not be skipped.
    pub fn is_ready_for(&self, owner: Caller) -> bool {
        !self.faults.iter().any(|fault| fault.failure.error.stops_queue())
            && self.unreported.iter_owned_by(owner).all(|(failure, _)| failure.is_reported_to_owner())
    }

    /// Reports the cause of an event's `error`. Returns the error of the first command at fault, unless it has been
    /// reported before.
    pub fn report_event(&mut self, error: &Error, caller: Caller, next_sequence: u64) -> Option<Error> {
        let owned = self.unreported.remove(caller, error).filter(|failure| !failure.is_reported_to_owner());
        self.undelivered.remove(caller, error);
        error.reports().add(caller);
        let faults = self.faults.iter_mut().filter(|fault| fault.failure.error.origin_id() == error.origin_id());
        let first = faults.fold(None, |first, fault| first.or(fault.report(next_sequence)));
        let is_repeat = first.as_ref().is_none_or(|error| !error.stops_queue());
        owned.filter(|_| is_repeat).map(|failure| failure.error).or(first)
    }

    /// Reports what a finish of the commands below `goal` must report to `caller`, and returns the first such error.
    /// That is every fault that is unreported, the caller's own failures, failed deliveries to the host, and those of
    /// `overlapping` that were first reported after the finish had begun, at `start_time`.
    pub fn report_finish(
        &mut self,
        goal: u64,
        start_time: u64,
        overlapping: &[Fault],
        caller: Caller,
        next_sequence: u64,
    ) -> Option<Error> {
        if self.faults.is_empty() && overlapping.is_empty() && self.unreported.is_empty() && self.undelivered.is_empty()
        {
            return None;
        }
        let faults = self.faults.iter_mut().filter(|fault| fault.sequence < goal);
        let mut errors: Vec<_> = faults.filter_map(|fault| fault.report(next_sequence)).collect();
        let overlapping = overlapping.iter().filter(|fault| fault.report.is_none_or(|it| it.time > start_time));
        let owned = self.unreported.iter_owned_by(caller).filter(|(_, first)| *first < goal);
        self.undelivered.retain(|_, source| source.is_alive());
        let failures = (overlapping.map(|fault| &fault.failure))
            .chain(owned.map(|(failure, _)| failure))
            .chain(self.undelivered.iter().map(|(failure, _)| failure));
        errors.extend(failures.filter(|failure| !failure.is_reported_to(caller)).map(|failure| failure.error.clone()));
        for error in &errors {
            self.report_event(error, caller, next_sequence);
        }
        errors.into_iter().next()
    }

    /// Counts `error` as reported to `caller` before any pending command has failed with it, and with it the caller's
    /// earlier failures.
    pub fn report_in_advance(&mut self, error: &Error, caller: Caller, next_sequence: u64) {
        self.record_fault(next_sequence, &Failure { error: error.clone(), submission: Submission::record(caller) });
        let owned: Vec<_> = self.unreported.iter_owned_by(caller).map(|(failure, _)| failure.error.clone()).collect();
        for error in owned.iter().chain([error]) {
            self.report_event(error, caller, next_sequence);
        }
    }

    /// Returns the faults among the commands below `goal`.
    pub fn copy_faults(&self, goal: u64) -> Vec<Fault> {
        self.faults.iter().filter(|fault| fault.sequence < goal).cloned().collect()
    }

    /// Removes the faults that cannot affect the commands from `oldest_sequence` on.
    pub fn prune(&mut self, oldest_sequence: u64) {
        self.faults.retain(|fault| fault.covers(oldest_sequence));
    }
}
