//! How close parameters are to the known constructions. No measure here sees the scale (cP, Q/c).

use nalgebra::DMatrix;

use super::redundancy::Redundancy;
use crate::model::{Algorithm, Layer, Model, Params};

/// The constructions that differ in their matrices. TD(λ) and average reward have those of `td`.
const CONSTRUCTIONS: [&str; 3] = ["td", "one-layer", "residual-gradient"];

/// The member (cP, Q(C)/c) of a construction's set that is nearest to a layer.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fit {
    /// c. If it is 0, members come ever nearer but none is the nearest.
    pub scale: f64,
    /// C.
    pub preconditioner: DMatrix<f64>,
    /// The root mean square of ‖P − P*‖/‖P‖ and ‖Q − Q*‖/‖Q‖, from 0 to 1.
    pub residual: f64,
}

/// How close one layer is to θ^TD.
#[derive(Clone, Debug, PartialEq)]
pub struct LayerStructure {
    /// cos(P, P^TD).
    pub cos_p: f64,
    /// cos(Q, Q^TD).
    pub cos_q: f64,
    /// cos(P, P*)·cos(Q, Q*) for the nearest member (P*, Q*) of the ICTD set, with any C.
    pub ictd_cosine: f64,
    /// The fit of the ICTD set.
    fit: Fit,
    /// In the order of [`CONSTRUCTIONS`].
    residuals: [f64; CONSTRUCTIONS.len()],
    /// With P or Q at 0 the layer does nothing.
    is_idle: bool,
}

/// The structure of each distinct layer.
#[derive(Clone, Debug, PartialEq)]
pub struct Structure {
    pub layers: Vec<LayerStructure>,
}

/// `matrix` over the size of its largest entry, so that no square overflows.
fn unit(matrix: &DMatrix<f64>) -> DMatrix<f64> {
    let largest = matrix.amax();
    if largest == 0.0 { matrix.clone() } else { matrix / largest }
}

/// The cosine of two matrices read as vectors; 0 if either is 0.
pub(super) fn cosine(a: &DMatrix<f64>, b: &DMatrix<f64>) -> f64 {
    let (a, b) = (unit(a), unit(b));
    let norms = (a.norm_squared() * b.norm_squared()).sqrt();
    if norms == 0.0 { 0.0 } else { (a.dot(&b) / norms).clamp(-1.0, 1.0) }
}

/// Each matrix over the size of its largest entry.
pub fn unit_params(params: &Params<f64>) -> Params<f64> {
    params.map_layers(|layer| Layer { p: unit(&layer.p), q: unit(&layer.q) })
}

/// [`unit_params`], with P and Q both negated in each layer whose P has a negative corner, so that seeds can
/// be averaged. They are negated only under linear attention, where that changes no output.
pub fn normalised(params: &Params<f64>) -> Params<f64> {
    let may_negate = Structure::applies_to(params.model());
    unit_params(params).map_layers(|layer| {
        let sign = if may_negate && corner(layer) < 0.0 { -1.0 } else { 1.0 };
        layer.rescaled(&sign, &sign)
    })
}

/// The entry of P that θ^TD has at 1.
pub(super) fn corner(layer: &Layer<f64>) -> f64 {
    layer.p[layer.p.len() - 1]
}

/// The member of the ICTD set that is nearest to each layer.
pub fn nearest_member(params: &Params<f64>) -> Params<f64> {
    params.map_layers(|layer| project(Algorithm::Td, layer).0)
}

/// The orthogonal projection of a layer on the set of an algorithm, and its C/c. P keeps its corner c, and
/// Cᵀ/c is the mean of Q's blocks, each with the sign that the algorithm gives it.
fn project(algorithm: Algorithm, layer: &Layer<f64>) -> (Layer<f64>, DMatrix<f64>) {
    let dimension = layer.p.nrows() / 2;
    let signs: DMatrix<f64> = algorithm.layer(&DMatrix::identity(1, 1)).q;
    let block = |row: usize, column: usize| {
        let share = signs[(row, column)] / signs.norm_squared();
        layer.q.view((row * dimension, column * dimension), (dimension, dimension)) * share
    };
    let unscaled = (block(0, 0) + block(0, 1) + block(1, 0) + block(1, 1)).transpose();
    let Layer { p, q } = algorithm.layer(&unscaled);
    (Layer { p: p * corner(layer), q }, unscaled)
}

