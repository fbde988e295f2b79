//! The general pass against the literal definition, on any layout, heads, masks and activations.

use super::*;
use crate::model::Content::{DiscountedNextFeatures, Features, NextFeatures, One, Reward, Zero};
use crate::model::{Activation, Block, Head, Layout, Mask, Model, Output};
use crate::number::Ball;
use crate::testing::matrix;

/// Parameters for one feature and two layers.
fn any_model(activations: &'static [Activation]) -> impl Strategy<Value = Params> {
    let own = vec![
        Block::vector("phi", Features, Features),
        Block::scalar("value", Reward, Zero),
        Block::vector("next", NextFeatures, One),
        Block::vector("more", DiscountedNextFeatures, Features),
    ];
    let layouts = vec![Layout::standard(), Layout::new(own, Output::value("value")).unwrap()];
    let masks = vec![Mask::Plain, Mask::Plain, Mask::Trace(q("1/3")), Mask::Centred];
    let head = (prop::sample::select(masks), prop::sample::select(activations))
        .prop_map(|(mask, f)| Head::new(mask, f));
    (prop::sample::select(layouts), vec(head, 1..=2), any::<bool>()).prop_flat_map(
        |(layout, heads, looped)| {
            let (size, pairs) = (layout.size(1), heads.len() * if looped { 1 } else { 2 });
            let model = Model::new(layout, heads).unwrap();
            let layer = (matrix(size, size), matrix(size, size))
                .prop_map(|(p, keys)| Layer { p: p * q("1/4"), q: keys * q("1/4") });
            vec(layer, pairs).prop_map(move |layers| Params::of_model(model.clone(), layers, looped).unwrap())
        },
    )
}

fn suitable(params: &Params, context: Context) -> Context {
    if params.model().check_context(&context).is_ok() { context } else { Context::Trajectory(2) }
}

proptest! {
    #![proptest_config(config(16))]

    #[test]
    fn the_general_pass_equals_the_literal_definition_in_fractions(
        params in any_model(&[Activation::Linear, Activation::Relu, Activation::LeakyRelu]),
        tasks in vec(task(2, 1), 1..=2), context in context(), loss in loss(),
    ) {
        let context = suitable(&params, context);
        let neu = Neu::new(&params, [2, 1]).loss(loss).context(context.clone());
        let exact = neu.exact(&tasks).unwrap();
        for (found, depth) in exact.iter().zip([2, 1]) {
            prop_assert_eq!(found, &literal(&params, depth, &tasks, &context, loss, Free::All));
        }
        assert_encloses(&neu.certified(&tasks, 20).unwrap()[0], &exact[0]);
    }
}

proptest! {
    #![proptest_config(config(12))]

    /// With more columns than rows, a linear head forms no scores.
    #[test]
    fn linear_heads_equal_the_literal_definition_on_a_long_context(params in any_model(&[Activation::Linear]), loss in loss()) {
        let task = three_states().with_features(rows("1; -1/2; 2")).unwrap();
        let context: Context = "path:0,1,2,2,0,0,1".parse().unwrap();
        let expected = literal(&params, 2, std::slice::from_ref(&task), &context, loss, Free::All);
        let neu = Neu::new(&params, [2]).loss(loss).context(context);
        prop_assert_eq!(&neu.exact(&task).unwrap()[0], &expected);
        assert_near(&neu.uncertified(&vec![task.to_f64(); 2]).unwrap()[0], &expected);
    }
}

#[test]
fn floats_give_a_score_that_cancels_to_zero_the_slope_from_below() {
    for (states, activation) in [(3, Activation::Relu), (5, Activation::Relu), (4, Activation::LeakyRelu)] {
        let family: Family = format!("boyan:states={states},features=orthogonal,count=2").parse().unwrap();
        let params =
            Params::td(states).unwrap().with_model(Model::standard().with_activation(activation)).unwrap();
        let neu = Neu::new(&params, [2]);
        assert_near(&neu.uncertified(&family).unwrap()[0], &neu.exact(&family).unwrap()[0]);
    }
}

proptest! {
    #![proptest_config(config(40))]

    #[test]
    fn the_general_pass_agrees_with_the_literal_definition_under_exp(
        params in any_model(&[Activation::Elu, Activation::Selu, Activation::Tanh, Activation::Softmax, Activation::RowSoftmax]),
        task in task(2, 1), context in context(), loss in loss(),
    ) {
        let context = suitable(&params, context);
        let slow = Literal { params: &params.map(Ball::new), depth: 2, constant: &Ball::new, bits: 0 };
        let slow = slow.evaluate(&[task.map(Ball::new)], &context, loss, Free::All).unwrap().map(Entry::ends);
        let neu = Neu::new(&params, [2]).loss(loss).context(context);
        let fast = neu.enclosed(&task, 160).unwrap().remove(0).unwrap();
        for (fast, slow) in flat(&fast).iter().zip(flat(&slow)) {
            prop_assert!(fast.equals(&slow) != Some(false) && slow.hi().minus(slow.lo()) < q("1e-15") * (q("1") + slow.hi().abs()), "{fast} against {slow}");
        }
        assert_near(&neu.uncertified(&task.to_f64()).unwrap()[0], &slow.map(|bounds| bounds.lo().clone()));
        prop_assert_eq!(neu.exact(&task).unwrap_err().kind(), ErrorKind::Limit);
    }
}

#[test]
fn an_option_with_no_meaning_for_a_model_says_why() {
    let refusal = |name: &str, context: &str, free: Free| {
        let params = name.parse::<Construction>().unwrap().build(1, 1).unwrap();
        Neu::new(&params, [1])
            .context(context.parse().unwrap())
            .free(free)
            .certified(&one_state(), 5)
            .unwrap_err()
            .to_string()
    };
    assert!(refusal("sarsa", "model", Free::All).contains("outputs weights"));
    assert!(refusal("average-reward", "trajectory:2", Free::All).contains("average reward"));
    assert!(refusal("td-lambda", "trajectory:inf", Free::All).contains("order of the transitions"));
    assert!(refusal("softmax-td:gamma=1/2", "model", Free::Sparse).contains("`free = all`"));
}
