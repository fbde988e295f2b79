//! The entries of an update, kept in the number type that found them.
//!
//! Turning a large Δ into [`Bounds`] costs more than finding it, so an entry is converted only when it is read.

use std::fmt;
use std::sync::Arc;

use nalgebra::Scalar;

use crate::model::Params;
use crate::number::{Ball, Bounds, Enclosure, Rational, Rigorous};

/// A finite or bounded number of a result.
pub trait Entry: Scalar + Send + Sync {
    /// Two fractions between which it lies.
    fn ends(&self) -> Bounds;

    /// A float near it, which is 0 or infinite past the range of `f64`.
    fn float(&self) -> f64 {
        let ends = self.ends();
        ((ends.lo().clone() + ends.hi().clone()) / 2.into()).to_f64()
    }
}

impl Entry for Bounds {
    fn ends(&self) -> Bounds {
        self.clone()
    }
}

impl Entry for Rational {
    fn ends(&self) -> Bounds {
        self.clone().into()
    }

    fn float(&self) -> f64 {
        self.to_f64()
    }
}

impl Entry for f64 {
    fn ends(&self) -> Bounds {
        Rational::try_from(*self).expect("the floats of a result are finite").into()
    }

    fn float(&self) -> f64 {
        *self
    }
}

impl Entry for Enclosure {
    fn ends(&self) -> Bounds {
        self.bounds().ok().flatten().expect("the enclosures of a result are bounded")
    }
}

impl Entry for Ball {
    fn ends(&self) -> Bounds {
        self.bounds().ok().flatten().expect("the balls of a result are bounded")
    }

    fn float(&self) -> f64 {
        self.centre()
    }
}

trait List: Send + Sync {
    fn ends(&self, index: usize) -> Bounds;
    fn float(&self, index: usize) -> f64;
}

impl<T: Entry> List for Vec<T> {
    fn ends(&self, index: usize) -> Bounds {
        self[index].ends()
    }

    fn float(&self, index: usize) -> f64 {
        self[index].float()
    }
}

/// The entries of Δ in one row, in the order of [`Params::entries`]. A clone is cheap.
#[derive(Clone)]
pub struct Entries {
    /// `None` if the update is not that of a θ.
    pub shape: Option<Params<()>>,
    pub count: usize,
    pub bytes: usize,
    list: Arc<dyn List>,
}

impl Entries {
    pub fn ends(&self, index: usize) -> Bounds {
        self.list.ends(index)
    }

    pub fn float(&self, index: usize) -> f64 {
        self.list.float(index)
    }
}

impl<T: Entry> From<Vec<T>> for Entries {
    fn from(list: Vec<T>) -> Self {
        Self { shape: None, count: list.len(), bytes: size_of_val(&list[..]), list: Arc::new(list) }
    }
}

impl<T: Entry> From<Params<T>> for Entries {
    fn from(params: Params<T>) -> Self {
        Self { shape: Some(params.map(|_| ())), ..params.into_entries().into() }
    }
}

impl fmt::Debug for Entries {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Entries").field("count", &self.count).finish_non_exhaustive()
    }
}
