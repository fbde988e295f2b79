//! What training finds, and how it is reported.

use approx::assert_relative_eq;
use serde_json::{Value, json};

use crate::{Scratch, TINY, number};

#[test]
fn theta_td_emerges_under_both_losses() {
    let scratch = Scratch::new();
    for loss in ["td", "mc"] {
        let size = "--states 3 --depth 5 --task-count 4000 --batch 16 --learning-rate 0.003 --checkpoints 1";
        let summary =
            scratch.json(&format!("train --preset model {size} --loss {loss} --seeds 3 --out {loss}"));
        assert!(number(&summary["median"]["alignment"]) > 0.85, "{summary}");
        assert!(number(&summary["median"]["msve"]) < number(&summary["baselines"]["zero_msve"]) / 2.0);
    }
}

#[test]
fn a_seed_is_the_same_at_any_thread_count_and_in_any_company() {
    let runs = [
        "--preset model --loss mc --held-out 300",
        "--preset trajectory --per-layer --batch 9 --held-out 4",
        "--preset trajectory --states 3 --context trajectory:8 --update expected --steps 1 --held-out 4",
    ];
    for run in runs {
        let scratch = Scratch::new();
        let run = format!("train {run} --task-count 6 --checkpoints 2");
        scratch.ok(&format!("{run} --seeds 3 --threads 1 --out one"));
        scratch.ok(&format!("{run} --seeds 3 --threads 4 --out four"));
        scratch.ok(&format!("{run} --seed 2 --out alone"));
        assert!(scratch.files("one") == scratch.files("four"), "{run}");
        assert_eq!(scratch.read("one/seed-2.json"), scratch.read("alone/seed-2.json"));
        assert_ne!(scratch.read("one/seed-2.json"), scratch.read("one/seed-1.json"));
    }
}

#[test]
fn the_outputs_agree_with_each_other_and_with_inspect() {
    let scratch = Scratch::new();
    let summary = scratch.json(&format!("{TINY} --seeds 2 --out run"));
    assert_eq!(summary, serde_json::from_str::<Value>(&scratch.read("run/summary.json")).unwrap());
    let alignment = number(&summary["seeds"][1]["alignment"]);
    assert_relative_eq!(number(&scratch.json("inspect run/seed-1.json")["alignment"]), alignment);

    let csv = scratch.read("run/measures.csv");
    let rows: Vec<Vec<&str>> = csv.lines().map(|line| line.split(',').collect()).collect();
    assert_eq!(
        rows[0].join(","),
        "seed,status,tasks,alignment,abs_cos_p,abs_cos_q,ictd_cosine,neu,msve,nearest_msve,value_difference,weight_cosine,\
         sensitivity_similarity,p_corner,p_rest,q_current,q_next,q_rest"
    );
    assert_eq!(rows[1..].iter().map(|row| row[2]).collect::<Vec<_>>(), ["0", "20", "40", "0", "20", "40"]);
    assert_relative_eq!(rows[6][3].parse::<f64>().unwrap(), alignment);

    let (page, figures) = (scratch.read("run/report.html"), scratch.files("run/figures"));
    assert_eq!(figures.len(), 12);
    assert!(figures.values().all(|svg| page.contains(svg) && svg.contains("uncertified")));
    assert!(["<script", "src=", "href=", "url("].iter().all(|outside| !page.contains(outside)));
}

#[test]
fn sparse_training_leaves_the_other_entries_at_zero() {
    let scratch = Scratch::new();
    scratch.ok(&format!("{TINY} --per-layer --out run"));
    let params: Value = serde_json::from_str(&scratch.read("run/seed-0.json")).unwrap();
    for (layer, row, column) in (0..50).map(|index| (index / 25, index / 5 % 5, index % 5)) {
        assert_eq!(number(&params["P"][layer][row][column]) != 0.0, row == 4);
        assert_eq!(number(&params["Q"][layer][row][column]) != 0.0, row < 4 && column < 4);
    }
}

#[test]
fn diverged_seeds_are_reported_and_never_averaged_away() {
    let scratch = Scratch::new();
    for update in ["sampled", "expected"] {
        let run =
            format!("{TINY} --optimizer sgd --learning-rate 100 --update {update} --seeds 2 --out {update}");
        let summary = scratch.json(&run);
        assert_eq!((&summary["diverged"], &summary["median"]["alignment"]), (&json!(2), &Value::Null));
        assert_eq!(
            (&summary["seeds"][1]["status"], &summary["seeds"][1]["msve"]),
            (&json!("diverged"), &Value::Null)
        );
        assert!(scratch.ok(&run).contains("diverged after"));
        let page = scratch.read(&format!("{update}/report.html"));
        assert!(page.contains("0 trained, 0 failed, 2 diverged") && !page.contains("NaN"));
    }
}

