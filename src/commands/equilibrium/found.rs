//! One end of the flow, as a caller sees it.

use serde::{Serialize, Serializer};

use super::more_layers::MoreLayers;
use crate::commands::Value;
use crate::control::Control;
use crate::equilibrium::{Arrival, Ends, Proof, Region, Rest, Space, Training, Unproved, Verdict};
use crate::error::Result;
use crate::files::params_to_json;
use crate::limits::{FLOW_REACH, FLOW_STEPS};
use crate::model::Params;
use crate::number::{Bounds, Rational, print};
use crate::train::Structure;

const DIGITS: usize = 12;

/// A zero of Δ, or the failure to prove one.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Equilibrium {
    /// The number of layers.
    pub depth: usize,
    /// Whether it attracts the flow of the free entries and of P's corner, at the scale at which that corner is 1.
    pub verdict: Verdict,
    /// Why it is undecided.
    pub reason: Option<String>,
    /// Enclosures of a, b, c and e, the multiples of I in Q's blocks, if a zero was proved. Under the symmetry
    /// `states`, a′ + γc′, b′ + γe′ and p + γp′ follow.
    pub blocks: Option<Vec<Value>>,
    /// Its value error.
    pub msve: Option<Value>,
    /// The value error of θ^TD at this depth, unless it is past the limits of certified arithmetic.
    pub td_msve: Option<Value>,
    /// What further layers of the same θ do to the value error, if a zero was proved.
    pub more_layers: Option<MoreLayers>,
    /// cos(P, P^TD)·cos(Q, Q^TD), in floats.
    pub alignment: Option<f64>,
    /// The same product of cosines with the nearest θ^TD(C) for any matrix C, in floats.
    pub ictd_cosine: Option<f64>,
    /// Those of the flow's Jacobian at a corner of 1, in floats, by falling real part. The verdict does not rest on them.
    pub eigenvalues: Vec<Eigenvalue>,
    /// The number of free directions, without the scale.
    pub directions: usize,
    /// Whether the Jacobian plus its transpose is certainly negative definite. The zero then attracts
    /// at every scale (cP, Q/c), and whatever positive rate each free coordinate has in the continuous flow.
    pub dissipative: bool,
    /// The scale at which the first start came here, and the verdict at that scale.
    pub arrival: Option<Arrival>,
    /// Whether it has exactly the shape that the symmetry keeps, so that [`blocks`](Self::blocks) describe all of it.
    pub block_shaped: bool,
    /// The zero is this near to [`params`](Self::params) in every entry.
    pub radius: Option<Rational>,
    /// The centre of the box that holds exactly one zero.
    #[serde(serialize_with = "as_in_a_file")]
    pub params: Option<Params>,
    /// How many starts came here.
    pub starts: Starts,
}

/// A complex number.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Eigenvalue {
    /// The real part.
    pub re: f64,
    /// The imaginary part.
    pub im: f64,
}

/// What became of the starts at one depth, in floats.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Starts {
    /// All of them.
    pub total: usize,
    /// Those that ended here.
    pub reached: usize,
    /// Their share of all.
    pub share: f64,
    /// Those that left every bound.
    pub diverged: usize,
    /// Those that were still moving after the last step.
    pub unsettled: usize,
}

impl Equilibrium {
    /// One for each place of rest, or one that says why there is none.
    pub(super) fn all(training: &Training, depth: usize, ends: Ends, control: &Control) -> Result<Vec<Self>> {
        let (space, Ends { rests, diverged, unsettled }) = (&training.space, ends);
        let total = diverged + unsettled + rests.iter().map(|rest| rest.starts).sum::<usize>();
        let td_msve = training.td_msve(depth, DIGITS, control)?.map(certified);
        let undecided = |reached: usize, reason: String| Self {
            depth,
            verdict: Verdict::Undecided,
            reason: Some(reason),
            blocks: None,
            msve: None,
            td_msve: td_msve.clone(),
            more_layers: None,
            alignment: None,
            ictd_cosine: None,
            eigenvalues: Vec::new(),
            directions: space.size(),
            dissipative: false,
            arrival: None,
            block_shaped: false,
            radius: None,
            params: None,
            starts: Starts { total, reached, share: reached as f64 / total as f64, diverged, unsettled },
        };
        if rests.is_empty() {
            let reason = match unsettled {
                0 => {
                    format!("in floats, the flow diverges: it overflows, or a coordinate passes {FLOW_REACH}")
                }
                _ => format!("in floats, the flow has not settled after {FLOW_STEPS} steps"),
            };
            return Ok(vec![undecided(0, reason)]);
        }
        let found = |Rest { point, arrival, starts, proof }| match proof {
            Ok(proof) => {
                let reason = "an eigenvalue is too near the imaginary axis to tell whether it attracts";
                let more_layers = Some(MoreLayers::of(training, &proof, control)?);
                Ok(Self { arrival, more_layers, ..undecided(starts, reason.into()) }.proved(space, proof))
            }
            Err(unproved) => {
                Ok(undecided(starts, why_unproved(unproved, &space.blocks().converted(space, &point))))
            }
        };
        rests.into_iter().map(found).collect()
    }

    fn proved(self, space: &Space, proof: Proof) -> Self {
        let Region { centre, radius } = proof.region;
        let params = space.params(&centre);
        let blocks = space.blocks().nearest_within(params.layer(0), &radius);
        // The coordinates have already left out the redundancy of one-hot features.
        let structure = Structure::of(&params.map(Rational::to_f64));
        Self {
            verdict: proof.verdict,
            reason: self.reason.filter(|_| proof.verdict == Verdict::Undecided),
            blocks: Some(blocks.into_iter().map(certified).collect()),
            msve: Some(certified(proof.msve)),
            alignment: structure.as_ref().map(Structure::alignment),
            ictd_cosine: structure.as_ref().map(Structure::ictd_cosine),
            eigenvalues: proof.eigenvalues.iter().map(|own| Eigenvalue { re: own.re, im: own.im }).collect(),
            dissipative: proof.is_dissipative,
            // The box is then its own image under each relabelling, and so is the one zero in it.
            block_shaped: space.has_block_shape(&centre),
            radius: Some(radius),
            params: Some(params),
            ..self
        }
    }
}

fn why_unproved(unproved: Unproved, blocks: &[f64]) -> String {
    let fault = match unproved {
        Unproved::Singular => "the Jacobian is singular there, or too nearly so to single out one zero",
        Unproved::TooWide => {
            "within the limits of work and precision, the enclosures are too wide to prove the zero there"
        }
    };
    let near: Vec<_> = blocks.iter().map(|&own| print::float(own, 5)).collect();
    format!("in floats, the flow stops, first near ({}), but {fault}", near.join(", "))
}

pub(super) fn certified(bounds: Bounds) -> Value {
    Value::Certified { bounds, digits: DIGITS }
}

fn as_in_a_file<S: Serializer>(params: &Option<Params>, serializer: S) -> Result<S::Ok, S::Error> {
    params.as_ref().map(params_to_json).serialize(serializer)
}
