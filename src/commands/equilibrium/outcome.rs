//! The equilibria that were found, with their certificate and their figures.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Serialize;

use super::certificate;
use super::found::Equilibrium;
use crate::commands::Value;
use crate::control::Control;
use crate::equilibrium::{Survey, Training, Verdict};
use crate::error::{Error, Result};
use crate::files::Writer;
use crate::report::{DepthMark, Figure, FlowMark, equilibria_figure, flow_figure};

/// The values of a and of b from which a figure's extra paths start. Their other coordinates are 0.
const GRID: [[f64; 4]; 2] = [[-1.75, -1.25, -0.75, -0.25], [0.0, 0.75, 1.5, 2.25]];

/// Where the starts ended. There may be equilibria that no start reached. It displays as a table with remarks.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Outcome {
    /// In the order of the depths, and at each the most visited first. A depth has at least one.
    pub equilibria: Vec<Equilibrium>,
    #[serde(skip)]
    pub(super) followed: Arc<Followed>,
}

/// The flow that was followed.
pub(super) struct Followed {
    pub training: Training,
    /// The options, as a figure records them.
    pub origin: Vec<(String, String)>,
    /// Where the flow started, in words.
    pub start: String,
    /// The number of tasks that were given.
    pub task_count: usize,
    /// The blocks of the first few starts.
    pub starts: Vec<Vec<f64>>,
    /// The files that may have been read.
    pub inputs: Vec<PathBuf>,
}

impl fmt::Debug for Followed {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.origin.fmt(formatter)
    }
}

impl Outcome {
    /// Whether each depth has an equilibrium that is stable or unstable.
    pub fn is_decided(&self) -> bool {
        self.depths().all(|same| same.iter().any(|own| own.verdict != Verdict::Undecided))
    }

    /// The certificate of every zero that was proved, as JSON that [`replay`](super::replay) checks.
    /// As a parameter file it stands for the first. `None` if there is none.
    pub fn certificate(&self) -> Option<String> {
        certificate::text(&self.followed.training, &self.equilibria)
    }

    /// Writes the [`certificate`](Self::certificate) to a `.json` file that was not an input of the request.
    pub fn write_certificate(&self, path: impl AsRef<Path>) -> Result<()> {
        let none = || Error::input("no zero was proved, so there is no certificate to write");
        Writer::sparing(&self.followed.inputs)
            .named(path, &["json"])?
            .write(self.certificate().ok_or_else(none)?)
    }

    /// How like θ^TD each proved equilibrium is, and its MSVE beside θ^TD's, against depth.
    pub fn depth_figure(&self) -> Result<Figure> {
        let marks = self.depths().flat_map(|same| same.iter().enumerate()).map(|(rank, own)| DepthMark {
            depth: own.depth,
            is_first: rank == 0,
            verdict: own.verdict,
            alignment: own.alignment,
            ictd_cosine: own.ictd_cosine,
            msve: own.msve.as_ref().map(Value::to_f64),
            td_msve: own.td_msve.as_ref().map(Value::to_f64),
        });
        let Followed { training, origin, .. } = &*self.followed;
        Ok(equilibria_figure(marks.collect(), training.setting.symmetry, &self.heading())?.made_from(origin))
    }

    /// The flow of the blocks at `depth` on the plane of a and b, with θ^TD and the proved equilibria. It
    /// follows the first starts again, or the one start and a grid of others.
    pub fn flow_figure(&self, depth: usize, control: &Control) -> Result<Figure> {
        let absent = || Error::input(format!("depth {depth} was not asked for; give one that was"));
        let same = self.depths().find(|same| same[0].depth == depth).ok_or_else(absent)?;
        let (mut starts, names) = (self.followed.starts.clone(), self.block_names());
        let is_single = starts.len() == 1;
        if is_single {
            let others = vec![0.0; names.len() - 2];
            starts.extend(GRID[0].iter().flat_map(|&a| GRID[1].map(|b| [&[a, b], &others[..]].concat())));
        }
        let paths = Survey::new(&self.followed.training, depth, control).paths_of_blocks(&starts)?;
        let mark = |own: &Equilibrium| {
            let blocks = own.blocks.as_ref()?.iter().map(Value::to_f64).collect();
            Some(FlowMark { verdict: own.verdict, blocks })
        };
        let marks: Vec<_> = same.iter().filter_map(mark).collect();
        let figure = flow_figure(depth, names, &paths, is_single, &marks, &self.heading())?;
        Ok(figure.made_from(&self.followed.origin).made_from(&[("depth", depth.to_string())]))
    }

    /// The equilibria of each depth.
    pub(super) fn depths(&self) -> impl Iterator<Item = &[Equilibrium]> {
        self.equilibria.chunk_by(|a, b| a.depth == b.depth)
    }
}
