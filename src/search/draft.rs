//! A draft is a list of small choices from which any claim's case can be built.
//!
//! In every choice a lower number is simpler, and every draft builds a valid task. So shrinking
//! only has to lower numbers. Matrices are drawn at full size and cropped, so that dropping a state
//! leaves the rest of the case as it was.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use rand::RngExt;

use crate::claim::Depths;
use crate::number::Rational;
use crate::task::seeded;

/// The most states that a drawn task has, unless the user's parameters need more.
pub const STATES: usize = 4;
/// The most general features that a drawn task has, likewise.
pub const FEATURES: usize = 3;

type Table = [(i64, i64)];

/// ½ comes before 0, as a witness at γ = 0 says less about TD.
pub const DISCOUNTS: &Table =
    &[(1, 2), (0, 1), (1, 3), (2, 3), (1, 4), (3, 4), (9, 10), (99, 100), (999, 1000), (1, 1)];
pub const REWARDS: &Table =
    &[(0, 1), (1, 1), (-1, 1), (2, 1), (-2, 1), (1, 2), (-1, 3), (5, 1), (1, 100), (-100, 1), (1000, 1)];
pub const ENTRIES: &Table = &[(0, 1), (1, 1), (-1, 1), (2, 1), (1, 2), (-1, 2), (-2, 1), (3, 1), (1, 3)];
/// Steps α and scales c.
pub const FACTORS: &Table = &[(2, 1), (1, 2), (-1, 1), (3, 1), (1, 3), (3, 2), (9, 10), (11, 10), (-1, 10)];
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

/// The choices behind one case.
#[derive(Clone, Debug)]
pub struct Draft {
    pub states: usize,
    pub depth: usize,
    /// The number of features, if they are general.
    pub dimension: usize,
    pub discount: usize,
    /// 0 as drawn, 1 episodic, 2 one cycle.
    pub chain: usize,
    /// Each row's transition weights. A row of zeros is absorbing.
    pub flow: Vec<usize>,
    pub rewards: Vec<usize>,
    /// 0 one-hot, 1 orthogonal, more general.
    pub feature_kind: usize,
    pub features: Vec<usize>,
    /// 0 uniform, 1 stationary, 2 by the weights.
    pub query_kind: usize,
    pub query: Vec<usize>,
    /// 0 `model`, 1 `trajectory:inf`, 2 `trajectory:N`, 3 a path.
    pub context_kind: usize,
    pub length: usize,
    pub path: Vec<usize>,
    /// 0 zero, 1 θ^TD, 2 looped, 3 per-layer.
    pub params_kind: usize,
    pub entries: Vec<usize>,
    pub factor: usize,
    pub lambda: usize,
}

/// Choices from `0..count`, about a third of them 0: zeros make the edges of the space.
fn sparse(count: usize, length: usize) -> impl Strategy<Value = Vec<usize>> {
    vec((0..count + count / 2).prop_map(move |choice| choice.saturating_sub(count / 2)), length)
}

impl Draft {
    /// All drafts, with depths that suit a claim.
    pub fn strategy(depths: Depths) -> impl Strategy<Value = Self> {
        let depth = match depths {
            Depths::Shallow => (1..=3usize).boxed(),
            Depths::Two => Just(2).boxed(),
            Depths::Moderate => prop_oneof![4 => 1..=5usize, 1 => 6..=16usize].boxed(),
            Depths::Sharp => prop_oneof![6 => 1..=8usize, 3 => 9..=32usize, 1 => 33..=96usize].boxed(),
        };
        let chain = prop_oneof![6 => Just(0), 2 => Just(1), 1 => Just(2)];
        let sizes = (1..=STATES, depth, 1..=FEATURES);
        let process = (0..DISCOUNTS.len(), chain, sparse(4, STATES * STATES), sparse(REWARDS.len(), STATES));
        let view = (0..4usize, sparse(ENTRIES.len(), STATES * STATES), 0..3usize, sparse(3, STATES));
        let context = (0..4usize, 1..=4usize, vec(0..STATES * 3, 5));
        let theta = (0..4usize, sparse(ENTRIES.len(), 101), 0..FACTORS.len(), 0..LAMBDAS.len());
        (sizes, process, view, context, theta).prop_map(|(sizes, process, view, context, theta)| {
            let ((states, depth, dimension), (discount, chain, flow, rewards)) = (sizes, process);
            let ((feature_kind, features, query_kind, query), (context_kind, length, path)) = (view, context);
            let (params_kind, entries, factor, lambda) = theta;
            Self {
                states,
                depth,
                dimension,
                discount,
                chain,
                flow,
                rewards,
                feature_kind,
                features,
                query_kind,
                query,
                context_kind,
                length,
                path,
                params_kind,
                entries,
                factor,
                lambda,
            }
        })
    }

    /// Draft number `index` under `seed`.
    pub fn sample(depths: Depths, seed: u64, index: usize) -> Self {
        let key: [u8; 32] = seeded(seed, index).random();
        let mut runner =
            TestRunner::new_with_rng(Config::default(), TestRng::from_seed(RngAlgorithm::ChaCha, &key));
        Self::strategy(depths).new_tree(&mut runner).expect("the strategy rejects nothing").current()
    }

    /// Every choice with its least value, those that matter most to a reader first.
    pub fn choices(&mut self) -> impl Iterator<Item = (&mut usize, usize)> {
        let sizes = [&mut self.states, &mut self.depth, &mut self.dimension, &mut self.length];
        let kinds = [
            &mut self.feature_kind,
            &mut self.context_kind,
            &mut self.params_kind,
            &mut self.query_kind,
            &mut self.chain,
        ];
        let numbers = [&mut self.discount, &mut self.factor, &mut self.lambda];
        let lists = [
            &mut self.rewards,
            &mut self.flow,
            &mut self.features,
            &mut self.query,
            &mut self.path,
            &mut self.entries,
        ];
        let rest = kinds.into_iter().chain(numbers).chain(lists.into_iter().flatten());
        sizes.into_iter().map(|size| (size, 1)).chain(rest.map(|choice| (choice, 0)))
    }
}
