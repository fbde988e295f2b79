//! A claim, whether it is built in or the user's own.

use std::fmt;
use std::ops::RangeInclusive;
use std::sync::Arc;

use super::{Assumption, Case, Depths, Failure, Finding, Judge, Scope, Subject};
use crate::error::Result;
use crate::model::Params;

type Test = dyn Fn(&Case, &Judge) -> Result<Finding, Failure> + Send + Sync;
type Build = dyn Fn(&Case) -> Result<Params, Failure> + Send + Sync;

/// A claim: a statement about every case that meets some assumptions, with a test that decides one case.
///
/// The test is called from worker threads, and again on the same case with a stronger [`Judge`] until
/// its finding is certain. So it must depend on nothing but the case.
///
/// ```
/// use ictd::claim::{Proposition, Relation};
/// use ictd::{Finding, Search, Verdict};
///
/// let claim = Proposition::new("tangent", "exp(x) ≤ 1 + x for x from 0 to 1.", |case, judge| {
///     let x = judge.number(case.number("x", 0, 1)?);
///     Ok(Finding::numbers(("exp(x)", &x.exp()), Relation::AtMost, ("1 + x", &(x + 1.into())))?)
/// });
/// let witness = Search::of(claim.clone()).run()?.witness.unwrap();
/// assert!(witness.to_string().starts_with("exp(x) = 2.7183 > 1 + x = 2"));
/// assert!(witness.refutes_proposition(&claim)?);
/// # Ok::<(), ictd::Error>(())
/// ```
#[derive(Clone)]
pub struct Proposition {
    pub(crate) id: String,
    pub(crate) statement: String,
    pub(crate) assumptions: Vec<Assumption>,
    pub(crate) scope: Scope,
    pub(crate) model: Option<Arc<Build>>,
    pub(super) test: Arc<Test>,
}

impl Proposition {
    /// A claim that `test` decides on one case. It assumes nothing yet.
    ///
    /// Until it is given a [`model`](Self::model), a case's parameters are plain θ^TD, and a witness
    /// leaves them out.
    pub fn new(
        id: impl Into<String>,
        statement: impl Into<String>,
        test: impl Fn(&Case, &Judge) -> Result<Finding, Failure> + Send + Sync + 'static,
    ) -> Self {
        let (id, statement, scope) = (id.into(), statement.into(), Scope::default());
        Self { id, statement, assumptions: Vec::new(), scope, model: None, test: Arc::new(test) }
    }

    /// Restricts the claim to the cases that also meet `assumptions`.
    pub fn assuming(mut self, assumptions: impl IntoIterator<Item = Assumption>) -> Self {
        for assumption in assumptions {
            if !self.assumptions.contains(&assumption) {
                self.assumptions.push(assumption);
            }
        }
        self
    }

    /// Restricts the claim to these depths. Otherwise it speaks of every depth: most cases have up to 5 layers
    /// and some 16, and the tightest cases of an inequality are then followed to greater depths.
    pub fn depths(mut self, depths: RangeInclusive<usize>) -> Self {
        self.scope.depths = Depths::Stated(depths.into());
        self
    }

    /// Restricts the claim to tasks with these numbers of states. Otherwise up to 4 are drawn, or up to 3 of an MDP.
    pub fn states(mut self, states: RangeInclusive<usize>) -> Self {
        self.scope.sizes.states = Some(states.into());
        self
    }

    /// Restricts the claim to tasks with these numbers of features. Otherwise up to 3 are drawn, or one for each
    /// state.
    pub fn features(mut self, features: RangeInclusive<usize>) -> Self {
        self.scope.sizes.features = Some(features.into());
        self
    }

    /// Restricts each `path` and `trajectory:N` context to these numbers of transitions. Otherwise up to 4 are
    /// drawn.
    pub fn length(mut self, transitions: RangeInclusive<usize>) -> Self {
        self.scope.sizes.length = Some(transitions.into());
        self
    }

    /// Makes the claim one about MDPs with these numbers of actions, each under a [policy](Case::policy).
    ///
    /// The task of a case is then the reward process on the pairs (s, a), whose values are the action values.
    /// Its features are φ(s, a), and a column of its context is one step (s, a, r, s′, a′).
    pub fn actions(mut self, actions: RangeInclusive<usize>) -> Self {
        self.scope.sizes.actions = Some(actions.into());
        self
    }

    /// Gives each case the parameters that `build` makes for it, which may be of any model and may
    /// hold the case's own [numbers](Case::number).
    pub fn model(self, build: impl Fn(&Case) -> Result<Params, Failure> + Send + Sync + 'static) -> Self {
        Self { model: Some(Arc::new(build)), scope: Scope { subject: Subject::Own, ..self.scope }, ..self }
    }

    /// Its name.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// The claim in plain words.
    pub fn statement(&self) -> &str {
        &self.statement
    }

    /// What it assumes of a case.
    pub fn assumptions(&self) -> &[Assumption] {
        &self.assumptions
    }

    /// The statement, which speaks of the user's θ if that `is_given` in place of the construction.
    pub(crate) fn wording(&self, is_given: bool) -> String {
        match self.scope.statement_of_given {
            _ if !is_given => self.statement.clone(),
            Some(statement) => statement.into(),
            None => format!("For the given θ: {}", self.statement),
        }
    }
}

impl fmt::Debug for Proposition {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("Proposition");
        fields.field("id", &self.id).field("assumptions", &self.assumptions).finish_non_exhaustive()
    }
}
