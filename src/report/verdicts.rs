//! The verdicts of `ictd check` as one page.

use maud::{Markup, html};
use strum::EnumMessage;

use super::html::{badge, page, table};
use crate::search::Verdict;

/// How a verdict stands to the expected one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Expectation {
    /// It is the expected one, or a built-in theorem agrees.
    Met,
    /// A theorem is refuted, or a false reading is not.
    Unexpected,
    /// The cases have not settled it.
    Open,
}

/// One claim and what became of it. Every string is plain text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct VerdictRow {
    pub id: String,
    pub statement: String,
    pub verdict: Verdict,
    pub expected: Verdict,
    pub expectation: Expectation,
    pub cases: usize,
    pub caveats: Vec<String>,
    pub theorem: Option<&'static str>,
    /// The witness, or else the tightest case, as preformatted lines.
    pub evidence: String,
}

impl Expectation {
    /// `verdict`, with the word "unexpected" if it is.
    pub(crate) fn qualify(self, verdict: Verdict) -> String {
        if self == Self::Unexpected { format!("{verdict} (unexpected)") } else { verdict.to_string() }
    }
}

impl VerdictRow {
    fn badge(&self) -> Markup {
        let tone = match self.expectation {
            Expectation::Met => "good",
            Expectation::Unexpected => "bad",
            Expectation::Open => "open",
        };
        badge(&self.expectation.qualify(self.verdict), tone)
    }
}

/// A table of the verdicts, then each claim with its witness.
pub fn verdict_page(title: &str, rows: &[VerdictRow]) -> String {
    let count = |expectation| rows.iter().filter(|row| row.expectation == expectation).count();
    let line = |(index, row): (usize, &VerdictRow)| {
        let link = html! { a href={ "#claim-" (index) } { (row.id) } };
        [link, row.badge(), html! { (row.expected.name()) }, html! { (row.cases) }]
    };
    let body = html! {
        p {
            (count(Expectation::Met)) " as expected, " (count(Expectation::Unexpected)) " unexpected, "
            (count(Expectation::Open)) " not settled."
        }
        (table("claims", &["claim", "verdict", "expected", "cases"], rows.iter().enumerate().map(line)))
        p.soft {
            @for verdict in Verdict::ALL {
                b { (verdict.name()) } ": " (verdict.get_documentation().unwrap_or_default().replace('`', "")) " "
            }
            "A false reading of the theory is expected to be refuted. Only exact or certified arithmetic gives a verdict."
        }
        h2 { "Claims and witnesses" }
        @for (index, row) in rows.iter().enumerate() {
            section id={ "claim-" (index) } {
                h3 { (row.id) " " (row.badge()) }
                p { (row.statement) }
                @for caveat in &row.caveats { p.soft { (caveat) } }
                @if let Some(theorem) = row.theorem { p.soft { "Proof: " code { (theorem) } } }
                @if !row.evidence.is_empty() { pre { (row.evidence) } }
            }
        }
    };
    page(title, body)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn row(text: &str, expectation: Expectation) -> VerdictRow {
        VerdictRow {
            id: text.into(),
            statement: text.into(),
            verdict: Verdict::Holds,
            expected: Verdict::Holds,
            expectation,
            cases: 1,
            caveats: vec![text.into()],
            theorem: None,
            evidence: text.into(),
        }
    }

    #[test]
    fn text_stays_text() {
        let markup = "<script>\"&";
        let page = verdict_page(markup, &[row(markup, Expectation::Met)]);
        assert!(!page.contains("<script") && page.contains("&lt;script&gt;&quot;&amp;"));
    }

    #[test]
    fn an_open_verdict_is_never_counted_as_expected() {
        use Expectation::{Met, Open, Unexpected};
        let page = verdict_page("", &[Met, Met, Unexpected, Open].map(|expectation| row("a", expectation)));
        assert!(page.contains("2 as expected, 1 unexpected, 1 not settled"));
    }
}
