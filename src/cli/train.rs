//! `ictd train`.

use super::Status;
use crate::error::{Error, Result};

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> Result<Status> {
    Err(Error::input("`ictd train` is not built yet"))
}
