//! The theorem of each built-in construction. A step size is a symbol here, so one theorem covers them all.

use super::Axis::{Columns, Features};
use super::{Runs, Symbol, Symbols, Theorem};
use crate::error::{Error, Result, suggest};
use crate::model::{Construction, Model};
use crate::settings::Settings;

type Statement = fn(&Symbols) -> Runs;

const ALL: &[(&str, &str, Statement)] = &[
    ("td", "Each layer takes a step of batch TD, preconditioned by its own C.", td),
    ("zero", "No layer changes the prompt.", |_| Runs::new()),
    (
        "one-layer",
        "Each layer takes a gradient step on the regression of the rewards on the features. The first is a step of TD.",
        one_layer,
    ),
    ("residual-gradient", "Each layer takes a step of the batch residual gradient.", residual_gradient),
    (
        "td-lambda",
        "Each layer takes a step of batch TD(λ), whose eligibility traces the mask makes.",
        td_lambda,
    ),
    (
        "average-reward",
        "Each layer takes a step of average-reward TD, which takes the mean reward so far off each reward.",
        average_reward,
    ),
    ("sarsa", "Each layer takes a step of batch SARSA, from the weights that the query is given.", sarsa),
    (
        "actor-critic",
        "Each layer takes a step of batch SARSA for the critic, and a step along the policy gradient for the actor.",
        actor_critic,
    ),
    (
        "softmax-td",
        "Each layer takes a step of TD that the attention smooths. The states are the values at the features, at the next features, at the query and at 0.",
        softmax_td,
    ),
];

impl Theorem {
    /// The theorem of the construction called `name`, such as `td` or `td-lambda:lambda=1/3`.
    pub fn built_in(name: &str) -> Result<Self> {
        let mut settings = Settings::new(name);
        let wanted = settings.name;
        let Some((_, summary, statement)) = ALL.iter().find(|(known, ..)| *known == wanted) else {
            let known = suggest(wanted, ALL.iter().map(|(known, ..)| *known));
            return Err(Error::input(format!("unknown construction `{wanted}`{known}")));
        };
        let construction: Construction = name.parse()?;
        settings.number("lambda")?;
        settings.finish().map_err(|_| {
            Error::input(format!(
                "{name}: a theorem is about every step and size, so leave out the settings; only `td-lambda` takes one, `lambda`"
            ))
        })?;
        Ok(Self::new(wanted, construction.model(), statement)?.with_summary(summary))
    }

    /// What the standard model runs if P is 0 but for its corner, and Q is 0 but for its four d×d blocks.
    pub(super) fn two_weight_vectors() -> Result<Self> {
        Self::new("two-weight-vectors", &Model::standard(), |x| {
            let [a, b, c, e] = ["A", "B", "C", "E"].map(|name| x.matrix(name, &[Features, Features]));
            let (w, v) = (x.state("w", &[Features], 0), x.state("v", &[Features], 0));
            let errors = (x.rewards() + x.gamma() * x.phi_next().dot(v) - x.phi().dot(w)).named("errors");
            let here = total(x, errors, x.phi()).named("here");
            let there = (x.gamma() * total(x, errors, x.phi_next())).named("there");
            value_of(x, w, errors)
                .q("phi", "phi", -a.t())
                .q("phi", "next", b.t())
                .q("next", "phi", -c.t())
                .q("next", "next", e.t())
                .step("w", w + a.dot(here) + c.dot(there))
                .step("v", v + b.dot(here) + e.dot(there))
        })
    }
}

/// The preconditioner C, and the weights w, which start at 0.
fn learner(x: &Symbols) -> (Symbol<'_>, Symbol<'_>) {
    (x.matrix("C", &[Features, Features]), x.state("w", &[Features], 0))
}

fn td_errors<'x>(x: &'x Symbols, w: Symbol<'x>) -> Symbol<'x> {
    (x.rewards() + x.gamma() * x.phi_next().dot(w) - x.phi().dot(w)).named("errors")
}

/// Σ weight·error·direction over the context.
fn total<'x>(x: &'x Symbols, errors: Symbol<'x>, directions: Symbol<'x>) -> Symbol<'x> {
    directions.t().dot(x.weights() * errors)
}

/// On the standard layout, the reward row holds the errors, and minus the query's value under w.
fn value_of<'x>(x: &'x Symbols, w: Symbol<'x>, errors: Symbol<'x>) -> Runs {
    Runs::new().p("reward", "reward", 1).context("reward", errors).query("reward", -x.query().dot(w))
}

