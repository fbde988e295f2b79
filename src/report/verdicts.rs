//! The verdicts of `ictd check` as one page.

use super::page::{badge, escape, page, table};

/// One claim and what became of it. Every field is plain text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct VerdictRow {
    pub id: String,
    pub statement: String,
    /// `holds`, `refuted`, `undecided` or `vacuous`.
    pub verdict: String,
    pub expected: String,
    pub cases: usize,
    pub detail: String,
    /// Where the claim is proved.
    pub proof: Option<String>,
    /// Preformatted lines.
    pub witness: Option<String>,
}

const KEY: &str = "<p class=\"soft\"><b>holds</b>: true on every counted case. <b>refuted</b>: false, with a \
    witness. <b>undecided</b>: a limit was hit. <b>vacuous</b>: no case met the assumptions. A false reading \
    of the theory is expected to be refuted. Only exact or certified arithmetic gives a verdict.</p>\n";

impl VerdictRow {
    fn is_open(&self) -> bool {
        matches!(self.verdict.as_str(), "undecided" | "vacuous")
    }

    fn is_unexpected(&self) -> bool {
        !self.is_open() && self.verdict != self.expected
    }

    fn badge(&self) -> String {
        match (self.is_open(), self.is_unexpected()) {
            (true, _) => badge(&self.verdict, "open"),
            (_, true) => badge(&format!("{}, unexpectedly", self.verdict), "bad"),
            _ => badge(&self.verdict, "good"),
        }
    }

    fn section(&self, index: usize) -> String {
        let wrapped = |before: &str, text: Option<&String>, after: &str| {
            let text = text.filter(|text| !text.is_empty());
            text.map(|text| format!("{before}{}{after}\n", escape(text))).unwrap_or_default()
        };
        format!(
            "<section id=\"claim-{index}\">\n<h3>{} {}</h3>\n{}{}{}{}</section>\n",
            escape(&self.id),
            self.badge(),
            wrapped("<p>", Some(&self.statement), "</p>"),
            wrapped("<p class=\"soft\">", Some(&self.detail), "</p>"),
            wrapped("<p class=\"soft\">Proof: <code>", self.proof.as_ref(), "</code></p>"),
            wrapped("<pre>", self.witness.as_ref(), "</pre>"),
        )
    }
}

/// A table of the verdicts, then each claim with its witness.
pub fn verdict_page(title: &str, rows: &[VerdictRow]) -> String {
    let open = rows.iter().filter(|row| row.is_open()).count();
    let unexpected = rows.iter().filter(|row| row.is_unexpected()).count();
    let expected = rows.len() - open - unexpected;
    let line = |(index, row): (usize, &VerdictRow)| {
        let link = format!("<a href=\"#claim-{index}\">{}</a>", escape(&row.id));
        vec![link, row.badge(), escape(&row.expected), row.cases.to_string()]
    };
    let overview =
        table("claims", &["claim", "verdict", "expected", "cases"], rows.iter().enumerate().map(line));
    let sections: String = rows.iter().enumerate().map(|(index, row)| row.section(index)).collect();
    let body = format!(
        "<p>{expected} as expected, {unexpected} unexpected, {open} undecided or vacuous.</p>\n\
         {overview}{KEY}<h2>Claims and witnesses</h2>\n{sections}"
    );
    page(title, &body)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn row(text: &str, verdict: &str, expected: &str) -> VerdictRow {
        VerdictRow {
            id: text.into(),
            statement: text.into(),
            verdict: verdict.into(),
            expected: expected.into(),
            cases: 1,
            detail: text.into(),
            proof: Some(text.into()),
            witness: Some(text.into()),
        }
    }

    #[test]
    fn text_stays_text() {
        let markup = "<script>\"&";
        let page = verdict_page(markup, &[row(markup, markup, markup)]);
        assert!(!page.contains("<script") && page.contains("&lt;script&gt;&quot;&amp;"));
    }

    #[test]
    fn an_open_verdict_is_never_counted_as_expected() {
        let verdicts =
            [("holds", "holds"), ("refuted", "refuted"), ("refuted", "holds"), ("vacuous", "holds")];
        let page = verdict_page("", &verdicts.map(|(verdict, expected)| row("a", verdict, expected)));
        assert!(page.contains("2 as expected, 1 unexpected, 1 undecided or vacuous"));
    }
}
