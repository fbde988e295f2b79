//! A program that uses the items, methods and traits that the released manual shows.

use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::ops::{Add, AddAssign, Div, Mul, MulAssign, Neg, Sub, SubAssign};
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::str::FromStr;

use ictd::claim::{Failure, Proposition, Relation};
use ictd::{
    Assumption, Bounds, Case, Check, Construction, Context, DMatrix, Error, ErrorKind, Evaluation, Family,
    Finding, Free, Judge, Layer, Loss, Neu, Params, Rational, Report, Result, Search, Task, Tasks, Verdict,
    Witness, read_params, read_tasks, write_params,
};
use num_traits::{One, Zero};

/// Compiles only if each of the types has the traits.
macro_rules! implement {
    ($($type:ty),+: $($traits:tt)+) => {
        const _: fn() = || {
            fn has<T: $($traits)+>() {}
            $(has::<$type>();)+
        };
    };
}

implement!(Assumption, ErrorKind, Free, Loss, Verdict: Copy + Eq);
implement!(Bounds, Context, Error, Rational: Eq);
implement!(Case, Construction, Finding, Layer, Layer<f64>, Params, Params<f64>, Task, Task<f64>: PartialEq);
implement!(Evaluation, Evaluation<Bounds>, Evaluation<f64>, Witness: PartialEq);
implement!(Context, Free, Loss, Report: Default);
implement!(Assumption, Bounds, Case, Context, Rational, Verdict, Witness: Display);
implement!(Assumption, Construction, Context, Family, Rational: FromStr<Err = Error>);
implement!(Error: std::error::Error);
implement!(Bounds: From<Rational> + Add<Output = Bounds>);
implement!(Rational: Ord + Hash + Zero + One + From<i64> + TryFrom<f64, Error = Error> + serde::Serialize);
implement!(Rational: Sub<Output = Rational> + Div<Output = Rational> + Neg<Output = Rational>);
implement!(Rational: Mul<Output = Rational> + AddAssign + SubAssign + MulAssign);
implement!(Family, Task, Vec<Task>: Tasks);
implement!(Family, Task<f64>, Vec<Task<f64>>: Tasks<f64>);
implement!(Check<'static>, Neu<'static>, Search: Clone + Send + Sync + Unpin);
implement!(Judge: Send + Unpin);
implement!(
    Assumption, Bounds, Case, Construction, Context, Error, ErrorKind, Evaluation, Family, Finding, Free,
    Layer, Loss, Params, Rational, Report, Task, Verdict, Witness:
    Clone + Debug + Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + 'static
);

#[cfg(feature = "cli")]
const _: fn() -> std::process::ExitCode = ictd::run_program;

fn half() -> Rational {
    Rational::new(1, 2)
}

/// One state with reward 1 and γ = ½, on which θ^TD has J = 5/2 at depth 1.
fn one_state() -> Result<Task> {
    Task::new(half(), DMatrix::identity(1, 1), vec![1.into()])
}

