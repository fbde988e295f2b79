//! The tasks that `check` goes through when the user gives none.

use super::trial::Trial;
use crate::claim::{Assumption, Depths};
use crate::error::Result;
use crate::task::Family;

/// For every claim, smallest first, so that the first witness is a small one.
const EVERY_CLAIM: [&str; 10] = [
    "grid:states=1,q=1,gamma=1/2,classes",
    "grid:states=2,q=2,gamma=1/2,classes",
    "grid:states=2,q=2,gamma=0,classes",
    "grid:states=2,q=2,gamma=9/10,classes",
    "grid:states=2,q=3,gamma=1/3,classes,features=orthogonal",
    "grid:states=3,q=1,gamma=1/4,classes,features=orthogonal,query=stationary",
    "grid:states=3,q=2,gamma=1/2,classes",
    "dense:states=3,gamma=1/2,count=16,features=orthogonal",
    "episodic:states=4,gamma=1/2,count=16",
    "boyan:states=5,gamma=1/2,count=8",
];

/// For the claims in the standard setting, which leaves nothing to draw, and so needs more tasks.
const STANDARD: [&str; 1] = ["grid:states=3,q=2,gamma=1/4,classes"];

const THOROUGH_EVERY_CLAIM: [&str; 3] = [
    "grid:states=3,q=3,gamma=1/2,classes",
    "grid:states=4,q=1,gamma=1/2,classes",
    "grid:states=4,q=2,gamma=1/4,classes",
];
const THOROUGH_STANDARD: [&str; 1] = ["mdp-grid:states=2,q=1,actions=2,gamma=1/3"];

/// For the claims about control, in place of all the others: every small MDP under every
/// deterministic policy.
const CONTROL: [&str; 2] =
    ["mdp-grid:states=1,q=1,actions=3,gamma=9/10", "mdp-grid:states=2,q=1,actions=2,gamma=1/2"];
const THOROUGH_CONTROL: [&str; 1] = ["mdp-grid:states=2,q=2,actions=2,gamma=1/3"];

/// The families for `trial`, each with its name.
pub(super) fn families(trial: &Trial, thorough: bool) -> Result<Vec<(String, Family)>> {
    let scope = trial.claim.scope;
    let is_standard =
        trial.keeps(Assumption::UnitStep) && scope.depths != Depths::Shallow && !scope.is_costly;
    let is_control = scope.is_about_pairs();
    let lists: [(bool, &[&str]); 6] = [
        (!is_control, &EVERY_CLAIM),
        (is_standard, &STANDARD),
        (is_control, &CONTROL),
        (thorough && !is_control, &THOROUGH_EVERY_CLAIM),
        (thorough && is_standard, &THOROUGH_STANDARD),
        (thorough && is_control, &THOROUGH_CONTROL),
    ];
    let names =
        lists.iter().filter(|(used, _)| *used).flat_map(|(_, list)| list.iter().map(|&name| name.into()));
    // The user's parameters fix d, and with orthogonal features that fixes the number of states.
    let forced = trial.forced_states();
    let of_that_size = forced.into_iter().flat_map(|states| {
        ["episodic", "boyan", "dense"].map(|kind| format!("{kind}:states={states},gamma=1/2,count=8,seed=1"))
    });
    let parsed = names.chain(of_that_size).map(|name: String| name.parse().map(|family| (name, family)));
    let mut families: Vec<(String, Family)> = parsed.collect::<Result<_>>()?;
    families.retain(|(_, family)| {
        let states = family.states();
        forced.is_none_or(|forced| states == forced)
            && scope.sizes.states.is_none_or(|span| span.contains(states))
    });
    Ok(families)
}