/// The two blocks of θ^TD's Q.
fn scoring(runs: Runs, c: Symbol<'_>) -> Runs {
    runs.q("phi", "phi", -c.t()).q("phi", "next", c.t())
}

fn td(x: &Symbols) -> Runs {
    let (c, w) = learner(x);
    let errors = td_errors(x, w);
    scoring(value_of(x, w, errors), c).step("w", w + c.dot(total(x, errors, x.phi())))
}

fn one_layer(x: &Symbols) -> Runs {
    let (c, w) = learner(x);
    let errors = (x.rewards() - x.phi().dot(w)).named("errors");
    value_of(x, w, errors).q("phi", "phi", -c.t()).step("w", w + c.dot(total(x, errors, x.phi())))
}

fn residual_gradient(x: &Symbols) -> Runs {
    let (c, w) = learner(x);
    let errors = td_errors(x, w);
    scoring(value_of(x, w, errors), c)
        .q("next", "phi", c.t())
        .q("next", "next", -c.t())
        .step("w", w + c.dot(total(x, errors, x.phi() - x.gamma() * x.phi_next())))
}

fn td_lambda(x: &Symbols) -> Runs {
    let (c, w) = learner(x);
    let errors = td_errors(x, w);
    let traces = x.mask(0).dot(x.weights().new_axis(1) * x.phi()).named("traces");
    scoring(value_of(x, w, errors), c).step("w", w + c.dot(traces.t().dot(errors)))
}

fn average_reward(x: &Symbols) -> Runs {
    let (c, w) = learner(x);
    let changes = (x.phi_next().dot(w) - x.phi().dot(w)).named("changes");
    let errors = (x.rewards() - x.running_mean().dot(x.rewards()) + changes).named("errors");
    let first = scoring(Runs::new().p("memory", "reward", 1), c);
    scoring(first.head(1).p("memory", "memory", 1), c)
        .step("w", w + c.dot(total(x, errors, x.phi())))
        .context("memory", changes)
        .query("memory", -x.query().dot(w))
}

/// SARSA, and its errors.
fn critic(x: &Symbols) -> (Runs, Symbol<'_>) {
    let (alpha, w) = (x.number("alpha"), x.state("w", &[Features], x.given("w")));
    let errors = td_errors(x, w);
    let runs = Runs::new().q("phi", "w", -1).q("next", "w", 1).q("reward", "one", 1).p("w", "phi", alpha);
    (runs.step("w", w + alpha * total(x, errors, x.phi())).query("w", w), errors)
}

fn sarsa(x: &Symbols) -> Runs {
    critic(x).0
}

fn actor_critic(x: &Symbols) -> Runs {
    let (runs, errors) = critic(x);
    let (beta, lambda) = (x.number("beta"), x.state("lambda", &[Features], x.given("lambda")));
    runs.p("lambda", "score", beta)
        .step("lambda", lambda + beta * total(x, x.discounts() * errors, x.scores()))
        .query("lambda", lambda)
}

fn softmax_td<'x>(x: &'x Symbols) -> Runs {
    let alpha = x.number("alpha");
    let [here, there] = ["here", "there"].map(|name| x.state(name, &[Columns], 0));
    // The query's next features are 0, and its target row follows their value.
    let [asked, origin] = ["asked", "origin"].map(|name| x.state(name, &[], 0));
    let errors = (x.rewards() + x.gamma() * there - here).named("errors");
    let mut runs = Runs::new().q("phi", "phi", 1).head(1).q("phi", "next", 1);
    for (head, written, step) in [(0, "value", alpha), (1, "target", alpha * x.gamma())] {
        runs =
            runs.head(head).p(written, "reward", step).p(written, "target", step).p(written, "value", -step);
    }
    let kernel = |name, features: Symbol<'x>| (features.dot(x.phi().t()).exp() * x.weights()).named(name);
    for (name, state, kernel, sources) in [
        ("here", here, kernel("K", x.phi()), 1),
        ("there", there, kernel("K_next", x.phi_next()), 1),
        ("asked", asked, kernel("K_query", x.query()), 0),
        ("origin", origin, x.weights(), 0),
    ] {
        runs = runs.step(name, state + alpha * (kernel.dot(errors) / kernel.sum(sources)));
    }
    runs.context("value", here)
        .context("target", x.gamma() * there)
        .query("value", asked)
        .query("target", x.gamma() * origin)
}
