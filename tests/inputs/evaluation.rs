//! `neu` on samples, several contexts and parameters, other activations, and numbers at the edge of floats.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use ictd::Rational;
use serde_json::{Value, json};

use crate::{CHAIN, Folder, fixture, leaves, rational};

const SAMPLED: &str = "neu --params td --tasks boyan:states=10,d=2,count=2 --depth 2 --context trajectory:30";

#[test]
fn samples_give_intervals_that_are_never_called_certified() {
    let folder = Folder::new();
    folder.refuses(SAMPLED, &["count tables", "--samples"]);
    let row = folder.json(&format!("{SAMPLED} --samples 50 --json --threads 1"));
    assert_eq!(row, folder.json(&format!("{SAMPLED} --samples 50 --json --threads 3 --seed 0")));
    assert_eq!(row["certified"], false);
    for key in ["neu", "msve"] {
        let [lo, estimate, hi] = ["lo", "estimate", "hi"].map(|end| row[key][end].as_f64().unwrap());
        assert!(0.0 < lo && lo < estimate && estimate < hi, "{row}");
    }
    let table = folder.succeeds(&format!("{SAMPLED} --samples 50")).stdout;
    assert!(table.contains("estimated from 50 contexts") && !table.contains("cert"), "{table}");
    folder.refuses(&format!("{SAMPLED} --samples 50 --arith certified"), &["nothing certifies", "--arith"]);
    folder.refuses(&format!("{SAMPLED} --samples 9"), &["at least 10"]);
    folder.refuses(&format!("{SAMPLED} --samples 99999999999"), &["limit", "fewer samples"]);
    folder.refuses("neu --params td --tasks boyan --depth 1 --samples 50", &["--context trajectory:N"]);
}

#[test]
fn several_lengths_are_drawn_against_n() {
    let folder = Folder::with("t.json", CHAIN);
    let of = |context: &str| format!("neu --params td --tasks t.json --depth 2 --context {context}");
    let rows = folder.all(&of("trajectory:2,4 --json --plot n.svg --data"));
    assert_eq!(rows, ["trajectory:2 --json", "trajectory:4 --json"].map(|context| folder.json(&of(context))));
    assert!(
        folder.read("n.svg").contains("transitions in the context, N")
            && folder.read("n.csv").contains(",trajectory:4,")
    );
    folder.refuses(&of("trajectory:2,4 --update u.json"), &["one context"]);
}

#[test]
fn several_parameters_share_a_table_a_figure_and_a_file() {
    let folder = Folder::with("t.json", CHAIN);
    let line = "neu --params td --params td:step=1/2 --tasks t.json --depth 1,2 --arith exact";
    let latex = folder.succeeds(&format!("{line} --latex --csv c.csv --plot c.svg")).stdout;
    assert!(latex.contains("\\begin{tabular}") && latex.matches("td:step=1/2 &").count() == 2, "{latex}");
    let csv = folder.read("c.csv");
    assert!(csv.lines().count() == 5 && csv.ends_with(",td:step=1/2,t.json,linear attention\n"), "{csv}");
    assert!(folder.read("c.svg").contains("td:step=1/2"));
}

#[test]
fn a_row_is_printed_before_a_deeper_one_is_ready() {
    let line = "neu --params td --tasks dense:states=20,count=400 --depth 1,20000 --arith f64";
    let folder = Folder::new();
    let mut child = folder.command(line).stdout(Stdio::piped()).spawn().unwrap();
    let first = BufReader::new(child.stdout.take().unwrap())
        .lines()
        .map(Result::unwrap)
        .find(|line| line.starts_with("1 "));
    // The deep row takes minutes.
    assert!(first.is_some() && child.try_wait().unwrap().is_none());
    child.kill().and(child.wait()).unwrap();
}

#[test]
fn every_activation_gives_the_reference_values() {
    let cases: Vec<Value> =
        serde_json::from_slice(&std::fs::read(fixture("activations.json")).unwrap()).unwrap();
    assert_eq!(cases.len(), 7);
    for case in cases {
        let folder = Folder::with("p.json", case["params"].to_string())
            .and("t.json", json!({ "tasks": case["tasks"] }).to_string());
        let options = ["activation", "depth", "loss", "context"]
            .map(|key| format!("--{key} {}", case[key]).replace('"', ""));
        let row = folder
            .json(&format!("neu --params p.json --tasks t.json {} --digits 18 --json", options.join(" ")));
        let found =
            [&row["neu"], &row["msve"], &row["update"]["P"], &row["update"]["Q"]].map(leaves).concat();
        let expected = [&case["neu"], &case["msve"], &case["update"]].map(leaves).concat();
        let slack = (rational(&case["neu"]) + rational(&case["msve"])) * "1e-17".parse::<Rational>().unwrap();
        assert_eq!(found.len(), expected.len());
        for (found, expected) in found.into_iter().zip(expected) {
            assert!(
                ["lo", "hi"].iter().all(|end| (rational(&found[end]) - rational(expected)).abs() < slack),
                "{found}"
            );
        }
    }
}

