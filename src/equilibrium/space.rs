//! Coordinates on the parameters, which leave out every direction that changes no output.
//!
//! One such direction is the scale (cP, Q/c). It is left out by giving P the corner 1.
//!
//! One-hot features bring more. The part (φ; γφ′) of each column is then orthogonal to n = (γ·1; −1), so
//! adding a multiple of n to P's last row, or to a column of Q, changes nothing. Under
//! [`Symmetry::States`] these are left out by making the γφ′ part of each of those vectors sum to 0.

use num_traits::{One, Zero};

use super::basis::{Basis, Terms};
use super::symmetry::Symmetry;
use crate::model::{Layer, Params};
use crate::number::{Bounds, Rational, Real, Ring};

choices! {
    /// The entries of θ that training moves, besides P's corner.
    #[derive(Default)]
    pub enum Free ("choice of free entries") {
        /// Those of the shape that the symmetry keeps: 4 numbers under `signs`, and 7 under `states`.
        #[default]
        Blocks,
        /// All of P's last row and of Q's top-left 2d×2d block.
        Sparse,
    }
}

#[derive(Clone, Debug)]
pub struct Space {
    pub free: Free,
    pub symmetry: Symmetry,
    pub dimension: usize,
    /// The γ of the redundant direction n.
    discount: Rational,
    /// The direction among the entries in which each coordinate moves θ.
    pub(super) directions: Basis<Rational>,
    /// The dual basis. Its inner products with any entries are the coordinates of the nearest point, where
    /// the redundant directions count for no distance.
    pub(super) readers: Basis<Rational>,
}

/// The direction of a coordinate, and its reader.
type Coordinate = (Terms<Rational>, Terms<Rational>);

impl Space {
    /// Under [`Symmetry::States`] there must be at least two features.
    pub fn new(free: Free, symmetry: Symmetry, dimension: usize, discount: &Rational) -> Self {
        let parts = Parts { dimension, discount };
        let coordinates = match (free, symmetry) {
            (Free::Blocks, Symmetry::Signs) => parts.multiples_of_identity(),
            (Free::Blocks, Symmetry::States) => parts.with_multiples_of_ones(),
            (Free::Sparse, Symmetry::Signs) => parts.every_entry(),
            (Free::Sparse, Symmetry::States) => parts.every_entry_without_redundancy(),
        };
        let (directions, readers) = coordinates.into_iter().unzip();
        let [directions, readers] =
            [directions, readers].map(|vectors| Basis { entries: parts.entries(), vectors });
        Self { free, symmetry, dimension, discount: discount.clone(), directions, readers }
    }

    /// The space of the shape that the symmetry keeps.
    pub fn blocks(&self) -> Self {
        Self::new(Free::Blocks, self.symmetry, self.dimension, &self.discount)
    }

    /// The number of coordinates.
    pub fn size(&self) -> usize {
        self.directions.vectors.len()
    }

