//! Δ of one row, whose entries become [`Value`]s only when they are asked for.

use serde::{Serialize, Serializer};

use crate::commands::{Arith, Value};
use crate::model::Params;
use crate::update::Entries;

/// The expected update, in the shape of θ. As JSON it is `{"P": …, "Q": …}`, each a matrix, within a
/// list of the heads if there are several, within a list of the layers unless θ is looped.
#[derive(Clone, Debug)]
pub struct Update {
    pub(super) entries: Entries,
    pub(super) arith: Arith,
    pub(super) digits: usize,
}

impl Update {
    /// Each entry as exact as it is known.
    pub fn values(&self) -> Params<Value> {
        self.shape().filled(|index| self.value(index))
    }

    /// A float near each entry. It is 0 or infinite past the range of `f64`.
    pub fn to_f64(&self) -> Params<f64> {
        self.shape().filled(|index| self.entries.float(index))
    }

    /// Whether it is the update of a model that the caller runs. Such a one has no P and Q, so it can be
    /// read only in one row.
    #[doc(hidden)]
    pub fn is_flat(&self) -> bool {
        self.entries.shape.is_none()
    }

    /// [`values`](Self::values) in one row.
    #[doc(hidden)]
    pub fn flat_values(&self) -> impl Iterator<Item = Value> {
        (0..self.entries.count).map(|index| self.value(index))
    }

    /// [`to_f64`](Self::to_f64) in one row.
    #[doc(hidden)]
    pub fn flat_f64(&self) -> impl Iterator<Item = f64> {
        (0..self.entries.count).map(|index| self.entries.float(index))
    }

    pub(super) fn shape(&self) -> &Params<()> {
        self.entries.shape.as_ref().expect("only the update of a θ has matrices")
    }

    pub(super) fn value(&self, index: usize) -> Value {
        match self.arith {
            Arith::Certified => Value::Certified { bounds: self.entries.ends(index), digits: self.digits },
            Arith::Exact => Value::Exact(self.entries.ends(index).lo().clone()),
            Arith::F64 => Value::Float(self.entries.float(index)),
        }
    }

    /// D, the rows of each matrix.
    pub(super) fn size(&self) -> usize {
        self.shape().layers[0].p.nrows()
    }
}

impl Serialize for Update {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Some(shape) = &self.entries.shape else { return serializer.collect_seq(self.flat_values()) };
        let heads = Some(shape.heads(0).len()).filter(|heads| *heads > 1);
        let axes: Vec<usize> = shape.depth().into_iter().chain(heads).chain([self.size(); 2]).collect();
        let side = |side: usize| Nested { update: self, side, axes: &axes, index: 0 };
        serializer.collect_map([("P", side(0)), ("Q", side(1))])
    }
}

/// The part of P (`side` 0) or of Q with these `axes` left, which is number `index` among its like.
#[derive(Clone, Copy)]
struct Nested<'a> {
    update: &'a Update,
    side: usize,
    axes: &'a [usize],
    index: usize,
}

impl Serialize for Nested<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (Self { update, side, index, .. }, size) = (*self, self.update.size());
        let Some((&length, axes)) = self.axes.split_first() else {
            let (pair, row, column) = (index / size / size, index / size % size, index % size);
            return update.value(((2 * pair + side) * size + column) * size + row).serialize(serializer);
        };
        serializer.collect_seq((0..length).map(|inner| Self {
            update,
            side,
            axes,
            index: index * length + inner,
        }))
    }
}
