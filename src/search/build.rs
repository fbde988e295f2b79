//! Turns a draft into a case that meets the assumptions in force.

use std::ops::Range;

use nalgebra::DMatrix;
use num_traits::{One, Zero};

use super::Report;
use super::draft::{ChainKind, ContextKind, DISCOUNTS, Draft, ENTRIES, FeatureKind, ParamsKind, QueryKind};
use super::draft::{LAMBDAS, REWARDS, Ranges, STEPS, cell, pick, stream};
use super::sweep::Candidate;
use super::trial::Trial;
use crate::claim::{Assumption, Depths, below, sharp_depth};
use crate::claim::{Case, Draws, Exclusion, Failure, Stepped, Subject, fixed_point_layer};
use crate::error::Result;
use crate::meter::Stage;
use crate::model::{Layer, Model, Params};
use crate::number::{Rational, sum};
use crate::task::{Context, Task, cayley};

/// A task with more states than this gets no context that needs its exact μ, unless the claim asks.
const SAMPLED_STATES: usize = 16;
/// A claim that allows any context gets a `trajectory:N` of its own length only if that has at most this many paths.
const SAMPLED_PATHS: usize = 1_000;
/// One draft in this many is taken as it comes. Any other is drawn again while its task is degenerate.
const UNFILTERED_ONE_IN: usize = 8;
const REDRAWS: usize = 16;
/// A drawn depth past the start of this range is replaced by the depth at which a bound is sharp, if that is in it.
const SHARPENED_DEPTHS: Range<usize> = 24..129;

/// A task as a claim sees it.
#[derive(Clone)]
pub struct Seen {
    /// For a claim about control, the reward process on the state-action pairs.
    pub task: Task,
    /// The policy, if the claim asks for actions and there are several.
    policy: Option<DMatrix<Rational>>,
}

impl Trial {
    /// Decides the case of each draft in order, up to the first witness.
    pub fn sweep_drafts(
        &self,
        items: Range<usize>,
        stage: &Stage<'_>,
        draft: &(dyn Fn(usize) -> Draft + Sync),
    ) -> Result<Report, Failure> {
        self.sweep(items, stage, &|index| Ok(Box::new(std::iter::once(self.drawn(&draft(index))))))
    }

    /// Draft number `index` under `seed`. Nearly half of all drafts have γ = 0 or no reward, and few of those
    /// are kept.
    pub fn draft(&self, seed: u64, index: usize) -> Draft {
        let (ranges, rng) = (Ranges::of(&self.claim), &mut stream(seed, index));
        let redraws = if below(UNFILTERED_ONE_IN, rng) == 0 { 0 } else { REDRAWS };
        let mut draft = Draft::sample(ranges, rng);
        for _ in 0..redraws {
            if !self.chain(&draft).is_ok_and(|seen| seen.task.is_degenerate()) {
                break;
            }
            draft = Draft::sample(ranges, rng);
        }
        // A bound says little unless some cases are deep enough to make it sharp.
        if ranges.depths == Depths::Sharp && draft.depth > SHARPENED_DEPTHS.start {
            let sharp = self.chain(&draft).ok().and_then(|seen| sharp_depth(&seen.task));
            draft.depth = sharp.filter(|depth| SHARPENED_DEPTHS.contains(depth)).unwrap_or(draft.depth);
        }
        draft
    }

    /// The task that `draft` describes, unless its pairs are not as many as the user's parameters need.
    pub fn drawn_task(&self, draft: &Draft) -> Result<Result<Seen, Exclusion>> {
        let seen = self.chain(draft)?;
        if self.forced_states().is_some_and(|states| states != seen.task.states()) {
            return Ok(Err(Exclusion::Size));
        }
        Ok(Ok(Seen { task: self.with_features(self.with_query(seen.task, draft)?, draft)?, ..seen }))
    }

