//! JSON objects and arrays, read without a tree in between so that every number keeps its text.

use std::fmt;

use serde::de::{self, Deserialize, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::array::{Array, Width, check_held, number, position};
use super::stamp::{check_stamp, version};
use crate::error::{Error, Result, suggest};
use crate::number::Real;

/// The deepest array that any key takes: snapshots × layers × D × D.
const AXES: usize = 4;

/// Checks the syntax and size of a whole file.
pub(super) fn document(text: &str) -> Result<&RawValue> {
    check_count(text)?;
    serde_json::from_str(text).map_err(|error| syntax_error(text, &error))
}

/// Counts the numbers by the commas between them, before any is read.
pub(super) fn check_count(text: &str) -> Result<()> {
    check_held(text.bytes().filter(|byte| *byte == b',').count())
}

fn syntax_error(text: &str, error: &serde_json::Error) -> Error {
    if text.trim().is_empty() {
        return Error::input("the file is empty");
    }
    let line = text.lines().nth(error.line().saturating_sub(1)).unwrap_or("");
    let start = (0..error.column()).rev().find(|&at| line.is_char_boundary(at)).unwrap_or(0);
    let (before, rest) = line.split_at(start);
    let begins = |words: &[&str]| words.iter().any(|word| rest.starts_with(word));
    let follows_comma = || {
        let earlier = text.lines().take(error.line().saturating_sub(1)).chain([before]);
        earlier.filter_map(|line| line.trim_end().chars().next_back()).last() == Some(',')
    };
    let remedy = if error.is_eof() {
        "the file ends early, so it looks truncated; write it again"
    } else if begins(&["NaN", "Inf", "inf"]) || (before.ends_with('n') && begins(&["an"])) {
        "NaN and Infinity are not finite numbers; correct what produced them"
    } else if begins(&["//", "/*", "#"]) {
        "JSON has no comments; remove it"
    } else if begins(&["```"]) {
        "remove the Markdown fence around it"
    } else if begins(&["/"]) {
        "put a fraction in quotes, as in \"1/3\""
    } else if begins(&["'", "“", "”", "‘"]) {
        "JSON takes straight double quotes"
    } else if begins(&["]", "}"]) && follows_comma() {
        "JSON takes no comma after the last item"
    } else if begins(&["."]) {
        "JSON needs a digit before the point, as in 0.5"
    } else {
        "correct the JSON there, or give a file of another format its usual extension"
    };
    let near: String = rest.chars().take(12).filter(|letter| !letter.is_control()).collect();
    let near = if error.is_eof() || near.is_empty() { near } else { format!(", at `{near}`") };
    Error::input(format!("not valid JSON: {error}{near}; {remedy}"))
}

/// The members of an object, in order.
pub(super) struct Object<'a>(Vec<(String, &'a RawValue)>);

impl<'a> Object<'a> {
    /// `example` shows what the object should look like.
    pub fn new(raw: &'a RawValue, example: &str) -> Result<Self> {
        serde_json::from_str(raw.get())
            .map_err(|_| Error::input(format!("expected an object such as {example}")))
    }

    /// The member `key`. A `null`, which is Python's `None`, counts as left out.
    pub fn get(&self, key: &str) -> Option<&'a RawValue> {
        self.0.iter().find(|(name, _)| name == key).map(|(_, raw)| *raw).filter(|raw| raw.get() != "null")
    }

    /// The member `key` as serde reads it; `wanted` says what it should be.
    pub fn typed<V: Deserialize<'a>>(&self, key: &str, wanted: &str) -> Result<Option<V>> {
        let value = self.get(key).map(|raw| serde_json::from_str(raw.get())).transpose();
        value.map_err(|_| Error::input(format!("{key}: give {wanted}")))
    }

    pub fn array<T: Real>(&self, key: &str, width: Width) -> Result<Option<Array<T>>> {
        self.get(key).map(|raw| array(raw, width).map_err(|error| error.at(key))).transpose()
    }

    /// Checks the stamp, and then that every other key is among `known` and is there only once.
    pub fn check(&self, kind: &str, known: &[&str]) -> Result<()> {
        let format: Option<String> = self.typed("format", "a string")?;
        check_stamp(kind, format.as_deref(), version(self.array("version", Width::Any)?)?)?;
        for (index, (key, _)) in self.0.iter().enumerate() {
            if !known.contains(&key.as_str()) && key != "format" && key != "version" {
                let (shown, advice) = (key.escape_debug(), suggest(key, known.iter().copied()));
                return Err(Error::input(format!("unknown key `{shown}`{advice}")));
            }
            if self.0[..index].iter().any(|(earlier, _)| earlier == key) {
                return Err(Error::input(format!("the key `{key}` is given twice; keep one")));
            }
        }
        Ok(())
    }
}

