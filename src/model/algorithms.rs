//! The learning algorithms, written as a textbook has them. Nothing here knows of the Transformer.

use nalgebra::{DMatrix, DVector};
use num_traits::Zero;

use crate::number::Rational;

/// One transition of a batch.
pub struct Sample {
    /// φ.
    pub features: DVector<Rational>,
    /// γφ′, or φ′ without a discount.
    pub next: DVector<Rational>,
    pub reward: Rational,
    pub weight: Rational,
}

impl Sample {
    fn td_error(&self, reward: &Rational, weights: &DVector<Rational>) -> Rational {
        reward.clone() + self.next.dot(weights) - self.features.dot(weights)
    }
}

/// A batch algorithm for linear value estimates.
pub enum Learner {
    Td,
    ResidualGradient,
    TdLambda(Rational),
    AverageReward,
}

impl Learner {
    /// The weights after each step from w = 0, where step l is preconditioned by C_l.
    pub fn iterates(
        &self,
        batch: &[Sample],
        preconditioners: &[DMatrix<Rational>],
    ) -> Vec<DVector<Rational>> {
        let start = DVector::zeros(batch[0].features.len());
        let step = |weights: &mut DVector<Rational>, preconditioner: &DMatrix<Rational>| {
            *weights += preconditioner * self.direction(batch, weights);
            Some(weights.clone())
        };
        preconditioners.iter().scan(start, step).collect()
    }

    /// Σ weight · error · direction over the batch.
    fn direction(&self, batch: &[Sample], weights: &DVector<Rational>) -> DVector<Rational> {
        let mut total = DVector::zeros(weights.len());
        let mut trace = total.clone();
        let mut reward_so_far = Rational::zero();
        for (sample, seen) in batch.iter().zip(1..) {
            let (reward, direction) = match self {
                Self::Td => (sample.reward.clone(), sample.features.clone()),
                Self::ResidualGradient => (sample.reward.clone(), &sample.features - &sample.next),
                Self::TdLambda(lambda) => {
                    trace = trace * lambda.clone() + &sample.features;
                    (sample.reward.clone(), trace.clone())
                }
                Self::AverageReward => {
                    reward_so_far += sample.reward.clone();
                    (sample.reward.clone() - reward_so_far.clone() / seen.into(), sample.features.clone())
                }
            };
            total += direction * (sample.weight.clone() * sample.td_error(&reward, weights));
        }
        total
    }
}