#[test]
fn softmax_td_takes_the_tasks_discount_and_has_no_exact_form() {
    let folder = Folder::with("t.json", CHAIN);
    let row = |spec: &str| folder.json(&format!("neu --params {spec} --tasks t.json --depth 3 --json"));
    let own = row("softmax-td");
    assert!(
        own["neu"] == row("softmax-td:gamma=1/2")["neu"] && own["neu"] != row("softmax-td:gamma=1/3")["neu"]
    );
    assert_eq!(
        [own["update"]["P"].as_array().unwrap().len(), own["update"]["P"][1].as_array().unwrap().len()],
        [2, 7]
    );
    folder.refuses(
        "neu --params softmax-td --tasks t.json --depth 3 --arith exact",
        &["exp", "--arith certified"],
    );
    folder.refuses(
        "neu --params td --activation row-softmax --tasks t.json --depth 3",
        &["--context trajectory:N"],
    );
}

#[test]
fn an_update_too_small_for_floats_is_refused() {
    let folder = Folder::with("t.json", r#"{"gamma": 0.5, "transitions": [[1]], "rewards": [1]}"#);
    let line = |depth: usize| format!("neu --params td --tasks t.json --depth {depth} --update u.npz");
    let run = folder.run(&line(2000));
    assert!(
        run.status == Some(2) && run.stderr.contains("too small for float64; write .json"),
        "{}",
        run.stderr
    );
    assert!(!folder.path("u.npz").exists());
    assert_eq!(folder.succeeds(&line(200)).stderr, "");
}

#[test]
fn floats_do_not_pass_off_their_rounding_as_a_result() {
    let task = r#"{"gamma": "0.99999999999999999999", "transitions": [[0, 1], [1, 0]], "rewards": [1, -1]}"#;
    let folder = Folder::with("t.json", task).and("chain.json", CHAIN);
    folder
        .refuses("neu --params td --tasks t.json --depth 2 --arith f64", &["1 − 1e-20", "--arith certified"]);
    folder.refuses(
        "neu --params td --tasks boyan --gamma 0.99999999999999999999 --depth 2 --arith f64",
        &["1 − 1e-20"],
    );
    let warning = |depth: usize| {
        folder.succeeds(&format!("neu --params td --tasks chain.json --depth {depth} --arith f64")).stderr
    };
    assert!(warning(100).contains("rounding can make or hide") && warning(10).is_empty());
}

#[cfg(unix)]
#[test]
fn a_plot_of_floats_reads_a_pipe_once() {
    let folder = Folder::with("t.json", CHAIN);
    let line = format!(
        "cat t.json | {} neu --params td --tasks /dev/stdin --depth 1..4 --arith f64 --plot p.svg",
        env!("CARGO_BIN_EXE_ictd")
    );
    let status = std::process::Command::new("sh")
        .args(["-c", &line])
        .current_dir(folder.path(""))
        .stdout(Stdio::null())
        .status();
    assert!(status.unwrap().success() && folder.read("p.svg").contains("bound"));
}

#[test]
fn an_undecided_row_has_no_number_in_any_format() {
    let folder = Folder::new();
    let line =
        "neu --params td --tasks boyan:states=10,d=4,count=3 --context trajectory:8 --samples 40 --depth";
    let run = |rest: &str| {
        let run = folder.run(&format!("{line} {rest}"));
        assert!(run.status == Some(3) && run.stderr.contains("Leave out --samples"), "{}", run.stderr);
        run.stdout
    };
    let table = run("2,60 --csv c.csv --plot c.svg");
    assert!(table.lines().last().unwrap().split_whitespace().eq(["60", "undecided", "undecided"]), "{table}");
    assert!(folder.read("c.csv").lines().nth(2).unwrap().starts_with("60,,,,,,,"));
    assert!(folder.read("c.svg").contains("undecided"));
    assert_eq!(run("60 --latex").matches("& undecided").count(), 2);
    let row: Value = serde_json::from_str(&run("60 --json --update u.json")).unwrap();
    assert!(["neu", "msve", "update"].iter().all(|key| row[key].is_null()) && row["undecided"].is_string());
    assert!(!folder.path("u.json").exists());
}

#[test]
fn curves_take_labels() {
    let folder = Folder::with("t.json", CHAIN);
    let line = "neu --params td --params td:step=1/2 --tasks t.json --depth 1,2 --label <full>";
    let table = folder.succeeds(&format!("{line} --label half --plot c.svg --csv c.csv")).stdout;
    assert_eq!(table.matches("\nhalf ").count(), 2, "{table}");
    assert!(folder.read("c.svg").contains("&lt;full&gt;") && folder.read("c.csv").ends_with(",half\n"));
    folder.refuses(line, &["one label for each"]);
}

#[test]
fn each_loss_has_its_j() {
    let folder = Folder::with("t.json", crate::neu::ONE_STATE);
    for (loss, neu) in [("td", "97/32"), ("n-step:3", "679/128"), ("lambda:4/5", "485/96")] {
        let line = format!("neu --params td --tasks t.json --depth 2 --arith exact --loss {loss} --json");
        assert_eq!(folder.json(&line)["neu"], neu);
    }
    folder.refuses("neu --params td --tasks t.json --depth 2 --lean out", &["--arith exact"]);
}
