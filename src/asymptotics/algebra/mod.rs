//! Exact linear algebra on fractions. It works on whole numbers, or modulo primes, and so takes few gcds.

mod characteristic;
mod matrix;
mod modular;
mod polynomial;
mod radius;
mod solve;
#[cfg(test)]
mod tests;
mod vector;

pub use characteristic::least_recurrence;
pub use matrix::{ExactMatrix, exact_product, metered_product, product_terms};
pub use polynomial::{Polynomial, Roots};
pub use vector::ExactVector;
