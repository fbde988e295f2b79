//! The question, and the starts that it asks for.

use std::collections::HashSet;
use std::sync::Arc;

use num_traits::{One, Zero};
use rand::RngExt;
use rand_distr::StandardNormal;
use rayon::prelude::*;
use serde::Deserialize;

use super::found::Equilibrium;
use super::outcome::{Followed, Outcome};
use crate::commands::{ParamsSpec, TasksSpec};
use crate::control::Control;
use crate::equilibrium::{Ends, Free, NAMING_DISTANCE, Setting, Space, Survey, Symmetry, Training, floats};
use crate::error::{Error, Result};
use crate::limits;
use crate::number::{Ball, Rational};
use crate::task::{Context, seeded};
use crate::update::Loss;

/// A figure of the flow shows the paths from this many starts at most.
const DRAWN_STARTS: usize = 64;

/// The question of where training ends.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Request {
    /// The mixture. Each task stands for all its relabellings under the [`symmetry`](Self::symmetry).
    #[serde(skip)]
    pub tasks: TasksSpec,
    /// The numbers of looped layers.
    #[serde(rename = "depth")]
    pub depths: Vec<usize>,
    /// The target of the update.
    pub loss: Loss,
    /// What the Transformer is shown.
    pub context: Context,
    /// The other tasks that each task stands for.
    pub symmetry: Symmetry,
    /// The entries that move, besides P's corner.
    pub free: Free,
    /// Where the flow starts, in place of θ^TD. It is first scaled so that P's corner is 1.
    #[serde(skip)]
    pub from: Option<ParamsSpec>,
    /// The number of random starts, which lie around [`from`](Self::from), or around Q = 0 without it.
    pub starts: Option<usize>,
    /// The standard deviation of each coordinate of a random start.
    pub scale: f64,
    /// The seed of the random starts.
    pub seed: u64,
}

/// It has no tasks and no depths yet.
impl Default for Request {
    fn default() -> Self {
        Self {
            tasks: TasksSpec::default(),
            depths: Vec::new(),
            loss: Loss::default(),
            context: Context::default(),
            symmetry: Symmetry::default(),
            free: Free::default(),
            from: None,
            starts: None,
            scale: 0.5,
            seed: 0,
        }
    }
}

impl Request {
    /// The end of the flow from θ^TD on `tasks`, at each of the `depths`.
    pub fn new(tasks: impl Into<TasksSpec>, depths: impl IntoIterator<Item = usize>) -> Self {
        let depths = depths.into_iter().take(limits::EQUILIBRIUM_STARTS + 1).collect();
        Self { tasks: tasks.into(), depths, ..Self::default() }
    }

    /// Follows the flow in floats, and proves what it can about each end in certified arithmetic.
    pub fn run(&self, control: &Control) -> Result<Outcome> {
        self.check()?;
        let mut seen = HashSet::new();
        let depths: Vec<_> = self.depths.iter().copied().filter(|&depth| seen.insert(depth)).collect();
        let (tasks, deepest) = (self.tasks.open(control)?, depths.iter().copied().fold(0, usize::max));
        let setting = Setting {
            loss: self.loss,
            context: self.context.clone(),
            free: self.free,
            symmetry: self.symmetry,
        };
        let training = Training::new(&*tasks, setting, deepest, control)?;
        let space = &training.space;
        let centre = match (&self.from, self.starts) {
            (Some(from), _) => given_start(from, space, control).map_err(|error| error.at("⟦from⟧"))?,
            (None, Some(_)) => vec![Rational::zero(); space.size()],
            (None, None) => space.td(),
        };
        training.admit::<Ball>(
            training.columns(),
            deepest,
            self.starts.is_none() && space.has_block_shape(&centre),
        )?;

        let starts = self.starts_around(floats(&centre));
        let stage = Survey::stage(control, starts.len() * depths.len());
        let at_depth = |&depth: &usize| {
            let survey = Survey::new(&training, depth, control);
            let may_name_a_zero = self.from.is_some() && self.starts.is_none();
            let ends = match may_name_a_zero.then(|| survey.named_by(&starts[0])).transpose()?.flatten() {
                Some(rest) => {
                    control.note(format!(
                        "at depth {depth}, ⟦from⟧ is within {NAMING_DISTANCE} of a zero, so that zero is certified and the flow is not followed"
                    ));
                    Ends { rests: vec![rest], ..Ends::default() }
                }
                None => survey.ends(&starts, &stage)?,
            };
            Equilibrium::all(&training, depth, ends, control)
        };
        let equilibria = depths.par_iter().map(at_depth).collect::<Result<Vec<_>>>()?.concat();
        let blocks = space.blocks();
        let followed = Followed {
            origin: self.origin(),
            start: self.start_in_words(),
            task_count: tasks.count(),
            starts: starts.iter().take(DRAWN_STARTS).map(|start| blocks.converted(space, start)).collect(),
            inputs: self.inputs().filter_map(|input| std::path::absolute(input).ok()).collect(),
            training,
        };
        Ok(Outcome { equilibria, followed: Arc::new(followed) })
    }

