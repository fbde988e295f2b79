//! The closed classes of a chain: the sets of states that it never leaves.

use nalgebra::DMatrix;

use super::Task;
use crate::error::{Error, Result};
use crate::number::Ring;

/// The closed communicating classes, each in increasing order.
pub(super) fn closed_classes<T: Ring>(transitions: &DMatrix<T>) -> Vec<Vec<usize>> {
    let states = transitions.nrows();
    let mut reaches: Vec<bool> =
        (0..states * states).map(|at| !transitions[(at / states, at % states)].is_zero()).collect();
    let mut onward = vec![false; states];
    for via in 0..states {
        onward.copy_from_slice(&reaches[via * states..][..states]);
        for row in reaches.chunks_exact_mut(states).filter(|row| row[via]) {
            row.iter_mut().zip(&onward).for_each(|(reached, onward)| *reached |= onward);
        }
    }
    // A class is listed at its least state: all that it reaches is no less, and leads back to it.
    let reached = |from: usize| {
        reaches[from * states..][..states]
            .iter()
            .enumerate()
            .filter_map(|(to, &reached)| reached.then_some(to))
    };
    let leads = |from: usize| reached(from).all(|to| to >= from && reaches[to * states + from]);
    (0..states).filter(|&state| leads(state)).map(|state| reached(state).collect()).collect()
}

impl<T: Ring> Task<T> {
    /// The closed classes of the chain.
    pub(crate) fn closed_classes(&self) -> Vec<Vec<usize>> {
        closed_classes(&self.transitions)
    }

    /// The states that carry the stationary distribution, if it is unique.
    pub(super) fn only_closed_class(&self) -> Result<Vec<usize>> {
        <[Vec<usize>; 1]>::try_from(self.closed_classes()).map(|[class]| class).map_err(|classes| {
            let listed: Vec<String> = classes.iter().take(6).map(|class| format!("{class:?}")).collect();
            Error::input(format!(
                "the chain has {} closed classes ({}{}), so no unique stationary distribution; set `query` to \"uniform\" or a vector",
                classes.len(),
                listed.join(", "),
                if classes.len() > listed.len() { ", …" } else { "" },
            ))
        })
    }

    /// Checks that the query distribution is defined. Gives the absorbing state on which a
    /// stationary query sits, if it does: that state alone is then ever asked about.
    pub(crate) fn check_query(&self) -> Result<Option<usize>> {
        if self.query.is_some() {
            return Ok(None);
        }
        let class = self.only_closed_class()?;
        Ok((class.len() == 1 && self.states() > 1).then(|| class[0]))
    }
}
