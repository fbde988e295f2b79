//! One suite of laws for every number type, and the tests of reading and rounding numbers.

mod rigorous;

use approx::relative_eq;
use nalgebra::DMatrix;
use num_traits::{One, Zero};
use proptest::prelude::*;

use super::*;
use crate::error::ErrorKind;
use crate::testing::{config, matrix, q, rational};

/// Checks that `lift` respects the ring operations, as far as `agrees` can see.
fn ring_laws<T: Ring>(x: &[Rational], lift: impl Fn(&Rational) -> T, agrees: impl Fn(&T, &Rational) -> bool) {
    let ([a, b, c], [ra, rb, rc]) = ([0, 1, 2].map(|i| lift(&x[i])), [0, 1, 2].map(|i| x[i].clone()));
    let mut fused = c.clone();
    fused.add_times(&a, &b);
    let mut assigned = a.clone();
    assigned *= b.clone();
    assigned -= c.clone();
    assigned += a.clone();
    let laws = [
        ("lift", a.clone(), ra.clone()),
        ("sum", a.plus(&b), ra.clone() + rb.clone()),
        ("difference", a.minus(&b), ra.clone() - rb.clone()),
        ("product", a.times(&b), ra.clone() * rb.clone()),
        ("negation", -a.clone(), -ra.clone()),
        ("fused", fused, ra.clone() * rb.clone() + rc.clone()),
        ("assigned", assigned, ra.clone() * rb.clone() - rc.clone() + ra.clone()),
        ("zero", T::zero() + a.clone() * T::zero(), q("0")),
        ("one", T::one() * a.clone(), ra.clone()),
        ("cancelling", (a.clone() + b.clone()) - b.clone(), ra.clone()),
        (
            "distributive",
            a.clone() * b.clone() + a.clone() * c.clone(),
            ra.clone() * (rb.clone() + rc.clone()),
        ),
        (
            "uneven",
            a.times(&a).times(&b).plus(&c).times(&c.plus(&b.times(&b))),
            (ra.pow(2) * rb.clone() + rc.clone()) * (rc + rb.pow(2)),
        ),
    ];
    for (law, found, expected) in laws {
        assert!(agrees(&found, &expected), "{law}: {found:?} against {expected}");
    }
    assert_eq!((a.is_zero(), T::zero().is_zero(), T::one().is_zero()), (ra.is_zero(), true, false));
    assert_eq!(a.is_one(), ra.is_one());
}

fn field_laws<T: Field>(
    x: &[Rational],
    lift: impl Fn(&Rational) -> T,
    agrees: impl Fn(&T, &Rational) -> bool,
) {
    ring_laws(x, &lift, &agrees);
    assert!(agrees(&lift(&x[0]).magnitude(), &x[0].clone().max(-x[0].clone())));
    assert!(agrees(&T::whole(-7), &q("-7")));
    if !x[1].is_zero() {
        assert!(agrees(&lift(&x[0]).over(&lift(&x[1])).times(&lift(&x[1])), &x[0]));
    }
}

fn close(found: &f64, expected: &Rational) -> bool {
    relative_eq!(*found, expected.to_f64(), epsilon = 1e-9, max_relative = 1e-9)
}

fn bounds(enclosure: &impl Rigorous) -> Bounds {
    enclosure.bounds().unwrap().unwrap()
}

/// An enclosure of `[a, b]` in either order.
fn interval(a: &Rational, b: &Rational) -> Enclosure {
    let end = |x: &Rational| match Enclosure::new(x, 64) {
        Enclosure::Between { lo, hi, .. } => (lo, hi),
        _ => unreachable!(),
    };
    Enclosure::Between { lo: end(a.min(b)).0, hi: end(a.max(b)).1, precision: 64 }
}

fn power_of_two(exponent: isize) -> Rational {
    Rational::shifted(1.into(), 2, exponent)
}

