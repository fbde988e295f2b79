//! The built-in claims. Each is a [`Proposition`] like a user's, whose test is in one of the files below.

mod bound;
mod control;
mod flow;
mod forward;
mod invariance;
mod minimizer;
mod softmax;

use std::num::NonZeroUsize;

#[cfg(test)]
pub(super) use bound::bound;
pub use bound::{mixture_bounds, neu_name, sharp_depth};
pub use invariance::SCALE;

use super::Assumption::{
    Discounting, InfiniteTrajectory, ModelContext, OneLayer, OrthogonalFeatures, RelabelledTasks,
    StationaryQuery, SymmetricTasks, UnitStep, ZeroTail,
};
use super::Depths::{Moderate, Shallow, Sharp, Stated};
use super::{Assumption, Case, Depths, Finding, Judge, Proof, Proposition, Shape, Span, Stepped, Subject};
use crate::error::{Error, Result, suggest};
use crate::update::Loss;

/// The standard setting but for γ < 1. A bound cannot drop that, as K is then infinite.
const TABULAR: [Assumption; 3] = [ModelContext, OrthogonalFeatures, UnitStep];
const BOTH_LOSSES: &[Loss] = &[Loss::Td, Loss::Mc];
/// One loss from between TD and Monte Carlo, for the limit of depth of a claim about them all.
const TWO_STEPS: &[Loss] = &[Loss::NStep(NonZeroUsize::new(2).unwrap())];

impl Proposition {
    /// The built-in claims: theorems about the forward pass, the NEU and training, and then false readings.
    pub fn all() -> Vec<Self> {
        [about_the_forward_pass(), about_the_neu(), about_training(), false_readings()].concat()
    }

    /// The built-in claim called `id`.
    pub fn named(id: &str) -> Result<Self> {
        let all = Self::all();
        let unknown =
            || Error::input(format!("unknown claim `{id}`{}", suggest(id, all.iter().map(Self::id))));
        all.iter().find(|claim| claim.id == id).cloned().ok_or_else(unknown)
    }
}

fn claim(id: &str, statement: &str, test: fn(&Case, &Judge) -> Result<Finding>) -> Proposition {
    Proposition::new(id, statement, move |case, judge| Ok(test(case, judge)?))
}

