//! The theorems of the constructions, and the wrong ones that are one change away from them.

use nalgebra::DMatrix;

use crate::control::Control;
use crate::model::Construction;
use crate::number::{Number, Rational};
use crate::prove::algebra::{Facts, Unknown};
use crate::prove::evaluate::{Array, Sizes, Values};
use crate::prove::induction::Induction;
use crate::prove::refute::refute;
use crate::prove::witness::layer_params;
use crate::prove::{Entry, Input, ProofVerdict, Theorem, Unary};
use crate::testing::{q, rows};

#[test]
fn every_construction_has_a_proved_theorem() {
    assert!(Construction::NAMES.iter().all(|name| Theorem::built_in_names().any(|own| own == *name)));
    for name in Theorem::built_in_names().chain(["td-lambda:lambda=0", "td-lambda:lambda=1"]) {
        let proof = Theorem::built_in(name).unwrap().prove(&Control::default()).unwrap();
        assert_eq!(proof.verdict(), ProofVerdict::Proved, "{proof}");
    }
}

#[test]
fn each_theorem_is_about_the_matrices_of_its_construction() {
    let (discount, preconditioner) = (q("9/10"), rows("1 2; 3 5"));
    let array = |lengths: Vec<usize>, entries: &[Rational]| Array {
        lengths,
        entries: entries.iter().cloned().map(Number::from).collect(),
    };
    let leaves = [
        (Unknown::Input(Input::Gamma), array(vec![], &[discount])),
        (Unknown::Parameter("alpha".into()), array(vec![], &[q("1/3")])),
        (Unknown::Parameter("beta".into()), array(vec![], &[q("1/7")])),
        (Unknown::Parameter("C".into()), array(vec![2, 2], preconditioner.transpose().as_slice())),
    ];
    let values = Values { sizes: Sizes { dimension: 2, length: 1 }, leaves: leaves.into() };
    for name in Construction::NAMES {
        let build = |settings: &str| format!("{name}:{settings}").parse::<Construction>().unwrap();
        let built = match name {
            "sarsa" => build("step=1/3").build(2, 1),
            "actor-critic" => build("step=1/3,actor-step=1/7").build(2, 1),
            "softmax-td" => build("step=1/3,gamma=9/10").build(2, 1),
            _ => {
                build("").with_preconditioners(std::slice::from_ref::<DMatrix<Rational>>(&preconditioner), 1)
            }
        };
        let stated = layer_params(&Theorem::built_in(name).unwrap(), &values).unwrap();
        assert_eq!(stated.map(|entry| entry.exact().unwrap().clone()), built.unwrap(), "{name}");
    }
}

/// Each way to change one block of a matrix: its sign, its transpose, leaving it out, moving it to an empty place
/// in its row or column, and putting I in any empty place.
fn changes(theorem: &Theorem, entries: &[Entry]) -> Vec<Vec<Entry>> {
    let blocks = theorem.model.layout().blocks();
    let height = |name: &str| theorem.model.layout().block(name).unwrap().rows;
    let places = blocks
        .iter()
        .flat_map(|row| blocks.iter().map(move |column| (row.name.clone(), column.name.clone())));
    let empty: Vec<_> = places
        .filter(|(row, column)| !entries.iter().any(|own| own.row == *row && own.column == *column))
        .collect();
    let mut changed = Vec::new();
    for (index, entry) in entries.iter().enumerate() {
        let with = |new: &[Entry]| [&entries[..index], new, &entries[index + 1..]].concat();
        changed.extend([
            with(&[]),
            with(&[Entry { value: entry.value.unary(Unary::Negate).unwrap(), ..entry.clone() }]),
        ]);
        if entry.value.shape().len() == 2 {
            changed.push(with(&[Entry { value: entry.value.transpose().unwrap(), ..entry.clone() }]));
        }
        for (row, column) in empty.iter().cloned() {
            if (row == entry.row || column == entry.column)
                && [height(&row), height(&column)] == [height(&entry.row), height(&entry.column)]
            {
                changed.push(with(&[Entry { row, column, ..entry.clone() }]));
            }
        }
    }
    let square = empty.into_iter().filter(|(row, column)| height(row) == height(column));
    changed.extend(square.map(|(row, column)| [entries, &[Entry { row, column, value: 1.into() }]].concat()));
    changed
}

fn mutants(theorem: &Theorem) -> Vec<Theorem> {
    let mut mutants = Vec::new();
    for (index, head) in theorem.heads.iter().enumerate() {
        for (is_p, entries) in [(true, &head.p), (false, &head.q)] {
            for entries in changes(theorem, entries) {
                let mut mutant = theorem.clone();
                *(if is_p { &mut mutant.heads[index].p } else { &mut mutant.heads[index].q }) = entries;
                mutants.push(mutant);
            }
        }
    }
    mutants
}

#[test]
fn a_changed_block_is_proved_only_if_it_has_no_effect() {
    let (mut changed, mut harmless) = (0, 0);
    for name in Theorem::built_in_names() {
        for mutant in mutants(&Theorem::built_in(name).unwrap()) {
            changed += 1;
            if mutant.holds_with(Facts::All).unwrap() {
                harmless += 1;
                let case =
                    crate::prove::refute::draw(&mutant, Sizes { dimension: 2, length: 3 }, 3, 5).unwrap();
                assert_eq!(case.first_mismatch(&mutant), Ok(None), "{name}: {:?}", mutant.heads);
            }
        }
    }
    println!("{changed} changes, of which {harmless} have no effect");
    assert!(changed > 300 && harmless < changed / 3);
}

#[test]
fn every_wrong_sign_is_refuted_by_a_witness_that_replays() {
    let control = Control::default();
    for name in Theorem::built_in_names() {
        let theorem = Theorem::built_in(name).unwrap();
        for (head, matrices) in theorem.heads.iter().enumerate() {
            for index in 0..matrices.p.len() + matrices.q.len() {
                let mut mutant = theorem.clone();
                let own = &mut mutant.heads[head];
                let entry = own.p.iter_mut().chain(&mut own.q).nth(index).unwrap();
                entry.value = entry.value.unary(Unary::Negate).unwrap();
                let induction = Induction::new(&mutant, Facts::All, &control).unwrap();
                let witness = refute(&mutant, &induction, &control)
                    .unwrap()
                    .unwrap_or_else(|| panic!("{name}, {head}, {index}"));
                assert_eq!(witness.replay().unwrap().as_ref(), Some(witness.mismatch()));
                assert!(witness.dimension() == 1 && witness.length() <= 2, "{name}: {witness}");
            }
        }
    }
}