proptest! {
    #![proptest_config(config(300))]

    #[test]
    fn every_type_obeys_the_laws(x in proptest::collection::vec(rational(), 3), shared in 0..4usize, depth in 0..2usize) {
        field_laws(&x, Rational::clone, |a, b| a == b);
        field_laws(&x, Rational::to_f64, close);
        field_laws(&x, |x| Enclosure::new(x, 80), |a, b| bounds(a).contains(b) && bounds(a).hi().minus(bounds(a).lo()) < q("1e-15"));
        field_laws(&x, Ball::new, |a, b| bounds(a).contains(b) && bounds(a).hi().minus(bounds(a).lo()) < q("1e-24"));
        let base = Base::of(&x[..shared], depth);
        ring_laws(&x, |x| Scaled::new(x, &base), |a, b| a.reduced() == *b && *a == Scaled::new(b, &base));
        ring_laws(&x, |x| Dual::constant(x.clone()), |a, b| *a == Dual::constant(b.clone()));
        ring_laws(&x, |x| Lanes::splat(x.to_f64()), |a, b| a.0.iter().all(|lane| close(lane, b)));
    }

    #[test]
    fn fractions_follow_whole_numbers(a in -50..50i64, b in 1..50i64, c in -50..50i64, d in 1..50i64) {
        let (x, y) = (Rational::new(a, b), Rational::new(c, d));
        prop_assert_eq!(x.plus(&y), Rational::new(a * d + c * b, b * d));
        prop_assert_eq!(x.times(&y), Rational::new(a * c, b * d));
        prop_assert_eq!(x.negated(), Rational::new(a, -b));
        prop_assert_eq!(x < y, a * d < c * b);
    }

    #[test]
    fn dual_numbers_differentiate(x in rational(), slope in rational()) {
        let t = Dual { value: x.clone(), slope: slope.clone() };
        let cubic = t.times(&t).times(&t).minus(&t);
        prop_assert_eq!(cubic.slope, (q("3") * x.pow(2) - q("1")) * slope.clone());
        prop_assert_eq!(t.is_zero(), x.is_zero() && slope.is_zero());
    }

    /// Each result contains the exact result at every pair of ends, and reaches no further than they do.
    #[test]
    fn enclosures_of_intervals_are_sound_and_tight(x in proptest::collection::vec(rational(), 4)) {
        let (left, right) = (interval(&x[0], &x[1]), interval(&x[2], &x[3]));
        let check = |found: Enclosure, mut exact: Vec<Rational>| {
            exact.sort();
            let (found, least, most) = (bounds(&found), &exact[0], &exact[exact.len() - 1]);
            assert!(found.contains(least) && found.contains(most), "{found:?} misses {exact:?}");
            assert!(least.minus(found.lo()) < q("1e-12") && found.hi().minus(most) < q("1e-12"), "{found:?} is wide for {exact:?}");
        };
        let corners = |op: fn(&Rational, &Rational) -> Rational| [(0, 2), (0, 3), (1, 2), (1, 3)].map(|(i, j)| op(&x[i], &x[j])).to_vec();
        check(left.plus(&right), corners(Ring::plus));
        check(left.minus(&right), corners(Ring::minus));
        check(left.times(&right), corners(Ring::times));
        let inner = (x[0].times(&x[1]) < q("0")).then(Rational::zero);
        check(left.magnitude(), [x[0].abs(), x[1].abs()].into_iter().chain(inner).collect());
        if x[2].times(&x[3]) > q("0") {
            check(left.over(&right), corners(Field::over));
        } else {
            prop_assert_eq!(left.over(&right), Enclosure::Lost);
        }
        prop_assert_eq!(left.is_one(), x[0].is_one() && x[1].is_one());
    }

    #[test]
    fn enclosures_hold_across_gaps_in_size(a in rational(), b in rational(), gap in -700..700isize, precision in 64..2000usize) {
        let (a, b) = (a.pow(31), b.pow(17) * power_of_two(gap));
        let (x, y) = (Enclosure::new(&a, precision), Enclosure::new(&b, precision));
        prop_assert!(bounds(&x.plus(&y)).contains(&a.plus(&b)));
        prop_assert!(bounds(&x.minus(&y)).contains(&a.minus(&b)));
        prop_assert!(bounds(&x.times(&y)).contains(&a.times(&b)));
        prop_assert!(b.is_zero() || bounds(&x.over(&y)).contains(&a.over(&b)));
    }

    #[test]
    fn every_product_equals_nalgebras((a, b, c) in (1..8usize, 1..8usize, 1..8usize).prop_flat_map(|(m, k, n)| (matrix(m, k), matrix(k, n), matrix(m, n)))) {
        fn all_forms<T: Ring>(inputs: [&DMatrix<Rational>; 3], lift: impl Fn(&Rational) -> T, agrees: impl Fn(&T, &Rational) -> bool) {
            let [a, b, c] = inputs.map(|matrix| matrix.map(|x| lift(&x)));
            let (at, bt, exact) = (a.transpose(), b.transpose(), inputs[0] * inputs[1]);
            let check = |found: &DMatrix<T>, expected: &DMatrix<Rational>| assert!(found.shape() == expected.shape() && found.iter().zip(expected).all(|(x, y)| agrees(x, y)));
            for found in [product(&a, &b), product(transposed(&at), &b), product(&a, transposed(&bt)), product(transposed(&at), transposed(&bt))] {
                check(&found, &exact);
            }
            let mut out = c;
            add_product(&mut out, &a, &b);
            check(&out, &(inputs[2] + &exact));
            multiply(&mut out, &a, &b, Mode::Set);
            check(&out, &exact);
            multiply(&mut out, &a, &at, Mode::Symmetric);
            check(&out, &(inputs[0] * inputs[0].transpose()));
        }
        all_forms([&a, &b, &c], Rational::clone, |x, y| x == y);
        all_forms([&a, &b, &c], Rational::to_f64, close);
        all_forms([&a, &b, &c], Ball::new, |x, y| bounds(x).contains(y) && close(&x.centre(), y));
        all_forms([&a, &b, &c], |x| Lanes::splat(x.to_f64()), |x, y| close(&(x.total() / 4.0), y));

        // The portable loops give the very bits that the chosen instruction set gives.
        let [a, b] = [&a, &b].map(|matrix| matrix.map(|x| Lanes([x.to_f64(), 0.1, -x.to_f64(), 3.0])));
        let mut portable = DMatrix::zeros(a.nrows(), b.ncols());
        tiles::by_layout(portable.as_mut_slice(), &(&a).into(), &(&b).into(), Mode::Set);
        prop_assert_eq!(portable, product(&a, &b));
    }

    #[test]
    fn an_inverse_undoes_its_matrix(a in matrix(2, 2), b in matrix(4, 4)) {
        let determinant = a[(0, 0)].times(&a[(1, 1)]) - a[(0, 1)].times(&a[(1, 0)]);
        prop_assert_eq!(inverse(&a).is_none(), determinant.is_zero());
        if let Some(undone) = inverse(&b) {
            prop_assert_eq!(b * undone, DMatrix::identity(4, 4));
        }
    }

    #[test]
    fn rounded_decimals_bracket_the_number(x in rational(), exponent in -30..30isize, digits in 1..12usize) {
        let x = x * Rational::shifted(1.into(), 10, exponent);
        let [down, nearest, up] = [Rounding::Down, Rounding::Nearest, Rounding::Up].map(|way| q(&x.decimal(digits, way)));
        prop_assert!(down <= x && x <= up && (nearest == down || nearest == up));
        prop_assert!(nearest.minus(&x).abs() * q("2") <= up.minus(&down));
        prop_assert!(up.minus(&down) * q("10").pow(digits - 1) <= x.abs());
        prop_assert!(x.log10().map_or(x.is_zero(), |log| (log - x.to_f64().abs().log10()).abs() < 1e-9));
    }
}

