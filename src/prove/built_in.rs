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
    (
        TWO_WEIGHT_VECTORS,
        "With any four blocks in Q, each layer takes a step of TD with two weight vectors, one for each end of a transition.",
        two_weight_vectors,
    ),
];

/// The one theorem that is not about a construction.
const TWO_WEIGHT_VECTORS: &str = "two-weight-vectors";

impl Theorem {
    /// The names that [`built_in`](Self::built_in) takes: each construction's, and `two-weight-vectors`.
    pub fn built_in_names() -> impl Iterator<Item = &'static str> {
        ALL.iter().map(|(name, ..)| *name)
    }

    /// The theorem of the construction called `name`, such as `td` or `td-lambda:lambda=1/3`.
    pub fn built_in(name: &str) -> Result<Self> {
        let mut settings = Settings::new(name);
        let wanted = settings.name;
        let Some((_, summary, statement)) = ALL.iter().find(|(known, ..)| *known == wanted) else {
            let known = suggest(wanted, Self::built_in_names());
            return Err(Error::input(format!("unknown theorem `{wanted}`{known}")));
        };
        if wanted == "td-lambda" {
            settings.number("lambda")?;
        }
        settings.finish().map_err(|_| {
            Error::input(format!(
                "{name}: a theorem is about every step and size, so leave out the settings; only `td-lambda` takes one, `lambda`"
            ))
        })?;
        let model = match wanted {
            TWO_WEIGHT_VECTORS => Model::standard(),
            _ => name.parse::<Construction>()?.model().clone(),
        };
        Ok(Self::new(wanted, &model, statement)?.with_summary(summary))
    }
}

/// The preconditioner C, and the weights w, which start at 0.
fn learner(x: &Symbols) -> (Symbol<'_>, Symbol<'_>) {
    (x.matrix("C", &[Features, Features]), x.state("w", &[Features], 0))
}

fn td_errors<'x>(x: &'x Symbols, w: Symbol<'x>) -> Symbol<'x> {
    (x.rewards() + x.gamma() * x.phi_next().dot(w) - x.phi().dot(w)).named("delta")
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
    let errors = (x.rewards() - x.phi().dot(w)).named("delta");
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

fn two_weight_vectors(x: &Symbols) -> Runs {
    let [a, b, c, e] = ["A", "B", "C", "E"].map(|name| x.matrix(name, &[Features, Features]));
    let (w, v) = (x.state("w", &[Features], 0), x.state("v", &[Features], 0));
    let errors = (x.rewards() + x.gamma() * x.phi_next().dot(v) - x.phi().dot(w)).named("delta");
    let (here, there) = (total(x, errors, x.phi()), x.gamma() * total(x, errors, x.phi_next()));
    value_of(x, w, errors)
        .q("phi", "phi", -a.t())
        .q("phi", "next", b.t())
        .q("next", "phi", -c.t())
        .q("next", "next", e.t())
        .step("w", w + a.dot(here) + c.dot(there))
        .step("v", v + b.dot(here) + e.dot(there))
}

fn td_lambda(x: &Symbols) -> Runs {
    let (c, w) = learner(x);
    let errors = td_errors(x, w);
    let traces = x.mask(0).dot(x.weights().new_axis(1) * x.phi()).named("traces");
    scoring(value_of(x, w, errors), c).step("w", w + c.dot(traces.t().dot(errors)))
}

fn average_reward(x: &Symbols) -> Runs {
    let (c, w) = learner(x);
    let changes = (x.phi_next().dot(w) - x.phi().dot(w)).named("change");
    let errors = (x.rewards() - x.running_mean().dot(x.rewards()) + changes).named("delta");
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
    let errors = (x.rewards() + x.gamma() * there - here).named("delta");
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
