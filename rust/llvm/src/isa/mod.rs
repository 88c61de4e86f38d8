//! Everything that depends on the instruction set.
//!
//! Code is compiled to an ELF object with the System V calling convention on every operating system, since only Clove's
//! own linker reads it. It follows the strictest of their rules: it probes each page of its stack, and uses no red zone
//! and no register that a system reserves.

cfg_select! {
    target_arch = "aarch64" => {
        mod aarch64;
        pub(crate) use aarch64::*;
    }
    target_arch = "x86_64" => {
        mod x86_64;
        pub(crate) use x86_64::*;
    }
}

/// The processor that LLVM generates code for, in its terms.
#[derive(Hash)]
pub struct Processor {
    /// Implies features of its own.
    pub(crate) name: String,
    pub(crate) features: String,
    /// The processor that instructions are chosen and scheduled for.
    pub(crate) tuning: String,
    llvm_version: (u32, u32, u32),
}

impl Processor {
    pub fn new(target: &clove_target::Target) -> Self {
        let [name, features, tuning] = describe_processor(target);
        Self { name, features, tuning, llvm_version: inkwell::support::get_llvm_version() }
    }
}