fn about_the_forward_pass() -> Vec<Proposition> {
    vec![
        claim("forward-td", "Each layer of θ^TD(C) takes one step of batch TD, preconditioned by its C.", forward::td)
            .of_given("Each layer of the given θ takes one step of batch TD, preconditioned by the C that it holds.")
            .about(Subject::Td, Shallow)
            .linear()
            .proved_for_any_context("Ictd.forward_td"),
        claim("forward-one-layer", "With one layer, Q's block −Cᵀ alone gives that step.", forward::td)
            .of_given("The first layer of the given θ takes one step of batch TD.")
            .about(Subject::OneLayer, Shallow)
            .assuming([OneLayer])
            .linear()
            .proved_for_any_context("Ictd.forward_one_layer"),
        claim(
            "forward-residual-gradient",
            "With d more rows of Q, each layer takes a residual-gradient step.",
            forward::residual_gradient,
        )
        .of_given("Each layer of the given θ takes a residual-gradient step.")
        .about(Subject::ResidualGradient, Shallow)
        .linear()
        .proved_for_any_context("Ictd.forward_residual_gradient"),
        claim("forward-td-lambda", "With the mask λ^(i−j)/N, each layer takes a step of TD(λ).", forward::td_lambda)
            .of_given("Each layer of the given θ takes a step of TD(λ).")
            .about(Subject::TdLambda, Shallow)
            .linear()
            .proved_for_any_context("Ictd.forward_td_lambda"),
        claim(
            "forward-average-reward",
            "With two heads and a memory row, each layer takes a step of average-reward TD.",
            forward::average_reward,
        )
        .of_given("Each layer of the given θ takes a step of average-reward TD.")
        .about(Subject::AverageReward, Shallow)
        .linear()
        .proved_for_any_context("Ictd.forward_average_reward"),
        claim(
            "forward-sarsa",
            "On state-action pairs, each layer adds a step of batch SARSA to the query's weights w.",
            control::sarsa,
        )
        .about(Subject::Stepped(Stepped::Sarsa), Shallow)
        .linear()
        .proved_for_any_context("Ictd.forward_sarsa"),
        claim(
            "forward-actor-critic",
            "Each layer adds that step to w, and a step of the policy gradient to the query's λ.",
            control::actor_critic,
        )
        .of_given("Each layer of the given θ adds a step of batch SARSA to w, and one of the policy gradient to λ.")
        .about(Subject::Stepped(Stepped::ActorCritic), Shallow)
        .linear()
        .proved_for_any_context("Ictd.forward_actor_critic"),
        claim(
            "forward-softmax-td",
            "With two softmax heads, each layer takes a step of TD, smoothed by the attention.",
            softmax::forward,
        )
        .of_given("Each layer of the given θ takes a step of TD, smoothed by a softmax kernel.")
        .about(Subject::Stepped(Stepped::SoftmaxTd), Shallow)
        .costly()
        .proved_for_any_context("Ictd.forward_softmax_td"),
        claim(
            "softmax-td-contracts",
            "With α = 1, ‖v − TF‖∞ ≤ (γ + 2(1 − k))^L·‖v‖∞, where k is the least attention of a state to itself.",
            softmax::contracts,
        )
        .of_given("The given θ has ‖v − TF‖∞ ≤ (γ + 2(1 − k))^L·‖v‖∞, with the k of softmax TD.")
        .about(Subject::UnitSoftmaxTd, Shallow)
        .assuming([InfiniteTrajectory])
        .costly()
        .sharp_when("γ + 2(1 − k) is below 1")
        .proved("Ictd.softmax_td_contracts", None),
        claim(
            "value-iteration",
            "θ^TD runs L steps of value iteration; its errors are (γT)^L r and (γT)^L v.",
            forward::value_iteration,
        )
        .of_given("The given θ runs L steps of value iteration; its errors are (γT)^L r and (γT)^L v.")
        .about(Subject::Td, Moderate)
        .assuming(TABULAR)
        .not_needing(&[Discounting])
        .proved("Ictd.value_iteration_any_discount", None),
    ]
}

fn about_the_neu() -> Vec<Proposition> {
    vec![
        claim("neu-td-vanishes", "For γ < 1, θ^TD has J^TD ≤ K·γ^L.", bound::td)
            .of_given("For γ < 1, the given θ has J^TD ≤ K·γ^L.")
            .bounding(&[Loss::Td])
            .proved("Ictd.neu_td_vanishes", None),
        claim("neu-mc-vanishes", "For γ < 1, θ^TD has J^MC ≤ κK·γ^L.", bound::mc)
            .of_given("For γ < 1, the given θ has J^MC ≤ κK·γ^L.")
            .bounding(&[Loss::Mc])
            .proved("Ictd.neu_mc_vanishes", None),
        claim(
            "neu-lambda-vanishes",
            "For γ < 1 and any λ-return or n-step loss, θ^TD has J ≤ gK·γ^L, with a gain g from 1 to κ.",
            bound::lambda,
        )
        .of_given("For γ < 1 and any λ-return or n-step loss, the given θ has J ≤ gK·γ^L, with a gain g from 1 to κ.")
        .bounding(TWO_STEPS)
        .costly()
        .proved("Ictd.neu_lambda_vanishes", None),
        claim("neu-exact-zero", "Where (γT)^L r = 0, θ^TD has J^TD = J^MC = 0 exactly.", |case, judge| {
            minimizer::is_zero(BOTH_LOSSES, case, judge)
        })
        .of_given("Where (γT)^L r = 0, the given θ has J^TD = J^MC = 0 exactly.")
        .about(Subject::Td, Moderate)
        .assuming(TABULAR)
        .assuming([ZeroTail])
        .not_needing(&[Discounting])
        .proved("Ictd.neu_exact_zero_any_discount", None),
        claim(
            "global-minimizer",
            "For γ < 1, no θ′ has a J more than K·γ^L below that of θ^TD (κK for MC).",
            minimizer::in_the_limit,
        )
        .of_given("For γ < 1, no θ′ has a J more than K·γ^L below that of the given θ (κK for MC).")
        .linear()
        .bounding(BOTH_LOSSES)
        .proved("Ictd.global_minimizer", None),
        claim("td-fixed-point", "With C = (Φᵀdiag(μ)(I − γT)Φ)⁻¹, J^TD = 0 exactly at every depth.", |case, judge| {
            minimizer::is_zero(&[Loss::Td], case, judge)
        })
        .of_given("The given θ has J^TD = 0 exactly at every depth.")
        .about(Subject::FixedPoint, Shallow)
        .assuming([InfiniteTrajectory])
        .not_needing(&[StationaryQuery])
        .proved("Ictd.td_fixed_point_preconditioned", None),
    ]
}

