//! A product of indexed symbols that is summed over its bound indices, and the one way to name those indices.

use std::ops::{Deref, DerefMut};

use super::expr::Axis;
use crate::limits::ARRAY_AXES;

/// The most namings that are followed side by side. Dropping some can only keep two equal terms apart.
const TIED_NAMINGS: usize = 64;

/// What an index runs over. An axis of fixed length is written out, so it has no index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Range {
    Features,
    Columns,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Index {
    /// Whether its term is summed over it. Free indices come first in the order.
    pub is_bound: bool,
    pub number: u16,
    pub range: Range,
}

/// The indices of one factor, in the order of its symbol's axes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Indices {
    count: u8,
    /// Those past `count` are all the same.
    slots: [Index; ARRAY_AXES],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Factor {
    /// Its place in the [`Algebra`](super::algebra::Algebra)'s table.
    pub symbol: usize,
    pub indices: Indices,
}

/// Factors in their canonical order, with the bound indices numbered from 0 as they appear.
pub type Term = Vec<Factor>;

/// An order of a symbol's indices: position k takes the index that was at position `order[k]`.
pub type Order = Vec<usize>;

impl Range {
    /// What the axis runs over, or its fixed length.
    pub fn of(axis: Axis) -> Result<Self, usize> {
        match axis {
            Axis::Features => Ok(Self::Features),
            Axis::Columns => Ok(Self::Columns),
            Axis::Fixed(length) => Err(length),
        }
    }
}

impl Index {
    pub const fn free(number: usize, range: Range) -> Self {
        Self { is_bound: false, number: number as u16, range }
    }
}

impl FromIterator<Index> for Indices {
    fn from_iter<I: IntoIterator<Item = Index>>(indices: I) -> Self {
        let mut collected = Self { count: 0, slots: [Index::free(0, Range::Features); ARRAY_AXES] };
        for index in indices {
            collected.slots[usize::from(collected.count)] = index;
            collected.count += 1;
        }
        collected
    }
}

impl Deref for Indices {
    type Target = [Index];

    fn deref(&self) -> &[Index] {
        &self.slots[..self.count.into()]
    }
}

impl DerefMut for Indices {
    fn deref_mut(&mut self) -> &mut [Index] {
        &mut self.slots[..self.count.into()]
    }
}

impl Factor {
    pub fn new(symbol: usize, indices: impl IntoIterator<Item = Index>) -> Self {
        Self { symbol, indices: indices.into_iter().collect() }
    }

    /// The same symbol with each index changed by `rename`.
    pub fn renamed(mut self, mut rename: impl FnMut(Index) -> Index) -> Self {
        self.indices.iter_mut().for_each(|index| *index = rename(*index));
        self
    }

    /// Itself, and then its other spellings under the symbol's `symmetries`.
    fn spellings(self, symmetries: &[Order]) -> impl Iterator<Item = Self> {
        let reordered = move |order: &Order| Self::new(self.symbol, order.iter().map(|&at| self.indices[at]));
        [self].into_iter().chain(symmetries.iter().map(reordered))
    }
}

/// The distinct indices of some factors, in order.
pub fn indices_of<'a>(factors: impl IntoIterator<Item = &'a Factor>) -> Vec<Index> {
    let mut indices: Vec<Index> =
        factors.into_iter().flat_map(|factor| factor.indices.iter().copied()).collect();
    indices.sort_unstable();
    indices.dedup();
    indices
}

/// How often `index` stands in the `factors`.
pub fn occurrences(factors: &[Factor], index: Index) -> usize {
    factors.iter().flat_map(|factor| factor.indices.iter()).filter(|own| **own == index).count()
}

/// A renaming of the bound indices that is under way.
#[derive(Clone)]
struct Naming {
    /// The factors that are not yet placed, in order, with their old names.
    rest: Vec<Factor>,
    /// The old names of the bound indices 0, 1, ….
    named: Vec<Index>,
}

impl Naming {
    /// The factor under the new names, where those that it brings in come next. The flag is set unless it has a
    /// bound index in common with a placed factor.
    fn key(&self, factor: Factor) -> (bool, Factor) {
        let (mut is_apart, mut fresh) = (true, Indices::from_iter([]));
        let renamed = factor.renamed(|index| {
            if !index.is_bound {
                return index;
            }
            let known = self.named.iter().position(|old| *old == index);
            is_apart &= known.is_none();
            let number = known.unwrap_or_else(|| {
                if !fresh.contains(&index) {
                    fresh = fresh.iter().copied().chain([index]).collect();
                }
                self.named.len() + fresh.iter().take_while(|old| **old != index).count()
            });
            Index { number: number as u16, ..index }
        });
        (is_apart, renamed)
    }

    /// The naming after the factor at `position` is placed in this `spelling`.
    fn placing(&self, position: usize, spelling: Factor) -> Self {
        let mut next = self.clone();
        next.rest.remove(position);
        for index in spelling.indices.iter().filter(|index| index.is_bound) {
            if !next.named.contains(index) {
                next.named.push(*index);
            }
        }
        next
    }
}

/// The product of the `factors`, written the same way whatever their order and the names of their bound indices.
///
/// It places the least factor next, and follows every tie. The result always comes from a one-to-one renaming that
/// was carried out, so two terms with the same result are equal.
pub fn canonical<'s>(mut factors: Vec<Factor>, symmetries: impl Fn(usize) -> &'s [Order]) -> Term {
    factors.sort_unstable();
    let (rest, unbound): (Vec<Factor>, Vec<Factor>) =
        factors.iter().partition(|factor| factor.indices.iter().any(|index| index.is_bound));
    let least = |factor: Factor| factor.spellings(symmetries(factor.symbol)).fold(factor, Ord::min);
    let mut term: Term = unbound.into_iter().map(least).collect();
    term.sort_unstable();

    let mut namings = vec![Naming { rest, named: Vec::new() }];
    loop {
        let (mut best, mut ties) = (None, Vec::new());
        for (which, naming) in namings.iter().enumerate() {
            for (position, factor) in naming.rest.iter().enumerate() {
                if position > 0 && naming.rest[position - 1] == *factor {
                    continue;
                }
                for spelling in factor.spellings(symmetries(factor.symbol)) {
                    let key = naming.key(spelling);
                    if best.is_none_or(|best| key < best) {
                        best = Some(key);
                        ties.clear();
                    }
                    if best == Some(key) {
                        ties.push((which, position, spelling));
                    }
                }
            }
        }
        let Some((is_apart, factor)) = best else { return term };
        term.push(factor);
        // Where a separate sum begins, all the namings have the same sums left, so one of them will do.
        let first = ties[0].0;
        let kept = ties.into_iter().filter(|(which, ..)| !is_apart || *which == first).take(TIED_NAMINGS);
        namings =
            kept.map(|(which, position, spelling)| namings[which].placing(position, spelling)).collect();
    }
}
