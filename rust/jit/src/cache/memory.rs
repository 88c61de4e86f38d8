//! A kernel's most recently used specializations.

use clove_opt::Specialization;

const CAPACITY: usize = 32;

/// The most recently used entry is the last.
pub struct MemoryCache<T>(Vec<(Specialization, T)>);

impl<T> MemoryCache<T> {
    pub fn new() -> Self {
        Self(Vec::new())
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn get(&mut self, specialization: &Specialization) -> Option<&T> {
        let index = self.0.iter().rposition(|entry| entry.0 == *specialization)?;
        self.0[index..].rotate_left(1);
        self.0.last().map(|entry| &entry.1)
    }

    pub fn insert(&mut self, specialization: Specialization, value: T) {
        self.0.drain(..self.0.len().saturating_sub(CAPACITY - 1));
        self.0.push((specialization, value));
    }
}
