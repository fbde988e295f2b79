//! Each `console` block of the manual is run, and must print what the page says.

use std::fs;

use super::{Desk, root};

/// Whether `found` is `expected`, in which a line of `…` stands for any lines.
fn matches(expected: &[&str], found: &[&str]) -> bool {
    match expected.split_first() {
        None => found.is_empty(),
        Some((line, rest)) if line.trim() == "…" => {
            (0..=found.len()).any(|skipped| matches(rest, &found[skipped..]))
        }
        Some((line, rest)) => found.first() == Some(line) && matches(rest, &found[1..]),
    }
}

#[test]
fn only_the_same_lines_match() {
    assert!(matches(&["a", "…", "d"], &["a", "b", "c", "d"]));
    assert!(
        !matches(&["a", "…", "c"], &["a", "c", "d"]) && !matches(&["a"], &["b"]) && !matches(&["a"], &[])
    );
}

#[test]
fn every_page_prints_what_it_says() {
    let pages = fs::read_dir(root().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let (mut commands, mut faults) = (0, Vec::new());
    for page in pages.filter(|path| path.is_file()).chain([root().join("README.md")]) {
        let (desk, text) = (Desk::new(), fs::read_to_string(&page).unwrap());
        let blocks = text.split("```console").skip(1).map(|rest| rest.split("\n```").next().unwrap());
        for example in blocks.flat_map(|block| block.split("\n$ ").skip(1)) {
            let lines: Vec<&str> = example.trim_end().lines().collect();
            let outcome = desk.run(lines[0]);
            if outcome.status == 2
                || !matches(&lines[1..], &outcome.stdout.trim_end().lines().collect::<Vec<_>>())
            {
                faults.push(format!(
                    "{}: $ {}\n{}{}",
                    page.display(),
                    lines[0],
                    outcome.stdout,
                    outcome.stderr
                ));
            }
            commands += 1;
        }
    }
    assert!(faults.is_empty() && commands >= 10, "{}", faults.join("\n"));
}

#[test]
fn every_help_has_examples() {
    let desk = Desk::new();
    let commands = [
        "",
        "check",
        "neu",
        "search",
        "replay",
        "train",
        "inspect",
        "plot",
        "construct",
        "tasks",
        "limit",
        "equilibrium",
        "prove",
        "explain",
        "completions",
    ];
    for command in commands {
        assert!(desk.run(&format!("ictd {command} --help")).stdout.contains("Examples:"), "{command}");
    }
}
