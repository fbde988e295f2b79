//! How far the mean of independent groups of samples may be from their expectation.

use statrs::distribution::{ContinuousCDF, Normal, StudentsT};

/// The level of each end. A row's two intervals have four ends, so this leaves 3% of the stated 5% for
/// the ways in which a mean of few, skewed samples is not normal.
const LEVEL: f64 = 0.995;

/// An estimate and its 95% interval.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    pub estimate: f64,
    pub lo: f64,
    pub hi: f64,
}

/// The mean of some groups.
pub(super) struct Mean {
    pub groups: usize,
    pub estimate: f64,
    /// Its standard error.
    pub error: f64,
    /// Its skewness: that of the groups, over the root of their number.
    skew: f64,
}

impl Mean {
    /// From the size and the mean of each of at least two groups.
    pub fn of(groups: &[(usize, f64)]) -> Self {
        let (count, total) = (groups.len() as f64, groups.iter().map(|(size, _)| *size as f64).sum::<f64>());
        let estimate: f64 = groups.iter().map(|&(size, mean)| size as f64 / total * mean).sum();
        let deviations = || groups.iter().map(|&(size, mean)| size as f64 / total * (mean - estimate));
        let norm = deviations().fold(0.0, f64::hypot);
        let skew =
            if norm > 0.0 { deviations().map(|deviation| (deviation / norm).powi(3)).sum() } else { 0.0 };
        Self { groups: groups.len(), estimate, error: norm * (count / (count - 1.0)).sqrt(), skew }
    }

    /// How far above the estimate the expectation may lie.
    pub fn above(&self) -> f64 {
        self.margin(self.skew)
    }

    /// How far below.
    pub fn below(&self) -> f64 {
        self.margin(-self.skew)
    }

    /// Student's margin. On the side to which the groups are skewed, it is widened by the first term of the
    /// Cornish–Fisher expansion.
    fn margin(&self, skew: f64) -> f64 {
        let student =
            StudentsT::new(0.0, 1.0, self.groups as f64 - 1.0).expect("there are at least two groups");
        let normal = Normal::standard().inverse_cdf(LEVEL);
        self.error * (student.inverse_cdf(LEVEL) + skew.max(0.0) * (2.0 * normal * normal + 1.0) / 6.0)
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;

    #[test]
    fn symmetric_groups_give_students_interval_and_skewed_ones_a_longer_side() {
        let of = |means: [f64; 5]| Mean::of(&means.map(|mean| (3, mean)));
        // The tables have 4.604 for 4 degrees of freedom.
        let even = of([1.0, 2.0, 3.0, 4.0, 5.0]);
        assert_relative_eq!(even.above(), 4.604 * 0.5f64.sqrt(), max_relative = 1e-3);
        assert_relative_eq!(even.above(), even.below(), max_relative = 1e-12);
        let skewed = of([0.0, 0.0, 0.0, 0.0, 5.0]);
        assert_relative_eq!(skewed.below(), 4.604, max_relative = 1e-3);
        assert!(skewed.above() > 6.0);
    }
}
