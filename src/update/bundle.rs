//! The update of a few contexts that go through the layers side by side.

use nalgebra::DMatrix;

use super::Target;
use super::carrier::Carrier;
use super::columns::weigh;
use crate::error::Result;
use crate::model::Params;
use crate::number::{Field, Lanes, Ring, product, transposed};
use crate::task::{Columns, Solved};

/// One context of one task, with its share of the mixture.
pub struct Job<'a, T> {
    pub solved: &'a Solved<T>,
    pub target: &'a Target<T>,
    pub context: Columns<T>,
    pub weight: T,
}

/// Jobs of one shape, one in each lane of `C`. A lane with no job repeats the first, with weight 0.
pub struct Bundle<C> {
    pub context: Columns<C>,
    pub weight: C,
    features: DMatrix<C>,
    target: Target<C>,
    values: DMatrix<C>,
    query: DMatrix<C>,
}

/// Sorts `jobs` by shape, and gives the runs of them that each fill a bundle of `width` lanes.
pub fn alike<'j, 'a, T: Ring>(
    jobs: &'j mut [Job<'a, T>],
    width: usize,
) -> impl Iterator<Item = &'j [Job<'a, T>]> {
    let shape = |job: &Job<'_, T>| (job.solved.task.states(), job.context.weights.len());
    jobs.sort_by_key(shape);
    jobs.chunk_by(move |a, b| shape(a) == shape(b)).flat_map(move |alike| alike.chunks(width))
}

impl<C: Ring> Bundle<C> {
    pub fn new<T: Field>(shared: &C::Shared, jobs: &[Job<'_, T>]) -> Self
    where
        C: Carrier<T>,
    {
        let pack = |part: for<'j> fn(&'j Job<'_, T>) -> &'j DMatrix<T>| {
            let (rows, columns) = part(&jobs[0]).shape();
            let lanes: [&[T]; Lanes::WIDTH] =
                std::array::from_fn(|lane| part(jobs.get(lane).unwrap_or(&jobs[0])).as_slice());
            let entries = (0..rows * columns).map(|index| C::pack(shared, |lane| &lanes[lane][index]));
            DMatrix::from_vec(rows, columns, entries.collect())
        };
        let nothing = T::zero();
        Self {
            context: Columns {
                entries: pack(|job| &job.context.entries),
                weights: pack(|job| &job.context.weights),
            },
            weight: C::pack(shared, |lane| jobs.get(lane).map_or(&nothing, |job| &job.weight)),
            features: pack(|job| job.solved.task.features()),
            target: Target {
                rewards: pack(|job| &job.target.rewards),
                features: jobs[0]
                    .target
                    .features
                    .is_some()
                    .then(|| pack(|job| job.target.features.as_ref().expect("the jobs have one loss"))),
            },
            values: pack(|job| &job.solved.values),
            query: pack(|job| &job.solved.query),
        }
    }

    /// Φw.
    fn estimates(&self, weights: &DMatrix<C>) -> DMatrix<C> {
        product(&self.features, weights)
    }

    /// Σ μ(s)·error(s)².
    fn mean_square(&self, errors: &DMatrix<C>) -> C {
        let mut total = C::zero();
        for (error, share) in errors.as_slice().iter().zip(self.query.as_slice()) {
            total.add_times(&error.times(error), share);
        }
        total
    }

    /// The squared value error of the value weights w, and Σ μ(s)·error(s)·φ(s). The update is the
    /// gradient of that vector's product with w.
    fn errors(&self, weights: &DMatrix<C>) -> (C, DMatrix<C>) {
        let estimates = self.estimates(weights);
        let squared_error = self.mean_square(&(&self.values - &estimates));
        let mut errors = self.target.at(weights) - estimates;
        weigh(&mut errors, &self.query);
        let mut direction = product(transposed(&self.features), &errors);
        C::align(direction.as_mut_slice());
        (squared_error, direction)
    }

    /// Adds the weighted squared value error of the value `weights` w to `sums`, and the weighted update.
    /// `add_gradient` adds the gradient of a vector's product with w to a θ.
    pub fn add_to(
        &self,
        (squared_error, update): &mut (C, Params<C>),
        weights: &DMatrix<C>,
        add_gradient: impl FnOnce(DMatrix<C>, &mut Params<C>) -> Result<()>,
    ) -> Result<()> {
        let (error, direction) = self.errors(weights);
        squared_error.add_times(&error, &self.weight);
        // The weight comes in last, so that its digits are not carried through the layers.
        let mut unweighted = (!self.weight.is_one()).then(|| update.map(|_| C::zero()));
        add_gradient(direction, unweighted.as_mut().unwrap_or(update))?;
        if let Some(gradient) = unweighted {
            update.add_scaled(&gradient, &self.weight);
        }
        Ok(())
    }
}
