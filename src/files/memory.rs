//! Named arrays that a caller holds in memory, in place of a file.

use std::collections::BTreeMap;

use super::names::check_order;
use super::tensor::{self, Data, Machine, Tensor};
use crate::error::{Error, Result};
use crate::number::Rational;

/// Named arrays, which are read just as those of an `.npz` file are: the keys of a task, or the
/// `state_dict` of a model. Entries are in row-major order, and a single number has an empty shape.
///
/// ```
/// use ictd::commands::{Arrays, TasksSpec};
/// let mut arrays = Arrays::default();
/// arrays.insert_exact("gamma", &[], vec!["9/10".parse()?])?;
/// arrays.insert_floats("transitions", &[2, 2], &[0.5, 0.5, 0.0, 1.0])?;
/// arrays.insert_floats("rewards", &[2], &[1.0, 0.0])?;
/// arrays.insert_text("query", "uniform");
/// let tasks = TasksSpec::from(arrays).read(&Default::default())?;
/// assert_eq!(tasks[0].values()[0], "20/11".parse()?);
/// # Ok::<(), ictd::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Arrays {
    pub(super) items: BTreeMap<String, Item>,
    /// The names that an array gives to its states, as a labelled table does.
    pub(super) state_names: BTreeMap<String, Vec<String>>,
}

#[derive(Clone, Debug)]
pub(super) enum Item {
    Numbers(Tensor<'static>),
    Text(String),
    /// Something that is neither, and why.
    Unreadable(Error),
}

impl Arrays {
    /// Adds an array of exact numbers.
    pub fn insert_exact(&mut self, name: &str, shape: &[usize], entries: Vec<Rational>) -> Result<()> {
        self.insert_extended(name, shape, entries.into_iter().map(Some).collect())
    }

    /// Adds an array of exact numbers in which `None` stands for a reward of −∞.
    #[doc(hidden)]
    pub fn insert_extended(
        &mut self,
        name: &str,
        shape: &[usize],
        entries: Vec<Option<Rational>>,
    ) -> Result<()> {
        self.insert(name, shape, (entries.len(), 1), Data::Exact(entries))
    }

    /// Adds an array of floats, each taken at its exact binary value.
    pub fn insert_floats(&mut self, name: &str, shape: &[usize], entries: &[f64]) -> Result<()> {
        self.insert_bytes(name, shape, "<f8", entries.iter().flat_map(|entry| entry.to_le_bytes()).collect())
    }

    /// Adds an array of machine numbers. `dtype` is NumPy's `dtype.str`, such as `<f4` or `|b1`, with
    /// `|V2` for bfloat16. Probabilities may miss 1 by the rounding of that type.
    pub fn insert_bytes(&mut self, name: &str, shape: &[usize], dtype: &str, bytes: Vec<u8>) -> Result<()> {
        let kind = dtype.parse().map_err(|_| tensor::unreadable(format_args!("the dtype {dtype}")));
        let machine = kind.and_then(|kind| Machine::of(&kind)).map_err(|error| error.at(name))?;
        self.insert(name, shape, (bytes.len(), machine.size), Data::Machine(machine, bytes.into()))
    }

    /// Adds a text: a word such as `uniform`, a number such as `9/10`, or the name of another array, to
    /// which this one is then tied.
    pub fn insert_text(&mut self, name: &str, text: impl Into<String>) {
        self.items.insert(name.into(), Item::Text(text.into()));
    }

    /// Adds something that could not be made into an array. `why` is the error if it turns out to be needed.
    #[doc(hidden)]
    pub fn insert_unreadable(&mut self, name: &str, why: String) {
        self.items.insert(name.into(), Item::Unreadable(Error::input(why)));
    }

    /// Records the labels of the array `name`. Those of its `rows` are of states, and so are those of its `columns`,
    /// if any are given. Either may be empty.
    #[doc(hidden)]
    pub fn name_states(&mut self, name: &str, rows: Vec<String>, columns: Vec<String>) {
        let states = if rows.is_empty() { columns.clone() } else { rows };
        match check_order(&states, Some(&columns)) {
            Ok(()) => _ = self.state_names.insert(name.into(), states),
            Err(error) => _ = self.items.insert(name.into(), Item::Unreadable(error)),
        }
    }

    /// `data` is `length` long, of which each entry takes `each`.
    fn insert(
        &mut self,
        name: &str,
        shape: &[usize],
        (length, each): (usize, usize),
        data: Data<'static>,
    ) -> Result<()> {
        if tensor::count(shape).saturating_mul(each) != length {
            return Err(Error::input(format!("{name}: its entries do not fill the shape {shape:?}")));
        }
        self.items.insert(name.into(), Item::Numbers(Tensor { shape: shape.into(), fortran: false, data }));
        Ok(())
    }
}