#[test]
fn decimals_are_written_as_people_write_them() {
    let cases = [
        ("1/3", "0.3333"),
        ("-2/3", "-0.6667"),
        ("5/2", "2.5"),
        ("1200", "1200"),
        ("12000", "1.2e4"),
        ("9.99996", "10.00"),
        ("9999.6", "1.000e4"),
        ("0.00012", "0.00012"),
        ("0.000012", "1.2e-5"),
        ("1.0005", "1.001"),
        ("1.00001", "1.000"),
        ("0", "0"),
        ("1", "1"),
        ("0.1", "0.1"),
    ];
    for (number, written) in cases {
        assert_eq!(q(number).decimal(4, Rounding::Nearest), written);
    }
    assert_eq!([q("97/32").brief(3), q("1/3").pow(60).brief(3)], ["97/32", "2.36e-29"]);
    assert!((q("10").pow(500).log10().unwrap() - 500.0).abs() < 1e-9);
}

#[test]
fn typed_numbers_are_exact_and_bad_ones_are_named() {
    for (text, numerator, denominator) in [
        ("0.1", 1, 10),
        ("-.5", -1, 2),
        ("+5.", 5, 1),
        ("−1/3", -1, 3),
        (" 1 / -4 ", -1, 4),
        ("5.6E-6", 7, 1_250_000),
        ("1e+2", 100, 1),
        ("007", 7, 1),
    ] {
        assert_eq!(q(text), Rational::new(numerator, denominator));
        assert!(close(&<f64 as Real>::parse(text).unwrap(), &q(text)));
    }
    for text in
        ["", ".", "-", "1,5", "1e", "1e+", "1e2x", "--1", "1/0", "1/2/3", "NaN", "inf", "0x10", "1_000"]
    {
        assert_eq!(text.parse::<Rational>().unwrap_err().kind(), ErrorKind::Input, "{text}");
        assert!(<f64 as Real>::parse(text).is_err(), "{text}");
    }
    for text in ["1e999999999", "1e-2001", "1e99999999999999999999999", &"1".repeat(2001)] {
        assert_eq!(text.parse::<Rational>().unwrap_err().kind(), ErrorKind::Limit);
    }
    assert_eq!(q("1e2000"), q("10").pow(2000));
    assert!(<f64 as Real>::parse("1e400").is_err() && Rational::try_from(f64::NAN).is_err());
    assert_eq!(Rational::try_from(0.1).unwrap(), q("3602879701896397/36028797018963968"));
    assert_eq!(
        (<f64 as Real>::from_rational(&q("1/4")), 0.25.nearest_float(), q("1/4").nearest_float()),
        (0.25, 0.25, 0.25)
    );
}

