//! `ictd train`, `ictd inspect` and `ictd plot`, as a user runs them.

#![cfg(feature = "cli")]

mod folder;
mod given;
mod inspect;
mod large;
mod models;
mod one_hot;
mod plot;
mod train;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;

/// A run that takes a few milliseconds.
const TINY: &str = "train --preset model --states 2 --depth 2 --task-count 40 --held-out 4 --checkpoints 2";

/// A scratch folder to run the program in.
struct Scratch(tempfile::TempDir);

impl Scratch {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_ictd"));
        command.current_dir(self.0.path()).args(line.split_whitespace()).env_remove("CLICOLOR_FORCE");
        command
    }

    /// The stdout of a command that must succeed.
    fn ok(&self, line: &str) -> String {
        let Output { status, stdout, stderr } = self.command(line).output().unwrap();
        assert!(status.success(), "{line}: {}", String::from_utf8_lossy(&stderr));
        String::from_utf8(stdout).unwrap()
    }

    /// The stderr of a command that must succeed.
    fn remarks(&self, line: &str) -> String {
        let Output { status, stderr, .. } = self.command(line).output().unwrap();
        assert!(status.success(), "{line}: {}", String::from_utf8_lossy(&stderr));
        String::from_utf8(stderr).unwrap()
    }

    fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.ok(&format!("{line} --json"))).unwrap()
    }

    /// Asserts that a command exits with 2, says `reason`, and changes no file.
    fn refuses(&self, line: &str, reason: &str) {
        let before = self.files("");
        let output = self.command(line).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(2) && message.contains(reason), "{line}: {message}");
        assert!(output.stdout.is_empty() && self.files("") == before, "{line} left something behind");
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    fn files(&self, folder: &str) -> BTreeMap<String, String> {
        files(&self.path(folder))
    }
}

/// The text of every file under `folder`, by its path from there. Lock files are left out.
fn files(folder: &Path) -> BTreeMap<String, String> {
    let mut found = BTreeMap::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        if entry.path().is_dir() {
            found.extend(
                files(&entry.path()).into_iter().map(|(inner, text)| (format!("{name}/{inner}"), text)),
            );
        } else if !name.starts_with('.') {
            found.insert(name, text_of(&fs::read(entry.path()).unwrap()));
        }
    }
    found
}

/// Text as it is, and any other bytes as their numbers.
fn text_of(bytes: &[u8]) -> String {
    String::from_utf8(bytes.into()).unwrap_or_else(|_| format!("{bytes:?}"))
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is not a number"))
}
