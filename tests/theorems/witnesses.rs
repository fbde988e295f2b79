//! Witnesses are small, repeatable and replayable.

use ictd::{Assumption, Claim, Construction, Search, Verdict, Witness};

/// The assumptions that a theorem states but does not need.
const SPARE: [(&str, Assumption); 3] = [
    ("value-iteration", Assumption::Discounting),
    ("neu-exact-zero", Assumption::Discounting),
    ("td-fixed-point", Assumption::StationaryQuery),
];

#[test]
fn each_assumption_is_needed_or_known_to_be_spare() {
    let folder = tempfile::tempdir().unwrap();
    for claim in &Claim::all()[..13] {
        for &dropped in claim.assumptions() {
            let report = Search::new(claim).without(dropped).cases(400).run().unwrap();
            if SPARE.contains(&(claim.id(), dropped)) {
                assert_eq!(report.verdict(), Verdict::Holds, "{} without {dropped}", claim.id());
                continue;
            }
            let (witness, path) = (report.witness.unwrap(), folder.path().join("witness.json"));
            witness.write(&path).unwrap();
            assert_eq!(Witness::read(&path).unwrap(), witness);
            assert!(
                witness.refutes(claim).unwrap()
                    && witness.case().task.states() <= 2
                    && witness.case().depth <= 2,
                "{witness}"
            );
        }
    }
}

#[test]
fn any_seed_shrinks_to_the_witness_that_a_person_would_write() {
    for seed in 0..5 {
        let witness = Search::new(Claim::named("finite-depth-minimizer").unwrap())
            .seed(seed)
            .run()
            .unwrap()
            .witness
            .unwrap();
        assert_eq!(
            witness.to_string(),
            "J^TD = 5/2 > J^TD(0) = 0\nat L = 1, γ = 1/2, T = [[1]], r = [1]\nwith θ = θ^TD"
        );
    }
}

#[test]
fn a_seed_gives_the_same_witness_at_any_thread_count() {
    let search = Search::new(Claim::named("mc-fixed-point").unwrap()).seed(3);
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
    let claim = Claim::named("neu-td-vanishes").unwrap();
    let halved = "td:step=1/2".parse::<Construction>().unwrap().build(5, 1).unwrap();
    let witness = Search::new(claim).params(halved.clone()).run().unwrap().witness.unwrap();
    assert_eq!((&witness.case().params, witness.case().task.states()), (&halved, 5));
    assert!(witness.refutes(claim).unwrap());
}