#[test]
fn a_seed_that_is_no_better_than_zero_has_failed() {
    let summary = Scratch::new().json(&format!("{TINY} --init-scale 5 --learning-rate 1e-9 --out run"));
    assert_eq!(summary["seeds"][0]["status"], "failed");
    assert!(number(&summary["median"]["msve"]) >= number(&summary["baselines"]["zero_msve"]));
}

#[test]
fn the_smallest_settings_run() {
    let least = "--states 1 --gamma 0 --depth 1 --task-count 1 --batch 1 --held-out 1 --loss mc --out run";
    for preset in
        ["model", "trajectory --context trajectory:1 --chain dense", "model --context trajectory:inf"]
    {
        let summary = Scratch::new().json(&format!("train --preset {preset} {least}"));
        assert_eq!(
            (&summary["seeds"][0]["tasks"], &summary["truncation"]["horizon"]),
            (&json!(1), &json!(1))
        );
    }
}

#[test]
fn bad_settings_are_refused_before_anything_is_written() {
    let scratch = Scratch::new();
    let huge = usize::MAX;
    let cases = [
        ("--seeds 0", "--seeds"),
        ("--seeds 1000000", "seeds is past the limit"),
        ("--gamma 1", "--gamma is 1"),
        ("--gamma nan", "not a number"),
        ("--learning-rate -1", "--learning-rate"),
        ("--batch 0", "--batch is 0"),
        ("--features one-hot --dimension 2", "d = states"),
        ("--context path:0,1", "trajectory:N"),
        ("--horizon 5", "--loss mc"),
        ("--loss n-step:3 --horizon 5", "--loss mc"),
        ("--optimizer sgd --beta1 0.5", "--optimizer adam"),
        ("--loss mc --gamma 0.9999999999", "rewards in a return"),
        ("--chain loop --states 1", "2 states or more"),
        ("--chain cartpole --window fixed", "only be run forwards"),
        ("--chain cartpole --states 5", "16 tiles"),
        ("--chain cartpole --representable", "leave out --representable"),
        ("--tasks cartpole", "`--chain cartpole`"),
        ("--features sparse", "one-hot"),
        ("--activation row-softmax --context model", "no trajectory of finite length"),
        ("--init-noise 0.1", "--init"),
        ("--snapshot 1", "--init"),
        ("--query uniform", "--tasks"),
        ("--init td --init-scale 2", "--init-noise"),
        ("--init sarsa", "outputs weights"),
        ("--init softmax-td --free sparse", "`--free all`"),
        ("--init td:d=2", "do not fit"),
        ("--tasks boyan --states 3", "--states describes random tasks"),
        ("--tasks boyan:count=1000000000", "past the limit"),
        ("--tasks episodic:gamma=1 --loss mc", "give --horizon"),
        ("--held-out-tasks boyan:d=2", "--held-out-tasks"),
        ("--update expected", "--update expected"),
        ("--task-count 1000000000 --steps 1000", "would pass the limit"),
    ];
    for (flags, reason) in cases {
        scratch.refuses(&format!("train --preset trajectory {flags} --out run"), reason);
    }
    for flag in ["states", "dimension", "depth", "task-count", "steps", "batch", "held-out"] {
        scratch.refuses(&format!("train --preset trajectory --{flag} {huge} --out run"), "the limit of");
    }
    assert!(!scratch.path("run").exists());
}

#[test]
fn the_figures_of_a_run_can_be_had_bare_and_as_data() {
    let scratch = Scratch::new();
    let summary = scratch.json(&format!("{TINY} --seeds 2 --out run --bare --data"));
    let figures = scratch.files("run/figures");
    assert!(
        figures.len() == 24
            && figures.values().all(|text| text.contains("ictd train --preset model --states 2"))
    );
    assert!(!figures["msve.svg"].split_once("</desc>").unwrap().1.contains("uncertified"));
    let last: Vec<&str> = figures["msve.csv"].lines().last().unwrap().split(',').collect();
    assert_eq!((last[0], last[2].parse::<f64>().unwrap()), ("40", number(&summary["median"]["msve"])));
    // Data that is there does not go stale.
    scratch.ok(&format!("{TINY} --seeds 3 --out run"));
    assert!(scratch.read("run/figures/msve.csv").contains("seed_2"));
}
