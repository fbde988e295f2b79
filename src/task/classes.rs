//! The closed classes of a chain: the sets of states that it never leaves.

use nalgebra::DMatrix;

use crate::number::Ring;

/// The closed communicating classes, each in increasing order.
pub(super) fn closed_classes<T: Ring>(transitions: &DMatrix<T>) -> Vec<Vec<usize>> {
    let (states, words) = (transitions.nrows(), transitions.nrows().div_ceil(64));
    // With a constant for the words, the loops over them fall away.
    if words == 1 { by_closure(transitions, states, 1) } else { by_closure(transitions, states, words) }
}

/// Warshall's closure, with a row of so many `words` of bits for the states that each state reaches.
#[inline(always)]
fn by_closure<T: Ring>(transitions: &DMatrix<T>, states: usize, words: usize) -> Vec<Vec<usize>> {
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
    let mut classes = Vec::new();
    for from in 0..states {
        let reached = (0..states).filter(|&to| reaches(&bits, from, to));
        if reached.clone().all(|to| to >= from && reaches(&bits, to, from)) {
            let mut class = Vec::with_capacity(states - from);
            class.extend(reached);
            classes.push(class);
        }
    }
    classes
}
