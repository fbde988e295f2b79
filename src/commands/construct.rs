//! Closed-form parameters as matrices, and any parameters as a file: `ictd construct`.

mod blocks;

use std::path::PathBuf;

use serde::{Deserialize, Serialize, Serializer};

use self::blocks::Blocks;
use super::spec::{OpenedParams, ParamsSpec};
use crate::control::Control;
use crate::error::{Error, Result};
use crate::files::{
    self, ArrayReader, ArraySpec, Destination, Disk, MATRIX_EXTENSIONS, Trained, Width, Writer,
};
use crate::limits;
use crate::model::{Construction, Params, Theta};
use crate::number::Rational;

/// Builds a construction, or reads parameters of any format.
///
/// ```
/// use ictd::commands::construct::Request;
/// let outcome = Request::new("softmax-td:d=2,gamma=9/10").run(&Default::default())?;
/// assert_eq!(outcome.params.model().heads().len(), 2);
/// # Ok::<(), ictd::Error>(())
/// ```
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Request {
    /// A construction, which needs the setting `d` or a preconditioner; or parameters to convert.
    #[serde(skip)]
    pub params: ParamsSpec,
    /// The matrix C, or L×d×d with one for each layer: typed as `1,1/2;0,1` or as JSON, or a file.
    pub preconditioner: Option<ArraySpec>,
    /// The number of layers of a per-layer construction.
    pub depth: Option<usize>,
    /// A `.json` or `.npz` file to write the parameters to.
    pub out: Option<PathBuf>,
}

/// The parameters. They serialise as a parameter file.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Outcome {
    /// The matrices and their model.
    pub params: Params,
    /// The setting that they were trained in, as far as their file records it.
    pub trained: Trained,
}

impl Request {
    /// A request that writes no file.
    pub fn new(params: impl Into<ParamsSpec>) -> Self {
        Self { params: params.into(), ..Self::default() }
    }

    /// Gives the parameters, and writes them if a file is named.
    pub fn run(&self, control: &Control) -> Result<Outcome> {
        let writer = Writer::sparing(
            self.params.inputs().chain(self.preconditioner.iter().filter_map(ArraySpec::text)),
        );
        let out = self.out.as_ref().map(|out| writer.named(out, MATRIX_EXTENSIONS)).transpose()?;
        let OpenedParams { theta, mut trained, .. } = self.params.open(control)?;
        let params = match theta {
            Theta::Named(construction) => self.build(&construction, control)?,
            Theta::Given(params) if self.preconditioner.is_none() && self.depth.is_none() => params,
            Theta::Given(_) => {
                return Err(Error::input("⟦preconditioner⟧ and ⟦depth⟧ go with a construction, not a file"));
            }
        };
        control.check()?;
        // Per-layer matrices show their depth themselves.
        trained.depth = trained.depth.filter(|_| params.depth().is_none());
        let outcome = Outcome { params, trained };
        out.iter().try_for_each(|out| outcome.write(out, control))?;
        Ok(outcome)
    }

    fn build(&self, construction: &Construction, control: &Control) -> Result<Params> {
        let depth = self.depth.unwrap_or(1);
        let (params, stacked) = match (&self.preconditioner, construction.dimension) {
            (Some(spec), _) => preconditioned(construction, spec, depth, control)
                .map_err(|error| error.at("⟦preconditioner⟧"))?,
            (None, Some(dimension)) => (construction.build(dimension, depth)?, false),
            (None, None) => {
                return Err(Error::input("the number of features is needed; give it as in `td:d=3`"));
            }
        };
        match (params.depth(), self.depth) {
            (Some(_), None) if !stacked => Err(Error::input("per-layer parameters need ⟦depth⟧")),
            (None, Some(_)) => Err(Error::input(
                "looped parameters have no depth; add the setting `per-layer`, or leave out ⟦depth⟧",
            )),
            (Some(layers), Some(depth)) if layers != depth => Err(Error::input(format!(
                "⟦preconditioner⟧ has {layers} layers, but ⟦depth⟧ is {depth}; leave it out"
            ))),
            _ => Ok(params),
        }
    }
}

/// The parameters with the given C, and whether there was one for each layer.
fn preconditioned(
    construction: &Construction,
    spec: &ArraySpec,
    depth: usize,
    control: &Control,
) -> Result<(Params, bool)> {
    // A column of labels would show, as the matrix must be square.
    let mut array =
        ArrayReader { disk: &Disk::default(), no_labels: true, control }.read(spec, Width::Features)?;
    if array.entries.len() == 1 && array.shape.len() < 2 {
        array.shape = vec![1, 1];
    }
    let size = match array.shape[..] {
        [rows, columns] | [_, rows, columns] if rows == columns && !array.entries.is_empty() => rows,
        _ => return Err(array.misshapen("a d×d matrix, or L×d×d with one for each layer")),
    };
    if let Some(dimension) = construction.dimension.filter(|dimension| *dimension != size) {
        return Err(array.misshapen(format_args!("a {dimension}×{dimension} matrix, as d is {dimension}")));
    }
    let (stacked, matrices) = (array.shape.len() == 3, array.into_matrices());
    let numbers = matrices.len() * 2 * construction.model().layout().size(size).pow(2);
    limits::at_most(numbers, limits::HELD_NUMBERS, "numbers in per-layer parameters", "use fewer layers")?;
    let params = construction.with_preconditioners(&matrices, if stacked { 1 } else { depth })?;
    Ok((Params { looped: params.looped && !stacked, ..params }, stacked))
}

impl Outcome {
    fn write(&self, out: &Destination, control: &Control) -> Result<()> {
        files::save_params(out, &self.params, &self.trained)?;
        let is_rounded = |entry: &Rational| Rational::try_from(entry.to_f64()).as_ref() != Ok(entry);
        if files::has_npz_name(out.path()) && self.params.entries().any(is_rounded) {
            let name = out.path().display();
            control.warn(format!("{name}: some entries were rounded to float64; .json keeps them exact"));
        }
        Ok(())
    }

    /// P and Q as LaTeX, with their rows and columns labelled by the blocks of the layout.
    pub fn latex(&self) -> String {
        Blocks::of_params(&self.params).latex()
    }

    /// The same as a piece of HTML.
    pub fn html(&self) -> String {
        Blocks::of_params(&self.params).html()
    }

    /// The prompt of the model, block by block, as LaTeX and as HTML.
    #[doc(hidden)]
    pub fn prompt_views(&self) -> [String; 2] {
        let prompt = Blocks::of_model(self.params.model());
        [prompt.latex(), prompt.html()]
    }

    /// The keys of a parameter file that say neither what the matrices are nor what their model is.
    #[doc(hidden)]
    pub fn other_keys(&self) -> serde_json::Value {
        files::other_keys(&self.params, &self.trained).into()
    }

    /// The text of a JSON parameter file, with each row of a matrix on one line.
    pub fn json(&self) -> String {
        files::json_text(&files::params_file(&self.params, &self.trained))
    }
}

impl Serialize for Outcome {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        files::params_file(&self.params, &self.trained).serialize(serializer)
    }
}
