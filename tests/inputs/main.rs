//! The program on real files, messy files and bad files: `neu`, `construct`, `tasks` and `completions`.

#![cfg(feature = "cli")]

mod checkpoints;
mod evaluation;
mod guesses;
mod known;
mod limits;
mod mess;
mod models;
mod neu;
mod options;
mod ordinary;
mod rewards;
mod stored;
mod tables;
mod tasks;
mod written;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use ictd::Rational;
use serde_json::Value;

/// A task with two states whose values are 18/7 and 26/7.
const CHAIN: &str = r#"{"gamma": 0.5, "transitions": [[0.5, 0.5], [0.25, 0.75]], "rewards": [1, 2]}"#;

/// A scratch folder to run the program in.
struct Folder(tempfile::TempDir);

struct Run {
    status: Option<i32>,
    stdout: String,
    stderr: String,
}

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures").join(name)
}

fn rational(value: &Value) -> Rational {
    value.as_str().map_or_else(|| value.to_string(), Into::into).parse().unwrap()
}

/// The numbers in nested lists, in order.
fn leaves(value: &Value) -> Vec<&Value> {
    value.as_array().map_or_else(|| vec![value], |items| items.iter().flat_map(leaves).collect())
}

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn with(name: &str, content: impl AsRef<[u8]>) -> Self {
        Self::new().and(name, content)
    }

    fn and(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        fs::write(self.path(name), content).unwrap();
        self
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// The words of `line` are the arguments. `@name` is a fixture.
    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_ictd"));
        let word = |word: &str| word.strip_prefix('@').map_or_else(|| word.into(), fixture);
        command
            .current_dir(self.0.path())
            .env_remove("CLICOLOR_FORCE")
            .args(line.split_whitespace().map(word));
        command
    }

    fn run(&self, line: &str) -> Run {
        let output = self.command(line).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Run { status: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    #[track_caller]
    fn succeeds(&self, line: &str) -> Run {
        let run = self.run(line);
        assert_eq!(run.status, Some(0), "{line}: {}", run.stderr);
        run
    }

    /// Each JSON value that the command prints.
    #[track_caller]
    fn all(&self, line: &str) -> Vec<Value> {
        serde_json::Deserializer::from_str(&self.succeeds(line).stdout)
            .into_iter()
            .map(Result::unwrap)
            .collect()
    }

    #[track_caller]
    fn json(&self, line: &str) -> Value {
        let [value] = self.all(line).try_into().unwrap();
        value
    }

    /// The command exits with 2, prints no result, and says each of the `parts`. Gives what it said.
    #[track_caller]
    fn refuses(&self, line: &str, parts: &[&str]) -> String {
        let run = self.run(line);
        assert_eq!((run.status, run.stdout.as_str()), (Some(2), ""), "{line}: {}", run.stderr);
        assert!(parts.iter().all(|part| run.stderr.contains(part)), "{line}: no {parts:?} in {}", run.stderr);
        run.stderr
    }
}
