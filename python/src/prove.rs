//! `prove` and `explain`. The arrays of a theorem are built here, as the user's function runs.

use std::path::PathBuf;

use ictd::commands;
use ictd::prove::{self, Axis, Binary, Expr, Input, Runs, Unary};
use pyo3::prelude::*;
use serde_json::json;

use crate::options::{Options, exact};
use crate::reply::Reply;
use crate::session::{InputError, raise, run};

/// An axis as Python gives it: "d", "N" or a length.
#[derive(FromPyObject, IntoPyObject)]
enum Length {
    Fixed(usize),
    Named(String),
}

#[pyclass(frozen, from_py_object, module = "ictd._native")]
#[derive(Clone)]
struct Formula(Expr);

#[pyclass(module = "ictd._native")]
struct Draft(prove::Draft);

#[pyclass(frozen, module = "ictd._native")]
struct Theorem(prove::Theorem);

#[pyclass(frozen, module = "ictd._native")]
struct Proof(prove::Proof);

impl Length {
    fn axis(&self) -> PyResult<Axis> {
        match self {
            Self::Fixed(length) => Ok(Axis::Fixed(*length)),
            Self::Named(name) if name == "d" => Ok(Axis::Features),
            Self::Named(name) if name == "N" => Ok(Axis::Columns),
            Self::Named(name) => {
                Err(InputError::new_err(format!("unknown axis {name:?}; give \"d\", \"N\" or a length")))
            }
        }
    }
}

fn axes(shape: &[Length]) -> PyResult<Vec<Axis>> {
    shape.iter().map(Length::axis).collect()
}

fn formula(made: ictd::Result<Expr>) -> PyResult<Formula> {
    made.map(Formula).map_err(raise)
}

fn unknown(operation: &str) -> PyErr {
    InputError::new_err(format!("unknown operation `{operation}`"))
}

#[pymethods]
impl Formula {
    /// An array of known numbers, row by row.
    #[new]
    fn new(lengths: Vec<usize>, entries: Vec<Bound<'_, PyAny>>) -> PyResult<Self> {
        let mut entries: Vec<_> = entries.iter().map(exact).collect::<PyResult<_>>()?;
        match entries.pop_if(|_| lengths.is_empty()) {
            Some(number) => Ok(Self(number.into())),
            None => formula(Expr::numbers(&lengths, entries)),
        }
    }

    #[staticmethod]
    fn input(name: &str) -> PyResult<Self> {
        let input = Input::ALL.iter().find(|input| input.name() == name).ok_or_else(|| unknown(name))?;
        Ok(Self(Expr::input(*input)))
    }

    #[staticmethod]
    fn eye(axis: Length) -> PyResult<Self> {
        formula(prove::Draft::eye(axis.axis()?))
    }

    #[staticmethod]
    fn full(shape: Vec<Length>, value: i64) -> PyResult<Self> {
        formula(prove::Draft::full(&axes(&shape)?, value.into()))
    }

    #[staticmethod]
    fn length(axis: Length) -> PyResult<Self> {
        Ok(Self(prove::Draft::length(axis.axis()?)))
    }

    #[getter]
    fn shape(&self) -> Vec<Length> {
        let length = |axis: &Axis| match axis {
            Axis::Fixed(length) => Length::Fixed(*length),
            _ => Length::Named(axis.to_string()),
        };
        self.0.shape().iter().map(length).collect()
    }

    /// An operation on this array and some whole numbers.
    #[pyo3(signature = (operation, *numbers))]
    fn unary(&self, operation: &str, numbers: Vec<u32>) -> PyResult<Self> {
        formula(match (operation, &numbers[..]) {
            ("negative", []) => self.0.unary(Unary::Negate),
            ("exp", []) => self.0.unary(Unary::Exp),
            ("tanh", []) => self.0.unary(Unary::Tanh),
            ("power", &[exponent]) => self.0.unary(Unary::Power(exponent)),
            ("transpose", []) => self.0.transpose(),
            ("new_axis", &[position]) => self.0.new_axis(position as usize),
            ("sum", &[position]) => self.0.sum(position as usize),
            ("pick", &[position, index]) => self.0.pick(position as usize, index as usize),
            _ => return Err(unknown(operation)),
        })
    }

    fn binary(&self, operation: &str, other: &Self) -> PyResult<Self> {
        let operation = match operation {
            "matmul" => return formula(self.0.matmul(&other.0)),
            "add" => Binary::Add,
            "subtract" => Binary::Subtract,
            "multiply" => Binary::Multiply,
            "divide" => Binary::Divide,
            "maximum" => Binary::Maximum,
            _ => return Err(unknown(operation)),
        };
        formula(self.0.binary(operation, &other.0))
    }
}

