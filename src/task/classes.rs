//! The closed classes of a chain: the sets of states that it never leaves.

use nalgebra::DMatrix;

use super::Task;
use crate::error::{Error, Result};
use crate::number::Ring;

/// The closed communicating classes, each in increasing order.
pub(super) fn closed_classes<T: Ring>(transitions: &DMatrix<T>) -> Vec<Vec<usize>> {
    // Warshall's closure, with a row of bits for the states that each state reaches.
    let (states, words) = (transitions.nrows(), transitions.nrows().div_ceil(64));
    let mut bits = vec![0u64; states * words];
    for (to, column) in transitions.as_slice().chunks_exact(states).enumerate() {
        for (row, step) in bits.chunks_exact_mut(words).zip(column) {
            row[to / 64] |= u64::from(!step.is_zero()) << (to % 64);
        }
    }
    let reaches = |bits: &[u64], from: usize, to: usize| bits[from * words + to / 64] >> (to % 64) & 1 == 1;
    for via in 0..states {
        for from in 0..states {
            if reaches(&bits, from, via) {
                (0..words).for_each(|word| bits[from * words + word] |= bits[via * words + word]);
            }
        }
    }
    // A class is listed at its least state: all that it reaches is no less, and leads back to it.
    let reached = |from: usize| (0..states).filter(|&to| reaches(&bits, from, to)).collect::<Vec<usize>>();
    let leads = |from: usize| {
        (0..states).all(|to| !reaches(&bits, from, to) || (to >= from && reaches(&bits, to, from)))
    };
    (0..states).filter(|&state| leads(state)).map(reached).collect()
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
