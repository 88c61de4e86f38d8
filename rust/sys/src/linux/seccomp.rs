//! Keeps a thread from replacing [signal handlers](crate::unix::signals) at all.

use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter, SeccompRule,
};

/// Makes every attempt to install a signal handler succeed without effect, on this thread and on the threads and
/// processes that it starts. It cannot be undone, and those processes gain no privileges from set-user-ID programs.
///
/// A seccomp filter does this, because nothing else intercepts the libraries that a driver loads by itself.
pub fn lock_signal_handlers() -> Result<(), seccompiler::Error> {
    let compare_signal = |operator, signal| SeccompCondition::new(0, SeccompCmpArgLen::Dword, operator, signal as u64);
    let rule = SeccompRule::new(vec![
        // The C library needs the real-time signals, and a shell needs SIGCHLD.
        compare_signal(SeccompCmpOp::Le, libc::SIGSYS)?,
        compare_signal(SeccompCmpOp::Ne, libc::SIGCHLD)?,
        SeccompCondition::new(1, SeccompCmpArgLen::Qword, SeccompCmpOp::Ne, 0)?,
    ])?;
    let rules = [(libc::SYS_rt_sigaction, vec![rule])].into();
    let architecture = std::env::consts::ARCH.try_into()?;
    let filter = SeccompFilter::new(rules, SeccompAction::Allow, SeccompAction::Errno(0), architecture)?;
    seccompiler::apply_filter(&BpfProgram::try_from(filter)?)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::unix::signals::get_action;
    use crate::{STACK_SIZE, SignalHandlerGuard, run_on_thread};
    use libc::c_int;

    /// Tries to ignore `signal`, and returns whether that took effect.
    fn ignore_signal(signal: c_int) -> bool {
        // SAFETY: the tests never raise the signal.
        assert_ne!(unsafe { libc::signal(signal, libc::SIG_IGN) }, libc::SIG_ERR);
        get_action(signal).sa_sigaction == libc::SIG_IGN
    }

    #[test]
    fn handlers_are_locked_on_one_thread_and_its_children() {
        let try_when_locked = || {
            lock_signal_handlers().unwrap();
            [ignore_signal(libc::SIGSEGV), run_on_thread("child", STACK_SIZE, || ignore_signal(libc::SIGUSR1)).unwrap()]
        };
        assert_eq!(run_on_thread("locked", STACK_SIZE, try_when_locked).unwrap(), [false; 2]);
    }

    #[test]
    fn guard_restores_handlers_on_an_unlocked_thread() {
        let guard = SignalHandlerGuard::save();
        assert!(ignore_signal(libc::SIGUSR2));
        drop(guard);
        assert_eq!(get_action(libc::SIGUSR2).sa_sigaction, libc::SIG_DFL);
    }
}
