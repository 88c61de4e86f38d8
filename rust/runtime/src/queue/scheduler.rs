//! The ordering within one queue: which commands may start, and which a fault keeps from running.

use super::fault_log::{Fault, FaultLog};
use super::finish::FinishSignal;
use crate::event::Events;
use crate::failure::Failure;
use crate::memory::WeakMemory;
use crate::{Caller, Context, Error, Event};
use smallvec::SmallVec;
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

/// How a command is ordered among the others of its queue.
#[derive(Clone, Copy, Default)]
pub(super) struct Dependencies {
    /// It waits for every earlier one, as all do in an in-order queue.
    pub waits_for_all: bool,
    /// Every later one waits for it.
    pub is_barrier: bool,
}

/// Commands are numbered as they arrive.
#[derive(Default)]
pub(super) struct Scheduler {
    next: u64,
    pending: BTreeMap<u64, Entry>,
    /// The barriers among `pending`.
    barriers: BTreeSet<u64>,
    /// The number after that of the latest barrier, pending or not.
    after_barrier: u64,
    faults: FaultLog,
    /// The finishes that are waiting, in ascending order of the value of [`Self::oldest`] that each waits for.
    finishes: VecDeque<(u64, Arc<FinishSignal>)>,
    /// Whether a [`BURST_COMMAND_COUNT`] has been pending since the queue was last nearly empty.
    had_burst: bool,
    /// In an in-order queue with a stream, every pending command with a lower number than this is in the stream.
    pub issued_end: u64,
}

struct Entry {
    event: Event,
    waits_for_all: bool,
    /// Whether earlier commands of the queue still block it.
    is_blocked: bool,
    /// It is behind every command with a lower number than this.
    dependency_end: u64,
}

/// This many pending commands take megabytes.
const BURST_COMMAND_COUNT: usize = 1 << 14;

impl Scheduler {
    /// Whether a new command would have nothing to wait for, or to fail for.
    pub fn is_ready_for(&self, dependencies: Dependencies, owner: Caller) -> bool {
        !self.would_block(dependencies) && self.faults.is_ready_for(owner)
    }

    fn would_block(&self, dependencies: Dependencies) -> bool {
        if dependencies.waits_for_all { !self.pending.is_empty() } else { !self.barriers.is_empty() }
    }

    /// Adds the event that `create_event` returns, given its number and whether earlier commands block it.
    pub fn push(&mut self, dependencies: Dependencies, create_event: impl FnOnce(u64, bool) -> Event) -> Event {
        let (sequence, is_blocked) = (self.next, self.would_block(dependencies));
        let event = create_event(sequence, is_blocked);
        let dependency_end = if dependencies.waits_for_all { sequence } else { self.after_barrier };
        self.pending.insert(
            sequence,
            Entry { event: event.clone(), waits_for_all: dependencies.waits_for_all, is_blocked, dependency_end },
        );
        self.next += 1;
        self.had_burst |= self.pending.len() >= BURST_COMMAND_COUNT;
        if dependencies.is_barrier {
            self.barriers.insert(sequence);
            self.after_barrier = self.next;
        }
        event
    }

    /// Removes a command that has completed, and returns those that this unblocks.
    pub fn retire(&mut self, sequence: u64) -> Events {
        self.pending.remove(&sequence);
        let mut unblocked = Events::new();
        let mut unblock = |entry: &mut Entry| {
            if std::mem::take(&mut entry.is_blocked) {
                unblocked.push(entry.event.clone());
            }
        };
        if let Some(mut first) = self.pending.first_entry() {
            unblock(first.get_mut());
        }
        let was_first_barrier = self.barriers.first() == Some(&sequence);
        self.barriers.remove(&sequence);
        if was_first_barrier {
            let released = self.pending.range_mut(sequence..=self.barriers.first().copied().unwrap_or(u64::MAX));
            released.map(|(_, entry)| entry).filter(|entry| !entry.waits_for_all).for_each(unblock);
        }
        unblocked
    }

    /// See [`FaultLog::record`].
    pub fn record_failure(&mut self, sequence: u64, failure: &Failure, source: Option<WeakMemory>) {
        self.faults.record(sequence, failure, source);
    }

    /// Returns the signal for the completion of all pending commands, or `None` if there are none.
    pub fn signal_finish(&mut self, context: &Context) -> Option<Arc<FinishSignal>> {
        if self.pending.is_empty() {
            return None;
        }
        if self.finishes.back().is_none_or(|(goal, _)| *goal != self.next) {
            self.finishes.push_back((self.next, Arc::new(FinishSignal::new(context))));
        }
        self.finishes.back().map(|(_, signal)| signal.clone())
    }

    /// Removes the signals of the finishes that have nothing left to wait for. It must follow each [`Self::retire`].
    pub fn take_finishes(&mut self) -> SmallVec<Arc<FinishSignal>, 1> {
        let (oldest, mut signals) = (self.oldest(), SmallVec::new());
        while let Some((goal, signal)) = self.finishes.pop_front_if(|(goal, _)| *goal <= oldest) {
            signal.faults.get_or_init(|| self.faults.copy_faults(goal));
            signals.push(signal);
        }
        self.faults.prune(oldest);
        signals
    }

    /// Returns the error that a pending command must fail with instead of running.
    pub fn find_blocking_error(&self, sequence: u64) -> Option<Error> {
        let entry = self.pending.get(&sequence)?;
        self.faults.find_error(sequence, entry.dependency_end, entry.event.submission().owner)
    }

    /// See [`FaultLog::report_event`].
    pub fn report_event(&mut self, error: &Error, caller: Caller) -> Option<Error> {
        self.report(|faults, next| faults.report_event(error, caller, next))
    }

    /// See [`FaultLog::report_finish`].
    pub fn report_finish(
        &mut self,
        goal: u64,
        start_time: u64,
        overlapping: &[Fault],
        caller: Caller,
    ) -> Option<Error> {
        self.report(|faults, next| faults.report_finish(goal, start_time, overlapping, caller, next))
    }

    /// See [`FaultLog::report_in_advance`].
    pub fn report_in_advance(&mut self, error: &Error, caller: Caller) {
        self.report(|faults, next| faults.report_in_advance(error, caller, next));
    }

    fn report<T>(&mut self, report: impl FnOnce(&mut FaultLog, u64) -> T) -> T {
        let result = report(&mut self.faults, self.next);
        self.faults.prune(self.oldest());
        result
    }

    /// True once after each burst.
    pub fn take_burst_drained(&mut self) -> bool {
        self.pending.len() < BURST_COMMAND_COUNT / 16 && std::mem::take(&mut self.had_burst)
    }

    /// The number that the next command will get.
    pub fn next(&self) -> u64 {
        self.next
    }

    /// Returns the lowest pending sequence number. Every command below it has completed.
    pub fn oldest(&self) -> u64 {
        self.pending.first_key_value().map_or(self.next, |(&sequence, _)| sequence)
    }

    pub fn has_faults_for(&self, owner: Caller) -> bool {
        !self.faults.is_ready_for(owner)
    }

    pub fn last_issued(&self) -> Option<&Event> {
        self.pending.range(..self.issued_end).next_back().map(|(_, entry)| &entry.event)
    }

    pub fn next_to_issue(&self) -> Option<(u64, &Event)> {
        self.pending.range(self.issued_end..).next().map(|(&sequence, entry)| (sequence, &entry.event))
    }

    pub fn events(&self) -> Vec<Event> {
        self.pending.values().map(|entry| entry.event.clone()).collect()
    }
}
