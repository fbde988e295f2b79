//! The wider model against the cases that Lean computed from its specification.

use serde_json::Value;

use super::*;
use crate::DMatrix;
use crate::model::{Activation, Block, Content, Head, Layout, Mask, Model, Output, Prompt, Rows};

fn cases(kind: &str) -> Vec<Value> {
    let all: Vec<Value> =
        serde_json::from_str(include_str!("../../../fixtures/lean-wider-cases.json")).unwrap();
    let cases: Vec<Value> = all.into_iter().filter(|case| case["kind"] == kind).collect();
    assert!(cases.len() >= 40);
    cases
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().unwrap().iter()
}

fn matrix(value: &Value) -> DMatrix<Rational> {
    let entries: Vec<Rational> = list(value).flat_map(list).map(|entry| q(entry.as_str().unwrap())).collect();
    DMatrix::from_row_slice(list(value).count(), list(&value[0]).count(), &entries)
}

fn activation(holder: &Value) -> Activation {
    holder["activation"].as_str().unwrap_or("linear").parse().unwrap()
}

fn head(value: &Value) -> Head {
    let mask = match value["mask"].as_str() {
        Some("plain") => Mask::Plain,
        Some("centred") => Mask::Centred,
        _ => Mask::Trace(q(value["mask"]["lambda"].as_str().unwrap())),
    };
    Head::new(mask, activation(value))
}

#[test]
fn both_forward_passes_equal_leans() {
    for case in cases("forward") {
        let (entries, expected) = (matrix(&case["prompt"]), matrix(&case["output"]));
        let weights = matrix(&Value::from(vec![case["weights"].clone()])).transpose();
        let blocks = vec![
            Block::vector("rest", Content::Features, Content::Features),
            Block::new("last", Rows::Fixed(1), Content::Zero, Content::Zero),
        ];
        let heads = list(&case["layers"][0]).map(head).collect();
        let model = Model::new(Layout::new(blocks, Output::value("last")).unwrap(), heads).unwrap();
        let layers = list(&case["layers"])
            .flat_map(list)
            .map(|head| Layer { p: matrix(&head["P"]), q: matrix(&head["Q"]) });
        let params = Params::of_model(model, layers.collect(), false).unwrap();
        let (prompt, depth, mut last) =
            (Prompt { entries, weights, length: None }, params.depth().unwrap(), None);
        let literal = Literal { params: &params, depth, constant: &Rational::clone, bits: EXACT_BITS };
        literal.run(&prompt, &mut |state| last = Some(state.clone())).unwrap();
        assert_eq!(last.as_ref(), Some(&expected), "{}", case["name"]);
        let mut pass = Pass::new(params.model(), &Rational::clone, EXACT_BITS, &Control::default());
        pass.run(&params, &prompt, depth).unwrap();
        assert_eq!(pass.outputs(&params, depth), [expected[expected.len() - 1].clone()], "{}", case["name"]);
    }
}

#[test]
fn the_constructions_are_leans() {
    let mut seen = Vec::new();
    for case in cases("forward") {
        let name = case["name"].as_str().unwrap().split(',').next().unwrap().to_owned();
        let Ok(construction) = name.parse::<Construction>() else { continue };
        let size = matrix(&case["prompt"]).nrows();
        let params = construction.build(construction.model().layout().dimension(size).unwrap(), 1).unwrap();
        // Lean draws the steps and the preconditioner, so it is the blocks in use that must agree.
        for (own, leans) in params.heads(0).iter().zip(list(&case["layers"][0])) {
            for (own, leans) in [(&own.p, matrix(&leans["P"])), (&own.q, matrix(&leans["Q"]))] {
                assert!(
                    own.iter().zip(&leans).all(|(own, leans)| *own == q("0") || *leans != q("0")),
                    "{}",
                    case["name"]
                );
                if params.dimension() == 1 {
                    assert_eq!(
                        own.map(|entry| entry == q("0")),
                        leans.map(|entry| entry == q("0")),
                        "{}",
                        case["name"]
                    );
                }
            }
        }
        seen.push(name);
    }
    assert!(
        ["sarsa", "actor-critic", "average-reward"].iter().all(|name| seen.iter().any(|seen| seen == name))
    );
}

#[test]
fn updates_under_relu_and_on_the_sparse_entries_equal_leans() {
    let raw = |value: &Value| serde_json::value::to_raw_value(value).unwrap();
    for case in cases("update") {
        let model = Model::standard().with_activation(activation(&case));
        let read = |value: &Value| {
            crate::files::params_from_json(&raw(value)).unwrap().with_model(model.clone()).unwrap()
        };
        let tasks: Vec<Task> =
            list(&case["tasks"]).map(|task| crate::files::task_from_json(&raw(task)).unwrap()).collect();
        let params = read(&case["params"]);
        let neu = Neu::new(&params, [case["depth"].as_u64().unwrap() as usize])
            .loss(if case["loss"] == "mc" { Loss::Mc } else { Loss::Td })
            .free(if case["free"] == "sparse" { Free::Sparse } else { Free::All })
            .context(case["context"].as_str().unwrap().parse().unwrap());
        let found = neu.exact(&tasks).unwrap().remove(0);
        assert_eq!(found.update, read(&case["expected"]["update"]), "{}", case["name"]);
        assert_eq!(
            [found.neu.to_string(), found.msve.to_string()],
            ["neu", "msve"].map(|key| case["expected"][key].as_str().unwrap())
        );
    }
}
