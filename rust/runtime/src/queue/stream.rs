//! Keeps a device with a [`Stream`] busy: commands are issued to it while those ahead of them still run.
//!
//! An issued command stays in its queue's scheduler like any other. Once it is unblocked, [`super::completion_tracker`]
//! only waits for it.

use super::command::{Command, Operand, bind_arguments};
use super::completion_tracker::CompletionTracker;
use super::scheduler::{Dependencies, Scheduler};
use super::{Queue, QueueFlags};
use crate::backend::{Stream, Ticket, Work};
use crate::failure::Submission;
use crate::{Caller, Event, Result, Status};
use std::ops::Range;

/// Moving this many bytes is quicker than a round trip to the device, or than waking a worker.
const MAX_SMALL_TRANSFER_SIZE: usize = 32 << 10;
/// The most commands that a worker issues before it completes one, so that events complete while more are enqueued.
const MAX_RUN_AHEAD_COUNT: usize = 64;
/// Commands that share an event keep each other's memory objects from being freed.
const MAX_HELD_MEMORY_COUNT: usize = 16;

impl Command {
    /// Other commands block a worker. So a read delivers nothing from work that failed, and every one is timed alone.
    fn is_streamable(&self, queue: &Queue) -> bool {
        match self {
            Self::Launch { .. } => true,
            _ if queue.is_profiling() => false,
            Self::Copy { to: Operand::Host(..), .. } => false,
            Self::Copy { from: Operand::Host(_, window), region, .. } => {
                window.span(*region).len() <= MAX_SMALL_TRANSFER_SIZE
            }
            Self::Copy { .. } | Self::Fill { .. } => true,
            _ => false,
        }
    }

    /// A trace shows when each command ran, which is known only if it is issued when its turn comes.
    fn may_be_issued(&self, queue: &Queue, submission: Submission) -> bool {
        !clove_trace::is_enabled()
            && self.is_streamable(queue)
            && self.are_inputs_resident(queue)
            && self.find_lost_input(queue, submission).is_none()
    }

    pub(crate) fn is_small_read(&self) -> bool {
        matches!(self, Self::Copy { to: Operand::Host(_, window), region, .. } if window.span(*region).len() <= MAX_SMALL_TRANSFER_SIZE)
    }

    /// Returns `None` until the command is issued.
    pub(crate) fn ticket(&self) -> Option<Ticket> {
        if let Self::Issued(ticket, _) = *self { Some(ticket) } else { None }
    }

    fn issue(&mut self, queue: &Queue, stream: &dyn Stream, submission: Submission, needs_mark: bool) -> Result<()> {
        if needs_mark {
            stream.mark()?;
        }
        let location = queue.0.location;
        let ticket = match &*self {
            Self::Copy { from, to, region } => stream.issue(Work::Copy {
                from: from.get_endpoint(location)?,
                to: to.get_endpoint(location)?,
                region: *region,
            }),
            Self::Fill { to, window, region, pattern } => {
                stream.issue(Work::Fill { to: to.get_endpoint(location, *window)?, region: *region, pattern })
            }
            Self::Launch { kernel, grid, arguments } => {
                stream.issue(Work::Launch { kernel: &**kernel, grid, arguments: &bind_arguments(arguments, location)? })
            }
            _ => unreachable!("no other command is streamable"),
        }?;
        self.publish(queue, submission, true);
        *self = Self::Issued(ticket, self.list_memories());
        Ok(())
    }

    /// Makes this issued command complete with a later one, unless it holds too many memory objects already.
    fn merge_later(&mut self, later: &Self) -> bool {
        let (Self::Issued(ticket, held), Self::Issued(later, memories)) = (self, later) else { return false };
        if held.len() > MAX_HELD_MEMORY_COUNT {
            return false;
        }
        *ticket = *later;
        for memory in memories {
            if !held.contains(memory) {
                held.push(memory.clone());
            }
        }
        true
    }

