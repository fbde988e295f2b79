//! The rates, the limits and the verdicts against certified depth curves.

use nalgebra::DMatrix;
use num_traits::One;
use proptest::prelude::*;

use super::{named, with_preconditioner};
use crate::asymptotics::{Outputs, Reason, Trend, decide, outlook};
use crate::control::Control;
use crate::number::{Ball, Ring};
use crate::testing::{self, q};
use crate::{Bounds, Context, Loss, Neu, Params, Rational, Task};

type Setting = (Params, Vec<Task>, Loss, Context);

fn log(bounds: &Bounds) -> f64 {
    bounds.hi().log10().unwrap_or(f64::NEG_INFINITY)
}

fn setting(params: fn(usize) -> BoxedStrategy<Params>) -> impl Strategy<Value = Setting> {
    let loss = prop::sample::select(&["td", "td", "mc", "n-step:3", "lambda:1/2"]);
    let context =
        prop::sample::select(&["model", "trajectory:inf", "trajectory:inf", "path:0,0", "trajectory:1"]);
    (1..=2usize, loss, context).prop_flat_map(move |(d, loss, context)| {
        let tasks = prop::collection::vec(testing::task(3, d), 1..=2);
        (params(d), tasks, Just(loss.parse().unwrap()), Just(context.parse().unwrap()))
    })
}

fn construction(d: usize) -> BoxedStrategy<Params> {
    let specs = &["td", "td:scale=-2", "td:step=1/3", "td:step=1/8", "residual-gradient:step=1/4"];
    let build = move |(spec, is_plain, any): (&str, bool, DMatrix<Rational>)| {
        if is_plain {
            named(spec, d)
        } else {
            with_preconditioner(spec, DMatrix::identity(d, d) + any * q("1/4"))
        }
    };
    (prop::sample::select(specs), any::<bool>(), testing::matrix(d, d)).prop_map(build).boxed()
}

/// A construction with noise in every entry of Q's block, and in half the cases in P's last row. In a third
/// of the cases the noise keeps w′ = w.
fn sparse(d: usize) -> BoxedStrategy<Params> {
    let (size, last) = (prop::sample::select(&["1/32", "1/8", "1/2"]), 2 * d);
    let noise = (testing::matrix(last, last), testing::matrix(1, last + 1), size);
    let parts = (construction(d), noise, any::<bool>(), prop::bool::weighted(1.0 / 3.0));
    let noisy = parts.prop_map(move |(mut params, (mut keys, row, size), moves_p, has_one_vector)| {
        if has_one_vector {
            let mirrored = -keys.columns(0, d);
            keys.columns_mut(d, d).copy_from(&mirrored);
        }
        let layer = params.layer_mut(0);
        layer.q += keys.resize(last + 1, last + 1, q("0")) * q(size);
        if moves_p {
            layer.p += row.insert_rows(0, last, q("0")) * q(size);
        }
        params
    });
    noisy.boxed()
}

#[test]
fn constructions_agree_with_their_curves() {
    check_curves(construction, 320, &[Trend::Vanishes, Trend::Persists, Trend::Diverges]);
}

#[test]
fn any_sparse_parameters_agree_with_their_curves() {
    check_curves(sparse, 240, &[Trend::Persists, Trend::Diverges]);
}

