//! The runtime of `-clove-check`, which instrumented code calls through its [probes](clove_ir::Probe).
//!
//! A [`Checker`] has what the threads of a launch share, and each thread has a [`GroupChecker`] for the work-group that
//! it is running. `history` keeps the latest accesses to each byte, and `ordering` decides whether they are ordered.
#![forbid(unsafe_code)]

mod budget;
mod checks;
mod finding;
mod group;
mod history;
mod initialization;
mod launch;
mod ordering;

pub use budget::ReserveMemory;
pub use checks::{Checks, Exemption};
pub use group::GroupChecker;
pub use launch::{Binding, CheckedLaunch, Checker, Permission};
