//! Witnesses are small, repeatable and replayable.

use ictd::claim::Proposition;
use ictd::{Assumption, Construction, Search, Verdict, Witness};

use crate::named;

/// The assumptions that a theorem does without, but that can be dropped by name.
const UNNEEDED: [(&str, Assumption); 3] = [
    ("value-iteration", Assumption::Discounting),
    ("neu-exact-zero", Assumption::Discounting),
    ("td-fixed-point", Assumption::StationaryQuery),
];

#[test]
fn each_assumption_is_needed_and_its_witness_is_small_but_not_degenerate() {
    let folder = tempfile::tempdir().unwrap();
    for claim in Proposition::all().into_iter().take(22) {
        for &dropped in claim.assumptions() {
            let report = Search::of(claim.clone()).without(dropped).cases(400).run().unwrap();
            let witness = report.witness.unwrap_or_else(|| panic!("{} without {dropped}", claim.id()));
            let path = folder.path().join("witness.json");
            witness.write(&path).unwrap();
            assert_eq!(Witness::read(&path).unwrap(), witness);
            let (task, zero) = (&witness.case().task, 0.into());
            assert!(
                *task.discount() != zero && task.rewards().iter().any(|reward| *reward != zero),
                "{witness}"
            );
            assert!(
                witness.refutes_proposition(&claim).unwrap()
                    && task.states() <= 2
                    && witness.case().depth <= 16,
                "{witness}"
            );
        }
    }
}

#[test]
fn an_unneeded_assumption_is_not_made_but_can_be_dropped() {
    for (id, unneeded) in UNNEEDED {
        let claim = named(id);
        let report = Search::of(claim.clone()).without(unneeded).cases(400).run().unwrap();
        assert!(report.verdict() == Verdict::Holds && !claim.assumptions().contains(&unneeded), "{id}");
    }
}

#[test]
fn any_seed_shrinks_to_the_witness_that_a_person_would_write() {
    for seed in 0..5 {
        let witness = Search::of(named("finite-depth-minimizer")).seed(seed).run().unwrap().witness.unwrap();
        assert_eq!(
            witness.to_string(),
            "J^TD = 5/2 > J^TD(0) = 0\nat L = 1, γ = 1/2, T = [[1]], r = [1]\nwith θ = θ^TD"
        );
    }
}

#[test]
fn a_seed_gives_the_same_witness_at_any_thread_count() {
    let search = Search::of(named("mc-fixed-point")).seed(3);
    let on = |threads: usize| {
        let report = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap()
            .install(|| search.run().unwrap());
        (report.tried, report.cases, report.witness.unwrap())
    };
    assert_eq!(on(1), on(4));
}

#[test]
fn a_search_finds_the_task_that_breaks_given_parameters() {
    let claim = named("neu-td-vanishes");
    let halved = "td:step=1/2".parse::<Construction>().unwrap().build(5, 1).unwrap();
    let witness = Search::of(claim.clone()).params(halved.clone()).run().unwrap().witness.unwrap();
    assert_eq!((&witness.case().params, witness.case().task.states()), (&halved, 5));
    assert!(witness.refutes_proposition(&claim).unwrap());
}
