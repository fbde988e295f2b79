//! From the arrays of one task, in whatever format they came, to a checked task or MDP.

use nalgebra::DMatrix;

use super::decisions::{Decisions, axes};
use super::entry::{Entry, Policies, Rest};
use super::options::Axes;
use super::remarks::Remarks;
use super::rewards::Rewards;
use super::steps;
use super::supplied::{Policy, Query, Supplied};
use crate::error::{Error, Result};
use crate::files::array::{Array, Width};
use crate::files::names::disagree;
use crate::number::Real;
use crate::task::Task;

/// The keys of a task.
pub(super) const KEYS: [&str; 10] = [
    "gamma",
    "transitions",
    "rewards",
    "features",
    "query",
    "weight",
    "policy",
    "pair_features",
    "steps",
    "layout",
];

/// What a format has under the [`KEYS`].
pub(super) trait Keyed<T> {
    fn array(&mut self, key: &str, width: Width) -> Result<Option<Array<T>>>;

    /// The value of `key`, if it is a word such as `uniform`.
    fn word(&self, key: &str) -> Result<Option<String>>;
}

/// The checked entry of one task of a file, with what is `supplied` in place of its own.
pub(super) fn entry<T: Real>(own: &mut dyn Keyed<T>, supplied: &Supplied) -> Result<(Entry<T>, Remarks)> {
    let (entry, remarks) = mended(own, supplied)?;
    if remarks.repairs.transposed {
        return Err(Error::input(
            "the columns of a matrix of probabilities sum to 1 and its rows do not, so it looks transposed; transpose it. If the rows are meant, divide each by its sum yourself",
        ));
    }
    Ok((entry, remarks))
}

fn mended<T: Real>(own: &mut dyn Keyed<T>, supplied: &Supplied) -> Result<(Entry<T>, Remarks)> {
    let gamma = match &supplied.gamma {
        Some(gamma) => Some(Array::scalar(T::from_rational(gamma))),
        None => own.array("gamma", Width::Any)?,
    };
    let (transitions, rewards) = dynamics(own, supplied)?;
    let features = match &supplied.features {
        Some(features) => Some(features.convert()),
        None => own.array("features", Width::Features)?,
    };
    let weight = own.array("weight", Width::Any)?;
    let pair_features = own.array("pair_features", Width::Features)?;
    let policy = match &supplied.policy {
        Some(policy) => Some(policy.convert()),
        None => named_or_given(own, "policy", Policy::named, Policy::Given)?,
    };
    let query = match &supplied.query {
        Some(query) => Some(query.convert()),
        None => named_or_given(own, "query", Query::named, Query::Given)?,
    };
    let layout = match (supplied.layout, own.word("layout")?) {
        (None, Some(name)) => Some(name.parse()?),
        (layout, _) => layout,
    };

    let others = [
        ("features", features.as_ref()),
        ("query", if let Some(Query::Given(array)) = &query { Some(array) } else { None }),
        ("policy", if let Some(Policy::Given(array)) = &policy { Some(array) } else { None }),
    ];
    let all = rewards.iter().map(|array| ("rewards", Some(array))).chain(others);
    check_names([("transitions", transitions.as_ref())].into_iter().chain(all))?;

    let missing = |key: &str, remedy: &str| Error::input(format!("`{key}` is missing; {remedy}"));
    let transitions =
        transitions.ok_or_else(|| missing("transitions", "every task needs them, or `steps`"))?;
    if rewards.is_empty() {
        return Err(missing("rewards", "add them, or give ⟦rewards⟧"));
    }
    let gamma = gamma.ok_or_else(|| missing("gamma", "add the discount, or give ⟦gamma⟧"))?;
    let discount = gamma.into_scalar().map_err(at("gamma"))?;
    let weight = weight.map_or(Ok(T::one()), Array::into_scalar).map_err(at("weight"))?;
    let (mut remarks, normalize) = (Remarks::default(), supplied.normalize);
    let rest = |(states, actions): (usize, usize), remarks: &mut Remarks| -> Result<Rest<T>> {
        let features =
            features.map(|array| feature_rows(array, states)).transpose().map_err(at("features"))?;
        let is_stationary = matches!(query, Some(Query::Stationary));
        let query = query_shares(query.unwrap_or(Query::Stationary), states, normalize, remarks)
            .map_err(at("query"))?;
        let pair_features = pair_features.map(|array| pair_rows(array, states, actions));
        let pair_features = pair_features.transpose().map_err(at("pair_features"))?;
        Ok(Rest { features, pair_features, query, is_stationary, weight })
    };

    if matches!(transitions.shape[..], [rows, columns] if rows == columns && rows > 0) {
        let rest = rest((transitions.shape[0], 1), &mut remarks)?;
        if policy.is_some() {
            return Err(Error::input(
                "there is a policy but no actions; give transitions as action×state×state",
            ));
        }
        let task = chain(discount, transitions, rewards, normalize, &mut remarks)?;
        return Ok((Entry::One(rest.complete(task)?.into()), remarks));
    }
    let axes = match layout {
        Some(_) if transitions.is_listed => {
            return Err(Error::input("a list of steps fixes the order of the axes; leave out ⟦layout⟧"));
        }
        None if transitions.is_listed => Axes::ActionFirst,
        _ => axes(&transitions, layout, supplied.default_layout, &mut remarks).map_err(at("transitions"))?,
    };
    let is_listed = transitions.is_listed;
    let decisions = Decisions::new(discount, transitions, rewards, axes, normalize, &mut remarks)?;
    if is_listed {
        // In a list it is ordinary that states differ in their actions.
        remarks.unavailable = 0;
    }
    let rest = rest(decisions.mdp.rewards.shape(), &mut remarks)?;
    let Some(policy) = policy else {
        return Ok((Entry::Policies(Box::new(Policies::new(decisions, rest)?)), remarks));
    };
    let policy = decisions.policy(policy, normalize, &mut remarks).map_err(at("policy"))?;
    Ok((Entry::One(rest.complete(decisions.mdp.under(&policy)?)?.into()), remarks))
}

