//! The claims about other models and about training, on cases that they must refute, and the numbers
//! that claims compute with.

use super::*;
use crate::model::{Activation, Model};

/// The case with numbers of its own that are not the simplest.
fn with_numbers(case: Case) -> Case {
    Case { draws: Draws::new(DrawSeed { key: 1, ..DrawSeed::default() }), ..case }
}

fn dense(dimension: usize) -> Params {
    let mut next = 0;
    named("td", dimension).map(|entry| {
        next += 1;
        entry.clone() + Rational::new(next * next % 7 - 3, 5)
    })
}

#[test]
fn balance_fails_once_attention_is_not_linear() {
    let case = Case { depth: 2, ..general(dense(2)) };
    let softmax =
        case.params.clone().with_model(Model::standard().with_activation(Activation::Softmax)).unwrap();
    let verdict = |case: &Case| decided("balance", case, Method::Literal).unwrap().0.unwrap().standing();
    assert_eq!(
        [verdict(&case), verdict(&case.with_params(softmax).at_depth(1))],
        [Standing::Holds, Standing::Fails]
    );
}

#[test]
fn the_block_shape_needs_symmetry_at_any_depth() {
    let params = dense(2).map_layers(|layer| Shape::ScalarBlocks.part(layer, &q("0")));
    assert_eq!(params.layer(0).p.map(|entry| i32::from(entry != q("0"))).sum(), 4 * 2 + 1);
    let case = Case { symmetry: Some(Symmetry::Signs), ..general(params) };
    assert!(
        holds("block-invariant-set", &case)
            && !holds("block-invariant-set", &Case { symmetry: None, ..case })
    );
}

#[test]
fn the_slopes_of_the_contraction_are_those_of_the_update() {
    // On one state Δ = δ·∇TF, so ⟨H, Δ⟩ = δ·g, and both sides are −(1 − γ)·g².
    let case = with_numbers(one_state(2).with_params(dense(1)));
    let comparison = decided("on-policy-contraction", &case, Method::Fast).unwrap().0.unwrap();
    let result = crate::Neu::new(&case.params, [2]).loss(Loss::Mc).exact(&case.task).unwrap().remove(0);
    let (direction, update) = (case.drawn(), result.update.layer(0));
    let along = direction[0].1.dot(&update.p) + direction[1].1.dot(&update.q);
    let expected = crate::Bounds::from(along.pow(2) / result.msve * q("-1/2"));
    assert!(along != q("0") && [comparison.left.1, comparison.right.1] == [expected.clone(), expected]);
}

#[test]
fn softmax_td_on_two_states_is_as_worked_by_hand() {
    // Each state gives k = e/(e + 1) of its attention to itself, so TF(0) = k and ‖v − TF‖∞ = 1 − k.
    let task = chain("0", "1 0; 0 1", "1 0").with_uniform_query();
    let params = named("softmax-td:gamma=0", 2);
    let case = Case { context: Context::InfiniteTrajectory, ..Case::new(task, params, 1) };
    let words = |id: &str, case: &Case| decided(id, case, Method::Fast).unwrap().0.unwrap().to_string();
    assert_eq!(words("softmax-td-contracts", &case), "‖v − TF‖∞ = 0.26894 ≤ (γ + 2(1 − k))^L·‖v‖∞ = 0.53788");
    let first = Case { draws: Draws::stored(vec![Drawn::new("query state".into(), rows("0"))]), ..case };
    assert_eq!(
        words("forward-softmax-td", &first),
        "layer 1's TF = 0.73106 ≈ softmax TD's estimate = 0.73106"
    );
}

#[test]
fn only_sides_with_exp_may_merely_agree() {
    let standing = |sides: fn(&Judge) -> [Number; 2]| {
        let claim = Proposition::new("", "", move |_, judge| {
            let [left, right] = sides(judge);
            Ok(Finding::numbers(("", &left), Relation::Equal, ("", &right))?)
        });
        let decision = decide(&claim, &one_state(1), Method::Fast, &Default::default());
        decision
            .map(|decision| decision.comparison.unwrap().standing())
            .map_err(|failure| failure.error.kind())
    };
    assert_eq!(standing(|judge| [judge.number(2).exp(), judge.number(1).exp().pow(2)]), Ok(Standing::Agrees));
    assert_eq!(
        standing(|judge| [judge.number(1).exp() - judge.number(1).exp(), 0.into()]),
        Ok(Standing::Agrees)
    );
    assert_eq!(standing(|judge| [judge.number(0).exp(), 1.into()]), Ok(Standing::Holds));
    assert_eq!(standing(|judge| [judge.number(q("1e-99")).exp(), 1.into()]), Ok(Standing::Fails));
    assert_eq!(standing(|judge| [judge.number(-1000).exp(), judge.number(-1001).exp()]), Ok(Standing::Fails));
    // Long fractions are rounded at first, and must wait for the exact round.
    assert_eq!(
        standing(|judge| [judge.number(q("2/3")).pow(9000), judge.number(q("4/9")).pow(4500)]),
        Ok(Standing::Holds)
    );
    assert_eq!(
        standing(|judge| [judge.number(1) / judge.number(0) * judge.number(0), 0.into()]),
        Err(ErrorKind::Undecided)
    );
}

#[test]
fn an_inequality_is_taken_to_the_limit_of_precision_even_after_an_equality() {
    let standing = |excess: &'static str| {
        let claim = Proposition::new("", "", move |_, judge| {
            let e = judge.number(1).exp();
            let equality = Finding::numbers(("", &e), Relation::Equal, ("", &e))?;
            let larger = e.clone() + judge.number(q(excess)).pow(10);
            Ok(Finding::all([equality, Finding::numbers(("", &larger), Relation::AtMost, ("", &e))?]))
        });
        decide(&claim, &one_state(1), Method::Fast, &Default::default())
            .unwrap()
            .comparison
            .unwrap()
            .standing()
    };
    assert_eq!(["1e-30", "1e-400", "0"].map(standing), [Standing::Fails, Standing::Fails, Standing::Agrees]);
}

#[test]
fn numbers_compare_only_when_that_is_certain() {
    let (e, three) = (Number::from(1).exp(), Number::from(3));
    assert_eq!((e.compare(&three), three.at_most(&e)), (Ok(std::cmp::Ordering::Less), Ok(false)));
    assert_eq!(e.compare(&e).unwrap_err().kind(), ErrorKind::Undecided);
    assert_eq!(three.compare(&three), Ok(std::cmp::Ordering::Equal));
    let shown = [e.max(&e), e.min(&three), e.max(&three), (-e.clone()).abs(), three / e]
        .map(|number| number.to_string());
    assert_eq!(shown, ["2.7183", "2.7183", "3", "2.7183", "1.1036"]);
}

#[test]
fn a_name_stands_for_one_draw_whatever_the_sizes() {
    let case = with_numbers(one_state(1));
    let (small, large) = (
        case.matrix("A", (2, 2), -1, 1).unwrap(),
        with_numbers(one_state(1)).matrix("A", (3, 4), -1, 1).unwrap(),
    );
    assert_eq!(small, large.view((0, 0), (2, 2)));
    assert_eq!(case.at_depth(2).matrix("A", (2, 2), -1, 1), Ok(small));
    assert!(
        case.number("A", -1, 1).is_err()
            && case.matrix("A", (2, 2), 5, 6).is_err()
            && case.number("b", 1, 0).is_err()
    );
    assert!(case.frozen().number("other", 0, 1).is_err());
    assert_eq!(draws::candidates(&q("-2"), &q("2"))[..4], numbers("0 1 -1 1/2"));
}
