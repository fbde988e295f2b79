//! `neu` and `inspect` of a PyTorch or JAX model. The library chooses the contexts and judges the results.
//! This file only packs the prompts into batches for `ictd._network.Runner`.

use std::ops::Range;
use std::sync::Arc;

use ictd::claim::Batch;
use ictd::commands::inspect::{Prediction, Shown};
use ictd::internal::{Call, OwnModel, WeightedContext};
use ictd::{DMatrix, Error, ErrorKind, Result};
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::commands::{neu, training};
use crate::options::Options;
use crate::reply::Reply;
use crate::session::{Caller, Session};

/// The prompts of a batch, unless the user chooses.
const BATCH_SIZE: usize = 512;
/// Attention takes memory as the square of the context's length, so a longer context gets smaller batches.
const LENGTH_OF_A_FULL_BATCH: usize = 64;

/// A context, and a row of features for each query.
type Asked<'a> = (&'a Batch<f64>, &'a DMatrix<f64>);

/// Some queries of the context with this place in a list.
type Part = (usize, Range<usize>);

/// A batch, as `ictd._network.Packed` describes it.
#[derive(IntoPyObject)]
struct Packed((usize, usize), Option<usize>, Vec<u8>, Vec<usize>, Vec<u8>);

struct Network {
    runner: Arc<Py<PyAny>>,
    caller: Caller,
    name: String,
    batch_size: Option<usize>,
}

impl Network {
    fn new(options: &Options<'_>, session: &Session<'_, '_>) -> PyResult<Self> {
        let runner: Bound<'_, PyAny> = options.get("params")?;
        Ok(Self {
            name: runner.getattr("name")?.extract()?,
            batch_size: runner.getattr("batch_size")?.extract()?,
            runner: Arc::new(runner.unbind()),
            caller: session.caller().clone(),
        })
    }

    /// The floats that a method of the runner gives.
    fn ask(
        &self,
        method: &'static str,
        argument: impl for<'py> IntoPyObject<'py> + Send + 'static,
    ) -> Result<Vec<f64>> {
        let runner = self.runner.clone();
        let floats: Vec<f64> = self.caller.ask(move |py| {
            let answer = runner.bind(py).call_method1(method, (argument,))?;
            let (floats, _) = answer.cast::<PyBytes>()?.as_bytes().as_chunks();
            Ok(floats.iter().copied().map(f64::from_ne_bytes).collect())
        })?;
        if floats.iter().all(|float| float.is_finite()) {
            return Ok(floats);
        }
        Err(Error::new(ErrorKind::Overflow, "the model's outputs or gradients are not finite"))
    }

