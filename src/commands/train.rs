//! Pretraining on a stream of tasks, under any loss, in `f64`.
//!
//! ```
//! use ictd::commands::train::{Preset, Request};
//! let mut request = Request::new(Preset::Trajectory.recipe());
//! request.recipe.task_count = 20;
//! request.init = Some("td:step=1/2".into());
//! let run = request.run(&Default::default())?;
//! assert!(run.seeds[0].log.checkpoints[0].alignment > Some(0.99));
//! # Ok::<(), ictd::Error>(())
//! ```

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Deserialize;

use super::{ParamsSpec, TasksSpec};
use crate::control::Control;
use crate::error::{Error, Result};
use crate::files::{Destination, json_text};
use crate::report::FigureFiles;
pub use crate::train::{
    Baselines, Chain, Checkpoint, Features, Log, Method, Preset, Recipe, Run as Outcome, Seed, Status,
    Update, Window,
};
use crate::train::{Folder, GivenTasks, HeldOut, Inputs, Setup, Trainer};

/// A run to make, or to go on with.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Request {
    /// The settings.
    #[serde(skip)]
    pub recipe: Recipe,
    /// The parameters to start from, with their model, in place of random ones.
    #[serde(skip)]
    pub init: Option<ParamsSpec>,
    /// The tasks to train on, in place of random ones. They are drawn by weight.
    #[serde(skip)]
    pub tasks: Option<TasksSpec>,
    /// The tasks of the measures. By default those are the given `tasks`, or else fresh random ones.
    #[serde(skip)]
    pub held_out_tasks: Option<TasksSpec>,
    /// The first seed.
    pub seed: u32,
    /// How many seeds to train, in parallel.
    pub seeds: u32,
    /// The folder to write the run to. Seeds that are finished there are kept.
    pub out: Option<PathBuf>,
    /// Whether to remove the files of the run that the folder holds.
    pub overwrite: bool,
    /// Whether the folder's figures leave out their titles and captions.
    pub bare: bool,
    /// Whether each of them has its numbers beside it, as CSV.
    pub data: bool,
}

impl Default for Request {
    fn default() -> Self {
        Self::new(Preset::Model.recipe())
    }
}

impl Request {
    /// Seed 0 of `recipe`, with nothing written.
    pub fn new(recipe: Recipe) -> Self {
        Self {
            recipe,
            init: None,
            tasks: None,
            held_out_tasks: None,
            seed: 0,
            seeds: 1,
            out: None,
            overwrite: false,
            bare: false,
            data: false,
        }
    }

