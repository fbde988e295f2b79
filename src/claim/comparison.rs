//! Two numbers and what a claim says of them: whether that is so, and how to show it.

use std::fmt;

use num_traits::Zero;

use crate::number::{Bounds, Rational, Ring, Rounding};
use crate::update::Loss;

/// Sides with `exp` in them are said to agree once they share this many digits.
pub const AGREED_DIGITS: usize = 100;
/// The slack of an inequality is known once both sides have this many certain digits.
const SLACK_DIGITS: usize = 12;
/// The digits to which two sides are shown: the first of these that tells them apart.
const SHOWN_DIGITS: [usize; 10] = [5, 10, 20, 40, 80, 160, 320, 640, 1280, 2560];

/// What a claim says of two numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Relation {
    /// left ≤ right.
    AtMost,
    /// left = right.
    Equal,
}

/// Two named numbers, and what the claim says of them.
#[derive(Clone, Debug, PartialEq)]
pub struct Comparison {
    pub left: (String, Bounds),
    pub relation: Relation,
    pub right: (String, Bounds),
    /// Whether a side came through `exp`, so that no arithmetic can show them equal.
    pub has_exp: bool,
    /// The loss, if the left side is the case's J.
    pub loss: Option<Loss>,
    /// Present if the right side is a bound that may be loose.
    pub sharpness: Option<Sharpness>,
}

/// How demanding a bound is on one case.
#[derive(Clone, Debug, PartialEq)]
pub struct Sharpness {
    /// The bound is small enough that wrong parameters would break it.
    pub is_sharp: bool,
    /// J/γ^L.
    pub decay: Option<Bounds>,
}

/// How near an inequality is to failing. The greater is the nearer. It only ranks cases, so floats will do.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Closeness {
    /// A side is 0, or they differ in sign: −log₁₀ of their difference.
    Gap(f64),
    /// log₁₀ of the smaller side over the larger.
    Ratio(f64),
}

impl Closeness {
    /// Whether it is nearer than `other` by more than rounding can explain.
    pub fn clearly_exceeds(self, other: Self) -> bool {
        match (self, other) {
            (Self::Gap(own), Self::Gap(other)) | (Self::Ratio(own), Self::Ratio(other)) => own > other + 1e-9,
            _ => self > other,
        }
    }
}

/// How a comparison stands, from worst to best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    Fails,
    /// The bounds cannot tell.
    Open,
    /// The sides have `exp` in them, and agree to [`AGREED_DIGITS`].
    Agrees,
    Holds,
}

/// One side as it is shown.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Shown {
    Fraction(Rational),
    /// Certain digits.
    Decimal(String),
    /// The ends, rounded outwards.
    Between(String, String),
}

impl Comparison {
    /// Whether the claim is right here; `None` if the bounds cannot tell.
    pub fn holds(&self) -> Option<bool> {
        match self.relation {
            Relation::AtMost => self.left.1.at_most(&self.right.1),
            Relation::Equal => self.left.1.equals(&self.right.1),
        }
    }

    pub fn standing(&self) -> Standing {
        match self.holds() {
            Some(true) => Standing::Holds,
            Some(false) => Standing::Fails,
            None if self.has_exp && self.agrees() => Standing::Agrees,
            None => Standing::Open,
        }
    }

    /// The least bounds that hold both sides.
    fn hull(&self) -> Bounds {
        let (left, right) = (&self.left.1, &self.right.1);
        Bounds::new(left.lo().min(right.lo()).clone(), left.hi().max(right.hi()).clone())
    }

    /// Whether the sides share [`AGREED_DIGITS`] significant digits, or that many decimal places if
    /// neither can be told from 0, which has no significant digits.
    fn agrees(&self) -> bool {
        let hull = self.hull();
        let may_be_zero = [&self.left.1, &self.right.1].iter().all(|side| side.contains(&Rational::zero()));
        let size = if may_be_zero { 1.into() } else { hull.lo().abs().min(hull.hi().abs()) };
        hull.hi().minus(hull.lo()) * Rational::from(10).pow(AGREED_DIGITS) <= size
    }

