//! `ictd inspect`.

use approx::assert_relative_eq;
use serde_json::{Value, json};

use crate::{Scratch, TINY, number};

#[test]
fn each_construction_is_recognised_at_any_scale() {
    let scratch = Scratch::new();
    let root_half = 0.5f64.sqrt();
    for (name, alignment) in
        [("td", 1.0), ("one-layer", root_half), ("residual-gradient", root_half), ("zero", 0.0)]
    {
        let report = scratch.json(&format!("inspect {name}:d=3,step=1/4,scale=-8"));
        assert_eq!((&report["closest"], &report["residuals"][name]), (&json!(name), &json!(0.0)));
        assert_relative_eq!(number(&report["alignment"]), alignment);
    }
    let report = scratch.json("inspect td:d=1,step=1/4,scale=-8,per-layer");
    assert_eq!(report["layers"][1]["nearest"], json!({"scale": -8.0, "C": [[0.25]], "residual": 0.0}));
}

#[test]
fn a_file_is_drawn_and_measured() {
    let scratch = Scratch::new();
    scratch.write("theta.json", r#"{"P": [[3,0,0],[0,0,0],[0,0,-4]], "Q": [[2,-2,0],[0,0,0],[0,1,0]]}"#);
    let cosines = 0.8 * 4.0 / (3.0 * 2f64.sqrt());
    assert_relative_eq!(number(&scratch.json("inspect theta.json")["alignment"]), cosines, epsilon = 1e-15);
    let text = scratch.ok("inspect theta.json");
    assert!(
        text.contains("  8│  ·│  ·     10│-10│  ·") && text.contains("0.7542") && !text.contains('\x1b'),
        "{text}"
    );
}

#[test]
fn a_corner_of_zero_has_no_nearest_member() {
    let scratch = Scratch::new();
    scratch.write("theta.json", r#"{"P": [[1,0,0],[0,0,0],[0,0,0]], "Q": [[-1,1,0],[0,0,0],[0,0,0]]}"#);
    assert_eq!(scratch.json("inspect theta.json")["layers"][0]["nearest"], Value::Null);
}

#[test]
fn what_f64_cannot_hold_is_refused() {
    let scratch = Scratch::new();
    scratch.refuses("inspect td:scale=1e400", "rescale");
    scratch.refuses("inspect td:step=1e-400", "rescale");
    scratch.refuses("inspect missing.json", "missing.json");
}

#[test]
fn the_corner_is_drawn_with_the_sign_of_its_cosine() {
    let text = Scratch::new().ok("inspect td:d=1,scale=-1");
    assert!(text.contains("  ·│  ·│-10      ·│  ·│  ·") && text.contains("cos(P, P^TD)  -1\n"), "{text}");
}

#[test]
fn a_comparison_has_the_numbers_of_neu() {
    let scratch = Scratch::new();
    for (setting, samples) in [
        ("--context trajectory:inf --loss mc", ""),
        ("--loss n-step:3", ""),
        ("--context trajectory:20 --loss lambda:0.5", "--samples 80"),
    ] {
        let setting = format!("--tasks boyan:d=2,count=3 --depth 3 {setting} {samples}");
        let comparison = &scratch.json(&format!("inspect residual-gradient {setting}"))["comparison"];
        let td = format!("td:step={}", comparison["best_step"]);
        for (row, params) in [("given", "residual-gradient"), ("td", &td), ("zero", "zero")] {
            let arith = if samples.is_empty() { "--arith f64" } else { "" };
            let output =
                scratch.command(&format!("neu --params {params} {setting} {arith} --json")).output().unwrap();
            // Batch TD's best step can be at the edge of stability, where rare trajectories carry the update.
            assert_eq!(output.status.code() == Some(3), comparison[row]["undecided"].is_string());
            if row == "td" && output.status.code() == Some(3) {
                continue;
            }
            let expected: Value = serde_json::from_slice(&output.stdout).unwrap();
            for key in ["neu", "msve"] {
                let estimate = expected[key].get("estimate").unwrap_or(&expected[key]);
                assert_relative_eq!(number(&comparison[row][key]), number(estimate), max_relative = 1e-9);
                let upper = comparison[row][format!("{key}_interval")][1].as_f64();
                assert_relative_eq!(
                    upper.unwrap_or(-1.0),
                    expected[key]["hi"].as_f64().unwrap_or(-1.0),
                    max_relative = 1e-9
                );
            }
        }
        assert!(
            number(&comparison["td"]["value_difference"]) < 1e-20
                && number(&comparison["given"]["value_difference"]) > 1e-3
        );
        assert_relative_eq!(number(&comparison["td"]["sensitivity_similarity"]), 1.0, epsilon = 1e-12);
    }
}

#[test]
fn every_snapshot_of_a_run_is_scored_and_drawn() {
    let scratch = Scratch::new();
    scratch.ok(&format!("{TINY} --out run"));
    let line = "inspect run/snapshots/seed-0.npz --tasks boyan:states=2,count=3 --depth 2";
    let comparison =
        &scratch.json(&format!("{line} --report page.html --figures drawn --bare --data"))["comparison"];
    let log: Value = serde_json::from_str(&scratch.read("run/logs/seed-0.json")).unwrap();
    for index in 0..3 {
        let (scored, alone) =
            (&comparison["snapshots"][index], scratch.json(&format!("{line} --snapshot {index}")));
        assert_eq!(
            (&scored["tasks"], &scored["alignment"]),
            (&json!(20 * index), &log["checkpoints"][index]["alignment"])
        );
        assert_eq!(scored["msve"], alone["comparison"]["given"]["msve"]);
    }
    assert_eq!(comparison["given"], comparison["snapshots"][2]);
    let (page, drawn) = (scratch.read("page.html"), scratch.files("drawn"));
    assert_eq!((page.matches("<svg").count(), drawn.len()), (11, 22));
    assert!(
        drawn.values().all(|text| text.contains("boyan:states=2,count=3") && text.contains("seed-0.npz"))
    );
    assert!(scratch.ok(&format!("{line} --latex")).contains("$\\theta$ = 0 & $0"));
}

#[test]
fn what_assumes_linearity_is_left_out_and_said_to_be() {
    let scratch = Scratch::new();
    for params in ["td --activation softmax", "softmax-td"] {
        let line = format!(
            "inspect {params} --tasks cartpole:d=2,count=1 --depth 2 --context trajectory:5 --samples 2 --report page.html"
        );
        let (report, text) = (scratch.json(&line), scratch.ok(&line));
        assert!(report["alignment"].is_null() && report["comparison"]["given"]["weight_cosine"].is_number());
        assert!(
            ["are left out", "fits the outputs best", "CartPole has no exact values"]
                .iter()
                .all(|words| text.contains(words)),
            "{text}"
        );
    }
}

#[test]
fn a_score_that_is_0_but_for_rounding_adds_nothing_to_j_under_relu() {
    let (scratch, setting) =
        (Scratch::new(), "--activation relu --tasks boyan:states=3,features=orthogonal,count=4 --depth 3");
    let exact = scratch.json(&format!("neu --params td {setting} --arith exact"));
    let exact = exact["neu"].as_str().unwrap().parse::<ictd::Rational>().unwrap().to_f64();
    let found = scratch.json(&format!("inspect td {setting}"));
    assert_relative_eq!(
        number(&found["comparison"]["given"]["neu"]),
        exact,
        epsilon = 1e-9,
        max_relative = 1e-9
    );
}

#[test]
fn what_the_samples_do_not_settle_is_undecided_and_has_no_interval() {
    let line =
        "inspect td:step=3 --tasks boyan:states=4,d=2,count=2 --context trajectory:8 --depth 40 --samples 40";
    let scratch = Scratch::new();
    let [text, json] =
        ["", "--json"].map(|flag| scratch.command(&format!("{line} {flag}")).output().unwrap());
    let given = &serde_json::from_slice::<Value>(&json.stdout).unwrap()["comparison"]["given"];
    assert_eq!([text.status.code(), json.status.code()], [Some(3); 2]);
    assert!(given["undecided"].is_string());
    assert!(["neu", "msve", "neu_interval", "msve_interval"].iter().all(|key| given[key].is_null()));
    assert!(String::from_utf8_lossy(&text.stdout).contains("J and the MSVE of the given θ are undecided"));
}

#[test]
fn a_comparison_that_makes_no_sense_is_refused() {
    let scratch = Scratch::new();
    let cases = [
        ("td --context trajectory:5", "give --tasks"),
        ("td --tasks boyan", "give --depth"),
        ("td --tasks boyan --depth 2 --samples 20", "`--context trajectory:N`"),
        ("td --tasks boyan --depth 2 --context trajectory:30 --samples 100000000", "past the limit"),
        ("td:d=2 --tasks boyan --depth 2", "do not fit"),
        ("td --tasks cartpole --depth 2", "only be run forwards"),
        ("sarsa --tasks boyan --depth 2", "outputs weights"),
        ("td --report page.json", ".html"),
        ("td --bare", "for figures"),
    ];
    for (line, reason) in cases {
        scratch.refuses(&format!("inspect {line}"), reason);
    }
}
