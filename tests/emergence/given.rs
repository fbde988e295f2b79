//! Training from a given start, and on given tasks.

use approx::{assert_abs_diff_eq, assert_relative_eq};
use serde_json::Value;

use crate::{Scratch, TINY, number};

const TWO_TASKS: &str = r#"{"tasks": [
    {"gamma": 0.5, "transitions": [[0, 1], [1, 0]], "rewards": [1, 0], "weight": 3},
    {"gamma": 0.9, "transitions": [[0.5, 0.5], [1, 0]], "rewards": [0, -1]}
]}"#;

fn stored(scratch: &Scratch, name: &str) -> Value {
    serde_json::from_str(&scratch.read(name)).unwrap()
}

#[test]
fn an_expected_step_on_given_tasks_is_the_update_of_neu() {
    let scratch = Scratch::new();
    scratch.write("tasks.json", TWO_TASKS);
    let setting = "--tasks tasks.json --depth 2 --free all --activation tanh --loss lambda:1/2";
    let step = "--update expected --optimizer sgd --learning-rate 1 --weight-decay 0 --task-count 1";
    let line = format!("train --preset model --init td {setting} {step} --out run");
    assert!(scratch.ok(&line).contains("No task is held out"));
    let neu = scratch.json(&format!("neu --params td {setting} --arith f64"));
    let (params, start) =
        (stored(&scratch, "run/seed-0.json"), &stored(&scratch, "run/logs/seed-0.json")["checkpoints"][0]);
    for (key, row, column, td) in [("P", 4, 4, 1.0), ("P", 4, 1, 0.0), ("Q", 0, 0, -1.0), ("Q", 4, 1, 0.0)] {
        let expected = td + number(&neu["update"][key][row][column]);
        assert_relative_eq!(number(&params[key][row][column]), expected, max_relative = 1e-12);
    }
    for key in ["neu", "msve"] {
        assert_relative_eq!(number(&start[key]), number(&neu[key]), max_relative = 1e-12);
    }
}

#[test]
fn training_ends_at_the_certified_equilibrium() {
    let scratch = Scratch::new();
    let certified = scratch.json("equilibrium --tasks boyan:states=2,count=4 --depth 2");
    assert_eq!(certified["verdict"], "stable");
    let flow = "--update expected --optimizer sgd --learning-rate 0.05 --weight-decay 0 --task-count 3000 --checkpoints 1";
    scratch.ok(&format!(
        "train --preset model --init td --init-noise 0.001 --tasks boyan:states=2,count=4,closed --depth 2 {flow} --out run"
    ));
    let params = stored(&scratch, "run/seed-0.json");
    for (row, column) in (0..16).map(|index| (index / 4, index % 4)) {
        let block = &certified["blocks"][row / 2 * 2 + column / 2];
        let expected =
            if row % 2 == column % 2 { block["lo"].as_str().unwrap().parse().unwrap() } else { 0.0 };
        assert_abs_diff_eq!(
            number(&params["Q"][row][column]) * number(&params["P"][4][4]),
            expected,
            epsilon = 1e-4
        );
    }
}

#[test]
fn a_snapshot_is_where_a_shorter_run_ends_and_where_another_can_start() {
    let scratch = Scratch::new();
    let model = "--activation relu --per-layer";
    scratch.ok(&format!("{TINY} {model} --out long"));
    scratch.ok(&format!("{} {model} --out short", TINY.replace("count 40", "count 20")));
    let neu = |params: &str| {
        scratch.json(&format!("neu --params {params} --tasks boyan:states=2,count=2 --arith f64"))["update"]
            .clone()
    };
    assert_eq!(neu("long/snapshots/seed-0.npz --snapshot 1"), neu("short/seed-0.json"));
    assert_eq!(neu("long/seed-0.json --snapshot -1"), neu("long/seed-0.json"));
    scratch.ok(&format!("{TINY} --init long/seed-0.json --snapshot 1 --out on"));
    assert_eq!(neu("on/seed-0.json --snapshot 0"), neu("short/seed-0.json"));
}

