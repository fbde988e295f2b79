//! What every figure shares: colours, text and the area that it is drawn in.
//!
//! plotters rounds to whole pixels, so lengths here are in halves of a displayed pixel.

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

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
const PALETTE: [RGBColor; 7] =
    [BLUE, ORANGE, GREEN, RGBColor(204, 121, 167), RGBColor(230, 159, 0), RGBColor(86, 180, 233), INK];

pub const MARGIN: i32 = 28;

/// What plotters cannot be asked for: no needless attribute, no seams between cells, superscripts.
const POLISH: [(&str, &str); 3] = [
    (r#" opacity="1""#, ""),
    (r#" stroke="none""#, r#" shape-rendering="crispEdges""#),
    // Raised letters, as converters such as CairoSVG misplace a `tspan` in text that is centred.
    ("^TD", "ᵀᴰ"),
];

/// Text that is centred vertically on its position.
pub fn text(size: u32, colour: RGBColor, anchor: HPos) -> TextStyle<'static> {
    ("sans-serif", size).into_font().color(&colour).pos(Pos::new(anchor, VPos::Center))
}

/// About the width of a label, as the reader's own font will draw it.
pub fn text_width(line: &str, size: u32) -> i32 {
    (line.chars().count() as u32 * size * 45 / 100) as i32
}

/// The colour of series number `index`.
pub fn palette(index: usize) -> RGBColor {
    PALETTE[index % PALETTE.len()]
}

pub fn polished(elements: &str) -> String {
    POLISH.iter().fold(elements.into(), |elements, (drawn, better)| elements.replace(drawn, better))
}

/// Breaks the notes into lines, at 0.41 of the font size for a character of prose.
/// A word longer than a line, such as a path, loses its start.
pub fn wrap(notes: &str, size: u32, width: i32) -> Vec<String> {
    let room = (width * 100 / (size as i32 * 41)) as usize;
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