    /// The case that `draft` describes in full.
    pub fn drawn(&self, draft: &Draft) -> Result<Candidate, Failure> {
        // The user's per-layer parameters are meant for their own depth, which small drafts miss.
        let depth = match self.given_depth() {
            _ if self.keeps(Assumption::OneLayer) => 1,
            Some(layers) if draft.params_kind.get() == ParamsKind::Zero => draft.depth.min(layers),
            layers => layers.unwrap_or(draft.depth),
        };
        self.drawn_task(draft)?.map_or_else(|reason| Ok(Err(reason)), |seen| self.case(seen, depth, draft))
    }

    /// What the claim sees of `task`.
    pub fn seen(&self, task: Task) -> Result<Seen> {
        let scope = self.claim.scope;
        let policy =
            task.policy().filter(|policy| scope.sizes.actions.is_some() && policy.ncols() > 1).cloned();
        Ok(Seen { task: if scope.is_about_pairs() { task.on_pairs()? } else { task }, policy })
    }

    /// An enumerated task, with features and a query drawn for it where the claim allows any.
    pub fn varied(&self, seen: Seen, draft: &Draft) -> Result<Seen> {
        if self.keeps(Assumption::OrthogonalFeatures) {
            return Ok(seen);
        }
        Ok(Seen { task: self.with_features(self.with_query(seen.task, draft)?, draft)?, ..seen })
    }

    /// The case of a task at `depth`, with the context and θ drawn.
    pub fn case(
        &self,
        Seen { task, policy }: Seen,
        depth: usize,
        draft: &Draft,
    ) -> Result<Candidate, Failure> {
        let params = match &self.given {
            Some(given) => Some(given.clone().with_discount(&task.discount).fitted(task.dimension(), depth)?),
            None => self.params(&task, depth, draft)?,
        };
        let Some(params) = params else { return Ok(Err(Exclusion::Singular)) };
        let (draws, symmetry) = (Draws::new(draft.numbers.clone()), self.symmetry());
        let context = self.context(&task, params.model(), draft);
        let mut case = Case { task, context, params, depth, draws, symmetry, policy };
        if let Some(model) = self.claim.model.as_ref().filter(|_| self.given.is_none()) {
            case.params = model(&case).map_err(|failure| failure.on(&case))?;
            case.context = self.context(&case.task, case.params.model(), draft);
        }
        Ok(self.admits(&case).map(|()| case))
    }

    /// The chain, which for a claim about control is that of an MDP's state-action pairs.
    fn chain(&self, draft: &Draft) -> Result<Seen> {
        let scope = self.claim.scope;
        let actions = if scope.is_about_pairs() { draft.actions } else { 1 };
        let states = match (self.forced_states(), scope.sizes.actions) {
            (None, Some(_)) => draft.states,
            (pairs, _) => pairs.unwrap_or(draft.states).div_ceil(actions),
        };
        let (discount, kind) = (pick(DISCOUNTS, draft.discount), draft.chain_kind.get());
        let episodic =
            kind == ChainKind::Episodic || (self.keeps(Assumption::ZeroTail) && !discount.is_zero());
        let transitions = |action: usize| {
            let drawn =
                |from: usize, to: usize| cell(&draft.flow, draft.ranges.width, from * actions + action, to);
            distributions(states, states, &|from, to| match kind {
                _ if episodic && to <= from => 0,
                _ if episodic => drawn(from, to).max(usize::from(to == from + 1)),
                ChainKind::Cycle => usize::from(to == (from + 1 + action) % states),
                _ => drawn(from, to),
            })
        };
        let weight = |state, action| cell(&draft.policy, draft.ranges.actions.most, state, action);
        let (transitions, no_rewards) =
            ((0..actions).map(transitions).collect(), DMatrix::zeros(states, actions));
        let policy = distributions(states, actions, &weight);
        let unrewarded = Task::from_mdp(discount.clone(), transitions, no_rewards, &policy)?.on_pairs()?;
        // An episode must end, and without a discount so must every reward.
        let ended =
            if episodic || discount.is_one() { unrewarded.closed_classes().concat() } else { Vec::new() };
        let reward = |state: usize| {
            if ended.contains(&state) {
                Rational::zero()
            } else {
                pick(REWARDS, cell(&draft.rewards, 1, state, 0))
            }
        };
        let task = Task::new(discount, unrewarded.transitions, (0..states * actions).map(reward).collect())?;
        Ok(Seen { task, policy: Some(policy).filter(|_| scope.sizes.actions.is_some() && actions > 1) })
    }

