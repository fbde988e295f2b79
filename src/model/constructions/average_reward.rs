//! Average-reward TD: no γ, an extra memory row, and two heads that write to it.
//!
//! Its parameters are one P and Q of the standard layout, from which both heads are made. That is
//! the form in which they are stored, and in which [`Params::layers`] gives them.

use std::borrow::Cow;

use nalgebra::DMatrix;

use super::Algorithm;
use crate::error::Result;
use crate::model::Content::{Features, NextFeatures, Reward, Zero};
use crate::model::{Activation, Block, Head, Layer, Layout, Mask, Meaning, Model, Output, Params, Table};
use crate::number::{Rational, Ring};
use crate::settings::Settings;

pub(super) fn table(step: Rational, _: &mut Settings<'_>) -> Result<Table> {
    Ok(Algorithm::Td.table(Model::average_reward(), &step))
}

impl Model {
    /// Whether it is the model of the average-reward construction.
    pub(crate) fn is_average_reward(&self) -> bool {
        self.is_tied()
    }

    pub(crate) fn average_reward() -> Self {
        let blocks = vec![
            Block::vector("phi", Features, Features),
            Block::vector("next", NextFeatures, Zero),
            Block::scalar("reward", Reward, Zero),
            Block::scalar("memory", Zero, Zero),
        ];
        let heads = vec![Head::new(Mask::Centred, Activation::Linear), Head::default()];
        let layout = Layout::new(blocks, Output::new("memory", true, Meaning::DifferentialValue));
        layout.and_then(|layout| Self::new(layout, heads)).expect("the model is well formed").tied(true)
    }
}

impl<T: Ring> Params<T> {
    /// Average-reward parameters from the short form of older files: one P and Q of the standard layout
    /// for each layer, from which both heads are made.
    pub(crate) fn average_reward(layers: Vec<Layer<T>>, looped: bool) -> Result<Self> {
        Self::of_model(Model::average_reward(), layers, looped)
    }

    /// The parameters of the standard model that [`average_reward`](Self::average_reward) makes these from,
    /// if there are any.
    pub(crate) fn short_form(&self) -> Option<Self> {
        self.model.is_tied().then(|| Self { model: Model::standard(), ..self.clone() })
    }

    /// The same Transformer with a P and a Q for each head.
    pub(crate) fn untied(&self) -> Cow<'_, Self> {
        if !self.model.is_tied() {
            return Cow::Borrowed(self);
        }
        // The first head is P, with the row that it would have written to the rewards moved to the
        // memory. The second reads the memory through P's corner. They share Q.
        let heads = |Layer { p, q }: &Layer<T>| {
            let (reward, memory, size) = (p.nrows() - 1, p.nrows(), p.nrows() + 1);
            let [mut from_rewards, q] = [p, q].map(|matrix| matrix.clone().resize(size, size, T::zero()));
            from_rewards.swap_rows(reward, memory);
            let mut from_memory = DMatrix::zeros(size, size);
            from_memory[(memory, memory)] = p[(reward, reward)].clone();
            [Layer { p: from_rewards, q: q.clone() }, Layer { p: from_memory, q }]
        };
        let layers = self.layers.iter().flat_map(heads).collect();
        Cow::Owned(Self { layers, model: self.model.tied(false), ..self.clone() })
    }
}
