//! The limits of one part of the program.

/// States of a family with orthogonal features in exact or certified arithmetic. The features are an exact
/// inverse, whose time grows as the fifth power of the states.
pub const ORTHOGONAL_STATES: usize = 80;
