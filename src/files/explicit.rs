//! The explicit formats of PRISM and Storm: `.tra` for a chain or an MDP, and their lists of rewards.

use super::array::{Array, Width, check_held, number};
use super::listed;
use crate::error::{Error, Result};
use crate::limits;
use crate::number::Real;

/// A line that is neither blank nor a comment.
struct Line<'a> {
    number: usize,
    words: Vec<&'a str>,
}

fn lines(text: &str) -> impl Iterator<Item = Line<'_>> {
    let lines = text.lines().flat_map(|line| line.split('\r')).enumerate().map(|(index, line)| {
        let content = line.split_once('#').map_or(line, |(content, _)| content);
        // The longest line has a state, a word for each next state and an action. One more is an error.
        Line { number: index + 1, words: content.split_whitespace().take(limits::STATES + 3).collect() }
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

    /// `word` as a number from 0 to below `count`.
    fn index(&self, word: &str, what: &str, count: usize) -> Result<usize> {
        word.parse().ok().filter(|index| *index < count).ok_or_else(|| {
            self.at(Error::input(format!("`{word}` is not one of the {count} {what}s, which count from 0")))
        })
    }

    fn value<T: Real>(&self, word: &str) -> Result<T> {
        number(word).map_err(|error| self.at(error))
    }

    /// PRISM's first line: the states, the choices of an MDP, and the entries that follow.
    fn counts(&self, layout: &str) -> Result<Vec<usize>> {
        let counts = self.words.iter().map(|word| word.parse().ok()).collect::<Option<Vec<usize>>>();
        let counts =
            counts.filter(|counts| matches!(counts.len(), 2 | 3)).ok_or_else(|| self.expected(layout))?;
        Width::States.check(counts[0]).map(|()| counts).map_err(|error| self.at(error))
    }

    fn check_promise(&self, promised: usize, found: usize, what: &str) -> Result<()> {
        if promised == found {
            return Ok(());
        }
        let remedy = if found < promised { "the file looks truncated" } else { "correct the count" };
        Err(self.at(Error::input(format!("it promises {promised} {what}, but {found} follow; {remedy}"))))
    }
}

fn first_line(text: &str) -> Result<Line<'_>> {
    lines(text).next().ok_or_else(|| Error::input("the file is empty"))
}

/// Whether a model of this kind has choices. Only a DTMC and an MDP hold plain probabilities.
fn decides(kind: &str) -> Result<bool> {
    match &*kind.to_uppercase() {
        "DTMC" => Ok(false),
        "MDP" => Ok(true),
        "CTMC" => Err(Error::input(
            "it is headed CTMC, so its numbers are rates and not probabilities; export the embedded or the uniformised DTMC",
        )),
        kind => {
            Err(Error::input(format!("it is headed {kind}, and only a DTMC or an MDP is read; export one")))
        }
    }
}

/// One transition of a `.tra` or a `.trew` file, with its probability or its reward.
struct Step<'a> {
    source: usize,
    choice: usize,
    target: usize,
    number: &'a str,
}

/// What the first line of a `.tra` file says. Storm's gives no counts.
struct Form {
    decides: bool,
    counts: Option<Vec<usize>>,
    /// Whether that line is there at all. Storm's rewards have none.
    has_header: bool,
    /// Whether a line may end in the name of an action.
    has_actions: bool,
}

impl Form {
    fn of(text: &str) -> Result<Self> {
        let mut comments =
            text.split(['\n', '\r']).map(str::trim).take_while(|line| !line.starts_with(char::is_numeric));
        let kind = comments.find_map(|line| line.split_once("Transitions (")?.1.split_once(')'));
        kind.map(|(kind, _)| decides(kind)).transpose()?;
        let line = first_line(text)?;
        match line.words[..] {
            [kind] if kind.len() <= 5 && kind.bytes().all(|byte| byte.is_ascii_alphabetic()) => {
                Ok(Self { decides: decides(kind)?, counts: None, has_header: true, has_actions: true })
            }
            _ => {
                let counts =
                    line.counts("`states transitions`, `states choices transitions`, `dtmc` or `mdp`")?;
                Ok(Self {
                    decides: counts.len() == 3,
                    counts: Some(counts),
                    has_header: true,
                    has_actions: true,
                })
            }
        }
    }

