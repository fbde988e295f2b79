//! One function for each command: it fills a request, runs it, and gives the outcome with its views.

pub mod claims;
pub mod equilibrium;
pub mod inputs;
pub mod limit;
pub mod neu;
pub mod training;