fn about_training() -> Vec<Proposition> {
    vec![
        claim("scale-invariance", "(cP, Q/c) gives the same output, and J is 0 for both or neither.", invariance::scale)
            .about(Subject::Any, Shallow)
            .linear()
            .proved(
                "Ictd.scale_invariance_in_full",
                Some("for the standard model; with other heads, masks or layouts, only the output"),
            ),
        claim("balance", "Under linear attention, every θ has ⟨P, ΔP⟩ = ⟨Q, ΔQ⟩.", flow::balance)
            .of_given("The given θ has ⟨P, ΔP⟩ = ⟨Q, ΔQ⟩.")
            .about(Subject::Any, Shallow)
            .linear()
            .proved(
                "Ictd.balance",
                Some("for the standard model; with other heads, masks or layouts, for each gradient and not for Δ"),
            ),
        claim(
            "invariant-set",
            "At L = 1, Δ^TD keeps the shape: a corner in P, and (cI; c′I; 0) in Q.",
            keeps_the_first_columns,
        )
        .about(Subject::Shaped(Shape::FirstColumns), Shallow)
        .assuming([OneLayer, SymmetricTasks])
        .linear()
        .proved("Ictd.invariant_set", None),
        claim(
            "block-invariant-set",
            "At any depth, Δ keeps the shape: multiples of I in the d×d blocks, and the corners.",
            |case, judge| invariance::keeps(Shape::ScalarBlocks, BOTH_LOSSES, case, judge),
        )
        .about(Subject::Shaped(Shape::ScalarBlocks), Shallow)
        .assuming([SymmetricTasks])
        .linear()
        .costly()
        .proved("Ictd.block_invariant_set", None),
        claim(
            "states-invariant-set",
            "Under relabellings, Δ keeps the shape: xI + x′·11ᵀ in the d×d blocks, and constant borders.",
            |case, judge| invariance::keeps(Shape::Exchangeable, BOTH_LOSSES, case, judge),
        )
        .about(Subject::Shaped(Shape::Exchangeable), Shallow)
        .assuming([RelabelledTasks])
        .linear()
        .costly()
        .proved("Ictd.states_invariant_set", None),
        claim(
            "on-policy-contraction",
            "For the derivative g of TF in any direction, E[g(S)·(γg(S′) − g(S))] ≤ −(1 − γ)·E[g(S)²].",
            flow::contraction,
        )
        .about(Subject::Any, Shallow)
        .assuming([StationaryQuery])
        .costly()
        .proved(
            "Ictd.on_policy_contraction",
            Some("for the standard model; for others, in each context and not on average"),
        ),
    ]
}

