//! What can be tested without Lean. `proofs/check-exports.sh` builds the exports.

use std::collections::BTreeSet;
use std::fs;

use super::project::LIBRARY;
use super::syntax::{Names, comment};
use super::*;
use crate::control::Control;
use crate::error::{ErrorKind, Result};
use crate::files::Writer;
use crate::model::{Activation, Free, Model, Params};
use crate::prove::{Axis, Contexts, Runs, Symbol, Symbols, Theorem};
use crate::task::{Context, Step, Task};
use crate::testing::{chain, q, rows};
use crate::update::Loss;

fn built_in(name: &str) -> Project {
    forward(&Theorem::built_in(name).unwrap()).unwrap()
}

/// The theorem that no layer changes the rewards, with `zero` added to them.
fn adding(zero: impl for<'x> Fn(&'x Symbols) -> Symbol<'x>) -> Theorem {
    Theorem::new("zero", &Model::standard(), |x| Runs::new().context("reward", x.rewards() + zero(x)))
        .unwrap()
}

/// 0, in a form that mentions `value`.
fn cancelled(value: Symbol<'_>) -> Symbol<'_> {
    value + -value
}

fn two_states() -> Task {
    chain("1/2", "1/2 1/2; 1/4 3/4", "1 -2")
}

fn limit_of(task: &Task, loss: &str, context: &str) -> Result<Project> {
    let params = Params::td(task.dimension())?;
    limit(&params, task, loss.parse()?, &context.parse()?, &Control::default())
}

fn neu_of(
    params: &Params,
    task: &Task,
    depth: usize,
    loss: &str,
    context: &str,
    free: Free,
) -> Result<Project> {
    let (context, values): (Context, _) = (context.parse()?, [q("5/2"), q("1/3")]);
    let row = Evaluated { name: "mine", params, context: &context, depth, neu: &values[0], msve: &values[1] };
    neu(&[row], task, loss.parse::<Loss>()?, free)
}

#[track_caller]
fn assert_says(project: &Project, lines: &[&str]) {
    for line in lines {
        assert!(project.statement().contains(line), "no `{line}` in\n{}", project.statement());
    }
}

#[track_caller]
fn assert_refused(result: Result<Project>, kind: ErrorKind, reason: &str) {
    let error = result.unwrap_err();
    assert!(error.kind() == kind && error.to_string().contains(reason), "{error}");
}

#[test]
fn a_theorem_is_stated_in_its_authors_terms() {
    assert_says(
        &built_in("td"),
        &[
            "x.rewards j + x.gamma * (∑ (i : Fin d), x.phi_next j i * s.w i) - (∑ (i : Fin d), x.phi j i * s.w i)",
            "w i := s.w i + (∑ (m : Fin d), p.C i m * (∑ (j : Fin N), x.phi j m * (x.weights j * x.delta s j)))",
            "| .phi i, .phi m => -p.C m i",
            "(L : Nat) :\n    transformer (fun l => heads x (p l))",
        ],
    );
    assert_says(&built_in("td-lambda:lambda=2/3"), &["mask := Mask.trace (2/3) x.weights"]);
}

#[test]
fn a_theorem_assumes_only_what_its_proof_needs() {
    let plain = adding(|x| x.gamma().tanh() - x.gamma().tanh());
    assert!(!forward(&plain).unwrap().statement().contains("Assume"));
    assert_says(
        &forward(&adding(|x| cancelled(x.gamma()).exp() - 1)).unwrap(),
        &["(exp_zero : x.exp 0 = 1)"],
    );
    assert_says(&forward(&adding(|x| x.gamma().tanh() + (-x.gamma()).tanh())).unwrap(), &["(tanh_odd :"]);
    let on_paths = adding(|x| x.weights().sum(0) - 1);
    assert_refused(forward(&on_paths), ErrorKind::Input, "not proved");
    assert_says(&forward(&on_paths.with_contexts(Contexts::Path)).unwrap(), &["∑ j, x.weights j = 1"]);
}

#[test]
fn brackets_keep_the_order_of_the_operations() {
    let theorem = adding(|x| {
        let [a, b] = ["a", "b"].map(|name| x.number(name));
        cancelled(a - (b - a) / (a * b) - (-a).pow(2) * -(-b) / q("-1/2"))
    });
    assert_says(
        &forward(&theorem).unwrap(),
        &["(x.a - (x.b - x.a) / (x.a * x.b) - (-x.a) ^ 2 * -(-x.b) / (-1/2))"],
    );
}

#[test]
fn a_theorem_that_multiplies_out_too_far_is_refused() {
    let theorem = adding(|x| cancelled((x.gamma() + 1).pow(30)));
    assert_refused(forward(&theorem), ErrorKind::Limit, "terms that Lean would form");
}

#[test]
fn an_identity_matrix_is_refused_only_where_a_function_takes_it_whole() {
    let diagonal = adding(|x| cancelled((x.eye(Axis::Columns) * x.rewards()).exp().sum(0)));
    assert_refused(forward(&diagonal), ErrorKind::Input, "identity matrix");
    let summed = adding(|x| cancelled(x.phi().dot(x.eye(Axis::Features)).dot(x.phi().t()).exp().sum(0)));
    assert_says(&forward(&summed).unwrap(), &["if m = i then 1 else 0"]);
}

#[test]
fn users_text_stays_in_line_comments() {
    let text = "-/ theorem oops : False := by trivial /-\n#exit\r#exit\u{2028}#exit\u{202e}";
    let theorem = Theorem::new(text, &Model::standard(), |x| {
        let state = x.state("end) -/ #exit", &[Axis::Features], 0);
        Runs::new().step("end) -/ #exit", (-state).named("x :=\n#exit"))
    });
    let project = forward(&theorem.unwrap().with_summary(text).with_source(Some(text.into()))).unwrap();
    let statement = project.statement();
    assert!(statement.matches("#exit").count() >= 9 && !statement.contains(['\r', '\u{2028}', '\u{202e}']));
    let code: String = statement.lines().map(|line| line.split("-- ").next().unwrap()).collect();
    assert!(!code.contains("#exit") && !code.contains("oops"), "{statement}");
    assert_eq!(comment("γ \"a\"\n\n\tb"), "-- γ \"a\"\n--\n--     b\n");
}

#[test]
fn different_names_get_different_identifiers_that_lean_allows() {
    let mut names = Names::default();
    let given =
        ["w", "a b", "a_b", "at", "rec", "sorry", "λ", "β", "2x", "", "Fin"].map(|name| names.add(name));
    assert_eq!(given, ["w", "a_b", "a_b2", "at2", "rec2", "sorry2", "lambda", "β", "v2x", "v", "Fin2"]);
}

#[test]
fn a_limit_lists_the_task_and_the_fixed_point() {
    let project = limit_of(&two_states(), "td", "model").unwrap();
    // v = r + γTv is solved by (2/7, −22/7).
    let lines =
        ["r := vector [1, -2]", "μ := vector [1/3, 2/3]", "neu θ L .td .model tasks ≤ ε", "⟨[2/7, -22/7],"];
    assert_says(&project, &lines);
    assert_says(&limit_of(&two_states(), "mc", "trajectory:inf").unwrap(), &["neu θ L .mc .infinite tasks"]);
}

#[test]
fn a_limit_that_leans_theorem_does_not_cover_is_refused() {
    let (task, input) = (two_states(), ErrorKind::Input);
    assert_refused(limit_of(&task, "n-step:2", "model"), input, "n-step:2");
    assert_refused(limit_of(&task, "td", "trajectory:2"), input, "not random");
    let features = |text| task.clone().with_features(rows(text)).unwrap();
    assert_refused(limit_of(&features("3 0; 0 3"), "td", "model"), input, "‖M^k‖∞ < 1");
    assert_refused(limit_of(&features("1; 1/2"), "mc", "trajectory:inf"), input, "projected error");
    let (mut other, control) = (Params::td(2).unwrap(), Control::default());
    other.layer_mut(0).p[0] = q("1");
    assert_refused(limit(&other, &task, Loss::Td, &Context::Model, &control), input, "exactly θ^TD(C)");
    let large =
        Task::new(q("1/2"), crate::DMatrix::identity(20, 20), vec![q("1"); 20]).unwrap().with_uniform_query();
    assert_refused(limit_of(&large, "td", "model"), ErrorKind::Limit, "on one task");
    let many = vec![task; crate::limits::LEAN_TASKS + 1];
    let result = limit(&Params::td(2).unwrap(), &many, Loss::Td, &Context::Model, &control);
    assert_refused(result, ErrorKind::Limit, "tasks for Lean");
}

#[test]
fn each_kind_of_j_has_its_own_definition() {
    let (task, linear) = (two_states(), Params::td(2).unwrap());
    let relu = linear.clone().with_model(Model::standard().with_activation(Activation::Relu)).unwrap();
    for (params, loss, context, free, guard) in [
        (&linear, "td", "model", Free::All, "neu θ1 2 .td .model tasks = 5/2"),
        (&linear, "mc", "trajectory:2", Free::Sparse, "sparseNeu θ1 2 .mc (.trajectory 2) tasks"),
        (
            &linear,
            "lambda:0.8",
            "path:0,1",
            Free::All,
            "neuOver θ1 2 (.lambda (4/5)) (.path 1 ([0, 1].getD · 0))",
        ),
        (&relu, "td", "trajectory:inf", Free::All, "msveWith .relu θ1 2 .infinite tasks = 1/3"),
    ] {
        assert_says(&neu_of(params, &task, 2, loss, context, free).unwrap(), &[&format!("#guard {guard}")]);
    }
    assert_refused(neu_of(&relu, &task, 2, "n-step:2", "model", Free::All), ErrorKind::Input, "n-step:2");
    let leaky = linear.clone().with_model(Model::standard().with_activation(Activation::LeakyRelu)).unwrap();
    assert_refused(
        neu_of(&leaky, &task, 2, "td", "model", Free::All),
        ErrorKind::Input,
        "a model other than",
    );
    assert_refused(
        neu_of(&linear, &task, 2, "td", "trajectory:40", Free::All),
        ErrorKind::Limit,
        "to evaluate",
    );
}

#[test]
fn random_rewards_are_exported_only_where_the_context_shows_their_means() {
    let step = |reward| Step { next: 0, reward: q(reward), probability: q("1/2") };
    let (task, params) =
        (Task::from_steps(q("1/2"), vec![vec![step("0"), step("3")]]).unwrap(), Params::td(1).unwrap());
    assert_says(
        &neu_of(&params, &task, 1, "td", "model", Free::All).unwrap(),
        &["r := vector [3/2]", "their means"],
    );
    assert_refused(
        neu_of(&params, &task, 1, "td", "trajectory:1", Free::All),
        ErrorKind::Input,
        "random rewards",
    );
    assert_refused(limit_of(&task, "td", "trajectory:inf"), ErrorKind::Input, "random rewards");
}

#[test]
fn the_three_kinds_share_a_folder_in_turn_and_use_each_embedded_file() {
    let (folder, task) = (tempfile::tempdir().unwrap(), two_states());
    let values = neu_of(&Params::td(2).unwrap(), &task, 1, "td", "model", Free::All).unwrap();
    for project in [built_in("td"), limit_of(&task, "td", "model").unwrap(), values, built_in("sarsa")] {
        let statement = project.save(folder.path().join("new/proof"), &Writer::default()).unwrap();
        assert_eq!(fs::read_to_string(statement).unwrap(), project.statement());
    }
    let copies =
        LIBRARY.iter().map(|(path, _)| fs::read_to_string(folder.path().join("new/proof").join(path)));
    let copies: BTreeSet<String> = copies.map(Result::unwrap).collect();
    assert_eq!(copies, LIBRARY.iter().map(|(_, text)| text.to_string()).collect());
}

#[test]
fn a_foreign_file_stops_the_export_before_anything_is_written() {
    for name in ["README.md", "Statement.lean", "lakefile.toml", "lean-toolchain"] {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join(name), "mine\n- `lean-toolchain`\n").unwrap();
        let error = built_in("td").save(folder.path(), &Writer::default()).unwrap_err();
        assert!(error.to_string().contains("ictd did not write it"), "{error}");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
        assert!(fs::read_to_string(folder.path().join(name)).unwrap().starts_with("mine"));
    }
}

#[test]
fn the_copies_of_an_earlier_export_are_replaced() {
    let (folder, project) = (tempfile::tempdir().unwrap(), built_in("td"));
    project.save(folder.path(), &Writer::default()).unwrap();
    fs::write(folder.path().join("lean-toolchain"), "an older version").unwrap();
    project.save(folder.path(), &Writer::default()).unwrap();
    assert!(
        fs::read_to_string(folder.path().join("lean-toolchain")).unwrap().starts_with("leanprover/lean4")
    );
}
