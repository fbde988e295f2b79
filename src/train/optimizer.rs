//! Adam and plain SGD. Both descend g = decay·θ − Δ, so the decay is L2 and not decoupled.

use super::recipe::{Method, Recipe};
use crate::model::Params;

pub(super) struct Optimizer<'a> {
    recipe: &'a Recipe,
    /// The running means of g and g², for each entry.
    moments: Vec<(f64, f64)>,
    /// β₁ and β₂ to the power of the steps taken.
    powers: (f64, f64),
}

impl<'a> Optimizer<'a> {
    pub fn new(recipe: &'a Recipe, params: &Params<f64>) -> Self {
        Self { recipe, moments: vec![(0.0, 0.0); params.entries().count()], powers: (1.0, 1.0) }
    }

    /// The parameters after a step along `update`, or `None` if a number overflows.
    pub fn step(&mut self, params: &Params<f64>, update: &Params<f64>) -> Option<Params<f64>> {
        let Recipe { optimizer, learning_rate, weight_decay, beta1, beta2, epsilon, .. } = *self.recipe;
        self.powers = (self.powers.0 * beta1, self.powers.1 * beta2);
        let mut next = params.clone();
        for ((entry, update), (mean, square)) in
            next.entries_mut().zip(update.entries()).zip(&mut self.moments)
        {
            let gradient = weight_decay * *entry - update;
            let direction = match optimizer {
                Method::Sgd => gradient,
                Method::Adam => {
                    *mean = beta1 * *mean + (1.0 - beta1) * gradient;
                    *square = beta2 * *square + (1.0 - beta2) * gradient * gradient;
                    *mean / (1.0 - self.powers.0) / ((*square / (1.0 - self.powers.1)).sqrt() + epsilon)
                }
            };
            *entry -= learning_rate * direction;
            if !(entry.is_finite() && square.is_finite()) {
                return None;
            }
        }
        Some(next)
    }
}
