//! The OpenCL 3.0 C API over the `clove` crate, as a driver that an ICD loader opens.
//!
//! [`entry`] and [`params`] turn C's pointers into safe values, [`handle_table`] validates handles, and [`dispatch`] is
//! the table that the loader calls through. The other modules translate one kind of object each. They check only
//! what C adds, such as null pointers and property lists: every other rule is the runtime's.

#![allow(clippy::too_many_arguments, reason = "the signatures are OpenCL's")]

#[macro_use]
mod entry;

mod commands;
mod context;
mod device;
mod dispatch;
mod event;
mod handle_table;
mod info_value;
mod kernel;
pub mod loader;
mod memory;
mod object;
mod params;
mod program;
mod queue;
#[cfg(test)]
mod tests;
mod transfers;
