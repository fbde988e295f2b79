//! Figures as SVG and pages as HTML. Each is returned as text that needs no other file.

mod axis;
mod canvas;
mod chart;
mod colours;
mod depth;
mod heat;
mod landscape;
mod learning;
mod page;
mod run;
mod terminal;
mod verdicts;

pub(crate) use depth::{DepthPoint, depth_plot, uncertified_depth_plot};
pub(crate) use landscape::{line_plot, plane_plot};
pub(crate) use learning::learning_plot;
pub(crate) use run::{run_figures, run_notes, run_page};
pub(crate) use terminal::terminal_heat_map;
pub(crate) use verdicts::{VerdictRow, verdict_page};
