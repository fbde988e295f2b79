//! The parameters that a claim speaks of.

use num_traits::{One, Zero};

use super::Case;
use super::shape::Shape;
use crate::error::Result;
use crate::model::{Activation, Algorithm, Construction, Layer, Model, Params, fixed_point_preconditioner};
use crate::number::{Rational, Ring};
use crate::task::Task;

/// A set of parameters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Subject {
    /// θ^TD(C), with any C in each layer.
    Td,
    OneLayer,
    ResidualGradient,
    TdLambda,
    AverageReward,
    /// θ^TD(C) with the task's own C = (Φᵀdiag(μ)(I − γT)Φ)⁻¹.
    FixedPoint,
    /// A construction with a layout of its own, and any steps in each layer.
    Stepped(Stepped),
    /// `softmax-td` with α = 1.
    UnitSoftmaxTd,
    Shaped(Shape),
    /// Any θ of a model that estimates values.
    Any,
    /// That of a user's claim: what its own model makes, or else plain θ^TD.
    #[default]
    Own,
}

/// A construction whose steps α and β are numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stepped {
    Sarsa,
    ActorCritic,
    SoftmaxTd,
}

impl Stepped {
    fn construction(self, [step, actor_step]: &[Rational; 2], discount: &Rational) -> Result<Construction> {
        match self {
            Self::Sarsa => format!("sarsa:step={step}"),
            Self::ActorCritic => format!("actor-critic:step={step},actor-step={actor_step}"),
            Self::SoftmaxTd => format!("softmax-td:step={step},gamma={discount}"),
        }
        .parse()
    }

    /// The looped parameters for `task`, with the steps α and β.
    pub fn looped(self, task: &Task, steps: &[Rational; 2]) -> Result<Params> {
        self.construction(steps, &task.discount)?.build(task.dimension(), 1)
    }

    fn model(self) -> Model {
        let one = Rational::one();
        self.construction(&[one.clone(), one.clone()], &one).expect("it is built in").model().clone()
    }

    /// The α and β that a layer of this model holds, at any scale that the model allows.
    pub fn steps(self, params: &Params, layer: usize) -> Result<[Rational; 2]> {
        let Layer { p, q } = &params.heads(layer)[0];
        let first = |block: &str| {
            Ok::<_, crate::Error>(params.model().layout().rows(block, params.dimension())?.start)
        };
        let step = |row: &str, column: &str| {
            Ok::<_, crate::Error>(
                p[(first(row)?, first(column)?)].times(&q[(first("reward")?, first("one")?)]),
            )
        };
        Ok(match self {
            Self::Sarsa => [step("w", "phi")?, Rational::zero()],
            Self::ActorCritic => [step("w", "phi")?, step("lambda", "score")?],
            // A θ that does not read the rewards outputs 0, and should not pass for a step of 0.
            Self::SoftmaxTd => {
                let [reward, target] = ["reward", "target"]
                    .map(|read| Ok::<_, crate::Error>(&p[(first("value")?, first(read)?)]));
                [if reward.clone()?.is_zero() { target } else { reward }?.clone(), Rational::zero()]
            }
        })
    }
}

impl Subject {
    /// The blocks of Q that the construction fills.
    pub fn algorithm(self) -> Algorithm {
        match self {
            Self::OneLayer => Algorithm::OneLayer,
            Self::ResidualGradient => Algorithm::ResidualGradient,
            _ => Algorithm::Td,
        }
    }

    /// Whether the states of its tasks are state-action pairs.
    pub fn is_about_pairs(self) -> bool {
        matches!(self, Self::Stepped(Stepped::Sarsa | Stepped::ActorCritic))
    }

    /// Whether `model` has the rows, heads and masks of this subject, whatever its activations.
    pub fn has_the_heads_of(self, model: &Model) -> bool {
        let linear = |model: &Model| model.with_activation(Activation::Linear);
        match self {
            Self::Own => true,
            Self::Any => model.check_outputs_value().is_ok(),
            Self::TdLambda => model.lambda().is_some(),
            Self::AverageReward => model.is_average_reward(),
            Self::Stepped(stepped) => linear(model) == linear(&stepped.model()),
            Self::UnitSoftmaxTd => Self::Stepped(Stepped::SoftmaxTd).has_the_heads_of(model),
            _ => model.is_standard() || linear(model).is_standard(),
        }
    }

    /// Whether the parameters of `case` belong to the set.
    pub fn recognises(self, case: &Case) -> bool {
        let (params, task) = (&case.params, &case.task);
        let every_layer = |is_member: &dyn Fn(&Layer) -> bool| {
            params.model().is_linear() && params.layers.iter().all(is_member)
        };
        self.has_the_heads_of(params.model())
            && match self {
                Self::Any | Self::Own => true,
                Self::Stepped(stepped) => (0..params.depth().unwrap_or(1)).all(|layer| {
                    let own = stepped.steps(params, layer).and_then(|steps| stepped.looped(task, &steps));
                    own.is_ok_and(|own| own.model() == params.model() && own.layers == params.heads(layer))
                }),
                Self::UnitSoftmaxTd => {
                    Stepped::SoftmaxTd.looped(task, &[1.into(), 0.into()]).as_ref() == Ok(params)
                }
                Self::AverageReward => {
                    let is_td = |layer: &Layer| *layer == Algorithm::Td.layer(&layer.preconditioner());
                    params.model().is_linear()
                        && params.short_form().is_some_and(|short| short.layers.iter().all(is_td))
                }
                Self::Shaped(shape) => every_layer(&|layer| *layer == shape.part(layer, &Rational::zero())),
                Self::FixedPoint => {
                    fixed_point_layer(task).is_ok_and(|own| every_layer(&|layer| Some(layer) == own.as_ref()))
                }
                _ => every_layer(&|layer| *layer == self.algorithm().layer(&layer.preconditioner())),
            }
    }

    pub fn description(self) -> &'static str {
        match self {
            Self::Td => "θ^TD(C)",
            Self::OneLayer => "the one-layer construction",
            Self::ResidualGradient => "the residual-gradient construction",
            Self::TdLambda => "the TD(λ) construction",
            Self::AverageReward => "the average-reward construction",
            Self::FixedPoint => "θ^TD with C = (Φᵀdiag(μ)(I − γT)Φ)⁻¹",
            Self::Stepped(Stepped::Sarsa) => "the SARSA construction",
            Self::Stepped(Stepped::ActorCritic) => "the actor-critic construction",
            Self::Stepped(Stepped::SoftmaxTd) | Self::UnitSoftmaxTd => "the softmax-TD construction",
            Self::Shaped(_) => "one head on the standard layout",
            Self::Any => "a model that estimates values",
            Self::Own => "its own model",
        }
    }
}

/// The layer of θ^TD with the task's own C, if that inverse exists.
pub fn fixed_point_layer(task: &Task) -> Result<Option<Layer>> {
    Ok(fixed_point_preconditioner(&task.clone().solve()?).map(|matrix| Algorithm::Td.layer(&matrix)))
}