    /// Runs an unblocked command whose inputs are resident. Returns `None` if it is not streamable.
    pub(super) fn run_on_stream(
        &mut self,
        queue: &Queue,
        submission: Submission,
    ) -> Option<Result<Option<Range<u64>>>> {
        let tracker = queue.tracker()?;
        if self.is_streamable(queue)
            && let Err(error) = self.issue(queue, &*tracker.stream, submission, false)
        {
            return Some(Err(error));
        }
        let ticket = self.ticket()?;
        queue.run_ahead(tracker);
        Some(tracker.stream.wait(ticket))
    }
}

impl Queue {
    fn is_in_order(&self) -> bool {
        !self.flags().contains(QueueFlags::OUT_OF_ORDER)
    }

    /// Issues a new command on the caller, if all that it must follow has completed or is ahead of it in the stream.
    pub(super) fn issue_at_once(
        &self,
        command: &mut Command,
        owner: Caller,
        dependencies: Dependencies,
        wait: &[Event],
    ) -> Result<()> {
        let Some(stream) = self.tracker().map(|tracker| &*tracker.stream) else { return Ok(()) };
        let is_ahead = |event: &Event| match event.status() {
            Status::Complete => true,
            Status::Failed(_) => false,
            _ => self.is_in_order() && event.queue() == Some(self),
        };
        let submission = Submission::latest(owner);
        if !(wait.iter().all(is_ahead) && command.may_be_issued(self, submission)) {
            return Ok(());
        }
        let scheduler = self.0.scheduler.lock();
        let is_next = if self.is_in_order() {
            !scheduler.has_faults_for(owner) && scheduler.next_to_issue().is_none()
        } else {
            scheduler.is_ready_for(dependencies, owner)
        };
        let needs_mark = self.is_last_observed(&scheduler);
        // The driver's calls are slow, and commands must be able to complete meanwhile.
        drop(scheduler);
        if is_next { command.issue(self, stream, submission, needs_mark) } else { Ok(()) }
    }

    /// Reuses the last issued command's event for a newly issued one, if that is unobservable. A long batch then has
    /// few events to create and complete.
    pub(super) fn merge_with_last(
        &self,
        scheduler: &Scheduler,
        command_type: u32,
        command: &Command,
        owner: Caller,
        wait: &[Event],
    ) -> Option<Event> {
        let may_join = wait.is_empty() && !self.is_profiling() && !self.is_last_observed(scheduler);
        let last = scheduler.last_issued().filter(|last| may_join && last.command_type() == command_type)?;
        if last.submission().owner != owner {
            return None;
        }
        last.with_command_if_next(|earlier| earlier.merge_later(command))?.then(|| last.clone())
    }

    /// Issues the commands that had to wait behind the running one, which has been issued.
    fn run_ahead(&self, tracker: &CompletionTracker) {
        for _ in 0..if self.is_in_order() { MAX_RUN_AHEAD_COUNT } else { 0 } {
            let mut scheduler = self.0.scheduler.lock();
            scheduler.issued_end = scheduler.issued_end.max(scheduler.oldest() + 1);
            let Some((sequence, event)) = scheduler.next_to_issue() else { return };
            let submission = event.submission();
            if scheduler.has_faults_for(submission.owner) {
                return;
            }
            let (event, needs_mark) = (event.clone(), self.is_last_observed(&scheduler));
            drop(scheduler);
            tracker.wake_poller();
            let issue = |command: &mut Command| {
                if command.may_be_issued(self, submission)
                    && let Err(error) = command.issue(self, &*tracker.stream, submission, needs_mark)
                {
                    *command = Command::Failed(error, Box::new(std::mem::replace(command, Command::Nothing)));
                }
                command.ticket()
            };
            if event.with_command_if_next(issue).flatten().is_none() {
                return;
            }
            self.0.scheduler.lock().issued_end = sequence + 1;
        }
    }

    /// Whether the last issued command needs a marker, so that its waiter does not wait for the next one as well.
    fn is_last_observed(&self, scheduler: &Scheduler) -> bool {
        !self.is_in_order() || scheduler.last_issued().is_some_and(Event::is_observed)
    }
}
