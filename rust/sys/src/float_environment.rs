//! The floating-point environment. Results must not depend on the one that the application has set.

/// Runs `action` with rounding to nearest, denormals enabled and every trap masked, and then restores the caller's
/// environment. If that is the default already, the cost is one register read.
pub fn with_default_float_environment<T>(action: impl FnOnce() -> T) -> T {
    let saved = register::read();
    if saved & register::CONTROL_BITS == register::DEFAULT {
        return action();
    }
    let _restore = Restore(saved);
    register::write(register::DEFAULT);
    call_out_of_line(action)
}

/// Runs `action` with denormal operands and results replaced by zero, which spares the processor its slow path for
/// them.
pub fn with_denormals_flushed<T>(action: impl FnOnce() -> T) -> T {
    let _restore = Restore(register::read());
    register::write(register::DEFAULT | register::FLUSH_BITS);
    call_out_of_line(action)
}

/// Sets a new thread to the default environment instead of the one that it inherits.
pub fn reset_float_environment() {
    register::write(register::DEFAULT);
    // The C library takes its rounding mode, for example in `strtod`, from the x87 unit.
    #[cfg(target_arch = "x86_64")]
    // SAFETY: no x87 register is in use.
    unsafe {
        std::arch::asm!("fninit", clobber_abi("C"));
    }
}

/// The compiler assumes that arithmetic is independent of the environment, but does not move it out of this call.
#[inline(never)]
fn call_out_of_line<T>(action: impl FnOnce() -> T) -> T {
    std::hint::black_box(std::hint::black_box(action)())
}

struct Restore(u32);

impl Drop for Restore {
    fn drop(&mut self) {
        register::write(self.0);
    }
}

/// MXCSR.
#[cfg(target_arch = "x86_64")]
mod register {
    use std::arch::asm;

    /// All but the exception flags.
    pub const CONTROL_BITS: u32 = 0xffc0;
    pub const DEFAULT: u32 = 0x1f80;
    pub const FLUSH_BITS: u32 = 0x8040;

    #[inline]
    pub fn read() -> u32 {
        let mut value = 0;
        // SAFETY: the instruction writes only the four bytes of `value`.
        unsafe { asm!("stmxcsr [{}]", in(reg) &raw mut value, options(nostack, preserves_flags)) };
        value
    }

    pub fn write(value: u32) {
        // SAFETY: `value` masks every trap, or is one that the thread had before.
        unsafe { asm!("ldmxcsr [{}]", in(reg) &raw const value, options(nostack)) };
    }
}

/// FPCR.
#[cfg(target_arch = "aarch64")]
mod register {
    use std::arch::asm;

    pub const CONTROL_BITS: u32 = u32::MAX;
    pub const DEFAULT: u32 = 0;
    pub const FLUSH_BITS: u32 = 1 << 24;

    #[inline]
    pub fn read() -> u32 {
        let value: u64;
        // SAFETY: the instruction only reads the register.
        unsafe { asm!("mrs {}, fpcr", out(reg) value, options(nostack, preserves_flags)) };
        value as u32
    }

    pub fn write(value: u32) {
        // SAFETY: `value` masks every trap, or is one that the thread had before.
        unsafe { asm!("msr fpcr, {}", in(reg) u64::from(value), options(nostack)) };
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::hint::black_box;

    /// Round upward, flush to zero, denormals are zero, and trap on division by zero.
    #[cfg(target_arch = "x86_64")]
    const MODIFIED: u32 = register::DEFAULT & !0x200 | 0x4000 | 0x8000 | 0x40;
    /// Round upward, and flush to zero.
    #[cfg(target_arch = "aarch64")]
    const MODIFIED: u32 = 1 << 22 | register::FLUSH_BITS;

    fn compute_bits() -> [u32; 3] {
        [black_box(1.0) + 1e-10, black_box(f32::MIN_POSITIVE) / 2.0, 1.0 / black_box(0.0)].map(f32::to_bits)
    }

    #[test]
    fn guard_and_new_threads_use_default_environment() {
        let expected = compute_bits();
        let _restore = Restore(register::read());
        register::write(MODIFIED);
        assert_eq!(with_default_float_environment(compute_bits), expected);
        assert_eq!(register::read(), MODIFIED);
        assert_eq!(crate::run_on_thread("test", crate::STACK_SIZE, compute_bits).unwrap(), expected);
    }
}
