//! Named families of tasks, such as `grid:states=3,q=2`.

use std::str::FromStr;
use std::sync::Arc;

use num_traits::{One, Zero};

use super::features::{signed_permutation, signed_permutation_count};
use super::{FeatureKind, Grid, Random, Task, Tasks, seeded};
use crate::error::{Error, Result, suggest};
use crate::limits;
use crate::number::{Rational, Real};
use crate::settings::Settings;

/// A family of tasks, parsed from its name and settings. `docs/tasks.md` lists them.
///
/// ```
/// use ictd::{Family, Tasks};
/// let classes: Family = "grid:states=3,q=2,gamma=1/2,classes".parse()?;
/// assert_eq!(classes.size(), 1032);
/// # Ok::<(), ictd::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Family {
    shape: Shape,
    states: usize,
    discount: Rational,
    features: FeatureKind,
    query: QueryChoice,
    seed: u64,
    /// Whether the rewards are replaced, so that the features can represent the values.
    representable: bool,
    /// How often each task occurs: once, or with each signed permutation of its features.
    images: usize,
}

/// Where a family's chains come from.
#[derive(Clone, Debug)]
enum Shape {
    Grid(Grid),
    /// The grid's tasks with these numbers.
    Classes(Grid, Arc<[usize]>),
    Random(Random, usize),
}

/// A family's query distribution.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum QueryChoice {
    /// Several closed classes share the mass equally.
    Stationary,
    Uniform,
}

impl Family {
    /// The names of the families.
    pub(crate) const NAMES: [&str; 8] =
        ["grid", "mdp-grid", "boyan", "dense", "episodic", "loop", "representable", "cartpole"];

    /// The number of tasks.
    pub fn size(&self) -> usize {
        let distinct = match &self.shape {
            Shape::Grid(grid) => grid.size(),
            Shape::Classes(_, leaders) => leaders.len(),
            Shape::Random(_, count) => *count,
        };
        distinct.saturating_mul(self.images)
    }

    /// The number of states of each task.
    pub(crate) fn states(&self) -> usize {
        self.states
    }
}

impl<T: Real> Tasks<T> for Family {
    fn count(&self) -> usize {
        self.size()
    }

    fn task(&self, index: usize) -> Result<Task<T>> {
        let (index, image) = (index / self.images, index % self.images);
        if self.features == FeatureKind::Orthogonal && T::rounding_error().is_zero() {
            let (what, remedy) =
                ("states with exact orthogonal features", "use one-hot features, or ⟦arith=f64⟧");
            limits::at_most(self.states, limits::ORTHOGONAL_STATES, what, remedy)?;
        }
        let (discount, mut rng) = (T::from_rational(&self.discount), seeded(self.seed, index));
        let task = match &self.shape {
            Shape::Grid(grid) => grid.task(index, discount),
            Shape::Classes(grid, leaders) => grid.task(leaders[index], discount),
            Shape::Random(kind, _) => kind.task(self.states, discount, &mut rng),
        };
        let mut task = task?.with_features(self.features.sample(self.states, &mut rng))?;
        if self.representable {
            task = task.representable(&mut rng);
        }
        if image > 0 {
            task.features = signed_permutation(&task.features, image).into();
        }
        match self.query {
            QueryChoice::Uniform => Ok(task.with_uniform_query()),
            QueryChoice::Stationary => match &task.closed_classes()[..] {
                // That is the default. Solving for it waits until the limits are checked, and is
                // then done in the arithmetic of the evaluation.
                [class] if class.len() > 1 || self.states == 1 => Ok(task),
                // An absorbing state gets its point mass here, as a default would be refused there.
                classes => {
                    let stationary = task.stationary_on(classes);
                    task.with_query(stationary)
                }
            },
        }
    }
}

impl FromStr for Family {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut settings = Settings::new(text);
        let name = settings.name;
        let (random, states, query) = match name {
            "grid" => (None, 3, QueryChoice::Uniform),
            "mdp-grid" => (None, 2, QueryChoice::Uniform),
            "boyan" | "representable" => (Some(Random::Boyan), 5, QueryChoice::Stationary),
            "dense" => (Some(Random::Dense), 3, QueryChoice::Stationary),
            "episodic" => (Some(Random::Episodic), 4, QueryChoice::Uniform),
            "loop" => (Some(Random::Loop), 5, QueryChoice::Stationary),
            "cartpole" => {
                return Err(Error::input(
                    "CartPole has no finite transition matrix and no exact values, so it is no family; `train` takes it as ⟦chain=cartpole⟧, and `inspect` as its tasks",
                ));
            }
            _ => return Err(Error::input(format!("unknown family `{name}`{}", suggest(name, Self::NAMES)))),
        };
        let states =
            settings.whole("states", if random == Some(Random::Loop) { 2 } else { 1 })?.unwrap_or(states);
        limits::at_most(states, limits::STATES, "states", "use fewer")?;
        let discount = settings.number("gamma")?.unwrap_or(if random.is_some() {
            Rational::new(9, 10)
        } else {
            Rational::new(1, 2)
        });
        let ends = random == Some(Random::Episodic);
        if discount < Rational::zero() || discount > Rational::one() || (discount.is_one() && !ends) {
            return Err(Error::input(format!(
                "{name}: gamma is {discount}; give a discount from 0 to below 1 (or 1 for `episodic`)"
            )));
        }
        let features = feature_kind(&mut settings, states)?;
        let queries = [("stationary", QueryChoice::Stationary), ("uniform", QueryChoice::Uniform)];
        let query = settings.choice("query", &queries)?.unwrap_or(query);
        let seed = settings.whole("seed", 0)?.unwrap_or(0) as u64;
        let representable = settings.switch("representable")? || name == "representable";
        if representable && discount.is_one() {
            return Err(Error::input(format!(
                "{name}: at gamma = 1 no rewards give an absorbing state the value φ·w; use a gamma below 1"
            )));
        }
        let closed = settings.switch("closed")?;
        let images = if closed { signed_permutation_count(features.dimension(states)) } else { 1 };
        let shape = shape(settings, random, states)?;
        let family = Self { shape, states, discount, features, query, seed, representable, images };
        let remedy = "use fewer features or tasks, or leave out `closed`";
        limits::at_most(family.size(), limits::FAMILY_SIZE, "tasks in a family", remedy).map(|()| family)
    }
}

