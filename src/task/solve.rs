//! Values and stationary distributions, by eliminating one state at a time.
//!
//! This is the method of Grassmann, Taksar and Heyman. The pivot 1 − Γ_kk is formed as the sum of
//! everything that leaves state k, so nothing is subtracted and nothing is compared. It is
//! therefore exact on fractions and stable on floats, with no pivoting. An enclosure does not know that
//! a row and its own sum err together, and can double its width with each state. So it takes 1 − Γ_kk
//! itself wherever that is the narrower.

use nalgebra::DMatrix;

use super::Task;
use super::classes::closed_classes;
use crate::error::{Error, Result};
use crate::number::{Field, Ring, product, sum};

/// Is told how many of how many states are eliminated, and may stop the work.
type Watch<'a> = &'a dyn Fn(usize, usize) -> Result<()>;

const UNWATCHED: Watch<'static> = &|_, _| Ok(());

/// A task with everything that its expected update needs.
#[derive(Clone, Debug)]
pub struct Solved<T> {
    pub task: Task<T>,
    /// μ, m×1.
    pub query: DMatrix<T>,
    /// v, m×1.
    pub values: DMatrix<T>,
    /// γTΦ, m×d.
    pub next_features: DMatrix<T>,
}

impl<T: Ring> Task<T> {
    /// The closed classes of the chain.
    pub(crate) fn closed_classes(&self) -> Vec<Vec<usize>> {
        closed_classes(&self.transitions)
    }

    /// The states that carry the stationary distribution, if it is unique.
    pub(super) fn only_closed_class(&self) -> Result<Vec<usize>> {
        <[Vec<usize>; 1]>::try_from(self.closed_classes()).map(|[class]| class).map_err(|classes| {
            let listed: Vec<String> = classes.iter().take(6).map(|class| format!("{class:?}")).collect();
            Error::input(format!(
                "the chain has {} closed classes ({}{}), so no unique stationary distribution; set `query` to \"uniform\" or a vector",
                classes.len(),
                listed.join(", "),
                if classes.len() > listed.len() { ", …" } else { "" },
            ))
        })
    }

    /// Checks that the query distribution is defined. Gives the absorbing state on which a
    /// stationary query sits, if it does: that state alone is then ever asked about.
    pub(crate) fn check_query(&self) -> Result<Option<usize>> {
        if self.query.is_some() {
            return Ok(None);
        }
        let class = self.only_closed_class()?;
        Ok((class.len() == 1 && self.states() > 1).then(|| class[0]))
    }
}

impl<T: Field> Solved<T> {
    /// The same task with one-hot features.
    pub fn tabular(&self) -> Self {
        let (states, mut tabular) = (self.task.states(), self.clone());
        tabular.task.features = DMatrix::identity(states, states).into();
        tabular.next_features = self.task.discounted_transitions();
        tabular
    }
}

impl<T: Field> Task<T> {
    /// The value of each state: v = (I − γT)⁻¹r, or the total reward to come if γ = 1.
    pub fn values(&self) -> Vec<T> {
        let mut values = self.rewards.clone();
        self.accumulate(&self.discount, &mut [&mut values], UNWATCHED).expect("nothing stops it");
        values.data.into()
    }

    /// Replaces each column x of the `matrices` by Σ (`discount`·T)^k·x, its discounted sum along the chain.
    pub(crate) fn accumulate(
        &self,
        discount: &T,
        matrices: &mut [&mut DMatrix<T>],
        watch: Watch<'_>,
    ) -> Result<()> {
        let states = self.states();
        let mut flow = self.transitions.map(|probability| probability.times(discount));
        let mut leaks = vec![T::one().minus(discount); states];
        if discount.is_one() {
            // Closed classes have no reward, so the walk may as well stop on reaching one.
            for state in self.closed_classes().concat() {
                flow.row_mut(state).fill(T::zero());
                leaks[state] = T::one();
            }
        }
        let pivots = eliminate(&mut flow, leaks, watch)?;
        for sums in matrices.iter_mut().flat_map(|matrix| matrix.as_mut_slice().chunks_exact_mut(states)) {
            watch(states, states)?;
            for last in (0..states).rev() {
                let (earlier, rest) = sums.split_at_mut(last);
                earlier
                    .iter_mut()
                    .zip(flow.column(last).iter())
                    .for_each(|(sum, visits)| sum.add_times(visits, &rest[0]));
            }
            for state in 0..states {
                let mut total = sums[state].clone();
                (0..state).for_each(|earlier| total.add_times(&flow[(state, earlier)], &sums[earlier]));
                sums[state] = total.over(&pivots[state]);
            }
        }
        Ok(())
    }

