//! The target that training moves the output towards. Every loss is defined here, and nowhere else but in
//! the literal twin.

use std::fmt;
use std::str::FromStr;

use nalgebra::DMatrix;
use num_traits::{One, Zero};

use crate::control::Control;
use crate::error::{Error, Result, suggest};
use crate::limits;
use crate::number::{Field, Rational, Ring, product};
use crate::task::Solved;

/// What training regresses the output on. It parses from `td`, `mc`, `n-step:N` and `lambda:X`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Loss {
    /// The TD target: one reward, and then the discounted output at the next state.
    #[default]
    Td,
    /// The Monte Carlo return, whose mean is the value of the state.
    Mc,
    /// This many rewards, and then the discounted output at the state that is reached.
    NStep(std::num::NonZeroUsize),
    /// The λ-return, which is `Td` at λ = 0 and `Mc` at λ = 1.
    Lambda(Lambda),
}

/// A fraction from 0 to 1, the λ of a λ-return. Make one by `Lambda::try_from(fraction)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Lambda {
    numerator: usize,
    denominator: usize,
}

/// How far a loss looks ahead. After each reward, the target goes on to the next reward with the share λ,
/// and stops at the output with the share 1 − λ. After `steps` rewards it stops at the output altogether.
///
/// So the error of the target is Σ (λγ)^k·δ_k over k < `steps`, where δ_k is the TD error of step k.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lookahead {
    pub lambda: Lambda,
    /// `None` if the rewards never end.
    pub steps: Option<usize>,
}

/// The mean target of each state is `rewards` + `features`·w, when the outputs are Φw.
#[derive(Clone, Debug)]
pub struct Target<T> {
    /// m×1.
    pub rewards: DMatrix<T>,
    /// m×d, or `None` if the target does not depend on the outputs.
    pub features: Option<DMatrix<T>>,
}

impl Loss {
    /// The definition of each loss. Two losses with the same lookahead are the same loss.
    pub(crate) fn lookahead(self) -> Lookahead {
        let (lambda, steps) = match self {
            Self::Td => (Lambda::ONE, Some(1)),
            Self::Mc => (Lambda::ONE, None),
            Self::NStep(steps) => (Lambda::ONE, Some(steps.get())),
            Self::Lambda(lambda) if lambda.numerator == 0 => (Lambda::ONE, Some(1)),
            Self::Lambda(lambda) => (lambda, None),
        };
        Lookahead { lambda, steps }
    }

    /// The name in a sentence, as in "the TD loss" or "the 3-step loss".
    pub(crate) fn title(self) -> String {
        match self {
            Self::Td => "TD".into(),
            Self::Mc => "MC".into(),
            Self::NStep(steps) => format!("{steps}-step"),
            Self::Lambda(lambda) => format!("λ = {}", Rational::from(lambda)),
        }
    }

    /// The mean target on a task. For a model that is not linear in the features, give it the
    /// [tabular](Solved::tabular) task, whose w is the vector of outputs.
    pub(crate) fn target<T: Field>(self, solved: &Solved<T>, control: &Control) -> Result<Target<T>> {
        let (Lookahead { lambda, steps }, task) = (self.lookahead(), &solved.task);
        let (mut rewards, mut features) = (task.rewards.clone(), solved.next_features.clone());
        match steps {
            Some(1) => {}
            Some(steps) => {
                assert_eq!(lambda, Lambda::ONE, "no loss both decays and stops");
                limits::at_most(steps, limits::LOSS_STEPS, "rewards in a target", "use ⟦loss=mc⟧")?;
                let step = task.discounted_transitions();
                for _ in 1..steps {
                    control.check()?;
                    rewards = &task.rewards + product(&step, &rewards);
                    features = product(&step, &features);
                }
            }
            None if lambda == Lambda::ONE => {
                return Ok(Target { rewards: solved.values.clone(), features: None });
            }
            None => {
                let going_on = task.discount.share(lambda.numerator, lambda.denominator);
                let stopping = task.discount.share(lambda.denominator - lambda.numerator, lambda.denominator);
                features.apply(|feature| *feature = feature.times(&stopping));
                let discount = task.discount.times(&going_on);
                task.accumulate(&discount, &mut [&mut rewards, &mut features], &|_, _| control.check())?;
            }
        }
        Ok(Target { rewards, features: Some(features) })
    }
}

