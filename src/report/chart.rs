//! Curves in panels side by side, with one legend above them where it hides nothing.

use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::axis::{Axis, Scale};
use super::canvas::{Area, Drawn, GREY, INK, MARGIN, text, text_width, wrap};
use super::figure::Figure;
use super::table::Table;
use crate::error::Result;

const LEGEND_HEIGHT: u32 = 48;
const PANEL_HEIGHT: u32 = 592;
const LABEL_SIZE: u32 = 30;
/// A curve with more points than this is drawn without a dot on each.
const DOTTED_POINTS: usize = 48;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Look {
    Solid,
    /// Solid, with a dot on each point.
    Dots,
    /// Translucent dots with no line, for a scatter.
    Points,
    Dashed,
    /// One of many. These may run off the chart, so that one wild seed does not flatten the rest.
    Faint,
    /// The points are the outline of an area.
    Band,
}

pub struct Series {
    /// Empty for a series that stays out of the legend.
    pub name: String,
    pub colour: RGBColor,
    pub look: Look,
    /// Positions on the axes. A missing height breaks the curve.
    pub points: Vec<(f64, Option<f64>)>,
}

/// One pair of axes, each with the name of its quantity.
pub struct Panel {
    pub x: (String, Scale),
    pub y: (String, Scale),
    pub series: Vec<Series>,
}

pub struct Chart {
    pub title: String,
    pub notes: Vec<String>,
    pub panels: Vec<Panel>,
}

impl Series {
    pub fn new(
        name: &str,
        colour: RGBColor,
        look: Look,
        points: impl IntoIterator<Item = (f64, Option<f64>)>,
    ) -> Self {
        let points = points.into_iter().map(|(x, y)| (x, y.filter(|y| y.is_finite()))).collect();
        Self { name: name.into(), colour, look, points }
    }

    /// The area between two heights, wherever both are known. An infinite one is the edge of the panel.
    pub fn band(
        name: &str,
        colour: RGBColor,
        spans: impl Iterator<Item = (f64, Option<f64>, Option<f64>)>,
    ) -> Self {
        let spans: Vec<_> = spans.filter_map(|(x, low, high)| Some((x, low?, high?))).collect();
        let lower = spans.iter().map(|&(x, low, _)| (x, Some(low)));
        let upper = spans.iter().rev().map(|&(x, _, high)| (x, Some(high)));
        Self { name: name.into(), colour, look: Look::Band, points: lower.chain(upper).collect() }
    }

    fn heights(&self) -> impl Iterator<Item = f64> {
        self.points.iter().filter_map(|(_, y)| *y)
    }

    fn style(&self) -> ShapeStyle {
        match self.look {
            Look::Solid | Look::Dots => self.colour.stroke_width(4),
            Look::Dashed => self.colour.stroke_width(3),
            Look::Faint => self.colour.mix(0.35).stroke_width(2),
            Look::Points => self.colour.mix(0.5).filled(),
            Look::Band => self.colour.mix(0.18).filled(),
        }
    }

    /// Draws one unbroken stretch, given in pixels.
    fn draw(&self, area: &Area<'_>, mut stretch: Vec<(i32, i32)>) -> Drawn {
        let dotted = self.look == Look::Dots && self.points.len() <= DOTTED_POINTS;
        stretch.dedup();
        if self.look == Look::Points {
            return stretch.iter().try_for_each(|&point| area.draw(&Circle::new(point, 5, self.style())));
        }
        if self.look != Look::Band && (dotted || stretch.len() == 1) {
            stretch.iter().try_for_each(|&point| area.draw(&Circle::new(point, 6, self.style().filled())))?;
        }
        match self.look {
            _ if stretch.len() < 2 => Ok(()),
            Look::Band if stretch.len() == 2 => {
                area.draw(&PathElement::new(stretch, self.colour.mix(0.3).stroke_width(12)))
            }
            Look::Band => area.draw(&Polygon::new(stretch, self.style())),
            Look::Dashed => {
                area.draw(&plotters::element::DashedPathElement::new(stretch, 14, 10, self.style()))
            }
            _ => area.draw(&PathElement::new(stretch, self.style())),
        }
    }
}

