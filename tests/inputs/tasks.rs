//! MDPs, and tasks from NumPy and PRISM.

use std::fs;

use serde_json::{Value, json};

use crate::{CHAIN, Folder, fixture, leaves, rational};

/// Action 0 stays and action 1 switches.
const MDP: &str = r#"{"gamma": 0.5, "query": "uniform", "layout": "ass", "transitions": [[[1, 0], [0, 1]], [[0, 1], [1, 0]]], "rewards": [[1, 2], [3, 4]]}"#;
const RUIN: &str = "--gamma 1 --rewards @inputs/ruin.srew --json";

#[test]
fn an_npz_task_equals_its_json() {
    let folder = Folder::with("t.json", CHAIN);
    let shown = folder.json("tasks @inputs/chain.npz --json");
    assert_eq!(shown, folder.json("tasks t.json --query uniform --json"));
    assert_eq!((&shown["values"], &shown["stationary"]), (&json!(["18/7", "26/7"]), &json!(["1/3", "2/3"])));
    folder.refuses("tasks @inputs/log.npz", &["unknown array `P`", "transitions"]);
}

#[test]
fn flags_take_the_place_of_what_a_file_has() {
    let flags = "--gamma 1/3 --rewards -1,1/2 --features @inputs/features.npy --query state:1";
    let task = &Folder::with("t.json", CHAIN).json(&format!("tasks t.json {flags} --json"))["task"];
    let rest = json!([task["gamma"], task["rewards"], task["features"], task["query"]]);
    assert_eq!(rest, json!(["1/3", [-1, "1/2"], [[1], [2]], [0, 1]]));
    assert_eq!(Folder::new().json("tasks grid --gamma 1/3 --show 1 --json")["task"]["gamma"], "1/3");
    Folder::new().refuses("tasks grid --rewards 1,2,3", &["--rewards is for files"]);
}

#[test]
fn the_forest_of_pymdptoolbox_has_its_published_values() {
    let shown = Folder::new().json("tasks @inputs/forest.npz --gamma 0.9 --policy 0,0,0 --json");
    let values: Vec<f64> =
        leaves(&shown["values"]).into_iter().map(|value| rational(value).to_f64()).collect();
    approx::assert_abs_diff_eq!(values[..], [26.244, 29.484, 33.484][..], epsilon = 1e-12);
}

#[test]
fn a_policy_is_an_action_or_a_distribution_for_each_state() {
    let folder = Folder::with("m.json", MDP).and("r.json", "[[[1, 9], [9, 3]], [[9, 2], [4, 9]]]");
    let pure = folder.json("tasks m.json --policy 1,0 --json");
    assert_eq!(pure["values"], json!(["5", "6"]));
    assert_eq!(folder.json("tasks m.json --policy 1,0 --rewards r.json --json"), pure);
    let mixed = &folder.json("tasks m.json --policy 1/2,1/2;1,0 --json")["task"];
    assert_eq!(
        json!([mixed["transitions"], mixed["rewards"]]),
        json!([[["1/2", "1/2"], [0, 1]], [[1, 2], [0, 3]]])
    );
    folder.refuses("tasks m.json --policy 1,2", &["policy: state 1 has no such action"]);
    folder.refuses("tasks m.json --rewards 1,2,3", &["rewards: it is a list of 3", "2×2"]);
    folder
        .refuses("neu --params td --tasks m.json --depth 1 --query stationary", &["policy [0, 0]", "closed"]);
}

#[test]
fn the_policies_of_an_mdp_share_its_weight() {
    let under = |policy: &str| MDP.replacen('{', &format!(r#"{{"policy": [{policy}], "weight": 0.25, "#), 1);
    let policies = ["0, 0", "0, 1", "1, 0", "1, 1"].map(under).join(", ");
    let folder = Folder::with("all.json", format!("[{CHAIN}, {MDP}, {CHAIN}]"))
        .and("each.json", format!("[{CHAIN}, {policies}, {CHAIN}]"));
    for arith in ["exact", "f64"] {
        let neu = |file: &str| {
            folder.json(&format!("neu --params td --tasks {file} --depth 3 --arith {arith} --json"))
        };
        assert_eq!(neu("all.json"), neu("each.json"));
    }
}

#[test]
fn a_prism_chain_has_the_durations_of_a_fair_game() {
    let shown = Folder::new().json(&format!("tasks @inputs/ruin.tra {RUIN}"));
    assert_eq!((&shown["values"], &shown["stationary"]), (&json!(["0", "3", "4", "3", "0"]), &Value::Null));
    let certified = Folder::new().json(&format!("tasks @inputs/ruin.tra {RUIN} --arith certified"));
    let middle = &certified["values"][2];
    assert!(rational(&middle["lo"]) <= 4.into() && rational(&middle["hi"]) >= 4.into());
}

#[test]
fn a_prism_mdp_has_only_the_choices_of_each_state() {
    let line = "tasks @inputs/choice.tra --gamma 1 --rewards 1,1,0 --json";
    let found: Vec<_> =
        Folder::new().all(line).iter().map(|task| json!([task["policy"], task["values"][0]])).collect();
    assert_eq!(found, [json!([[0, 0, 0], "3"]), json!([[1, 0, 0], "2"])]);
    Folder::new().refuses(&format!("{line} --policy 0,1,0"), &["state 1 has no such action"]);
}

#[test]
fn a_bad_prism_file_is_refused_with_its_line() {
    let ruin = fs::read_to_string(fixture("inputs/ruin.tra")).unwrap();
    for (old, new, cause) in [
        ("4 4 1\n", "", "line 2: it promises 8 transitions, but 7 follow; the file looks truncated"),
        ("4 4 1", "4 5 1", "line 10: `5` is not one of the 5 states"),
        ("1 0 1/2", "1 0", "line 4: expected `source target probability [action]`"),
        ("1 0 1/2", "1 0 0,5", "line 4: `0,5` is not a number"),
        ("1 0 1/2", "1 0 -1/2", "line 4: a probability cannot be negative"),
        ("1 0 1/2", "1 0 3", "row 1 sums to"),
        ("5 8", "states 5", "line 2: expected `states transitions`"),
        ("5 8", "ctmc", "headed CTMC"),
        ("5 8", "ma", "headed MA"),
    ] {
        Folder::with("t.tra", ruin.replace(old, new))
            .refuses(&format!("tasks t.tra {RUIN}"), &["t.tra", cause]);
    }
    let folder = Folder::with("twice.srew", "5 2\n1 1\n1 2\n");
    folder.refuses("tasks @inputs/ruin.tra --gamma 1 --rewards twice.srew", &["twice.srew: line 3"]);
    folder.refuses("tasks @inputs/ruin.tra --gamma 1", &["--rewards"]);
    folder.refuses("tasks @inputs/ruin.tra --rewards @inputs/ruin.srew", &["--gamma"]);
    folder.refuses("tasks @inputs/ruin.srew", &["give the .tra file"]);
}
