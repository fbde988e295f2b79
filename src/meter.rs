//! The one measure of how long a computation takes. It depends on sizes alone and never on a clock, so a
//! request is refused or served alike on every machine.

use std::iter::Sum;
use std::ops::{Add, Mul};
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};

use crate::control::Control;
use crate::error::{Error, Result};

/// An estimated number of operations on machine words. One core does about a billion in a second.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub struct Work(pub f64);

impl Work {
    /// `count` products of whole numbers, or of big floats, with these numbers of bits.
    pub fn products(count: usize, [left, right]: [usize; 2]) -> Self {
        Self(40.0 + (words(left) + 2.0) * (words(right) + 1.0)) * count
    }

    /// `count` steps on fractions of this many bits, each of which takes a gcd.
    pub fn fractions(count: usize, bits: usize) -> Self {
        Self(200.0 + words(bits) * (500.0 + 4.0 * words(bits))) * count
    }
}

fn words(bits: usize) -> f64 {
    bits as f64 / 64.0
}

impl Add for Work {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

impl Mul<usize> for Work {
    type Output = Self;

    fn mul(self, count: usize) -> Self {
        Self(self.0 * count as f64)
    }
}

impl Sum for Work {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), Add::add)
    }
}

/// The most work that one kind of computation may take. `limits.rs` has one for each kind.
#[derive(Clone, Copy, Debug)]
pub struct Allowance {
    pub work: Work,
    /// The computation, as the subject of a sentence.
    pub what: &'static str,
    /// What the user can do instead.
    pub remedy: &'static str,
}

impl Allowance {
    /// Refuses `work` that is past the allowance.
    pub fn admit(&self, work: Work) -> Result<()> {
        if work > self.work {
            let Self { work: Work(most), what, remedy } = self;
            return Err(Error::limit(format!(
                "{what} would pass the limit of {most:e} operations; {remedy}"
            )));
        }
        Ok(())
    }
}

/// Counts work against an allowance. Each count also reports the progress and notices a cancel.
pub struct Meter<'a> {
    allowance: Allowance,
    spent: AtomicU64,
    pub control: &'a Control,
}

impl<'a> Meter<'a> {
    pub fn new(allowance: Allowance, control: &'a Control) -> Self {
        Self { allowance, spent: AtomicU64::new(0), control }
    }

    /// Refuses `work` that would not fit in what is left, and counts nothing.
    pub fn admit(&self, work: Work) -> Result<()> {
        self.allowance.admit(Work(self.spent.load(Ordering::Relaxed) as f64) + work)
    }

    /// Counts `work` that is about to be done, or refuses it.
    pub fn spend(&self, work: Work) -> Result<()> {
        self.admit(work)?;
        self.spent.fetch_add(work.0 as u64, Ordering::Relaxed);
        self.control.check()
    }

    /// Counts `steps` steps of `each` work at once, so that a refusal comes before the first of them.
    pub fn stage(&self, name: &'a str, steps: usize, each: Work) -> Result<Stage<'a>> {
        self.spend(each * steps)?;
        Ok(Stage::new(self.control, name, steps))
    }
}

/// A known number of steps, which any thread may take.
pub struct Stage<'a> {
    control: &'a Control,
    /// What is counted, such as "tasks".
    name: &'a str,
    done: AtomicUsize,
    total: usize,
}

impl<'a> Stage<'a> {
    pub fn new(control: &'a Control, name: &'a str, total: usize) -> Self {
        control.report(name, 0, total);
        Self { control, name, done: AtomicUsize::new(0), total }
    }

    /// Reports that `steps` more are finished, and fails if the computation has been cancelled.
    pub fn advance(&self, steps: usize) -> Result<()> {
        self.control.step(self.name, self.done.fetch_add(steps, Ordering::Relaxed) + steps, self.total)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::ErrorKind;

    const TEN: Allowance = Allowance { work: Work(10.0), what: "counting", remedy: "count less" };

    #[test]
    fn work_is_refused_before_it_is_done() {
        let control = Control::default();
        let meter = Meter::new(TEN, &control);
        assert_eq!(
            meter.stage("steps", 11, Work(1.0)).err().map(|error| error.kind()),
            Some(ErrorKind::Limit)
        );
        assert!(meter.spend(Work(6.0)).is_ok() && meter.admit(Work(4.0)).is_ok());
        assert!(meter.spend(Work(5.0)).unwrap_err().to_string().ends_with("count less"));
    }

    #[test]
    fn a_step_notices_a_cancel() {
        let control = Control::default();
        let stage = Meter::new(TEN, &control).stage("steps", 2, Work(1.0)).unwrap();
        assert!(stage.advance(1).is_ok());
        control.cancel();
        assert_eq!(stage.advance(1).unwrap_err().kind(), ErrorKind::Cancelled);
    }
}
