//! x86-64: its processors, the instructions that LLVM has no portable name for, and its relocations.

use crate::emitter::{Emitter, LlvmValue, get_length};
use clove_ir::Type;
use clove_target::{InstructionSet, Target};
use inkwell::llvm_sys::target::{
    LLVMInitializeX86AsmPrinter, LLVMInitializeX86Target, LLVMInitializeX86TargetInfo, LLVMInitializeX86TargetMC,
};
use inkwell::targets::TargetMachine;
use inkwell::values::InstructionOpcode::{AShr, BitCast, LShr, Shl};
use object::elf;
use std::ffi::CStr;

pub const ELF_MACHINE: elf::Machine = elf::EM_X86_64;
pub const TRIPLE: &str = "x86_64-unknown-linux-gnu";
pub const LLVM_OPTIONS: &[&CStr] = &[];
pub const FUNCTION_ATTRIBUTES: &[(&str, &str)] = &[("prefer-vector-width", "512")];

/// Gives a function or a function type the calling convention of compiled code.
macro_rules! with_calling_convention {
    ([$($before:tt)*] fn $($after:tt)*) => { $($before)* extern "sysv64" fn $($after)* };
}
pub(crate) use with_calling_convention;

/// Returns the name, the features and the tuning: those of the host, without the features that `target` lacks, or else
/// those of a generic processor of that level.
pub(super) fn describe_processor(target: &Target) -> [String; 3] {
    let host = (TargetMachine::get_host_cpu_name().to_string(), TargetMachine::get_host_cpu_features().to_string());
    let (name, features) = match (target.instruction_set, Target::detect_host().instruction_set) {
        (requested, actual) if requested == actual => host,
        (InstructionSet::Avx2, InstructionSet::Avx512) => {
            (host.0, host.1.replace("+avx512", "-avx512").replace("+avx10", "-avx10"))
        }
        (InstructionSet::Avx512, _) => ("x86-64-v4".into(), "+avx512f".into()),
        (InstructionSet::Avx2, _) => ("x86-64-v3".into(), "+avx2".into()),
        _ => ("x86-64".into(), "+sse2".into()),
    };
    // Without this, LLVM expands each gather for some processors, with a branch for every lane.
    [name.clone(), features + ",+fast-gather", name]
}

/// `inkwell` would link the assembler and the disassembler too.
pub const BACKEND_INITIALIZERS: [unsafe extern "C" fn(); 4] =
    [LLVMInitializeX86TargetInfo, LLVMInitializeX86Target, LLVMInitializeX86TargetMC, LLVMInitializeX86AsmPrinter];

/// Does nothing, because instruction fetch is coherent with stores.
pub fn synchronize_instructions() {}

impl<'ctx> Emitter<'_, 'ctx> {
    fn call_x86_intrinsic(&self, name: &str, args: &[LlvmValue<'ctx>]) -> LlvmValue<'ctx> {
        self.call_overloaded(&format!("llvm.x86.{name}"), &[], args).expect("the intrinsic has a result")
    }

    /// Selects from the 32-bit lanes of as many `sources` as one instruction takes, by the low bits of each index.
    pub fn permute_register(
        &self,
        target: &Target,
        sources: &[LlvmValue<'ctx>],
        indices: LlvmValue<'ctx>,
    ) -> LlvmValue<'ctx> {
        match target.permute_source_count {
            1 => self.call_x86_intrinsic("avx2.permd", &[sources[0], indices]),
            _ => self.call_x86_intrinsic("avx512.vpermi2var.d.512", &[sources[0], indices, sources[sources.len() - 1]]),
        }
    }

    /// [`clove_ir::Binary::DotBytes`] for one register.
    pub fn multiply_and_sum_bytes(&self, target: &Target, [a, b]: [LlvmValue<'ctx>; 2]) -> LlvmValue<'ctx> {
        let view = |value, ty: Type| self.cast_to_type(BitCast, value, self.ty(ty, target.register_size / ty.bytes()));
        if target.has_dot_product {
            let args = [a.get_type().const_zero(), view(a, Type::I8), view(b, Type::I8)];
            return self.call_x86_intrinsic("avx512.vpdpbusd.512", &args);
        }
        let name = match target.instruction_set {
            InstructionSet::Avx512 => "avx512.pmaddw.d.512",
            InstructionSet::Avx2 => "avx2.pmadd.wd",
            _ => "sse2.pmadd.wd",
        };
        let (words, eight) = ([a, b].map(|side| view(side, Type::I16)), self.constant(Type::I16, 8));
        let multiply_high_bytes =
            |[a, b]: [_; 2]| self.call_x86_intrinsic(name, &[self.binary(LShr, a, eight), self.binary(AShr, b, eight)]);
        self.add(multiply_high_bytes(words), multiply_high_bytes(words.map(|side| self.binary(Shl, side, eight))))
    }

    /// Returns two estimates of `1 / sqrt(x)` for floats: one that is exact for zero and infinity, and one with 14 bits.
    pub fn estimate_rsqrt(&self, target: &Target, x: LlvmValue<'ctx>) -> Option<[LlvmValue<'ctx>; 2]> {
        let length = get_length(x).clamp(4, 16);
        let estimate = |x: LlvmValue<'ctx>| {
            let all_lanes = self.constant(if length == 16 { Type::I16 } else { Type::I8 }, u64::MAX);
            let name = format!("avx512.rsqrt14.ps.{}", 32 * length);
            self.call_x86_intrinsic(&name, &[x, x.get_type().const_zero(), all_lanes])
        };
        (target.instruction_set == InstructionSet::Avx512).then(|| [self.map_registers(length, x, estimate); 2])
    }
}

/// Returns whether a relocation refers to the slot that holds its symbol's address.
pub fn is_slot_relocation(kind: elf::RelocationType) -> bool {
    matches!(kind, elf::R_X86_64_GOTPCREL | elf::R_X86_64_GOTPCRELX | elf::R_X86_64_REX_GOTPCRELX)
}

/// Returns the word at `position` as it refers to `target`. Both are offsets in an image.
pub fn relocate_word(kind: elf::RelocationType, _word: u32, position: i64, target: i64) -> Option<u32> {
    let is_relative = matches!(kind, elf::R_X86_64_PC32 | elf::R_X86_64_PLT32) || is_slot_relocation(kind);
    i32::try_from(target - position).ok().filter(|_| is_relative).map(i32::cast_unsigned)
}

/// Jumps to the address in the eight bytes before it: `jmp [rip - 14]`.
pub const STUB: &[u8] = &[0xff, 0x25, 0xf2, 0xff, 0xff, 0xff];