    /// Gives `visit` each transition, from lines of one each or from PRISM's rows of several.
    fn each(&self, text: &str, visit: &mut dyn FnMut(&Line<'_>, Step<'_>) -> Result<()>) -> Result<()> {
        let states = self.counts.as_ref().map(|counts| counts[0]);
        let most_choices = self.counts.as_ref().map_or(limits::HELD_NUMBERS, |counts| counts[1]);
        let state = |line: &Line<'_>, word: &str| {
            if let (None, Ok(state)) = (states, word.parse::<usize>()) {
                Width::States.check(state.saturating_add(1)).map_err(|error| line.at(error))?;
            }
            line.index(word, "state", states.unwrap_or(limits::STATES))
        };
        let body = || lines(text).skip(self.has_header.into());
        let in_rows = in_rows(body());
        let mut rows = vec![0; limits::STATES];
        for line in body() {
            if in_rows {
                let (source, mut words) = (state(&line, line.words[0])?, &line.words[1..]);
                if words.last().is_some_and(|last| !last.contains(':') && number::<f64>(last).is_err()) {
                    words = &words[..words.len() - 1]; // The action's name.
                }
                for word in words {
                    let mut parts = word.split(':');
                    let pair = parts.next().zip(parts.next());
                    let (probability, target) =
                        pair.ok_or_else(|| line.expected("`source probability:target …`"))?;
                    let choice = if self.decides { rows[source] } else { 0 };
                    visit(
                        &line,
                        Step { source, choice, target: state(&line, target)?, number: probability },
                    )?;
                }
                rows[source] += 1;
                continue;
            }
            let (source, choice, target, number) = match (self.decides, self.has_actions, &line.words[..]) {
                (false, _, &[source, target, number]) | (false, true, &[source, target, number, _]) => {
                    (source, 0, target, number)
                }
                (true, _, &[source, choice, target, number])
                | (true, true, &[source, choice, target, number, _]) => {
                    (source, line.index(choice, "choice", most_choices)?, target, number)
                }
                (false, true, _) => return Err(line.expected("`source target probability [action]`")),
                (true, true, _) => return Err(line.expected("`source choice target probability [action]`")),
                (false, false, _) => return Err(line.expected("`source target reward`")),
                (true, false, _) => return Err(line.expected("`source choice target reward`")),
            };
            let (source, target) = (state(&line, source)?, state(&line, target)?);
            visit(&line, Step { source, choice, target, number })?;
        }
        Ok(())
    }
}

/// Whether the `body` is in PRISM's rows form, in which a line has a pair `number:target` for each next state.
fn in_rows<'a>(mut body: impl Iterator<Item = Line<'a>>) -> bool {
    body.next().is_some_and(|line| line.words.get(1).is_none_or(|word| word.contains(':')))
}

/// The transitions of a `.tra` file, with rows of zeros for the choices that a state lacks, and the
/// states that nothing left. Those get a loop, as in PRISM and Storm themselves.
pub(super) fn transitions<T: Real>(text: &str) -> Result<(Array<T>, Vec<usize>)> {
    let form = Form::of(text)?;
    let (mut choices, mut steps) = (vec![0; form.counts.as_ref().map_or(0, |counts| counts[0])], Vec::new());
    form.each(text, &mut |line, Step { source, choice, target, number }| {
        choices.resize(choices.len().max(source.max(target) + 1), 0);
        choices[source] = choices[source].max(choice + 1);
        let probability: T = line.value(number)?;
        if probability < T::zero() {
            return Err(line.at(Error::input("a probability cannot be negative")));
        }
        steps.push(([choice, source, target], probability));
        check_held(steps.len().max((choice + 1) * choices.len().pow(2)))
    })?;
    let (states, actions) = (choices.len(), choices.iter().copied().max().unwrap_or(0));
    check_held(actions.saturating_mul(states * states))?;
    if let Some(counts) = &form.counts {
        let header = first_line(text)?;
        header.check_promise(counts[counts.len() - 1], steps.len(), "transitions")?;
        if form.decides {
            header.check_promise(counts[1], choices.iter().sum(), "choices")?;
        }
    }
    if steps.is_empty() {
        return Err(Error::input("it has no transitions; the file looks truncated"));
    }
    let deadlocks: Vec<usize> = (0..states).filter(|&state| choices[state] == 0).collect();
    steps.extend(deadlocks.iter().map(|&state| ([0, state, state], T::one())));
    let mut array = listed::array(actions, states, steps)?;
    if !form.decides {
        array.shape.remove(0);
    }
    Ok((array, deadlocks))
}