/// The box is tested at a corner, against the exact limit there.
#[test]
fn the_outlook_of_a_box_holds_at_its_corner() {
    let seen = std::cell::RefCell::new(Vec::new());
    proptest!(testing::config(96), |((params, tasks, _, context) in setting(sparse))| {
        let (control, radius) = (Control::default(), q("1e-22"));
        let moved = |entry: &Rational| entry.times(&(Rational::one() + radius.clone()));
        let limit = decide(&params.map(moved), &tasks, Loss::Mc, &context, &control).unwrap().unwrap();
        let widened = |entry: &Rational| Ball::new(entry) * (Ball::one() + Ball::around(0.0, 2e-22));
        let outlook = outlook(&params.map(widened), &tasks, &context, &control).unwrap();
        let meets_rate = outlook.rate.equals(&limit.rate) != Some(false);
        let is_narrow = outlook.rate.hi().minus(outlook.rate.lo()) < q("1e-4") * outlook.rate.hi().clone();
        match &outlook.outputs {
            Outputs::Converge { msve } => {
                prop_assert!(meets_rate && msve.contains(limit.msve.as_ref().unwrap()));
                seen.borrow_mut().push((true, is_narrow && msve.hi().minus(msve.lo()) < q("1e-9")));
            }
            Outputs::Diverge => {
                prop_assert!(meets_rate && limit.msve.is_none());
                seen.borrow_mut().push((false, is_narrow));
            }
            Outputs::Undecided => prop_assert!(*outlook.rate.hi() >= Rational::one()),
        }
    });
    for converges in [true, false] {
        let count =
            |is_narrow: bool| seen.borrow().iter().filter(|own| **own == (converges, is_narrow)).count();
        assert!(count(true) >= 10 && 5 * count(false) < count(true), "{} and {}", count(true), count(false));
    }
}

/// Runs the Transformer to a depth at which the rate predicts a change by 10^±30. Each of the `verdicts`
/// must come up often, and mostly with just the change that its rate predicts.
fn check_curves(params: fn(usize) -> BoxedStrategy<Params>, cases: u32, verdicts: &[Trend]) {
    let seen = std::cell::RefCell::new(Vec::new());
    proptest!(testing::config(cases), |((params, tasks, loss, context) in setting(params))| {
        let limit = decide(&params, &tasks, loss, &context, &Control::default()).unwrap().unwrap();
        let slope = log(&limit.rate).max(-1.0);
        let depth = (30.0 / slope.abs()).ceil();
        // A rate above 1 beside a limit of the MSVE is that of a task whose update is always 0, and predicts no depth.
        let is_idle = limit.reason == Reason::AlwaysZero || (limit.msve.is_some() && slope > 0.0);
        if depth > 200.0 || is_idle || limit.verdict() == Trend::Undecided {
            return Ok(());
        }
        let neu = Neu::new(&params, [depth as usize, 2 * depth as usize]).loss(loss).context(context);
        let [near, far] = <[_; 2]>::try_from(neu.certified(&tasks, 18).unwrap()).unwrap();
        let is_close = |bounds: &Bounds, limit: &Rational| bounds.lo().minus(limit).abs() < q("1e-12") * (limit.abs() + Rational::one());
        prop_assert!(limit.msve.as_ref().is_none_or(|msve| is_close(&far.msve, msve)));
        // In decades over the second half, where a power of L adds at most 2.
        let (change, expected) = (log(&far.neu) - log(&near.neu), slope * depth);
        let is_sharp = match &limit.reason {
            Reason::ErrorRemains(floor) => {
                let p = &far.update.layers()[0].p;
                prop_assert!(p.row(p.nrows() - 1).iter().zip(limit.row.as_ref().unwrap()).all(|(at, limit)| is_close(at, limit)));
                prop_assert!(*far.neu.hi() > floor.clone() * q("0.999999"));
                true
            }
            Reason::ErrorVanishes => {
                prop_assert!(log(&far.neu) < -45.0 && (change.is_nan() || change < expected + 2.0), "{change} decades from {} at depth {depth}, for {expected}", near.neu);
                change > expected - 2.0
            }
            _ => {
                // Both the error and the gradient grow at the rate.
                prop_assert!(change > 0.0 && change < 4.0 * expected + 2.0);
                change > 2.0 * expected - 2.0
            }
        };
        seen.borrow_mut().push((limit.verdict(), is_sharp));
    });
    for &verdict in verdicts {
        let count = |is_sharp: bool| seen.borrow().iter().filter(|own| **own == (verdict, is_sharp)).count();
        assert!(
            count(true) >= 10 && count(false) < count(true),
            "{verdict}: {} and {}",
            count(true),
            count(false)
        );
    }
}
