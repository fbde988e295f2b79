//! Tasks against their defining equations, and families against known counts.

use std::collections::{BTreeMap, BTreeSet};

use num_traits::Zero;
use proptest::prelude::*;

use super::*;
use crate::number::{Rational, Ring, sum};
use crate::testing::{chain, config, numbers, q, rows, task};
use crate::{DMatrix, ErrorKind};

fn members(spec: &str) -> Vec<Task> {
    let family: Family = spec.parse().unwrap();
    (0..Tasks::<Rational>::count(&family)).map(|index| family.task(index).unwrap()).collect()
}

/// The least description of a task over all relabellings of its states.
fn class_of(task: &Task) -> Vec<Rational> {
    let relabelled = |order: &Vec<usize>| {
        let transitions =
            order.iter().flat_map(|&from| order.iter().map(move |&to| task.transitions[(from, to)].clone()));
        transitions.chain(order.iter().map(|&state| task.rewards[state].clone())).collect()
    };
    grid::permutations(task.states()).iter().map(relabelled).min().unwrap()
}

#[test]
fn the_next_features_are_the_product_however_near_to_one_hot_the_features_are() {
    let task = members("dense:states=2,count=1").remove(0);
    let near = [[1, 0, 0, 1], [1, 0, 0, 2], [1, 1, 0, 1], [1, 0, 1, 1], [0, 1, 1, 0]];
    let square = near.map(|entries| DMatrix::from_row_slice(2, 2, &entries.map(Rational::from)));
    for features in square.into_iter().chain([DMatrix::identity(2, 1), DMatrix::identity(2, 3)]) {
        let task = task.clone().with_features(features.clone()).unwrap();
        assert_eq!(task.is_one_hot(), features == DMatrix::identity(2, 2));
        let expected = task.discounted_transitions() * features;
        assert_eq!(task.solve().unwrap().next_features, expected);
    }
}

proptest! {
    #![proptest_config(config(100))]

    #[test]
    fn values_and_stationary_distributions_solve_their_equations(task in task(5, 1)) {
        let column = |entries: Vec<Rational>| DMatrix::from_vec(task.states(), 1, entries);
        let values = column(task.values());
        prop_assert_eq!(&task.rewards + &task.transitions * &values * task.discount.clone(), values);
        let classes = task.closed_classes();
        let stationary = column(task.stationary_on(&classes));
        prop_assert_eq!(&(task.transitions.transpose() * &stationary), &stationary);
        prop_assert_eq!(sum(&stationary), q("1"));
        prop_assert!((0..task.states()).all(|state| stationary[state].is_zero() != classes.concat().contains(&state)));
        prop_assert_eq!(task.stationary().ok(), (classes.len() == 1).then(|| stationary.as_slice().to_vec()));
    }

    #[test]
    fn count_tables_are_the_paths_grouped(task in task(3, 1), length in 1..=4usize) {
        let (solved, context) = (task.solve().unwrap(), Context::Trajectory(length));
        let grouped = |contexts: Vec<(Rational, Columns<Rational>)>| {
            let mut by_gram = BTreeMap::<Vec<Rational>, Rational>::new();
            for (probability, columns) in contexts {
                *by_gram.entry((columns.weighted() * columns.entries.transpose()).as_slice().to_vec()).or_insert(q("0")) += probability;
            }
            by_gram
        };
        let tables = solved.outcomes(&context).unwrap().iter().map(|outcome| (outcome.probability.clone(), solved.columns(outcome).unwrap())).collect();
        prop_assert_eq!(grouped(tables), grouped(solved.ordered_outcomes(&context).unwrap().iter().map(|outcome| (outcome.probability.clone(), solved.batch(outcome).unwrap().columns())).collect()));
    }
}

#[test]
fn the_grid_has_the_known_numbers_of_tasks_and_classes() {
    for (states, resolution, tasks, classes) in
        [(2, 2, 81, 45), (2, 3, 144, 78), (3, 1, 729, 138), (3, 2, 5832, 1032), (3, 3, 27000, 4600)]
    {
        let size = |switch: &str| {
            format!("grid:states={states},q={resolution}{switch}").parse::<Family>().unwrap().size()
        };
        assert_eq!((size(""), size(",classes")), (tasks, classes));
    }
}

