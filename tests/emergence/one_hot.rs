//! One-hot features, under which some directions of θ change no output.

use approx::assert_relative_eq;
use serde_json::{Value, json};

use crate::{Scratch, TINY, number};

const NOTE: &str = "This redundancy was taken out";

#[test]
fn a_preconditioned_theta_td_emerges_from_a_start_that_is_far_from_one() {
    let scratch = Scratch::new();
    let size = "--states 3 --depth 5 --task-count 4000 --batch 16 --learning-rate 0.003 --checkpoints 1";
    let summary =
        scratch.json(&format!("train --preset model --features one-hot --chain loop {size} --out run"));
    assert!(number(&summary["median"]["ictd_cosine"]) > 0.9, "{summary}");
    let log: Value = serde_json::from_str(&scratch.read("run/logs/seed-0.json")).unwrap();
    assert!(number(&log["checkpoints"][0]["ictd_cosine"]) < 0.5, "{log}");
}

#[test]
fn the_redundancy_is_taken_out_only_where_it_holds_and_is_said_to_be() {
    let scratch = Scratch::new();
    let cases = [("--features one-hot", true), ("--features one-hot --free all", false), ("", false)];
    for (index, (flags, holds)) in cases.into_iter().enumerate() {
        let run = format!("{TINY} {flags} --out run{index}");
        let (summary, seed) = (scratch.json(&run), format!("inspect run{index}/seed-0.json"));
        let inspected = scratch.json(&seed);
        assert_eq!([&summary["redundancy_removed"], &inspected["redundancy_removed"]], [&json!(holds); 2]);
        for key in ["alignment", "ictd_cosine"] {
            assert_relative_eq!(
                number(&summary["seeds"][0][key]),
                number(&inspected[key]),
                max_relative = 1e-12
            );
        }
        let texts =
            [scratch.ok(&run), scratch.ok(&seed), scratch.read(&format!("run{index}/figures/heat_map.svg"))];
        assert!(texts.iter().all(|text| text.contains(NOTE) == holds), "{flags}");
    }
}

#[test]
fn the_nearest_member_stands_beside_the_model_with_its_own_error() {
    let scratch = Scratch::new();
    // θ^TD with the step ½, plus (γ, γ, −1, −1) in Q's first column.
    let rest = "[0.5,-0.5,0,0.5,0],[-1,0,0,0,0],[-1,0,0,0,0],[0,0,0,0,0]";
    let zeros = "[0,0,0,0,0],".repeat(4);
    scratch.write("theta.json", &format!(r#"{{"P": [{zeros}[0,0,0,0,1]], "Q": [[0,0,0.5,0,0],{rest}]}}"#));
    let inspect = |tasks: &str| {
        scratch.json(&format!("inspect theta.json --depth 3 --tasks boyan:states=2,count=3,{tasks}"))
    };
    let errors = |found: &Value| ["given", "nearest"].map(|row| number(&found["comparison"][row]["msve"]));

    let hidden = inspect("gamma=1/2");
    assert_relative_eq!(number(&hidden["ictd_cosine"]), 1.0);
    assert_eq!(hidden["layers"][0]["nearest"]["C"], json!([[0.5, 0.0], [0.0, 0.5]]));
    assert_relative_eq!(errors(&hidden)[0], errors(&hidden)[1], max_relative = 1e-12);

    let other = inspect("gamma=1/2,features=orthogonal");
    assert!(
        number(&other["ictd_cosine"]) < 0.6 && (errors(&other)[0] / errors(&other)[1] - 1.0).abs() > 0.01
    );
    assert_eq!(other["alignment"], hidden["alignment"]);
    assert_eq!(other["comparison"]["given"]["nearest_msve"], other["comparison"]["nearest"]["msve"]);
}