    /// The name of each coordinate of [`blocks`](Self::blocks).
    pub fn block_names(&self) -> &'static [&'static str] {
        match self.symmetry {
            Symmetry::Signs => &["a", "b", "c", "e"],
            Symmetry::States => &["a", "b", "c", "e", "a′+γc′", "b′+γe′", "p+γp′"],
        }
    }

    /// The point of θ^TD.
    pub fn td(&self) -> Vec<Rational> {
        let blocks = self.blocks();
        let mut point = vec![Rational::zero(); blocks.size()];
        (point[0], point[1]) = (-Rational::one(), Rational::one());
        self.converted(&blocks, &point)
    }

    pub fn params(&self, point: &[Rational]) -> Params {
        self.with_entries(self.directions.combine(point))
    }

    /// The parameters that have these entries, and a corner of 1.
    pub(super) fn with_entries<T: Ring>(&self, entries: Vec<T>) -> Params<T> {
        let (mut layer, width) = (Layer::zero(self.dimension), 2 * self.dimension);
        layer.p[(width, width)] = T::one();
        for (index, value) in entries.into_iter().enumerate() {
            match index.checked_sub(width) {
                None => layer.p[(width, index)] = value,
                Some(index) => layer.q[(index / width, index % width)] = value,
            }
        }
        Params::looped(layer).expect("the layer has the standard size")
    }

    /// The entries of a layer of the standard size.
    pub fn entries(&self, layer: &Layer) -> Vec<Rational> {
        let width = 2 * self.dimension;
        let of_q = (0..width * width).map(|index| &layer.q[(index / width, index % width)]);
        (0..width).map(|column| &layer.p[(width, column)]).chain(of_q).cloned().collect()
    }

    /// The point nearest to a layer whose corner is 1.
    pub fn nearest(&self, layer: &Layer) -> Vec<Rational> {
        self.readers.inner_products(&self.entries(layer))
    }

    /// The point of this space that is nearest to a `point` of `other`.
    pub fn converted<T: Real>(&self, other: &Self, point: &[T]) -> Vec<T> {
        if self.free == other.free {
            return point.to_vec();
        }
        let entries = other.directions.map(T::from_rational).combine(point);
        self.readers.map(T::from_rational).inner_products(&entries)
    }

    /// Whether a point has the shape that the symmetry keeps.
    pub fn has_block_shape(&self, point: &[Rational]) -> bool {
        let blocks = self.blocks();
        self.converted(&blocks, &blocks.converted(self, point)) == point
    }

    /// Encloses the nearest point to every θ whose entries are within `radius` of those of `layer`.
    pub fn nearest_within(&self, layer: &Layer, radius: &Rational) -> Vec<Bounds> {
        let widths = vec![radius.clone(); self.readers.entries];
        let widths = self.readers.map(Rational::abs).inner_products(&widths);
        let enclosed = |(own, width): (&Rational, &Rational)| Bounds::new(own.minus(width), own.plus(width));
        self.nearest(layer).iter().zip(&widths).map(enclosed).collect()
    }

    /// How far the coordinates may each move, so that no entry moves by more than `radius`. This is part of
    /// what a stored certificate means.
    pub fn half_width(&self, radius: &Rational) -> Rational {
        match self.symmetry {
            Symmetry::Signs => radius.clone(),
            // Up to four coordinates move one entry.
            Symmetry::States => radius.times(&Rational::new(1, 10)),
        }
    }

    /// `point` with its coordinates in P multiplied by `for_p`, and those in Q by `for_q`.
    pub(super) fn rescaled<T: Ring>(&self, point: &[T], for_p: &T, for_q: &T) -> Vec<T> {
        let rescaled = |(terms, own): (&Terms<Rational>, &T)| {
            own.times(if terms[0].0 < 2 * self.dimension { for_p } else { for_q })
        };
        self.directions.vectors.iter().zip(point).map(rescaled).collect()
    }
}

/// Builds the coordinates of each space.
struct Parts<'a> {
    dimension: usize,
    discount: &'a Rational,
}

/// The rows or the columns of φ, and those of γφ′.
const PHI: usize = 0;
const NEXT: usize = 1;

