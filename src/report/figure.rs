//! A drawing with its title, caption, data and origin.

use std::path::Path;

use maud::Render;
use plotters::prelude::*;
use serde_json::{Value, json};

use super::canvas::{Area, Drawn, MARGIN, polished, wrap};
use super::table::Table;
use crate::error::{Error, Result};
use crate::files::{Destination, Writer, stamp};

const TITLE_HEIGHT: u32 = 72;
const NOTE_HEIGHT: u32 = 32;
const NOTE_SIZE: u32 = 28;

/// A figure. Every form of it records the parameters, tasks and settings that it was made from.
#[derive(Clone, Debug, PartialEq)]
pub struct Figure {
    title: String,
    caption: String,
    /// Names and values, such as `tasks` and its SPEC.
    origin: Vec<(String, String)>,
    data: Table,
    size: (u32, u32),
    /// SVG elements that fill `size`.
    drawing: String,
}

/// Where a figure is to be written.
pub struct FigureFiles {
    svg: Destination,
    csv: Option<Destination>,
    bare: bool,
}

impl FigureFiles {
    /// The `svg`, which is `bare` of its title and caption on request, and with `data` a CSV beside it.
    pub fn new(writer: &Writer, svg: Destination, bare: bool, data: bool) -> Result<Self> {
        let csv = data.then(|| writer.derived(svg.path().with_extension("csv"))).transpose()?;
        Ok(Self { svg, csv, bare })
    }

    pub fn write(&self, figure: &Figure) -> Result<()> {
        self.svg.write(if self.bare { figure.bare_svg() } else { figure.svg() })?;
        self.csv.iter().try_for_each(|csv| csv.write(figure.csv()))
    }
}

impl Figure {
    /// The figure of `data` that `draw` makes, in an area of the given size. `notes` are its caption.
    pub(crate) fn new(
        title: &str,
        notes: &[String],
        data: Table,
        size: (u32, u32),
        draw: impl FnOnce(&Area<'_>) -> Drawn,
    ) -> Result<Self> {
        let mut svg = String::new();
        let fill = |area: Area<'_>| draw(&area).and_then(|()| area.present());
        fill(SVGBackend::with_string(&mut svg, size).into_drawing_area())
            .map_err(|error| Error::input(format!("cannot draw the figure: {error}")))?;
        let elements = svg.split_once('>').map_or("", |(_, rest)| rest.trim_end().trim_end_matches("</svg>"));
        let caption = notes.iter().flat_map(|note| note.split_whitespace()).collect::<Vec<_>>().join(" ");
        Ok(Self { title: title.into(), caption, origin: Vec::new(), data, size, drawing: polished(elements) })
    }

    /// Records what the figure was made from: at least `params` and `tasks`, where it has them.
    pub(crate) fn made_from(mut self, origin: &[(impl ToString, String)]) -> Self {
        self.origin.extend(origin.iter().map(|(name, value)| (name.to_string(), value.clone())));
        self
    }

    pub(super) fn width(&self) -> u32 {
        self.size.0
    }

    /// The title.
    pub fn title(&self) -> &str {
        &self.title
    }

    /// The sentences under the drawing.
    pub fn caption(&self) -> &str {
        &self.caption
    }

    /// The numbers that are drawn.
    pub fn data(&self) -> &Table {
        &self.data
    }

    /// The data as CSV, with the origin in constant columns after its own.
    pub fn csv(&self) -> String {
        let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), Into::into);
        let record = self.record();
        let constants = record.as_object().into_iter().flatten();
        let constants = constants.filter(|(name, _)| !self.data.headings.contains(name));
        let constants: Vec<_> = constants.map(|(name, value)| (name, text(value))).collect();
        self.data.clone().with_constants(&constants).csv()
    }

    /// The SVG, with the title above the drawing and the caption below it.
    pub fn svg(&self) -> String {
        let line = |text: &str, top: u32, size: u32, colour: &str| {
            polished(&format!(
                "<text x=\"{MARGIN}\" y=\"{top}\" dy=\"0.5ex\" font-family=\"sans-serif\" font-size=\"{:.1}\" \
                 fill=\"{colour}\">{}</text>\n",
                // As plotters sizes the text of the drawing.
                f64::from(size) / 1.24,
                escape(text)
            ))
        };
        let mut body = line(&self.title, 42, 38, "#212529");
        body += &format!("<g transform=\"translate(0 {TITLE_HEIGHT})\">{}</g>\n", self.drawing);
        let mut height = TITLE_HEIGHT + self.size.1;
        for note in wrap(&self.caption, NOTE_SIZE, self.size.0 as i32 - 2 * MARGIN) {
            body += &line(&note, height + NOTE_HEIGHT / 2, NOTE_SIZE, "#697077");
            height += NOTE_HEIGHT;
        }
        self.sheet(height + 16, &body)
    }

    /// The SVG of the drawing alone, for a paper that sets its own caption.
    pub fn bare_svg(&self) -> String {
        self.sheet(self.size.1, &self.drawing)
    }

    /// Writes the SVG to `path`, and with `data` its CSV beside it, under the same name. A CSV that ictd did
    /// not write is never replaced.
    pub fn write(&self, path: impl AsRef<Path>, bare: bool, data: bool) -> Result<()> {
        let writer = Writer::sparing(self.origin.iter().map(|(_, value)| value));
        FigureFiles::new(&writer, writer.named(path, &["svg"])?, bare, data)?.write(self)
    }

    fn record(&self) -> Value {
        stamp("figure", self.origin.iter().map(|(name, value)| (name.as_str(), json!(value))).collect())
    }

    /// `body` on white. The elements before it are not drawn.
    fn sheet(&self, height: u32, body: &str) -> String {
        let (width, height) = (self.size.0, height.next_multiple_of(2));
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" role=\"img\" width=\"{}\" height=\"{}\" \
             viewBox=\"0 0 {width} {height}\" stroke-linejoin=\"round\">\n<metadata>{}</metadata>\n\
             <desc>{}. {}</desc>\n<rect width=\"{width}\" height=\"{height}\" fill=\"#FFFFFF\"/>\n{body}</svg>\n",
            width / 2,
            height / 2,
            escape(&self.record().to_string()).replace("&quot;", "\""),
            escape(&self.title),
            escape(&self.caption),
        )
    }
}

/// `text` as it is written in SVG, which cannot hold control characters.
fn escape(text: &str) -> String {
    let is_barred =
        |letter: char| (letter.is_control() && letter != '\n') || matches!(letter, '\u{FFFE}' | '\u{FFFF}');
    text.replace(is_barred, "\u{FFFD}").render().into_string()
}
