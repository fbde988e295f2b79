//! The distribution of a trajectory's transition counts.
//!
//! The Transformer sees a context only through Σ weight·xxᵀ, so the order of the transitions does
//! not matter. There are polynomially many count tables where there are exponentially many paths.

use std::collections::BTreeMap;

use super::outcome::Onward;
use super::{Context, Transition};
use crate::error::{Error, Result};
use crate::limits;
use crate::number::Ring;

/// Each transition that occurs with its count, in increasing order.
pub(super) type Table = Vec<(Transition, u16)>;

/// Every table that a walk of the length of `context` can have, with its probability.
pub(super) fn count_tables<T: Ring>(
    start: &[T],
    context: &Context,
    onward: &Onward<'_, T>,
) -> Result<BTreeMap<Table, T>> {
    let length = context.length().unwrap_or(0);
    let starts = start.iter().enumerate().filter(|(_, probability)| !probability.is_zero());
    let mut walks: BTreeMap<(Table, usize), T> =
        starts.map(|(state, probability)| ((Table::new(), state), probability.clone())).collect();
    let mut sizes = vec![walks.len()];
    for time in 0..length {
        let mut longer = BTreeMap::new();
        for ((table, state), probability) in &walks {
            for (step, chance) in onward(time, *state) {
                let mut key = (table.clone(), step.to());
                count(&mut key.0, *step);
                longer.entry(key).or_insert_with(T::zero).add_times(probability, chance);
            }
            if longer.len() > limits::COUNT_TABLES {
                return Err(too_many(context));
            }
        }
        walks = longer;
        sizes.push(walks.len());
        if projected(&sizes, length) > limits::COUNT_TABLES {
            return Err(too_many(context));
        }
    }
    let mut tables = BTreeMap::new();
    for ((table, _), probability) in walks {
        *tables.entry(table).or_insert_with(T::zero) += probability;
    }
    Ok(tables)
}

/// The table of one walk.
pub(super) fn table_of(walk: &[Transition]) -> Table {
    let mut table = Table::new();
    walk.iter().for_each(|&step| count(&mut table, step));
    table
}

/// Adds one transition to `table`.
fn count(table: &mut Table, step: Transition) {
    match table.binary_search_by_key(&step, |&(step, _)| step) {
        Ok(found) => table[found].1 += 1,
        Err(place) => table.insert(place, (step, 1)),
    }
}

/// The number of walks after `length` steps if it goes on growing by as much a step as over the
/// second half so far. Growth can stop, as in an episodic chain, so the first cheap steps are not
/// extrapolated.
fn projected(sizes: &[usize], length: usize) -> usize {
    let done = sizes.len() - 1;
    let (now, half) = (sizes[done], done / 2);
    if sizes.iter().sum::<usize>() < limits::COUNT_TABLES / 2 || done < 4 {
        now
    } else {
        now + now.saturating_sub(sizes[half]) * (length - done) / (done - half)
    }
}

fn too_many(context: &Context) -> Error {
    let (limit, remedy) = (limits::COUNT_TABLES, context.remedy());
    let name = if let Context::Path(_) = context { "the path".into() } else { context.to_string() };
    Error::limit(format!("{name} grows past the limit of {limit} count tables a task; {remedy}"))
}
