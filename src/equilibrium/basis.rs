//! A few sparse vectors among the entries of θ.

use crate::number::Ring;

/// A vector, as terms that each add a number to one entry.
pub type Terms<T> = Vec<(usize, T)>;

/// One vector for each coordinate.
#[derive(Clone, Debug)]
pub struct Basis<T> {
    /// The length of each vector.
    pub entries: usize,
    pub vectors: Vec<Terms<T>>,
}

impl<T: Ring> Basis<T> {
    /// The sum of the vectors, each times its factor.
    pub fn combine(&self, factors: &[T]) -> Vec<T> {
        let mut entries = vec![T::zero(); self.entries];
        for (terms, factor) in self.vectors.iter().zip(factors).filter(|(_, factor)| !factor.is_zero()) {
            terms.iter().for_each(|(entry, number)| entries[*entry].add_times(number, factor));
        }
        entries
    }

    /// The inner product of each vector with `entries`.
    pub fn inner_products(&self, entries: &[T]) -> Vec<T> {
        let inner_product = |terms: &Terms<T>| {
            let mut total = T::zero();
            terms.iter().for_each(|(entry, number)| total.add_times(number, &entries[*entry]));
            total
        };
        self.vectors.iter().map(inner_product).collect()
    }

    /// One of the vectors, in full.
    pub fn vector(&self, index: usize) -> Vec<T> {
        self.combine(&unit(self.vectors.len(), index))
    }

    /// The same vectors in another number type.
    pub fn map<U>(&self, convert: impl Fn(&T) -> U) -> Basis<U> {
        let terms =
            |terms: &Terms<T>| terms.iter().map(|(entry, number)| (*entry, convert(number))).collect();
        Basis { entries: self.entries, vectors: self.vectors.iter().map(terms).collect() }
    }
}

/// The vector of this `length` that is 1 at `index` and 0 elsewhere.
pub fn unit<T: Ring>(length: usize, index: usize) -> Vec<T> {
    (0..length).map(|own| if own == index { T::one() } else { T::zero() }).collect()
}