impl Parts<'_> {
    /// a, b, c and e in Q = [[aI, bI], [cI, eI]].
    fn multiples_of_identity(&self) -> Vec<Coordinate> {
        let (zero, one, mean) = (Rational::zero(), Rational::one(), self.share(1));
        let coordinate = |block| (self.block(block, &one, &zero), self.block(block, &mean, &zero));
        [(PHI, PHI), (PHI, NEXT), (NEXT, PHI), (NEXT, NEXT)].map(coordinate).into()
    }

    /// For the blocks xI + x′·11ᵀ, and P's last row (p·1ᵀ, p′·1ᵀ): a, b, c, e, a′ + γc′, b′ + γe′ and p + γp′.
    fn with_multiples_of_ones(&self) -> Vec<Coordinate> {
        let (zero, one, mean) = (Rational::zero(), Rational::one(), self.share(1));
        // x′ is the mean of a block off its diagonal, and x + x′ is the mean on it.
        let off = Rational::new(1, (self.dimension * (self.dimension - 1)) as i64);
        let read_x = |block| self.block(block, &mean.plus(&off), &off.negated());
        let read_ones = |block, factor: &Rational| self.block(block, &-off.times(factor), &off.times(factor));
        let upper = |column| (self.block((PHI, column), &one, &zero), read_x((PHI, column)));
        // The lower blocks have c′ = −c/d, for which a′ makes up.
        let lower = |column| {
            let own = self.block((NEXT, column), &one, &mean.negated());
            let above = self.block((PHI, column), &zero, &mean.times(self.discount));
            ([own, above].concat(), read_x((NEXT, column)))
        };
        let ones = |column| {
            let reader = [read_ones((PHI, column), &one), read_ones((NEXT, column), self.discount)].concat();
            (self.block((PHI, column), &zero, &one), reader)
        };
        let read_row =
            [self.half(None, PHI, &mean), self.half(None, NEXT, &mean.times(self.discount))].concat();
        let row = (self.half(None, PHI, &one), read_row);
        vec![upper(PHI), upper(NEXT), lower(PHI), lower(NEXT), ones(PHI), ones(NEXT), row]
    }

    fn every_entry(&self) -> Vec<Coordinate> {
        let single = |entry| vec![(entry, Rational::one())];
        (0..self.entries()).map(|entry| (single(entry), single(entry))).collect()
    }

    /// All but the last entry of P's last row and of each column of Q, which is minus the sum of the others of γφ′.
    fn every_entry_without_redundancy(&self) -> Vec<Coordinate> {
        let (last, one) = (2 * self.dimension - 1, Rational::one());
        let coordinate = |column: Option<usize>, row: usize| {
            let own = vec![(self.entry(row, column), one.clone())];
            let (direction, share) = if row < self.dimension {
                (own.clone(), self.share(1).times(self.discount))
            } else {
                ([&own[..], &[(self.entry(last, column), one.negated())]].concat(), self.share(-1))
            };
            (direction, [own, self.half(column, NEXT, &share)].concat())
        };
        let columns = std::iter::once(None).chain((0..=last).map(Some));
        columns.flat_map(|column| (0..last).map(move |row| coordinate(column, row))).collect()
    }

    /// xI + x′·11ᵀ in one block of Q.
    fn block(&self, (top, left): (usize, usize), x: &Rational, ones: &Rational) -> Terms<Rational> {
        let (dimension, diagonal) = (self.dimension, x.plus(ones));
        let pairs = (0..dimension).flat_map(|row| (0..dimension).map(move |column| (row, column)));
        let terms = pairs.map(|(row, column)| {
            let entry = self.entry(top * dimension + row, Some(left * dimension + column));
            (entry, if row == column { &diagonal } else { ones })
        });
        terms.filter(|(_, number)| !number.is_zero()).map(|(entry, number)| (entry, number.clone())).collect()
    }

    /// `number` all along the φ half or the γφ′ half of a column.
    fn half(&self, column: Option<usize>, half: usize, number: &Rational) -> Terms<Rational> {
        (0..self.dimension)
            .map(|row| (self.entry(half * self.dimension + row, column), number.clone()))
            .collect()
    }

    /// The index of an entry in a `column` of Q, or with `None` in P's last row.
    fn entry(&self, row: usize, column: Option<usize>) -> usize {
        column.map_or(row, |column| 2 * self.dimension * (1 + row) + column)
    }

    fn entries(&self) -> usize {
        2 * self.dimension * (1 + 2 * self.dimension)
    }

    /// `count`/d.
    fn share(&self, count: i64) -> Rational {
        Rational::new(count, self.dimension as i64)
    }
}
