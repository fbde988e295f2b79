mod built_in;
mod failures;
mod normal_form;
mod one_layer;

use super::{Proof, Runs, Symbols, Theorem};
use crate::model::Model;

fn prove(model: &Model, statement: impl FnOnce(&Symbols) -> Runs) -> Proof {
    Theorem::new("test", model, statement).unwrap().prove(&Default::default()).unwrap()
}
