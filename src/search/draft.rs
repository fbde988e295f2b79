//! A draft is a list of small choices from which any claim's case can be built.
//!
//! In every choice a lower number is simpler, and every draft builds a valid task. So shrinking
//! only has to lower numbers. Matrices are drawn at full size and cropped, so that dropping a state
//! leaves the rest of the case as it was.

use rand::Rng;
use rand_chacha::ChaCha8Rng;

use crate::claim::{Assumption, Depths, DrawSeed, Proposition, Sizes, Span, below};
use crate::number::Rational;
use crate::task::seeded;

/// The sizes that are drawn unless the claim, or the size of the user's parameters, calls for others.
const STATES: Span = Span::new(1, 4);
const STATES_OF_AN_MDP: Span = Span::new(1, 3);
const GENERAL_FEATURES: Span = Span::new(1, 3);
const ACTIONS: Span = Span::new(1, 2);
const TRANSITIONS: Span = Span::new(1, 4);
/// Keeps drafts apart from the tasks that a family draws under the same seed.
const DRAFT_SEEDS: u64 = 0x6472_6166_7473;

type Table = [(i64, i64)];

/// ½ comes before 0, as a witness at γ = 0 says less about TD.
pub const DISCOUNTS: &Table =
    &[(1, 2), (0, 1), (1, 3), (2, 3), (1, 4), (3, 4), (9, 10), (99, 100), (999, 1000), (1, 1)];
pub const REWARDS: &Table =
    &[(0, 1), (1, 1), (-1, 1), (2, 1), (-2, 1), (1, 2), (-1, 3), (5, 1), (1, 100), (-100, 1), (1000, 1)];
pub const ENTRIES: &Table = &[(0, 1), (1, 1), (-1, 1), (2, 1), (1, 2), (-1, 2), (-2, 1), (3, 1), (1, 3)];
pub const STEPS: &Table = &[(2, 1), (1, 2), (-1, 1), (3, 1), (1, 3), (3, 2), (9, 10), (11, 10), (-1, 10)];
pub const LAMBDAS: &Table = &[(1, 2), (0, 1), (1, 1), (1, 3), (9, 10)];

/// The fraction that `choice` picks from `table`.
pub fn pick(table: &Table, choice: usize) -> Rational {
    let (numerator, denominator) = table[choice];
    Rational::new(numerator, denominator)
}

/// Entry (`row`, `column`) of a matrix of choices with `width` columns, repeated to any size.
pub fn cell(choices: &[usize], width: usize, row: usize, column: usize) -> usize {
    choices[(row * width + column + column / width + row * width / choices.len()) % choices.len()]
}

/// One of some options, which are listed simplest first. One that is listed twice is twice as likely.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OneOf<T: 'static> {
    options: &'static [T],
    rank: usize,
}

impl<T: Copy> OneOf<T> {
    fn draw(options: &'static [T], rng: &mut ChaCha8Rng) -> Self {
        Self { options, rank: below(options.len(), rng) }
    }

    pub fn get(&self) -> T {
        self.options[self.rank]
    }

