//! Figures as SVG and pages as HTML. Each is returned as text that needs no other file.

mod axis;
mod canvas;
mod chart;
mod colours;
mod curves;
mod equilibria;
mod figure;
mod flow;
mod heat;
mod history;
mod landscape;
mod latex;
mod learning;
mod page;
mod run;
mod table;
mod terminal;
mod verdicts;
mod witness;

pub(crate) use canvas::UNCERTIFIED;
pub(crate) use curves::{Across, Curve, CurvePoint, Level, curve_figure};
pub(crate) use equilibria::{DepthMark, equilibria_figure};
pub use figure::Figure;
pub(crate) use figure::{FigureFiles, figures};
pub(crate) use flow::{FlowMark, flow_figure};
pub(crate) use heat::{heat_map, place};
pub(crate) use history::snapshot_figures;
pub(crate) use landscape::{line_plot, plane_plot};
pub(crate) use learning::learning_plot;
pub(crate) use page::{escape, page};
pub(crate) use run::{KEY, cartpole_note, model_notes};
pub use table::Table;
pub(crate) use table::columns;
pub(crate) use terminal::terminal_heat_map;
pub use verdicts::Expectation;
pub(crate) use verdicts::{VerdictRow, verdict_page};
