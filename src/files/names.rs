//! The names that tables give to states. States are matched by their order alone, so names that
//! contradict that order are refused.

use crate::error::{Error, Result};

/// Whether the cells are 0, 1, 2, … or 1, 2, 3, ….
pub(super) fn counts(cells: &[String]) -> bool {
    (0..2).any(|first| cells.iter().zip(first..).all(|(cell, count): (_, usize)| cell.parse() == Ok(count)))
}

/// Whether two lists of names for the same states put some name in different places.
pub(super) fn disagree(names: &[String], others: &[String]) -> bool {
    let is_moved = |(name, other): (&String, &String)| name != other && others.contains(name);
    // Counting from 0 in one list and from 1 in the other is no change of order.
    names.len() == others.len()
        && !(counts(names) && counts(others))
        && names.iter().zip(others).any(is_moved)
}

/// Checks the names of a table's rows, and those of its `columns` if they too stand for states.
pub(super) fn check_order(names: &[String], columns: Option<&[String]>) -> Result<()> {
    let numbers: Option<Vec<i64>> = names.iter().map(|name| name.parse().ok()).collect();
    if numbers.is_some_and(|all| !all.is_sorted_by(|a, b| a < b)) {
        return Err(Error::input(
            "the states are named by whole numbers that are not in rising order; sort them, or rename that column if it holds data",
        ));
    }
    if columns.is_some_and(|columns| disagree(names, columns)) {
        return Err(Error::input(
            "its rows and columns name the states in different orders; sort them alike",
        ));
    }
    Ok(())
}
