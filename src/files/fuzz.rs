//! Seeded mutations of valid files.
