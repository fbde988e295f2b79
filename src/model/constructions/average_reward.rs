//! Average-reward TD: no γ, an extra memory row, and two heads that write to it.

use nalgebra::DMatrix;

use crate::error::Result;
use crate::model::Content::{Features, NextFeatures, Reward, Zero};
use crate::model::table::{Matrix, Unit};
use crate::model::{Activation, Block, Head, Layer, Layout, Mask, Meaning, Model, Output, Params, Table};
use crate::number::{Rational, Ring};
use crate::settings::Settings;

pub(super) fn table(step: Rational, _: &mut Settings<'_>) -> Result<Table> {
    // Both heads score as θ^TD does. The first offers the rewards, and the second the memory.
    let head = |table: Table, offered: &str| {
        table
            .p("memory", offered, 1)
            .with(Matrix::Q, "phi", "phi", step.negated(), Unit::Preconditioner)
            .with(Matrix::Q, "phi", "next", step.clone(), Unit::Preconditioner)
    };
    Ok(head(head(Table::new(Model::average_reward()), "reward").head(1), "memory"))
}

impl Model {
    /// Whether it is the model of the average-reward construction, whatever its activations.
    pub(crate) fn is_average_reward(&self) -> bool {
        self.with_activation(Activation::Linear) == Self::average_reward()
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
        layout.and_then(|layout| Self::new(layout, heads)).expect("the model is well formed")
    }
}

impl<T: Ring> Params<T> {
    /// Average-reward parameters from their short form: one P and Q of the standard layout for each layer,
    /// from which both heads are made.
    pub(crate) fn average_reward(layers: Vec<Layer<T>>, looped: bool) -> Result<Self> {
        let short = Self::of_model(Model::standard(), layers, looped)?;
        Self::of_model(Model::average_reward(), short.layers.iter().flat_map(both_heads).collect(), looped)
    }

    /// The parameters of the standard model that [`average_reward`](Self::average_reward) makes these from,
    /// if there are any.
    pub(crate) fn short_form(&self) -> Option<Self> {
        let shortened = |heads: &[Layer<T>]| {
            let (Layer { mut p, q }, memory) = (heads[0].clone(), heads[0].p.nrows() - 1);
            p.swap_rows(memory - 1, memory);
            let [p, q] = [p, q].map(|matrix| matrix.resize(memory, memory, T::zero()));
            Some(Layer { p, q }).filter(|short| both_heads(short) == heads)
        };
        let pairs = self.model.is_average_reward().then(|| self.layers.chunks(2))?;
        Self::of_model(Model::standard(), pairs.map(shortened).collect::<Option<_>>()?, self.looped).ok()
    }
}

/// The first head is P, with the row that it would have written to the rewards moved to the memory. The
/// second reads the memory through P's corner. They share Q.
fn both_heads<T: Ring>(Layer { p, q }: &Layer<T>) -> [Layer<T>; 2] {
    let (reward, memory, size) = (p.nrows() - 1, p.nrows(), p.nrows() + 1);
    let [mut from_rewards, q] = [p, q].map(|matrix| matrix.clone().resize(size, size, T::zero()));
    from_rewards.swap_rows(reward, memory);
    let mut from_memory = DMatrix::zeros(size, size);
    from_memory[(memory, memory)] = p[(reward, reward)].clone();
    [Layer { p: from_rewards, q: q.clone() }, Layer { p: from_memory, q }]
}

#[cfg(test)]
mod tests {
    use crate::{Construction, Params};

    #[test]
    fn the_construction_has_the_short_form_of_td_and_other_heads_have_none() {
        let named = |name: &str| {
            format!("{name}:step=2,scale=3,per-layer").parse::<Construction>().unwrap().build(2, 2).unwrap()
        };
        let (mut params, td) = (named("average-reward"), named("td"));
        assert_eq!(Params::average_reward(td.layers.clone(), false).unwrap(), params);
        assert_eq!((params.short_form(), td.short_form()), (Some(td), None));
        params.layers[3].q[(0, 0)] = 7.into();
        assert_eq!(params.short_form(), None);
    }
}
