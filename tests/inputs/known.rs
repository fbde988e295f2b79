//! Published tasks and independent implementations.

use std::fs;

use ictd::Rational;
use serde_json::{Value, json};

use crate::{Folder, fixture, leaves, rational};

#[test]
fn suttons_walk_has_its_published_values() {
    let values = &Folder::new().json("tasks @sutton-walk.json --json")["values"];
    assert_eq!(*values, json!(["0", "1/6", "1/3", "1/2", "2/3", "5/6", "0"]));
}

#[test]
fn boyans_chain_has_its_published_values_and_no_update_past_its_horizon() {
    let folder = Folder::new();
    let expected: Value = (0..13).map(|state| (-2 * state).to_string()).collect();
    assert_eq!(folder.json("tasks @boyan-13.json --json")["values"], expected);
    let results = folder.all("neu --params td --tasks @boyan-13.json --depth 11,12 --arith exact --json");
    approx::assert_abs_diff_eq!(rational(&results[0]["neu"]).to_f64(), 2.3584, epsilon = 5e-5);
    assert_eq!(results[1]["neu"], "0");
}

#[test]
fn the_default_arithmetic_is_right_where_floats_are_not() {
    let table = Folder::new().succeeds("neu --params td --tasks @three-states.json --depth 400").stdout;
    assert!(table.contains(" 1.387134378e-16 "), "{table}");
}

fn numbers(result: &Value) -> Vec<&Value> {
    let parts = [&result["neu"], &result["msve"], &result["update"]["P"], &result["update"]["Q"]];
    parts.into_iter().flat_map(leaves).collect()
}

fn agrees(cases: &str, arith: &str) {
    let cases: Vec<Value> = serde_json::from_slice(&fs::read(fixture(cases)).unwrap()).unwrap();
    assert!(cases.len() >= 25);
    for case in cases {
        let folder = Folder::with("p.json", case["params"].to_string())
            .and("t.json", json!({ "tasks": case["tasks"] }).to_string());
        let [loss, context] = ["loss", "context"].map(|key| case[key].as_str().unwrap());
        let (depth, free) = (&case["depth"], case["free"].as_str().unwrap_or("all"));
        let result = folder.json(&format!(
            "neu --params p.json --tasks t.json --depth {depth} --loss {loss} --context {context} --free {free} --arith {arith} --json"
        ));
        // A result may be longer than any number that is read, so exact ones are compared as text.
        let (got, expected) = (numbers(&result), numbers(&case["expected"]));
        if arith == "exact" {
            assert_eq!(got, expected, "{}", case["name"]);
            continue;
        }
        let expected: Vec<Rational> = expected.into_iter().map(long_fraction).collect();
        let slack = (Rational::from(1) + expected[0].clone().max(expected[1].clone())) / 1_000_000_000.into();
        assert_eq!(got.len(), expected.len());
        for (got, expected) in got.into_iter().zip(expected) {
            let is_close = if arith == "f64" {
                (rational(got) - expected).abs() <= slack
            } else {
                let (lo, hi) = (rational(&got["lo"]), rational(&got["hi"]));
                lo <= expected && expected <= hi && hi - lo <= slack
            };
            assert!(is_close, "{}: {got}", case["name"]);
        }
    }
}

fn long_fraction(value: &Value) -> Rational {
    let whole = |digits: &str| {
        digits.as_bytes().chunks(1000).fold(Rational::from(0), |sum, chunk| {
            sum * Rational::from(10).pow(chunk.len()) + str::from_utf8(chunk).unwrap().parse().unwrap()
        })
    };
    let text = value.as_str().unwrap();
    let (numerator, denominator) = text.split_once('/').unwrap_or((text, "1"));
    numerator.strip_prefix('-').map_or_else(|| whole(numerator), |size| -whole(size)) / whole(denominator)
}

#[test]
fn reference_cases_agree_exactly() {
    agrees("neu.json", "exact");
}

#[test]
fn reference_cases_lie_in_their_enclosures() {
    agrees("neu.json", "certified");
}

#[test]
fn reference_cases_agree_in_floats() {
    agrees("neu.json", "f64");
}

#[test]
fn cases_computed_by_lean_agree_exactly() {
    agrees("lean-cases.json", "exact");
}
