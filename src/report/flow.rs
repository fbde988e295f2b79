//! Paths of the training flow on the plane of the blocks a and b.

use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::axis::{Axis, Scale};
use super::canvas::{Area, BLUE, Drawn, GREEN, GREY, INK, MARGIN, ORANGE, text};
use super::figure::Figure;
use super::table::{Table, cell};
use crate::equilibrium::{End, Path, Verdict};
use crate::error::Result;

type Pixel = (i32, i32);

/// The a and b of θ^TD.
const TD: [f64; 2] = [-1.0, 1.0];

/// A proved zero.
pub struct FlowMark {
    pub verdict: Verdict,
    pub blocks: Vec<f64>,
}

/// `names` are those of the coordinates. With `has_lead`, the first path stands out. `setting` says what was followed on which tasks.
pub fn flow_figure(
    depth: usize,
    names: &[&str],
    paths: &[Path],
    has_lead: bool,
    marks: &[FlowMark],
    setting: &str,
) -> Result<Figure> {
    let lead = if has_lead {
        "The blue path is from that start, and the others from a grid of a and b, with all else at 0."
    } else {
        ""
    };
    let key = "Each path begins at a dot and is computed in f64. Every point is scaled so that P's corner is 1, and \
               each label is the certified verdict at that scale. Paths can cross, as only a and b are shown.";
    let line = |name: String, blocks: &[f64]| {
        std::iter::once(name).chain(blocks.iter().copied().map(cell)).collect()
    };
    let along = paths
        .iter()
        .enumerate()
        .flat_map(|(index, path)| path.points.iter().map(move |point| line(format!("path {index}"), point)));
    let rows = marks.iter().map(|mark| line(mark.verdict.to_string(), &mark.blocks)).chain(along);
    let title = format!("The training flow at depth {depth}");
    let (notes, data) =
        ([setting, lead, key].map(String::from), Table::new(["what"].iter().chain(names), rows));
    Figure::new(&title, &notes, data, (1120, 820), |area| draw(area, paths, has_lead, marks))
}

fn draw(area: &Area<'_>, paths: &[Path], has_lead: bool, marks: &[FlowMark]) -> Drawn {
    // A path that does not settle may run off the plane.
    let framed = paths
        .iter()
        .flat_map(|path| if path.end == End::Settled { &path.points[..] } else { &path.points[..1] });
    let framed = framed.chain(marks.iter().map(|mark| &mark.blocks)).map(Vec::as_slice).chain([&TD[..]]);
    let [x, y] =
        [0, 1].map(|block| Axis::around(Scale::Linear, framed.clone().map(|point| point[block]), 0.1));
    let mut chart = ChartBuilder::on(area)
        .margin(MARGIN)
        .x_label_area_size(84)
        .y_label_area_size(110)
        .build_cartesian_2d(x.clone(), y.clone())?;
    chart
        .configure_mesh()
        .bold_line_style(GREY.mix(0.15).stroke_width(2))
        .axis_style(GREY.stroke_width(2))
        .set_all_tick_mark_size(8)
        .label_style(("sans-serif", 30, &INK))
        .x_label_formatter(&|position| x.label(*position))
        .y_label_formatter(&|position| y.label(*position))
        .x_desc("a, Q's block at (φ, φ)")
        .y_desc("b, Q's block at (φ, γφ′)")
        .draw()?;
    let pixel = |point: &[f64]| chart.backend_coord(&(point[0], point[1]));
    for (index, path) in paths.iter().enumerate().rev() {
        let is_inside = |point: &&Vec<f64>| x.range().contains(&point[0]) && y.range().contains(&point[1]);
        let pixels = path.points.iter().take_while(is_inside).map(|point| pixel(point)).collect();
        let style =
            if has_lead && index == 0 { BLUE.stroke_width(6) } else { GREY.mix(0.55).stroke_width(2) };
        draw_path(area, pixels, style)?;
    }
    let marks = marks.iter().map(|mark| {
        let colour = if mark.verdict == Verdict::Stable { GREEN } else { INK };
        (pixel(&mark.blocks), mark.verdict.to_string(), colour, -32)
    });
    // θ^TD is named from below, as an equilibrium is often right beside it.
    for ((left, top), label, colour, drop) in marks.chain([(pixel(&TD), "θ^TD".into(), ORANGE, 38)]) {
        area.draw(&Circle::new((left, top), 14, WHITE.filled()))?;
        area.draw(&Circle::new((left, top), 11, colour.filled()))?;
        area.draw_text(&label, &text(32, colour, HPos::Center), (left, top + drop))?;
    }
    Ok(())
}

/// A line with a dot at its start, and an arrowhead once it has come some way from there.
fn draw_path(area: &Area<'_>, mut pixels: Vec<Pixel>, style: ShapeStyle) -> Drawn {
    pixels.dedup();
    let Some(&start) = pixels.first() else { return Ok(()) };
    area.draw(&Circle::new(start, 4, style.filled()))?;
    let from = |(x, y): Pixel, (to_x, to_y): Pixel| (f64::from(to_x - x), f64::from(to_y - y));
    let is_apart = |a: Pixel, b: Pixel, least: f64| from(a, b).0.hypot(from(a, b).1) > least;
    let tip = pixels.iter().position(|&own| is_apart(start, own, 60.0));
    let tail = tip.and_then(|tip| pixels[..tip].iter().rfind(|&&own| is_apart(own, pixels[tip], 10.0)));
    if let (Some(tip), Some(&tail)) = (tip.map(|tip| pixels[tip]), tail) {
        let (back_x, back_y) = from(tip, tail);
        let barb = |turn: f64| {
            let (sine, cosine) = (back_y.atan2(back_x) + turn).sin_cos();
            (tip.0 + (18.0 * cosine) as i32, tip.1 + (18.0 * sine) as i32)
        };
        area.draw(&PathElement::new([barb(0.45), tip, barb(-0.45)], style))?;
    }
    area.draw(&PathElement::new(pixels, style))
}
