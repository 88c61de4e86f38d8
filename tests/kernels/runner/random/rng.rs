//! A seeded random number generator that works through shared references.

use std::cell::RefCell;

pub struct Rng(RefCell<fastrand::Rng>);

impl Rng {
    pub fn new(seed: u64) -> Self {
        Self(fastrand::Rng::with_seed(seed).into())
    }

    /// Returns an integer from `low` to `high`, inclusive.
    pub fn in_range(&self, low: i128, high: i128) -> i128 {
        self.0.borrow_mut().i128(low..=high)
    }

    pub fn below(&self, end: i128) -> i128 {
        self.in_range(0, end - 1)
    }

    pub fn one_in(&self, chances: i128) -> bool {
        self.below(chances) == 0
    }

    pub fn choose<T: Copy>(&self, choices: &[T]) -> T {
        choices[self.below(choices.len() as i128) as usize]
    }

    pub fn choose_from<T>(&self, choices: impl IntoIterator<Item = T>) -> Option<T> {
        // Collecting may use the generator too.
        let choices = Vec::from_iter(choices);
        self.0.borrow_mut().choice(choices)
    }
}