#[test]
fn the_grid_lists_each_task_once_and_each_class_once() {
    for spec in ["grid:states=2,q=3", "grid:states=3,q=1"] {
        let (whole, leaders) = (members(spec), members(&format!("{spec},classes")));
        assert_eq!(whole.iter().map(|task| format!("{task:?}")).collect::<BTreeSet<_>>().len(), whole.len());
        let classes: BTreeSet<_> = leaders.iter().map(class_of).collect();
        assert_eq!((classes.len(), &classes), (leaders.len(), &whole.iter().map(class_of).collect()));
        assert_eq!(
            whole.iter().flat_map(|task| task.rewards()).collect::<BTreeSet<_>>(),
            numbers("-1 0 1").iter().collect()
        );
    }
}

#[test]
fn the_mdp_grid_counts_every_policy_of_every_mdp() {
    let mut counts = BTreeMap::new();
    members("mdp-grid").iter().for_each(|task| *counts.entry(format!("{task:?}")).or_insert(0) += 1);
    assert_eq!(counts, members("grid:states=2,q=1").iter().map(|task| (format!("{task:?}"), 144)).collect());
    let grid = Grid::new(3, 1, 2).unwrap();
    assert_eq!(
        grid.task(grid.size() - 1, q("1/2")).unwrap(),
        chain("1/2", "0 0 1; 0 0 1; 0 0 1", "-1 -1 -1")
    );
    // The MDP whose second action in the first state has reward 0, under its four policies.
    assert_eq!(
        members("mdp-grid")[144..148].iter().map(|task| task.rewards().to_vec()).collect::<Vec<_>>(),
        ["1 1", "0 1", "1 1", "0 1"].map(numbers)
    );
}

#[test]
fn a_policy_mixes_the_steps_of_its_actions() {
    let mdp = DecisionProcess::new(q("1/2"), vec![rows("1 0; 0 1"), rows("0 1; 1 0")], rows("1 2; 3 4"));
    let mixed = mdp.under(&rows("1/4 3/4; 1 0")).unwrap();
    assert_eq!((mixed.transitions(), mixed.rewards()), (&rows("1/4 3/4; 0 1"), &numbers("7/4 3")[..]));
    assert_eq!(mixed.steps(0), [step("1/4", 0, "1"), step("3/4", 1, "2")]);
    assert_eq!(mdp.taking(&mdp.policy(2)).unwrap(), chain("1/2", "1 0; 1 0", "1 4"));
}

fn step(probability: &str, next: usize, reward: &str) -> Step {
    Step { probability: q(probability), next, reward: q(reward) }
}

#[test]
fn steps_that_always_pay_the_same_are_a_plain_task() {
    let steps = vec![step("1/4", 0, "2"), step("0", 0, "7"), step("3/4", 0, "2")];
    assert_eq!(Task::from_steps(q("1/2"), vec![steps]).unwrap(), chain("1/2", "1", "2"));
    for wrong in
        [vec![step("1", 1, "0")], vec![step("1/2", 0, "0")], vec![step("2", 0, "0"), step("-1", 0, "0")]]
    {
        assert!(Task::from_steps(q("1/2"), vec![wrong]).is_err());
    }
}

#[test]
fn every_context_but_the_model_holds_the_reward_of_the_step() {
    let noisy = vec![step("1/2", 0, "4"), step("1/8", 1, "8"), step("3/8", 1, "0")];
    let task = Task::from_steps(q("1/2"), vec![noisy, vec![step("1/2", 0, "1"), step("1/2", 0, "3")]]);
    let solved = task.unwrap().with_query(numbers("1 0")).unwrap().solve().unwrap();
    let listed = |context: &str| {
        let outcomes = solved.ordered_outcomes(&context.parse()?)?;
        let row = |outcome: &Outcome<Rational>| {
            let rewards = solved.batch(outcome).unwrap().rewards;
            format!(
                "{}: {}",
                outcome.probability,
                rewards.iter().map(|r| format!("{r} ")).collect::<String>()
            )
        };
        crate::Result::<String>::Ok(outcomes.iter().map(row).collect::<String>())
    };
    assert_eq!(listed("model").unwrap(), "1: 3 2 ");
    assert_eq!(listed("trajectory:1").unwrap(), "1/2: 4 3/8: 0 1/8: 8 ");
    assert_eq!(listed("trajectory:inf").unwrap(), "1: 4 0 8 ");
    assert_eq!(listed("path:0,0,1").unwrap(), "3/4: 4 0 1/4: 4 8 ");
    assert!(listed("path:1,1").unwrap_err().to_string().contains("depends on the step"));
}

