//! `ictd explain`: the algorithm that given parameters run.
//!
//! ```
//! use ictd::commands::explain::Request;
//!
//! let outcome = Request::new("td:step=1/2,scale=3").run(&Default::default())?;
//! assert_eq!(outcome.layers[0].algorithm.as_ref().map(|named| named.theorem), Some("td"));
//! # Ok::<(), ictd::Error>(())
//! ```

mod fit;
mod naming;
mod outcome;
#[cfg(test)]
mod tests;

use fit::Fit;
pub use outcome::{Comparison, ExplainedLayers, NamedAlgorithm, Outcome};
use serde::Deserialize;

use super::spec::OpenedParams;
use super::{ParamsSpec, TasksSpec, neu};
use crate::control::Control;
use crate::error::{Error, Result};
use crate::files::Trained;
use crate::model::{Layer, Model, Params};
use crate::number::Rational;
use crate::task::{Context, Tasks};
use crate::train::Redundancy;

/// The size of a construction that neither it nor any task gives. The formulas do not depend on it.
const DIMENSION: usize = 2;

/// Parameters to explain.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Request {
    /// The parameters.
    #[serde(skip)]
    pub params: ParamsSpec,
    /// Tasks on which to compare the MSVE of the parameters with that of their fit.
    #[serde(skip)]
    pub tasks: Option<TasksSpec>,
    /// The layers for the MSVE; by default those that the file records.
    pub depth: Option<usize>,
    /// The context for the MSVE; by default the one that the file records, or else `model`.
    pub context: Option<Context>,
    /// Estimates the MSVE from this many trajectories for each task.
    pub samples: Option<usize>,
    /// A fitted part is dropped if it is at most this share of the largest multiple of I in its matrix.
    pub tolerance: Rational,
}

/// The heads of one layer: as they were fitted, and as those of the algorithm that they are close to.
struct Forms {
    fitted: Vec<Layer>,
    named: Option<Layer>,
}

impl Default for Request {
    fn default() -> Self {
        Self {
            params: "td".into(),
            tasks: None,
            depth: None,
            context: None,
            samples: None,
            tolerance: Rational::new(1, 10),
        }
    }
}

impl Request {
    /// The formulas of `params`, with no tasks.
    pub fn new(params: impl Into<ParamsSpec>) -> Self {
        Self { params: params.into(), ..Self::default() }
    }

    /// Fits and names each layer, and evaluates the fit on the tasks.
    pub fn run(&self, control: &Control) -> Result<Outcome> {
        if !(Rational::from(0)..Rational::from(1)).contains(&self.tolerance) {
            return Err(Error::input(format!(
                "⟦tolerance⟧ is {}; give a share from 0 to below 1",
                self.tolerance
            )));
        }
        if self.tasks.is_none() && (self.depth.is_some() || self.context.is_some() || self.samples.is_some())
        {
            return Err(Error::input("⟦depth⟧, ⟦context⟧ and ⟦samples⟧ are for the MSVE; give ⟦tasks⟧"));
        }
        let OpenedParams { mut theta, trained, .. } = self.params.open::<Rational>(control)?;
        let tasks = self.tasks.as_ref().map(|spec| spec.open::<Rational>(&control.silent())).transpose()?;
        let mut dimension = theta.dimension().unwrap_or(DIMENSION);
        if let Some(first) = tasks.as_ref().map(|tasks| tasks.task(0)).transpose()? {
            (dimension, theta) = (first.dimension(), theta.with_discount(first.discount()));
        }
        let depth = self.depth.or(trained.depth);
        let params = theta.fitted(dimension, depth.unwrap_or(1)).map_err(|error| error.at(&self.params))?;
        let context = self.context.clone().or(trained.context.clone()).unwrap_or_default();
        let measure = |params: &Params, control: &Control| {
            let depth =
                depth.ok_or_else(|| Error::input("give ⟦depth⟧: these parameters have none of their own"))?;
            let mut request = neu::Request::new(params.clone(), self.tasks.clone().expect("there are tasks"));
            (request.depths, request.contexts, request.samples) =
                (vec![depth], vec![context.clone()], self.samples);
            Ok::<_, Error>(request.run(control)?.rows.remove(0).msve)
        };
        // This comes first, as it refuses tasks that do not fit or are too many.
        let given = tasks.as_ref().map(|_| measure(&params, control)).transpose()?;

        let redundancy = redundancy(tasks.as_deref(), &trained, dimension, control)?;
        let (mut layers, mut forms) = (Vec::<ExplainedLayers>::new(), Vec::<Forms>::new());
        let count = params.depth().unwrap_or(1);
        for layer in 0..count {
            control.step("layers", layer, count)?;
            if let (Some(last), true) =
                (layers.last_mut(), layer > 0 && params.heads(layer) == params.heads(layer - 1))
            {
                last.count += 1;
                continue;
            }
            let (explained, own) =
                self.layer(params.model(), params.heads(layer), redundancy.as_ref(), control)?;
            layers.push(ExplainedLayers { first: layer, ..explained });
            forms.push(own);
        }

        let remade = |heads: &dyn Fn(&Forms) -> Option<Vec<Layer>>| {
            let each =
                layers.iter().zip(&forms).flat_map(|(layers, forms)| (0..layers.count).map(|_| heads(forms)));
            let all = each.collect::<Option<Vec<_>>>().map(|all| all.concat());
            all.map(|all| Params::of_model(params.model().clone(), all, params.depth().is_none())).transpose()
        };
        let fitted = remade(&|forms| Some(forms.fitted.clone()))?.expect("every layer has a fit");
        let named = remade(&|forms| forms.named.clone().map(|layer| vec![layer]))?;
        let comparison = given.zip(depth).map(|(given, depth)| {
            let quiet = control.silent();
            let named = named.map(|named| measure(&named, &quiet)).transpose()?;
            Ok::<_, Error>(Comparison {
                depth,
                context: context.clone(),
                given,
                fitted: measure(&fitted, &quiet)?,
                named,
            })
        });
        Ok(Outcome { is_looped: params.depth().is_none(), msve: comparison.transpose()?, layers, fitted })
    }

