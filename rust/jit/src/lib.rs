//! The execution engine. A [`Kernel`] specializes its IR for each kind of launch, compiles that on the
//! `compile_queue` or loads it from the `cache`, and replaces it with faster code as `tiering` finds some.

mod cache;
mod compile_queue;
mod kernel;
mod launch;
mod module;
mod pipeline;
mod report;
mod request;
mod settings;
mod specializer;
mod tiering;

pub use clove_check::Permission;
pub use clove_opt::{MAX_LOCAL_SIZE, MAX_WIDTH};
pub use kernel::Kernel;
pub use launch::{Control, Launch};
pub use module::JitModule;
pub use request::Memory;
pub use settings::{Settings, list_passes};
