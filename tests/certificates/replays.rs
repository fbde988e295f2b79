//! Certificates that were altered, and those that an earlier release wrote.

use ictd::commands::equilibrium::{Free, Symmetry, replay};
use ictd::control::Control;
use serde_json::{Value, json};

use super::equilibria::{THREE_STATES, run};

pub fn is_confirmed(certificate: &str) -> bool {
    replay(certificate, &Control::default()).unwrap().confirmed
}

/// A certificate that ictd 0.2.0 wrote.
fn stored(name: &str) -> String {
    std::fs::read_to_string(super::fixture(&format!("certificates/{name}-v1.json"))).unwrap()
}

#[test]
fn an_altered_certificate_is_rejected() {
    let certificate: Value =
        serde_json::from_str(&run(THREE_STATES, &[2, 3], |_| ()).certificate().unwrap()).unwrap();
    assert!(is_confirmed(&certificate.to_string()));
    for (place, altered) in [
        ("/depth", json!(4)),
        ("/verdict", json!("unstable")),
        ("/verdict", json!("undecided")),
        ("/radius", json!("1")),
        ("/radius", json!("0")),
        ("/msve/hi", json!("0.001")),
        ("/msve/lo", json!("1000")),
        ("/params/Q/0/0", json!("-1")),
        ("/params/Q/0/1", json!("1e-40")),
        ("/params/P/6/6", json!(2)),
        ("/loss", json!("mc")),
        ("/context", json!("trajectory:inf")),
        ("/tasks/7/rewards/0", json!("1/7")),
        ("/symmetry", json!("states")),
        ("/others/0/depth", json!(2)),
    ] {
        let mut copy = certificate.clone();
        *copy.pointer_mut(place).unwrap() = altered;
        assert!(!is_confirmed(&copy.to_string()), "{place}");
    }
    for (key, malformed) in [
        ("version", json!(99)),
        ("tasks", json!([])),
        ("depth", json!(0)),
        ("depth", json!(1_000_000)),
        ("radius", json!("wide")),
    ] {
        let mut copy = certificate.clone();
        copy[key] = malformed;
        assert!(replay(&copy.to_string(), &Control::default()).is_err(), "{key}");
    }
}

#[test]
fn a_key_that_is_not_checked_is_refused_wherever_it_stands() {
    let text = run(THREE_STATES, &[2, 3], |_| ()).certificate().unwrap();
    for place in ["", "/msve", "/params", "/tasks/0", "/others/0", "/others/0/msve", "/others/0/params"] {
        let mut copy: Value = serde_json::from_str(&text).unwrap();
        copy.pointer_mut(place).unwrap()["globally_stable"] = json!(true);
        let refusal = replay(&copy.to_string(), &Control::default()).unwrap_err().to_string();
        assert!(refusal.contains("globally_stable"), "{place}: {refusal}");
    }
    let twice = text.replacen('{', r#"{"verdict": "unstable", "#, 1);
    assert!(replay(&twice, &Control::default()).unwrap_err().to_string().contains("duplicate"));
}

#[test]
fn a_certificate_of_relabelled_states_holds_only_under_that_symmetry() {
    for (free, directions) in [(Free::Blocks, 7), (Free::Sparse, 15)] {
        let outcome = run("dense:states=2,count=6", &[2], |request| {
            (request.symmetry, request.free) = (Symmetry::States, free)
        });
        let text = outcome.certificate().unwrap();
        let replayed = replay(&text, &Control::default()).unwrap();
        assert!(
            replayed.confirmed && replayed.to_string().contains(&format!("{directions} free directions"))
        );
        assert!(!is_confirmed(&text.replace("\"states\"", "\"signs\"")));
    }
}

#[test]
fn version_one_is_confirmed_where_it_is_true_of_the_real_flow() {
    assert!(is_confirmed(&stored("blocks")) && is_confirmed(&stored("sparse")));
    let repelled = replay(&stored("repelled"), &Control::default()).unwrap();
    assert!(!repelled.confirmed && repelled.to_string().contains("version 1 held P's corner still"));
}

/// The stored ends are those of 0.2.0, which evaluated Δ in another way.
#[test]
fn a_fresh_run_finds_what_version_one_stored() {
    let old: Value = serde_json::from_str(&stored("blocks")).unwrap();
    let fresh = run("boyan:states=2,count=4", &[2, 3, 16], |_| ()).equilibria;
    let number = |text: &Value| text.as_str().unwrap().parse::<ictd::Rational>().unwrap().to_f64();
    for (old, fresh) in [&old, &old["others"][0], &old["others"][1]].into_iter().zip(fresh) {
        assert_eq!(old["verdict"], json!(fresh.verdict));
        approx::assert_relative_eq!(
            number(&old["msve"]["lo"]),
            fresh.msve.unwrap().to_f64(),
            max_relative = 1e-9
        );
        for (block, (row, column)) in fresh.blocks.unwrap().iter().zip([(0, 0), (0, 2), (2, 0), (2, 2)]) {
            approx::assert_relative_eq!(
                number(&old["params"]["Q"][row][column]),
                block.to_f64(),
                max_relative = 1e-14
            );
        }
    }
}