    /// Trains the seeds that are missing. The outcome has every seed of the folder.
    pub fn run(&self, control: &Control) -> Result<Outcome> {
        if self.seeds == 0 {
            return Err(Error::input("⟦seeds⟧ is 0; give at least 1"));
        }
        let setup = Setup::new(&self.recipe, self.inputs(control)?)?;
        if setup.recipe.window == Window::Fixed && self.recipe.window == Window::Auto {
            control.note(
                "One long trajectory would leave some queried states for good, so each step draws a fresh context, as under ⟦window=fixed⟧.",
            );
        }
        setup.check_size(self.seeds as usize)?;
        let keeps_snapshots = setup.fits_snapshots(if self.out.is_some() { 1 } else { self.seeds as usize });
        if !keeps_snapshots {
            control.warn(
                "θ at every checkpoint is too much to hold, so only the last is kept; lower ⟦checkpoints⟧",
            );
        }
        let folder = self.out.as_deref().map(|path| Folder::open(path, &setup, self.overwrite, self.files()));
        let folder = folder.transpose()?;
        let mut seeds =
            folder.as_ref().filter(|_| !self.overwrite).map_or(Ok(Vec::new()), Folder::finished)?;
        let asked = (0..self.seeds).map(|offset| u64::from(self.seed) + u64::from(offset));
        let missing: Vec<u64> =
            asked.filter(|number| seeds.iter().all(|seed| seed.log.seed != *number)).collect();
        // Whatever can be refused is refused before the folder changes.
        let seed_files = folder.as_ref().map_or(Ok(BTreeMap::new()), |folder| folder.seed_files(&missing))?;
        let run_files = folder.as_ref().map(|folder| RunFiles::new(folder, self)).transpose()?;
        let (recipe, redundancy) = (setup.measuring_recipe(), setup.redundancy.clone());
        let held_out = HeldOut::new(&recipe, setup.measured(), setup.draws(), redundancy, control)?;
        folder.iter().try_for_each(|folder| folder.begin(self.overwrite, control))?;
        if let Some(path) = self.out.as_ref().filter(|_| !seeds.is_empty()) {
            control.note(format!("Finished seeds kept from {}: {}.", path.display(), seeds.len()));
        }

        let trainer = Trainer { setup: &setup, held_out: &held_out, keeps_snapshots, control };
        seeds.iter_mut().try_for_each(|seed| trainer.complete(seed))?;
        let save = |seed: &mut Seed| {
            folder.iter().try_for_each(|folder| folder.save(&seed_files[&seed.log.seed], seed))
        };
        seeds.extend(trainer.train_all(&missing, &save)?);
        seeds.sort_by_key(|seed| seed.log.seed);

        let run = Outcome { setup: setup.clone(), baselines: held_out.baselines, seeds };
        run_files.iter().try_for_each(|files| files.write(&run))?;
        if run.count(Status::Diverged) > 0 {
            control
                .warn("some seeds diverged; a lower ⟦learning-rate⟧ or ⟦depth⟧, or ⟦free=sparse⟧, may help");
        }
        Ok(run)
    }

    fn inputs(&self, control: &Control) -> Result<Inputs> {
        let given = |spec: &Option<TasksSpec>| {
            spec.as_ref().map(|spec| GivenTasks::new(&*spec.open::<f64>(control)?, control)).transpose()
        };
        let names = [
            self.init.as_ref().map(|spec| spec.origin("init")),
            self.tasks.as_ref().map(|spec| spec.origin("tasks")),
            self.held_out_tasks.as_ref().map(|spec| vec![("held_out_tasks".into(), spec.to_string())]),
        ];
        Ok(Inputs {
            init: self.init.as_ref().map(|spec| spec.read(control)).transpose()?,
            tasks: given(&self.tasks)?,
            held_out: given(&self.held_out_tasks)?,
            names: names.into_iter().flatten().flatten().collect(),
        })
    }

    /// The values that may name files.
    fn files(&self) -> Vec<&str> {
        let tasks = [&self.tasks, &self.held_out_tasks].into_iter().flatten().flat_map(TasksSpec::inputs);
        tasks.chain(self.init.iter().flat_map(ParamsSpec::inputs)).collect()
    }
}

/// Where the results of all seeds together go.
struct RunFiles {
    figures: BTreeMap<&'static str, FigureFiles>,
    measures: Destination,
    page: Destination,
    summary: Destination,
}

impl RunFiles {
    fn new(folder: &Folder<'_>, request: &Request) -> Result<Self> {
        let data = request.data || (!request.overwrite && folder.has_figure_data());
        let figure = |name| {
            let svg = folder.destination(Folder::figure(name, "svg"))?;
            Ok((name, FigureFiles::new(folder.writer(), svg, request.bare, data)?))
        };
        Ok(Self {
            figures: Folder::figure_names().map(figure).collect::<Result<_>>()?,
            measures: folder.destination(Folder::MEASURES)?,
            page: folder.destination(Folder::PAGE)?,
            summary: folder.destination(Folder::SUMMARY)?,
        })
    }

    fn write(&self, run: &Outcome) -> Result<()> {
        let figures = run.figures()?;
        figures.iter().try_for_each(|(name, figure)| self.figures[name].write(figure))?;
        self.measures.write(run.history().csv())?;
        self.page.write(run.page(&figures))?;
        self.summary.write(json_text(&run.summary()))
    }
}
