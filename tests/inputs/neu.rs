//! What `neu` prints.

use std::io::Read;
use std::process::Stdio;

use crate::{CHAIN, Folder};

/// J is 5/2 at depth 1 and 97/32 at depth 2.
pub const ONE_STATE: &str = r#"{"gamma": 0.5, "transitions": [[1]], "rewards": [1]}"#;
const NEU: &str = "neu --params td --tasks t.json";

fn words(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn depths_are_listed_or_ranged() {
    let folder = Folder::with("t.json", ONE_STATE);
    let results = folder.all(&format!("{NEU} --json --depth 9,1..3,4-5,6..=7,10..30:10"));
    let depths: Vec<_> = results.iter().map(|result| result["depth"].as_u64().unwrap()).collect();
    assert_eq!(depths, [9, 1, 2, 3, 4, 5, 6, 7, 10, 20, 30]);
    for (depth, cause) in
        [("0", "start at 1"), ("5..2", "write 2..5"), ("1:5", "a range"), ("1,,2", "a list")]
    {
        folder.refuses(&format!("{NEU} --depth {depth}"), &["--depth", cause]);
    }
    folder.refuses(NEU, &["give --depth"]);
}

#[test]
fn the_table_has_the_msve_beside_j_and_the_share_of_each_block() {
    let table =
        Folder::with("t.json", ONE_STATE).succeeds(&format!("{NEU} --depth 2,1 --arith exact")).stdout;
    let table = words(&table);
    assert!(table.contains("depth J MSVE 2 97/32 1/4 1 5/2 1"), "{table}");
    assert!(
        table.ends_with("φ 0% 0% 0% φ 20% 0% 0% γφ′ 0% 0% 0% γφ′ 10% 0% 0% r 20% 10% 20% r 20% 0% 0%"),
        "{table}"
    );
}

#[test]
fn sparse_leaves_out_the_entries_that_are_not_free() {
    let result = Folder::with("t.json", ONE_STATE)
        .json(&format!("{NEU} --depth 1 --arith exact --free sparse --json"));
    assert_eq!(result["neu"], "2");
}

#[test]
fn digits_are_as_many_as_asked_for() {
    let table = Folder::with("t.json", CHAIN)
        .succeeds("neu --params zero --tasks t.json --depth 1 --digits 30")
        .stdout;
    // The MSVE of θ = 0 is (18² + 2·26²) / (3·7²) = 1676/147.
    assert!(words(&table).ends_with("1 0 11.4013605442176870748299319728"), "{table}");
}

#[test]
fn floats_are_labelled_and_never_overflow_silently() {
    let folder = Folder::with("t.json", CHAIN);
    assert!(folder.succeeds(&format!("{NEU} --depth 1 --arith f64")).stdout.contains("uncertified"));
    assert_eq!(folder.json(&format!("{NEU} --depth 1 --arith f64 --json"))["certified"], false);
    folder.refuses(&format!("{NEU} --depth 2000 --arith f64 --features 3,3"), &["overflows"]);
    folder.refuses(&format!("{NEU} --depth 1 --arith f64 --rewards 1e400,1"), &["overflows"]);
    Folder::with("t.json", CHAIN.replace("[1, 2]", "[1e400, 2]"))
        .refuses("tasks t.json --arith f64 --json", &["overflows"]);
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let folder = Folder::new();
    for line in
        ["neu --params td --tasks dense:count=1 --depth 1..300 --arith f64 --json", "tasks grid --json"]
    {
        let mut child = folder.command(line).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()), "{line}");
    }
}

#[test]
fn completions_know_the_flags_and_help_has_examples() {
    let folder = Folder::new();
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(folder.succeeds(&format!("completions {shell}")).stdout.contains("preconditioner"));
    }
    for command in ["neu", "construct", "tasks", "completions"] {
        let help = folder.succeeds(&format!("{command} --help")).stdout;
        assert!(help.contains(&format!("Examples:\n  ictd {command} ")) && !help.contains('\u{1b}'));
    }
}
