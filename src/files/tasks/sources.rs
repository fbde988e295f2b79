//! Each format as a source of the arrays of a task.

use super::entry::Entry;
use super::fields::{KEYS, Keyed, entry};
use super::remarks::Remarks;
use super::supplied::Supplied;
use crate::error::{Error, Result, suggest};
use crate::files::archive::Archive;
use crate::files::array::{Array, Width};
use crate::files::json::Object;
use crate::files::{explicit, json_array, sparse};
use crate::number::{Rational, Real};

/// One task of a file, still unread.
pub(super) enum Source<'a> {
    Json(&'a Object<'a>),
    Archive(&'a Archive<'a>),
    /// The text of a `.tra` file.
    Explicit(&'a str),
    /// The transitions alone, as JSON lists.
    Lists(&'a str),
    /// The transitions alone.
    Matrix(&'a Array<Rational>),
}

impl Source<'_> {
    /// Reads straight into `T`. Floats only ever accept: whatever they refuse, or find too close to
    /// call, is read again exactly, so that every arithmetic takes the same files and says the same.
    pub fn entry<T: Real>(&self, supplied: &Supplied) -> Result<(Entry<T>, Remarks)> {
        match self.read(supplied) {
            Err(_) if !T::rounding_error().is_zero() => {
                if let Self::Archive(archive) = self {
                    archive.rewind();
                }
                self.read::<Rational>(supplied).map(|(entry, remarks)| (entry.convert(), remarks))
            }
            read => read,
        }
    }

    fn read<T: Real>(&self, supplied: &Supplied) -> Result<(Entry<T>, Remarks)> {
        let alone = |transitions: Array<T>| entry(&mut Transitions(Some(transitions)), supplied);
        match *self {
            Self::Json(mut object) => {
                object.check("tasks", &KEYS)?;
                entry(&mut object, supplied)
            }
            Self::Archive(archive) if sparse::is_sparse(archive) => {
                alone(sparse::read(archive, Width::States)?)
            }
            Self::Archive(mut archive) => {
                archive.check_stamp("tasks")?;
                let is_known = |name: &str| KEYS.contains(&name) || ["format", "version"].contains(&name);
                if let Some(name) = archive.names().iter().find(|name| !is_known(name)) {
                    let (shown, advice) = (name.escape_debug(), suggest(name, KEYS));
                    return Err(Error::input(format!("unknown array `{shown}`{advice}")));
                }
                entry(&mut archive, supplied)
            }
            Self::Explicit(text) => {
                let (transitions, deadlocks) = explicit::transitions(text)?;
                let (entry, remarks) = alone(transitions)?;
                let deadlocks = deadlocks.first().map(|first| (*first, deadlocks.len()));
                Ok((entry, Remarks { deadlocks, ..remarks }))
            }
            Self::Lists(text) => alone(json_array::read(text, Width::States)?),
            Self::Matrix(array) => alone(array.convert()),
        }
    }
}

struct Transitions<T>(Option<Array<T>>);

impl<T> Keyed<T> for Transitions<T> {
    fn array(&mut self, key: &str, _: Width) -> Result<Option<Array<T>>> {
        Ok(self.0.take_if(|_| key == "transitions"))
    }

    fn word(&self, _: &str) -> Result<Option<String>> {
        Ok(None)
    }
}

impl<T: Real> Keyed<T> for &Object<'_> {
    fn array(&mut self, key: &str, width: Width) -> Result<Option<Array<T>>> {
        Object::array(self, key, width)
    }

    fn word(&self, key: &str) -> Result<Option<String>> {
        let quoted = self.get(key).map(|raw| raw.get()).filter(|text| text.starts_with('"'));
        let text = quoted.and_then(|text| serde_json::from_str::<String>(text).ok());
        Ok(text.filter(|text| T::parse(text).is_err()))
    }
}

impl<T: Real> Keyed<T> for &Archive<'_> {
    fn array(&mut self, key: &str, width: Width) -> Result<Option<Array<T>>> {
        Archive::array(self, key, width)
    }

    fn word(&self, key: &str) -> Result<Option<String>> {
        Ok(self.text(key)?.filter(|text| T::parse(text).is_err()))
    }
}
