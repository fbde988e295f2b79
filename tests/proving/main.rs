//! `ictd prove` and `ictd explain`, as a user runs them.

use assert_cmd::cargo::cargo_bin_cmd;
use serde_json::Value;

/// The exit status, the standard output and the standard error.
fn run(arguments: &str) -> (i32, String, String) {
    let output = cargo_bin_cmd!("ictd").args(arguments.split(' ')).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

fn json(arguments: &str) -> Value {
    let (status, out, error) = run(&format!("{arguments} --json"));
    assert_eq!(status, 0, "{error}");
    serde_json::from_str(&out).unwrap()
}

#[test]
fn a_proof_is_printed_as_text_json_or_latex() {
    let proof = json("prove td-lambda:lambda=1/3");
    assert_eq!(proof["verdict"], "proved");
    let statement = proof["statement"].as_str().unwrap();
    assert!(statement.contains("(1/3)^(i−j)") && run("prove td-lambda:lambda=1/3").1.contains(statement));
    assert_eq!(run("prove td-lambda:lambda=1/3 --latex").1, proof["latex"]);
}

#[test]
fn an_explanation_has_the_name_and_the_errors() {
    let explained = json("explain residual-gradient:step=1/3,scale=-2 --tasks boyan:count=2 --depth 2");
    let (layer, msve) = (&explained["layers"][0], &explained["msve"]);
    assert_eq!(layer["algorithm"]["theorem"], "residual-gradient");
    assert!(layer["lost"].is_null() && !msve["given"].is_null() && !msve["named"].is_null());
    assert!(json("explain td --activation relu")["layers"][0]["algorithm"].is_null());
    assert!(run("explain td:step=1e-20 --latex").1.contains(r"1 \times 10^{-20}"));
}

#[test]
fn bad_input_is_refused_with_the_remedy() {
    for (arguments, remedy) in [
        ("prove sarza", "did you mean `sarsa`"),
        ("prove td:step=1/2", "leave out the settings"),
        ("prove td-lambda:lambda=2", "from 0 to 1"),
        ("explain td --depth 3", "give --tasks"),
        ("explain td --tasks boyan", "give --depth"),
        ("explain td --tolerance 2", "from 0 to below 1"),
        ("explain softmax-td", "gamma=9/10"),
    ] {
        let (status, _, error) = run(arguments);
        assert!(status == 2 && error.contains(remedy), "{arguments}: {error}");
    }
}
