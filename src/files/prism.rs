//! PRISM's explicit format: `.tra` for a chain or an MDP, and `.srew` for state rewards.

use std::collections::BTreeSet;

use super::array::{check_held, number};
use super::fields::Fields;
use super::{Array, Supplied, Width};
use crate::error::{Error, Result};
use crate::number::Real;

/// A line that is neither blank nor a comment.
struct Line<'a> {
    number: usize,
    /// The first few words.
    words: Vec<&'a str>,
}

fn lines(text: &str) -> impl Iterator<Item = Line<'_>> {
    let lines = text.lines().flat_map(|line| line.split('\r')).enumerate().map(|(index, line)| {
        let content = line.split_once('#').map_or(line, |(content, _)| content);
        Line { number: index + 1, words: content.split_whitespace().take(6).collect() }
    });
    lines.filter(|line| !line.words.is_empty())
}

impl Line<'_> {
    fn at(&self, error: Error) -> Error {
        error.at(format!("line {}", self.number))
    }

    fn expected(&self, layout: &str) -> Error {
        self.at(Error::input(format!("expected {layout}, separated by spaces")))
    }

    /// Word number `word`, which counts from 0 to below `count`.
    fn index(&self, word: usize, what: &str, count: usize) -> Result<usize> {
        let text = self.words[word];
        text.parse().ok().filter(|index| *index < count).ok_or_else(|| {
            self.at(Error::input(format!("`{text}` is not one of the {count} {what}s, which count from 0")))
        })
    }

    fn value<T: Real>(&self, word: usize) -> Result<T> {
        number(self.words[word]).map_err(|error| self.at(error))
    }
}

/// The counts on the first line, of which there may be up to `most`. The last counts the lines.
fn header(text: &str, most: usize, layout: &str) -> Result<Vec<usize>> {
    let line = lines(text).next().ok_or_else(|| Error::input("the file is empty"))?;
    let counts = line.words.iter().map(|word| word.parse().ok()).collect::<Option<Vec<usize>>>();
    let counts =
        counts.filter(|counts| (2..=most).contains(&counts.len())).ok_or_else(|| line.expected(layout))?;
    Width::States.check(counts[0]).map_err(|error| line.at(error))?;
    let (promised, found) = (counts[counts.len() - 1], lines(text).count() - 1);
    if promised != found {
        let remedy = if found < promised { "the file looks truncated" } else { "correct the count" };
        return Err(
            line.at(Error::input(format!("it promises {promised} lines, but {found} follow; {remedy}")))
        );
    }
    Ok(counts)
}

/// The task of a `.tra` file. All but its transitions must be `supplied`.
pub(super) fn fields<T: Real>(text: &str, supplied: &Supplied) -> Result<Fields<T>> {
    let (transitions, choices) = transitions(text)?;
    let mut transitions = Some(transitions);
    let fields =
        Fields::gather(supplied, || Ok(None), |key, _| Ok(transitions.take_if(|_| key == "transitions")));
    fields.map(|fields| fields.with_choices(choices))
}

/// The transitions, and the number of choices in each state.
fn transitions<T: Real>(text: &str) -> Result<(Array<T>, Vec<usize>)> {
    let counts = header(text, 3, "`states transitions`, or `states choices transitions` for an MDP")?;
    let (states, decides) = (counts[0], counts.len() == 3);
    let place = |line: &Line<'_>| {
        if !(counts.len() + 1..=counts.len() + 2).contains(&line.words.len()) {
            let choice = if decides { " choice" } else { "" };
            return Err(line.expected(&format!("`source{choice} target probability [action]`")));
        }
        let choice = if decides { line.index(1, "choice", counts[1])? } else { 0 };
        Ok((line.index(0, "state", states)?, choice, line.index(counts.len() - 1, "state", states)?))
    };
    let mut choices = vec![0; states];
    for line in lines(text).skip(1) {
        let (source, choice, _) = place(&line)?;
        choices[source] = choices[source].max(choice + 1);
    }
    if let Some(state) = choices.iter().position(|choices| *choices == 0) {
        return Err(Error::input(format!("nothing leaves state {state}; give it a transition to itself")));
    }
    let actions = choices.iter().copied().max().unwrap_or(0);
    check_held(actions.saturating_mul(states * states))?;
    let found: usize = choices.iter().sum();
    if decides && found != counts[1] {
        return Err(Error::input(format!(
            "it promises {} choices, but has {found}; correct the count",
            counts[1]
        )));
    }
    let mut entries = vec![T::zero(); actions * states * states];
    for line in lines(text).skip(1) {
        let ((source, choice, target), probability) = (place(&line)?, line.value::<T>(counts.len())?);
        if probability < T::zero() {
            return Err(line.at(Error::input("a probability cannot be negative")));
        }
        // Two actions of a chain may lead to the same state.
        entries[(choice * states + source) * states + target] += probability;
    }
    // No policy may take an action that a state lacks; a loop keeps its row a distribution.
    for (state, &own) in choices.iter().enumerate() {
        (own..actions).for_each(|lacking| entries[(lacking * states + state) * states + state] = T::one());
    }
    let shape = decides.then_some(actions).into_iter().chain([states; 2]).collect();
    Ok((Array { shape, entries }, choices))
}

/// The rewards of a `.srew` file. A state that it does not list has none.
pub(super) fn state_rewards<T: Real>(text: &str) -> Result<Array<T>> {
    let states = header(text, 2, "`states nonzeros`")?[0];
    let (mut entries, mut seen) = (vec![T::zero(); states], BTreeSet::new());
    for line in lines(text).skip(1) {
        if line.words.len() != 2 {
            return Err(line.expected("`state reward`"));
        }
        let state = line.index(0, "state", states)?;
        if !seen.insert(state) {
            return Err(line.at(Error::input(format!("state {state} has a reward already; keep one"))));
        }
        entries[state] = line.value(1)?;
    }
    Ok(Array { shape: vec![states], entries })
}
