//! Reads the parameters and the tasks of a request, and evaluates each θ in the request's arithmetic.

use num_traits::One;

use super::rows::{self, Each, Judged};
use super::{Outcome, Request, Setting, Subject, schedule};
use crate::commands::spec::OpenedParams;
use crate::commands::{Arith, ParamsSpec};
use crate::control::Control;
use crate::error::{Error, ErrorKind, Result};
use crate::model::Theta;
use crate::number::{Rational, Real, Rounding};
use crate::task::{Task, Tasks};
use crate::update::Question;

/// Answers a question about a θ on tasks with so many features.
type Method<'a, T> = dyn Fn(&Question, &Theta<T>, usize, &dyn Tasks<T>) -> Result<Vec<Judged>> + 'a;

pub(super) fn evaluate(request: Request, control: &Control, each: &mut Each<'_>) -> Result<Outcome> {
    let (arith, digits, sampling) = (request.settled_arith()?, request.digits, request.sampling());
    match arith {
        Arith::Certified => by(request, arith, control, each, &|question, theta, dimension, tasks| {
            Ok(rows::certified(question.certified(theta, dimension, tasks, digits)?, digits))
        }),
        Arith::Exact => by(request, arith, control, each, &|question, theta, dimension, tasks| {
            Ok(rows::exact(question.exact(&*theta.params(dimension, question.deepest())?, tasks)?))
        }),
        Arith::F64 => by(request, arith, control, each, &|question, theta, dimension, tasks| {
            let params = theta.params(dimension, question.deepest())?;
            match sampling {
                Some(sampling) => sampling.evaluate(question, &params, tasks).map(rows::sampled),
                None => question.floats(&params, tasks).map(rows::floats),
            }
        }),
    }
}

fn by<T: Real>(
    request: Request,
    arith: Arith,
    control: &Control,
    each: &mut Each<'_>,
    method: &Method<'_, T>,
) -> Result<Outcome> {
    let own_name = |(spec, number): (&ParamsSpec, usize)| {
        if spec.text().is_none() && request.params.len() > 1 {
            format!("θ {number}")
        } else {
            spec.to_string()
        }
    };
    let names = request.names(request.params.iter().zip(1..).map(own_name).collect())?;
    let opened = request.params.iter().map(|spec| spec.open::<T>(control)).collect::<Result<Vec<_>>>()?;
    let (first, tasks) = request.open_tasks::<T>(control)?;
    let (mut subjects, mut thetas) = (Vec::new(), Vec::new());
    for (opened, name) in opened.into_iter().zip(names) {
        if tasks.count() > 1 && matches!(&opened.theta, Theta::Named(named) if named.lacks_discount()) {
            control.note(format!("{name}: its matrices hold the first task's γ = {}.", first.discount));
        }
        subjects.push(request.subject(name, &opened, &first)?);
        thetas.push(opened.theta.with_discount(&first.discount));
    }
    let dimension = first.dimension();
    drop(first);
    let setting = Setting { tasks: tasks.count(), arith, request, subjects };
    rows::all(&setting, control, each, &mut |index, question| {
        method(question, &thetas[index], dimension, &*tasks)
            .map_err(|error| setting.request.misfit(error, &setting.subjects[index].name))
    })
}

impl Request {
    /// The first task, and all of them.
    pub(super) fn open_tasks<T: Real>(&self, control: &Control) -> Result<(Task<T>, Box<dyn Tasks<T>>)> {
        let opened = self.tasks.open::<T>(control).and_then(|tasks| Ok((tasks.task(0)?, tasks)));
        let may_have_rounded = !T::rounding_error().is_zero()
            && opened.as_ref().ok().is_none_or(|(first, _)| first.discount.is_one());
        // A discount below 1 that floats take for 1 makes it another problem.
        if may_have_rounded
            && let Ok(task) = self.tasks.open::<Rational>(&control.silent()).and_then(|tasks| tasks.task(0))
            && !task.discount.is_one()
            && task.discount.to_f64() == 1.0
        {
            return Err(Error::input(format!(
                "gamma is 1 − {}, which f64 cannot tell from 1; use ⟦arith=certified⟧",
                (Rational::one() - task.discount).decimal(3, Rounding::Nearest)
            )));
        }
        opened
    }

    /// Fills in the defaults of one θ. Whatever can be refused is refused here, before the first row.
    fn subject<T: Real>(&self, name: String, opened: &OpenedParams<T>, first: &Task<T>) -> Result<Subject> {
        let (OpenedParams { theta, trained, .. }, dimension) = (opened, first.dimension());
        let depths = if self.depths.is_empty() { trained.depth.as_slice() } else { &self.depths };
        let Some(&deepest) = depths.iter().max() else {
            return Err(Error::input(format!("give ⟦depth⟧: `{name}` has no depth of its own")));
        };
        let (model, contexts) = (theta.model().clone(), self.contexts_for(trained.context.clone()));
        let check = |context| {
            model.check_outputs_value()?;
            model.check_context(context)?;
            match self.sampling() {
                Some(sampling) => sampling.check(context).map(drop)?,
                None => first.check_count_tables(context)?,
            }
            theta.check_fit(dimension, deepest)
        };
        contexts.iter().try_for_each(check).map_err(|error| self.misfit(error, &name))?;
        let entries = 2 * model.layout().size(dimension).pow(2) * theta.depth().unwrap_or(1);
        let depths =
            schedule::runs(depths, first.states(), entries).into_iter().map(<[usize]>::to_vec).collect();
        Ok(Subject { name, model: Some(model), contexts, depths })
    }

    fn misfit(&self, error: Error, name: &str) -> Error {
        if error.kind() == ErrorKind::Input { error.at(format!("{name} on {}", self.tasks)) } else { error }
    }
}
