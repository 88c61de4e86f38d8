//! 64-bit Arm: its processors, the instructions that LLVM has no portable name for, and its relocations.

use crate::emitter::{Emitter, LlvmValue};
use clove_ir::Type;
use clove_target::{InstructionSet, Target};
use inkwell::llvm_sys::target::{
    LLVMInitializeAArch64AsmPrinter, LLVMInitializeAArch64Target, LLVMInitializeAArch64TargetInfo,
    LLVMInitializeAArch64TargetMC,
};
use inkwell::targets::TargetMachine;
use inkwell::values::InstructionOpcode::{AShr, BitCast, FMul, LShr, Shl, Xor};
use object::elf;
use std::ffi::CStr;

pub const ELF_MACHINE: elf::Machine = elf::EM_AARCH64;
pub const TRIPLE: &str = "aarch64-unknown-linux-gnu";
/// Unoptimized code would use GlobalISel, which gives up on most vector code after it has spent time on it.
pub const LLVM_OPTIONS: &[&CStr] = &[c"-aarch64-enable-global-isel-at-O=-1"];
/// Apple's systems require a valid frame pointer at all times.
pub const FUNCTION_ATTRIBUTES: &[(&str, &str)] = &[("frame-pointer", "non-leaf")];

/// Gives a function or a function type the calling convention of compiled code.
macro_rules! with_calling_convention {
    ([$($before:tt)*] fn $($after:tt)*) => { $($before)* extern "C" fn $($after)* };
}
pub(crate) use with_calling_convention;

/// Returns the name, the features and the tuning. The host's name would imply SVE where the system has disabled it.
pub(super) fn describe_processor(target: &Target) -> [String; 3] {
    let extensions = if target.instruction_set == InstructionSet::Armv8_2 { ",+dotprod,+lse" } else { "" };
    ["generic".into(), format!("+neon,+reserve-x18{extensions}"), TargetMachine::get_host_cpu_name().to_string()]
}

/// `inkwell` would link the assembler and the disassembler too.
pub const BACKEND_INITIALIZERS: [unsafe extern "C" fn(); 4] = [
    LLVMInitializeAArch64TargetInfo,
    LLVMInitializeAArch64Target,
    LLVMInitializeAArch64TargetMC,
    LLVMInitializeAArch64AsmPrinter,
];

/// Discards the instructions that this core has prefetched, since another may have written code at their address.
pub fn synchronize_instructions() {
    // SAFETY: the barrier changes no state.
    unsafe { std::arch::asm!("isb", options(nostack, preserves_flags)) };
}

