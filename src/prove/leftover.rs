//! The terms that are left over where an induction fails, in the author's own names.

use serde::Serialize;

use super::algebra::{Algebra, Polynomial, Unknown};
use super::expand::Place;
use super::formula::formulas;
use super::induction::{Comparison, Identity, Induction};
use super::layer::Column;
use super::notation::Style;
use super::page::{Page, listed, wrapped};
use super::theorem::Theorem;
use crate::control::Control;
use crate::error::Result;

/// The terms of a formula that a failure shows.
const SHOWN_TERMS: usize = 16;

/// A part of the prompt at which an identity of the induction fails.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Leftover {
    /// Whether the start or the step fails.
    pub identity: Identity,
    /// The name of the block.
    pub block: String,
    /// The row, in a block of several rows whose number is fixed.
    pub row: Option<usize>,
    /// Whether it fails in the context or in the query.
    pub column: Column,
    /// The heads that add some of the terms. If there are none, the theorem alone has them.
    pub heads: Vec<usize>,
    /// What the Transformer has, less what the theorem says.
    pub terms: String,
    /// All of this in words, with both sides of the identity.
    pub text: String,
}

/// Every failure of the `induction`, those of the start first.
pub fn leftovers(theorem: &Theorem, induction: &Induction<'_>, control: &Control) -> Result<Vec<Leftover>> {
    let page = Page::new(theorem, Style::Text, control);
    let in_names = Induction::in_names(theorem, &page.named, control).ok();
    control.check()?;
    let in_names = in_names.as_ref().unwrap_or(induction);
    let pairs = induction.comparisons.iter().zip(&in_names.comparisons);
    let mut leftovers: Vec<Leftover> = pairs
        .filter(|(expanded, _)| !expanded.leftover.is_empty())
        .map(|(expanded, named)| leftover(&page, (&induction.algebra, expanded), (&in_names.algebra, named)))
        .collect();
    leftovers.sort_by_key(|leftover| leftover.identity != Identity::Start);
    Ok(leftovers)
}

/// The failure of one comparison, which is given both in full and in the author's names.
fn leftover(
    page: &Page<'_>,
    expanded: (&Algebra<'_>, &Comparison),
    named: (&Algebra<'_>, &Comparison),
) -> Leftover {
    let Comparison { identity, ref block, column, ref at, ref parts, ref leftover, .. } = *expanded.1;
    let is_left_over = |part: &Polynomial| part.keys().any(|term| leftover.contains_key(term));
    let heads: Vec<usize> =
        parts.iter().filter(|(_, part)| is_left_over(part)).filter_map(|(head, _)| *head).collect();

    let label =
        |head: &Option<usize>| head.map_or("the first prompt has".into(), |head| format!("head {head} adds"));
    let mut lines: Vec<_> =
        named.1.parts.iter().map(|(head, part)| (label(head), named.0, &**part)).collect();
    let claim = if identity == Identity::Start { "the theorem says" } else { "the theorem needs" };
    lines.push((claim.into(), named.0, &named.1.claimed));
    // A name may hide terms that cancel, so the shorter form is shown.
    let shorter = if (1..=leftover.len()).contains(&named.1.leftover.len()) { named } else { expanded };
    lines.push(("left over".into(), shorter.0, &shorter.1.leftover));

    let first_terms = |whole: &Polynomial| {
        whole.iter().take(SHOWN_TERMS).map(|(term, own)| (term.clone(), own.clone())).collect()
    };
    let shown: Vec<Polynomial> = lines.iter().map(|(.., whole)| first_terms(whole)).collect();
    let sides: Vec<_> = lines.iter().zip(&shown).map(|((_, algebra, _), shown)| (*algebra, shown)).collect();
    let (mut written, indices) = formulas(&page.notation, &sides, at, false);
    for (formula, (.., whole)) in
        written.iter_mut().zip(&lines).filter(|(_, line)| line.2.len() > SHOWN_TERMS)
    {
        *formula += &format!("\n+ {} more terms", whole.len() - SHOWN_TERMS);
    }

    let entry = page.notation.entry(&Unknown::Block(block.clone(), column), "", &indices);
    let numbers = listed(&heads.iter().map(usize::to_string).collect::<Vec<_>>());
    let source = match (identity, parts.len(), heads.len()) {
        (Identity::Start, ..) => String::new(),
        (_, 0, _) => "\nNo head writes to this block.".into(),
        (_, _, 0) => "\nNo head adds the terms that are left over.".into(),
        (_, _, 1) => format!("\nHead {numbers} adds terms that are left over."),
        _ => format!("\nHeads {numbers} add terms that are left over."),
    };
    let which = if identity == Identity::Start { "start" } else { "step" };
    let mut text = format!("The {which} fails for the block `{block}` in {column}, {entry}.{source}");
    for ((label, ..), formula) in lines.iter().zip(&written) {
        text += &format!("\n  {label:22}{}", wrapped(formula.split('\n'), 86).join(&format!("\n{:26}", "")));
    }
    let row = at.iter().find_map(|place| if let Place::At(row) = place { Some(*row) } else { None });
    let terms = written.pop().unwrap_or_default().replace('\n', " ");
    Leftover { identity, block: block.clone(), row, column, heads, terms, text }
}
