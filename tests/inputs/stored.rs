//! The files that earlier releases wrote, in `fixtures/stored/`, open whole and give the results that they gave.

use std::collections::BTreeMap;
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use ictd::Rational;
use serde_json::Value;

use crate::{Folder, fixture};

const ONE_STATE: &str = r#"{"gamma": 0.5, "transitions": [[1]], "rewards": [1]}"#;

fn stored(name: &str) -> PathBuf {
    fixture("stored").join(name)
}

fn json_in(path: PathBuf) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

/// A scratch folder with a copy of every stored file.
fn copies() -> Folder {
    fn copy(from: &Path, to: &Path) {
        fs::create_dir_all(to).unwrap();
        for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
            let (from, to) = (entry.path(), to.join(entry.file_name()));
            if from.is_dir() { copy(&from, &to) } else { _ = fs::copy(from, to).unwrap() }
        }
    }
    let folder = Folder::new();
    copy(&fixture("stored"), &folder.path(""));
    folder
}

/// Each key of `old` but the version has the same value in `new`.
#[track_caller]
fn assert_keeps(new: &Value, old: &Value, place: &str) {
    for (key, value) in old.as_object().unwrap().iter().filter(|(key, _)| *key != "version") {
        assert_eq!(new[key], *value, "{place}: {key}");
    }
}

/// The bytes of each array of an `.npz` file but its version.
fn arrays(path: PathBuf) -> BTreeMap<String, Vec<u8>> {
    let mut zip = zip::ZipArchive::new(fs::File::open(path).unwrap()).unwrap();
    let count = zip.len();
    let array = |index: usize| {
        let (mut member, mut bytes) = (zip.by_index(index).unwrap(), Vec::new());
        member.read_to_end(&mut bytes).unwrap();
        (member.name().unwrap().to_string(), bytes)
    };
    (0..count).map(array).filter(|(name, _)| name != "version.npy").collect()
}

#[test]
fn the_files_of_0_2_0_give_the_results_that_it_printed() {
    let folder = copies();
    for (line, results) in json_in(stored("results-v2.json")).as_object().unwrap() {
        assert_keeps(&folder.json(line), results, line);
    }
}

#[test]
fn stored_parameters_are_their_constructions() {
    let folder = Folder::new();
    for (file, construction) in [
        ("params-v1.json", "td:d=1,step=1/3"),
        ("params-lambda-v1.json", "td-lambda:d=1,lambda=1/3"),
        ("params-average-reward-v1.json", "average-reward:d=1,step=1/3"),
        ("params-v1.npz", "td:step=1/2,scale=2,per-layer -C 1,1/2;0,1 --depth 2"),
        ("params-v2.npz", "td:d=1,step=1/2,per-layer --depth 2 --activation relu"),
        ("params-average-reward-v2.npz", "average-reward:d=1,step=1/4,per-layer --depth 2"),
    ] {
        assert_eq!(
            folder.json(&format!("construct @stored/{file}")),
            folder.json(&format!("construct {construction}"))
        );
    }
}

#[test]
fn stored_tasks_keep_every_key() {
    let tasks = Folder::new().all("tasks @stored/tasks-v1.json --json");
    let shown: Value = tasks.iter().map(|shown| shown["task"].clone()).collect();
    assert_eq!(shown, json_in(stored("tasks-v1.json"))["tasks"]);

    let folder = Folder::new();
    folder.succeeds("tasks @stored/tasks-v2.json --keep-actions --out again.json");
    assert_keeps(&json_in(folder.path("again.json")), &json_in(stored("tasks-v2.json")), "tasks-v2.json");
    let task = ictd::read_tasks(stored("tasks-v2.json")).unwrap().0.remove(0);
    assert_eq!(task.on_pairs().unwrap().features()[5], Rational::new(1, 6));
}

#[test]
fn a_run_of_0_2_0_is_taken_up_with_its_seed_unchanged() {
    let folder = copies();
    let recipe = "--preset trajectory --states 3 --dimension 1 --task-count 20 --steps 5 --held-out 4 \
        --checkpoints 2 --activation tanh --depth 2 --context trajectory:3";
    let summary = folder.json(&format!("train {recipe} --seeds 2 --out run-v2 --json"));
    assert_keeps(&summary["seeds"][0], &json_in(stored("run-v2/summary.json"))["seeds"][0], "seed 0");
    assert_eq!(summary["seeds"][1]["seed"], 1);
    for name in ["run-v2/seed-0.json", "run-v2/snapshots/seed-0.npz", "run-v2/logs/seed-0.json"] {
        assert_eq!(fs::read(folder.path(name)).unwrap(), fs::read(stored(name)).unwrap(), "{name}");
    }
}

#[test]
fn results_still_hold_all_that_was_stored() {
    let folder = copies().and("t.json", ONE_STATE);
    for (inputs, depth, curve, update) in [
        ("--params td --tasks t.json", 1, "curve-v1.csv", "update-v1"),
        ("--params params-v2.json --tasks tasks-v2.json", 2, "curve-v1-with-origin.csv", "update-v2"),
    ] {
        folder.succeeds(&format!("neu {inputs} --depth 1,2 --csv new.csv"));
        let [new, old] = ["new.csv", curve].map(|name| {
            let rows = csv::Reader::from_path(folder.path(name)).unwrap().into_deserialize();
            rows.map(Result::unwrap).collect::<Vec<BTreeMap<String, String>>>()
        });
        assert_eq!(new.len(), old.len());
        for (new, old) in new.iter().zip(&old) {
            assert_keeps(&serde_json::json!(new), &serde_json::json!(old), curve);
        }
        for extension in ["json", "npz"] {
            folder.succeeds(&format!("neu {inputs} --depth {depth} --arith exact --update new.{extension}"));
            folder.refuses(&format!("construct {update}.{extension}"), &["`ictd-update`"]);
        }
        assert_keeps(&json_in(folder.path("new.json")), &json_in(stored(&format!("{update}.json"))), update);
        let [new, old] = [folder.path("new.npz"), stored(&format!("{update}.npz"))].map(arrays);
        old.iter().for_each(|(name, bytes)| assert_eq!(new[name], *bytes, "{update}: {name}"));
    }
}
