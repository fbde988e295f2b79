//! An enclosure of the largest modulus of a polynomial's roots, by Graeffe's squaring of the roots.
//!
//! For z^n + a_1·z^(n−1) + … + a_n, let m be the largest |a_k|^(1/k). The largest modulus is at most
//! 2m (Fujiwara), and at least m/n, as a_k is a sum of at most n^k products of k roots. Each squaring
//! takes a square root of that factor 2n. Ties and multiple roots cost only precision.

use dashu_float::Repr;
use num_traits::{One, Zero};

use super::Polynomial;
use crate::error::Result;
use crate::limits::CERTIFIED_EXPONENT;
use crate::meter::{Meter, Work};
use crate::number::{Bounds, Enclosing, Enclosure, Rational, Real, Ring};

/// Enough for about 13 digits.
const SQUARINGS: usize = 48;
const PRECISIONS: [usize; 4] = [192, 768, 3072, 12_288];

fn work_of_term(precision: usize) -> Work {
    Work(800.0) + Work::products(3, [precision; 2])
}

impl Polynomial {
    /// The work that [`radius`](Self::radius) is expected to take. Crowded roots need a few bits of precision
    /// for each root, and about 12 squarings in which all n²/4 terms count.
    pub fn work_of_radius(degree: usize) -> Work {
        let precision = PRECISIONS.into_iter().find(|&bits| bits >= 2 * degree).unwrap_or(2 * degree);
        work_of_term(precision) * (3 * degree * degree)
    }

    /// The largest modulus of a root, or 0 if there is none.
    pub fn radius(&self, meter: &Meter<'_>) -> Result<Bounds> {
        let coefficients = self.coefficients();
        let leading = &coefficients[self.degree()];
        let nonzero_roots = coefficients.iter().skip_while(|coefficient| coefficient.is_zero());
        let mut monic: Vec<_> =
            nonzero_roots.map(|own| Rational::ratio(own.clone(), leading.clone())).collect();
        monic.reverse();
        match &monic[..] {
            [_] => return Ok(Rational::zero().into()),
            [_, root] => return Ok(root.abs().into()),
            _ => {}
        }
        let mut scales = Vec::new();
        for precision in PRECISIONS {
            let enclosed = monic.iter().map(|own| Enclosure::new(own, precision)).collect();
            scales = squarings(enclosed, precision, meter)?;
            if scales.len() > SQUARINGS {
                break;
            }
        }
        Ok(unsquared(&scales, monic.len() - 1))
    }
}

/// The exponent s of each m ≈ 2^s, for as long as it is certain that 2^(s−4) ≤ m ≤ 2^s. The roots are
/// divided by 2^s before they are squared.
fn squarings(mut monic: Vec<Enclosure>, precision: usize, meter: &Meter<'_>) -> Result<Vec<isize>> {
    let mut scales = Vec::new();
    while let Some(scale) = scale(&monic).filter(|_| scales.len() <= SQUARINGS) {
        meter.control.step("squarings of the roots", scales.len(), SQUARINGS)?;
        scales.push(scale);
        let (factor, mut power) = (Enclosure::new(&Rational::two_to(-scale), 64), Enclosure::one());
        for coefficient in &mut monic {
            *coefficient = coefficient.times(&power);
            power = power.times(&factor);
        }
        let Some(sizes) = monic.iter().map(Enclosure::binary_sizes).collect::<Option<Vec<_>>>() else {
            break;
        };
        let sizes: Vec<_> = sizes.iter().map(|sizes| sizes.most).collect();
        monic =
            (0..monic.len()).map(|k| squared(&monic, &sizes, k, precision, meter)).collect::<Result<_>>()?;
    }
    Ok(scales)
}

/// The coefficient a_k of the polynomial of the squared roots, which is Σ (−1)^j·a_j·a_(2k−j).
///
/// Each |a_j| is at most 2 to the power `sizes[j]`. Once the roots have moved apart, nearly all the terms are
/// below the precision of the largest. Those are bounded by their sizes, and not multiplied out.
fn squared(
    monic: &[Enclosure],
    sizes: &[Option<isize>],
    k: usize,
    precision: usize,
    meter: &Meter<'_>,
) -> Result<Enclosure> {
    let firsts = (2 * k).saturating_sub(monic.len() - 1)..=k;
    let terms = firsts.filter_map(|j| Some((j, sizes[j]? + sizes[2 * k - j]?)));
    let largest = terms.clone().map(|(_, size)| size).max().unwrap_or(0);
    let negligible = (largest - precision as isize - 16).max(-CERTIFIED_EXPONENT);
    let (mut total, mut left_out) = (Enclosure::zero(), 0i64);
    for (j, size) in terms {
        if size <= negligible {
            left_out += 2;
            continue;
        }
        meter.spend(work_of_term(precision))?;
        let term = monic[j].times(&monic[2 * k - j]);
        let term = if j < k { term.plus(&term) } else { term };
        total = if j % 2 == 1 { total.minus(&term) } else { total.plus(&term) };
    }
    if left_out == 0 {
        return Ok(total);
    }
    let hi = Repr::new(left_out.into(), negligible);
    Ok(total.plus(&Enclosure::Between { lo: -hi.clone(), hi, precision }))
}

fn scale(monic: &[Enclosure]) -> Option<isize> {
    let (mut least, mut most) = (None, None);
    for (k, coefficient) in (1..).zip(&monic[1..]) {
        let sizes = coefficient.binary_sizes()?;
        least = least.max(sizes.least.map(|size| size.div_euclid(k)));
        most = most.max(sizes.most.map(|size| -(-size).div_euclid(k)));
    }
    most.filter(|most| least.is_some_and(|least| most - least <= 4))
}

/// Undoes the squarings. A float's square root is correctly rounded, so its neighbours enclose the
/// true one, and the later scales are small powers of two, which multiply exactly.
fn unsquared(scales: &[isize], degree: usize) -> Bounds {
    let (first, later) = scales.split_first().expect("the coefficients start out tightly enclosed");
    let (mut lo, mut hi) = ((1.0 / (16 * degree) as f64).next_down(), 2.0);
    for &scale in later.iter().rev() {
        let factor = Rational::two_to(scale).to_f64();
        (lo, hi) = ((lo * factor).sqrt().next_down(), (hi * factor).sqrt().next_up());
    }
    let exact = |end: f64| Rational::from_float(end).expect("it is finite");
    Bounds::new(exact(lo), exact(hi)).scaled(&Rational::two_to(*first))
}
