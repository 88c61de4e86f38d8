//! Lowers vector IR to LLVM IR, compiles that to a position-independent [`Image`], and loads images as [`Code`].

mod abi;
mod compile;
mod effort;
mod emitter;
mod imports;
mod isa;
mod linker;
mod loader;
mod lowering;
mod symbol_file;

pub use abi::{FaultRecord, Status, Task};
pub use compile::Compiler;
pub use effort::Effort;
pub use isa::Processor;
pub use linker::Image;
pub use loader::Code;