impl<'ctx> Emitter<'_, 'ctx> {
    /// Calls an intrinsic that is overloaded on one register of each of `types`.
    fn call_neon_intrinsic(&self, name: &str, types: &[Type], args: &[LlvmValue<'ctx>]) -> LlvmValue<'ctx> {
        let types: Vec<_> = types.iter().map(|&ty| self.ty(ty, 16 / ty.bytes())).collect();
        self.call_overloaded(&format!("llvm.aarch64.neon.{name}"), &types, args).expect("the intrinsic has a result")
    }

    fn view_register(&self, register: LlvmValue<'ctx>, ty: Type) -> LlvmValue<'ctx> {
        self.cast_to_type(BitCast, register, self.ty(ty, 16 / ty.bytes()))
    }

    /// Selects from the 32-bit lanes of up to four `sources`, by the low four bits of each index.
    pub fn permute_register(
        &self,
        _: &Target,
        sources: &[LlvmValue<'ctx>],
        indices: LlvmValue<'ctx>,
    ) -> LlvmValue<'ctx> {
        let constant = |bits| self.constant(Type::I32, bits);
        let bytes = self.add(self.mul(self.and(indices, constant(15)), constant(0x0404_0404)), constant(0x0302_0100));
        let args: Vec<_> = sources.iter().chain([&bytes]).map(|&it| self.view_register(it, Type::I8)).collect();
        self.view_register(self.call_neon_intrinsic(&format!("tbl{}", sources.len()), &[Type::I8], &args), Type::I32)
    }

    /// [`clove_ir::Binary::DotBytes`] for one register.
    pub fn multiply_and_sum_bytes(&self, target: &Target, operands: [LlvmValue<'ctx>; 2]) -> LlvmValue<'ctx> {
        if target.has_dot_product {
            // Both operands of the instruction are signed, so the first is split into `a - 128` and 128.
            let [a, b] = operands.map(|side| self.view_register(side, Type::I8));
            let (zeros, minimum) =
                (self.ty(Type::I32, 4).const_zero(), self.broadcast(self.constant(Type::I8, 128), 16));
            let multiply = |a| self.call_neon_intrinsic("sdot", &[Type::I32, Type::I8], &[zeros, a, b]);
            return self.sub(multiply(self.binary(Xor, a, minimum)), multiply(minimum));
        }
        let (words, eight) = (operands.map(|side| self.view_register(side, Type::I16)), self.constant(Type::I16, 8));
        let multiply_high_bytes = |[a, b]: [_; 2]| {
            let products = self.mul(self.binary(LShr, a, eight), self.binary(AShr, b, eight));
            self.call_neon_intrinsic("saddlp", &[Type::I32, Type::I16], &[products])
        };
        self.add(multiply_high_bytes(words), multiply_high_bytes(words.map(|side| self.binary(Shl, side, eight))))
    }

    /// Returns two estimates of `1 / sqrt(x)` for floats: one that is exact for zero and infinity, and one with 14 bits.
    pub fn estimate_rsqrt(&self, _: &Target, x: LlvmValue<'ctx>) -> Option<[LlvmValue<'ctx>; 2]> {
        let call = |name, args: &[_]| self.call_neon_intrinsic(name, &[Type::F32], args);
        let rough = self.map_registers(4, x, |x| call("frsqrte", &[x]));
        let correction = self.zip_registers(4, [self.binary(FMul, x, rough), rough], |args| call("frsqrts", &args));
        Some([rough, self.binary(FMul, rough, correction)])
    }
}

/// Returns whether a relocation refers to the slot that holds its symbol's address.
pub fn is_slot_relocation(kind: elf::RelocationType) -> bool {
    matches!(kind, elf::R_AARCH64_ADR_GOT_PAGE | elf::R_AARCH64_LD64_GOT_LO12_NC)
}

/// Returns the word at `position` as it refers to `target`. Both are offsets in an image that is aligned to 4 KiB.
pub fn relocate_word(kind: elf::RelocationType, word: u32, position: i64, target: i64) -> Option<u32> {
    let encode_signed = |value: i64, bit_count: u32| {
        matches!(value >> (bit_count - 1), 0 | -1).then_some(value as u32 & u32::MAX >> (32 - bit_count))
    };
    let encode_low_bits = |size: i64| (target % size == 0).then_some(word | (((target & 0xfff) / size) << 10) as u32);
    match kind {
        elf::R_AARCH64_PREL32 => encode_signed(target - position, 32),
        elf::R_AARCH64_CALL26 | elf::R_AARCH64_JUMP26 => Some(word | encode_signed((target - position) >> 2, 26)?),
        elf::R_AARCH64_ADR_PREL_PG_HI21 | elf::R_AARCH64_ADR_GOT_PAGE => {
            let page_count = encode_signed((target >> 12) - (position >> 12), 21)?;
            Some(word | (page_count & 3) << 29 | page_count >> 2 << 5)
        }
        elf::R_AARCH64_ADD_ABS_LO12_NC | elf::R_AARCH64_LDST8_ABS_LO12_NC => encode_low_bits(1),
        elf::R_AARCH64_LDST16_ABS_LO12_NC => encode_low_bits(2),
        elf::R_AARCH64_LDST32_ABS_LO12_NC => encode_low_bits(4),
        elf::R_AARCH64_LDST64_ABS_LO12_NC | elf::R_AARCH64_LD64_GOT_LO12_NC => encode_low_bits(8),
        elf::R_AARCH64_LDST128_ABS_LO12_NC => encode_low_bits(16),
        _ => None,
    }
}

/// Jumps to the address in the eight bytes before it: `ldr x16, -8` and `br x16`.
pub const STUB: &[u8] = &0xd61f_0200_58ff_ffd0_u64.to_le_bytes();
