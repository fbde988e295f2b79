//! The contract of `check`, `search` and `replay`: their JSON and their exit status.

use serde_json::{Value, json};

use super::Desk;

fn parsed(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

#[test]
fn the_exit_status_of_check_follows_the_verdicts() {
    let desk = Desk::new();
    let runs = [
        ("neu-td-vanishes --tasks grid:states=1", 0, "holds", "holds"),
        ("finite-depth-minimizer", 0, "refuted", "refuted"),
        ("value-iteration --params td:step=1/2", 1, "refuted", "holds"),
        ("mc-fixed-point --tasks dense:count=2", 1, "holds", "refuted"),
        ("neu-td-vanishes --tasks fixtures/boyan-13.json", 3, "vacuous", "holds"),
        ("invariant-set --tasks dense:states=6,count=1", 0, "holds", "holds"),
        ("forward-softmax-td --tasks dense:states=2,count=1", 0, "agrees", "holds"),
        ("neu-td-vanishes --params td:step=5 --tasks grid:states=1 --depth 1", 3, "inconclusive", "holds"),
        (
            "forward-sarsa --params sarsa --tasks dense:states=2,d=60,count=1 --depth 9000",
            3,
            "undecided",
            "holds",
        ),
    ];
    for (arguments, status, verdict, expected) in runs {
        let outcome = desk.run(&format!("ictd check {arguments} --json"));
        let claim = &parsed(&outcome.stdout)["claims"][0];
        assert_eq!(
            (outcome.status, &claim["verdict"], &claim["expected"]),
            (status, &json!(verdict), &json!(expected)),
            "{arguments}"
        );
        assert_eq!(
            (claim["cases"] == 0, claim["witness"].is_object()),
            (verdict == "vacuous", verdict == "refuted")
        );
        assert!(
            claim["lean"].is_null() || !arguments.contains("--params"),
            "no theorem covers the user's parameters"
        );
    }
}

#[test]
fn bad_usage_names_the_remedy() {
    let desk = Desk::new();
    let runs = [
        ("ictd check neu-td-vanish", "did you mean `neu-td-vanishes`"),
        ("ictd search value-iteration --without unit_step", "a similar value exists: 'unit-step'"),
        ("ictd search forward-td --without unit-step", "does not assume `unit-step`"),
        ("ictd check forward-td-lambda --params td", "masks and heads"),
        ("ictd check --params td:d=2 --tasks fixtures/three-states.json", "do not fit"),
        (
            "ictd check --tasks fixtures/three-states.json --report fixtures/three-states.json",
            "fixtures/three-states.json",
        ),
        ("ictd replay fixtures/three-states.json", "witness"),
        (
            "sed 's/\"version\": 1/\"version\": 4/' fixtures/witness.json > new.json; ictd replay new.json",
            "version is 4",
        ),
        ("ictd check scale-invariance --params td --activation softmax", "rests on linear attention"),
        ("ictd check forward-td --tasks boyan:states=1000,count=1", "`d=8` in a family"),
        ("ictd check --params fixtures/inputs/layers.safetensors --depth 99", "cannot run to depth 99"),
        ("head -c 200 fixtures/witness.json > cut.json; ictd replay cut.json", "cut.json"),
    ];
    for (line, remedy) in runs {
        let outcome = desk.run(line);
        assert!(
            outcome.status == 2 && outcome.stdout.is_empty() && outcome.stderr.contains(remedy),
            "{line}: {}",
            outcome.stderr
        );
    }
}

#[test]
fn a_found_witness_replays_and_an_altered_one_does_not() {
    let desk = Desk::new();
    assert_eq!(
        desk.run("ictd search neu-mc-vanishes --without unit-step --seed 4 --out found.json").status,
        1
    );
    assert_eq!(parsed(&desk.run("ictd replay found.json --json").stdout)["literal"], true);
    for alteration in ["s/\\[\"unit-step\"\\]/[]/", "s/\"rewards\": \\[1\\]/\"rewards\": [0]/"] {
        let outcome =
            desk.run(&format!("sed '{alteration}' found.json > altered.json; ictd replay altered.json"));
        assert!(outcome.status == 1 && outcome.stdout.starts_with("rejected"), "{}", outcome.stdout);
    }
}

#[test]
fn a_stored_witness_still_replays() {
    let outcome = Desk::new().run("ictd replay fixtures/witness.json");
    assert_eq!((outcome.status, outcome.stderr.as_str()), (0, ""));
}

#[test]
fn a_search_without_a_witness_counts_its_cases_and_shows_the_rivals() {
    let outcome = Desk::new()
        .run("ictd search global-minimizer --cases 60 --rivals-on dense:states=1,gamma=1/2,count=1 --json");
    let report = parsed(&outcome.stdout);
    assert_eq!((outcome.status, &report["verdict"], &report["drawn"]), (0, &json!("holds"), &json!(60)));
    let end = |bounds: &Value, end: &str| bounds[end].as_str().unwrap().parse::<f64>().unwrap();
    let contests = report["rivals"].as_array().unwrap();
    assert_eq!(contests.len(), 12);
    // At one layer every kind of rival beats θ^TD, and it is never above its bound.
    assert!(
        contests[0]["rivals"]
            .as_array()
            .unwrap()
            .iter()
            .all(|rival| end(&rival["neu"], "hi") < end(&contests[0]["td"]["neu"], "lo"))
    );
    assert!(contests.iter().all(|contest| end(&contest["td"]["neu"], "hi") <= end(&contest["bound"], "lo")));
}

#[test]
fn the_report_holds_the_verdicts_and_witnesses() {
    let page = Desk::new()
        .run("ictd check finite-depth-minimizer --report page.html > table.txt; cat page.html")
        .stdout;
    assert!(
        page.contains("refuted")
            && page.contains("5/2 &gt;")
            && page.contains("Ictd.not_finite_depth_minimizer")
    );
}

#[test]
fn a_report_or_a_witness_replaces_no_checkpoint_and_no_input() {
    let desk = Desk::new();
    desk.run("ictd construct td:d=1,step=2 --out given.json; cp given.json kept.json; echo weights > model.safetensors");
    for line in [
        "ictd check finite-depth-minimizer --report model.safetensors",
        "ictd search finite-depth-minimizer --out model.safetensors",
        "ictd search value-iteration --params given.json --out ./given.json",
    ] {
        let outcome = desk.run(line);
        assert!(outcome.status == 2 && outcome.stdout.is_empty(), "{line}");
    }
    assert_eq!(desk.run("cmp given.json kept.json && cat model.safetensors").stdout, "weights\n");
}

#[test]
fn a_search_without_a_witness_names_what_was_dropped_and_given() {
    let line = "ictd search value-iteration --without discounting --params td --cases 200";
    let (text, report) =
        (Desk::new().run(line).stdout, parsed(&Desk::new().run(&format!("{line} --json")).stdout));
    assert!(
        text.starts_with("value-iteration without discounting at the given parameters: no witness."),
        "{text}"
    );
    assert_eq!((&report["without"], &report["own_params"]), (&json!(["discounting"]), &json!(true)));
}

#[test]
fn the_latex_table_prints_the_caveats_of_the_text() {
    let line = "ictd check forward-softmax-td softmax-td-contracts neu-exact-zero balance --tasks dense:states=2,count=1";
    let (text, latex) = (Desk::new().run(line).stdout, Desk::new().run(&format!("{line} --latex")).stdout);
    let printed: String = latex.lines().filter(|line| !line.starts_with('%')).collect();
    for caveat in [
        "100 certified digits",
        "wrong parameters could pass",
        "went untested",
        "in Lean: for the",
        "not a proof",
    ] {
        assert!(text.contains(caveat) && printed.contains(caveat), "{caveat}: {latex}");
    }
}

#[test]
fn a_check_of_every_claim_ends_in_a_summary_that_fits_a_screen() {
    let text = Desk::new().run("ictd check --tasks dense:states=2,d=2,gamma=1/2,count=1 --depth 1").stdout;
    let summary = text.rsplit("\n\n").next().unwrap();
    assert!(
        summary.lines().count() <= 24 && summary.lines().all(|line| line.chars().count() <= 100),
        "{summary}"
    );
    assert!(ictd::claim::Proposition::all().iter().all(|claim| summary.contains(claim.id())));
    assert!(text.lines().all(|line| line.chars().count() <= 130), "{text}");
}

#[test]
fn the_latex_of_a_witness_sets_its_formulas_as_mathematics() {
    let latex = Desk::new().run("ictd replay fixtures/witness.json --latex").stdout;
    for piece in [
        r"has $J^{\mathrm{TD}} \le K\cdot\gamma^{L}$.",
        r"dropped: \emph{$\Phi$ is square and $\Phi^{\top}\Phi = I$.}",
        r"J^{\mathrm{TD}} = 54 \quad>\quad K\cdot\gamma^{L} = 0.",
    ] {
        assert!(latex.contains(piece) && latex.is_ascii(), "{piece}: {latex}");
    }
}
