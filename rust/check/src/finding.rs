//! What the checker finds, in the words that its user reads.

use crate::history::{Access, AccessKind};
use crate::ordering::{Scope, Space, WorkItem};
use crate::{Checker, Checks};
use clove_ir::probe::{COPY_FLAG, Use, unpack_location};
use clove_ir::{Fault, Location, describe_work_item, pointer};

pub type Result<T> = std::result::Result<T, Box<Finding>>;

/// A `pointer` has the number of an object of the module.
pub enum Finding {
    Race {
        pointer: u64,
        space: Space,
        access: Access,
        earlier: Access,
    },
    /// The scope is that of the barrier or collective.
    Divergence {
        scope: Scope,
        absent: WorkItem,
    },
    Uninitialized {
        shadow: u64,
        kind: Use,
    },
    Forbidden {
        pointer: u64,
        is_write: bool,
    },
    OutOfMemory(String),
}

impl Finding {
    /// `work_item` is the one whose probe at `location` failed.
    pub fn into_fault(self, checker: &Checker, work_item: WorkItem, location: Location) -> Fault {
        let (module, kernel) = (&*checker.launch.module, checker.launch.kernel());
        let name = |work_item| describe_work_item(&checker.get_global_id(work_item));
        let (check, description) = match self {
            Self::Race { pointer, space, access, earlier } => {
                let (element, line) = (describe_element(checker, pointer), unpack_location(earlier.location));
                let other = format!("{} {}", name(earlier.work_item()), describe_action(earlier.kind));
                let (action, line) = (describe_action(access.kind), module.describe_location(line));
                let cause = explain_race(space, &access, &earlier);
                (Checks::RACE, format!("{action} {element}, which {other} at {line}. That is a data race: {cause}"))
            }
            Self::Divergence { scope, absent } => {
                let group = if scope == Scope::SubGroup { "sub-group" } else { "work-group" };
                let absent = name(absent);
                (Checks::DIVERGENCE, format!("reached a barrier or collective that {absent} of its {group} did not"))
            }
            Self::Uninitialized { shadow, kind } => {
                let pointer = shadow & !COPY_FLAG;
                let declaration = pointer::unpack(pointer).0.and_then(|object| module.objects[object].location);
                let line = declaration.map(|it| format!(", declared at {},", module.describe_location(it)));
                let (element, line) = (describe_element(checker, pointer), line.unwrap_or_default());
                (Checks::UNINITIALIZED, format!("used the uninitialized {element}{line} {kind}"))
            }
            Self::Forbidden { pointer, is_write } => {
                let (action, flag) = if is_write { ("wrote", "READ_ONLY") } else { ("read", "WRITE_ONLY") };
                (Checks::PERMISSION, format!("{action} {}, which is {flag}", describe_element(checker, pointer)))
            }
            Self::OutOfMemory(cause) => return describe_lack_of_memory(&kernel.name, &cause),
        };
        let option = format!("-clove-check-exempt={}:{}", kernel.name, check.list_names());
        let message = format!("{} {description}. To allow it, build with {option}", name(work_item));
        Fault::from_access(module, kernel, Some(location), &message)
    }
}

pub fn describe_lack_of_memory(kernel_name: &str, cause: &str) -> Fault {
    Fault::OutOfResources(format!("kernel '{kernel_name}' needs more shadow memory for -clove-check: {cause}"))
}

fn describe_element(checker: &Checker, pointer: u64) -> String {
    let (object, offset) = pointer::unpack(pointer);
    checker.launch.module.objects[object.expect("the pointer is not null")].describe_element(offset)
}

fn describe_action(kind: AccessKind) -> &'static str {
    match kind {
        AccessKind::Read => "read",
        AccessKind::Write => "wrote",
        AccessKind::AtomicRead => "atomically read",
        AccessKind::AtomicWrite => "atomically wrote",
    }
}

fn explain_race(space: Space, access: &Access, earlier: &Access) -> &'static str {
    match space {
        _ if access.kind.is_atomic() && earlier.kind.is_atomic() => "the memory scopes do not include both work-items",
        _ if access.group != earlier.group => "no barrier can order different work-groups",
        Space::Local => "no barrier with CLK_LOCAL_MEM_FENCE is between the two",
        Space::Global => "no barrier with CLK_GLOBAL_MEM_FENCE is between the two",
    }
}
