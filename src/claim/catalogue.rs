//! The list of claims.

use super::Assumption::{
    Discounting, InfiniteTrajectory, ModelContext, OneLayer, OrthogonalFeatures, StationaryQuery,
    SymmetricTasks, UnitStep, ZeroTail,
};
use super::Depths::{Moderate, Shallow, Sharp, Two};
use super::{Assumption, Claim, Subject, bound, fixed_point, forward, invariance, minimizer};

/// The standard setting for a bound, in which γ < 1 cannot be dropped: K is infinite without it.
const BOUNDED: &[Assumption] = &[ModelContext, OrthogonalFeatures, UnitStep];
const FIXED_POINT: &[Assumption] = &[InfiniteTrajectory, StationaryQuery];

pub(super) static CLAIMS: [Claim; 18] = [
    Claim::new(
        "forward-td",
        "Each layer of θ^TD(C) takes one step of batch TD, preconditioned by its C.",
        forward::td,
    )
    .about(Subject::Td, Shallow)
    .proved("Ictd.forward_td", None),
    Claim::new("forward-one-layer", "With one layer, Q's block −Cᵀ alone gives that step.", forward::td)
        .about(Subject::OneLayer, Shallow)
        .assuming(&[OneLayer]),
    Claim::new(
        "forward-residual-gradient",
        "With d more rows of Q, each layer takes a residual-gradient step.",
        forward::residual_gradient,
    )
    .about(Subject::ResidualGradient, Shallow),
    Claim::new(
        "forward-td-lambda",
        "With the mask λ^(i−j)/N, each layer takes a step of TD(λ).",
        forward::td_lambda,
    )
    .about(Subject::TdLambda, Shallow),
    Claim::new(
        "forward-average-reward",
        "With two heads and a memory row, each layer takes a step of average-reward TD.",
        forward::average_reward,
    )
    .about(Subject::AverageReward, Shallow),
    Claim::new(
        "scale-invariance",
        "(cP, Q/c) gives the same output, and J is 0 for both or neither.",
        invariance::scale,
    )
    .about(Subject::Any, Shallow)
    .rescaling()
    .proved("Ictd.scale_invariance", Some("the output; scale_invariance_of_zeros has J")),
    Claim::new(
        "value-iteration",
        "θ^TD runs L steps of value iteration; its errors are (γT)^L r and (γT)^L v.",
        forward::value_iteration,
    )
    .assuming(Assumption::STANDARD)
    .proved("Ictd.value_iteration", None),
    Claim::new("neu-td-vanishes", "For γ < 1, θ^TD has J^TD ≤ K·γ^L.", bound::td)
        .about(Subject::Td, Sharp)
        .assuming(BOUNDED)
        .proved("Ictd.neu_td_vanishes", None),
    Claim::new("neu-mc-vanishes", "For γ < 1, θ^TD has J^MC ≤ κK·γ^L.", bound::mc)
        .about(Subject::Td, Sharp)
        .assuming(BOUNDED)
        .proved("Ictd.neu_mc_vanishes", None),
    Claim::new(
        "neu-exact-zero",
        "Where (γT)^L r = 0, θ^TD has J^TD = J^MC = 0 exactly.",
        minimizer::exact_zero,
    )
    .assuming(&[ModelContext, OrthogonalFeatures, UnitStep, Discounting, ZeroTail])
    .proved("Ictd.neu_exact_zero", None),
    Claim::new(
        "global-minimizer",
        "For γ < 1, no θ′ has a J more than K·γ^L below that of θ^TD (κK for MC).",
        minimizer::in_the_limit,
    )
    .about(Subject::Td, Sharp)
    .assuming(BOUNDED)
    .proved("Ictd.global_minimizer", None),
    Claim::new(
        "td-fixed-point",
        "With C = (Φᵀdiag(μ)(I − γT)Φ)⁻¹, J^TD = 0 exactly at every depth.",
        fixed_point::td,
    )
    .about(Subject::FixedPoint, Shallow)
    .assuming(FIXED_POINT)
    .proved("Ictd.td_fixed_point_preconditioned", None),
    Claim::new(
        "invariant-set",
        "At L = 1, Δ^TD keeps the shape: a corner in P, and (cI; c′I; 0) in Q.",
        invariance::shape,
    )
    .about(Subject::InvariantShape, Shallow)
    .assuming(&[OneLayer, SymmetricTasks]),
    Claim::new(
        "finite-depth-minimizer",
        "θ^TD minimises J^TD at each fixed depth.",
        minimizer::at_fixed_depth,
    )
    .about(Subject::Td, Moderate)
    .assuming(Assumption::STANDARD)
    .false_reading()
    .proved("Ictd.not_finite_depth_minimizer", None),
    Claim::new("zero-neu-is-accurate", "A θ with J^TD = 0 has no value error.", minimizer::zero_is_accurate)
        .about(Subject::Any, Shallow)
        .assuming(&[ModelContext, OrthogonalFeatures, Discounting])
        .false_reading()
        .proved("Ictd.not_zero_neu_is_accurate", None),
    Claim::new("neu-decreases-with-depth", "One more layer never raises θ^TD's J^TD.", minimizer::decreases)
        .assuming(Assumption::STANDARD)
        .false_reading()
        .proved("Ictd.not_neu_decreases_with_depth", None),
    Claim::new("mc-fixed-point", "With the C of td-fixed-point, J^MC = 0 as well.", fixed_point::mc)
        .about(Subject::FixedPoint, Shallow)
        .assuming(FIXED_POINT)
        .false_reading()
        .proved("Ictd.not_mc_fixed_point", None),
    Claim::new(
        "deep-invariant-set",
        "Δ^TD keeps the shape of invariant-set at L = 2 as well.",
        invariance::shape,
    )
    .about(Subject::InvariantShape, Two)
    .assuming(&[SymmetricTasks])
    .false_reading(),
];