fn false_readings() -> Vec<Proposition> {
    vec![
        claim(
            "finite-depth-minimizer",
            "θ^TD minimises J^TD at each fixed depth.",
            minimizer::at_fixed_depth,
        )
        .of_given("The given θ minimises J^TD at each fixed depth.")
        .about(Subject::Td, Moderate)
        .assuming(Assumption::STANDARD.iter().copied())
        .linear()
        .disproved("Ictd.not_finite_depth_minimizer"),
        claim("zero-neu-is-accurate", "A θ with J^TD = 0 has no value error.", minimizer::zero_is_accurate)
            .of_given("Where the given θ has J^TD = 0, it has no value error.")
            .about(Subject::Any, Shallow)
            .assuming([ModelContext, OrthogonalFeatures, Discounting])
            .disproved("Ictd.not_zero_neu_is_accurate"),
        claim("neu-decreases-with-depth", "One more layer never raises θ^TD's J^TD.", minimizer::decreases)
            .of_given("One more layer never raises the given θ's J^TD.")
            .about(Subject::Td, Moderate)
            .assuming(Assumption::STANDARD.iter().copied())
            .disproved("Ictd.not_neu_decreases_with_depth"),
        claim("mc-fixed-point", "With the C of td-fixed-point, J^MC = 0 as well.", |case, judge| {
            minimizer::is_zero(&[Loss::Mc], case, judge)
        })
        .of_given("The given θ has J^MC = 0 exactly at every depth.")
        .about(Subject::FixedPoint, Shallow)
        .assuming([InfiniteTrajectory, StationaryQuery])
        .disproved("Ictd.not_mc_fixed_point"),
        claim(
            "deep-invariant-set",
            "Δ^TD keeps the shape of invariant-set at L = 2 as well.",
            keeps_the_first_columns,
        )
        .about(Subject::Shaped(Shape::FirstColumns), Stated(Span::new(2, 2)))
        .assuming([SymmetricTasks])
        .linear()
        .disproved("Ictd.not_deep_invariant_set"),
    ]
}

fn keeps_the_first_columns(case: &Case, judge: &Judge) -> Result<Finding> {
    invariance::keeps(Shape::FirstColumns, &[Loss::Td], case, judge)
}

/// What only a built-in claim says of itself. [`Scope`](super::Scope) explains each field.
impl Proposition {
    fn about(mut self, subject: Subject, depths: Depths) -> Self {
        (self.scope.subject, self.scope.depths) = (subject, depths);
        self
    }

    /// A bound on the J of θ^TD under each of the `losses`, in the standard setting.
    fn bounding(mut self, losses: &'static [Loss]) -> Self {
        self.scope.bounded_losses = losses;
        self.about(Subject::Td, Sharp).assuming(TABULAR).sharp_when("the bound is at most 1e-12")
    }

    fn sharp_when(mut self, condition: &'static str) -> Self {
        self.scope.sharp_when = Some(condition);
        self
    }

    fn not_needing(mut self, unneeded: &'static [Assumption]) -> Self {
        self.scope.unneeded = unneeded;
        self
    }

    fn linear(mut self) -> Self {
        self.scope.needs_linearity = true;
        self
    }

    fn costly(mut self) -> Self {
        self.scope.is_costly = true;
        self
    }

    fn of_given(mut self, statement: &'static str) -> Self {
        self.scope.statement_of_given = Some(statement);
        self
    }

    fn proved(mut self, theorem: &'static str, scope: Option<&'static str>) -> Self {
        self.scope.proof = Some(Proof { theorem, scope, is_about_any_context: false });
        self
    }

    fn proved_for_any_context(mut self, theorem: &'static str) -> Self {
        self.scope.proof = Some(Proof { theorem, scope: None, is_about_any_context: true });
        self
    }

    fn disproved(mut self, theorem: &'static str) -> Self {
        self.scope.is_false_reading = true;
        self.proved(theorem, None)
    }
}
