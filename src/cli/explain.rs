//! `ictd explain`.

use super::Status;
use crate::error::{Error, Result};

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> Result<Status> {
    Err(Error::input("this command is not built yet"))
}
