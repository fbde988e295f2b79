//! The program against `fixtures/stored/commands-v1.json`, the record of the release's commands.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use serde_json::Value;

use crate::fixture;

fn record(part: &str) -> Value {
    let text = fs::read(fixture("stored/commands-v1.json")).unwrap();
    serde_json::from_slice::<Value>(&text).unwrap()[part].take()
}

/// The words of `line` are the arguments. `@name` is a fixture.
fn run_in(folder: &Path, line: &str) -> Output {
    let word = |word: &str| word.strip_prefix('@').map_or_else(|| word.into(), fixture);
    let mut command = Command::new(env!("CARGO_BIN_EXE_ictd"));
    command.current_dir(folder).env_remove("CLICOLOR_FORCE").args(line.split(' ').map(word)).output().unwrap()
}

/// The exit status of a recorded command, and each JSON value that it prints.
fn printed(case: &Value) -> (Option<i32>, Vec<Value>) {
    let line = format!("{} --json", case["line"].as_str().unwrap());
    let output = run_in(tempfile::tempdir().unwrap().path(), &line);
    assert!(!output.stdout.is_empty(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
    let values = serde_json::Deserializer::from_slice(&output.stdout).into_iter();
    (output.status.code(), values.map(Result::unwrap).collect())
}

#[test]
fn every_flag_is_still_there() {
    for (command, flags) in record("flags").as_object().unwrap() {
        let help = String::from_utf8(run_in(Path::new("."), &format!("{command} -h")).stdout).unwrap();
        for flag in flags.as_array().unwrap() {
            let flag = flag.as_str().unwrap();
            assert!(help.lines().any(|line| line.trim_start().starts_with(flag)), "{command} lost {flag}");
        }
    }
}

/// Every path into `value`, such as `.claims[].id`, both bare and with the type that it leads to.
fn gather(value: &Value, path: &str, keys: &mut BTreeSet<String>) {
    let kind = match value {
        Value::Object(members) => {
            members.iter().for_each(|(key, member)| gather(member, &format!("{path}.{key}"), keys));
            "object"
        }
        Value::Array(items) => {
            items.iter().for_each(|item| gather(item, &format!("{path}[]"), keys));
            "list"
        }
        Value::String(_) => "string",
        Value::Number(_) => "number",
        Value::Bool(_) => "boolean",
        Value::Null => "null",
    };
    keys.extend([path.into(), format!("{path}: {kind}")]);
}

#[test]
fn every_json_key_is_still_there_with_its_type() {
    let mut faults = Vec::new();
    for case in record("keys").as_array().unwrap() {
        let ((status, values), mut keys) = (printed(case), BTreeSet::new());
        // Two cases cannot settle this bound, and the changelog gives that verdict a status of its own.
        let is_inconclusive = case["line"] == "search global-minimizer --cases 2 --rivals-on grid:states=1";
        let expected = if is_inconclusive { 3.into() } else { case["status"].clone() };
        assert_eq!(Value::from(status), expected, "{}", case["line"]);
        values.iter().for_each(|value| gather(value, "", &mut keys));
        let lost =
            case["keys"].as_array().unwrap().iter().filter(|key| !keys.contains(key.as_str().unwrap()));
        faults.extend(lost.map(|key| format!("{} lost {key}", case["line"])));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

/// Whether `new` is `old`, but for keys that were added.
fn extends(new: &Value, old: &Value) -> bool {
    match (new, old) {
        (Value::Object(new), Value::Object(old)) => {
            old.iter().all(|(key, old)| new.get(key).is_some_and(|new| extends(new, old)))
        }
        (Value::Array(new), Value::Array(old)) => {
            new.len() == old.len() && new.iter().zip(old).all(|(new, old)| extends(new, old))
        }
        _ => new == old,
    }
}

#[test]
fn exact_results_are_the_same() {
    for case in record("values").as_array().unwrap() {
        let new = Value::from(printed(case).1);
        assert!(extends(&new, &case["printed"]), "{} gave {new}", case["line"]);
    }
}

#[test]
fn a_stored_run_goes_on_with_its_seeds_untouched() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("logs")).unwrap();
    for name in ["settings.json", "summary.json", "measures.csv", "seed-0.json", "logs/seed-0.json"] {
        fs::copy(fixture("stored/run-v1").join(name), folder.path().join(name)).unwrap();
    }
    let recipe = "--preset trajectory --states 3 --dimension 1 --task-count 20 --held-out 4 --checkpoints 2";
    let output = run_in(folder.path(), &format!("train {recipe} --seeds 2 --out . --json"));
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let stored = |name: &str| fs::read(fixture("stored/run-v1").join(name)).unwrap();
    let [new, old] =
        [output.stdout, stored("summary.json")].map(|text| serde_json::from_slice::<Value>(&text).unwrap());
    assert!(extends(&new["seeds"][0], &old["seeds"][0]) && new["seeds"][1]["seed"] == 1, "{new}");
    assert_eq!(fs::read(folder.path().join("seed-0.json")).unwrap(), stored("seed-0.json"));
}