/// The root mean square of the relative distances of P and of Q from those of `member`.
fn residual(layer: &Layer<f64>, member: &Layer<f64>) -> f64 {
    let missed = |given: &DMatrix<f64>, nearest: &DMatrix<f64>| match given.amax() {
        0.0 => 1.0,
        largest => (given / largest - nearest / largest).norm_squared() / unit(given).norm_squared(),
    };
    ((missed(&layer.p, &member.p) + missed(&layer.q, &member.q)) / 2.0).sqrt()
}

impl LayerStructure {
    /// `reduced` is the `given` layer with any redundancy taken out.
    fn of(given: &Layer<f64>, reduced: &Layer<f64>) -> Self {
        let dimension = given.p.nrows() / 2;
        let td = Algorithm::Td.layer(&DMatrix::identity(dimension, dimension));
        let ((member, unscaled), scale) = (project(Algorithm::Td, reduced), corner(reduced));
        let fit = Fit {
            scale,
            preconditioner: unscaled.map(|entry| entry * scale + 0.0),
            residual: residual(reduced, &member),
        };
        let from = |algorithm, layer| residual(layer, &project(algorithm, layer).0);
        Self {
            cos_p: cosine(&given.p, &td.p),
            cos_q: cosine(&given.q, &td.q),
            ictd_cosine: cosine(&reduced.p, &member.p) * cosine(&reduced.q, &member.q) + 0.0,
            // Residual gradient uses the γφ′ rows of Q, so taking out the redundancy would change its form.
            residuals: [
                fit.residual,
                from(Algorithm::OneLayer, reduced),
                from(Algorithm::ResidualGradient, given),
            ],
            fit,
            is_idle: reduced.p.amax() == 0.0 || reduced.q.amax() == 0.0,
        }
    }

    /// cos(P, P^TD)·cos(Q, Q^TD).
    pub fn alignment(&self) -> f64 {
        self.cos_p * self.cos_q + 0.0
    }

    /// The nearest member of the ICTD set, if there is one.
    pub fn nearest(&self) -> Option<&Fit> {
        Some(&self.fit).filter(|fit| fit.scale != 0.0 && !self.is_idle)
    }
}

impl Structure {
    /// Whether θ^TD's matrices run a form of TD in this model. Under a non-linear activation none do.
    pub fn applies_to(model: &Model) -> bool {
        model.is_linear() && model.has_standard_matrices()
    }

    /// For finite parameters, of a model that it [applies to](Self::applies_to).
    pub fn of(params: &Params<f64>) -> Option<Self> {
        Self::without(None, params)
    }

    /// [`of`](Self::of), with the nearest members found after taking out the `redundancy`. The alignment and
    /// its two cosines are always those of the parameters as they are.
    pub fn without(redundancy: Option<&Redundancy>, params: &Params<f64>) -> Option<Self> {
        Self::applies_to(params.model()).then(|| {
            let reduced = Redundancy::removed(redundancy, params);
            let pairs = params.layers().iter().zip(reduced.layers());
            Self { layers: pairs.map(|(given, reduced)| LayerStructure::of(given, reduced)).collect() }
        })
    }

    /// The mean of `measure` over the layers.
    pub fn mean(&self, measure: impl Fn(&LayerStructure) -> f64) -> f64 {
        self.layers.iter().map(measure).sum::<f64>() / self.layers.len() as f64
    }

    /// The mean over the layers. Each has a scale and sign of its own, so each is measured by itself.
    pub fn alignment(&self) -> f64 {
        self.mean(LayerStructure::alignment)
    }

    /// The mean over the layers.
    pub fn ictd_cosine(&self) -> f64 {
        self.mean(|layer| layer.ictd_cosine)
    }

    /// The constructions with their mean residuals, closest first; only `zero` if no layer acts.
    pub fn constructions(&self) -> Vec<(&'static str, f64)> {
        if self.layers.iter().all(|layer| layer.is_idle) {
            return vec![("zero", 0.0)];
        }
        let residuals = (0..).map(|index: usize| self.mean(|layer| layer.residuals[index]));
        let mut constructions: Vec<_> = CONSTRUCTIONS.into_iter().zip(residuals).collect();
        constructions.sort_by(|a, b| a.1.total_cmp(&b.1));
        constructions
    }
}