    /// The stationary distribution. It is an error if the chain has several closed classes.
    pub fn stationary(&self) -> Result<Vec<T>> {
        Ok(self.stationary_on(&[self.only_closed_class()?]))
    }

    /// The query distribution μ.
    pub fn query(&self) -> Result<Vec<T>> {
        self.query.as_ref().map_or_else(|| self.stationary(), |query| Ok(query.as_slice().to_vec()))
    }

    /// The stationary distribution that gives each of the closed `classes` an equal share.
    pub(crate) fn stationary_on(&self, classes: &[Vec<usize>]) -> Vec<T> {
        self.stationary_watched(classes, UNWATCHED).expect("nothing stops it")
    }

    fn stationary_watched(&self, classes: &[Vec<usize>], watch: Watch<'_>) -> Result<Vec<T>> {
        let mut distribution = vec![T::zero(); self.states()];
        for class in classes {
            let mut flow = DMatrix::from_fn(class.len(), class.len(), |from, to| {
                self.transitions[(class[from], class[to])].clone()
            });
            eliminate(&mut flow, vec![T::zero(); class.len()], watch)?;
            let mut shares = Vec::with_capacity(class.len());
            shares.push(T::one());
            for state in 1..class.len() {
                let mut share = T::zero();
                shares
                    .iter()
                    .zip(flow.column(state).iter())
                    .for_each(|(earlier, visits)| share.add_times(earlier, visits));
                shares.push(share);
            }
            let total = sum(&shares).times(&T::whole(classes.len() as i64));
            class.iter().zip(&shares).for_each(|(&state, share)| distribution[state] = share.over(&total));
        }
        Ok(distribution)
    }

    /// Γ = γT.
    pub(crate) fn discounted_transitions(&self) -> DMatrix<T> {
        self.transitions.map(|probability| probability.times(&self.discount))
    }

    pub(crate) fn solve(self) -> Result<Solved<T>> {
        self.solve_watched(UNWATCHED)
    }

    pub(crate) fn solve_watched(self, watch: Watch<'_>) -> Result<Solved<T>> {
        let column = |entries: Vec<T>| DMatrix::from_vec(entries.len(), 1, entries);
        let query = match &self.query {
            Some(query) => query.clone(),
            None => column(self.stationary_watched(&[self.only_closed_class()?], watch)?),
        };
        let step = self.discounted_transitions();
        let next_features = if self.is_one_hot() { step } else { product(&step, self.features()) };
        let mut values = self.rewards.clone();
        self.accumulate(&self.discount, &mut [&mut values], watch)?;
        Ok(Solved { query, values, next_features, task: self })
    }
}

/// Removes the states from the last to the second, rerouting the flow through each, and gives the
/// pivots. Afterwards `flow[(i, k)]` for i < k is the expected number of visits to k per step from
/// i, and `flow[(k, j)]` for j < k is the flow from k to j once the later states are gone.
fn eliminate<T: Field>(flow: &mut DMatrix<T>, mut leaks: Vec<T>, watch: Watch<'_>) -> Result<Vec<T>> {
    let (states, mut sources) = (leaks.len(), Vec::with_capacity(leaks.len()));
    for last in (0..states).rev() {
        watch(states - 1 - last, states)?;
        let (earlier, visits) = flow.as_mut_slice().split_at_mut(last * states);
        let leak = leaks[last].clone();
        let pivot = sum((0..last).map(|to| &earlier[to * states + last]))
            .plus(&leak)
            .or_narrower(|| T::one().minus(&visits[last]));
        sources.clear();
        for from in 0..last {
            if !visits[from].is_zero() {
                visits[from] = visits[from].over(&pivot);
                leaks[from].add_times(&visits[from], &leak);
                sources.push(from);
            }
        }
        for to in 0..last {
            let column = &mut earlier[to * states..];
            let onward = column[last].clone();
            if !onward.is_zero() {
                sources.iter().for_each(|&from| column[from].add_times(&visits[from], &onward));
            }
        }
        leaks[last] = pivot;
    }
    Ok(leaks)
}
