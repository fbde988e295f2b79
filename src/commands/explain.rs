//! Print the algorithm that given parameters run.
