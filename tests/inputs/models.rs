//! What parameters are taken for: their model, their names, and the line that says so.

use std::fs;

use ictd::commands::EqualLayers;
use ictd::commands::{Arrays, ParamsSpec, construct};
use ictd::{Construction, Params};
use serde_json::{Value, json};

use crate::{Folder, fixture};

const SMALL: &str = "--tasks @inputs/ordinary/small.json";

#[test]
fn one_line_says_what_a_file_was_taken_for() {
    for (file, parts) in [
        ("stored/params-v1.json", &["linear attention, d = 1, one looped layer"][..]),
        ("inputs/ordinary/sequential.safetensors", &["3 layers"]),
        ("inputs/ordinary/tied-all.safetensors", &["one looped layer", "ties 3 layers"]),
        ("inputs/ordinary/tied-abab.safetensors", &["4 layers", "some of them are tied"]),
        ("inputs/log.npz", &["snapshot 2 of 0 to 2", "--snapshot"]),
        ("inputs/ordinary/softmax/data.npz", &["row-softmax attention", "depth 3", "--context trajectory:6"]),
        ("inputs/ordinary/softmax/data.npz --activation softmax", &["replaced the file's own row-softmax"]),
        ("inputs/mlp.safetensors --ignore-unused", &["ignored \"mlp.0.weight\""]),
    ] {
        let said = Folder::new().succeeds(&format!("construct @{file}")).stderr;
        assert!(said.lines().count() == 1 && parts.iter().all(|part| said.contains(part)), "{said}");
    }
    for command in
        ["inspect", "neu --tasks grid:states=1 --depth 1 --params", "search forward-td --cases 1 --params"]
    {
        let said = Folder::new().succeeds(&format!("{command} @stored/params-v1.json")).stderr;
        assert_eq!(said.matches("read as linear attention").count(), 1, "{command}: {said}");
    }
}

#[test]
fn a_run_of_in_context_td_brings_its_activation() {
    let [log, settings] = ["data.npz", "params.json"]
        .map(|name| fs::read(fixture("inputs/ordinary/softmax").join(name)).unwrap());
    let settings = String::from_utf8(settings).unwrap();
    let run = |settings: String| Folder::with("data.npz", &log).and("params.json", settings);
    for (theirs, ours) in
        [("softmax", json!("row-softmax")), ("leaky_relu", json!("leaky-relu")), ("identity", Value::Null)]
    {
        let folder = run(settings.replace("softmax", theirs));
        assert_eq!(folder.json("construct data.npz")["activation"], ours);
        assert!(folder.succeeds("construct data.npz").stderr.contains("trajectory:6"));
    }
    for (settings, cause) in
        [(settings.replace("softmax", "gelu"), "`gelu`"), (settings[..40].into(), "params.json")]
    {
        let folder = run(settings);
        folder.refuses("construct data.npz", &[cause, "--activation"]);
        assert_eq!(folder.json("construct data.npz --activation tanh")["activation"], "tanh");
    }
    run(settings.replace("\"d\": 2", "\"d\": 3")).refuses("construct data.npz", &["--activation"]);
}

/// What arrays with these names are read as. Each is the 3×3 matrix of 0 to 8 by rows.
fn read(names: &str) -> ictd::Result<Params> {
    let mut arrays = Arrays::default();
    for name in names.split(' ').flat_map(|name| ["P", "Q"].map(|letter| name.replace('*', letter))) {
        arrays.insert_floats(&name, &[3, 3], &[0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0])?;
    }
    let mut spec = ParamsSpec::from(arrays);
    spec.options.equal_layers = Some(EqualLayers::Separate);
    Ok(construct::Request::new(spec).run(&Default::default())?.params)
}

