//! What a theorem that is wrong, malformed or too large is told.

use super::prove;
use crate::control::Control;
use crate::error::ErrorKind;
use crate::model::{Activation, Model};
use crate::prove::Axis::{Columns, Features};
use crate::prove::{Column, Contexts, Identity, ProofVerdict, Runs, Symbol, Symbols, Theorem};

/// TD with the preconditioner `c`, which Q holds as `held`.
fn td<'x>(x: &'x Symbols, c: Symbol<'x>, held: Symbol<'x>) -> Runs {
    let w = x.state("w", &[Features], 0);
    let errors = (x.rewards() + x.gamma() * x.phi_next().dot(w) - x.phi().dot(w)).named("errors");
    Runs::new()
        .p("reward", "reward", 1)
        .q("phi", "phi", -held)
        .q("phi", "next", held)
        .step("w", w + c.dot(x.phi().t().dot(x.weights() * errors)))
        .context("reward", errors)
        .query("reward", -x.query().dot(w))
}

/// The theorem that `zero` is 0: an idle layer leaves it in the query's reward.
fn is_zero(zero: impl FnOnce(&Symbols) -> Symbol<'_>) -> Theorem {
    Theorem::new("zero", &Model::standard(), |x| Runs::new().query("reward", zero(x))).unwrap()
}

fn verdict(theorem: &Theorem) -> ProofVerdict {
    theorem.prove(&Control::default()).unwrap().verdict()
}

#[test]
fn a_missing_transpose_is_named_by_block_column_and_head() {
    let proof = prove(&Model::standard(), |x| {
        let c = x.matrix("C", &[Features, Features]);
        td(x, c, c)
    });
    let last = proof.leftovers().last().unwrap();
    assert_eq!(
        (last.identity, &*last.block, last.column, &last.heads[..]),
        (Identity::Step, "reward", Column::Query, &[0][..])
    );
    assert_eq!(last.terms, "Σ_j weights[j]·errors[j]·(queryᵀ C phi[j] − phi[j]ᵀ C query)");
    let witness = proof.witness().unwrap();
    assert_eq!((proof.verdict(), witness.dimension(), witness.length()), (ProofVerdict::Refuted, 2, 1));
    assert!(proof.latex().is_err() && proof.save_lean("nowhere").is_err());
}

#[test]
fn a_wrong_start_is_refuted_before_the_first_layer() {
    let proof = prove(&Model::standard(), |x| Runs::new().context("next", x.phi_next()));
    assert_eq!(proof.leftovers()[0].identity, Identity::Start);
    assert_eq!(proof.leftovers()[0].terms, "gamma·phi_next[i] − phi_next[i]");
    assert_eq!(proof.witness().unwrap().mismatch().depth, 0);
}

#[test]
fn an_identity_of_small_sizes_is_refuted_at_the_first_size_that_breaks_it() {
    // By Cayley and Hamilton, this is 6 times the sum of the principal 3×3 minors.
    let minors = is_zero(|x| {
        let c = x.matrix("C", &[Features, Features]);
        let [one, two, three] =
            [c, c.dot(c), c.dot(c).dot(c)].map(|power| (power * x.eye(Features)).sum(1).sum(0));
        one.pow(3) - 3 * one * two + 2 * three
    });
    let up_to_five =
        is_zero(|x| (2..=5).fold(x.size(Features) - 1, |product, size| product * (x.size(Features) - size)));
    let one_column = is_zero(|x| x.rewards().dot(x.rewards()) - x.rewards().sum(0).pow(2));
    for (theorem, sizes) in [(minors, (3, 1)), (up_to_five, (6, 1)), (one_column, (1, 2))] {
        let proof = theorem.prove(&Control::default()).unwrap();
        assert_eq!(proof.witness().map(|own| (own.dimension(), own.length())), Some(sizes), "{proof}");
    }
    let past_the_search =
        is_zero(|x| (2..=12).fold(x.size(Features) - 1, |product, size| product * (x.size(Features) - size)));
    assert_eq!(verdict(&past_the_search), ProofVerdict::Undecided);
}

#[test]
fn the_weights_sum_to_one_only_on_a_path() {
    let theorem = is_zero(|x| x.weights().sum(0) - 1);
    assert_eq!(verdict(&theorem), ProofVerdict::Refuted);
    assert_eq!(verdict(&theorem.with_contexts(Contexts::Path)), ProofVerdict::Proved);
    let squares = is_zero(|x| x.weights().dot(x.weights()) - 1).with_contexts(Contexts::Path);
    assert_eq!(verdict(&squares), ProofVerdict::Refuted);
}

