//! A claim that is written in Python, as a `Proposition`.

use std::ops::RangeInclusive;
use std::sync::Arc;

use ictd::claim::{Failure, Proposition, Relation};
use ictd::control::Control;
use ictd::{Finding, Judge};
use pyo3::exceptions::PyException;
use pyo3::prelude::*;

use crate::case::Case;
use crate::number::Number;
use crate::options::Options;
use crate::session::{Caller, failure, raise};

/// A named left side, whether it is to equal the right or be at most it, and the named right side.
type Comparison<'py> = (String, Bound<'py, Number>, bool, String, Bound<'py, Number>);

/// The built-in claim with that `name`, or the one that `ictd._claim.Claim` describes.
pub fn proposition(options: &Options<'_>, caller: &Caller) -> PyResult<Proposition> {
    let name: String = options.get("name")?;
    let Some(test) = options.optional("test")? else { return Proposition::named(&name).map_err(raise) };
    let test = Function { function: Arc::new(test), caller: caller.clone() };
    let mut claim = Proposition::new(name, options.get::<String>("statement")?, move |case, judge| {
        test.call(case, judge, finding)
    });
    type Restrict = fn(Proposition, RangeInclusive<usize>) -> Proposition;
    let sizes: [(&str, Restrict); 5] = [
        ("depths", Proposition::depths),
        ("states", Proposition::states),
        ("features", Proposition::features),
        ("length", Proposition::length),
        ("actions", Proposition::actions),
    ];
    for (key, restrict) in sizes {
        if let Some((least, most)) = options.optional(key)? {
            claim = restrict(claim, least..=most);
        }
    }
    if let Some(build) = options.optional("params")? {
        let build = Function { function: Arc::new(build), caller: caller.clone() };
        claim = claim.model(move |case| {
            let spec =
                build.call(case, &Judge::default(), |spec| spec.extract::<Options<'_>>()?.as_params())?;
            Ok(spec.for_task(&case.task, case.depth, &Control::default())?)
        });
    }
    Ok(claim.assuming(options.all_parsed("assuming")?))
}

/// A Python function of a case.
struct Function {
    function: Arc<Py<PyAny>>,
    caller: Caller,
}

impl Function {
    fn call<T: Send + 'static>(
        &self,
        case: &ictd::Case,
        judge: &Judge,
        read: fn(&Bound<'_, PyAny>) -> PyResult<T>,
    ) -> Result<T, Failure> {
        let (function, case) = (self.function.clone(), Case { case: case.clone(), judge: judge.clone() });
        self.caller.ask(move |py| match function.bind(py).call1((case,)).and_then(|given| read(&given)) {
            // Shrinking passes over a case that fails, so Ctrl-C must not count as a failure.
            Err(raised) if !raised.is_instance_of::<PyException>(py) => Err(raised),
            outcome => Ok(outcome.map_err(|raised| failure(py, raised))),
        })?
    }
}

fn finding(comparisons: &Bound<'_, PyAny>) -> PyResult<Finding> {
    let one = |(left_name, left, is_equality, right_name, right): Comparison<'_>| {
        let relation = if is_equality { Relation::Equal } else { Relation::AtMost };
        Finding::numbers((&left_name, &left.get().value), relation, (&right_name, &right.get().value))
    };
    let findings: ictd::Result<Vec<Finding>> =
        comparisons.extract::<Vec<Comparison<'_>>>()?.into_iter().map(one).collect();
    findings.map(Finding::all).map_err(raise)
}
