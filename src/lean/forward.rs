//! The export of a theorem of `prove`, and what it does not cover.

use std::collections::HashSet;

use super::Project;
use super::size::check_theorem;
use super::statement::statement;
use crate::error::{Error, Result};
use crate::prove::{Axis, Binary, Expr, Facts, Op, Theorem, Unary};

const ABOUT: &str = "`Statement.lean` states that a Transformer with certain matrices runs a certain algorithm, \
    for every number of features, length of context and depth, and in every ordered field. Lean's kernel checks the \
    proof. The build also fails if the proof uses an axiom beyond Lean's three standard ones.";

/// The project that proves `theorem` for every size, depth and ordered field.
pub fn forward(theorem: &Theorem) -> Result<Project> {
    let facts = least_facts(theorem)?;
    check_theorem(theorem)?;
    check_identities(theorem)?;
    Ok(Project::new(ABOUT, &statement(theorem, facts)?))
}

/// The least that the proof must assume about exp and tanh.
fn least_facts(theorem: &Theorem) -> Result<Facts> {
    for facts in [Facts::None, Facts::AtZero, Facts::All] {
        if theorem.holds_with(facts)? {
            return Ok(facts);
        }
    }
    Err(Error::input(format!("`{}` is not proved, so there is no proof for Lean to check", theorem.name)))
}

/// Refuses a function of a matrix with a factor δ_ij, such as exp(I·r). The prover knows that δ_ij·r_i = δ_ij·r_j,
/// but Lean's tactic only sums a δ away, which it cannot do from inside a function.
fn check_identities(theorem: &Theorem) -> Result<()> {
    let nodes = Expr::nodes(theorem.roots());
    let mut with_delta = HashSet::new();
    // A state can have one through its start or its step, which the first round finds.
    for node in nodes.iter().chain(&nodes) {
        let has = |expr: &Expr| with_delta.contains(&expr.id());
        let may_have = match node.op() {
            Op::Unary(Unary::Exp | Unary::Tanh, a) | Op::Binary(Binary::Divide, _, a) if has(a) => None,
            Op::Binary(Binary::Maximum, a, b) if has(a) || has(b) => None,
            Op::Eye => Some(true),
            Op::MatMul(a, b) => Some(has(a) && has(b)),
            Op::State(name) => Some(
                theorem.states.iter().any(|own| own.name == *name && (has(&own.start) || has(&own.step))),
            ),
            other => Some(other.operands().into_iter().any(has)),
        };
        let may_have = may_have.ok_or_else(|| {
            Error::input(
                "Lean's proof does not cover an identity matrix inside exp, tanh, a maximum or a divisor; apply the function to the diagonal instead",
            )
        })?;
        let is_repeated = |axis| node.shape().iter().filter(|own| **own == axis).count() > 1;
        if may_have && (is_repeated(Axis::Features) || is_repeated(Axis::Columns)) {
            with_delta.insert(node.id());
        }
    }
    Ok(())
}
