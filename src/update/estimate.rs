//! Turns independent groups of samples into intervals for J and the MSVE, or declines to.
//!
//! The norm of a noisy mean is too large on average, so its standard error would mislead just where J is
//! small. But J ≥ s·Δ for any signs s. So the lower end takes s·Δ from each group, with the signs s of the
//! groups before it. The upper end takes ‖Δ̂‖₁, whose bias is on the safe side.

use super::own::Flat;
use super::{Evaluation, Interval};
use crate::number::print;

/// The rounding of floats, as a share of the mean square of the values. J and the MSVE have that unit.
const ROUNDING: f64 = 1e-11;

/// Estimates with their 95% intervals and the mean update, or why the samples do not give any.
pub type Sampled<U> = Result<Evaluation<Interval, U>, String>;

/// The size and the result of each group.
type Groups<'a> = [(usize, &'a Flat<f64>)];

/// Judges at least five `groups`. `scale` is the mean square of the values that the model estimates.
pub(super) fn estimate(groups: &Groups<'_>, scale: f64) -> Sampled<Vec<f64>> {
    let total: usize = groups.iter().map(|(size, _)| size).sum();
    let (mut update, mut signed) = (Vec::new(), Vec::new());
    for &(size, group) in groups {
        if !update.is_empty() {
            signed.push((size, along(&update, &group.update)));
        }
        update.resize(group.update.len(), 0.0);
        update
            .iter_mut()
            .zip(&group.update)
            .for_each(|(mean, entry)| *mean += size as f64 / total as f64 * entry);
    }
    let mean_of = |value: &dyn Fn(&Flat<f64>) -> f64| {
        Interval::of_mean(&groups.iter().map(|&(size, group)| (size, value(group))).collect::<Vec<_>>())
    };
    let (own, msve) = (mean_of(&|group| along(&update, &group.update)), mean_of(&|group| group.msve));
    let neu = Interval { lo: Interval::of_mean(&signed).lo.min(own.estimate), ..own };
    if ![neu.lo, neu.hi, msve.lo, msve.hi].iter().all(|end| end.is_finite()) {
        return Err("some samples overflow the range of floats".into());
    }
    check_tail(groups, "the update", |group| group.neu)?;
    check_tail(groups, "the MSVE", |group| group.msve)?;
    let [neu, msve] = [neu, msve].map(|Interval { estimate, lo, hi }| Interval {
        estimate,
        lo: (lo - ROUNDING * scale).max(0.0),
        hi: hi + ROUNDING * scale,
    });
    Ok(Evaluation { depth: groups[0].1.depth, neu, msve, update })
}

/// s·`update`, where s has the signs of `signs`.
fn along(signs: &[f64], update: &[f64]) -> f64 {
    update.iter().zip(signs).map(|(entry, sign)| entry * sign.signum()).sum()
}

/// Declines if a few groups carry most of `what`.
fn check_tail(groups: &Groups<'_>, what: &str, size: fn(&Flat<f64>) -> f64) -> Result<(), String> {
    let (count, few) = (groups.len(), groups.len().div_ceil(20));
    let mut sizes: Vec<f64> = groups.iter().map(|&(samples, group)| samples as f64 * size(group)).collect();
    sizes.sort_by(|a, b| b.total_cmp(a));
    let share = sizes[..few].iter().sum::<f64>() / sizes.iter().sum::<f64>();
    if share > 5.0 * few as f64 / count as f64 {
        let share = print::percent(share);
        return Err(format!(
            "{few} of {count} groups of samples carry {share} of {what}, so rarer and larger ones may be missing"
        ));
    }
    Ok(())
}