impl Chart {
    /// `data` holds the numbers that are drawn.
    pub fn figure(&self, data: Table) -> Result<Figure> {
        let width = if self.panels.len() == 1 { 1120 } else { 800 * self.panels.len() as u32 };
        let legend = self.legend(width as i32);
        let top = legend.last().map_or(0, |(_, _, (_, middle))| *middle as u32 + LEGEND_HEIGHT / 2 - 8);
        Figure::new(&self.title, &self.notes, data, (width, top + PANEL_HEIGHT), |area| {
            for (series, name, (left, middle)) in legend {
                let right = left + 40;
                match series.look {
                    Look::Band => area
                        .draw(&Rectangle::new([(left, middle - 10), (right, middle + 10)], series.style())),
                    Look::Points => series.draw(area, vec![(left + 20, middle)]),
                    _ => series.draw(area, vec![(left, middle), (right, middle)]),
                }?;
                area.draw_text(&name, &text(LABEL_SIZE, INK, HPos::Left), (right + 14, middle))?;
            }
            let areas = area.margin(top, 0, 0, 0).split_evenly((1, self.panels.len()));
            self.panels.iter().zip(&areas).try_for_each(|(panel, area)| panel.draw(area))
        })
    }

    /// The first series of each name, the name as it fits a line, and the place of its key.
    fn legend(&self, width: i32) -> Vec<(&Series, String, (i32, i32))> {
        let mut legend: Vec<(&Series, String, (i32, i32))> = Vec::new();
        let (mut left, mut middle) = (MARGIN, LEGEND_HEIGHT as i32 / 2);
        for series in self.panels.iter().flat_map(|panel| &panel.series) {
            let is_new = legend.iter().all(|(other, ..)| other.name != series.name);
            if series.name.is_empty() || series.heights().next().is_none() || !is_new {
                continue;
            }
            let name = wrap(&series.name, LABEL_SIZE, width * 5 / 6).join(" ");
            let length = 98 + text_width(&name, LABEL_SIZE);
            if left > MARGIN && left + length > width {
                (left, middle) = (MARGIN, middle + LEGEND_HEIGHT as i32 - 8);
            }
            legend.push((series, name, (left, middle)));
            left += length;
        }
        legend
    }
}

impl Panel {
    fn axes(&self) -> (Axis, Axis) {
        let across = self.series.iter().flat_map(|series| &series.points).map(|(x, _)| *x);
        let heights = |faint: bool| {
            self.series
                .iter()
                .filter(move |series| (series.look == Look::Faint) == faint)
                .flat_map(Series::heights)
        };
        // Faint curves may stretch a logarithmic axis by one decade at each end.
        let firm = Axis::around(self.y.1, heights(false), 0.0).range();
        let reach =
            if self.y.1 == Scale::Log && heights(false).next().is_some() { 1.0 } else { f64::INFINITY };
        let faint = heights(true).map(|y| y.clamp(firm.start - reach, firm.end + reach));
        (Axis::around(self.x.1, across, 0.015), Axis::around(self.y.1, heights(false).chain(faint), 0.04))
    }

    fn draw(&self, area: &Area<'_>) -> Drawn {
        let (x, y) = self.axes();
        let widest = y.ticks().into_iter().map(|tick| text_width(&y.label(tick), LABEL_SIZE)).max();
        let mut chart = ChartBuilder::on(area)
            .margin_top(16)
            .margin_left(MARGIN)
            .margin_right(MARGIN + 16)
            .margin_bottom(12)
            .x_label_area_size(84)
            .y_label_area_size(widest.unwrap_or(0) + 68)
            .build_cartesian_2d(x.clone(), y.clone())?;
        chart
            .configure_mesh()
            .bold_line_style(GREY.mix(0.15).stroke_width(2))
            .axis_style(GREY.stroke_width(2))
            .set_all_tick_mark_size(8)
            .label_style(("sans-serif", LABEL_SIZE, &INK))
            .x_label_formatter(&|position| x.label(*position))
            .y_label_formatter(&|position| y.label(*position))
            .x_desc(&self.x.0)
            .y_desc(&self.y.0)
            .draw()?;
        let (left, top) = area.get_base_pixel();
        for series in &self.series {
            let is_off = |height: f64| series.look != Look::Band && !y.range().contains(&height);
            for stretch in series.points.split(|(_, height)| height.is_none_or(is_off)) {
                let pixels = stretch.iter().filter_map(|&(x, y)| Some(chart.backend_coord(&(x, y?))));
                series.draw(area, pixels.map(|(x, y)| (x - left, y - top)).collect())?;
            }
        }
        Ok(())
    }
}
