//! Turns independent groups of samples into intervals for J and the MSVE, or declines to.
//!
//! The norm of a noisy mean is too large on average, so its standard error would mislead just where J is
//! small. But J ≥ s·Δ for any signs s. So the lower end takes s·Δ from each group, with the signs s of the
//! groups before it. The upper end takes ‖Δ̂‖₁, whose bias is on the safe side.

use super::interval::Mean;
use super::own::Flat;
use super::{Evaluation, Interval};

/// The rounding of floats, as a share of the mean square of the values. J and the MSVE have that unit.
const ROUNDING: f64 = 1e-11;

/// The share of a standard error that the cycles which the samples miss may amount to.
const MISSED: f64 = 1.0 / 3.0;

/// Estimates with their 95% intervals and the mean update, or why the samples do not give any.
pub type Sampled<U> = Result<Evaluation<Interval, U>, String>;

/// Judges at least five `groups`, each with its size.
///
/// `missed` is the part of the result that lies on short cycles and that the samples are expected to miss.
/// `scale` is the mean square of the values that the model estimates.
pub(super) fn estimate(groups: &[(usize, &Flat<f64>)], missed: &Flat<f64>, scale: f64) -> Sampled<Vec<f64>> {
    if !(missed.is_finite() && groups.iter().all(|(_, group)| group.is_finite())) {
        return Err(OVERFLOW.into());
    }
    let mean_of = |value: &dyn Fn(&Flat<f64>) -> f64| {
        Mean::of(&groups.iter().map(|&(size, group)| (size, value(group))).collect::<Vec<_>>())
    };
    let (norm, msve, rounding) =
        (mean_of(&|group| group.neu), mean_of(&|group| group.msve), ROUNDING * scale);
    let widen_neu = widening("the update", &norm, missed.neu, rounding)?;
    let widen_msve = widening("the MSVE", &msve, missed.msve, rounding)?;

    let total: usize = groups.iter().map(|(size, _)| size).sum();
    let (mut update, mut signed) = (vec![0.0; groups[0].1.update.len()], Vec::new());
    for &(size, group) in groups {
        signed.push((size, along(&update, &group.update)));
        let share = size as f64 / total as f64;
        update.iter_mut().zip(&group.update).for_each(|(mean, entry)| *mean += share * entry);
    }
    let neu = mean_of(&|group| along(&update, &group.update));
    let interval = |mean: &Mean, lo: f64, widen: f64| Interval {
        estimate: mean.estimate,
        lo: (lo.min(mean.estimate) - rounding).max(0.0),
        hi: mean.estimate + widen * mean.above() + rounding,
    };
    // The first group has no groups before it to give it signs.
    let least = Mean::of(&signed[1..]);
    let neu = interval(&neu, least.estimate - least.below(), widen_neu);
    let msve = interval(&msve, msve.estimate - msve.below(), widen_msve);
    if !(neu.hi.is_finite() && msve.hi.is_finite()) {
        return Err(OVERFLOW.into());
    }
    Ok(Evaluation { depth: groups[0].1.depth, neu, msve, update })
}

const OVERFLOW: &str = "on some trajectories the result is past the range of floats";

/// s·`update`, where s has the signs of `signs`.
fn along(signs: &[f64], update: &[f64]) -> f64 {
    update.iter().zip(signs).map(|(entry, sign)| entry * sign.signum()).sum()
}

/// The factor by which to widen the upper side of an interval, given the groups' `sizes` of `what`.
///
/// Samples that lack the large values have too small a mean and too small a spread together. If the true
/// mean is two standard errors higher, then the true spread is higher in the same proportion.
fn widening(what: &str, sizes: &Mean, missed: f64, rounding: f64) -> Result<f64, String> {
    if missed > MISSED * sizes.error + rounding {
        return Err(format!(
            "much of {what} lies on trajectories that repeat one or two steps, and these are too rare for the samples"
        ));
    }
    let relative = if sizes.error > 0.0 { sizes.error / (sizes.estimate + rounding) } else { 0.0 };
    // This says that the standard deviation of the groups is more than their mean.
    if relative * (sizes.groups as f64).sqrt() > 1.0 {
        return Err(format!(
            "a few of the samples carry most of {what}, so rarer and larger ones may be missing"
        ));
    }
    Ok(1.0 / (1.0 - 2.0 * relative))
}