#[pymethods]
impl Draft {
    /// No symbols yet, for the model of these parameters.
    #[new]
    fn new(params: Options<'_>) -> PyResult<Self> {
        let model = commands::prove::model_of(&params.as_params()?).map_err(raise)?;
        prove::Draft::new(&model).map(Self).map_err(raise)
    }

    #[getter]
    fn heads(&self) -> usize {
        self.0.model().heads().len()
    }

    fn parameter(&mut self, name: &str, shape: Vec<Length>) -> PyResult<Formula> {
        formula(self.0.parameter(name, &axes(&shape)?))
    }

    fn state(&mut self, name: &str, shape: Vec<Length>, start: Formula) -> PyResult<Formula> {
        formula(self.0.state(name, &axes(&shape)?, start.0))
    }

    fn given(&self, block: &str) -> PyResult<Formula> {
        formula(self.0.given(block))
    }

    fn mask(&self, head: usize) -> PyResult<Formula> {
        formula(self.0.mask(head))
    }

    fn define(&mut self, name: &str, value: &Formula) {
        self.0.define(name, &value.0);
    }

    fn finish(&self, options: Options<'_>) -> PyResult<Theorem> {
        let blocks = |key| options.get::<Vec<(usize, String, String, Formula)>>(key).map(Vec::into_iter);
        let values = |key| options.get::<Vec<(String, Formula)>>(key).map(Vec::into_iter);
        let mut runs = Runs::new();
        runs = blocks("P")?
            .fold(runs, |runs, (head, row, column, value)| runs.head(head).p(&row, &column, value.0));
        runs = blocks("Q")?
            .fold(runs, |runs, (head, row, column, value)| runs.head(head).q(&row, &column, value.0));
        runs = values("step")?.fold(runs, |runs, (state, value)| runs.step(&state, value.0));
        runs = values("context")?.fold(runs, |runs, (block, value)| runs.context(&block, value.0));
        runs = values("query")?.fold(runs, |runs, (block, value)| runs.query(&block, value.0));
        let theorem = self.0.clone().finish(&options.get::<String>("name")?, runs).map_err(raise)?;
        let theorem =
            theorem.with_summary(&options.get::<String>("summary")?).with_source(options.optional("source")?);
        Ok(Theorem(theorem.with_contexts(options.get::<String>("contexts")?.parse().map_err(raise)?)))
    }
}

#[pymethods]
impl Theorem {
    /// The built-in theorem of this name.
    #[new]
    fn new(name: &str) -> PyResult<Self> {
        prove::Theorem::built_in(name).map(Self).map_err(raise)
    }

    fn statement(&self, monitor: &Bound<'_, PyAny>) -> PyResult<String> {
        let theorem = self.0.clone();
        run(monitor, move |control| Ok(theorem.statement(control)?))
    }

    /// The text and the LaTeX.
    fn explain(&self, monitor: &Bound<'_, PyAny>) -> PyResult<(String, String)> {
        let theorem = self.0.clone();
        run(monitor, move |control| Ok(theorem.explain(control).map(|own| (own.text, own.latex))?))
    }

    fn prove(&self, monitor: &Bound<'_, PyAny>) -> PyResult<Proof> {
        let theorem = self.0.clone();
        run(monitor, move |control| Ok(Proof(theorem.prove(control)?)))
    }
}

#[pymethods]
impl Proof {
    fn json(&self) -> String {
        let witness = self.0.witness().map(ToString::to_string);
        json!({ "proof": self.0, "text": self.0.to_string(), "witness_text": witness }).to_string()
    }

    fn latex(&self) -> PyResult<&str> {
        self.0.latex().map_err(raise)
    }

    /// The JSON of the mismatch that the witness gives when it is run again.
    fn replay(&self) -> PyResult<String> {
        let mismatch = self.0.witness().map(|witness| witness.replay()).transpose().map_err(raise)?;
        Ok(json!(mismatch).to_string())
    }

    fn save_lean(&self, folder: PathBuf) -> PyResult<PathBuf> {
        self.0.save_lean(folder).map_err(raise)
    }
}

#[pyfunction]
fn explain(monitor: &Bound<'_, PyAny>, options: Options<'_>) -> PyResult<Reply> {
    let mut request: commands::explain::Request = options.request(&["params", "tasks"])?;
    (request.params, request.tasks) = (options.params("params")?, options.optional_tasks("tasks")?);
    run(monitor, move |control| {
        let outcome = request.run(control)?;
        Ok(Reply::new(json!({ "outcome": outcome, "text": outcome.to_string(), "latex": outcome.latex() })))
    })
}

/// Adds what this file defines to the native module.
pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<Formula>()?;
    module.add_class::<Draft>()?;
    module.add_class::<Theorem>()?;
    module.add_class::<Proof>()?;
    module.add_function(wrap_pyfunction!(explain, module)?)
}
