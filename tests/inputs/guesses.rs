//! What a file leaves open is refused, and the refusal names the option that settles it.

use std::fs;

use ictd::commands::EqualLayers;
use ictd::commands::{Arrays, ParamsSpec, construct, neu};
use ictd::{Params, Rational};
use serde_json::json;

use crate::{CHAIN, Folder, fixture, rational};

const SMALL: &str = "--tasks @inputs/ordinary/small.json";

#[test]
fn as_many_actions_as_states_need_a_layout() {
    let mdp = r#"{"gamma": 0.5, "transitions": [[[1, 0], [0, 1]], [[1, 0], [1, 0]]], "rewards": [1, 0], "policy": [1, 0]}"#;
    let folder = Folder::with("open.json", mdp)
        .and("stated.json", mdp.replace('{', r#"{"layout": "sas", "#))
        .and("old.json", format!(r#"{{"format": "ictd-tasks", "version": 1, "tasks": [{mdp}]}}"#));
    folder.refuses("tasks open.json", &["--layout ass", "--layout sas", "--layout ssa"]);
    folder.succeeds("tasks stated.json --keep-actions --out kept.json");
    for (arguments, values) in [
        ("open.json --layout ass", ["2", "0"]),
        ("old.json", ["2", "0"]),
        ("stated.json", ["4/3", "2/3"]),
        ("kept.json", ["4/3", "2/3"]),
    ] {
        assert_eq!(folder.json(&format!("tasks {arguments} --json"))["values"], json!(values), "{arguments}");
    }
}

#[test]
fn a_default_query_on_an_absorbing_state_is_refused_and_a_stated_one_is_kept() {
    let folder = Folder::with("t.json", CHAIN.replace("0.25, 0.75", "0, 1"));
    let msve = |tasks: &str| format!("neu --params zero --depth 1 --arith exact --json --tasks {tasks}");
    folder.refuses(&msve("t.json"), &["absorbing state 1", "--query uniform", "--query stationary"]);
    folder.succeeds("tasks t.json --query stationary --out meant.json");
    for tasks in ["t.json --query stationary", "meant.json"] {
        assert_eq!(folder.json(&msve(tasks))["msve"], "16");
    }
    let tasks = ictd::read_tasks(folder.path("t.json")).unwrap().0;
    let mut request = neu::Request::new("zero", tasks);
    request.depths = vec![1];
    assert!(request.run(&Default::default()).unwrap_err().to_string().contains("absorbing state 1"));
}

#[test]
fn weights_that_would_go_unused_point_to_the_network() {
    let folder = Folder::new();
    for choice in ["", "--prefix attn"] {
        let line = format!("construct @inputs/mlp.safetensors {choice}");
        folder.refuses(&line, &["\"mlp.0.weight\"", "ictd.Network", "--ignore-unused"]);
        assert!(
            folder.succeeds(&format!("{line} --ignore-unused")).stderr.contains("ignored \"mlp.0.weight\"")
        );
    }
    for names in
        ["P Q norm.weight", "P.weight Q.weight P.lora_A.weight", "attn.K attn.Q attn.V", "key query value"]
    {
        let refusal = read(matrices(names.split(' '), |index| index as f64).into()).unwrap_err().to_string();
        assert!(refusal.contains("ictd.Network"), "{names}: {refusal}");
    }
    assert!(read(matrices(["P", "Q", "optimizer.state.0.exp_avg"], |index| index as f64).into()).is_ok());
}

/// 3×3 matrices with these names. Every entry of number `index` is `entry(index)`.
fn matrices<'a>(names: impl IntoIterator<Item = &'a str>, entry: impl Fn(usize) -> f64) -> Arrays {
    let mut arrays = Arrays::default();
    for (index, name) in names.into_iter().enumerate() {
        arrays.insert_floats(name, &[3, 3], &[entry(index); 9]).unwrap();
    }
    arrays
}

fn read(spec: ParamsSpec) -> ictd::Result<Params> {
    Ok(construct::Request::new(spec).run(&Default::default())?.params)
}

#[test]
fn a_misspelt_activation_is_refused() {
    let mut arrays = matrices(["P", "Q"], |index| index as f64);
    arrays.insert_text("activaton", "softmax");
    assert!(read(arrays.into()).unwrap_err().to_string().contains("only `activation` is read"));
}

#[test]
fn equal_layers_are_tied_or_separate_as_is_said() {
    let mut spec = ParamsSpec::from(matrices(["0.P", "0.Q", "1.P", "1.Q"], |index| (index % 2) as f64));
    assert!(read(spec.clone()).unwrap_err().to_string().contains("equal-layers"));
    for (kind, depth) in [(EqualLayers::Tied, None), (EqualLayers::Separate, Some(2))] {
        spec.options.equal_layers = Some(kind);
        assert_eq!(read(spec.clone()).unwrap().depth(), depth);
    }
}

#[test]
fn partly_tied_layers_give_the_j_of_the_tied_model_in_every_format() {
    let folder = Folder::new();
    let evaluated = |file: &str| {
        folder.json(&format!("neu --params {file} {SMALL} --arith exact --update u.json --json"))
    };
    let mut separate = folder.json("construct @inputs/ordinary/tied-abab.safetensors");
    assert_eq!(separate.as_object_mut().unwrap().remove("tied").unwrap()["P"], json!([0, 1, 0, 1]));
    fs::write(folder.path("separate.json"), separate.to_string()).unwrap();
    let apart = evaluated("separate.json");
    let update = serde_json::from_str::<serde_json::Value>(&folder.read("u.json")).unwrap()["update"].take();
    let mut tied = Rational::from(0);
    for (name, layer) in [("P", 0), ("P", 1), ("Q", 0), ("Q", 1)] {
        let [first, second] = [layer, layer + 2].map(|layer| crate::leaves(&update[name][layer]));
        for sum in first.into_iter().zip(second).map(|(first, second)| rational(first) + rational(second)) {
            tied += if sum < 0.into() { -sum } else { sum };
        }
    }
    assert!(tied < rational(&apart["neu"]));
    for file in ["p.json", "p.npz"] {
        folder.succeeds(&format!("construct @inputs/ordinary/tied-abab.safetensors --out {file}"));
        assert_eq!(rational(&evaluated(file)["neu"]), tied, "{file}");
    }
    separate["tied"] = json!({ "P": [0, 0, 0, 0], "Q": [0, 1, 0, 1] });
    Folder::with("p.json", separate.to_string()).refuses("construct p.json", &["tied", "must equal it"]);
}

#[test]
fn a_bare_array_is_a_log_only_if_a_snapshot_is_named() {
    let line = "construct @inputs/ordinary/allparam-sliced.npz";
    Folder::new().refuses(line, &["3×1×3×3", "--snapshot -1"]);
    assert!(Folder::new().succeeds(&format!("{line} --snapshot -1")).stderr.contains("snapshot 2 of 0 to 2"));
}

#[test]
fn a_log_of_in_context_td_needs_its_settings_or_an_activation() {
    let (folder, line) = (Folder::new(), "construct @inputs/ordinary/log-alone.npz");
    folder.refuses(line, &["params.json", "--activation"]);
    let [told, beside] =
        [&format!("{line} --activation row-softmax"), "construct @inputs/ordinary/softmax/data.npz"]
            .map(|line| folder.json(line));
    assert_eq!((&told["activation"], &told["P"]), (&beside["activation"], &beside["P"]));
}

#[test]
fn a_runs_own_depth_and_context_are_the_defaults_for_its_parameters() {
    let folder = Folder::new();
    folder.succeeds("construct @stored/run-v2/seed-0.json --out copy.npz");
    let rest = format!("{SMALL} --arith f64 --json");
    for (file, own) in [
        ("@stored/run-v2/seed-0.json", "--depth 2 --context trajectory:3"),
        ("@stored/run-v2/snapshots/seed-0.npz", "--depth 2 --context trajectory:3"),
        ("copy.npz", "--depth 2 --context trajectory:3"),
    ] {
        let with =
            |options: &str| folder.json(&format!("neu --params {file} {rest} {options}"))["msve"].take();
        assert_eq!(with(""), with(own), "{file}");
        assert_ne!(with(""), with("--context model"), "{file}");
    }
    let trained = folder.json("construct @inputs/ordinary/softmax/data.npz")["trained"].take();
    assert_eq!(trained, json!({ "depth": 3, "context": "trajectory:6" }));
}

#[test]
fn a_run_on_given_tasks_may_record_its_discount_as_text() {
    let seed = fs::read(fixture("stored/run-v2/seed-0.json")).unwrap();
    let settings = json!({ "format": "ictd-run", "version": 1, "settings": { "depth": 4, "gamma": "1/2" } });
    let folder = Folder::with("seed-0.json", seed).and("settings.json", settings.to_string());
    assert_eq!(folder.json("construct seed-0.json")["trained"], json!({ "depth": 4, "gamma": 0.5 }));
}

#[test]
fn an_unknown_format_gets_the_list_of_those_that_are_read() {
    let folder = Folder::with("model.bst", [0x89, 0, 1]).and("chain", CHAIN);
    for command in ["tasks", "construct", "tasks chain --features"] {
        let said = folder.refuses(&format!("{command} model.bst"), &[".npz", ".safetensors", ".csv", ".tra"]);
        assert!(!said.contains("not valid JSON"), "{said}");
    }
}
