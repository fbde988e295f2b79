//! Figures as SVG and pages as HTML. Each is returned as text that needs no other file.

mod axis;
mod canvas;
mod chart;
mod colours;
pub(crate) mod curves;
pub(crate) mod equilibria;
mod figure;
pub(crate) mod flow;
pub(crate) mod heat;
pub(crate) mod history;
pub(crate) mod html;
pub(crate) mod landscape;
pub(crate) mod latex;
pub(crate) mod learning;
pub(crate) mod run;
mod table;
mod terminal;
pub(crate) mod verdicts;
pub(crate) mod witness;

pub(crate) use canvas::UNCERTIFIED;
pub(crate) use curves::{Across, Curve, CurvePoint, Level, curve_figure};
pub(crate) use equilibria::{DepthMark, equilibria_figure};
pub use figure::Figure;
pub(crate) use figure::FigureFiles;
pub(crate) use flow::{FlowMark, flow_figure};

pub(crate) use latex::latex_text;
pub(crate) use learning::learning_plot;

pub use table::Table;
pub(crate) use table::columns;
pub(crate) use terminal::terminal_heat_map;
pub use verdicts::Expectation;
pub(crate) use verdicts::{VerdictRow, verdict_page};