    fn with_query(&self, task: Task, draft: &Draft) -> Result<Task> {
        let query = match draft.query_kind.get() {
            kind if kind == QueryKind::Stationary || self.keeps(Assumption::StationaryQuery) => {
                task.stationary_on(&task.closed_classes())
            }
            QueryKind::Uniform => return Ok(task.with_uniform_query()),
            _ => distributions(1, task.states(), &|_, state| cell(&draft.query, 1, state, 0))
                .as_slice()
                .to_vec(),
        };
        task.with_query(query)
    }

    fn with_features(&self, task: Task, draft: &Draft) -> Result<Task> {
        let (states, fixed) = (task.states(), self.forced_dimension());
        let entry =
            |row: usize, column: usize| pick(ENTRIES, cell(&draft.features, draft.ranges.width, row, column));
        // With few features, the images of a task under a symmetry are few enough to list.
        let square_fits = fixed.is_none_or(|dimension| dimension == states)
            && self.claim.scope.sizes.features.is_none_or(|span| span.contains(states))
            && !(self.symmetry().is_some() && states > 2);
        let kind = match draft.feature_kind.get() {
            FeatureKind::General if self.keeps(Assumption::OrthogonalFeatures) => FeatureKind::Orthogonal,
            kind if square_fits || self.keeps(Assumption::OrthogonalFeatures) => kind,
            _ => FeatureKind::General,
        };
        task.with_features(match kind {
            FeatureKind::OneHot => DMatrix::identity(states, states),
            // The Cayley transform gives rotations only, so a column may change its sign.
            FeatureKind::Orthogonal => cayley(states, entry).map_with_location(|_, column, value| {
                if entry(column, column) < Rational::zero() { -value } else { value }
            }),
            FeatureKind::General => DMatrix::from_fn(states, fixed.unwrap_or(draft.dimension), entry),
        })
    }

    fn context(&self, task: &Task, model: &Model, draft: &Draft) -> Context {
        let (scope, states) = (self.claim.scope, task.states());
        // Sampled trajectories multiply the cost of a case, so they are short where it is large.
        let is_large = scope.is_costly || scope.is_about_pairs() || self.symmetry().is_some();
        let longest = if is_large { 1 } else { 6_usize.saturating_sub(states).max(1) };
        let length = if scope.sizes.length.is_some() { draft.length } else { draft.length.min(longest) };
        let has_few_paths = states.saturating_pow(length as u32 + 1) <= SAMPLED_PATHS;
        let needs_path = self.keeps(Assumption::PathContext) || model.check_context(&Context::Model).is_err();
        let path = || Context::Path(walk(task, &draft.path[..=draft.length]));
        match draft.context_kind.get() {
            _ if self.keeps(Assumption::ModelContext) => Context::Model,
            _ if self.keeps(Assumption::InfiniteTrajectory) => Context::InfiniteTrajectory,
            _ if self.keeps(Assumption::SampledTrajectory) => Context::Trajectory(length),
            _ if needs_path => path(),
            ContextKind::Model => Context::Model,
            ContextKind::InfiniteTrajectory if states <= SAMPLED_STATES => Context::InfiniteTrajectory,
            ContextKind::Trajectory if states <= SAMPLED_STATES && has_few_paths => {
                Context::Trajectory(length)
            }
            _ => path(),
        }
    }

