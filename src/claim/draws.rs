//! The numbers that a claim asks for by name.
//!
//! Nothing is drawn until the claim asks. An entry depends only on the case's seed, the name, and its row and
//! column. So it is the same in every arithmetic, and stays the same when the case shrinks.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use nalgebra::DMatrix;
use rand::Rng;

use crate::error::{Error, Result};
use crate::limits;
use crate::number::Rational;
use crate::task::seeded;

/// Half of all draws are among this many simplest candidates, since claims often fail at 0, ±1 and the ends.
const SIMPLEST: usize = 4;

/// The name of the drawn state that a claim asks about. Its rank is the state.
pub const QUERY_STATE: &str = "query state";

/// One entry of a named matrix: the name, the row and the column.
pub type Entry = (String, usize, usize);

/// What a case's numbers follow from. It gives each entry a rank: its place among the candidates, simplest first.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct DrawSeed {
    pub key: u64,
    /// The ranks that shrinking has set. The others follow from the key.
    pub pinned: BTreeMap<Entry, usize>,
}

/// A named matrix. A number is 1×1.
#[derive(Clone, Debug)]
pub struct Drawn {
    pub name: String,
    pub value: DMatrix<Rational>,
    /// The rank of each entry; empty if the matrix was read from a file.
    ranks: DMatrix<usize>,
}

#[derive(Clone, Debug)]
enum Source {
    Seed(DrawSeed),
    /// A witness's numbers. Nothing else can be drawn.
    Stored(Vec<Drawn>),
}

/// The numbers of one case: their source, and those that have been asked for, which clones share.
#[derive(Clone, Debug)]
pub struct Draws(Arc<(Source, Mutex<Vec<Drawn>>)>);

impl Drawn {
    pub fn new(name: String, value: DMatrix<Rational>) -> Self {
        Self { name, value, ranks: DMatrix::zeros(0, 0) }
    }
}

impl PartialEq for Drawn {
    fn eq(&self, other: &Self) -> bool {
        (&self.name, &self.value) == (&other.name, &other.value)
    }
}

/// A whole number below `count`. It takes one word of the stream, so it is the same in any build.
pub fn below(count: usize, rng: &mut impl Rng) -> usize {
    ((u128::from(rng.next_u64()) * count as u128) >> 64) as usize
}

impl DrawSeed {
    /// Makes a claim ask about this state.
    pub fn pin_query_state(&mut self, state: usize) {
        self.pinned.insert((QUERY_STATE.into(), 0, 0), state);
    }

    fn rank(&self, entry: Entry, count: usize) -> usize {
        if let Some(rank) = self.pinned.get(&entry) {
            return (*rank).min(count - 1);
        }
        let (name, row, column) = entry;
        let key = name.bytes().fold(self.key, |key, byte| key.wrapping_mul(257).wrapping_add(byte.into()));
        let rng = &mut seeded(key, (row + column) * (row + column + 1) / 2 + column);
        let among = if below(2, rng) == 0 { count.min(SIMPLEST) } else { count };
        below(among, rng)
    }
}

impl Draws {
    pub fn new(seed: DrawSeed) -> Self {
        Self(Arc::new((Source::Seed(seed), Mutex::default())))
    }

    pub fn stored(values: Vec<Drawn>) -> Self {
        Self(Arc::new((Source::Stored(values), Mutex::default())))
    }

    /// The same source, of which nothing has been asked yet.
    pub fn restarted(&self) -> Self {
        Self(Arc::new((self.0.0.clone(), Mutex::default())))
    }

    fn asked(&self) -> MutexGuard<'_, Vec<Drawn>> {
        self.0.1.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The stored matrices, or else those that have been drawn, in the order of asking.
    pub fn values(&self) -> Vec<Drawn> {
        match &self.0.0 {
            Source::Stored(values) => values.clone(),
            Source::Seed(_) => self.asked().clone(),
        }
    }

