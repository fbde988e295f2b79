//! Pretraining and its measures.
