//! Splits a range of work over devices by their measured speed.

use crate::{Result, ensure};
use std::ops::Range;

/// Learns what share of a job each device should get, so that all finish together.
#[derive(Clone, Debug)]
pub struct LoadBalancer {
    shares: Vec<f64>,
}

impl LoadBalancer {
    /// The shares start equal.
    pub fn new(device_count: usize) -> Result<Self> {
        ensure!(
            (1..=1 << 16).contains(&device_count),
            INVALID_VALUE,
            "the device count is {device_count}, but must be 1 to 65536"
        );
        Ok(Self { shares: vec![1.0 / device_count as f64; device_count] })
    }

    /// They add up to 1.
    pub fn shares(&self) -> &[f64] {
        &self.shares
    }

    /// Takes the time that each device needed for its share. A time of 0, as from a device that had no work,
    /// makes the shares equal again.
    pub fn update(&mut self, seconds: &[f64]) -> Result<()> {
        let device_count = self.shares.len();
        ensure!(
            seconds.len() == device_count,
            INVALID_VALUE,
            "there are {} times for {device_count} devices",
            seconds.len()
        );
        let are_valid = seconds.iter().all(|time| time.is_finite() && *time >= 0.0);
        ensure!(are_valid, INVALID_VALUE, "the times {seconds:?} must be finite and not negative");
        let speeds: Vec<f64> = self.shares.iter().zip(seconds).map(|(share, time)| share / time).collect();
        let total: f64 = speeds.iter().sum();
        if total.is_normal() {
            self.shares = speeds.iter().map(|speed| speed / total).collect();
        } else {
            self.shares.fill(1.0 / device_count as f64);
        }
        Ok(())
    }

    /// Splits `range` into one subrange of whole blocks for each device, in order. Only the last ones can be empty.
    pub fn partition(&self, range: Range<usize>, block: usize) -> Result<Vec<Range<usize>>> {
        ensure!(range.start <= range.end, INVALID_VALUE, "the range {range:?} ends before it starts");
        let total = range.len();
        let is_divisible = block > 0 && total.is_multiple_of(block);
        ensure!(is_divisible, INVALID_VALUE, "the range {range:?} is not a whole number of blocks of {block}");
        let mut start = range.start;
        let split_off = |(index, share): (usize, &f64)| {
            let ideal_size = if index + 1 == self.shares.len() { total } else { (total as f64 * share) as usize };
            let subrange = start..start + ideal_size.max(1).min(range.end - start).next_multiple_of(block);
            start = subrange.end;
            subrange
        };
        Ok(self.shares.iter().enumerate().map(split_off).collect())
    }
}