    /// How near an inequality that holds is to failing. `None` for an equality, and for 0 ≤ 0.
    pub fn closeness(&self) -> Option<Closeness> {
        if self.relation == Relation::Equal || self.hull().exact().is_some_and(Zero::is_zero) {
            return None;
        }
        let (left, right) = (self.left.1.hi(), self.right.1.lo());
        let logs = left.log10().zip(right.log10()).filter(|_| *left > 0.into() || *right < 0.into());
        Some(match logs {
            Some((left, right)) => Closeness::Ratio(-(left - right).abs()),
            None => Closeness::Gap(right.minus(left).log10().map_or(f64::INFINITY, |gap| -gap)),
        })
    }

    /// The fewest digits at which both sides are certain and differ.
    fn distinguishing_digits(&self) -> Option<usize> {
        let hull = self.hull();
        let is_certain =
            |digits: &usize| [&self.left.1, &self.right.1].iter().all(|side| side.digits(*digits).is_some());
        let mut certain = SHOWN_DIGITS.into_iter().take_while(is_certain);
        hull.exact().is_none().then(|| certain.find(|&digits| hull.digits(digits).is_none()))?
    }

    /// Whether a failure can be shown by exact sides, or by certain digits that differ.
    pub fn shows_its_failure(&self) -> bool {
        self.left.1.exact().and(self.right.1.exact()).is_some() || self.distinguishing_digits().is_some()
    }

    /// Whether both sides are known well enough to say how close they are.
    pub fn shows_its_slack(&self) -> bool {
        [&self.left.1, &self.right.1].iter().all(|side| side.digits(SLACK_DIGITS).is_some())
    }

    /// Both sides, with enough certain digits to tell them apart if they differ.
    pub fn shown(&self) -> [Shown; 2] {
        let sides = [&self.left.1, &self.right.1];
        let digits = self.distinguishing_digits();
        if digits.is_none() && self.holds() == Some(false) {
            // No certain digits show the difference. An exact side is given whole, and any other by its two
            // ends, with enough digits that the two sides do not overlap.
            let gap = sides[0].lo().minus(sides[1].hi()).max(sides[1].lo().minus(sides[0].hi()));
            let size = self.hull().lo().abs().max(self.hull().hi().abs());
            let digits = 5 + (size / gap).log10().unwrap_or(0.0).max(0.0) as usize;
            return sides.map(|side| {
                side.exact().cloned().map_or_else(|| Shown::ends(side, digits), Shown::Fraction)
            });
        }
        sides.map(|side| Shown::new(side, digits.unwrap_or(SHOWN_DIGITS[0])))
    }

    /// The relation that is true of the two numbers.
    pub fn sign(&self) -> &'static str {
        match (self.relation, self.standing()) {
            (_, Standing::Open) => "?",
            (_, Standing::Agrees) => "≈",
            (Relation::AtMost, Standing::Holds) => "≤",
            (Relation::AtMost, Standing::Fails) => ">",
            (Relation::Equal, Standing::Holds) => "=",
            (Relation::Equal, Standing::Fails) => "≠",
        }
    }
}

impl Sharpness {
    /// The sharpness of two bounds that are claimed together.
    pub fn and(self, other: Self) -> Self {
        let decay = self.decay.into_iter().chain(other.decay).max_by(|a, b| a.hi().cmp(b.hi()));
        Self { is_sharp: self.is_sharp && other.is_sharp, decay }
    }
}

impl Shown {
    /// A short fraction as it is, and otherwise `digits` digits if they are certain.
    pub fn new(bounds: &Bounds, digits: usize) -> Self {
        match bounds.exact().filter(|exact| exact.short().is_some()) {
            Some(short) => Self::Fraction(short.clone()),
            None => bounds.digits(digits).map_or_else(|| Self::ends(bounds, digits), Self::Decimal),
        }
    }

    fn ends(bounds: &Bounds, digits: usize) -> Self {
        Self::Between(bounds.lo().decimal(digits, Rounding::Down), bounds.hi().decimal(digits, Rounding::Up))
    }
}

impl fmt::Display for Shown {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Fraction(number) => number.fmt(formatter),
            Self::Decimal(digits) => digits.fmt(formatter),
            Self::Between(lo, hi) => write!(formatter, "[{lo}, {hi}]"),
        }
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let named = |name: &str, number: &Shown| {
            if name.is_empty() { number.to_string() } else { format!("{name} = {number}") }
        };
        let [left, right] = self.shown();
        write!(formatter, "{} {} {}", named(&self.left.0, &left), self.sign(), named(&self.right.0, &right))
    }
}
