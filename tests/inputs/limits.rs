//! Past each limit there is a refusal that names it.

use std::fs::{self, File};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use ictd::ErrorKind;
use ictd::commands::{TasksSpec, tasks};
use ictd::control::{Control, Event};

use crate::{CHAIN, Folder, fixture};

const PAST: &str = "past the limit of";

#[test]
fn arguments_past_a_limit_are_refused() {
    let folder = Folder::with("t.json", CHAIN);
    let neu = "neu --params td --tasks t.json --depth";
    for (line, limit) in [
        ("tasks dense:states=1001", "1000"),
        ("construct td:d=1001", "1000"),
        ("tasks dense:count=1000000001", "1000000000"),
        ("construct td:d=100,per-layer --depth 1000", "20000000"),
        (&format!("{neu} 100001"), "100000"),
        (&format!("{neu} 1..99999999999999999999999"), "100000"),
        (&format!("{neu} 1..100000,1..100000"), "100000"),
        (&format!("{neu} 1 --digits 1001"), "1000"),
        (&format!("{neu} 1 --context trajectory:10001"), "10000"),
        (&format!("{neu} 1 --gamma 1e999999999"), "±2000"),
        (&format!("{neu} 1 --gamma 0.{}", "3".repeat(2000)), "2000"),
    ] {
        folder.refuses(line, &[&format!("{PAST} {limit}")]);
    }
}

#[test]
fn files_past_a_limit_are_refused() {
    let row = format!("[{}1]", "0, ".repeat(1000));
    let stay: Vec<Vec<u8>> = (0..31).map(|from| (0..31).map(|to| u8::from(from == to)).collect()).collect();
    for (name, text, what) in [
        ("t.json", format!(r#"{{"transitions": [{row}]}}"#), "1001 states"),
        ("t.json", CHAIN.replace('}', &format!(r#", "features": [{row}, {row}]}}"#)), "1001 features"),
        ("t.json", CHAIN.replace("[1, 2]", "[1e999999999, 2]"), "exponent"),
        (
            "t.json",
            format!(r#"{{"gamma": 0, "transitions": [{stay:?}, {stay:?}], "rewards": {:?}}}"#, stay[0]),
            "policies",
        ),
        ("t.csv", "0,".repeat(1002), "1000 states or features"),
        ("t.csv", "0,1\n".repeat(1002), "1000 states or features"),
        ("t.tra", "99999999999 0".into(), "99999999999 states"),
        ("t.tra", "1 99999999 1\n0 99999998 0 1".into(), "numbers in a file"),
    ] {
        Folder::with(name, text).refuses(&format!("tasks {name}"), &[what, PAST]);
    }
    let folder = Folder::new();
    File::create(folder.path("big.json")).unwrap().set_len((256 << 20) + 1).unwrap();
    folder.refuses("tasks big.json", &["bytes in a file", PAST]);
}

#[test]
fn an_array_is_refused_by_the_size_that_its_header_claims() {
    let original = fs::read(fixture("inputs/features.npy")).unwrap();
    let at = original.windows(6).position(|window| window == b"(2, 1)").unwrap();
    for (shape, cause) in [
        ("(999999999, 9), }", "decompressed bytes"),
        ("(4294967296, 4294967296, 1), }", "decompressed bytes"),
        ("(2, 1001), }", "1001 features"),
        ("(3, 1), }", "do not fit its shape"),
    ] {
        let mut bytes = original.clone();
        bytes[at..at + shape.len()].copy_from_slice(shape.as_bytes());
        Folder::with("f.npy", bytes).and("t.json", CHAIN).refuses("tasks t.json --features f.npy", &[cause]);
    }
}

#[test]
fn a_family_that_is_too_large_to_hold_is_refused_before_its_tasks_are_made() {
    let control = Control::listening(|event| assert!(!matches!(event, Event::Progress { .. })));
    let refusal = TasksSpec::new("boyan:states=100,count=1001").read(&control).unwrap_err();
    assert!(refusal.to_string().contains("20020000 numbers"), "{refusal}");
}

#[test]
fn solving_a_task_stops_when_it_is_cancelled() {
    let control = Arc::new(OnceLock::<Control>::new());
    let (shared, reports) = (control.clone(), Arc::new(AtomicUsize::new(0)));
    let counted = reports.clone();
    let control = control.get_or_init(|| {
        Control::listening(move |event| {
            if matches!(event, Event::Progress { stage: "states", .. }) {
                counted.fetch_add(1, Ordering::Relaxed);
                shared.get().unwrap().cancel();
            }
        })
    });
    let stopped = tasks::Request::new("dense:states=40,count=1").run(control).unwrap_err();
    assert!(stopped.kind() == ErrorKind::Cancelled && reports.load(Ordering::Relaxed) <= 2);
}

#[test]
fn fractions_are_refused_by_the_work_that_the_chain_needs() {
    let folder = Folder::new();
    folder.refuses("tasks dense:states=500,count=1 --arith exact --json", &["--arith certified", "limit"]);
    let stay: Vec<_> = (0..500).map(|state| [state, state, 1, 1]).collect();
    let folder = folder.and("t.json", format!(r#"{{"gamma": 0.5, "steps": {stay:?}}}"#));
    assert!(folder.succeeds("tasks t.json --arith exact").stdout.contains("499    1       2"));
}