impl<'de> Deserialize<'de> for Object<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Object<'de> {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut members: A) -> std::result::Result<Self, A::Error> {
        while let Some(member) = members.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}

/// A number, or lists of them nested evenly.
pub(super) fn array<T: Real>(raw: &RawValue, width: Width) -> Result<Array<T>> {
    let opening = raw.get().bytes().filter(|byte| !byte.is_ascii_whitespace());
    let rank = opening.take_while(|byte| *byte == b'[').count();
    if rank == 0 {
        return leaf(raw).map(Array::scalar);
    }
    if rank > AXES {
        return Err(Error::input(format!("its lists are nested {rank} deep; remove the outer ones")));
    }
    let mut reader = Reader {
        rank,
        width,
        lengths: [None; AXES],
        at: [0; AXES],
        axis: 0,
        entries: Vec::new(),
        error: None,
    };
    match (&mut reader).deserialize(&mut serde_json::Deserializer::from_str(raw.get())) {
        Ok(()) => {
            Ok(Array { shape: reader.lengths.into_iter().flatten().collect(), entries: reader.entries })
        }
        Err(_) => Err(reader.error.unwrap_or_else(|| {
            Error::input(format!("{} is not a list, as the first is", position(&reader.at[..reader.axis])))
        })),
    }
}

fn leaf<T: Real>(raw: &RawValue) -> Result<T> {
    match raw.get().as_bytes() {
        [b'"', ..] => number(&serde_json::from_str::<String>(raw.get()).unwrap_or_default()),
        [b'[', ..] => Err(Error::input("it is a list, but the first entry is a number; nest them evenly")),
        [b'{', ..] => Err(Error::input("it is an object; give numbers in lists")),
        _ => number(raw.get()),
    }
}

/// Walks nested lists. serde's errors hold only text, so ours waits in `error`.
struct Reader<T> {
    rank: usize,
    width: Width,
    lengths: [Option<usize>; AXES],
    at: [usize; AXES],
    axis: usize,
    entries: Vec<T>,
    error: Option<Error>,
}

impl<T> Reader<T> {
    fn keep<V, E: de::Error>(&mut self, result: Result<V>) -> std::result::Result<V, E> {
        result.map_err(|error| E::custom(self.error.insert(error)))
    }

    fn close(&mut self, axis: usize) -> Result<()> {
        let length = self.at[axis];
        let first = *self.lengths[axis].get_or_insert(length);
        if length != first {
            let (this, other) = (position(&self.at[..axis]), position(&[0; AXES][..axis]));
            return Err(Error::input(format!(
                "{this} has {length} entries, but {other} has {first}; give them the same length"
            )));
        }
        if axis + 1 == self.rank { self.width.check(length) } else { Ok(()) }
    }
}

impl<'de, T: Real> DeserializeSeed<'de> for &mut Reader<T> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> std::result::Result<(), D::Error> {
        deserializer.deserialize_seq(self)
    }
}

impl<'de, T: Real> Visitor<'de> for &mut Reader<T> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a list")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> std::result::Result<(), A::Error> {
        let axis = self.axis;
        (self.at[axis], self.axis) = (0, axis + 1);
        if self.axis == self.rank {
            while let Some(raw) = items.next_element()? {
                let entry = leaf(raw).map_err(|error| error.at(position(&self.at[..self.rank])));
                let entry = self.keep(entry)?;
                self.entries.push(entry);
                self.at[axis] += 1;
            }
        } else {
            while items.next_element_seed(&mut *self)?.is_some() {
                self.at[axis] += 1;
            }
        }
        self.axis = axis;
        let closed = self.close(axis);
        self.keep(closed)
    }
}