/// The transitions, and the arrays of rewards that add up to those of the task.
type Dynamics<T> = (Option<Array<T>>, Vec<Array<T>>);

fn dynamics<T: Real>(own: &mut dyn Keyed<T>, supplied: &Supplied) -> Result<Dynamics<T>> {
    let mut transitions = own.array("transitions", Width::States)?;
    let mut rewards = if supplied.rewards.is_empty() { own.array("rewards", Width::Rewards)? } else { None };
    if let Some(table) = own.array("steps", Width::Any)? {
        if transitions.is_some() || rewards.is_some() {
            return Err(Error::input(
                "`steps` takes the place of `transitions` and `rewards`; give one form",
            ));
        }
        [transitions, rewards] = steps::read(table).map_err(at("steps"))?.map(Some);
    }
    let given = supplied.rewards.iter().map(Array::convert);
    Ok((transitions, given.chain(rewards.filter(|_| supplied.rewards.is_empty())).collect()))
}

/// States are matched by their order, so tables that name the same ones in different orders are refused.
fn check_names<'a, T: 'a>(
    arrays: impl Iterator<Item = (&'a str, Option<&'a Array<T>>)> + Clone,
) -> Result<()> {
    let named = arrays.filter_map(|(key, array)| Some((key, &array?.names)));
    let mut named = named.filter(|(_, names)| !names.is_empty());
    while let Some((key, names)) = named.next() {
        if let Some((other, _)) = named.clone().find(|(_, other)| disagree(names, other)) {
            return Err(Error::input(format!(
                "the {key} and the {other} name the states in different orders; sort them alike"
            )));
        }
    }
    Ok(())
}

fn at(key: &'static str) -> impl Fn(Error) -> Error {
    move |error| error.at(key)
}

fn named_or_given<T, V>(
    own: &mut dyn Keyed<T>,
    key: &str,
    named: fn(&str) -> Result<V>,
    given: fn(Array<T>) -> V,
) -> Result<Option<V>> {
    match own.word(key)? {
        Some(name) => named(&name).map(Some),
        None => Ok(own.array(key, Width::States)?.map(given)),
    }
}

fn chain<T: Real>(
    discount: T,
    mut transitions: Array<T>,
    rewards: Vec<Array<T>>,
    normalize: bool,
    remarks: &mut Remarks,
) -> Result<Task<T>> {
    let (states, leniency) = (transitions.shape[0], transitions.leniency(normalize));
    remarks.repairs.mend_rows(&mut transitions.entries, states, leniency).map_err(at("transitions"))?;
    let rewards = Rewards::new(rewards, 1, states).map_err(at("rewards"))?;
    let mut rows = transitions.entries.chunks(states).enumerate();
    if let Some(position) = rows.find_map(|(state, row)| rewards.forbidding(0, state, row)) {
        return Err(Error::input(format!(
            "rewards: entry{position} is −∞, which is not finite; only an action that is never taken may have that reward"
        )));
    }
    if let Some(rewards) = rewards.settled() {
        return Task::new(discount, transitions.into_matrices().remove(0), rewards.data.into());
    }
    let steps = (0..states).map(|state| rewards.steps(0, state, &transitions));
    Task::from_steps(discount, steps.collect::<Result<_>>().map_err(at("rewards"))?)
}

fn feature_rows<T: Real>(array: Array<T>, states: usize) -> Result<DMatrix<T>> {
    match array.shape[..] {
        [rows] if rows == states => Ok(DMatrix::from_vec(states, 1, array.entries)),
        [rows, columns] if rows == states && columns > 0 => Ok(array.into_matrices().remove(0)),
        _ => Err(array.misshapen(format_args!("one row for each of the {states} states"))),
    }
}

/// Row `s·actions + a` is that of the pair (s, a).
fn pair_rows<T: Real>(mut array: Array<T>, states: usize, actions: usize) -> Result<DMatrix<T>> {
    let pairs = states * actions;
    match array.shape[..] {
        _ if actions == 1 => {
            return Err(Error::input("there is no choice of actions; give `features` instead"));
        }
        [rows, own, columns] if [rows, own] == [states, actions] && columns > 0 => {
            array.shape = vec![pairs, columns]
        }
        [rows, columns] if rows == pairs && columns > 0 => {}
        _ => return Err(array.misshapen(format_args!("state×action×d, {states}×{actions}×d, or {pairs}×d"))),
    }
    Ok(array.into_matrices().remove(0))
}

fn query_shares<T: Real>(
    query: Query<T>,
    states: usize,
    normalize: bool,
    remarks: &mut Remarks,
) -> Result<Option<Vec<T>>> {
    Ok(match query {
        Query::Stationary => None,
        Query::Uniform => Some(vec![T::fraction(1, states as i64); states]),
        Query::State(state) if state >= states => {
            let last = states - 1;
            return Err(Error::input(format!("there is no state {state}; the states are 0 to {last}")));
        }
        Query::State(state) => Some((0..states).map(|other| T::whole((other == state).into())).collect()),
        Query::Given(array) if !array.is_vector(states) => {
            return Err(array.misshapen(format_args!("one probability for each of the {states} states")));
        }
        Query::Given(mut array) => {
            let leniency = array.leniency(normalize);
            remarks.repairs.mend(&mut array.entries, leniency, || "the vector".into())?;
            Some(array.entries)
        }
    })
}
