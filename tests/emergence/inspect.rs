//! `ictd inspect`.

use approx::assert_relative_eq;
use serde_json::{Value, json};

use crate::{Scratch, number};

#[test]
fn each_construction_is_recognised_at_any_scale() {
    let scratch = Scratch::new();
    let root_half = 0.5f64.sqrt();
    for (name, alignment) in
        [("td", 1.0), ("one-layer", root_half), ("residual-gradient", root_half), ("zero", 0.0)]
    {
        let report = scratch.json(&format!("inspect {name}:d=3,step=1/4,scale=-8"));
        assert_eq!((&report["closest"], &report["residuals"][name]), (&json!(name), &json!(0.0)));
        assert_relative_eq!(number(&report["alignment"]), alignment);
    }
    let report = scratch.json("inspect td:d=1,step=1/4,scale=-8,per-layer");
    assert_eq!(report["layers"][1]["nearest"], json!({"scale": -8.0, "C": [[0.25]], "residual": 0.0}));
}

#[test]
fn a_file_is_drawn_and_measured() {
    let scratch = Scratch::new();
    scratch.write("theta.json", r#"{"P": [[3,0,0],[0,0,0],[0,0,-4]], "Q": [[2,-2,0],[0,0,0],[0,1,0]]}"#);
    let cosines = 0.8 * 4.0 / (3.0 * 2f64.sqrt());
    assert_relative_eq!(number(&scratch.json("inspect theta.json")["alignment"]), cosines, epsilon = 1e-15);
    let text = scratch.ok("inspect theta.json");
    assert!(
        text.contains(" -8│  ·│  ·    -10│ 10│  ·") && text.contains("0.7542") && !text.contains('\x1b'),
        "{text}"
    );
}

#[test]
fn a_corner_of_zero_has_no_nearest_member() {
    let scratch = Scratch::new();
    scratch.write("theta.json", r#"{"P": [[1,0,0],[0,0,0],[0,0,0]], "Q": [[-1,1,0],[0,0,0],[0,0,0]]}"#);
    assert_eq!(scratch.json("inspect theta.json")["layers"][0]["nearest"], Value::Null);
}

#[test]
fn what_f64_cannot_hold_is_refused() {
    let scratch = Scratch::new();
    scratch.refuses("inspect td:scale=1e400", "rescale");
    scratch.refuses("inspect td:step=1e-400", "rescale");
    scratch.refuses("inspect missing.json", "missing.json");
}
