//! The parts that every HTML page has. A page loads nothing and runs no script.

use maud::{DOCTYPE, Markup, PreEscaped, Render, html};

use super::figure::Figure;

const STYLE: &str = include_str!("page.css");

/// A figure that is wider than this has several panels, and takes the width of the page.
const ONE_PANEL: u32 = 1200;

/// The page with this title around `body`.
pub fn page(title: &str, body: Markup) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) }
                style { (PreEscaped(STYLE)) }
            }
            body {
                h1 { (title) }
                (body)
                footer { "Made by ictd " (env!("CARGO_PKG_VERSION")) "." }
            }
        }
    };
    page.into_string() + "\n"
}

/// A table of the class `class`. A cell is text, or `Markup`.
pub fn table<Cell: Render>(
    class: &str,
    headings: &[impl Render],
    rows: impl IntoIterator<Item = impl IntoIterator<Item = Cell>>,
) -> Markup {
    html! {
        div.scroll {
            table class=(class) {
                thead { tr { @for heading in headings { th { (heading) } } } }
                tbody { @for row in rows { tr { @for cell in row { td { (cell) } } } } }
            }
        }
    }
}

/// A word in a coloured label. `tone` is `good`, `bad` or `open`.
pub fn badge(word: &str, tone: &str) -> Markup {
    html! { span class={ "badge " (tone) } { (word) } }
}

/// The `figures`, each with its SVG inline.
pub fn figures<'a>(figures: impl IntoIterator<Item = &'a Figure>) -> Markup {
    html! {
        @for drawn in figures {
            figure.wide[drawn.width() > ONE_PANEL] { (PreEscaped(drawn.svg())) }
        }
    }
}