#[test]
fn random_families_have_their_shapes() {
    let support = |spec: &str| {
        members(spec)
            .iter()
            .map(|task| task.transitions.map(|p| Rational::from(i64::from(!p.is_zero()))))
            .collect::<Vec<_>>()
    };
    assert_eq!(support("boyan:states=4,count=50"), vec![rows("0 1 1 0; 0 0 1 1; 0 0 0 1; 1 1 1 1"); 50]);
    assert_eq!(support("dense:states=2,count=50"), vec![rows("1 1; 1 1"); 50]);
    assert_eq!(
        support("episodic:states=4,gamma=1,count=50"),
        vec![rows("0 1 1 1; 0 0 1 1; 0 0 0 1; 0 0 0 1"); 50]
    );
    for (spec, rewarded) in [("episodic:states=3", [true, true, false]), ("dense:states=3", [true; 3])] {
        assert_eq!(
            [0, 1, 2].map(|state| members(spec).iter().any(|task| !task.rewards[state].is_zero())),
            rewarded
        );
    }
    let rewards: Vec<Rational> = members("boyan").iter().flat_map(|task| task.rewards().to_vec()).collect();
    let (least, most) = (rewards.iter().min().unwrap(), rewards.iter().max().unwrap());
    assert!(q("-1") < *least && *least < q("-0.9") && q("0.9") < *most && *most < q("1"));
    assert_ne!(members("boyan:count=1,seed=1"), members("boyan:count=1"));
}

/// A seed names its tasks for good: users cite families by their settings.
#[test]
fn a_seed_gives_the_same_tasks_in_every_release() {
    let task = &members("boyan:states=3,count=2,seed=7,d=1")[1];
    assert_eq!(
        format!("{:?} {:?} {:?}", task.transitions.as_slice(), task.rewards(), task.features.as_slice()),
        "[0, 0, 3/200, 491/500, 0, 567/1000, 9/500, 1, 209/500] [-883/1000, 191/1000, 21/500] [379/1000, 971/1000, 57/125]"
    );
    assert_eq!(
        format!("{:?}", members("grid:states=2,features=orthogonal")[3].features.as_slice()),
        "[-3/5, -4/5, 4/5, -3/5]"
    );
}

#[test]
fn families_take_features_queries_and_discounts() {
    let rotated = members("dense:states=3,count=9,features=orthogonal,gamma=1/3");
    assert!(
        rotated.iter().all(|task| task.features.transpose() * task.features() == DMatrix::identity(3, 3)
            && *task.discount() == q("1/3"))
    );
    assert!(rotated.iter().all(|task| task.query() == task.stationary()));
    assert!(
        members("dense:states=3,d=2,count=2,query=uniform")
            .iter()
            .all(|task| task.dimension() == 2 && task.query().unwrap() == numbers("1/3 1/3 1/3"))
    );
    assert_eq!(
        [members("grid:states=1"), members("boyan:count=1")].map(|tasks| tasks[0].discount().clone()),
        [q("1/2"), q("9/10")]
    );
    assert_eq!(members("grid:states=1,gamma=0").len(), 3);
    for bad in [
        "gird",
        "grid:q=0",
        "grid:gamma=1",
        "boyan:gamma=1",
        "boyan:gamma=-1",
        "episodic:gamma=2",
        "boyan:q=2",
        "dense:d=2,features=one-hot",
        "mdp-grid:classes",
    ] {
        assert_eq!(bad.parse::<Family>().unwrap_err().kind(), ErrorKind::Input, "{bad}");
    }
    for huge in [
        "grid:states=5,q=3",
        "grid:states=2,q=10540",
        "grid:states=4,q=4,classes",
        "mdp-grid:states=3,q=2,actions=3",
        "mdp-grid:actions=5",
        "boyan:states=1001",
    ] {
        assert_eq!(huge.parse::<Family>().unwrap_err().kind(), ErrorKind::Limit, "{huge}");
    }
    assert_eq!("grid:states=2,q=10539".parse::<Family>().unwrap().size(), 999_824_400);
}

