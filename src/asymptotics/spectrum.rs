//! Where the eigenvalues of M lie, apart from the eigenvalue 1.

use nalgebra::DMatrix;
use num_traits::{One, Zero};

use super::algebra::{ExactMatrix, Polynomial, Roots};
use crate::error::Result;
use crate::meter::{Meter, Work};
use crate::number::{Bounds, Rational};

/// Where the outermost eigenvalue is, against the unit circle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    Inside,
    OnCircle,
    Outside,
}

/// The eigenvalues of a matrix that are not 1.
pub struct Spectrum {
    pub place: Place,
    /// Their largest modulus, or 0 if there are none.
    pub radius: Bounds,
    /// How often the eigenvalue 1 occurs.
    pub units: usize,
    /// The irreducible blocks that their row sums show to be inside the circle.
    small_blocks: Vec<ExactMatrix>,
    /// The polynomials of the other blocks that are inside it, without their roots 1.
    polynomials: Vec<Polynomial>,
}

impl Spectrum {
    /// `exact` is the same `matrix`.
    pub fn of(matrix: &DMatrix<Rational>, exact: &ExactMatrix, meter: &Meter<'_>) -> Result<Self> {
        let block = |indices: Vec<usize>| {
            let entry = |row: usize, column: usize| matrix[(indices[row], indices[column])].clone();
            ExactMatrix::new(&DMatrix::from_fn(indices.len(), indices.len(), entry))
        };
        let mut blocks: Vec<_> = exact.components().into_iter().map(block).collect();
        // The blocks whose radius is free come first, as they may spare the others their polynomials.
        blocks.sort_by_cached_key(|block| common_row_sum(block).is_none());
        let free = blocks.iter().filter_map(common_row_sum).filter(|sum| !sum.is_one()).max();
        let mut spectrum = Self {
            place: Place::Inside,
            radius: free.unwrap_or_else(Rational::zero).into(),
            units: 0,
            small_blocks: Vec::new(),
            polynomials: Vec::new(),
        };
        let costly = blocks.iter().filter(|block| !spectrum.covers(block));
        let work =
            |block: &ExactMatrix| block.work_of_characteristic() + Polynomial::work_of_radius(block.size());
        meter.admit(costly.map(work).sum())?;

        for block in blocks {
            if spectrum.covers(&block) {
                spectrum.small_blocks.push(block);
                continue;
            }
            let polynomial = block.characteristic(meter)?.without_unit_roots();
            let radius = match common_row_sum(&block) {
                Some(radius) if !radius.is_one() => radius.into(),
                _ => polynomial.radius(meter)?,
            };
            let (place, radius) = placed(&polynomial, radius, meter)?;
            spectrum.place = spectrum.place.max(place);
            spectrum.radius = larger(&spectrum.radius, &radius);
            spectrum.units += block.size() - polynomial.degree();
            spectrum.polynomials.extend((place == Place::Inside).then_some(polynomial));
        }
        Ok(spectrum)
    }

    /// Whether a block's norm shows that its eigenvalues are inside the circle, and within the radius so far.
    fn covers(&self, block: &ExactMatrix) -> bool {
        let norm = block.norm();
        norm < Rational::one() && norm <= *self.radius.lo()
    }

    /// Whether every eigenvalue, with none left out, is inside the unit circle.
    pub fn contracts(&self) -> bool {
        self.place == Place::Inside && self.units == 0
    }

    /// A factor of the characteristic polynomial whose roots are inside the circle. It has every eigenvalue
    /// but 1 if the place is `Inside`.
    pub fn inner_factor(&self, meter: &Meter<'_>) -> Result<Polynomial> {
        meter.admit(self.small_blocks.iter().map(ExactMatrix::work_of_characteristic).sum())?;
        let found = self.small_blocks.iter().map(|block| block.characteristic(meter));
        found.chain(self.polynomials.iter().cloned().map(Ok)).try_fold(
            Polynomial::one(),
            |product, factor| {
                let factor = factor?;
                let count = (product.degree() + 1) * (factor.degree() + 1);
                meter.spend(Work::products(count, [product.bits(), factor.bits()]))?;
                Ok(product.times(&factor))
            },
        )
    }
}

/// The place of a polynomial's roots, and their `radius` narrowed to agree with it.
fn placed(polynomial: &Polynomial, radius: Bounds, meter: &Meter<'_>) -> Result<(Place, Bounds)> {
    let one = Rational::one();
    if !radius.contains(&one) {
        return Ok((if *radius.hi() < one { Place::Inside } else { Place::Outside }, radius));
    }
    Ok(match polynomial.roots(meter)? {
        Roots::Inside => (Place::Inside, Bounds::new(radius.lo().clone(), one)),
        Roots::OnCircle { .. } => (Place::OnCircle, one.into()),
        Roots::Outside => (Place::Outside, Bounds::new(one, radius.hi().clone())),
    })
}

/// The spectral radius of a matrix with no negative entry and equal row sums, such as γT.
fn common_row_sum(matrix: &ExactMatrix) -> Option<Rational> {
    let mut sums = matrix.row_norms();
    let first = sums.next().filter(|_| !matrix.has_negative_entry())?;
    sums.all(|sum| sum == first).then_some(first)
}

/// Bounds on the larger of two numbers.
pub fn larger(a: &Bounds, b: &Bounds) -> Bounds {
    Bounds::new(a.lo().max(b.lo()).clone(), a.hi().max(b.hi()).clone())
}