    /// Every entry that has been drawn.
    pub fn entries(&self) -> Vec<Entry> {
        let of = |Drawn { name, ranks, .. }: Drawn| {
            (0..ranks.len()).map(move |index| (name.clone(), index % ranks.nrows(), index / ranks.nrows()))
        };
        self.values().into_iter().flat_map(of).collect()
    }

    /// The rank of an entry; 0 if it has not been drawn.
    pub fn rank(&self, (name, row, column): &Entry) -> usize {
        let drawn = self.values().into_iter().find(|drawn| drawn.name == *name);
        drawn.and_then(|drawn| drawn.ranks.get((*row, *column)).copied()).unwrap_or(0)
    }

    /// The state that the claim has drawn to ask about, if it has.
    pub fn query_state(&self) -> Option<usize> {
        self.asked().iter().find(|drawn| drawn.name == QUERY_STATE)?.ranks.get(0).copied()
    }

    /// A stored matrix that the claim has not asked for.
    pub fn unasked(&self) -> Option<String> {
        let mut names = self.values().into_iter().map(|drawn| drawn.name);
        names.find(|name| self.asked().iter().all(|asked| asked.name != *name))
    }

    /// The matrix called `name`, whose entries are among the `candidates` if it is drawn. Stored or
    /// drawn, they must be ones that the claim `allows`.
    pub fn matrix(
        &self,
        name: &str,
        (rows, columns): (usize, usize),
        candidates: &dyn Fn() -> Vec<Rational>,
        allows: &dyn Fn(&Rational) -> bool,
    ) -> Result<DMatrix<Rational>> {
        limits::at_most(
            rows.saturating_mul(columns),
            limits::DRAWN_ENTRIES,
            "entries in a drawn matrix",
            "draw a smaller one",
        )?;
        let mut asked = self.asked();
        let position = asked.iter().position(|asked| asked.name == name).unwrap_or(asked.len());
        if position == asked.len() {
            asked.push(match &self.0.0 {
                Source::Seed(seed) => {
                    let candidates = candidates();
                    let rank = |row, column| seed.rank((name.into(), row, column), candidates.len());
                    let ranks = DMatrix::from_fn(rows, columns, rank);
                    Drawn { name: name.into(), value: ranks.map(|rank| candidates[rank].clone()), ranks }
                }
                Source::Stored(values) => {
                    let missing =
                        || Error::input(format!("the case has no `{name}`; it is of another claim"));
                    values.iter().find(|drawn| drawn.name == name).ok_or_else(missing)?.clone()
                }
            });
        }
        let value = &asked[position].value;
        if value.shape() != (rows, columns) || !value.iter().all(allows) {
            return Err(Error::input(format!(
                "the case already has a `{name}` of another shape or range than the claim asks for; a name stands for one draw"
            )));
        }
        Ok(value.clone())
    }
}

impl PartialEq for Draws {
    fn eq(&self, other: &Self) -> bool {
        self.values() == other.values()
    }
}

/// The numbers from `lo` to `hi` that can be drawn, simplest first: 0 and ±1, the points that divide
/// the range into up to twelve equal parts, and some that are near its ends.
pub fn candidates(lo: &Rational, hi: &Rational) -> Vec<Rational> {
    let even = (1..=12).flat_map(|parts| (0..=parts).map(move |part| (part, parts)));
    let shares = even.chain([(1, 100), (99, 100), (1, 1000), (999, 1000)]);
    let width = hi.clone() - lo.clone();
    let points = shares.map(|(part, parts)| lo.clone() + width.clone() * Rational::new(part, parts));
    let whole = [0, 1, -1].map(Rational::from).into_iter().filter(|number| lo <= number && number <= hi);
    let mut candidates: Vec<Rational> = points.chain(whole).collect();
    candidates.sort_by_cached_key(|number| (number.height(), *number < 0.into(), number.abs()));
    candidates.dedup();
    candidates
}
