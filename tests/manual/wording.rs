//! What `check`, `search` and `replay` say is as true as their numbers.

use serde_json::{Value, json};

use super::Desk;

fn stdout(line: &str) -> String {
    Desk::new().run(line).stdout
}

fn first_claim(line: &str) -> Value {
    serde_json::from_str::<Value>(&stdout(&format!("{line} --json"))).unwrap()["claims"][0].take()
}

#[test]
fn a_zero_below_its_bound_is_not_called_equal_to_it() {
    let text = stdout("ictd check neu-td-vanishes --params zero --tasks grid:states=1");
    assert!(!text.contains("exactly equal") && text.contains("tightest: J^TD = 0 ≤ K·γ^L = "), "{text}");
    assert!(text.contains("the given θ has J^TD") && !text.contains("θ^TD"), "{text}");
    assert!(stdout("ictd check value-iteration --tasks grid:states=1").contains("exactly equal"));
}

#[test]
fn tasks_that_an_assumption_excluded_are_not_counted_as_tested() {
    let task =
        |feature: i32| json!({ "gamma": 0.5, "transitions": [[1]], "rewards": [1], "features": [[feature]] });
    let line = format!(
        "echo '{}' > t.json; ictd check value-iteration --tasks t.json",
        json!({ "tasks": [task(2), task(1), task(3)] })
    );
    let (text, claim) = (stdout(&line), first_claim(&line));
    assert!(text.contains("1 of 3") && text.contains("2 of the 3 tasks went untested"), "{text}");
    assert_eq!(
        [&claim["tasks"], &claim["tested_tasks"], &claim["excluded"]],
        [&json!(3), &json!(1), &json!([{ "by": "orthogonal-features", "tasks": 2 }])]
    );
}

#[test]
fn a_loose_bound_is_inconclusive_and_more_depth_settles_it() {
    let line = "ictd check global-minimizer --params td:step=1/2 --tasks grid:states=1";
    let shallow = Desk::new().run(&format!("{line} --depth 4"));
    assert!(shallow.status == 3 && shallow.stdout.contains("inconclusive"), "{}", shallow.stdout);
    assert_eq!(first_claim(&format!("{line} --depth 4"))["verdict"], "inconclusive");
    let deep = first_claim(&format!("{line} --depth 4,64"));
    assert_eq!(
        (&deep["witness"]["depth"], &deep["in_the_limit"]["verdict"]),
        (&json!(64), &json!("vanishes"))
    );
    assert_eq!(first_claim("ictd check global-minimizer --tasks grid:states=1")["verdict"], "holds");
}

#[test]
fn the_largest_decay_ratio_of_both_losses_is_that_of_monte_carlo() {
    let ratio = |id: &str| {
        first_claim(&format!("ictd check {id} --tasks grid:states=1"))["largest_decay_ratio"].take()
    };
    assert_eq!(ratio("global-minimizer"), ratio("neu-mc-vanishes"));
    assert_ne!(ratio("global-minimizer"), ratio("neu-td-vanishes"));
}

#[test]
fn a_replay_says_what_was_dropped_and_rejects_what_is_foreign() {
    let replayed: Value = serde_json::from_str(&stdout("ictd replay fixtures/witness.json --json")).unwrap();
    assert_eq!(
        (&replayed["without"], &replayed["own_params"]),
        (&json!(["orthogonal-features"]), &json!(false))
    );
    let alterations = [
        (r#"s/"orthogonal-features"/&, "one-layer"/"#, "does not assume `one-layer`"),
        (r#"s/"depth"/"scale": "3", &/"#, "no part of the claim"),
    ];
    for (alteration, reason) in alterations {
        let outcome = Desk::new()
            .run(&format!("sed '{alteration}' fixtures/witness.json > w.json; ictd replay w.json"));
        assert!(outcome.status == 1 && outcome.stdout.contains(reason), "{}", outcome.stdout);
    }
}

#[test]
fn a_witness_says_what_is_lost_and_its_latex_has_the_claim_and_the_depths() {
    let desk = Desk::new();
    let text = desk.run("ictd search neu-td-vanishes --params td:step=1/2 --out w.json").stdout;
    assert!(text.contains("γ = 1/") && text.contains("only the rate is lost"), "{text}");
    assert!(desk.run("cat w.json").stdout.contains("\"version\": 3"));
    let latex = desk.run("ictd replay w.json --latex").stdout;
    assert!(latex.contains("The claim is: \\emph{For") && latex.contains("depth & $1$ & $2$"), "{latex}");
    assert!(stdout("ictd replay fixtures/witness.json").contains("the result itself is lost"));
}

#[test]
fn conditions_that_are_not_needed_exclude_no_task() {
    for arguments in [
        "value-iteration neu-exact-zero --tasks fixtures/boyan-13.json",
        "td-fixed-point --tasks dense:d=2,count=3,query=uniform",
    ] {
        let outcome = Desk::new().run(&format!("ictd check {arguments}"));
        assert_eq!(outcome.status, 0, "{}{}", outcome.stdout, outcome.stderr);
    }
}

#[test]
fn a_search_does_not_read_proptests_environment() {
    let outcome = Desk::new().run("PROPTEST_CASES=x PROPTEST_OTHER=1 ictd search finite-depth-minimizer");
    assert_eq!((outcome.status, outcome.stderr.as_str()), (1, ""));
}

#[test]
fn the_tables_print_as_latex() {
    let verdicts = stdout("ictd check forward-td --tasks grid:states=1 --latex");
    assert!(verdicts.contains("\\begin{tabular}") && verdicts.contains("forward-td & holds &"), "{verdicts}");
    assert!(verdicts.contains("Ictd.forward\\_td"));
    assert!(stdout("ictd check forward-one-layer --assumptions --latex").contains("one-layer & needed \\\\"));
}

#[test]
fn replay_hands_a_certificate_to_its_checker() {
    let desk = Desk::new();
    desk.run("ictd equilibrium --tasks boyan:states=3,count=4 --depth 2 --out found.json");
    assert_eq!(desk.run("ictd replay found.json").status, 0);
    assert_eq!(
        desk.run(r#"sed 's/"depth": 2/"depth": 3/' found.json > other.json; ictd replay other.json"#).status,
        1
    );
}

#[test]
fn a_tiny_side_does_not_agree_with_a_bound_that_may_be_zero() {
    // The left side is 1e-5100, and the bound is below 1e-7000.
    let task = json!({ "gamma": 0, "transitions": [[0, 1], [1, 0]], "rewards": [1, 0], "features": [[10, 0], [0, 10]] });
    let claim = first_claim(&format!(
        "echo '{task}' > t.json; ictd check softmax-td-contracts --tasks t.json --params softmax-td:step=0.{} --depth 170",
        "9".repeat(30)
    ));
    assert!(claim["verdict"] == "refuted" || claim["verdict"] == "undecided", "{claim}");
}

#[test]
fn large_scores_do_not_make_softmax_td_diverge() {
    let task = json!({ "gamma": 0.5, "transitions": [[0, 1], [1, 0]], "rewards": [1, 0], "features": [[1000, 0], [0, 1000]] });
    let claim = first_claim(&format!("echo '{task}' > t.json; ictd check forward-softmax-td --tasks t.json"));
    assert_eq!(claim["verdict"], "agrees", "{claim}");
}
