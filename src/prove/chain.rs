//! Reads sums over the features as products of matrices and vectors, so that Σ_ab u_a·C_ab·v_b is printed as uᵀCv.

use super::notation::Notation;
use super::term::Index;

/// A vector or a matrix in a term, with its one or two indices over the features.
pub struct Link {
    pub written: String,
    pub indices: Vec<Index>,
    /// Of two ways to write a number, such as uᵀv and vᵀu, the one that starts with the lower rank is taken.
    pub rank: usize,
}

/// The product of some links.
pub struct Chains {
    /// The parts that are numbers, such as `uᵀ C v` or `tr(C)`.
    pub numbers: Vec<String>,
    /// The part that is a vector or a matrix, if the term is one.
    pub array: Option<String>,
}

/// Links from left to right, each with whether it is transposed.
type Chain = Vec<(Link, bool)>;

/// Whether matrix products can express a product of factors with these indices, as an array with the `free` ones.
pub fn can_chain(factors: &[Vec<Index>], free: &[Index]) -> bool {
    let all = [&factors.concat(), free].concat();
    let has_two_ends = |index: &Index| all.iter().filter(|own| *own == index).count() <= 2;
    free.len() <= 2 && factors.iter().all(|indices| indices.len() <= 2) && all.iter().all(has_two_ends)
}

/// The product of the `links` as an array with the `free` indices, where [`can_chain`] allows it.
pub fn chains(notation: &Notation, mut links: Vec<Link>, free: &[Index]) -> Chains {
    // An index joins two things: two links, or a link and the edge of the array. One that is short of a partner is
    // summed or repeated, which is a product with the vector of ones.
    let all: Vec<Index> =
        links.iter().flat_map(|link| link.indices.clone()).chain(free.iter().copied()).collect();
    for index in all.iter().filter(|index| all.iter().filter(|own| own == index).count() == 1) {
        let written = notation.pick("𝟙", r"\mathbf{1}").into();
        links.push(Link { written, indices: vec![*index], rank: usize::MAX });
    }
    let write = |chain: &Chain| {
        let link = |(link, is_transposed): &(Link, bool)| {
            if *is_transposed { notation.transposed(&link.written) } else { link.written.clone() }
        };
        chain.iter().map(link).collect::<Vec<_>>().join(" ")
    };
    let array = free.split_first().map(|(row, column)| {
        let mut chain = follow(&mut links, *row);
        chain.extend(column.iter().flat_map(|column| transposed(follow(&mut links, *column))));
        write(&chain)
    });
    let mut numbers = Vec::new();
    while let Some(position) = links.iter().position(|link| link.indices.len() == 1) {
        let first = links.remove(position);
        let rest = follow(&mut links, first.indices[0]);
        let chain: Chain = [(first, true)].into_iter().chain(rest).collect();
        let matrices = &chain[1..chain.len() - 1];
        let turned = matrices.iter().filter(|(_, is_transposed)| *is_transposed).count();
        let is_better_turned =
            (matrices.len() - turned, chain[chain.len() - 1].0.rank) < (turned, chain[0].0.rank);
        numbers.push(write(&if is_better_turned { transposed(chain) } else { chain }));
    }
    while let Some(start) = links.first().map(|link| link.indices[0]) {
        let cycle = write(&follow(&mut links, start));
        numbers.push(format!("{}({cycle})", notation.pick("tr", r"\operatorname{tr}")));
    }
    Chains { numbers, array }
}

/// Takes out the links that lead on from `index`, up to a vector or for as long as there are any.
fn follow(links: &mut Vec<Link>, mut index: Index) -> Chain {
    let mut chain = Chain::new();
    while let Some(position) = links.iter().position(|link| link.indices.contains(&index)) {
        let link = links.remove(position);
        let is_transposed = link.indices[0] != index;
        let next = link.indices.get(usize::from(!is_transposed)).copied();
        chain.push((link, is_transposed));
        let Some(next) = next else { break };
        index = next;
    }
    chain
}

fn transposed(chain: Chain) -> Chain {
    chain.into_iter().rev().map(|(link, is_transposed)| (link, !is_transposed)).collect()
}
