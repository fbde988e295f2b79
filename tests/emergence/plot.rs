//! `ictd plot`.

use approx::assert_relative_eq;
use serde_json::Value;

use crate::{Scratch, number};

const ONE_STATE: &str = r#"{"gamma": 0.5, "transitions": [[1]], "rewards": [1]}"#;

fn points(scratch: &Scratch, line: &str) -> Vec<Value> {
    let text = scratch.ok(&format!("plot {line} --out figure.svg --json"));
    let svg = scratch.read("figure.svg");
    assert!(svg.starts_with("<svg") && svg.contains("uncertified") && !svg.contains("NaN"));
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn a_line_runs_from_theta_td_to_its_end() {
    let scratch = Scratch::new();
    scratch.write("task.json", ONE_STATE);
    let line = points(&scratch, "line --tasks task.json --depth 1 --towards zero --from 0 --to 1 --points 3");
    let column = |key: &str| line.iter().map(|point| number(&point[key])).collect::<Vec<_>>();
    // At c·θ^TD the output is c², and J is 5c(1 − c²/2).
    assert_relative_eq!(column("t")[..], [0.0, 0.5, 1.0][..]);
    assert_relative_eq!(column("neu")[..], [2.5, 2.1875, 0.0][..]);
    assert_relative_eq!(column("msve")[..], [1.0, 3.0625, 4.0][..]);
    assert!(scratch.read("figure.svg").contains("is 0 at"));
}

#[test]
fn a_plane_holds_the_lines_along_its_axes() {
    let scratch = Scratch::new();
    let setting = "--tasks boyan:states=3,count=5 --depth 3 --loss mc --points 3";
    let plane =
        points(&scratch, &format!("plane {setting} --towards random:seed=4 --towards one-layer:per-layer"));
    for (end, indices) in [("random:seed=4", [3, 4, 5]), ("one-layer", [1, 4, 7])] {
        for (point, index) in points(&scratch, &format!("line {setting} --towards {end}")).iter().zip(indices)
        {
            assert_relative_eq!(number(&point["msve"]), number(&plane[index]["msve"]), max_relative = 1e-12);
        }
    }
}

#[test]
fn an_overflow_is_a_missing_point() {
    let scratch = Scratch::new();
    for shape in ["line", "plane"] {
        let figure = points(
            &scratch,
            &format!("{shape} --tasks boyan:count=2 --depth 20 --from 0 --to 90 --points 2"),
        );
        assert!(figure[0]["neu"].is_number() && figure[1]["neu"].is_null());
    }
}

#[test]
fn a_longer_context_gives_a_smaller_error() {
    let scratch = Scratch::new();
    let line = "context --tasks boyan:states=10,d=4,count=60 --depth 30 --length 80";
    let curve = points(&scratch, &format!("{line} --threads 1"));
    let median = |index: usize| number(&curve[index]["quartiles"][1]);
    assert_eq!((&curve[0]["length"], &curve[40]["length"]), (&0.into(), &80.into()));
    assert!(median(40) < median(2) / 3.0 && median(2) < median(0), "{curve:?}");
    assert_eq!(curve, points(&scratch, &format!("{line} --threads 3")));
}

#[test]
fn the_features_can_represent_the_values() {
    // One turn of a cycle is the whole task, so TD's fixed point is then the value itself.
    let scratch = Scratch::new();
    let cycle = r#""gamma": 0.5, "transitions": [[0,1,0],[0,0,1],[1,0,0]], "rewards": [1,0,0]"#;
    scratch.write("task.json", &format!(r#"{{{cycle}, "features": [[1,0],[0,1],[1,1]]}}"#));
    let curve = points(&scratch, "context --tasks task.json --params td --depth 300 --length 3");
    assert!(number(&curve[3]["msve"]) < 1e-20 * number(&curve[0]["msve"]), "{curve:?}");
}

#[test]
fn any_model_that_outputs_a_value_has_a_curve() {
    let scratch = Scratch::new();
    let curve = |params: &str| {
        points(&scratch, &format!("context --tasks loop:d=2,count=4 --depth 3 --length 6 --params {params}"))
    };
    let [td, same, other] =
        ["td", "td-lambda:lambda=0", "softmax-td"].map(|params| number(&curve(params)[6]["msve"]));
    assert_relative_eq!(td, same, max_relative = 1e-12);
    assert!((td - other).abs() > 1e-3);
}

#[test]
fn a_figure_can_be_had_bare_and_with_its_data() {
    let scratch = Scratch::new();
    scratch.write("=task.json", ONE_STATE);
    let line = "line --tasks =task.json --gamma 1/2 --depth 1 --towards zero --from 0 --to 1 --points 2";
    points(&scratch, &format!("{line} --bare --data"));
    let constants = "ictd-figure,1,zero,'=task.json,1/2,1,td,model,all";
    assert_eq!(
        scratch.read("figure.csv"),
        format!(
            "t,neu,msve,format,version,params_t,tasks,gamma,depth,loss,context,free\n0.0,2.5,1.0,{constants}\n1.0,0.0,4.0,{constants}\n"
        )
    );
    let svg = scratch.read("figure.svg");
    let (record, drawn) = svg.split_once("</desc>").unwrap();
    assert!(record.contains(r#""tasks":"=task.json""#) && drawn.contains("NEU J and value error MSVE"));
    assert!(!drawn.contains("along a line") && !drawn.contains("uncertified"));
}

#[cfg(unix)]
#[test]
fn a_file_name_stays_text() {
    let scratch = Scratch::new();
    scratch.write("<b>&\u{1}\u{ffff}.json", ONE_STATE);
    points(&scratch, "line --tasks <b>&\u{1}\u{ffff}.json --depth 1");
    let svg = scratch.read("figure.svg");
    assert!(svg.contains("&lt;b&gt;&amp;") && !svg.contains("<b>") && !svg.contains(['\u{1}', '\u{ffff}']));
}

#[test]
fn bad_requests_are_refused() {
    let scratch = Scratch::new();
    scratch.write("task.json", ONE_STATE);
    scratch.write("task.svg", ONE_STATE);
    scratch.write("task.csv", "1");
    let cases = [
        ("line --tasks task.json --depth 1 --out task.json", ".svg"),
        ("line --tasks task.svg --depth 1 --out task.svg", "also an input"),
        ("line --tasks boyan --depth 0 --out a.svg", "depth is 0"),
        ("line --tasks boyan --depth 1 --from 1 --to 1 --out a.svg", "--from"),
        ("line --tasks boyan --depth 1 --towards td --towards zero --out a.svg", "one direction"),
        ("line --tasks boyan --depth 1 --towards td:d=2 --out a.svg", "do not fit"),
        ("plane --tasks boyan --depth 1 --points 60000 --out a.svg", "past the limit"),
        ("plane --tasks boyan:count=1000000000 --depth 100 --out a.svg", "would pass the limit"),
        ("context --length 4000000000 --out a.svg", "past the limit"),
        ("line --tasks boyan --depth 1 --towards td-lambda --out a.svg", "diagonal mask"),
        ("context --params sarsa --out a.svg", "outputs weights"),
        ("line --tasks task.csv --depth 1 --out task.svg --data", "also an input"),
    ];
    for (line, reason) in cases {
        scratch.refuses(&format!("plot {line}"), reason);
    }
}
