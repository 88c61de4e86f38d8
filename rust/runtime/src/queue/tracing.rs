//! Describes commands for a trace.

use super::Queue;
use super::command::{Command, Operand};
use clove_trace::{Activity, Span, Work};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

pub(super) fn allocate_queue_number() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Relaxed)
}

impl Command {
    #[inline]
    pub(super) fn begin_span(&self, queue: &Queue) -> Span {
        let Some(work) = clove_trace::is_enabled().then(|| self.describe_work()).flatten() else {
            return Span::default();
        };
        clove_trace::begin(|| Activity::Command {
            queue_number: queue.0.number,
            device_name: queue.device().name().into(),
            work,
        })
    }

    fn describe_work(&self) -> Option<Work> {
        let (operation, byte_count) = match self {
            // One that has failed on the caller was traced there.
            Self::Nothing | Self::Issued(..) | Self::Failed(..) => return None,
            Self::Launch { kernel, grid, .. } => {
                let kernel_name = kernel.signature().name.to_string();
                return Some(Work::Launch { kernel_name, work_item_count: grid.global.iter().product() });
            }
            Self::Native { .. } => {
                return Some(Work::Launch { kernel_name: "(native kernel)".into(), work_item_count: 1 });
            }
            Self::Copy { from: Operand::Host(..), region, .. } => ("write", region.iter().product()),
            Self::Copy { to: Operand::Host(..), region, .. } => ("read", region.iter().product()),
            Self::Copy { region, .. } => ("copy", region.iter().product()),
            Self::Fill { region, .. } => ("fill", region.iter().product()),
            Self::Map { range, .. } => ("map", range.len()),
            Self::Unmap { mapping, .. } => ("unmap", mapping.range.len()),
            Self::Migrate { memories, .. } => ("migrate", memories.iter().map(|memory| memory.size()).sum()),
        };
        Some(Work::Transfer { operation, byte_count })
    }
}
