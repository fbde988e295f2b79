//! Seeded mutations of valid files. `ICTD_FUZZ_ROUNDS` sets how many each file gets.

use std::fs;
use std::path::Path;

use rand::RngExt;
use rand_chacha::ChaCha8Rng;
use serde_json::value::to_raw_value;

use super::*;
use crate::control::Control;
use crate::number::Rational;
use crate::task::{Tasks, seeded};

/// Pieces that lie near the edge of what a reader takes.
const PIECES: &str = "[ ] [] [[]] { } , : \" null true - . e / 0 1 2 9 -1 0.5 1e-7 1e-400 1e400 \"1/0\" \"1/3\" \
    0.499999 0.4999989999999 1.00000000000000000001 0.99999999999999999999 18446744073709551615 4294967296 \
    NaN \n \r \t # ( ) ' − \\ \"policy\":[0,1], \"weight\":0, \"query\":\"state:1\", \"features\":[1,2],";

const MDP: &str = r#"{"gamma": 1, "layout": "ass", "transitions": [[[1, 0], [0.5, 0.5]], [[1, 0], [1, 0]]], "rewards": [[0, 0], [1, 2]]}"#;

const STEPS: &str =
    r#"{"gamma": 0.5, "steps": [[0, 0, 1, 0.25, 2], [0, 0, 1, 0.75, -1], [0, 1, 0, 1, 0], [1, 0, 0, 1, 3]]}"#;

fn mutated(original: &[u8], rng: &mut ChaCha8Rng) -> Vec<u8> {
    let pieces: Vec<&str> = PIECES.split(' ').collect();
    let mut bytes = original.to_vec();
    for _ in 0..rng.random_range(1..=3) {
        let start = rng.random_range(0..=bytes.len());
        let piece = pieces[rng.random_range(0..pieces.len())].bytes();
        let end = bytes.len().min(start + rng.random_range(0..6));
        let is_numeric = |byte: &&u8| b"0123456789.".contains(byte);
        match rng.random_range(0..8) {
            0 => _ = bytes.drain(start..end),
            1 => _ = bytes.splice(start..end, piece),
            2 => bytes[start..end].iter_mut().take(1).for_each(|byte| *byte = rng.random()),
            3 => bytes[start..].iter_mut().zip(piece).for_each(|(byte, new)| *byte = new),
            4 => _ = bytes.splice(start..start, bytes[rng.random_range(0..=start)..start].to_vec()),
            // The next number, so that the syntax often survives.
            _ => {
                let first = start + bytes[start..].iter().take_while(|byte| !is_numeric(byte)).count();
                let length = bytes[first..].iter().take_while(is_numeric).count();
                bytes.splice(first..first + length, piece);
            }
        }
    }
    bytes
}

/// Gives `read` each mutation as a file. It says whether it took the file; some it must, and some not.
fn fuzz(name: &str, original: &[u8], read: impl Fn(&Path) -> bool) {
    let rounds = std::env::var("ICTD_FUZZ_ROUNDS").map_or(600, |rounds| rounds.parse().unwrap());
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(Path::new(name).file_name().unwrap());
    let is_taken = |&round: &usize| {
        let bytes = mutated(original, &mut seeded(0, round));
        fs::write(&path, &bytes).unwrap();
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| read(&path)));
        outcome.unwrap_or_else(|_| panic!("{name}, round {round}: {}", bytes.escape_ascii()))
    };
    let taken = (0..rounds).filter(is_taken).count();
    assert!(0 < taken && taken < rounds, "{name}: {taken} of {rounds} were read");
}

fn fixture(name: &str) -> Vec<u8> {
    fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures").join(name)).unwrap()
}

/// Floats and fractions give the same verdict in the same words, and a task survives being written.
fn read_both_ways(path: &Path, options: &TaskOptions) -> bool {
    let supplied = &options.read(&Disk::default(), &Control::default()).unwrap();
    let (exact, float) = (
        TaskFile::<Rational>::open(&Disk::default(), path, supplied, &Control::default()),
        TaskFile::<f64>::open(&Disk::default(), path, supplied, &Control::default()),
    );
    assert_eq!(exact.as_ref().map(Tasks::count), float.as_ref().map(Tasks::count));
    let Ok(file) = exact else { return false };
    let task = file.task(0).unwrap();
    assert_eq!(task_from_json(&to_raw_value(&task_to_json(&task)).unwrap()), Ok(task));
    true
}

#[test]
fn mutated_tasks_are_read_or_refused_alike_in_every_arithmetic() {
    let own = |path: &Path| read_both_ways(path, &TaskOptions::default());
    fuzz("mdp.json", MDP.as_bytes(), own);
    fuzz("steps.json", STEPS.as_bytes(), own);
    for name in ["three-states.json", "sutton-walk.json", "stored/tasks-v1.json", "inputs/chain.npz"] {
        fuzz(name, &fixture(name), own);
    }
    let ordinary = ["storm.tra", "rows.tra", "chain.csv", "sparse.npz", "sas.npz", "infeasible.npz"];
    for name in ordinary.map(|name| format!("inputs/ordinary/{name}")) {
        let rewards = vec!["1,0,-2".into()];
        let supplied = TaskOptions { gamma: Some(Rational::new(1, 2)), rewards, ..TaskOptions::default() };
        fuzz(&name, &fixture(&name), |path| read_both_ways(path, &supplied));
    }
    for (name, rewards) in [("inputs/ruin.tra", "0,1,1,1,0"), ("inputs/choice.tra", "1,1,0")] {
        let rewards = vec![rewards.into()];
        let supplied = TaskOptions { gamma: Some(1.into()), rewards, ..TaskOptions::default() };
        fuzz(name, &fixture(name), |path| read_both_ways(path, &supplied));
    }
}

#[test]
fn mutated_parameters_are_refused_or_survive_being_written() {
    let stored = ["stored/params-v1.json", "stored/params-lambda-v1.json", "stored/params-v1.npz"];
    let others = [
        "inputs/log.npz",
        "inputs/attn.safetensors",
        "inputs/layers.safetensors",
        "inputs/ordinary/tied-abab.safetensors",
        "two-heads.json",
    ];
    for name in stored.into_iter().chain(others) {
        fuzz(name, &fixture(name), |path| {
            let Ok(params) = read_params(path) else { return false };
            assert_eq!(params_from_json(&to_raw_value(&params_to_json(&params)).unwrap()), Ok(params));
            true
        });
    }
}

#[test]
fn mutated_arrays_are_refused_or_fill_their_shape() {
    let read = |text: &str| {
        let array = ArrayReader { disk: &Disk::default(), no_labels: false, control: &Control::default() }
            .read(&text.into(), Width::Rewards);
        array.inspect(|array| assert_eq!(array.entries.len(), tensor::count(&array.shape))).is_ok()
    };
    for name in ["inputs/ruin.srew", "inputs/features.npy", "inputs/ordinary/chain.csv"] {
        fuzz(name, &fixture(name), |path| read(path.to_str().unwrap()));
    }
    fuzz("steps.rew", b"0 1 1 2\n1 0 1 1/2\n", |path| read(path.to_str().unwrap()));
    fuzz("sheet.csv", b"Title;;\r\n;a;b\r\na;0,5;\"1,25\"\r\nb;1;0\r\n", |path| read(path.to_str().unwrap()));
    for typed in ["1,-1/2;0.25,3e2", "[[1, 2], [\"1/3\", 4]]"] {
        fuzz("typed", typed.as_bytes(), |path| read(&read_text(path).unwrap()));
    }
}