#[test]
fn undiscounted_values_are_the_reward_to_come() {
    let walk = chain("1", "1 0 0 0; 1/2 0 1/2 0; 0 1/2 0 1/2; 0 0 0 1", "0 0 1/2 0");
    assert_eq!(walk.values(), numbers("0 1/3 2/3 0"));
    assert!(walk.query().unwrap_err().to_string().contains("2 closed classes ([0], [3])"));
    assert!(
        Task::new(q("1"), rows("0 1; 1 0"), numbers("0 1")).unwrap_err().to_string().contains("states [1]")
    );
}

#[test]
fn a_query_on_an_absorbing_state_is_noticed() {
    let absorbed = chain("1/2", "0 1; 0 1", "1 0");
    assert_eq!(
        [
            absorbed.clone(),
            absorbed.with_uniform_query(),
            chain("1/2", "1", "1"),
            chain("1/2", "0 1; 1 0", "1 0")
        ]
        .map(|task| task.check_query().unwrap()),
        [Some(1), None, None, None]
    );
}

#[test]
fn malformed_tasks_are_refused() {
    let new = |discount: &str, transitions: &str, rewards: &str| {
        Task::new(q(discount), rows(transitions), numbers(rewards))
    };
    let good = || new("1/2", "0 1; 1 0", "1 0").unwrap();
    let refused = [
        new("1/2", "1 0", "1"),
        new("1/2", "1", "1 1"),
        new("-1/9", "1", "0"),
        new("10/9", "1", "0"),
        new("0", "2 -1; 0 1", "0 0"),
        new("0", "0.9999999", "0"),
        good().with_features(rows("1")),
        good().with_query(numbers("1")),
        good().with_query(numbers("1 1")),
        good().with_weight(q("-1")),
    ];
    assert!(refused.iter().all(Result::is_err));
}

#[test]
fn contexts_are_read_and_bounded() {
    for text in ["model", "trajectory:3", "trajectory:inf", "path:0,2,1"] {
        assert_eq!(text.parse::<Context>().unwrap().to_string(), text);
    }
    assert!(
        ["mode", "trajectory:0", "trajectory:10001", "path:1", "trajectory"]
            .iter()
            .all(|text| text.parse::<Context>().is_err())
    );
    let solved = chain("1/2", "1/2 1/2; 1/2 1/2", "3 5").solve().unwrap();
    let path = solved.columns(&solved.outcomes(&Context::Path(vec![0, 1, 1])).unwrap()[0]).unwrap();
    assert_eq!(path, Columns { entries: rows("1 0; 0 1; 0 0; 1/2 1/2; 3 5"), weights: rows("1/2; 1/2") });
    assert!(solved.outcomes(&Context::Path(vec![0, 2])).is_err());
    assert_eq!(solved.outcomes(&Context::Trajectory(10_000)).err().unwrap().kind(), ErrorKind::Limit);
    let tables = solved.outcomes(&Context::Trajectory(40)).unwrap();
    assert_eq!(tables.iter().fold(q("0"), |total, table| total.plus(&table.probability)), q("1"));
}

#[test]
fn signed_permutations_are_all_there() {
    let images: BTreeSet<Vec<Rational>> =
        signed_permutations(&rows("1 2 3")).iter().map(|image| image.as_slice().to_vec()).collect();
    assert_eq!(images.len(), 48);
    assert!(images.iter().all(|image| image.iter().map(Rational::abs).collect::<BTreeSet<_>>()
        == numbers("1 2 3").into_iter().collect()));
    assert_eq!(cayley(2, |_, _| q("1/2")), rows("3/5 -4/5; 4/5 3/5"));
}

#[test]
fn closed_classes_are_found_among_more_states_than_a_word_has_bits() {
    // Each state steps by 3 round a ring of 129, which makes three rings. The first leaks into the
    // second, and state 129 leads to all.
    let transitions = DMatrix::from_fn(130, 130, |from, to| match (from, to) {
        (129, _) | (66, 127) => 1.0,
        _ => f64::from(to == (from + 3) % 129),
    });
    let ring = |first: usize| (first..129).step_by(3).collect::<Vec<_>>();
    assert_eq!(classes::closed_classes(&transitions), [ring(1), ring(2)]);
}

#[test]
fn a_family_solves_for_its_query_only_where_that_is_not_the_default() {
    for task in members("grid:states=2,q=1,query=stationary") {
        let classes = task.closed_classes();
        assert_eq!(task.query.is_some(), classes.len() > 1 || classes[0].len() == 1);
        assert_eq!(task.query().unwrap(), task.stationary_on(&classes));
    }
}
