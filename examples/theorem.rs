//! States and proves a theorem of one's own: a Transformer with two heads runs TD with momentum.
//!
//! `cargo run --example theorem` first tries it on any context, where it is false, and then on paths.

use ictd::control::Control;
use ictd::model::Content::{DiscountedNextFeatures, Features, One, Reward, Zero};
use ictd::model::{Block, Head, Layout, Meaning, Model, Output};
use ictd::prove::{Axis, Contexts, ProofVerdict, Runs, Symbols, Theorem};

fn momentum(x: &Symbols) -> Runs {
    let (alpha, beta) = (x.number("alpha"), x.number("beta"));
    let [w, u] = ["w", "u"].map(|name| x.state(name, &[Axis::Features], 0));
    let errors = (x.rewards() + x.gamma() * x.phi_next().dot(w) - x.phi().dot(w)).named("delta");
    let velocity = (beta * u + (x.weights() * errors).dot(x.phi())).named("velocity");
    // The first head scores each source by its TD error, and the second gives every source the score 1.
    let first = Runs::new().q("phi", "w", -1).q("next", "w", 1).q("reward", "one", 1);
    let second = first.p("u", "phi", 1).p("w", "phi", alpha).head(1).q("one", "one", 1);
    let matrices = second.p("u", "u", beta - 1).p("w", "u", alpha * beta);
    let algorithm = matrices.step("w", w + alpha * velocity).step("u", velocity);
    algorithm.context("w", w).context("u", u).query("w", w).query("u", u)
}

fn main() -> ictd::Result<()> {
    let blocks = vec![
        Block::vector("phi", Features, Features),
        Block::vector("next", DiscountedNextFeatures, Zero),
        Block::scalar("reward", Reward, Zero),
        Block::scalar("one", One, One),
        Block::vector("u", Zero, Zero),
        Block::vector("w", Zero, Zero),
    ];
    let layout = Layout::new(blocks, Output::new("w", false, Meaning::Weights))?;
    let theorem = Theorem::new("momentum", &Model::new(layout, vec![Head::default(); 2])?, momentum)?;

    let attempt = theorem.prove(&Control::default())?;
    assert_eq!(attempt.verdict(), ProofVerdict::Refuted);
    println!("{}\n", attempt.leftovers()[0].text);

    let proof = theorem.with_contexts(Contexts::Path).prove(&Control::default())?;
    assert_eq!(proof.verdict(), ProofVerdict::Proved);
    println!("{proof}");
    Ok(())
}
