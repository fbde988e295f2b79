//! The inverse of a matrix, without the square roots that nalgebra's own asks of a number type.

use nalgebra::DMatrix;

use super::Real;

/// The inverse by Gauss–Jordan elimination, or `None` for a singular matrix.
pub fn inverse<T: Real>(matrix: &DMatrix<T>) -> Option<DMatrix<T>> {
    let size = matrix.nrows();
    let mut work = matrix.clone().resize_horizontally(2 * size, T::zero());
    work.columns_mut(size, size).fill_with_identity();
    for step in 0..size {
        let largest = (step..size)
            .reduce(|a, b| if work[(b, step)].magnitude() > work[(a, step)].magnitude() { b } else { a })?;
        work.swap_rows(step, largest);
        let pivot = work[(step, step)].clone();
        if pivot.is_zero() {
            return None;
        }
        let unit_row = work.row(step).map(|entry| entry.over(&pivot));
        for row in 0..size {
            let cleared = if row == step {
                unit_row.clone()
            } else {
                work.row(row) - &unit_row * work[(row, step)].clone()
            };
            work.set_row(row, &cleared);
        }
    }
    Some(work.columns(size, size).into_owned())
}
