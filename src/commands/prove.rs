//! Prove what a construction runs, for every size and depth.