    /// Explains one layer exactly if it has a short exact form, and otherwise through a fit.
    fn layer(
        &self,
        model: &Model,
        heads: &[Layer],
        redundancy: Option<&Redundancy>,
        control: &Control,
    ) -> Result<(ExplainedLayers, Forms)> {
        let mut heads = fit::normalised(model, heads);
        if let Some((algorithm, formulas)) = naming::exactly(model, &heads, control)? {
            let explained = ExplainedLayers::exact(formulas, Some(algorithm));
            return Ok((
                explained,
                Forms { named: heads.first().cloned().filter(|_| heads.len() == 1), fitted: heads },
            ));
        }
        let mut fit = Fit::of(model, &heads)?;
        let is_exact = fit.is_short() && fit.heads()? == heads;
        let reduced =
            redundancy.filter(|_| !is_exact).map(|own| without(own, model, &heads)).transpose()?.flatten();
        if let Some(reduced) = &reduced {
            heads.clone_from(reduced);
            fit = Fit::of(model, &heads)?;
        }
        let simplified = fit.simplified(&self.tolerance)?;
        let lost = simplified.lost(&heads)?;
        let mut named = if is_exact { naming::nearly(&fit, &0.into(), control)? } else { None };
        if named.is_none() && lost.iter().all(|share| *share <= naming::MOST_LOST) {
            named = naming::nearly(&simplified, &self.tolerance, control)?;
        }
        let (shown, lost) = if is_exact { (fit, None) } else { (simplified, Some(lost)) };
        let (algorithm, named) = named
            .map(|(algorithm, layer)| {
                (NamedAlgorithm { is_exact: is_exact && heads == [layer.clone()], ..algorithm }, layer)
            })
            .unzip();
        let explained = ExplainedLayers::exact(shown.formulas(control)?, algorithm);
        Ok((
            ExplainedLayers { lost, has_redundancy: reduced.is_some(), ..explained },
            Forms { fitted: shown.heads()?, named },
        ))
    }
}

/// The redundancy of the tasks, or else that of the features on which the parameters were trained.
fn redundancy(
    tasks: Option<&dyn Tasks>,
    trained: &Trained,
    dimension: usize,
    control: &Control,
) -> Result<Option<Redundancy>> {
    let Some(tasks) = tasks else {
        let discount = trained.gamma.filter(|_| trained.features.as_deref() == Some("one-hot"));
        return Ok(discount.map(|discount| Redundancy::one_hot(dimension, discount)));
    };
    let task = |index| tasks.task(index).map(|task| task.map(Rational::to_f64));
    let mut shared = Redundancy::of([&task(0)?]);
    for index in 1..tasks.count() {
        let Some(so_far) = shared else { break };
        control.check()?;
        shared = so_far.shared_with([&task(index)?]);
    }
    Ok(shared)
}

/// The heads with the redundancy taken out, if it applies to them.
fn without(redundancy: &Redundancy, model: &Model, heads: &[Layer]) -> Result<Option<Vec<Layer>>> {
    let floats = Params::of_model(model.clone(), heads.to_vec(), true)?.map(Rational::to_f64);
    let reduced = redundancy.taken_out(&floats).filter(|own| own.entries().all(|entry| entry.is_finite()));
    let exact = |entry: &f64| Rational::try_from(*entry).expect("the entries are finite");
    Ok(reduced.map(|reduced| reduced.map(exact).layers().to_vec()))
}
