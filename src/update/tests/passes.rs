//! The orders of evaluation against one another, where the literal definition would be too slow.

use super::*;

#[test]
fn columns_and_their_gram_matrix_give_the_same_pass() {
    let params = Params::td(2).unwrap().map(|entry: &Rational| entry.clone() + q("1/7"));
    let context =
        crate::task::Columns { entries: rows("1 0; 2 1; 0 1/2; 1 1; -1 3"), weights: rows("1/3; 2") };
    let pass = |start: &dyn Fn(&mut Network<Rational>)| {
        let (mut network, mut gradient) = (Network::new(EXACT_BITS), params.map(|_| q("0")));
        start(&mut network);
        let weights = network.value_weights(&params, 3);
        network.add_gradient(&params, 3, &rows("1; -2"), &mut gradient);
        (weights, gradient)
    };
    // The window starts as the plain columns, and slides to the weighted ones.
    let window = |network: &mut Network<Rational>| {
        let (change, mut unused) = (context.weighted() - &context.entries, params.map(|_| q("0")));
        network
            .window(&params, &context.entries, 3, &mut unused)
            .unwrap()
            .slide(&change, &context.entries)
            .unwrap();
    };
    assert_eq!(pass(&|network| network.run(&params, &context, 3).unwrap()), pass(&window));
}

#[test]
fn a_sliding_window_gathers_the_gradients_of_its_positions() {
    use crate::number::Lanes;
    // Small whole numbers, on which floats are exact.
    let number = |index: usize| Rational::from((index * index % 7) as i64 % 3 - 1);
    let layer = |first: usize| crate::DMatrix::from_fn(3, 3, |row, column| number(first + 3 * row + column));
    let layers = (0..3).map(|index| Layer { p: layer(2 * index), q: layer(2 * index + 1) });
    let params = Params::per_layer(layers.collect()).unwrap();
    let (columns, features) = (rows("1 0 -1 1; 0 1 1 0; 1 1 0 -1"), rows("2"));
    let lanes = |entry: &Rational| Lanes::splat(entry.to_f64());
    let wide = |matrix: crate::DMatrix<Rational>| matrix.map(|entry| lanes(&entry));
    for depth in 1..=3 {
        let (mut alone, mut expected) = (Network::new(EXACT_BITS), params.map(|_| q("0")));
        let (mut sliding, mut found, theta) =
            (Network::new(EXACT_BITS), expected.map(lanes), params.map(lanes));
        let mut window =
            sliding.window(&theta, &wide(columns.columns(0, 2).into()), depth, &mut found).unwrap();
        for time in 0..3 {
            let context =
                crate::task::Columns { entries: columns.columns(time, 2).into(), weights: rows("1; 1") };
            alone.run(&params, &context, depth).unwrap();
            assert_eq!(window.readout()[..1], *wide(alone.value_weights(&params, depth)).as_slice());
            alone.add_gradient(&params, depth, &features, &mut expected);
            window.add_gradient(&wide(features.clone()));
            let change = columns.select_columns(&[(time + 2) % 4, time]);
            window.slide(&wide(&change * rows("1 0; 0 -1")), &wide(change)).unwrap();
        }
        drop(window);
        assert_eq!(found, expected.map(lanes));
        assert!(expected.layers()[..depth].iter().all(|layer| *layer != Layer::zero(1)));
    }
}

#[test]
fn the_pass_of_vectors_equals_the_gram_pass_over_several_chunks() {
    let looped =
        Params::looped(Layer { p: rows("0 0 0; 0 0 0; 1 -1/2 2"), q: rows("-1/4 1/2 0; 1/8 0 0; 0 0 0") })
            .unwrap();
    let task = chain("1/2", "1/2 1/2; 1 0", "1 -1").with_features(rows("1; 1/2")).unwrap();
    for depth in [32, 33, 70] {
        // Layers that are all tied to the first are the same model, but they take the Gram pass.
        let tied = Params::per_layer(vec![looped.layer(0).clone(); depth]).unwrap();
        let tied = tied.with_ties([vec![0; depth], vec![0; depth]]);
        let [fast, slow] =
            [&looped, &tied].map(|params| Neu::new(params, [depth]).exact(&task).unwrap().remove(0));
        assert_eq!((fast.neu, fast.msve, fast.update.layer(0)), (slow.neu, slow.msve, slow.update.layer(0)));
    }
    for entry in [0, 6, 11, 15] {
        let mut other = looped.clone();
        *other.entries_mut().nth(entry).unwrap() = q("1");
        assert_eq!(engine::Path::of(&other), engine::Path::Linear);
    }
}

#[test]
fn balls_settle_deep_passes_of_td() {
    let (td, question) = (crate::model::Theta::Named("td".parse().unwrap()), |depth| {
        Question::new(vec![depth], Loss::Td, Context::Model, Free::All, &Control::default())
    });
    let is_settled = |depth| {
        let result =
            question(depth).enclosed(&td, 3, &three_states(), crate::number::Ball::BITS).unwrap().remove(0);
        result.is_some_and(|result| result.neu.digits(10).is_some())
    };
    assert!(is_settled(200) && !is_settled(900));
}

#[test]
fn large_floats_equal_balls_at_sparse_and_dense_parameters() {
    let family: Family = "boyan:states=90,count=1".parse().unwrap();
    let td = Params::td(90).unwrap();
    let mut nudged = td.clone();
    nudged.layers[0].p[(3, 100)] = q("1/4");
    for params in [td, nudged] {
        let neu = Neu::new(&params, [3]);
        let expected = neu.certified(&family, 12).unwrap()[0].map(|bounds| bounds.lo().clone());
        assert_near(&neu.uncertified(&family).unwrap()[0], &expected);
    }
}
