//! The expected update as a function of θ over any ring, apart from its norm.
//!
//! The tasks are solved once. What is left takes only sums and products, so dual numbers give the
//! Jacobian of Δ, and enclosures give its range over a box.

use super::bundle::{Bundle, Job};
use super::carrier::OwnCarrier;
use super::{Loss, Network};
use crate::control::Control;
use crate::error::{Error, Result};
use crate::limits;
use crate::model::Params;
use crate::number::{Field, Ring};
use crate::task::{Context, Task};

/// Every context of every task of a mixture, with weights that add up to 1.
pub struct Prepared<T> {
    bundles: Vec<Bundle<T>>,
}

impl<T: Field + OwnCarrier> Prepared<T> {
    /// Solves the `tasks`.
    pub fn new(
        tasks: impl IntoIterator<Item = Result<Task<T>>>,
        context: &Context,
        loss: Loss,
    ) -> Result<Self> {
        let (mut bundles, mut total, mut held) = (Vec::<Bundle<T>>::new(), T::zero(), 0);
        for task in tasks {
            let task = task?;
            task.check_count_tables(context)?;
            let solved = task.solve()?;
            let target = loss.target(&solved, &Control::default())?;
            for outcome in solved.outcomes(context)? {
                let weight = solved.task.weight.times(&outcome.probability);
                let job =
                    Job { solved: &solved, target: &target, context: solved.columns(&outcome)?, weight };
                held += job.context.entries.len() + 2 * solved.task.features.len();
                limits::at_most(held, limits::HELD_NUMBERS, "numbers in the contexts", "use fewer tasks")?;
                bundles.push(Bundle::new(&(), &[job]));
            }
            total += solved.task.weight;
        }
        if total.is_zero() {
            return Err(Error::input("every task has weight 0; give at least one a positive weight"));
        }
        bundles.iter_mut().for_each(|bundle| bundle.weight = bundle.weight.over(&total));
        Ok(Self { bundles })
    }
}

impl<T: Ring> Prepared<T> {
    /// The number of contexts.
    pub fn contexts(&self) -> usize {
        self.bundles.len()
    }

    /// The same mixture in another number type.
    pub fn map<U: Ring>(&self, convert: &dyn Fn(&T) -> U) -> Prepared<U> {
        Prepared { bundles: self.bundles.iter().map(|bundle| bundle.map(convert)).collect() }
    }

    /// The MSVE and Δ, with all entries free, of parameters of the standard model.
    pub fn update(&self, params: &Params<T>, depth: usize) -> Result<(T, Params<T>)> {
        let mut sums = (T::zero(), params.map(|_| T::zero()).truncated(depth));
        let mut network = Network::new(limits::EXACT_BITS);
        for bundle in &self.bundles {
            params.check_fit(bundle.context.entries.nrows() / 2, depth)?;
            network.run(params, &bundle.context, depth)?;
            bundle.add_to(&mut sums, &mut network, params, depth);
        }
        Ok(sums)
    }
}