    /// Parameters from the claim's subject; `None` if they need the inverse of a singular matrix.
    fn params(&self, task: &Task, depth: usize, draft: &Draft) -> Result<Option<Params>> {
        let (subject, dimension, kind) =
            (self.claim.scope.subject, task.dimension(), draft.params_kind.get());
        let is_plain =
            self.keeps(Assumption::UnitStep) || matches!(kind, ParamsKind::Zero | ParamsKind::Unit);
        let stepped = |step: Rational| {
            subject.algorithm().layer(&DMatrix::from_diagonal_element(dimension, dimension, step))
        };
        // With a `shift` of 1, the simplest entry is 1 and not 0.
        let drawn = |size: usize, number: usize, shift: usize| {
            DMatrix::from_fn(size, size, |row, column| {
                pick(ENTRIES, (cell(&draft.entries, 9, 9 * number + row, column) + shift) % ENTRIES.len())
            })
        };
        let dense = |layer: usize, shift: usize| {
            let size = Model::standard().layout().size(dimension);
            Layer { p: drawn(size, 2 * layer, shift), q: drawn(size, 2 * layer + 1, shift) }
        };
        let looped = |layer: Layer| Params::looped(layer);
        let layers = if kind == ParamsKind::PerLayer { depth } else { 1 };
        let general = |layer: &dyn Fn(usize) -> Layer| {
            Params::of_model(
                Model::standard(),
                (0..layers).map(layer).collect(),
                kind != ParamsKind::PerLayer,
            )
        };
        let params = match subject {
            Subject::FixedPoint => return fixed_point_layer(task)?.map(looped).transpose(),
            Subject::UnitSoftmaxTd => Stepped::SoftmaxTd.looped(task, &[1.into(), 0.into()]),
            Subject::Stepped(construction) => {
                let step = |index: usize| {
                    if is_plain { 1.into() } else { pick(STEPS, cell(&draft.entries, 1, index, 0)) }
                };
                let layer = |layer: usize| construction.looped(task, &[step(2 * layer), step(2 * layer + 1)]);
                let each: Vec<Params> = (0..layers).map(layer).collect::<Result<_>>()?;
                let heads = each.iter().flat_map(|one| one.layers.iter().cloned()).collect();
                Params::of_model(each[0].model().clone(), heads, kind != ParamsKind::PerLayer)
            }
            Subject::Shaped(shape) => general(&|layer| shape.part(&dense(layer, 1), &Rational::zero())),
            Subject::Any if kind == ParamsKind::Zero => looped(Layer::zero(dimension)),
            Subject::Any if !is_plain => general(&|layer| dense(layer, 0)),
            _ if self.without.contains(&Assumption::UnitStep) => looped(stepped(pick(STEPS, draft.step))),
            _ if is_plain || subject == Subject::Own => looped(stepped(Rational::one())),
            _ => general(&|layer| subject.algorithm().layer(&drawn(dimension, layer, 0))),
        }?;
        Ok(Some(match subject {
            Subject::TdLambda => params.with_model(Model::td_lambda(pick(LAMBDAS, draft.lambda))?)?,
            Subject::AverageReward => Params::average_reward(params.layers, params.looped)?,
            _ => params,
        }))
    }
}

/// A trajectory that the chain can take: the first choice picks a state, and each other a successor.
fn walk(task: &Task, choices: &[usize]) -> Vec<usize> {
    choices.iter().fold(Vec::new(), |mut path, choice| {
        let can_follow =
            |to: &usize| path.last().is_none_or(|&from| !task.transitions[(from, *to)].is_zero());
        let options: Vec<usize> = (0..task.states()).filter(can_follow).collect();
        path.push(options[choice % options.len()]);
        path
    })
}

/// A distribution in each row, in proportion to `weight`. A row of zeros stays where it is, if it can.
fn distributions(rows: usize, columns: usize, weight: &dyn Fn(usize, usize) -> usize) -> DMatrix<Rational> {
    let mut matrix =
        DMatrix::from_fn(rows, columns, |row, column| Rational::from(weight(row, column) as i64));
    for (index, mut row) in matrix.row_iter_mut().enumerate() {
        if row.iter().all(Zero::is_zero) {
            row[index.min(columns - 1)] = Rational::one();
        }
        let total = sum(row.iter());
        row.apply(|weight| *weight = weight.clone() / total.clone());
    }
    matrix
}