#[test]
fn a_comparison_of_overlapping_bounds_is_never_a_pass() {
    let between = |lo: &str, hi: &str| Bounds::new(q(lo), q(hi));
    let one = between("1", "1");
    let answers = |other: Bounds| (one.at_most(&other), other.at_most(&one), one.equals(&other));
    assert_eq!(answers(one.clone()), (Some(true), Some(true), Some(true)));
    assert_eq!(answers(between("2", "3")), (Some(true), Some(false), Some(false)));
    assert_eq!(answers(between("-1", "0")), (Some(false), Some(true), Some(false)));
    assert_eq!(answers(between("1", "2")), (Some(true), None, None));
    assert_eq!(answers(between("0", "2")), (None, None, None));
    assert_eq!(between("1", "2").scaled(&q("-3")) + between("0", "1"), between("-6", "-2"));
    assert_eq!(["0", "1", "2", "3"].map(|x| between("1", "2").contains(&q(x))), [false, true, true, false]);
    assert_eq!((one.exact(), between("1", "2").exact()), (Some(&q("1")), None));
}

#[test]
fn only_certain_digits_are_given() {
    let digits = |lo: &str, hi: &str, count: usize| Bounds::new(q(lo), q(hi)).digits(count);
    assert_eq!(digits("1.2341", "1.2344", 4).as_deref(), Some("1.234"));
    assert_eq!(digits("1.5", "1.50001", 3).as_deref(), Some("1.50"));
    assert_eq!(digits("1.49999e-9", "1.5e-9", 3).as_deref(), Some("1.50e-9"));
    for (lo, hi) in [("1.2344", "1.2346"), ("10", "100"), ("0", "1e-99"), ("1e-9", "1e-8")] {
        assert_eq!(digits(lo, hi, 4), None);
    }
    assert_eq!(Bounds::new(q("1/3"), q("2/3")).to_string(), "[0.33333, 0.66667]");
    assert_eq!(Bounds::new(q("-1/3"), q("1/3")).outward(2), ("-0.34".into(), "0.34".into()));
}

