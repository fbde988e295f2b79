//! The format of a file, which its extension alone decides.

use std::path::Path;

use crate::error::{Error, Result};

/// Anything with no known extension is JSON.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Format {
    Json,
    Npz,
    Npy,
    Safetensors,
    /// PRISM's `.tra`.
    Transitions,
    /// PRISM's `.srew`.
    StateRewards,
}

impl Format {
    pub fn of(path: &Path) -> Result<Self> {
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        Ok(match extension.as_str() {
            "npz" => Self::Npz,
            "npy" => Self::Npy,
            "safetensors" => Self::Safetensors,
            "tra" => Self::Transitions,
            "srew" => Self::StateRewards,
            "trew" => {
                return Err(Error::input("transition rewards are not read; give state rewards, as .srew"));
            }
            "pt" | "pth" | "ckpt" | "bin" => {
                let (from, to) = (path.to_string_lossy(), path.with_extension("npz"));
                return Err(Error::input(format!(
                    "a PyTorch pickle can run any code, so it is not read. Convert its state dict in Python:\n  import numpy, torch; numpy.savez({:?}, **{{k: v.detach().double().numpy() for k, v in torch.load({from:?}, map_location=\"cpu\", weights_only=True).items()}})",
                    to.to_string_lossy()
                )));
            }
            "pkl" | "pickle" => {
                return Err(Error::input(
                    "a pickle can run any code, so it is not read; save the arrays with numpy.savez",
                ));
            }
            _ => Self::Json,
        })
    }
}

/// Whether matrices written to `path` are `.npz` and not JSON. Any other format is refused.
pub fn is_npz(path: &Path) -> Result<bool> {
    match Format::of(path) {
        Ok(Format::Json) => Ok(false),
        Ok(Format::Npz) => Ok(true),
        _ => {
            Err(Error::input("that format is not written; end the name in .json or .npz").at(path.display()))
        }
    }
}
