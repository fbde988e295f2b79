//! What every figure shares: a white sheet with a title above and notes below.
//!
//! plotters rounds to whole pixels, so lengths here are in halves of a displayed pixel.

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::page::escape;
use crate::error::{Error, Result};

pub type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
pub type Drawn = std::result::Result<(), DrawingAreaErrorKind<std::io::Error>>;

/// The note on every figure that was computed in floating point.
pub const UNCERTIFIED: &str = "Computed in f64: uncertified.";

pub const INK: RGBColor = RGBColor(33, 37, 41);
pub const GREY: RGBColor = RGBColor(105, 112, 119);
// From the palette of Okabe and Ito, which colour-blind readers can tell apart.
pub const BLUE: RGBColor = RGBColor(0, 114, 178);
pub const ORANGE: RGBColor = RGBColor(213, 94, 0);
pub const GREEN: RGBColor = RGBColor(0, 158, 115);

pub const MARGIN: i32 = 28;
const TITLE_HEIGHT: u32 = 72;
const NOTE_HEIGHT: u32 = 32;
const NOTE_SIZE: u32 = 28;

/// What plotters cannot be asked for: no needless attribute, no seams between cells, superscripts.
const POLISH: [(&str, &str); 3] = [
    (r#" opacity="1""#, ""),
    (r#" stroke="none""#, r#" shape-rendering="crispEdges""#),
    ("^TD", r#"<tspan dy="-0.5em" font-size="70%">TD</tspan><tspan dy="0.35em">&#8203;</tspan>"#),
];

/// Text that is centred vertically on its position.
pub fn text(size: u32, colour: RGBColor, anchor: HPos) -> TextStyle<'static> {
    ("sans-serif", size).into_font().color(&colour).pos(Pos::new(anchor, VPos::Center))
}

/// About the width of a label, as the reader's own font will draw it.
pub fn text_width(line: &str, size: u32) -> i32 {
    (line.chars().count() as u32 * size * 45 / 100) as i32
}

/// An SVG in which `draw` fills an area of the given size.
pub fn figure(
    title: &str,
    notes: &[String],
    (width, height): (u32, u32),
    draw: impl FnOnce(&Area<'_>) -> Drawn,
) -> Result<String> {
    let notes = wrap(&notes.join(" "), width as i32 - 2 * MARGIN);
    let full_height = (TITLE_HEIGHT + height + NOTE_HEIGHT * notes.len() as u32 + 16).next_multiple_of(2);
    let mut svg = String::new();
    let sheet = |sheet: Area<'_>| -> Drawn {
        sheet.fill(&WHITE)?;
        sheet.draw_text(title, &text(38, INK, HPos::Left), (MARGIN, 42))?;
        draw(&sheet.clone().shrink((0, TITLE_HEIGHT), (width, height)))?;
        for (line, note) in (0..).zip(&notes) {
            let top = TITLE_HEIGHT + height + NOTE_HEIGHT * line + NOTE_HEIGHT / 2;
            sheet.draw_text(note, &text(NOTE_SIZE, GREY, HPos::Left), (MARGIN, top as i32))?;
        }
        sheet.present()
    };
    sheet(SVGBackend::with_string(&mut svg, (width, full_height)).into_drawing_area())
        .map_err(|error| Error::input(format!("cannot draw the figure: {error}")))?;
    let body = svg.split_once('>').map_or("", |(_, body)| body).to_owned();
    let body = POLISH.iter().fold(body, |body, (drawn, better)| body.replace(drawn, better));
    Ok(format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" role=\"img\" width=\"{}\" height=\"{}\" \
         viewBox=\"0 0 {width} {full_height}\" stroke-linejoin=\"round\">\n<title>{}</title>{body}",
        width / 2,
        full_height / 2,
        escape(title),
    ))
}

/// Breaks the notes into lines, at 0.41 of the font size for a character of prose.
/// A word longer than a line, such as a path, loses its start.
fn wrap(notes: &str, width: i32) -> Vec<String> {
    let room = (width * 100 / (NOTE_SIZE as i32 * 41)) as usize;
    let mut lines: Vec<String> = Vec::new();
    // XML has no way to write control characters, nor the last two of the basic plane.
    let is_gap = |c: char| c.is_whitespace() || c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}');
    for word in notes.split(is_gap).filter(|word| !word.is_empty()) {
        let length = word.chars().count();
        match lines.last_mut() {
            Some(line) if line.chars().count() + length < room => *line += &format!(" {word}"),
            _ if length > room => {
                lines.push("…".chars().chain(word.chars().skip(length + 1 - room)).collect())
            }
            _ => lines.push(word.into()),
        }
    }
    lines
}