#[test]
fn the_names_of_frameworks_are_known() {
    for (names, depth, entry) in [
        ("attn.*.weight", None, 1),
        ("0.*", None, 1),
        ("net.0.*.weight net.1.*.weight", Some(2), 1),
        ("params/LinearAttention_0/* params/LinearAttention_1/*", Some(2), 1),
        ("params/layers_0/*/kernel params/layers_1/*/kernel", Some(2), 3),
    ] {
        let params = read(names).unwrap();
        assert_eq!((params.depth(), &params.layers()[0].q[(0, 1)]), (depth, &entry.into()), "{names}");
    }
    for (names, cause) in [
        ("seed.0.* seed.1.*", "`prefix`"),
        ("heads.0.* heads.1.*", "`prefix`"),
        ("0.* 2.*", "layer 1 is missing"),
        ("*.weight *.bias", "`P.bias` is not 0"),
    ] {
        let error = read(names).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn every_model_survives_both_formats() {
    let folder = Folder::new();
    for name in Construction::NAMES {
        let gamma = if name == "softmax-td" { ",gamma=1/2" } else { "" };
        for more in ["", ",per-layer --depth 2", " --activation elu"] {
            let spec = format!("construct {name}:d=2{gamma}{more}");
            let printed = folder.json(&spec);
            assert_eq!(printed["version"], 3, "{spec}");
            for file in ["p.json", "p.npz"] {
                folder.succeeds(&format!("{spec} --out {file}"));
                assert_eq!(folder.json(&format!("construct {file}")), printed, "{spec}");
            }
        }
    }
}

#[test]
fn a_model_of_ones_own_is_evaluated_and_recorded_with_its_update() {
    // Σφr = 1/2, so the first head gives the states the values 1/4 and 1/8. The true ones are 2/3 and −10/9.
    let line = format!("neu --params @two-heads.json {SMALL} --depth 1 --arith exact");
    let folder = Folder::new();
    assert_eq!(folder.json(&format!("{line} --json"))["msve"], "8821/10368");
    folder.succeeds(&format!("{line} --update u.json"));
    let update: Value = serde_json::from_str(&folder.read("u.json")).unwrap();
    assert_eq!((&update["version"], &update["model"]["heads"][1]["activation"]), (&json!(2), &json!("relu")));
    assert_eq!(update["update"]["P"].as_array().unwrap().len(), 2);
}

#[test]
fn a_bad_model_is_refused_with_the_place_and_the_remedy() {
    let model = fs::read_to_string(fixture("two-heads.json")).unwrap();
    for (old, new, parts) in [
        (
            r#""value", "rows": 1}"#,
            r#""value", "rows": 1}, {"name": "one", "rows": 1}"#,
            &["P: it is 2×4×4", "D = 2d+3", "`blocks`"][..],
        ),
        ("\"relu\"", "\"rellu\"", &["heads[1]: activation", "did you mean `relu`?"]),
        (r#"{"activation": "linear"}, "#, r#"{}, {}, "#, &["P: it is 2×4×4", "3 heads"]),
        ("\"relu\"", r#""relu", "mask": "trace""#, &["heads[1]", "`lambda`"]),
        ("\"relu\"", r#""relu", "mask": "trace", "lambda": 2"#, &["heads", "from 0 to 1"]),
        ("\"relu\"", r#""relu", "mask": "causal""#, &["heads[1]", "unknown mask", "centred"]),
        ("\"relu\"", r#""relu", "mask": "centred""#, &["order of the transitions", "--context trajectory:N"]),
        (
            r#""context": "reward""#,
            r#""context": "rewards""#,
            &["blocks[2]: context", "did you mean `reward`?"],
        ),
        (r#""reward", "rows": 1"#, r#""reward", "rows": "d""#, &["block `reward`", "1 row"]),
        (r#""reward", "rows": 1"#, r#""reward", "rows": "2d""#, &["blocks[2]: rows", "whole number"]),
        (r#"{"block": "value"}"#, r#"{"block": "v"}"#, &["output", "no block `v`"]),
        (r#""output": {"block": "value"},"#, "", &["`blocks` and `output` go together"]),
    ] {
        assert!(model.contains(old));
        Folder::with("m.json", model.replace(old, new))
            .refuses(&format!("neu --params m.json {SMALL} --depth 1"), parts);
    }
}

#[test]
fn a_certificate_gives_its_point() {
    let params = Folder::new().json("construct td:d=1,step=1/3");
    let other = Folder::new().json("construct td:d=1,step=1/4");
    let mut certificate = json!({ "format": "ictd-equilibrium", "version": 1, "depth": 3, "params": params });
    let read = Folder::with("c.json", certificate.to_string()).json("construct c.json");
    assert_eq!((&read["Q"], &read["trained"]["depth"]), (&params["Q"], &json!(3)));
    certificate["others"] = json!([{ "depth": 5, "params": other }]);
    let folder = Folder::with("c.json", certificate.to_string());
    assert!(folder.succeeds("construct c.json").stderr.contains("equilibrium 1 of 2"));
    folder.refuses("construct c.json --point 3", &["--point", "2 (depth 5"]);
    let read = folder.json("construct c.json --point 2");
    assert_eq!((&read["Q"], &read["trained"]["depth"]), (&other["Q"], &json!(5)));
}

#[test]
fn latex_labels_the_blocks_and_keeps_names_as_text() {
    let latex = Folder::new().succeeds("construct td:d=1,step=1/2 --latex").stdout;
    assert!(latex.contains(r"\mbox{$\phi$} & -1/2 & 1/2 & 0 \\ \hline"), "{latex}");
    let large = Folder::new().succeeds("construct td:d=50,step=1/2 --latex").stdout;
    assert!(large.contains(r"1/2$\cdot$I") && large.lines().count() == latex.lines().count(), "{large}");
    let model = fs::read_to_string(fixture("two-heads.json")).unwrap().replace("\"next\"", "\"a_b\"");
    let latex = Folder::with("m.json", model).succeeds("construct m.json --latex").stdout;
    assert!(latex.contains(r"\mbox{a\_b}") && latex.contains("Q, head 1"), "{latex}");
}

#[test]
fn a_runs_snapshots_are_found_beside_its_parameters() {
    let folder = Folder::with("seed-0.json", "{}");
    fs::create_dir(folder.path("snapshots")).unwrap();
    fs::copy(fixture("inputs/log.npz"), folder.path("snapshots/seed-0.npz")).unwrap();
    assert_eq!(folder.json("construct seed-0.json --snapshot 1")["P"][2][2], "1/2");
}
