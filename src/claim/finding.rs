//! What a claim's test finds on one case.

use nalgebra::DMatrix;

use super::comparison::{Comparison, Relation, Sharpness, Standing};
use crate::error::{Error, Result};
use crate::number::Number;
use crate::update::Loss;

/// What a claim says of one case: a comparison, or nothing.
#[derive(Clone, Debug, PartialEq)]
pub struct Finding(pub(crate) Option<Comparison>);

impl Finding {
    /// The claim says that `relation` holds between two named [`Number`]s.
    ///
    /// No arithmetic shows that sides with `exp` in them are equal. If they share 100 certified digits,
    /// the verdict is [`Agrees`](crate::Verdict::Agrees).
    pub fn numbers(left: (&str, &Number), relation: Relation, right: (&str, &Number)) -> Result<Self> {
        let has_exp = left.1.has_exp() || right.1.has_exp();
        let (left, right) = ((left.0.into(), left.1.bounds()?), (right.0.into(), right.1.bounds()?));
        Ok(Self(Some(Comparison { left, relation, right, has_exp, loss: None, sharpness: None })))
    }

    /// The claim says that `relation` holds between two named matrices, entry by entry.
    pub fn matrices(
        left: (&str, &DMatrix<Number>),
        relation: Relation,
        right: (&str, &DMatrix<Number>),
    ) -> Result<Self> {
        let ((rows, columns), (other_rows, other_columns)) = (left.1.shape(), right.1.shape());
        if (rows, columns) != (other_rows, other_columns) {
            return Err(Error::input(format!(
                "the left side is {rows}×{columns} and the right side {other_rows}×{other_columns}; give both one shape"
            )));
        }
        let at = |index: usize| {
            let name = match (rows, columns) {
                (1, 1) => left.0.into(),
                (1, _) | (_, 1) => format!("{}[{index}]", left.0),
                _ => format!("{}[{},{}]", left.0, index % rows, index / rows),
            };
            Self::numbers((&name, &left.1[index]), relation, (right.0, &right.1[index]))
        };
        // Of the entries that are exactly equal as claimed, the first stands for all.
        let is_news =
            |&index: &usize| index == 0 || relation != Relation::Equal || left.1[index] != right.1[index];
        Self::try_all((0..rows * columns).filter(is_news).map(at))
    }

    /// The claim says nothing of this case, which then is not counted.
    pub fn inapplicable() -> Self {
        Self(None)
    }

    /// The claim says all of these. The one that comes closest to failing stands for them all.
    pub fn all(findings: impl IntoIterator<Item = Self>) -> Self {
        findings.into_iter().fold(Self(None), Self::and)
    }

    pub(super) fn try_all(findings: impl IntoIterator<Item = Result<Self>>) -> Result<Self> {
        findings.into_iter().try_fold(Self(None), |all, finding| Ok(all.and(finding?)))
    }

    fn and(self, other: Self) -> Self {
        let (mut first, mut second) = match (self.0, other.0) {
            (Some(first), Some(second)) => (first, second),
            (first, second) => return Self(first.or(second)),
        };
        let sharpness =
            first.sharpness.take().into_iter().chain(second.sharpness.take()).reduce(Sharpness::and);
        let second_is_worse = match (first.standing(), second.standing()) {
            (Standing::Holds, Standing::Holds) => second.closeness() > first.closeness(),
            // An inequality that merely agrees calls for more precision, which an equality must not hide.
            (Standing::Agrees, Standing::Agrees) => {
                first.relation == Relation::Equal && second.relation == Relation::AtMost
            }
            (first, second) => second < first,
        };
        Self(Some(Comparison { sharpness, ..if second_is_worse { second } else { first } }))
    }

    /// Records that the left side is the case's J under `loss`.
    pub(super) fn about_neu(self, loss: Loss) -> Self {
        Self(self.0.map(|comparison| Comparison { loss: Some(loss), ..comparison }))
    }

    /// Records how demanding the bound on the right side is.
    pub(super) fn with_sharpness(self, sharpness: Sharpness) -> Self {
        Self(self.0.map(|comparison| Comparison { sharpness: Some(sharpness), ..comparison }))
    }
}
