//! The limits of one part of the program.
