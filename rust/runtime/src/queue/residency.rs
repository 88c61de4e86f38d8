//! Which bytes a command uses, how they come to be where it runs, and what becomes of them if it fails.

use super::Queue;
use super::command::{Access, CapturedArg, Command, Operand};
use crate::backend::{Control, Window};
use crate::failure::{Failure, Submission};
use crate::memory::{Location, WeakMemory};
use crate::{Error, HostGuard, Memory, Result};
use smallvec::SmallVec;
use std::convert::Infallible;
use std::ops::Range;

impl Command {
    fn location(&self, queue: &Queue) -> Location {
        match *self {
            Self::Migrate { location, .. } => location,
            Self::Map { .. } | Self::Unmap { .. } | Self::Native { .. } => Location::Host,
            _ => queue.0.location,
        }
    }

    /// Visits the bytes of memory objects that the command uses, until `visit` fails.
    fn try_for_each_use<E>(
        &self,
        mut visit: impl FnMut(&Memory, Range<usize>, Access) -> std::result::Result<(), E>,
    ) -> std::result::Result<(), E> {
        let get_write_access =
            |window: &Window, region| if window.is_dense(region) { Access::Overwrite } else { Access::Update };
        match self {
            Self::Nothing | Self::Failed(..) | Self::Issued(..) => Ok(()),
            Self::Copy { from, to, region } => {
                if let Operand::Memory(memory, window) = from {
                    visit(memory, window.span(*region), Access::Read)?;
                }
                let Operand::Memory(memory, window) = to else { return Ok(()) };
                visit(memory, window.span(*region), get_write_access(window, *region))
            }
            Self::Fill { to, window, region, .. } => visit(to, window.span(*region), get_write_access(window, *region)),
            Self::Map { memory, range, access, .. } => visit(memory, range.clone(), *access),
            Self::Unmap { memory, mapping } => {
                let access = match mapping.is_written && mapping.has_succeeded() {
                    true if mapping.is_overwritten => Access::Overwrite,
                    true => Access::WriteBack,
                    false => Access::Hold,
                };
                visit(memory, mapping.range.clone(), access)
            }
            Self::Migrate { memories, access, .. } => {
                memories.iter().try_for_each(|memory| visit(memory, 0..memory.size(), *access))
            }
            Self::Launch { kernel, arguments, .. } => arguments.iter().enumerate().try_for_each(|(index, argument)| {
                let CapturedArg::Memory(memory) = argument else { return Ok(()) };
                visit(memory, 0..memory.size(), if kernel.may_write(index) { Access::Update } else { Access::Read })
            }),
            Self::Native { memories, .. } => {
                memories.iter().try_for_each(|memory| visit(memory, 0..memory.size(), Access::Update))
            }
        }
    }

    fn for_each_use(&self, mut visit: impl FnMut(&Memory, Range<usize>, Access)) {
        let Ok(()) = self.try_for_each_use::<Infallible>(|memory, range, access| {
            visit(memory, range, access);
            Ok(())
        });
    }

    /// Returns the memory objects that the command uses, and whether it writes each.
    pub(super) fn list_memories(&self) -> SmallVec<(Memory, bool), 8> {
        let mut memories = SmallVec::new();
        self.for_each_use(|memory, _, access| memories.push((memory.clone(), access.writes())));
        memories
    }

    /// Allocates the command's memory objects, so that a lack of memory is an error of the call and not a fault later.
    /// Returns the guards of the host memory that it may touch.
    pub(super) fn acquire_memory(&self, queue: &Queue) -> Result<Vec<HostGuard>> {
        let (location, mut guards) = (self.location(queue), Vec::new());
        // A mapping has a guard of its own.
        if matches!(self, Self::Unmap { .. }) {
            return Ok(guards);
        }
        if let Self::Copy { from: Operand::Host(host, _), .. } | Self::Copy { to: Operand::Host(host, _), .. } = self {
            guards.extend(host.acquire_guard()?);
        }
        self.try_for_each_use(|memory, _, access| {
            if access.writes() && matches!(self, Self::Copy { .. } | Self::Fill { .. }) {
                memory.check_writable()?;
            }
            guards.extend(memory.acquire_guard()?);
            memory.allocate(location)
        })?;
        Ok(guards)
    }

    /// Brings the bytes that the command needs to where it runs.
    pub(super) fn fetch(&self, queue: &Queue, control: Control) -> Result<()> {
        let location = self.location(queue);
        self.try_for_each_use(
            |memory, range, access| if access.reads() { memory.fetch(location, range, control) } else { Ok(()) },
        )
    }

    /// Whether [`Self::fetch`] has nothing to do. This never blocks.
    pub(super) fn are_inputs_resident(&self, queue: &Queue) -> bool {
        let location = self.location(queue);
        let check = |memory: &Memory, range, access: Access| {
            if access == Access::Hold || memory.is_resident(location, range, access.reads()) { Ok(()) } else { Err(()) }
        };
        queue.context().discrete_devices().is_empty() || self.try_for_each_use(check).is_ok()
    }

    /// Makes the bytes that the command has written stale everywhere else.
    pub(super) fn publish(&self, queue: &Queue, submission: Submission, has_succeeded: bool) {
        if queue.context().discrete_devices().is_empty() && !queue.context().has_lost_writes() {
            return;
        }
        let location = self.location(queue);
        self.for_each_use(|memory, range, access| match access {
            Access::Update | Access::WriteBack => memory.publish(location, range),
            Access::Overwrite if has_succeeded => {
                memory.publish(location, range.clone());
                memory.clear_lost_writes(range, submission);
            }
            // After a failed overwrite, the bytes here may be older than those elsewhere.
            Access::Overwrite | Access::Hold | Access::Read => {}
        });
    }

    /// Returns the error of a failed command whose output this one would read, if its owner must be notified of that
    /// first.
    pub(crate) fn find_lost_input(&self, queue: &Queue, submission: Submission) -> Option<Error> {
        let check = |memory: &Memory, range, access: Access| {
            if access.reads() { memory.find_lost_write(range, submission).map_or(Ok(()), Err) } else { Ok(()) }
        };
        if queue.context().has_lost_writes() { self.try_for_each_use(check).err() } else { None }
    }

    /// Marks the bytes that the command should have written, for readers that were enqueued after `expected_after`.
    /// Returns the memory object whose bytes it should have delivered to the host.
    pub(crate) fn record_failure(&self, queue: &Queue, failure: &Failure, expected_after: u64) -> Option<WeakMemory> {
        match self {
            Self::Failed(_, command) => return command.record_failure(queue, failure, expected_after),
            Self::Copy { from: Operand::Memory(source, _), to: Operand::Host(..), .. }
            | Self::Map { memory: source, access: Access::Read, .. } => return Some(source.downgrade()),
            // The host has written its bytes already.
            Self::Unmap { .. } => self.publish(queue, failure.submission, true),
            Self::Issued(_, memories) => {
                for (memory, _) in memories.iter().filter(|(_, is_written)| *is_written) {
                    memory.record_lost_write(0..memory.size(), failure, expected_after);
                }
            }
            _ => self.for_each_use(|memory, range, access| {
                if access.writes() {
                    memory.record_lost_write(range, failure, expected_after);
                }
            }),
        }
        None
    }
}

impl Access {
    fn reads(self) -> bool {
        matches!(self, Self::Read | Self::Update)
    }

    fn writes(self) -> bool {
        matches!(self, Self::Update | Self::Overwrite | Self::WriteBack)
    }
}
