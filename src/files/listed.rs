//! Arrays that are given as a list of lines, each with a place and a number.

use std::collections::BTreeMap;

use super::array::{Array, Width, check_held};
use crate::error::Result;
use crate::number::Real;

/// An action, a state and a next state.
pub(super) type Place = [usize; 3];

/// The action×state×state array of these `lines`, with 0 wherever there is none.
///
/// Several lines may have the same place, as when two outcomes with different rewards lead to the same
/// state. The entry is then their sum, and the array's `repeats` keep them apart.
pub(super) fn array<T: Real>(actions: usize, states: usize, lines: Vec<(Place, T)>) -> Result<Array<T>> {
    Width::States.check(states)?;
    let count = actions.saturating_mul(states * states);
    check_held(count)?;
    let (mut entries, mut is_seen) = (vec![T::zero(); count], vec![false; count]);
    let mut repeats = BTreeMap::<Place, Vec<T>>::new();
    for (place @ [action, state, next], number) in lines {
        let entry = (action * states + state) * states + next;
        if std::mem::replace(&mut is_seen[entry], true) {
            repeats.entry(place).or_insert_with(|| vec![entries[entry].clone()]).push(number.clone());
        }
        entries[entry] += number;
    }
    Ok(Array { repeats, is_listed: true, ..Array::new(vec![actions, states, states], entries) })
}
