//! Follows some starts at one depth, and proves what it can about where they end.

use rayon::prelude::*;
use serde::Serialize;

use super::field::{Flow, Region};
use super::follow::{End, Path, distance};
use super::proof::Proof;
use super::stability::Verdict;
use super::training::Training;
use crate::control::Control;
use crate::error::Result;
use crate::limits::FLOW_STEPS;
use crate::meter::Stage;
use crate::number::{Rational, Ring, print};

/// Ends this near each other in every coordinate are taken for one.
const SAME_END: f64 = 1e-5;
/// The radius of a box is 10 to the minus one of these, which are tried in this order.
const RADIUS_DIGITS: [usize; 5] = [22, 18, 38, 76, 152];
/// If a given start is this near a zero, as its printed digits would be, that zero is meant.
pub const NAMING_DISTANCE: f64 = 2e-3;

/// A place where starts came to rest.
#[derive(Clone, Debug)]
pub struct Rest {
    /// Where the first of them stopped, in floats.
    pub point: Vec<f64>,
    /// How that start arrived, if the flow was followed and the zero was proved.
    pub arrival: Option<Arrival>,
    pub starts: usize,
    pub proof: Result<Proof, Unproved>,
}

/// The scale at which the flow reached a zero. Training changes the scale, and stability can depend on it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Arrival {
    /// The size that P's corner had at the end of the flow, to three digits.
    pub corner: Rational,
    /// Whether the zero attracts at exactly that scale. It is certified.
    pub verdict: Verdict,
}

/// Why no zero was proved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unproved {
    /// Newton's method met a singular Jacobian, or strayed.
    Singular,
    /// It converged, but every enclosure was too wide.
    TooWide,
}

/// What became of the starts.
#[derive(Clone, Debug, Default)]
pub struct Ends {
    /// Most visited first. The ends with no proof come last, as one place for each reason.
    pub rests: Vec<Rest>,
    pub diverged: usize,
    pub unsettled: usize,
}

/// The flow at one depth. Points are in the coordinates of the training's space.
pub struct Survey<'a> {
    whole: Flow<'a>,
    /// The flow never leaves the blocks, and is far cheaper on them.
    blocks: Flow<'a>,
}

impl<'a> Survey<'a> {
    pub fn new(training: &'a Training, depth: usize, control: &'a Control) -> Self {
        let flow = |space| Flow::new(training, depth, space, control);
        Self { whole: flow(training.space.clone()), blocks: flow(training.space.blocks()) }
    }