#[test]
fn numbers() -> Result<()> {
    assert_eq!((-half()).abs().pow(2).to_f64(), 0.25);
    assert_eq!(Rational::try_from(0.5)?, "1/2".parse()?);
    assert_eq!(serde_json::to_string(&half()).unwrap(), r#""1/2""#);
    let (small, large) = (Bounds::from(half()), Bounds::from(half()).scaled(&3.into()));
    assert_eq!((small.lo(), small.hi(), small.exact()), (&half(), &half(), Some(&half())));
    assert_eq!((small.at_most(&large), small.equals(&large)), (Some(true), Some(false)));
    assert_eq!(large.digits(2), Some("1.5".to_owned()));
    assert!((small + large).contains(&2.into()));
    Ok(())
}

#[test]
fn errors() {
    let kinds = [ErrorKind::Input, ErrorKind::Limit, ErrorKind::Overflow, ErrorKind::Undecided];
    let failed: Result<Rational, Error> = "half".parse();
    assert_eq!(failed.unwrap_err().kind(), kinds[0]);
    assert_eq!("dense:states=1000000".parse::<Family>().unwrap_err().kind(), kinds[1]);
}

#[test]
fn tasks() -> Result<()> {
    let transitions = DMatrix::from_element(2, 2, half());
    let features = DMatrix::from_element(2, 1, Rational::from(3));
    let task = Task::new(half(), transitions.clone(), vec![1.into(), 3.into()])?
        .with_features(features.clone())?
        .with_weight(2.into())?
        .with_query(vec![1.into(), 0.into()])?;
    assert_eq!((task.states(), task.dimension(), task.discount()), (2, 1, &half()));
    assert_eq!((task.transitions(), task.features()), (&transitions, &features));
    assert_eq!(task.rewards(), [1.into(), 3.into()]);
    assert_eq!(task.values(), vec![3.into(), 5.into()]);
    assert_eq!(task.query()?, vec![1.into(), 0.into()]);
    assert_eq!(task.stationary()?, task.clone().with_uniform_query().query()?);
    assert_eq!(task.to_f64().values(), [3.0, 5.0]);
    assert_eq!(Task::new(0.5, DMatrix::identity(1, 1), vec![1.0])?, one_state()?.to_f64());
    let family: Family = "grid:states=1".parse()?;
    assert_eq!((family.size(), Tasks::<f64>::count(&family)), (3, 3));
    Ok(())
}

/// A user's own source of tasks needs only these two methods.
struct Twice;

impl Tasks for Twice {
    fn count(&self) -> usize {
        2
    }

    fn task(&self, _: usize) -> Result<Task> {
        one_state()
    }
}

#[test]
fn parameters() -> Result<()> {
    let td: Params = Params::td(1)?;
    let Layer { p, q } = td.layers()[0].clone();
    assert_eq!(Params::looped(Layer { p, q })?, td);
    let stacked = Params::per_layer(vec![td.layers()[0].clone(); 2])?;
    assert_eq!((td.depth(), stacked.depth(), stacked.dimension()), (None, Some(2), 1));
    assert_eq!("td:per-layer".parse::<Construction>()?.build(1, 2)?, stacked);
    assert_eq!(Params::<f64>::td(1)?.layers()[0].p[(2, 2)], 1.0);
    assert_eq!("td-lambda".parse::<Construction>()?.build(1, 1)?.layers(), td.layers());

    let folder = tempfile::tempdir().unwrap();
    write_params(folder.path().join("p.npz"), &stacked)?;
    assert_eq!(read_params(folder.path().join("p.npz"))?, stacked);
    let (tasks, warnings): (Vec<Task>, Vec<String>) = read_tasks(crate::fixture("three-states.json"))?;
    assert_eq!((tasks.len(), warnings.len()), (1, 0));
    Ok(())
}

#[test]
fn the_neu() -> Result<()> {
    let (td, task) = (Params::td(1)?, one_state()?);
    let neu = Neu::new(&td, [1]).loss(Loss::Td).context(Context::Model).free(Free::All);
    let Evaluation { depth, neu: norm, msve, update, .. } = neu.exact(&Twice)?.remove(0);
    assert_eq!((depth, norm, msve, update.dimension()), (1, Rational::new(5, 2), 1.into(), 1));
    assert!(neu.certified(&vec![task.clone()], 10)?[0].neu.contains(&Rational::new(5, 2)));
    assert_eq!(neu.uncertified(&task.to_f64())?[0].neu, 2.5);
    // With one state, every context is the same.
    for context in [Context::Trajectory(2), Context::InfiniteTrajectory, Context::Path(vec![0, 0])] {
        assert_eq!(context.to_string().parse::<Context>()?, context);
        let neu = Neu::new(&td, 1..=1).loss(Loss::Mc).free(Free::Sparse).context(context);
        assert_eq!(neu.exact(&task)?[0].msve, 1.into());
    }
    Ok(())
}

fn error_is_zero(case: &Case, judge: &Judge) -> Result<Finding, Failure> {
    let Case { task, context, params, depth, .. } = case;
    if *context != Context::Model || task.states() > 3 {
        return Ok(Finding::inapplicable());
    }
    let case = Case::new(task.clone(), params.clone(), 1).at_depth(*depth).with_params(params.clone());
    let (Evaluation { neu, msve, .. }, zero) = (judge.neu(&case, Loss::Td)?, judge.number(0));
    Ok(Finding::all([
        Finding::numbers(("0", &zero), Relation::AtMost, ("J", &neu))?,
        Finding::numbers(("MSVE", &msve), Relation::Equal, ("0", &zero))?,
    ]))
}

fn no_error() -> Proposition {
    Proposition::new("no-error", "θ^TD has no error.", error_is_zero)
        .assuming(Assumption::STANDARD.iter().copied())
}

#[test]
fn claims() -> Result<()> {
    let claim = no_error();
    assert_eq!((claim.id(), claim.statement()), ("no-error", "θ^TD has no error."));
    assert_eq!(claim.assumptions(), Assumption::STANDARD);
    let released = "forward-td forward-one-layer forward-residual-gradient forward-td-lambda \
        forward-average-reward scale-invariance value-iteration neu-td-vanishes neu-mc-vanishes neu-exact-zero \
        global-minimizer td-fixed-point invariant-set finite-depth-minimizer zero-neu-is-accurate \
        neu-decreases-with-depth mc-fixed-point deep-invariant-set";
    for id in released.split(' ') {
        assert_eq!(Proposition::named(id)?.id(), id);
    }
    for (name, assumption) in [
        ("model-context", Assumption::ModelContext),
        ("orthogonal-features", Assumption::OrthogonalFeatures),
        ("unit-step", Assumption::UnitStep),
        ("discounting", Assumption::Discounting),
        ("zero-tail", Assumption::ZeroTail),
        ("infinite-trajectory", Assumption::InfiniteTrajectory),
        ("stationary-query", Assumption::StationaryQuery),
        ("one-layer", Assumption::OneLayer),
        ("symmetric-tasks", Assumption::SymmetricTasks),
    ] {
        assert_eq!((name.parse::<Assumption>()?, assumption.to_string()), (assumption, name.to_owned()));
    }
    Ok(())
}

#[test]
fn checks_and_searches() -> Result<()> {
    let check =
        Check::of(Proposition::named("forward-td")?).tasks(&Twice).params(Params::td(1)?).thorough(false);
    let report = check.run()?;
    let Report { tried, cases, undecided, witness, .. } = report.clone();
    assert_eq!((report.verdict(), tried, undecided, witness), (Verdict::Holds, 2, 0, None));
    assert!(cases >= tried);
    let nothing = Proposition::new("nothing", "It says nothing.", |_, _| Ok(Finding::inapplicable()));
    assert_eq!(Search::of(nothing).cases(5).run()?.verdict(), Verdict::Vacuous);
    let dropped = Search::of(Proposition::named("forward-one-layer")?).without(Assumption::OneLayer);
    assert_eq!(dropped.cases(100).run()?.verdict().to_string(), "refuted");

    let witness = Search::of(no_error()).params(Params::td(1)?).seed(1).cases(100).run()?.witness.unwrap();
    let (claim, case): (&str, &Case) = (witness.claim(), witness.case());
    assert_eq!(
        (claim, case.params.dimension(), witness.refutes_proposition(&no_error())?),
        ("no-error", 1, true)
    );
    let folder = tempfile::tempdir().unwrap();
    witness.write(folder.path().join("w.json"))?;
    assert_eq!(Witness::read(folder.path().join("w.json"))?.case(), case);
    Ok(())
}
