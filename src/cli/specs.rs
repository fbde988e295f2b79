//! The `--params` and `--tasks` arguments that several subcommands share.