fn feature_kind(settings: &mut Settings<'_>, states: usize) -> Result<FeatureKind> {
    let dimension = settings.whole("d", 1)?;
    limits::at_most(dimension.unwrap_or(0), limits::FEATURES, "features", "use fewer")?;
    let general = FeatureKind::General(dimension.unwrap_or(states));
    let kinds =
        [("one-hot", FeatureKind::OneHot), ("orthogonal", FeatureKind::Orthogonal), ("general", general)];
    let kind = settings.choice("features", &kinds)?.unwrap_or(if dimension.is_some() {
        general
    } else {
        FeatureKind::OneHot
    });
    if kind.dimension(states) != general.dimension(states) {
        return Err(Error::input(format!(
            "{}: one-hot and orthogonal features have d = states; use features=general",
            settings.name
        )));
    }
    Ok(kind)
}

/// Reads the last settings, and checks them all before any grid is gone through.
fn shape(mut settings: Settings<'_>, random: Option<Random>, states: usize) -> Result<Shape> {
    if let Some(kind) = random {
        let count = settings.whole("count", 1)?.unwrap_or(100);
        limits::at_most(count, limits::FAMILY_SIZE, "tasks in a family", "use a smaller count")?;
        return settings.finish().map(|()| Shape::Random(kind, count));
    }
    let decides = settings.name == "mdp-grid";
    let resolution = settings.whole("q", 1)?.unwrap_or(if decides { 1 } else { 2 });
    let actions = if decides { settings.whole("actions", 1)?.unwrap_or(2) } else { 1 };
    let classes = !decides && settings.switch("classes")?;
    settings.finish()?;
    let grid = Grid::new(states, resolution, actions)?;
    if !classes {
        return Ok(Shape::Grid(grid));
    }
    let leaders = grid.class_leaders()?.into();
    Ok(Shape::Classes(grid, leaders))
}

#[cfg(test)]
mod tests {
    use nalgebra::DMatrix;

    use super::*;
    use crate::number::{inverse, product};
    use crate::task::signed_permutations;

    fn tasks(spec: &str) -> Vec<Task> {
        let family: Family = spec.parse().unwrap();
        (0..family.size()).map(|index| family.task(index).unwrap()).collect()
    }

    #[test]
    fn a_loop_has_its_ring_and_half_of_the_other_edges_but_no_self_loop() {
        let mut edges = DMatrix::<usize>::zeros(4, 4);
        for task in tasks("loop:states=4,count=200") {
            edges += task.transitions.map(|probability| usize::from(!probability.is_zero()));
        }
        for (index, &count) in edges.iter().enumerate() {
            let expected = [0..=0, 200..=200, 75..=125, 75..=125];
            assert!(expected[(index / 4 + 4 - index % 4) % 4].contains(&count), "{edges}");
        }
        assert!("loop:states=1".parse::<Family>().is_err());
    }

    #[test]
    fn representable_values_are_in_the_span_of_the_features() {
        for (spec, is_representable) in [
            ("representable:d=2,count=3", true),
            ("loop:d=2,count=3,representable", true),
            ("loop:d=2,count=3", false),
        ] {
            for task in tasks(spec) {
                let values = DMatrix::from_vec(5, 1, task.values());
                let undone = inverse(&task.features.rows(0, 2).into_owned()).unwrap();
                let weights = product(&undone, &values.rows(0, 2).into_owned());
                assert_eq!(product(task.features(), &weights) == values, is_representable, "{spec}");
            }
        }
        assert!("episodic:gamma=1,representable".parse::<Family>().is_err());
    }

    #[test]
    fn exact_orthogonal_features_that_would_take_minutes_are_refused() {
        let family: Family = "boyan:states=81,features=orthogonal".parse().unwrap();
        assert_eq!(Tasks::<Rational>::task(&family, 0).unwrap_err().kind(), crate::ErrorKind::Limit);
        assert!(Tasks::<f64>::task(&family, 0).is_ok());
    }

    #[test]
    fn a_closed_family_has_each_task_with_each_signed_permutation() {
        let images = |task: Task| {
            signed_permutations(&task.features)
                .into_iter()
                .map(move |features| Task { features: features.into(), ..task.clone() })
        };
        let expected: Vec<Task> = tasks("boyan:d=3,count=2").into_iter().flat_map(images).collect();
        assert_eq!((expected.len(), tasks("boyan:d=3,count=2,closed")), (96, expected));
        assert!("boyan:states=70,closed".parse::<Family>().is_err());
    }
}
