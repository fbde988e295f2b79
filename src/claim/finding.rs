//! What a claim's test finds on one case.

use std::fmt;

use crate::number::Bounds;

/// The comparison that settles a claim on one case, or the news that the claim is silent on it.
#[derive(Clone, Debug, PartialEq)]
pub struct Finding(pub(crate) Option<Comparison>);

/// Two named numbers, and what the claim says of them.
#[derive(Clone, Debug, PartialEq)]
pub struct Comparison {
    pub left: (String, Bounds),
    pub relation: Relation,
    pub right: (String, Bounds),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    AtMost,
    Equal,
}

impl Finding {
    /// The claim says `left ≤ right`. Each side is a name and a number.
    pub fn at_most(left: (&str, Bounds), right: (&str, Bounds)) -> Self {
        Self::new(left, Relation::AtMost, right)
    }

    /// The claim says `left = right`.
    pub fn equal(left: (&str, Bounds), right: (&str, Bounds)) -> Self {
        Self::new(left, Relation::Equal, right)
    }

    /// The claim says nothing of this case, which then is not counted.
    pub fn inapplicable() -> Self {
        Self(None)
    }

    /// The claim says all of these: the first that fails, or else is undecided, or else holds.
    pub fn all(findings: impl IntoIterator<Item = Self>) -> Self {
        let rank = |comparison: &Comparison| comparison.holds().map_or(1, |holds| if holds { 2 } else { 0 });
        Self(findings.into_iter().filter_map(|finding| finding.0).min_by_key(rank))
    }

    /// The claim says that `number` is 0.
    pub(super) fn zero(name: &str, number: Bounds) -> Self {
        Self::equal((name, number), ("", crate::Rational::from(0).into()))
    }

    fn new(left: (&str, Bounds), relation: Relation, right: (&str, Bounds)) -> Self {
        Self(Some(Comparison { left: (left.0.into(), left.1), relation, right: (right.0.into(), right.1) }))
    }
}

impl Comparison {
    /// Whether the claim is right here; `None` if the bounds cannot tell.
    pub fn holds(&self) -> Option<bool> {
        match self.relation {
            Relation::AtMost => self.left.1.at_most(&self.right.1),
            Relation::Equal => self.left.1.equals(&self.right.1),
        }
    }

    /// log₁₀(left / right) of an inequality between positive numbers, to rank its cases by.
    pub fn tightness(&self) -> Option<f64> {
        let (left, right) = (self.left.1.hi(), self.right.1.lo());
        (self.relation == Relation::AtMost && *left > 0.into())
            .then(|| Some(left.log10()? - right.log10()?))?
    }

    /// The relation that is true of the two numbers.
    pub fn sign(&self) -> &'static str {
        match (self.relation, self.holds()) {
            (_, None) => "?",
            (Relation::AtMost, Some(true)) => "≤",
            (Relation::AtMost, Some(false)) => ">",
            (Relation::Equal, Some(true)) => "=",
            (Relation::Equal, Some(false)) => "≠",
        }
    }

    /// Both numbers, with as many digits as it takes to tell them apart, if they differ.
    pub fn numbers(&self) -> [String; 2] {
        let sides = [&self.left.1, &self.right.1];
        let mut longer = [10, 20, 40, 80]
            .into_iter()
            .filter_map(|digits| Some([sides[0].digits(digits)?, sides[1].digits(digits)?]));
        let short = sides.map(Bounds::to_string);
        if short[0] != short[1] { short } else { longer.find(|[left, right]| left != right).unwrap_or(short) }
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let named = |name: &str, number: &str| {
            if name.is_empty() { number.to_owned() } else { format!("{name} = {number}") }
        };
        let [left, right] = self.numbers();
        write!(formatter, "{} {} {}", named(&self.left.0, &left), self.sign(), named(&self.right.0, &right))
    }
}