#[test]
fn enclosures_stay_sound_at_the_ends_of_their_range() {
    let squared = |start: Enclosure| (0..70).fold(start, |x, _| x.times(&x));
    let point = |text: &str| Enclosure::new(&q(text), 64);
    assert_eq!(squared(point("3")).plus(&Enclosure::Lost).bounds().unwrap_err().kind(), ErrorKind::Overflow);
    assert_eq!(squared(interval(&q("1"), &q("3"))).bounds(), Ok(None));
    let huge = Enclosure::new(&power_of_two(600_000), 64);
    assert_eq!(huge.times(&interval(&q("-1"), &q("1"))).times(&huge), Enclosure::Lost);
    assert!(squared(point("3")).times(&Enclosure::zero()).is_zero());
    assert_eq!(
        Enclosure::new(&(power_of_two(1 << 20) + power_of_two((1 << 20) - 20)), 64),
        Enclosure::Overflowed
    );
    let tiny = squared(point("1/3"));
    for (tiny, sign) in [(tiny.clone(), q("1")), (tiny.times(&point("-1/3")), q("-1"))] {
        let size = bounds(&tiny).scaled(&sign);
        assert!(size.lo().is_zero() && *size.hi() > q("0") && *size.hi() < power_of_two(-1_000_000));
    }
    assert_eq!(bounds(&Enclosure::new(&power_of_two(-900_000), 64)).exact(), Some(&power_of_two(-900_000)));
}

#[test]
fn the_budget_refuses_early_and_only_what_will_not_fit() {
    let refused_at = |limit: usize, depth: usize, length: fn(usize) -> usize| {
        let mut budget = Budget::new(limit, depth);
        (0..depth)
            .position(|layer| budget.watch(&[power_of_two(length(layer) as isize - 1), q("1")]).is_err())
    };
    assert_eq!(refused_at(250_000, 30, |layer| 20 * 3usize.pow(layer as u32)), Some(3));
    assert_eq!(refused_at(250_000, 8, |layer| 20 * 3usize.pow(layer as u32)), None);
    assert_eq!(refused_at(250_000, 9, |layer| 20 * 3usize.pow(layer as u32)), Some(3));
    assert_eq!(refused_at(10_000, 900, |layer| 1000 + 10 * layer), None);
    assert_eq!(refused_at(10_000, 901, |layer| 1000 + 10 * layer), Some(3));
    assert_eq!(
        refused_at(10_000, 50, |layer| [600, 1200, 3000].get(layer).copied().unwrap_or(3000 + layer)),
        None
    );
    assert_eq!(refused_at(1_000, 5, |_| 1001), Some(0));
    let (long, base) = (q("1/3").pow(100), Base::of([&q("1/3")], 1));
    let third = Scaled::new(&q("1/3"), &base);
    assert_eq!((Dual { value: q("1"), slope: long.clone() }.bits(), long.bits(), 1.0.bits()), (159, 159, 0));
    assert_eq!((0..99).fold(third.clone(), |power, _| power.times(&third)).bits(), 201);
    let mut wide = Budget::new(250_000, 100_000);
    assert!(
        wide.watch(&vec![power_of_two(1000); 100]).is_ok()
            && wide.watch(&vec![power_of_two(1000); 200]).is_err()
    );
}

#[test]
fn every_small_fraction_rounds_to_the_digits_asked_for() {
    for (numerator, denominator) in (1..140).flat_map(|a| [1, 3, 7, 8, 9, 64, 127, 1024].map(|b| (a, b))) {
        let x = Rational::new(numerator, denominator);
        let written = x.decimal(1, Rounding::Down);
        assert_eq!(
            written.split('e').next().unwrap().trim_start_matches(['0', '.']).len(),
            1,
            "{x} as {written}"
        );
    }
}

/// Zeros are skipped, so a lane that is overlooked would lose a term of its task.
#[test]
fn lanes_are_zero_only_if_each_is() {
    assert!(Lanes([0.0, -0.0, 0.0, -0.0]).is_zero());
    for place in 0..Lanes::WIDTH {
        for value in [f64::MIN_POSITIVE, -1.0, f64::NAN] {
            assert!(!Lanes::from_fn(|lane| if lane == place { value } else { 0.0 }).is_zero());
        }
    }
}
