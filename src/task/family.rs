//! Named families of tasks, such as `grid:states=3,q=2`.

use std::str::FromStr;
use std::sync::Arc;

use num_traits::{One, Zero};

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
    pub(crate) const NAMES: [&str; 5] = ["grid", "mdp-grid", "boyan", "dense", "episodic"];

    /// The number of tasks.
    pub fn size(&self) -> usize {
        match &self.shape {
            Shape::Grid(grid) => grid.size(),
            Shape::Classes(_, leaders) => leaders.len(),
            Shape::Random(_, count) => *count,
        }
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
        let (discount, mut rng) = (T::from_rational(&self.discount), seeded(self.seed, index));
        let task = match &self.shape {
            Shape::Grid(grid) => grid.task(index, discount),
            Shape::Classes(grid, leaders) => grid.task(leaders[index], discount),
            Shape::Random(kind, _) => kind.task(self.states, discount, &mut rng),
        };
        let task = task?.with_features(self.features.sample(self.states, &mut rng))?;
        match self.query {
            QueryChoice::Uniform => Ok(task.with_uniform_query()),
            QueryChoice::Stationary => match &task.closed_classes()[..] {
                // That is the default. Solving for it waits until the limits are checked, and is
                // then done in the arithmetic of the evaluation.
                [_] => Ok(task),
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
            "boyan" => (Some(Random::Boyan), 5, QueryChoice::Stationary),
            "dense" => (Some(Random::Dense), 3, QueryChoice::Stationary),
            "episodic" => (Some(Random::Episodic), 4, QueryChoice::Uniform),
            _ => return Err(Error::input(format!("unknown family `{name}`{}", suggest(name, Self::NAMES)))),
        };
        let states = settings.whole("states", 1)?.unwrap_or(states);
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
        let shape = shape(settings, random, states)?;
        Ok(Self { shape, states, discount, features, query, seed })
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
