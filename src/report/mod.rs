//! Figures as SVG and pages as HTML. Each is returned as text that needs no other file.

mod axis;
mod canvas;
mod chart;
mod depth;
mod page;
mod verdicts;

pub(crate) use depth::{DepthPoint, depth_plot, uncertified_depth_plot};
pub(crate) use verdicts::{VerdictRow, verdict_page};
