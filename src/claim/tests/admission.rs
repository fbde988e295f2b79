//! Which cases a claim speaks of.

use super::*;

#[test]
fn value_iteration_needs_each_of_its_assumptions() {
    let standard =
        Case::new(two_states().with_features(rows("3/5 4/5; 4/5 -3/5")).unwrap(), named("td", 2), 4);
    assert!(
        holds("value-iteration", &standard)
            && holds("neu-td-vanishes", &standard.at_depth(32))
            && holds("global-minimizer", &standard.at_depth(32))
    );
    let broken = [
        (Assumption::UnitStep, standard.with_params(named("td:step=1/2", 2))),
        (Assumption::ModelContext, Case { context: Context::InfiniteTrajectory, ..standard.clone() }),
        (
            Assumption::OrthogonalFeatures,
            Case { task: two_states().with_features(rows("1 0; 0 2")).unwrap(), ..standard.clone() },
        ),
    ];
    let claim = claim("value-iteration");
    assert_eq!(claim.admits(&standard, &[], false), Ok(()));
    for (assumption, case) in broken {
        assert!(
            !holds("value-iteration", &case)
                && !holds("neu-mc-vanishes", &case.at_depth(32))
                && !holds("global-minimizer", &case.at_depth(32))
        );
        assert_eq!(claim.admits(&case, &[], false), Err(Exclusion::Breaks(assumption)));
        assert_eq!(claim.admits(&case, &[assumption], false), Ok(()));
        assert_eq!(claim.admits(&case, &[], true).is_ok(), assumption == Assumption::UnitStep);
    }
}

#[test]
fn assumptions_are_decided_exactly() {
    let episodic =
        Case::new(chain("1/2", "0 1 0; 0 0 1; 0 0 1", "0 1 0").with_uniform_query(), named("td", 3), 1);
    let with_task = |task: Task| Case::new(task, named("td", 1), 2);
    let table = [
        (Assumption::ZeroTail, episodic.at_depth(2), episodic.clone()),
        (Assumption::ZeroTail, episodic.at_depth(9), one_state(9)),
        (Assumption::OneLayer, one_state(1), one_state(2)),
        (Assumption::Discounting, one_state(1), with_task(chain("1", "1", "0"))),
        (Assumption::UnitStep, one_state(1), one_state(1).with_params(named("td:per-layer", 1))),
        (
            Assumption::StationaryQuery,
            with_task(two_states().with_query(numbers("2/5 3/5")).unwrap()),
            with_task(two_states().with_uniform_query()),
        ),
        (Assumption::StationaryQuery, with_task(two_states()), episodic),
        (
            Assumption::OrthogonalFeatures,
            with_task(two_states()),
            with_task(two_states().with_features(rows("1; 0")).unwrap()),
        ),
        (
            Assumption::InfiniteTrajectory,
            Case { context: Context::InfiniteTrajectory, ..one_state(1) },
            one_state(1),
        ),
        (Assumption::PathContext, general(named("td", 2)), one_state(1)),
        (Assumption::SymmetricTasks, Case { symmetry: Some(Symmetry::Signs), ..one_state(1) }, one_state(1)),
    ];
    for (assumption, meets, breaks) in table {
        assert!(assumption.holds(&meets) && !assumption.holds(&breaks), "{assumption}");
        assert_eq!(assumption.name().parse(), Ok(assumption));
    }
}

#[test]
fn a_subject_recognises_its_construction_alone() {
    let subjects = [
        ("td", Subject::Td),
        ("one-layer", Subject::OneLayer),
        ("residual-gradient", Subject::ResidualGradient),
        ("td-lambda", Subject::TdLambda),
        ("average-reward", Subject::AverageReward),
    ];
    for (spec, own) in subjects {
        let case = general(named(&format!("{spec}:step=2,per-layer"), 2));
        assert!(subjects.iter().all(|(_, subject)| subject.recognises(&case) == (*subject == own)), "{spec}");
        assert!(
            !own.recognises(&case.with_params(moved(case.params.clone(), 60)))
                && !own.recognises(&general(named(&format!("{spec}:scale=2"), 2)))
        );
        assert_eq!(Subject::Any.recognises(&case), spec != "average-reward");
    }
    assert_eq!(
        ["td:step=2", "td"]
            .map(|spec| Subject::FixedPoint.recognises(&one_state(1).with_params(named(spec, 1)))),
        [true, false]
    );
    assert!(
        claim("value-iteration")
            .admits(&one_state(1).with_params(named("one-layer", 1)), &[], false)
            .is_err()
    );
}

/// Each of these would "refute" a true theorem if a hand-made witness could pass it off as a case.
#[test]
fn a_claim_admits_no_case_outside_its_statement() {
    let admits = |id: &str, case: &Case| claim(id).admits(case, &[], false).is_ok();
    let fixed =
        Case { context: Context::InfiniteTrajectory, ..one_state(1).with_params(named("td:step=2", 1)) };
    assert!(
        admits("td-fixed-point", &fixed)
            && !admits("td-fixed-point", &Case { symmetry: Some(Symmetry::Signs), ..fixed })
    );
    for spec in ["td-lambda", "average-reward"] {
        let (id, case) = (format!("forward-{spec}"), general(named(spec, 2)));
        assert!(admits(&id, &case) && !admits(&id, &Case { context: Context::InfiniteTrajectory, ..case }));
    }
}

#[test]
fn a_singular_matrix_is_named_as_the_reason() {
    let twice = chain("1/2", "1", "1").with_features(rows("1 1")).unwrap();
    let case = Case { context: Context::InfiniteTrajectory, ..Case::new(twice.clone(), named("td", 2), 1) };
    assert_eq!(claim("td-fixed-point").admits(&case, &[], false), Err(Exclusion::Singular));
    let report = crate::Check::of(claim("td-fixed-point")).tasks(&twice).run().unwrap();
    assert_eq!(report.excluded.into_keys().collect::<Vec<_>>(), [Exclusion::Singular]);
}

#[test]
fn every_built_in_claim_names_its_proof() {
    let theorems: Vec<bool> = Proposition::all().iter().map(|claim| claim.scope.is_theorem()).collect();
    assert_eq!(theorems, [vec![true; 22], vec![false; 5]].concat());
    let claim = claim("neu-decreases-with-depth");
    assert_eq!((claim.id(), claim.assumptions()), ("neu-decreases-with-depth", Assumption::STANDARD));
    assert_eq!(claim.statement(), "One more layer never raises θ^TD's J^TD.");
    assert_eq!(claim.scope.proof.unwrap().theorem, "Ictd.not_neu_decreases_with_depth");
}

#[test]
fn given_parameters_keep_their_size_and_a_construction_takes_the_tasks() {
    use crate::model::Theta;
    let thetas = [
        Theta::Given(named("td:per-layer", 2)),
        Theta::Named("td".parse().unwrap()),
        Theta::Named("td:d=4".parse().unwrap()),
    ];
    assert_eq!(
        thetas.each_ref().map(|theta| (theta.dimension(), theta.depth())),
        [(Some(2), Some(3)), (None, None), (Some(4), None)]
    );
    assert_eq!(
        thetas.map(|theta| theta.fitted(2, 2).ok().map(|params| params.layers.len())),
        [Some(2), Some(1), None]
    );
}
