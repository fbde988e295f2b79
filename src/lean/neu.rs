//! Values of J that Lean computes again, from the literal specification.

use super::setting::Target;
use super::syntax::comment;
use super::{Project, setting, size};
use crate::error::{Error, Result};
use crate::limits;
use crate::model::{Activation, Free, Model, Params};
use crate::number::Rational;
use crate::task::{Context, Tasks};
use crate::update::Loss;

const ABOUT: &str = "`Statement.lean` lists parameters and tasks, with their values of J, the norm of the expected \
    training update, and of the mean squared value error. Lean computes each from the specification in exact \
    fractions, and the build fails unless it gets the same. The values are evaluated, not proved: they rest on \
    Lean's compiler, not on its kernel alone.";

/// What exact arithmetic gave for one θ, context and depth.
#[derive(Clone, Copy, Debug)]
pub struct Evaluated<'a> {
    /// What the user calls θ.
    pub name: &'a str,
    /// θ.
    pub params: &'a Params,
    /// The context.
    pub context: &'a Context,
    /// The number of layers.
    pub depth: usize,
    /// J.
    pub neu: &'a Rational,
    /// The mean squared value error.
    pub msve: &'a Rational,
}

/// The project that evaluates the specification, and builds only if it gets these values.
pub fn neu(rows: &[Evaluated<'_>], tasks: &dyn Tasks, loss: Loss, free: Free) -> Result<Project> {
    let tasks = setting::read_tasks(tasks, rows.iter().map(|row| row.context))?;
    let (mut values, mut defined, mut operations, mut numbers) = (String::new(), Vec::new(), 0.0, 0);
    for row in rows {
        let is_relu = is_relu(row.params).map_err(|error| error.at(row.name))?;
        let states = tasks.iter().map(|solved| solved.task.states());
        operations += size::evaluation(row, states, loss, is_relu);
        let remedy = "export fewer depths, layers, tasks, states or features";
        limits::at_most(
            operations as usize,
            limits::LEAN_OPERATIONS,
            "operations for Lean to evaluate",
            remedy,
        )?;
        if defined.last() != Some(&row.params) {
            defined.push(row.params);
            numbers += row.params.entries().count();
            limits::at_most(
                numbers,
                limits::LEAN_NUMBERS,
                "entries of P and Q for Lean",
                "export fewer layers or features",
            )?;
            values += &comment(&format!("The parameters {:?}.", row.name));
            values += &(setting::parameters(&format!("θ{}", defined.len()), row.params) + "\n");
        }
        let Evaluated { depth, context, .. } = row;
        let (theta, rest) =
            (format!("θ{} {depth}", defined.len()), format!("{} tasks", setting::sampling(context)));
        let neu = match (Target::from(loss), is_relu, free) {
            (Target::Loss(loss), false, Free::All) => format!("neu {theta} {loss} {rest}"),
            (Target::Loss(loss), false, Free::Sparse) => format!("sparseNeu {theta} {loss} {rest}"),
            (Target::Loss(loss), true, Free::All) => {
                format!("norm (updateWith .relu Layer.units {theta} {loss} {rest})")
            }
            (Target::Loss(loss), true, Free::Sparse) => {
                format!("norm (updateWith .relu Layer.sparseUnits {theta} {loss} {rest})")
            }
            (Target::Horizon(horizon), false, Free::All) => format!("neuOver {theta} {horizon} {rest}"),
            (Target::Horizon(_), ..) => {
                return Err(uncovered(&format!("the loss `{loss}` with `relu` or the `sparse` entries")));
            }
        };
        let msve = if is_relu { "msveWith .relu" } else { "msve" };
        values += &format!(
            "-- J and the MSVE at depth {depth}, under the {} loss and the context `{context}`.\n\
             #guard {neu} = {}\n#guard {msve} {theta} {rest} = {}\n\n",
            loss.title(),
            row.neu,
            row.msve
        );
    }
    let statement =
        format!(include_str!("templates/neu.lean"), mixture = setting::mixture(&tasks), values = values);
    Ok(Project::new(ABOUT, &statement))
}

fn uncovered(what: &str) -> Error {
    Error::input(format!("Lean's specification has no J for {what}; leave out ⟦lean⟧"))
}

/// Which of the specification's two models the parameters are for. Any other is refused.
fn is_relu(params: &Params) -> Result<bool> {
    let is_relu = *params.model() == Model::standard().with_activation(Activation::Relu);
    if !is_relu && !params.model().is_standard() {
        return Err(uncovered(
            "a model other than the standard layout with one plain head, linear or `relu`",
        ));
    }
    if params.ties().is_some() {
        return Err(uncovered("layers that share only some of their matrices"));
    }
    Ok(is_relu)
}