    /// The batches of the `contexts`. The contexts of a batch have one shape, and each is whole if it can be.
    fn batches(&self, contexts: &[Asked<'_>]) -> Vec<Vec<Part>> {
        let shape = |place: usize| contexts[place].0.features.shape();
        let mut places: Vec<usize> = (0..contexts.len()).collect();
        places.sort_by_key(|&place| shape(place));
        let (mut batches, mut room) = (Vec::<Vec<Part>>::new(), 0);
        for place in places {
            let length = shape(place).1.max(LENGTH_OF_A_FULL_BATCH);
            let default = (BATCH_SIZE * LENGTH_OF_A_FULL_BATCH.pow(2) / length.pow(2)).max(1);
            let (size, queries) = (self.batch_size.unwrap_or(default), contexts[place].1.nrows());
            match batches.last_mut() {
                Some(batch) if shape(batch[0].0) == shape(place) && queries <= room => {
                    batch.push((place, 0..queries));
                    room -= queries;
                }
                _ => {
                    let firsts = (0..queries).step_by(size);
                    batches.extend(firsts.map(|first| vec![(place, first..queries.min(first + size))]));
                    room = size.saturating_sub(queries);
                }
            }
        }
        batches
    }

    /// The sums of the squared value errors and of the updates.
    fn passes(&self, call: &Call<'_, f64>, depth: Option<usize>) -> Result<(f64, Vec<f64>)> {
        let transitions: Vec<_> = call.contexts.iter().map(WeightedContext::batch).collect::<Result<_>>()?;
        let queries = call.contexts.iter().map(|shown| shown.task().features());
        let contexts: Vec<Asked<'_>> = transitions.iter().zip(queries).collect();
        let batches = self.batches(&contexts);

        // A target needs the outputs at all states, so a context that is split has an extra forward pass.
        let mut outputs = vec![Vec::new(); contexts.len()];
        let is_split = |batch: &[Part]| batch[0].1.len() < contexts[batch[0].0].1.nrows();
        for batch in batches.iter().filter(|batch| is_split(batch)) {
            outputs[batch[0].0].extend(self.ask("outputs", packed(&contexts, batch, depth))?);
        }

        let (mut squared_error, mut update) = (0.0, Vec::new());
        for batch in &batches {
            let mut found = self.ask("forward", packed(&contexts, batch, depth))?.into_iter();
            let mut factors = Vec::new();
            for (place, queries) in batch {
                if !is_split(batch) {
                    outputs[*place].extend(found.by_ref().take(queries.len()));
                }
                let (error, own) = call.contexts[*place].errors(&outputs[*place]);
                squared_error += if queries.start == 0 { error } else { 0.0 };
                factors.extend_from_slice(&own[queries.clone()]);
            }
            let gradient = self.ask("backward", bytes(&factors))?;
            update.resize(gradient.len(), 0.0);
            update.iter_mut().zip(gradient).for_each(|(sum, term)| *sum += term);
        }
        Ok((squared_error, update))
    }

    /// The outputs, and their gradients in the features of their queries.
    fn predictions(&self, shown: &[Shown<'_>], depth: Option<usize>) -> Result<Vec<Prediction>> {
        let contexts: Vec<Asked<'_>> = shown.iter().map(|shown| (&shown.context, shown.queries)).collect();
        let empty =
            |(_, queries): &Asked<'_>| Prediction { outputs: Vec::new(), slopes: queries.map(|_| 0.0) };
        let mut predictions: Vec<Prediction> = contexts.iter().map(empty).collect();
        for batch in self.batches(&contexts) {
            let found = self.ask("outputs_and_slopes", packed(&contexts, &batch, depth))?;
            let rows = found.chunks(1 + contexts[batch[0].0].1.ncols());
            let queries =
                batch.into_iter().flat_map(|(place, queries)| queries.map(move |query| (place, query)));
            for ((place, query), row) in queries.zip(rows) {
                predictions[place].outputs.push(row[0]);
                predictions[place].slopes.row_mut(query).copy_from_slice(&row[1..]);
            }
        }
        Ok(predictions)
    }
}

fn packed(contexts: &[Asked<'_>], batch: &[Part], depth: Option<usize>) -> Packed {
    let (mut floats, mut counts, mut rows) = (Vec::new(), Vec::new(), Vec::new());
    for (place, asked) in batch {
        let (context, queries) = contexts[*place];
        for part in [&context.features, &context.next, &context.rewards, &context.weights] {
            floats.extend_from_slice(part.as_slice());
        }
        floats.push(context.discount);
        counts.push(asked.len());
        rows.extend_from_slice(queries.rows_range(asked.clone()).transpose().as_slice());
    }
    Packed(contexts[batch[0].0].0.features.shape(), depth, bytes(&floats), counts, bytes(&rows))
}

fn bytes(floats: &[f64]) -> Vec<u8> {
    floats.iter().flat_map(|float| float.to_ne_bytes()).collect()
}

#[pyfunction]
fn network_neu(monitor: &Bound<'_, PyAny>, options: Options<'_>) -> PyResult<Reply> {
    let (request, session) = (neu::request(&options)?, Session::new(monitor));
    let network = Network::new(&options, &session)?;
    session.run(move |control| {
        let has_depth = !request.depths.is_empty();
        let passes = &mut |call: Call<'_, f64>| network.passes(&call, has_depth.then_some(call.depth));
        let batch = network.batch_size.unwrap_or(BATCH_SIZE);
        let mut model = OwnModel { name: &network.name, needs_order: true, batch, passes };
        Ok(neu::reply(request.run_in_floats(&mut model, control)?))
    })
}

#[pyfunction]
fn network_inspect(monitor: &Bound<'_, PyAny>, options: Options<'_>) -> PyResult<Reply> {
    let (request, session) = (training::inspect_request(&options)?, Session::new(monitor));
    let network = Network::new(&options, &session)?;
    session.run(move |control| {
        let predict = &mut |shown: &[Shown<'_>]| network.predictions(shown, request.depth);
        Ok(training::inspection(request.run_on(&network.name, predict, control)?))
    })
}

/// Adds what this file defines to the native module.
pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(network_neu, module)?)?;
    module.add_function(wrap_pyfunction!(network_inspect, module)?)
}
