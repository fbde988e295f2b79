//! The `name:key=value,key=value` syntax of families and constructions.

use crate::error::{Error, Result, suggest};
use crate::number::Rational;

/// The settings after a name. Each getter notes its key, so [`finish`](Self::finish) can list them.
pub struct Settings<'a> {
    pub name: &'a str,
    given: Vec<(&'a str, &'a str)>,
    known: Vec<&'static str>,
}

impl<'a> Settings<'a> {
    /// Splits `text`. A key without a value is a switch.
    pub fn new(text: &'a str) -> Self {
        let (name, rest) = text.split_once(':').unwrap_or((text, ""));
        let pairs = rest
            .split(',')
            .filter(|pair| !pair.trim().is_empty())
            .map(|pair| pair.split_once('=').unwrap_or((pair, "true")));
        Self {
            name: name.trim(),
            given: pairs.map(|(key, value)| (key.trim(), value.trim())).collect(),
            known: Vec::new(),
        }
    }

    /// The setting `key` as `parse` reads it, if it was given.
    pub fn get<V>(&mut self, key: &'static str, parse: impl Fn(&'a str) -> Result<V>) -> Result<Option<V>> {
        self.known.push(key);
        let mut values = self.given.iter().filter(|(given, _)| *given == key);
        let value = values.next().map(|(_, value)| parse(value)).transpose();
        let value = if values.next().is_some() { Err(Error::input("it is given twice")) } else { value };
        value.map_err(|error| error.at(format!("{}: {key}", self.name)))
    }

    /// A whole number that is at least `least`.
    pub fn whole(&mut self, key: &'static str, least: usize) -> Result<Option<usize>> {
        self.get(key, |text| {
            let number = text.parse().ok().filter(|number| *number >= least);
            number.ok_or_else(|| {
                Error::input(format!("`{text}` is not a whole number from {least} to {}", usize::MAX))
            })
        })
    }

    /// A decimal or a fraction.
    pub fn number(&mut self, key: &'static str) -> Result<Option<Rational>> {
        self.get(key, str::parse)
    }

    /// One of the named `choices`.
    pub fn choice<V: Clone>(&mut self, key: &'static str, choices: &[(&str, V)]) -> Result<Option<V>> {
        self.get(key, |text| {
            let chosen = choices.iter().find(|(name, _)| *name == text).map(|(_, value)| value.clone());
            chosen.ok_or_else(|| {
                Error::input(format!(
                    "unknown value `{text}`{}",
                    suggest(text, choices.iter().map(|(name, _)| *name))
                ))
            })
        })
    }

    /// A switch, off unless given.
    pub fn switch(&mut self, key: &'static str) -> Result<bool> {
        Ok(self.choice(key, &[("true", true), ("false", false)])?.unwrap_or(false))
    }

    /// Refuses any setting that no getter asked for.
    pub fn finish(self) -> Result<()> {
        match self.given.iter().find(|(key, _)| !self.known.contains(key)) {
            Some((key, _)) => Err(Error::input(format!(
                "{}: unknown setting `{key}`{}",
                self.name,
                suggest(key, self.known)
            ))),
            None => Ok(()),
        }
    }
}
