//! Each fast method against a plain one.

use dashu_int::IBig;
use nalgebra::DMatrix;
use proptest::prelude::*;

use super::modular::Prime;
use super::{ExactMatrix, ExactVector, Polynomial, Roots};
use crate::asymptotics::ending::excited;
use crate::control::Control;
use crate::limits::LIMIT_WORK;
use crate::meter::Meter;
use crate::number::{Rational, Ring, inverse, product};
use crate::testing::{self, numbers, q, rows};

fn polynomial(factors: &[&[i64]]) -> Polynomial {
    let factors =
        factors.iter().map(|factor| Polynomial::new(factor.iter().copied().map(IBig::from).collect()));
    factors.fold(Polynomial::one(), |product, factor| product.times(&factor))
}

#[test]
fn roots_are_placed_exactly() {
    let control = Control::default();
    let roots = |factors: &[&[i64]]| polynomial(factors).roots(&Meter::new(LIMIT_WORK, &control)).unwrap();
    let (half, turn): (&[i64], &[i64]) = (&[-1, 2], &[5, -6, 5]);
    assert_eq!(roots(&[half, half, &[0, 1], &[999, 0, 1000]]), Roots::Inside);
    assert_eq!(roots(&[half, &[-2, 1]]), Roots::Outside);
    assert_eq!(roots(&[turn, half, &[1001, 0, 1000]]), Roots::Outside);
    assert_eq!(roots(&[turn, half]), Roots::OnCircle { factor: polynomial(&[turn]), repeated: false });
    assert!(matches!(roots(&[turn, half, turn]), Roots::OnCircle { repeated: true, .. }));
}

proptest! {
    #![proptest_config(testing::config(48))]

    /// The factors are z − a/b and z² + (a/b)², so ties and multiple roots are common.
    #[test]
    fn the_radius_encloses_the_largest_root(roots in prop::collection::vec((-4..=4i64, 1..=3i64, any::<bool>()), 1..7)) {
        let factors: Vec<_> = roots.iter().map(|&(a, b, real)| if real { vec![-a, b] } else { vec![a * a, 0, b * b] }).collect();
        let product = polynomial(&factors.iter().map(Vec::as_slice).collect::<Vec<_>>());
        let largest = roots.iter().map(|&(a, b, _)| Rational::new(a.abs(), b)).max().unwrap();
        let control = Control::default();
        let radius = product.radius(&Meter::new(LIMIT_WORK, &control)).unwrap();
        prop_assert!(radius.contains(&largest) && radius.hi().minus(radius.lo()) < q("1e-12"));
        let place = product.roots(&Meter::new(LIMIT_WORK, &control)).unwrap();
        prop_assert_eq!((place == Roots::Inside, place == Roots::Outside), (largest < q("1"), largest > q("1")));
    }
}

/// A square matrix with many zeros, some entries of which are long, and a vector for it.
fn system() -> impl Strategy<Value = (DMatrix<Rational>, DMatrix<Rational>)> {
    let long = (any::<i64>(), 1..i64::MAX).prop_map(|(above, below)| Rational::new(above, below));
    let entry = prop_oneof![4 => Just(q("0")), 5 => testing::rational(), 1 => long];
    (1..=7usize).prop_flat_map(move |size| {
        let filled = |columns: usize| {
            prop::collection::vec(entry.clone(), size * columns)
                .prop_map(move |entries| DMatrix::from_vec(size, columns, entries))
        };
        (filled(size), filled(1))
    })
}

proptest! {
    #![proptest_config(testing::config(96))]

    #[test]
    fn the_polynomial_modulo_primes_is_that_of_bordering((matrix, _) in system()) {
        let (control, matrix) = (Control::default(), ExactMatrix::new(&matrix));
        let meter = Meter::new(LIMIT_WORK, &control);
        prop_assert_eq!(matrix.characteristic_modulo_primes(&meter), matrix.characteristic_by_bordering(&meter));
    }

    #[test]
    fn lifted_solutions_are_those_of_elimination((matrix, b) in system()) {
        let (control, exact, vector) = (Control::default(), ExactMatrix::new(&matrix), ExactVector::new(b.as_slice()));
        let meter = Meter::new(LIMIT_WORK, &control);
        let reduced = |vector: crate::Result<ExactVector>| vector.unwrap().reduced(&meter).unwrap();
        prop_assert_eq!(reduced(exact.times(&vector, &meter)), product(&matrix, &b));
        if let Some(inverse) = inverse(&matrix) {
            prop_assert_eq!(reduced(exact.solve(&vector, &meter)), product(&inverse, &b));
            prop_assert_eq!(reduced(exact.solve_transposed(&vector, &meter)), product(&inverse.transpose(), &b));
        }
    }

    #[test]
    fn the_test_modulo_a_prime_agrees_with_the_excited_polynomial((matrix, v) in system()) {
        let (control, exact) = (Control::default(), ExactMatrix::new(&matrix));
        let meter = Meter::new(LIMIT_WORK, &control);
        let others = exact.characteristic(&meter).unwrap().without_unit_roots().degree();
        let all = excited(&matrix, &v, &meter).unwrap().without_unit_roots().degree() == others;
        prop_assert_eq!(exact.surely_excites_all(&ExactVector::new(v.as_slice()), v.len() - others, &meter), Ok(all));
    }
}

#[test]
fn a_prime_that_divides_a_denominator_or_the_determinant_is_passed_over() {
    let (control, prime) = (Control::default(), Prime::all().next().unwrap().0);
    let meter = Meter::new(LIMIT_WORK, &control);
    let matrix = ExactMatrix::new(&rows(&format!("1/{prime} 1; 2 3")));
    assert_eq!(matrix.characteristic_modulo_primes(&meter), matrix.characteristic_by_bordering(&meter));
    let x =
        ExactMatrix::new(&rows(&format!("{prime} 0; 1 1"))).solve(&ExactVector::new(&numbers("1 0")), &meter);
    assert_eq!(x.unwrap().reduced(&meter).unwrap(), rows(&format!("1/{prime}; -1/{prime}")));
}

/// The 40 roots −1 + k/400 are as crowded as those of a dense chain at a long step.
#[test]
fn the_radius_of_crowded_roots_has_its_digits() {
    let factors: Vec<_> = (1..=40).map(|k| [400 - k, 400]).collect();
    let product = polynomial(&factors.iter().map(|factor| &factor[..]).collect::<Vec<_>>());
    let radius = product.radius(&Meter::new(LIMIT_WORK, &Control::default())).unwrap();
    assert!(radius.contains(&q("399/400")) && radius.hi().minus(radius.lo()) < q("1e-12"));
}
