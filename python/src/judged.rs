//! `neu` in `Number`s: for a model that is a Python function, and inside a claim.

use std::sync::Arc;

use ictd::claim::Number as Value;
use ictd::internal::{Call, OwnModel};
use ictd::{Error, ErrorKind, Rational, Result};
use pyo3::prelude::*;

use crate::case::Case;
use crate::commands::neu;
use crate::number::{Number, gradient, grid, variables};
use crate::options::{Options, exact};
use crate::reply::{Reply, entries, shape};
use crate::session::{Caller, InputError, Session, curable, run};

/// J, the MSVE, and the shape and the entries of Δ.
type Row = (Number, Number, Vec<usize>, Vec<Number>);

/// An `ictd._function.Function`, with the numbers of its parameters.
struct Function {
    function: Arc<Py<PyAny>>,
    caller: Caller,
    name: String,
    parameters: Vec<Rational>,
}

impl Function {
    fn new(options: &Options<'_>, session: &Session<'_, '_>) -> PyResult<Self> {
        let function: Bound<'_, PyAny> = options.get("model")?;
        let numbers = function.getattr("numbers")?.try_iter()?;
        Ok(Self {
            name: function.getattr("name")?.extract()?,
            parameters: numbers.map(|number| exact(&number?)).collect::<PyResult<_>>()?,
            function: Arc::new(function.unbind()),
            caller: session.caller().clone(),
        })
    }

    /// Gives `evaluate` the model, which takes one context at a time.
    fn evaluated<T>(&self, evaluate: impl FnOnce(&mut OwnModel<'_, Value>) -> Result<T>) -> Result<T> {
        let passes = &mut |call: Call<'_, Value>| self.passes(&call);
        evaluate(&mut OwnModel { name: &self.name, needs_order: true, batch: 1, passes })
    }

    /// By the definition: the function's output at each state, and one reverse pass through them all.
    fn passes(&self, call: &Call<'_, Value>) -> Result<(Value, Vec<Value>)> {
        let (shown, function) = (&call.contexts[0], self.function.clone());
        let (batch, inputs) = (shown.batch()?, variables(self.parameters.iter().map(call.constant)));
        let parts = [&batch.features, &batch.next, &batch.rewards, &batch.weights, shown.task().features()];
        let arguments = (inputs.clone(), parts.map(grid), Number::from(batch.discount.clone()), call.depth);
        let outputs: Vec<Number> = self.caller.ask(move |py| {
            let found = function.bind(py).call_method1("outputs", arguments);
            let outputs = found.and_then(|found| found.extract::<Vec<PyRef<'_, Number>>>());
            curable(py, outputs.map(|outputs| outputs.iter().map(|output| (**output).clone()).collect()))
        })??;
        let values: Vec<Value> = outputs.iter().map(|output| output.value.clone()).collect();
        let (squared_error, factors) = shown.errors(&values);
        Ok((squared_error, gradient(&factors, &outputs, &inputs)?))
    }
}

/// A function model outside a claim.
#[pyfunction]
fn function_neu(monitor: &Bound<'_, PyAny>, options: Options<'_>) -> PyResult<Reply> {
    let (request, session) = (neu::request(&options)?, Session::new(monitor));
    let function = Function::new(&options, &session)?;
    session.run(move |control| {
        Ok(neu::reply(function.evaluated(|model| request.run_in_numbers(model, control))?))
    })
}

/// The row of one context and one depth, as precise as the judge of the running `case` is.
#[pyfunction]
fn judged_neu(monitor: &Bound<'_, PyAny>, case: &Case, options: Options<'_>) -> PyResult<Row> {
    let (request, judge) = (neu::request(&options)?, case.judge.clone());
    let (&[depth], [context]) = (request.depths.as_slice(), request.contexts.as_slice()) else {
        return Err(InputError::new_err("inside a claim, give several contexts as a list"));
    };
    if let Some(params) = options.optional_params("params")? {
        let context = context.clone();
        return run(monitor, move |control| {
            let tasks = request.tasks.read(control)?;
            let first = tasks
                .first()
                .ok_or_else(|| Error::new(ErrorKind::Input, "there are no tasks; give at least one"))?;
            let mut case = ictd::Case::new(first.clone(), params.for_task(first, depth, control)?, depth);
            case.context = context;
            let found = judge.under(control).neu_over(&case, &tasks, request.loss, request.free)?;
            let update = entries(&found.update).cloned().map(Number::from).collect();
            Ok((found.neu.into(), found.msve.into(), shape(&found.update), update))
        });
    }
    let session = Session::new(monitor);
    let function = Function::new(&options, &session)?;
    session.run(move |control| {
        let constant = |fraction: &Rational| judge.number(fraction.clone());
        let found = function.evaluated(|model| request.pass_in_numbers(model, &constant, control))?.remove(0);
        let update: Vec<Number> = found.update.into_iter().map(Number::from).collect();
        Ok((found.neu.into(), found.msve.into(), vec![update.len()], update))
    })
}

/// Adds what this file defines to the native module.
pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(function_neu, module)?)?;
    module.add_function(wrap_pyfunction!(judged_neu, module)?)
}
