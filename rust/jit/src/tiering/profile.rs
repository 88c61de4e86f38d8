//! The measured speed of some code, and the statistical test that compares two profiles.

/// A trial ends once the ratio of two mean times has a smaller standard error than this.
const PRECISION: f64 = 0.02;
/// It also ends once the means differ by this many standard errors.
const SIGNIFICANCE: f64 = 4.0;
/// A trial of this many launches of each code ends in favor of the lower mean.
const MAX_SAMPLE_COUNT: u32 = 16;
/// One launch that takes this long is enough to reject code that is clearly slower.
const LONG_LAUNCH_SECONDS: f64 = 0.05;
const CLEARLY_SLOWER_FACTOR: f64 = 1.8;

/// Times are summed over the threads.
#[derive(Clone, Copy, Default)]
pub struct Profile {
    pub launch_count: u32,
    pub total_seconds: f64,
    /// Of the logarithm of each launch's time for one work-item, as is `sum_of_squares`.
    sum: f64,
    sum_of_squares: f64,
}

impl Profile {
    pub fn record(&mut self, seconds: f64, work_item_count: f64) {
        let sample = (seconds.max(1e-9) / work_item_count).ln();
        self.launch_count = self.launch_count.saturating_add(1);
        self.total_seconds += seconds;
        self.sum += sample;
        self.sum_of_squares += sample * sample;
    }

    pub fn get_seconds_per_launch(&self) -> f64 {
        self.total_seconds / f64::from(self.launch_count.max(1))
    }

    fn get_mean(&self) -> f64 {
        self.sum / f64::from(self.launch_count)
    }

    fn get_squared_standard_error(&self) -> f64 {
        let count = f64::from(self.launch_count);
        (self.sum_of_squares - self.sum * self.get_mean()).max(0.0) / (count - 1.0) / count
    }

    /// Returns whether this code is faster than `other`, or `None` if that takes more launches to determine.
    pub fn is_faster_than(&self, other: &Self) -> Option<bool> {
        let difference = self.get_mean() - other.get_mean();
        let is_conclusive = match self.launch_count.min(other.launch_count) {
            0 => false,
            1 => difference > CLEARLY_SLOWER_FACTOR.ln() && self.get_seconds_per_launch() > LONG_LAUNCH_SECONDS,
            MAX_SAMPLE_COUNT.. => true,
            _ => {
                let error = (self.get_squared_standard_error() + other.get_squared_standard_error()).sqrt();
                error < PRECISION || difference.abs() > SIGNIFICANCE * error
            }
        };
        is_conclusive.then_some(difference < 0.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn compare(candidate: &[f64], current: &[f64]) -> Option<bool> {
        let [candidate, current] = [candidate, current].map(|samples| {
            let mut profile = Profile::default();
            samples.iter().for_each(|&seconds| profile.record(seconds, 1.0));
            profile
        });
        candidate.is_faster_than(&current)
    }

    #[test]
    fn continues_while_noise_could_hide_the_difference() {
        assert_eq!(compare(&[1e-3, 1e-3], &[2e-3, 2e-3]), Some(true));
        assert_eq!(compare(&[2e-3, 2e-3], &[1e-3, 1e-3]), Some(false));
        assert_eq!(compare(&[1e-3, 1e-3], &[1.01e-3, 1.01e-3]), Some(true));
        assert_eq!(compare(&[1e-3, 3e-3], &[2e-3, 6e-3]), None);
        assert_eq!(compare(&[1e-3, 3e-3].repeat(8), &[1e-3, 4e-3].repeat(8)), Some(true));
        assert_eq!(compare(&[1e-3, 1e-3], &[1e-3, 1e-3]), Some(false));
    }

    #[test]
    fn one_launch_can_reject_but_not_accept() {
        assert_eq!(compare(&[2.0], &[1.0]), Some(false));
        assert_eq!(compare(&[1.0], &[2.0]), None);
        assert_eq!(compare(&[2e-4], &[1e-4]), None);
        assert_eq!(compare(&[2.0], &[]), None);
    }
}
