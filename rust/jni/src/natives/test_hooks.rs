//! The methods of the tests' `dev.clove.TestHooks`. A release build does not have them.

use super::natives;
use crate::bridge::{NativeMethod, handles};
use clove::Result;

pub fn list_methods() -> Vec<NativeMethod> {
    natives![trigger_panic, count_handles]
}

fn trigger_panic() -> Result<()> {
    std::panic::resume_unwind(Box::new("triggered by a test"))
}

fn count_handles() -> Result<usize> {
    Ok(handles::count())
}