/// Rewards as lines of `state reward`, `source target reward` or `source choice target reward`, or in PRISM's
/// rows form. What is not listed has none. PRISM's files begin with counts, and Storm's do not.
pub(super) fn rewards<T: Real>(text: &str, has_counts: bool) -> Result<Array<T>> {
    let read = || {
        let (header, body) = (first_line(text)?, || lines(text).skip(has_counts.into()));
        let counts = has_counts.then(|| header.counts("`states nonzeros`")).transpose()?;
        let width = body().next().map_or(2, |line| line.words.len());
        let (array, found) = if width == 2 && !in_rows(body()) {
            (state_rewards(body(), counts.as_ref().map(|counts| counts[0]))?, body().count())
        } else {
            let decides = counts.as_ref().map_or(width == 4, |counts| counts.len() == 3);
            let form = Form { decides, counts: counts.clone(), has_header: has_counts, has_actions: false };
            transition_rewards(text, &form)?
        };
        counts
            .iter()
            .try_for_each(|counts| header.check_promise(counts[counts.len() - 1], found, "rewards"))?;
        Ok(array)
    };
    read().map_err(|error: Error| match error.message().marked() {
        problem if has_counts && !text.contains('#') => Error::new(
            error.kind(),
            format!(
                "{problem}. If it is a file of Storm, with no counts in its first line, end its name in .rew"
            ),
        ),
        _ => error,
    })
}

fn state_rewards<'a, T: Real>(
    body: impl Iterator<Item = Line<'a>>,
    states: Option<usize>,
) -> Result<Array<T>> {
    let mut rewards: Vec<Option<T>> = vec![None; states.unwrap_or(0)];
    for line in body {
        let [state, reward] = line.words[..] else {
            return Err(line.expected("`state reward` on every line"));
        };
        let state = line.index(state, "state", states.unwrap_or(limits::STATES))?;
        rewards.resize(rewards.len().max(state + 1), None);
        if rewards[state].replace(line.value(reward)?).is_some() {
            return Err(line.at(Error::input("an earlier line gives that reward already; keep one")));
        }
    }
    let entries: Vec<T> = rewards.into_iter().map(|reward| reward.unwrap_or_else(T::zero)).collect();
    // PRISM's file says how many states there are, and so must fit as it stands.
    Ok(Array { is_listed: states.is_none(), ..Array::new(vec![entries.len()], entries) })
}

/// The rewards, and how many were listed.
fn transition_rewards<T: Real>(text: &str, form: &Form) -> Result<(Array<T>, usize)> {
    let (mut actions, mut states, mut rewards) =
        (1, form.counts.as_ref().map_or(0, |counts| counts[0]), Vec::new());
    form.each(text, &mut |line, Step { source, choice, target, number }| {
        (actions, states) = (actions.max(choice + 1), states.max(source.max(target) + 1));
        rewards.push(([choice, source, target], line.value(number)?));
        check_held(rewards.len().max(actions * states * states))
    })?;
    let found = rewards.len();
    let mut array = listed::array(actions, states, rewards)?;
    if !form.decides {
        array.shape.remove(0);
    }
    Ok((array, found))
}
