//! The key `steps`: a table with a row for each thing that can happen, in place of `transitions` and `rewards`.

use crate::error::{Error, Result};
use crate::files::array::Array;
use crate::files::listed::{self, Place};
use crate::number::Real;

/// The transitions and the rewards that the `table` lists.
pub(super) fn read<T: Real>(table: Array<T>) -> Result<[Array<T>; 2]> {
    let [(1..), width @ (4 | 5)] = table.shape[..] else {
        return Err(table.misshapen(
            "rows of [state, next state, probability, reward], or for an MDP [state, action, next state, probability, reward]",
        ));
    };
    let (mut probabilities, mut rewards) = (Vec::new(), Vec::new());
    let (mut actions, mut states) = (1, 1);
    for (index, row) in table.entries.chunks(width).enumerate() {
        let place @ [action, state, next] = place(row).map_err(|error| error.at(format!("row {index}")))?;
        (actions, states) = (actions.max(action + 1), states.max(state.max(next) + 1));
        probabilities.push((place, row[width - 2].clone()));
        rewards.push((place, row[width - 1].clone()));
    }
    let mut transitions = listed::array(actions, states, probabilities)?;
    transitions.epsilon = table.epsilon;
    if width == 4 {
        transitions.shape.remove(0);
    }
    Ok([transitions, listed::array(actions, states, rewards)?])
}

fn place<T: Real>(row: &[T]) -> Result<Place> {
    let index = |number: &T| {
        let index = number.nearest_float() as u32;
        (T::whole(index.into()) == *number)
            .then_some(index as usize)
            .ok_or_else(|| Error::input(format!("{number} is no state or action; number them from 0")))
    };
    if row[row.len() - 2] < T::zero() {
        return Err(Error::input("a probability cannot be negative"));
    }
    match row {
        [state, action, next, _, _] => Ok([index(action)?, index(state)?, index(next)?]),
        _ => Ok([0, index(&row[0])?, index(&row[1])?]),
    }
}
