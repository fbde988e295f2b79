//! A run's folder: going on with it, and never losing what is in it.

use std::fs;
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use approx::assert_relative_eq;
use ictd::commands::train::{Preset, Request};
use ictd::control::{Control, Event};
use serde_json::Value;

use crate::{Scratch, TINY, files, number};

#[test]
fn a_killed_run_goes_on_to_the_same_result() {
    let scratch = Scratch::new();
    let run = format!("{TINY} --steps 20 --seeds 12 --threads 1");
    let mut child = scratch
        .command(&format!("{run} --out stopped"))
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    while !scratch.path("stopped/logs/seed-1.json").exists() && child.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_millis(1));
    }
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(scratch.path("stopped/seed-1.json").exists());
    assert_eq!(scratch.ok(&format!("{run} --out stopped")), scratch.ok(&format!("{run} --out whole")));
    assert!(scratch.files("stopped") == scratch.files("whole"));
}

#[test]
fn finished_seeds_are_kept_and_not_trained_again() {
    let scratch = Scratch::new();
    scratch.ok(&format!("{TINY} --seeds 2 --out run"));
    let marked = scratch.read("run/seed-0.json") + "\n";
    scratch.write("run/seed-0.json", &marked);
    assert_eq!(scratch.json(&format!("{TINY} --seeds 3 --out run"))["seeds"][2]["seed"], 2);
    assert_eq!(scratch.json(&format!("{TINY} --seeds 1 --out run"))["seeds"][2]["seed"], 2);
    assert_eq!(scratch.read("run/seed-0.json"), marked);
}

#[test]
fn another_run_is_replaced_only_on_request() {
    let scratch = Scratch::new();
    scratch.write("run/notes.txt", "mine");
    scratch.ok(&format!("{TINY} --seeds 2 --out run"));
    scratch.refuses(&format!("{TINY} --loss mc --out run"), "with --loss td where this has --loss mc");
    scratch.refuses(&format!("{TINY} --gamma 2 --out run --overwrite"), "--gamma");
    scratch.ok(&format!("{TINY} --loss mc --out run --overwrite"));
    scratch.write("fresh/notes.txt", "mine");
    scratch.ok(&format!("{TINY} --loss mc --out fresh"));
    assert!(scratch.files("run") == scratch.files("fresh"));
}

#[test]
fn files_of_other_programs_are_not_overwritten() {
    for name in ["summary.json", "settings.json", "measures.csv", "seed-0.json", "figures/msve.svg"] {
        let scratch = Scratch::new();
        scratch.write(&format!("run/{name}"), "{}");
        for overwrite in ["", "--overwrite"] {
            scratch.refuses(&format!("{TINY} --out run {overwrite}"), "move it");
        }
        scratch.refuses(&format!("{TINY} --out run/{name} --overwrite"), "it is a file");
    }
}

