//! Files that 0.1.0 wrote, opened through the library.

use std::fs;

use ictd::claim::Proposition;
use ictd::{Construction, Rational, Result, Witness, read_params, read_tasks, write_params};

use crate::fixture;

#[test]
fn parameters_open_and_survive_being_written_again() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    for (name, construction) in [
        ("params-v1.json", Some("td:step=1/3")),
        ("params-lambda-v1.json", Some("td-lambda:lambda=1/3")),
        ("params-average-reward-v1.json", Some("average-reward:step=1/3")),
        ("params-v1.npz", None),
    ] {
        let (stored, written) = (fixture("stored").join(name), folder.path().join(name));
        let params = read_params(&stored)?;
        match construction {
            Some(text) => assert_eq!(params, text.parse::<Construction>()?.build(1, 1)?, "{name}"),
            None => {
                assert_eq!((params.depth(), &params.layers()[1].q[(1, 0)]), (Some(2), &Rational::new(-1, 8)))
            }
        }
        write_params(&written, &params)?;
        assert_eq!(read_params(written)?, params, "{name}");
    }
    Ok(())
}

#[test]
fn tasks_open() -> Result<()> {
    let (tasks, warnings) = read_tasks(fixture("stored/tasks-v1.json"))?;
    assert_eq!((tasks.len(), warnings.len()), (2, 0));
    Ok(())
}

#[test]
fn witnesses_still_refute_their_claims() -> Result<()> {
    let files = fs::read_dir(fixture("stored/witnesses-v1")).unwrap();
    let paths: Vec<_> = files.map(|file| file.unwrap().path()).collect();
    assert_eq!(paths.len(), 11);
    for path in paths {
        let witness = Witness::read(&path)?;
        assert!(witness.refutes_proposition(&Proposition::named(witness.claim())?)?, "{}", path.display());
    }
    Ok(())
}