impl<T: Ring> Target<T> {
    /// The mean target of each state at the value weights w.
    pub fn at(&self, weights: &DMatrix<T>) -> DMatrix<T> {
        self.features
            .as_ref()
            .map_or_else(|| self.rewards.clone(), |features| &self.rewards + product(features, weights))
    }
}

impl Lambda {
    const ONE: Self = Self { numerator: 1, denominator: 1 };
}

impl TryFrom<Rational> for Lambda {
    type Error = Error;

    fn try_from(value: Rational) -> Result<Self> {
        if value < Rational::zero() || value > Rational::one() {
            return Err(Error::input(format!("λ is {value}; give a number from 0 to 1")));
        }
        let too_long = || Error::limit("λ has more than 18 digits; round it");
        let (numerator, denominator) = value.as_words().ok_or_else(too_long)?;
        let [numerator, denominator] = [numerator, denominator].map(|part| usize::try_from(part).ok());
        Ok(Self {
            numerator: numerator.ok_or_else(too_long)?,
            denominator: denominator.ok_or_else(too_long)?,
        })
    }
}

impl From<Lambda> for Rational {
    fn from(lambda: Lambda) -> Self {
        Self::new(lambda.numerator as i64, lambda.denominator as i64)
    }
}

impl FromStr for Loss {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text
            .split_once(':')
            .map_or((text.trim(), None), |(name, value)| (name.trim(), Some(value.trim())))
        {
            ("td", None) => Ok(Self::Td),
            ("mc", None) => Ok(Self::Mc),
            ("n-step", Some(steps)) => {
                let not_a_count =
                    |_| Error::input(format!("`{text}`: give a number of steps from 1, as in n-step:3"));
                let steps: std::num::NonZeroUsize = steps.parse().map_err(not_a_count)?;
                limits::at_most(steps.get(), limits::LOSS_STEPS, "rewards in a target", "use ⟦loss=mc⟧")?;
                Ok(Self::NStep(steps))
            }
            ("lambda", Some(lambda)) => Ok(Self::Lambda(lambda.parse::<Rational>()?.try_into()?)),
            _ => Err(Error::input(format!(
                "unknown loss `{text}`{}",
                suggest(text, ["td", "mc", "n-step:N", "lambda:X"])
            ))),
        }
    }
}

impl fmt::Display for Loss {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&match *self {
            Self::Td => "td".into(),
            Self::Mc => "mc".into(),
            Self::NStep(steps) => format!("n-step:{steps}"),
            Self::Lambda(lambda) => format!("lambda:{}", Rational::from(lambda)),
        })
    }
}

stored_as_typed!(Loss);

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Params;
    use crate::task::Task;
    use crate::update::Neu;

    fn neu(task: &Task, loss: &str) -> Rational {
        let theta = Params::td(task.dimension()).unwrap();
        Neu::new(&theta, [2]).loss(loss.parse().unwrap()).exact(task).unwrap().remove(0).neu
    }

    #[test]
    fn one_state_has_the_values_that_were_worked_by_hand() {
        let task = Task::new(Rational::new(1, 2), DMatrix::identity(1, 1), vec![1.into()]).unwrap();
        assert_eq!(neu(&task, "n-step:3"), Rational::new(679, 128));
        assert_eq!(neu(&task, "lambda:4/5"), Rational::new(485, 96));
        assert_eq!(neu(&task, "lambda:0.8"), Rational::new(485, 96));
        assert_eq!([neu(&task, "n-step:1"), neu(&task, "lambda:0")], [neu(&task, "td"), neu(&task, "td")]);
        assert_eq!(neu(&task, "lambda:1"), neu(&task, "mc"));
    }

    #[test]
    fn a_loss_that_makes_no_sense_is_refused() {
        for text in [
            "n-step",
            "n-step:0",
            "n-step:1.5",
            "n-step:99999999",
            "lambda:1.1",
            "lambda:-1",
            "lambda:1e-30",
            "td:1",
        ] {
            assert!(text.parse::<Loss>().is_err(), "{text}");
        }
    }
}