    /// The options that may name files.
    pub(crate) fn inputs(&self) -> impl Iterator<Item = &str> {
        self.tasks.inputs().chain(self.from.iter().flat_map(ParamsSpec::inputs))
    }

    fn check(&self) -> Result<()> {
        if self.depths.is_empty() || self.depths.contains(&0) || self.starts == Some(0) {
            return Err(Error::input("give at least one depth, one layer and one start"));
        }
        if !(self.scale > 0.0 && self.scale.is_finite()) {
            return Err(Error::input(format!("⟦scale⟧ is {}; give a positive number", self.scale)));
        }
        let starts = self.depths.len().saturating_mul(self.starts.unwrap_or(1));
        limits::at_most(starts, limits::EQUILIBRIUM_STARTS, "starts over all the depths", "use fewer")
    }

    fn starts_around(&self, centre: Vec<f64>) -> Vec<Vec<f64>> {
        let Some(count) = self.starts else { return vec![centre] };
        let start = |index: usize| {
            let mut rng = seeded(self.seed, index);
            centre.iter().map(|own| own + self.scale * rng.sample::<f64, _>(StandardNormal)).collect()
        };
        (0..count).map(start).collect()
    }

    fn start_in_words(&self) -> String {
        let from = self.from.as_ref().map(ToString::to_string);
        let Some(count) = self.starts else { return from.unwrap_or_else(|| "θ^TD".into()) };
        let (scale, seed, around) = (self.scale, self.seed, from.unwrap_or_else(|| "Q = 0".into()));
        format!("{count} random starts of deviation {scale} around {around} (seed {seed})")
    }

    fn origin(&self) -> Vec<(String, String)> {
        let options = [
            ("loss", self.loss.to_string()),
            ("context", self.context.to_string()),
            ("symmetry", self.symmetry.to_string()),
            ("free", self.free.to_string()),
            ("from", self.start_in_words()),
        ];
        self.tasks
            .origin("tasks")
            .into_iter()
            .chain(options.map(|(name, value)| (name.into(), value)))
            .collect()
    }
}

/// The point of `space` that is nearest to the given parameters, once their corner is 1.
fn given_start(from: &ParamsSpec, space: &Space, control: &Control) -> Result<Vec<Rational>> {
    let params = from.read(control)?.fitted(space.dimension, 1)?;
    if params.depth().is_some() || !params.model().is_standard() {
        return Err(Error::input(
            "the flow is that of one looped layer with one linear head; give such parameters, such as `td:step=1/2`",
        ));
    }
    let layer = params.layer(0);
    let corner = layer.p[layer.p.len() - 1].clone();
    if corner.is_zero() {
        return Err(Error::input(
            "P's corner is 0, and no scale makes it 1; give other parameters, or use ⟦starts⟧ alone",
        ));
    }
    let layer = layer.rescaled(&(Rational::one() / corner.clone()), &corner);
    let point = space.nearest(&layer);
    if *space.params(&point).layer(0) != layer {
        let free = space.free;
        control.note(format!(
            "the start is the θ with the coordinates of ⟦free={free}⟧ that is nearest to {from}"
        ));
    }
    Ok(point)
}
