//! Named assumptions, shared by `check`, `search --without` and `replay`.

use nalgebra::DMatrix;
use num_traits::{One, Zero};

use super::{Case, Symmetry};
use crate::number::{product, transposed};
use crate::task::Context;

choices! {
    /// A condition on a case.
    #[derive(PartialOrd, Ord)]
    pub enum Assumption ("assumption") {
        /// The context has one column for each state, with the expected next features.
        ModelContext,
        /// Φ is square and ΦᵀΦ = I.
        OrthogonalFeatures,
        /// θ is the same in every layer, with C = I.
        UnitStep,
        /// γ < 1.
        Discounting,
        /// (γT)^L r = 0.
        ZeroTail,
        /// The context is `trajectory:inf`.
        InfiniteTrajectory,
        /// μT = μ.
        StationaryQuery,
        /// L = 1.
        OneLayer,
        /// The task is mixed with all signed permutations of its features.
        SymmetricTasks,
        /// The context is the transitions of one given trajectory.
        PathContext,
        /// The task is mixed with all permutations of its features, which for one-hot ones relabel the states.
        RelabelledTasks,
        /// The context is `trajectory:N`, a random trajectory of N transitions.
        SampledTrajectory,
    }
}

impl Assumption {
    /// The standard setting of the theorems about θ^TD.
    pub const STANDARD: &'static [Self] =
        &[Self::ModelContext, Self::OrthogonalFeatures, Self::UnitStep, Self::Discounting];

    /// The group that a task is mixed over, if that is what is assumed.
    pub(crate) fn symmetry(self) -> Option<Symmetry> {
        match self {
            Self::SymmetricTasks => Some(Symmetry::Signs),
            Self::RelabelledTasks => Some(Symmetry::States),
            _ => None,
        }
    }

    /// Whether `case` meets the assumption, decided exactly.
    pub(crate) fn holds(self, case: &Case) -> bool {
        let task = &case.task;
        let identity = |size: usize| DMatrix::identity(size, size);
        match self {
            Self::ModelContext => case.context == Context::Model,
            Self::OrthogonalFeatures => {
                task.features.is_square()
                    && product(transposed(task.features()), task.features()) == identity(task.states())
            }
            Self::UnitStep => {
                case.params.looped
                    && case.params.layer(0).preconditioner() == identity(case.params.dimension())
            }
            Self::Discounting => !task.discount.is_one(),
            Self::ZeroTail => {
                // The kernels of the powers of an m×m matrix stop growing at the m-th.
                let step = task.discounted_transitions();
                (0..case.depth.min(task.states()))
                    .fold(task.rewards.clone(), |tail, _| product(&step, &tail))
                    .iter()
                    .all(Zero::is_zero)
            }
            Self::InfiniteTrajectory => case.context == Context::InfiniteTrajectory,
            Self::StationaryQuery => task
                .query
                .as_ref()
                .is_none_or(|query| product(transposed(&task.transitions), query) == *query),
            Self::OneLayer => case.depth == 1,
            Self::SymmetricTasks => case.symmetry == Some(Symmetry::Signs),
            Self::RelabelledTasks => case.symmetry.is_some(),
            Self::SampledTrajectory => matches!(case.context, Context::Trajectory(_)),
            Self::PathContext => matches!(case.context, Context::Path(_)),
        }
    }
}