#[test]
fn noise_is_on_the_free_entries_and_differs_by_seed() {
    let scratch = Scratch::new();
    scratch.ok(&format!("{TINY} --init td --init-noise 0.01 --learning-rate 1e-12 --seeds 2 --out run"));
    let [first, second] = ["run/seed-0.json", "run/seed-1.json"].map(|name| stored(&scratch, name));
    let moved = (number(&first["Q"][0][0]) + 1.0).abs();
    assert!(
        (1e-6..0.05).contains(&moved)
            && first["Q"][0][0] != second["Q"][0][0]
            && number(&first["P"][0][0]) == 0.0
    );
}

#[test]
fn a_run_does_not_go_on_with_changed_inputs_nor_remove_its_own() {
    let scratch = Scratch::new();
    scratch.write("tasks.json", TWO_TASKS);
    let run = "train --preset model --depth 2 --task-count 10 --tasks tasks.json --held-out-tasks boyan:states=2,count=2 --out run";
    assert!(scratch.ok(run).contains("Held-out MSVE"));
    scratch.ok(&format!("{run} --seeds 2"));
    scratch.refuses(&format!("{run} --init run/seed-0.json --overwrite"), "an input of this run");
    scratch.write("tasks.json", &TWO_TASKS.replace("[0, -1]", "[0, -2]"));
    scratch.refuses(run, "the numbers in its tasks");
}

#[test]
fn episodic_tasks_get_a_window_that_does_not_stay_in_the_last_state() {
    let scratch = Scratch::new();
    let run = "train --preset trajectory --tasks episodic:count=2 --task-count 2 --held-out 2";
    assert!(scratch.remarks(&format!("{run} --out default")).contains("`--window fixed`"));
    assert!(!scratch.remarks(&format!("{run} --window fixed --out fixed")).contains("`--window fixed`"));
    assert_eq!(scratch.read("default/seed-0.json"), scratch.read("fixed/seed-0.json"));
    scratch.refuses(&format!("{run} --window sliding --out sliding"), "`--window fixed`");
    scratch.ok(&format!("{} --out recurrent", run.replace("episodic", "boyan")));
    assert_eq!(stored(&scratch, "recurrent/settings.json")["settings"]["window"], "sliding");
}

#[test]
fn a_runs_own_depth_and_context_are_the_defaults_for_its_seeds() {
    let scratch = Scratch::new();
    scratch.ok(&format!("{TINY} --context trajectory:inf --out run"));
    let setting = |flags: &str| {
        let found = scratch.json(&format!("inspect run/seed-0.json --tasks boyan:states=2,count=2 {flags}"));
        format!("{} {}", found["comparison"]["depth"], found["comparison"]["context"].as_str().unwrap())
    };
    assert_eq!([setting(""), setting("--depth 3 --context model")], ["2 trajectory:inf", "3 model"]);

    let ends = "--towards run/seed-0.json --tasks boyan:states=2,count=2 --depth 2 --points 2 --out plot.svg";
    scratch.ok(&format!("plot line {ends}"));
    assert!(scratch.read("plot.svg").contains("trajectory:inf context"));
    scratch.ok(&format!("{TINY} --out other"));
    scratch.refuses(&format!("plot plane {ends} --towards other/seed-0.json"), "give --context");
}

#[test]
fn held_out_tasks_keep_their_own_rewards_and_share_the_discount() {
    let scratch = Scratch::new();
    scratch.write("chain.csv", "0,1\n1,0\n");
    scratch.write("own.json", r#"{"gamma": 0.9, "transitions": [[0, 1], [1, 0]], "rewards": [1, 1]}"#);
    for (out, tasks) in [("a", "--tasks chain.csv --rewards 100,0"), ("b", "--states 2")] {
        let run = format!(
            "train --preset model --depth 2 --task-count 2 {tasks} --gamma 0.5 --held-out-tasks own.json"
        );
        // Both values are 1/(1 − γ).
        assert!(scratch.ok(&format!("{run} --out {out}")).contains("MSVE is 4 at θ = 0"), "{tasks}");
    }
}

#[test]
fn a_seed_is_inspected_with_its_snapshots_unless_it_was_replaced() {
    let scratch = Scratch::new();
    scratch.ok(&format!("{TINY} --out run"));
    let snapshots = || {
        let inspection = scratch.json("inspect run/seed-0.json --tasks boyan:states=2,count=2 --depth 2");
        inspection["comparison"]["snapshots"].as_array().unwrap().len()
    };
    assert_eq!(snapshots(), 3);
    scratch.ok("construct td:d=2 --out run/seed-0.json");
    assert_eq!(snapshots(), 0);
}