#[test]
fn a_function_has_only_the_symmetries_of_its_argument() {
    fn skew(matrix: Symbol<'_>) -> Symbol<'_> {
        (matrix - matrix.t()).pow(2).sum(1).sum(0)
    }
    assert_eq!(verdict(&is_zero(|x| skew(x.phi().dot(x.phi().t()).exp()))), ProofVerdict::Proved);
    assert_eq!(verdict(&is_zero(|x| skew(x.phi().dot(x.phi_next().t()).exp()))), ProofVerdict::Refuted);
}

#[test]
fn a_true_rule_that_the_prover_lacks_is_undecided_and_says_so() {
    let laws =
        [is_zero(|x| (2 * x.gamma()).exp() - x.gamma().exp().pow(2)), is_zero(|x| x.gamma() / x.gamma() - 1)];
    for law in laws {
        let proof = law.prove(&Control::default()).unwrap();
        assert!(
            proof.verdict() == ProofVerdict::Undecided && proof.to_string().contains("unknown"),
            "{proof}"
        );
    }
    assert_eq!(verdict(&is_zero(|x| 1 / (x.gamma() - x.gamma()))), ProofVerdict::Undecided);
}

#[test]
fn no_other_activation_runs_linear_td() {
    for activation in Activation::ALL {
        let proof = prove(&Model::standard().with_activation(*activation), |x| {
            td(x, x.eye(Features), x.eye(Features))
        });
        let expected =
            if *activation == Activation::Linear { ProofVerdict::Proved } else { ProofVerdict::Refuted };
        assert_eq!(proof.verdict(), expected, "{proof}");
    }
}

#[test]
fn a_parameter_is_shared_by_the_layers_once_the_prompt_mentions_it() {
    let proof = prove(&Model::standard(), |x| {
        let step = x.number("beta") * x.eye(Features);
        td(x, step, step).query("next", x.number("alpha") * x.query())
    });
    let text = proof.to_string().replace('\n', " ");
    assert!(
        text.contains("alpha, the same in all layers") && text.contains("beta, which may differ"),
        "{text}"
    );
}

#[test]
fn a_shape_that_does_not_fit_names_its_line() {
    let (line, misfit) = (line!(), |x: &Symbols| Runs::new().context("reward", x.phi().dot(x.rewards())));
    let error = Theorem::new("bad", &Model::standard(), misfit);
    let message = error.unwrap_err().to_string();
    assert!(
        message.contains(&format!("failures.rs, line {line}")) && message.contains("(N, d) and (N)"),
        "{message}"
    );
    let varying = Theorem::new("bad", &Model::standard(), |x| {
        Runs::new().p("reward", "reward", x.size(Columns) * x.rewards().sum(0))
    });
    assert!(varying.unwrap_err().to_string().contains("fixed before it sees the prompt"));
}

#[test]
fn a_large_proof_stops_and_a_cancelled_one_fails() {
    let large =
        is_zero(|x| (1..12).fold(x.gamma(), |total, index| total + x.number(&format!("a{index}"))).pow(30));
    let proof = large.prove(&Control::default()).unwrap();
    assert!(proof.verdict() == ProofVerdict::Undecided && proof.to_string().contains("more than"), "{proof}");
    let doubling = is_zero(|x| (0..40).fold(x.gamma(), |inner, _| inner.exp() + inner.tanh()));
    assert!(doubling.prove(&Control::default()).unwrap().to_string().contains("inside one function"));
    let control = Control::default();
    control.cancel();
    assert_eq!(large.prove(&control).unwrap_err().kind(), ErrorKind::Cancelled);
}

#[test]
fn sums_over_the_features_are_printed_as_matrix_products_where_they_are_some() {
    let terms = |zero: fn(&Symbols) -> Symbol<'_>| {
        is_zero(zero).prove(&Control::default()).unwrap().leftovers()[0].terms.clone()
    };
    fn c(x: &Symbols) -> Symbol<'_> {
        x.matrix("C", &[Features, Features])
    }
    assert_eq!(terms(|x| -(c(x) * c(x)).sum(1).sum(0)), "tr(C Cᵀ)");
    assert_eq!(terms(|x| -c(x).dot(c(x).t()).dot(x.query()).sum(0)), "queryᵀ C Cᵀ 𝟙");
    assert_eq!(terms(|x| -x.query().pow(3).sum(0)), "Σ_a query[a]^3");
    assert_eq!(terms(|x| -x.query().dot(x.query()).pow(2) / 3), "(1/3)·(queryᵀ query)^2");
    assert_eq!(terms(|x| -x.number("j") * x.rewards().sum(0)), "`j`·Σ_j rewards[j]");
}
