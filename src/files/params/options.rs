//! The options with which parameters are read.

use serde::{Deserialize, Serialize};

use crate::model::Activation;

/// Which parameters to take from a file that holds several, and what to take them for.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ParamsOptions {
    /// The snapshot of a training log, where 0 is the first. The default is -1, the last.
    #[cfg_attr(feature = "cli", arg(long, value_name = "N", allow_negative_numbers = true, help_heading = HEADING))]
    pub snapshot: Option<isize>,
    /// The equilibrium of a certificate that holds several. The default is 1, the first.
    #[cfg_attr(feature = "cli", arg(long, value_name = "N", help_heading = HEADING))]
    pub point: Option<usize>,
    /// What comes before P and Q in their names, such as attn or blocks.N, where N is the layer.
    #[cfg_attr(feature = "cli", arg(long, value_name = "NAME", help_heading = HEADING))]
    pub prefix: Option<String>,
    /// The activation of every head, in place of the parameters' own.
    #[cfg_attr(feature = "cli", arg(long, value_name = "NAME", help_heading = HEADING))]
    pub activation: Option<Activation>,
    /// Evaluate P and Q alone, even though the checkpoint holds other weights.
    #[cfg_attr(feature = "cli", arg(long, help_heading = HEADING))]
    pub ignore_unused: bool,
    /// What it means that a checkpoint stores equal matrices for several layers.
    #[cfg_attr(feature = "cli", arg(long, value_name = "KIND", help_heading = HEADING))]
    pub equal_layers: Option<EqualLayers>,
}

#[cfg(feature = "cli")]
const HEADING: &str = "Parameter files";

choices! {
    /// What it means that two layers of a checkpoint are equal. The outputs are the same either way, but J is not.
    pub enum EqualLayers ("kind of equal layers") {
        /// They are one layer that is used several times, so their updates add up.
        Tied,
        /// Each is a layer of its own, with its own update.
        Separate,
    }
}

impl ParamsOptions {
    /// The name and the value of each option that was given.
    pub(crate) fn words(&self) -> Vec<(String, String)> {
        crate::files::json_out::given_fields(self)
    }

    /// The options that apply to a construction too, and not only to a file.
    pub(crate) fn for_a_construction(&self) -> Self {
        Self { activation: self.activation, ..Self::default() }
    }
}
