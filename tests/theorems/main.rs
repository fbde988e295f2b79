//! The claims as executable theorems, through the public library alone. `src/strategies/theorems.rs` has
//! them as property tests.

mod can_fail;
mod own_claims;
mod searching;
mod witnesses;

use ictd::claim::Proposition;
use ictd::{Check, Family, Search, Verdict};

fn named(id: &str) -> Proposition {
    Proposition::named(id).unwrap()
}

/// A theorem holds on every class of a grid and on the cases that `search` draws.
fn holds(id: &str) {
    let claim = named(id);
    let query = if id == "on-policy-contraction" { "stationary" } else { "uniform" };
    let grid: Family = format!("grid:states=2,q=2,gamma=1/2,classes,query={query}").parse().unwrap();
    let on_the_grid = Check::of(claim.clone()).tasks(&grid).run().unwrap();
    let drawn = Search::of(claim).cases(if id.contains("softmax") { 40 } else { 100 }).run().unwrap();
    let expected = match id {
        "forward-softmax-td" => [Verdict::Agrees; 2],
        // One-hot features are too short for a state to attend mostly to itself.
        "softmax-td-contracts" => [Verdict::Inconclusive, Verdict::Holds],
        _ => [Verdict::Holds; 2],
    };
    for (report, expected) in [on_the_grid, drawn].into_iter().zip(expected) {
        assert_eq!(report.verdict(), expected, "{report:?}");
        assert!(report.cases >= 20, "only {} cases met the assumptions", report.cases);
    }
}

/// A false reading has a witness on the grids and one among the random cases, and both replay.
fn is_refuted(id: &str) {
    let claim = named(id);
    for report in [Check::of(claim.clone()).run().unwrap(), Search::of(claim.clone()).run().unwrap()] {
        let witness = report.witness.unwrap();
        assert!(
            witness.refutes_proposition(&claim).unwrap() && witness.case().task.states() <= 2,
            "{witness}"
        );
    }
}

macro_rules! claims {
    ($($check:ident: $($name:ident)*;)*) => {
        $($(#[test]
        fn $name() {
            $check(&stringify!($name).replace('_', "-"));
        })*)*

        #[test]
        fn every_claim_has_a_test() {
            let ids: Vec<String> = Proposition::all().iter().map(|claim| claim.id().replace('-', "_")).collect();
            assert_eq!(ids, [$($(stringify!($name)),*),*]);
        }
    };
}

claims! {
    holds:
        forward_td forward_one_layer forward_residual_gradient forward_td_lambda forward_average_reward
        forward_sarsa forward_actor_critic forward_softmax_td softmax_td_contracts value_iteration
        neu_td_vanishes neu_mc_vanishes neu_lambda_vanishes neu_exact_zero global_minimizer td_fixed_point
        scale_invariance balance invariant_set block_invariant_set states_invariant_set on_policy_contraction;
    is_refuted:
        finite_depth_minimizer zero_neu_is_accurate neu_decreases_with_depth mc_fixed_point deep_invariant_set;
}
