//! A 95% interval for a mean, from independent groups of samples.

use statrs::distribution::{ContinuousCDF, StudentsT};

/// The 97.5% quantile of the normal distribution.
const NORMAL: f64 = 1.959_963_984_540_054;

/// An estimate and its 95% interval.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    pub estimate: f64,
    pub lo: f64,
    pub hi: f64,
}

impl Interval {
    /// From the size and the mean of each of at least four groups.
    ///
    /// It is Student's interval, widened on the side to which the groups are skewed by the first term of
    /// the Cornish–Fisher expansion, and on both by what rounding can amount to.
    pub(super) fn of_mean(groups: &[(usize, f64)]) -> Self {
        let (count, total) = (groups.len() as f64, groups.iter().map(|(size, _)| *size as f64).sum::<f64>());
        let estimate: f64 = groups.iter().map(|&(size, mean)| size as f64 / total * mean).sum();
        let deviations = || groups.iter().map(|&(size, mean)| size as f64 / total * (mean - estimate));
        let norm = deviations().fold(0.0, f64::hypot);
        // The skewness of the groups, over √count.
        let skew =
            if norm > 0.0 { deviations().map(|deviation| (deviation / norm).powi(3)).sum() } else { 0.0 };
        let (error, shift) =
            (norm * (count / (count - 1.0)).sqrt(), skew * (2.0 * NORMAL * NORMAL + 1.0) / 6.0);
        let margin = |shift: f64| error * (student(count - 1.0) + shift.max(0.0)) + 1e-12 * estimate.abs();
        Self { estimate, lo: estimate - margin(-shift), hi: estimate + margin(shift) }
    }
}

/// The 97.5% quantile of Student's t.
fn student(freedom: f64) -> f64 {
    StudentsT::new(0.0, 1.0, freedom).expect("there are at least two groups").inverse_cdf(0.975)
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;

    #[test]
    fn the_quantiles_are_those_of_the_tables() {
        for (freedom, quantile) in [(4.0, 2.7764), (19.0, 2.0930), (39.0, 2.0227)] {
            assert_relative_eq!(student(freedom), quantile, max_relative = 1e-3);
        }
    }

    #[test]
    fn symmetric_groups_give_students_interval_and_skewed_ones_a_longer_side() {
        let of = |means: [f64; 5]| Interval::of_mean(&means.map(|mean| (3, mean)));
        let even = of([1.0, 2.0, 3.0, 4.0, 5.0]);
        assert_relative_eq!(even.hi - 3.0, 2.7764 * 0.5f64.sqrt(), max_relative = 1e-3);
        assert_relative_eq!(even.hi + even.lo, 6.0);
        let skewed = of([0.0, 0.0, 0.0, 0.0, 5.0]);
        assert_relative_eq!(1.0 - skewed.lo, 2.7764, max_relative = 1e-3);
        assert!(skewed.hi - 1.0 > 3.5);
    }
}
