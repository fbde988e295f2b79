use nalgebra::DMatrix;
use proptest::prelude::*;
use rand::RngExt;

use super::{Outcome, Request};
use crate::commands::ParamsSpec;
use crate::model::{Algorithm, Layer, Params};
use crate::number::Rational;
use crate::task::seeded;
use crate::testing::{config, q, rational, rows};

fn explain(params: impl Into<ParamsSpec>) -> Outcome {
    Request::new(params).run(&Default::default()).unwrap()
}

/// The theorem of the first layer's algorithm, and whether the layer runs it exactly.
fn name(outcome: &Outcome) -> Option<(&'static str, bool)> {
    outcome.layers[0].algorithm.as_ref().map(|named| (named.theorem, named.is_exact))
}

fn noise(seed: u64, size: usize, scale: f64) -> DMatrix<Rational> {
    let mut rng = seeded(seed, 0);
    DMatrix::from_fn(size, size, |_, _| Rational::try_from(scale * rng.random_range(-1.0..1.0)).unwrap())
}

/// The layer whose blocks of Q are these multiples of I, with a 1 in P's corner.
fn four_blocks(multiples: &str, dimension: usize) -> Layer {
    let mut layer = Algorithm::Td.layer(&DMatrix::zeros(dimension, dimension));
    let blocks = rows(multiples).kronecker(&DMatrix::identity(dimension, dimension));
    layer.q.view_mut((0, 0), blocks.shape()).copy_from(&blocks);
    layer
}

proptest! {
    #![proptest_config(config(24))]

    #[test]
    fn each_construction_of_the_standard_layout_is_named_at_any_step_and_scale(
        step in rational(), scale in rational(), exponent in -40..40, dimension in 1..4,
    ) {
        prop_assume!(scale != q("0"));
        let step = step * q(&format!("1e{exponent}"));
        for theorem in ["td", "zero", "one-layer", "residual-gradient", "td-lambda"] {
            let outcome = explain(&*format!("{theorem}:step={step},scale={scale},d={dimension}"));
            prop_assert_eq!(name(&outcome), Some((if step == q("0") { "zero" } else { theorem }, true)));
        }
    }

    #[test]
    fn noise_gets_no_name(seed: u64, dimension in 2..6usize, is_sparse: bool) {
        let size = 2 * dimension + 1;
        let mut params = Params::looped(Layer { p: noise(seed, size, 1.0), q: noise(!seed, size, 1.0) }).unwrap();
        if is_sparse {
            params.keep(crate::model::Free::Sparse);
        }
        prop_assert_eq!(name(&explain(params)), None);
    }
}

#[test]
fn any_preconditioner_is_named_exactly_and_shown() {
    let outcome = explain(Params::looped(Algorithm::Td.layer(&rows("1 1/2; 0 3"))).unwrap());
    assert_eq!(name(&outcome), Some(("td", true)));
    assert!(outcome.to_string().contains("C = [[1, 1/2],\n       [0, 3]]"), "{outcome}");
}

#[test]
fn other_blocks_are_td_with_two_weight_vectors() {
    let outcome = explain(Params::looped(four_blocks("-1 3/2; 1/4 0", 2)).unwrap());
    assert_eq!(name(&outcome), Some(("two-weight-vectors", true)));
    assert!(outcome.to_string().ends_with("A = I\n  B = (3/2)·I\n  C = −(1/4)·I\n  E = 0"), "{outcome}");
}

#[test]
fn a_little_noise_is_dropped_and_the_name_is_not_called_exact() {
    for (multiples, theorem) in
        [("-1 1; 0 0", "td"), ("-1 1; 1 -1", "residual-gradient"), ("-1 3/2; 0 0", "two-weight-vectors")]
    {
        let Layer { p, q } = four_blocks(multiples, 4);
        let outcome =
            explain(Params::looped(Layer { p: p + noise(1, 9, 0.01), q: q + noise(2, 9, 0.01) }).unwrap());
        assert_eq!(name(&outcome), Some((theorem, false)));
        assert!(outcome.layers[0].lost.unwrap().iter().all(|lost| (0.001..0.1).contains(lost)), "{outcome}");
    }
}

#[test]
fn the_redundancy_of_one_hot_features_is_taken_out_and_costs_no_accuracy() {
    let mut layer = Algorithm::Td.layer(&(DMatrix::identity(3, 3) + DMatrix::from_element(3, 3, q("2"))));
    // n = (γ·1; −1) is orthogonal to every column of the context.
    layer.q += rows("9/10; 9/10; 9/10; -1; -1; -1; 0") * rows("5 -3 2 1 -4 6 0");
    let mut request = Request::new(Params::looped(layer).unwrap());
    assert_eq!(name(&request.run(&Default::default()).unwrap()), None);
    (request.tasks, request.depth) = (Some("loop:states=3,count=2,gamma=9/10".into()), Some(3));
    let outcome = request.run(&Default::default()).unwrap();
    assert!(outcome.layers[0].has_redundancy && outcome.to_string().contains("C = I + 2·𝟙 𝟙ᵀ"), "{outcome}");
    let msve = outcome.msve.unwrap();
    let [given, fitted, named] =
        [msve.given, msve.fitted, msve.named.unwrap()].map(|own| own.unwrap().rounded(8));
    assert_eq!([fitted, named], [given.clone(), given]);
}

#[test]
fn equal_neighbouring_layers_are_explained_once() {
    let [td, regression] = ["-1 1; 0 0", "-1 0; 0 0"].map(|multiples| four_blocks(multiples, 2));
    let outcome = explain(Params::per_layer(vec![regression, td.clone(), td]).unwrap());
    let runs =
        outcome.layers.iter().map(|own| (own.first, own.count, own.algorithm.as_ref().unwrap().theorem));
    assert_eq!(runs.collect::<Vec<_>>(), [(0, 1, "one-layer"), (1, 2, "td")]);
    assert_eq!(outcome.fitted.depth(), Some(3));
}