#[test]
fn more_seeds_or_data_replace_no_file_that_the_user_put_in_the_folder() {
    let scratch = Scratch::new();
    scratch.ok(&format!("{TINY} --out run"));
    scratch.write("run/seed-12.json", r#"{"P": [[1]]}"#);
    scratch.write("run/figures/msve.csv", "my,own\n1,2\n");
    for overwrite in ["", "--overwrite"] {
        scratch
            .refuses(&format!("{TINY} --out run --seeds 13 {overwrite}"), "seed-12.json: it is in the way");
        scratch.refuses(&format!("{TINY} --out run --data {overwrite}"), "msve.csv: it is in the way");
        scratch.ok(&format!("{TINY} --out run --seeds 2 {overwrite}"));
    }
    assert_eq!(scratch.read("run/seed-12.json"), r#"{"P": [[1]]}"#);
    assert_eq!(scratch.read("run/figures/msve.csv"), "my,own\n1,2\n");
    scratch.refuses("inspect td --figures run/figures --data", "msve.csv: it is in the way");
}

#[test]
fn damage_and_newer_formats_are_named() {
    let scratch = Scratch::new();
    let run = format!("{TINY} --seeds 2 --out run");
    scratch.ok(&run);
    let whole = scratch.files("run");
    let damage = [
        ("logs/seed-0.json", "{".to_owned(), "seed-0.json: it is not JSON"),
        ("logs/seed-0.json", whole["logs/seed-1.json"].clone(), "not seed 0"),
        (
            "seed-1.json",
            r#"{"P": [[0,0,0],[0,0,0],[0,0,1]], "Q": [[0,0,0],[0,0,0],[0,0,0]]}"#.into(),
            "not seed 1",
        ),
    ];
    for (name, text, reason) in damage {
        scratch.write(&format!("run/{name}"), &text);
        scratch.refuses(&run, reason);
        fs::remove_file(scratch.path(&format!("run/{name}"))).unwrap();
        scratch.ok(&run);
        assert!(scratch.files("run") == whole);
    }
    scratch.write("run/settings.json", &whole["settings.json"].replace("\"version\": 2", "\"version\": 999"));
    scratch.refuses(&run, "upgrade ictd");
}

#[test]
fn a_folder_in_use_is_refused() {
    let scratch = Scratch::new();
    scratch.ok(&format!("{TINY} --out run"));
    let lock = fs::File::open(scratch.path("run/.lock")).unwrap();
    lock.lock().unwrap();
    scratch.refuses(&format!("{TINY} --out run --overwrite"), "another `ictd train`");
}

#[test]
fn a_run_that_another_version_began_goes_on_with_a_warning() {
    let scratch = Scratch::new();
    let run = format!("{TINY} --out run");
    scratch.ok(&run);
    assert!(!scratch.remarks(&run).contains("begun by"));
    let settings = scratch.read("run/settings.json");
    scratch.write("run/settings.json", &settings.replace(env!("CARGO_PKG_VERSION"), "0.0.7"));
    assert!(scratch.remarks(&format!("{run} --seeds 2")).contains("was begun by ictd 0.0.7"));
}

/// Every number of `stored` is in `new` at the same place, and so is everything else.
fn assert_covers(new: &Value, stored: &Value) {
    match stored {
        Value::Object(members) => members.iter().for_each(|(key, stored)| assert_covers(&new[key], stored)),
        Value::Array(items) => {
            items.iter().enumerate().for_each(|(index, stored)| assert_covers(&new[index], stored))
        }
        Value::Number(_) => assert_relative_eq!(number(new), number(stored), max_relative = 1e-7),
        _ => assert_eq!(new, stored),
    }
}

/// `fixtures/run` was written by version 0.1.0, which logged fewer measures.
#[test]
fn a_stored_run_goes_on_with_its_seeds_as_they_were() {
    let run = "train --preset trajectory --loss mc --states 3 --dimension 1 --task-count 100 --held-out 8 \
               --checkpoints 2 --seeds 2 --out run";
    let stored = files(&Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/run"));
    let scratch = Scratch::new();
    stored.iter().for_each(|(name, text)| scratch.write(&format!("run/{name}"), text));
    let summary = scratch.json(run);
    assert_covers(&summary, &serde_json::from_str(&stored["summary.json"]).unwrap());
    assert_eq!(summary["seeds"][1]["ictd_cosine"], scratch.json("inspect run/seed-1.json")["ictd_cosine"]);
    assert!(summary["median"]["nearest_msve"].is_number());
    assert!(
        ["seed-0.json", "logs/seed-1.json"].iter().all(|name| scratch.files("run")[*name] == stored[*name])
    );
}

#[test]
fn a_library_call_reports_progress_and_can_be_cancelled() {
    let mut request = Request::new(Preset::Trajectory.recipe());
    (request.recipe.task_count, request.recipe.held_out) = (1_000_000, 2);
    let (sender, receiver) = std::sync::mpsc::channel();
    let control = Control::listening(move |event| {
        if let Event::Progress { stage: "training steps", done: done @ 1.., total } = event {
            _ = sender.send((done, total));
        }
    });
    std::thread::scope(|scope| {
        let running = scope.spawn(|| request.run(&control));
        let first = receiver.recv();
        control.cancel();
        assert_eq!(first, Ok((1, 5_000_000)));
        assert_eq!(running.join().unwrap().unwrap_err().kind(), ictd::ErrorKind::Cancelled);
    });
}
