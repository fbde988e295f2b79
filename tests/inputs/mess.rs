//! JSON as people really save and type it: the clean file's result, or a message with the cause.

use crate::{CHAIN, Folder};

const NEU: &str = "neu --params td --tasks t.json --depth 2 --json --arith";
const ROWS: &str = "[[0.5, 0.5], [0.25, 0.75]]";

/// [`CHAIN`] with one part replaced.
fn edited(old: &str, new: &str) -> String {
    assert!(CHAIN.contains(old));
    CHAIN.replacen(old, new, 1)
}

fn with_key(member: &str) -> String {
    edited("{", &format!("{{{member}, "))
}

#[test]
fn harmless_differences_give_the_clean_result() {
    let utf16: Vec<u8> = format!("\u{feff}{CHAIN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [
        format!("\u{feff}{}\r\n\r\n", CHAIN.replace(", ", ",\r\n\t")),
        format!("[{CHAIN}]"),
        format!(r#"{{"format": "ictd-tasks", "version": 1.0, "tasks": [{CHAIN}, {CHAIN}]}}"#),
        edited("[1, 2]", "[[1], [2]]"),
        edited("gamma", r"g\u0061mma"),
        edited("[1, 2]", r#"[["1.0", " 4\/2 "]]"#),
        edited(ROWS, r#"[["1/2", 5e-1], [".25", 7.500000000000000000E-01]]"#),
        with_key(r#""features": null, "query": " Stationary", "weight": 4"#),
    ];
    for arith in ["exact", "f64"] {
        let clean = Folder::with("t.json", CHAIN).succeeds(&format!("{NEU} {arith}")).stdout;
        for bytes in texts.iter().map(String::as_bytes).chain([&utf16[..]]) {
            let run = Folder::with("t.json", bytes).succeeds(&format!("{NEU} {arith}"));
            assert_eq!((&run.stdout, run.stderr.as_str()), (&clean, ""), "{}", bytes.escape_ascii());
        }
    }
}

#[test]
fn a_bad_task_is_refused_in_the_same_words_in_every_arithmetic() {
    let cases: &[(String, &[&str])] = &[
        (edited("0.25, 0.75", r#""1/3", "1/3""#), &["transitions: row 1 sums to 2/3"]),
        (edited(ROWS, "[[1, 0, 0], [0.45, 0.9, 0.45], [1, 0, 0]]"), &["row 1 sums to", "1.8"]),
        (edited("0.25, 0.75", "0.25, 0.7499989999999"), &["row 1 sums to"]),
        (edited(ROWS, "[[0.5, 0.25], [0.5, 0.75]]"), &["looks transposed"]),
        (edited("0.25, 0.75", "-0.25, 1.25"), &["entry 0 of row 1", "negative"]),
        (edited("0.25, 0.75", "-1e-400, 1"), &["entry 0 of row 1", "negative"]),
        (edited(ROWS, "[[1, 0], [0, 1]]"), &["2 closed classes", "query"]),
        (edited(ROWS, "[[1, 0], [1]]"), &["transitions: [1] has 1 entries, but [0] has 2"]),
        (edited(ROWS, "[[1, 0], 1]"), &["transitions: [1] is not a list"]),
        (edited(ROWS, "[[1, 0]]"), &["transitions: it is 1×2"]),
        (edited(ROWS, "[]"), &["transitions: it is an empty list"]),
        (edited("0.5", "1.5"), &["gamma is", "from 0 to 1"]),
        (edited("0.5", "1.00000000000000000001"), &["gamma is", "from 0 to 1"]),
        (edited("0.5", "1"), &["states [0, 1] never ends"]),
        (edited("0.5", r#""0,5""#), &["gamma: `0,5` is not a number"]),
        (edited("0.5", "null"), &["`gamma` is missing", "--gamma"]),
        (edited("0.5", "1/2"), &["line 1", "fraction in quotes"]),
        (edited("gamma", "gama"), &["unknown key `gama`; did you mean `gamma`?"]),
        (with_key(r#""gamma": 0.9"#), &["`gamma` is given twice"]),
        (edited("[1, 2]", "[1, 2, 3]"), &["rewards: it is a list of 3", "2 states"]),
        (edited("[1, 2]", r#"[1, "1/0"]"#), &["rewards: [1]", "divides by zero"]),
        (edited("[1, 2]", "[1, NaN]"), &["line 1", "not finite"]),
        (edited("[1, 2]", "[-Infinity, 1]"), &["rewards: entry[0]", "not finite"]),
        (edited("[1, 2]", "[1, 2],\n"), &["no comma after the last"]),
        (edited("[1, 2]", "[1, 2,]"), &["no comma after the last"]),
        (with_key(r#""features": [[1, 0]]"#), &["features: it is 1×2"]),
        (with_key(r#""query": [0.5, 0.6]"#), &["query", "sums to"]),
        (with_key(r#""query": "unifrom""#), &["did you mean `uniform`?"]),
        (with_key(r#""weight": -1"#), &["weight", "negative"]),
        (with_key(r#""weight": 0"#), &["weight 0"]),
        (with_key(r#""policy": [0, 0]"#), &["no actions"]),
        (with_key(r#""version": 4, "novelty": 1"#), &["version is 4", "upgrade"]),
        (with_key(r#""format": "ictd-params""#), &["`ictd-params`", "`ictd-tasks` is needed"]),
        (CHAIN[..40].into(), &["truncated"]),
        (CHAIN.replace('"', "'"), &["double quotes"]),
        (format!("// a chain\n{CHAIN}"), &["no comments"]),
        (format!("```json\n{CHAIN}\n```"), &["Markdown fence"]),
        (String::new(), &["empty"]),
        (r#"{"tasks": []}"#.into(), &["list of tasks is empty"]),
        (format!("[{CHAIN}, {}, {{}}]", edited("0.5", "2")), &["task 1: gamma is 2"]),
        (format!("[{CHAIN},\n3]"), &["line 2", "give a task"]),
    ];
    for (text, parts) in cases {
        let folder = Folder::with("t.json", text);
        let message = folder.refuses(&format!("{NEU} exact"), parts);
        assert!(message.contains("t.json: "), "{message}");
        assert_eq!(folder.refuses(&format!("{NEU} f64"), parts), message);
    }
}

#[test]
fn a_row_is_valid_by_its_decimals_and_not_by_their_floats() {
    let folder = Folder::with("t.json", edited(ROWS, "[[0.06, 0.94], [0.7, 0.3]]"));
    for arith in ["exact", "f64"] {
        assert_eq!(folder.succeeds(&format!("{NEU} {arith}")).stderr, "");
    }
}

#[test]
fn rows_within_a_millionth_are_rescaled_with_one_warning() {
    let task = edited(ROWS, "[[0.4999995, 0.4999995], [0.25000025, 0.75000075]]");
    let folder = Folder::with("t.json", format!("[{task}, {task}]"));
    for arith in ["exact", "f64"] {
        let run = folder.succeeds(&format!("{NEU} {arith}"));
        assert_eq!(run.stdout, Folder::with("t.json", CHAIN).succeeds(&format!("{NEU} {arith}")).stdout);
        assert!(run.stderr.contains("rescaled 4 rows") && run.stderr.lines().count() == 1, "{}", run.stderr);
    }
}

#[test]
fn bad_parameters_are_refused() {
    let zeros = "[[0, 0, 0], [0, 0, 0], [0, 0, 0]]";
    let cases: &[(String, &[&str])] = &[
        (format!(r#"{{"P": {zeros}}}"#), &["`Q` is missing"]),
        (format!(r#"{{"p": {zeros}, "q": {zeros}}}"#), &["did you mean `P`?"]),
        (format!(r#"{{"P": {zeros}, "Q": [{zeros}]}}"#), &["Q: it is 1×3×3", "3×3"]),
        (r#"{"P": [[1, 0], [0, 1]], "Q": [[1, 0], [0, 1]]}"#.into(), &["2×2", "D = 2d+1"]),
        (r#"{"P": [], "Q": []}"#.into(), &["P: it is an empty list"]),
        (format!(r#"{{"P": {zeros}, "Q": {zeros}, "lambda": 1}}"#), &["td-lambda"]),
        (format!(r#"{{"P": {zeros}, "Q": {zeros}}}"#), &["t.json", "features do not fit", "5×5"]),
    ];
    for (text, parts) in cases {
        let folder = Folder::with("p.json", text).and("t.json", CHAIN);
        assert!(folder.refuses("neu --params p.json --tasks t.json --depth 1", parts).contains("p.json"));
    }
}

#[test]
fn a_mistyped_name_gets_a_suggestion_and_a_missing_file_says_so() {
    let folder = Folder::new();
    folder.refuses("tasks boyen:states=3", &["did you mean `boyan`?"]);
    folder.refuses("tasks grid:state=3", &["did you mean `states`?"]);
    folder.refuses("construct td-lamda", &["did you mean `td-lambda`?"]);
    folder.refuses("tasks grid.json", &["grid.json: there is no such file"]);
    folder.refuses("tasks .", &["cannot read"]);
}