    /// The stage that counts the progress of so many `starts`.
    pub fn stage(control: &Control, starts: usize) -> Stage<'_> {
        Stage::new(control, "steps of the flow", starts * FLOW_STEPS)
    }

    /// The path from each of some points of the blocks, in their coordinates.
    pub fn paths_of_blocks(&self, starts: &[Vec<f64>]) -> Result<Vec<Path>> {
        let stage = Self::stage(self.blocks.control, starts.len());
        starts.par_iter().map(|start| self.blocks.follow(start, &stage)).collect()
    }

    /// What is certain about a region, if it holds exactly one zero.
    pub fn prove(&self, region: &Region) -> Result<Option<Proof>> {
        self.whole.admit(region)?;
        self.whole.prove(region)
    }

    /// The zero within [`NAMING_DISTANCE`] of `point`, if one can be proved.
    pub fn named_by(&self, point: &[f64]) -> Result<Option<Rest>> {
        let proof = self.proof_near(point, NAMING_DISTANCE)?.ok();
        Ok(proof.map(|proof| Rest { point: point.to_vec(), arrival: None, starts: 1, proof: Ok(proof) }))
    }

    /// Follows the `starts`, as part of a [`stage`](Self::stage).
    pub fn ends(&self, starts: &[Vec<f64>], stage: &Stage<'_>) -> Result<Ends> {
        let follow = |start: &Vec<f64>| {
            let (flow, start) = self.cheapest(start, 1e-14);
            let Path { points, corner, end } = flow.follow(&start, stage)?;
            Ok((end, self.whole.space.converted(&flow.space, &points[points.len() - 1]), corner))
        };
        let (mut ends, mut places) = (Ends::default(), Vec::<(Vec<f64>, f64, usize)>::new());
        for (end, point, corner) in starts.par_iter().map(follow).collect::<Result<Vec<_>>>()? {
            match (end, places.iter_mut().find(|(place, ..)| distance(place, &point) <= SAME_END)) {
                (End::Diverged, _) => ends.diverged += 1,
                (End::Unsettled, _) => ends.unsettled += 1,
                (End::Settled, Some((.., starts))) => *starts += 1,
                (End::Settled, None) => places.push((point, corner, 1)),
            }
        }
        for (point, corner, starts) in places {
            let proof = self.proof_near(&point, f64::INFINITY)?;
            let centre = |proof: &Proof| floats(&proof.region.centre);
            let is_same = |known: &&mut Rest| match (&known.proof, &proof) {
                (Ok(known), Ok(own)) => distance(&centre(known), &centre(own)) < 1e-12,
                (known, own) => known == own,
            };
            match ends.rests.iter_mut().find(is_same) {
                Some(known) => known.starts += starts,
                None => {
                    let arrival = proof.as_ref().ok().and_then(|proof| self.arrival(proof, corner));
                    ends.rests.push(Rest { point, arrival, starts, proof });
                }
            }
        }
        ends.rests.sort_by_key(|rest| (rest.proof.is_err(), std::cmp::Reverse(rest.starts)));
        Ok(ends)
    }

    fn arrival(&self, proof: &Proof, corner: f64) -> Option<Arrival> {
        let corner = print::float(corner.abs(), 3).parse().ok()?;
        Some(Arrival { verdict: self.whole.verdict_at_scale(proof, &corner), corner })
    }

    /// Tries boxes of several sizes around the zero within `reach` of `point`. Where enclosures widen from
    /// layer to layer, only a very small box will do.
    fn proof_near(&self, point: &[f64], reach: f64) -> Result<Result<Proof, Unproved>> {
        let (flow, start) = self.cheapest(point, SAME_END);
        let near = flow.near_zero(&start)?.filter(|near| distance(&floats(&near.centre), &start) <= reach);
        let Some(mut near) = near else { return Ok(Err(Unproved::Singular)) };
        let in_whole = |centre: &[Rational], digits: usize| Region {
            centre: self.whole.space.converted(&flow.space, centre),
            radius: Rational::new(1, 10).pow(digits),
        };
        let mut best = Err(Unproved::TooWide);
        for digits in RADIUS_DIGITS {
            if self.whole.admit(&in_whole(&near.centre, digits)).is_err() {
                continue;
            }
            let Some(narrowed) = flow.narrow(&mut near, digits)? else { continue };
            let Some(proof) = self.whole.prove(&in_whole(&narrowed.centre, digits))? else { continue };
            let width = proof.msve.hi().minus(proof.msve.lo()).to_f64();
            let is_msve_narrow = width < 1e-20 + 1e-7 * proof.msve.hi().to_f64().min(0.01);
            if proof.verdict != Verdict::Undecided && is_msve_narrow {
                return Ok(Ok(proof));
            }
            best = Ok(proof);
        }
        Ok(best)
    }

    /// The flow of the blocks if `point` is within `slack` of them, with the point in its coordinates.
    fn cheapest(&self, point: &[f64], slack: f64) -> (&Flow<'a>, Vec<f64>) {
        let blocks = self.blocks.space.converted(&self.whole.space, point);
        let is_near = distance(&self.whole.space.converted(&self.blocks.space, &blocks), point) <= slack;
        if is_near { (&self.blocks, blocks) } else { (&self.whole, point.to_vec()) }
    }
}

pub fn floats(point: &[Rational]) -> Vec<f64> {
    point.iter().map(Rational::to_f64).collect()
}
