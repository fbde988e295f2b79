//! Rows of text under headings, and their forms as CSV, HTML and LaTeX.

use serde::Serialize;

use super::html;
use super::latex::{latex_number, latex_text};
use crate::number::Rational;

/// A table of plain text. An empty cell is a missing value.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Table {
    /// The name of each column.
    pub headings: Vec<String>,
    /// Each has a cell for each heading.
    pub rows: Vec<Vec<String>>,
}

/// The cell of a float: the shortest text that reads back as it, or nothing.
pub fn cell(value: impl Into<Option<f64>>) -> String {
    value.into().filter(|value| value.is_finite()).map_or_else(String::new, |value| format!("{value:?}"))
}

/// Rows of cells as left-aligned columns, two spaces apart.
pub fn columns(rows: &[Vec<String>]) -> String {
    let width =
        |column: usize| rows.iter().filter_map(|row| row.get(column)).map(|cell| cell.chars().count()).max();
    let widths: Vec<usize> = (0..).map_while(width).collect();
    let line = |row: &Vec<String>| {
        let cells: String = row.iter().zip(&widths).map(|(cell, width)| format!("{cell:width$}  ")).collect();
        cells.trim_end().to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}

impl Table {
    pub(crate) fn new(
        headings: impl IntoIterator<Item = impl ToString>,
        rows: impl IntoIterator<Item = Vec<String>>,
    ) -> Self {
        let headings = headings.into_iter().map(|heading| heading.to_string()).collect();
        Self { headings, rows: rows.into_iter().collect() }
    }

    /// With one more column for each of the `facts`, as CSV has no other place for them.
    pub(crate) fn with_constants(mut self, facts: &[(impl ToString, String)]) -> Self {
        self.headings.extend(facts.iter().map(|(name, _)| name.to_string()));
        for row in &mut self.rows {
            row.extend(facts.iter().map(|(_, value)| value.clone()));
        }
        self
    }

    /// The headings, then the rows.
    pub(crate) fn lines(&self) -> Vec<Vec<String>> {
        [&self.headings].into_iter().chain(&self.rows).cloned().collect()
    }

    /// In aligned columns.
    #[cfg(feature = "cli")]
    pub(crate) fn text(&self) -> String {
        columns(&self.lines())
    }

    /// As CSV. Text that a spreadsheet would run as a formula gets an apostrophe in front.
    pub fn csv(&self) -> String {
        let inert = |cell: &String| {
            let is_number = || cell.parse::<f64>().is_ok() || cell.parse::<Rational>().is_ok();
            let is_formula = cell.starts_with(['=', '+', '-', '@', '\t', '\r']) && !is_number();
            if is_formula { format!("'{cell}") } else { cell.clone() }
        };
        let mut writer = csv::WriterBuilder::new().flexible(true).from_writer(Vec::new());
        for row in [&self.headings].into_iter().chain(&self.rows) {
            writer.write_record(row.iter().map(inert)).expect("memory takes any row");
        }
        String::from_utf8(writer.into_inner().expect("memory takes any bytes")).expect("the cells are text")
    }

    /// As an HTML `table` element.
    pub fn html(&self) -> String {
        self.markup().into_string()
    }

    pub(crate) fn markup(&self) -> maud::Markup {
        html::table("numbers", &self.headings, &self.rows)
    }

    /// As a LaTeX `tabular` that needs no package, under the lines of `comment` as comments.
    /// Numbers are set as mathematics, and a column of them is aligned to the right.
    pub fn latex(&self, comment: &str) -> String {
        let alignment = |column: usize| {
            let cells = self.rows.iter().filter_map(|row| row.get(column));
            let mut cells = cells.filter(|cell| !matches!(cell.as_str(), "" | "–"));
            if cells.all(|cell| latex_number(cell).is_some()) { 'r' } else { 'l' }
        };
        let line = |row: &Vec<String>| {
            let cells = row.iter().map(|cell| latex_number(cell).unwrap_or_else(|| latex_text(cell)));
            format!("{} \\\\\n", cells.collect::<Vec<_>>().join(" & "))
        };
        let comments = comment.split(char::is_control).filter(|line| !line.is_empty());
        format!(
            "{}\\begin{{tabular}}{{{}}}\n\\hline\n{}\\hline\n{}\\hline\n\\end{{tabular}}\n",
            comments.map(|line| format!("% {line}\n")).collect::<String>(),
            (0..self.headings.len()).map(alignment).collect::<String>(),
            line(&self.headings),
            self.rows.iter().map(line).collect::<String>(),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn one_row(cells: &[&str]) -> Table {
        Table::new(0..cells.len(), [cells.iter().map(ToString::to_string).collect()])
    }

    #[test]
    fn a_formula_stays_text_and_a_number_a_number() {
        let csv = one_row(&["=1+1", "-x.json", "-1e-5000", "-1/2", "a,b"]).csv();
        assert_eq!(csv, "0,1,2,3,4\n'=1+1,'-x.json,-1e-5000,-1/2,\"a,b\"\n");
    }

    #[test]
    fn latex_sets_numbers_and_escapes_text() {
        let latex = one_row(&[r"[a_1 & \input{b}%", "≈ -1.5e-601", "[0.25, 3/4]", "θ^TD"]).latex("a\n\\b");
        assert!(latex.starts_with("% a\n% \\b\n\\begin{tabular}{lrrl}\n"), "{latex}");
        let row = [
            r"{[}a\_1 \& \textbackslash{}input\{b\}\%",
            r"$\approx -1.5\times10^{-601}$",
            r"$[0.25, 3/4]$",
            r"$\theta^{\mathrm{TD}}$",
        ];
        assert!(latex.contains(&row.join(" & ")), "{latex}");
    }
}
