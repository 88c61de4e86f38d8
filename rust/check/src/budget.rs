//! Counts the checker's memory in the budget of the process.

use crate::finding::{Finding, Result};
use parking_lot::Mutex;

/// Reserves bytes until its result is dropped. The error says why it cannot.
pub type ReserveMemory = fn(usize) -> std::result::Result<Reservation, String>;
type Reservation = Box<dyn Send + Sync>;

const MIN_RESERVATION_SIZE: usize = 256 << 10;

pub struct Budget {
    reserve: ReserveMemory,
    reservations: Mutex<Vec<Reservation>>,
}

impl Budget {
    pub fn new(reserve: ReserveMemory) -> Self {
        Self { reserve, reservations: Mutex::default() }
    }

    /// Counts `size` bytes until the launch ends.
    pub fn reserve(&self, size: usize) -> std::result::Result<(), String> {
        let reservation = (self.reserve)(size)?;
        self.reservations.lock().push(reservation);
        Ok(())
    }
}

/// One thread's share of a [`Budget`], so that a small allocation takes no lock.
#[derive(Default)]
pub struct Allowance {
    remaining_size: usize,
}

impl Allowance {
    pub fn charge(&mut self, budget: &Budget, size: usize) -> Result<()> {
        if size > self.remaining_size {
            let reserved_size = size.max(MIN_RESERVATION_SIZE);
            budget.reserve(reserved_size).map_err(Finding::OutOfMemory)?;
            self.remaining_size += reserved_size;
        }
        self.remaining_size -= size;
        Ok(())
    }
}
