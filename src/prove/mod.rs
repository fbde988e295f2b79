//! Theorems about the forward pass, proved for every size and depth.