    /// The last option.
    pub fn most_general(&self) -> Self {
        Self { options: self.options, rank: self.options.len() - 1 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChainKind {
    /// By the weights of `flow`.
    Free,
    Episodic,
    Cycle,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FeatureKind {
    OneHot,
    Orthogonal,
    General,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum QueryKind {
    Uniform,
    Stationary,
    /// By the weights of `query`.
    Weighted,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ContextKind {
    Model,
    InfiniteTrajectory,
    Trajectory,
    Path,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParamsKind {
    /// θ = 0 where the claim allows it, and otherwise as `Unit`.
    Zero,
    /// The construction with a unit step.
    Unit,
    Looped,
    PerLayer,
}

/// The sizes between which the cases of one claim are drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ranges {
    pub depths: Depths,
    pub states: Span,
    pub features: Span,
    pub actions: Span,
    pub length: Span,
    /// The rows and columns of the matrices of choices, which the largest task needs.
    pub width: usize,
}

impl Ranges {
    pub fn of(claim: &Proposition) -> Self {
        let Sizes { states, features, actions, length } = claim.scope.sizes;
        // Orthogonal features are as many as the states.
        let as_features = features.filter(|_| claim.assumptions.contains(&Assumption::OrthogonalFeatures));
        let states = match actions {
            Some(_) => states.unwrap_or(STATES_OF_AN_MDP),
            None => states.or(as_features).unwrap_or(STATES),
        };
        let (pairs, features) =
            (states.most * actions.map_or(1, |span| span.most), features.unwrap_or(GENERAL_FEATURES));
        Self {
            depths: claim.scope.depths,
            states,
            features,
            actions: actions.unwrap_or(ACTIONS),
            length: length.unwrap_or(TRANSITIONS),
            width: pairs.max(features.most).max(STATES.most),
        }
    }
}

/// The choices behind one case.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Draft {
    pub ranges: Ranges,
    pub states: usize,
    pub depth: usize,
    /// The number of features, if they are general.
    pub dimension: usize,
    pub discount: usize,
    pub chain_kind: OneOf<ChainKind>,
    /// Each row's transition weights. A row of zeros is absorbing.
    pub flow: Vec<usize>,
    pub rewards: Vec<usize>,
    /// The number of actions, and each one's weight in each state, for claims about control.
    pub actions: usize,
    pub policy: Vec<usize>,
    pub feature_kind: OneOf<FeatureKind>,
    pub features: Vec<usize>,
    pub query_kind: OneOf<QueryKind>,
    pub query: Vec<usize>,
    pub context_kind: OneOf<ContextKind>,
    pub length: usize,
    pub path: Vec<usize>,
    pub params_kind: OneOf<ParamsKind>,
    pub entries: Vec<usize>,
    pub step: usize,
    pub lambda: usize,
    /// The numbers that the claim asks for itself.
    pub numbers: DrawSeed,
}

/// The stream from which draft number `index` under `seed` is drawn.
pub fn stream(seed: u64, index: usize) -> ChaCha8Rng {
    seeded(seed ^ DRAFT_SEEDS, index)
}

fn within(Span { least, most }: Span, rng: &mut ChaCha8Rng) -> usize {
    least + below(most - least + 1, rng)
}

/// Choices from `0..count`, about a third of them 0: zeros make the edges of the space.
fn sparse(count: usize, length: usize, rng: &mut ChaCha8Rng) -> Vec<usize> {
    (0..length).map(|_| below(count + count / 2, rng).saturating_sub(count / 2)).collect()
}

impl Draft {
    pub fn sample(ranges: Ranges, rng: &mut ChaCha8Rng) -> Self {
        use ChainKind::{Cycle, Episodic, Free};
        use ContextKind::{InfiniteTrajectory, Model, Path, Trajectory};
        use FeatureKind::{General, OneHot, Orthogonal};
        use ParamsKind::{Looped, PerLayer, Unit, Zero};

        let Ranges { depths, states, features, actions, length, width } = ranges;
        let (least, most) = match (depths, below(10, rng)) {
            (Depths::Stated(Span { least, most }), _) => (least, most),
            (Depths::Shallow, _) => (1, 3),
            (Depths::Moderate, ..8) => (1, 5),
            (Depths::Moderate, _) => (6, 16),
            (Depths::Sharp, ..6) => (1, 8),
            (Depths::Sharp, ..9) => (9, 32),
            (Depths::Sharp, _) => (33, 96),
        };
        Self {
            ranges,
            states: within(states, rng),
            depth: within(Span::new(least, most), rng),
            dimension: within(features, rng),
            discount: below(DISCOUNTS.len(), rng),
            chain_kind: OneOf::draw(&[Free, Free, Free, Free, Free, Free, Episodic, Episodic, Cycle], rng),
            flow: sparse(4, width * width, rng),
            rewards: sparse(REWARDS.len(), width, rng),
            // The most actions are twice as likely as any other number.
            actions: within(Span { most: actions.most + 1, ..actions }, rng).min(actions.most),
            policy: sparse(3, width * actions.most, rng),
            feature_kind: OneOf::draw(&[OneHot, Orthogonal, General, General], rng),
            features: sparse(ENTRIES.len(), width * width, rng),
            query_kind: OneOf::draw(&[QueryKind::Uniform, QueryKind::Stationary, QueryKind::Weighted], rng),
            query: sparse(3, width, rng),
            context_kind: OneOf::draw(&[Model, InfiniteTrajectory, Trajectory, Path], rng),
            length: within(length, rng),
            path: (0..=length.most).map(|_| below(width * 3, rng)).collect(),
            params_kind: OneOf::draw(&[Zero, Unit, Looped, PerLayer], rng),
            entries: sparse(ENTRIES.len(), 101, rng),
            step: below(STEPS.len(), rng),
            lambda: below(LAMBDAS.len(), rng),
            numbers: DrawSeed { key: rng.next_u64(), ..DrawSeed::default() },
        }
    }

    /// Every choice with its least value, but for the depth and the claim's own numbers. Those that matter most
    /// to a reader come first.
    pub fn choices(&mut self) -> impl Iterator<Item = (&mut usize, usize)> {
        let sizes = [
            (&mut self.states, self.ranges.states.least),
            (&mut self.dimension, self.ranges.features.least),
            (&mut self.length, self.ranges.length.least),
            (&mut self.actions, self.ranges.actions.least),
        ];
        let kinds = [
            &mut self.feature_kind.rank,
            &mut self.context_kind.rank,
            &mut self.params_kind.rank,
            &mut self.query_kind.rank,
            &mut self.chain_kind.rank,
        ];
        let numbers = [&mut self.discount, &mut self.step, &mut self.lambda];
        let lists = [
            &mut self.rewards,
            &mut self.flow,
            &mut self.policy,
            &mut self.features,
            &mut self.query,
            &mut self.path,
            &mut self.entries,
        ];
        let rest = kinds.into_iter().chain(numbers).chain(lists.into_iter().flatten());
        sizes.into_iter().chain(rest.map(|choice| (choice, 0)))
    }
}
