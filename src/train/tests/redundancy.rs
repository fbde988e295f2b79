//! The redundancy of one-hot features.

use super::*;
use crate::task::Task;

fn tasks(family: &str) -> Vec<Task<f64>> {
    let family: Family = family.parse().unwrap();
    (0..Tasks::<f64>::count(&family)).map(|index| family.task(index).unwrap()).collect()
}

/// Two different layers of the `sparse` shape, whose entries are sixteenths. With d = 4 and γ = ½, taking the
/// redundancy out of them involves no rounding.
fn sixteenths() -> Params<f64> {
    let layers = vec![Params::<f64>::td(4).unwrap().layer(0).clone(); 2];
    let noise = draws::normal_params(&Params::per_layer(layers).unwrap(), 4.0, 0);
    let mut params = noise.map(|entry| entry.round() / 16.0);
    params.keep(Free::Sparse);
    params
}

#[test]
fn taking_it_out_changes_no_output_exactly() {
    let given = sixteenths();
    let reduced = Redundancy::one_hot(4, 0.5).taken_out(&given).unwrap();
    assert!((flat(&given) - flat(&reduced)).amax() > 0.1);
    for layer in reduced.layers() {
        assert_eq!((layer.q.rows(4, 4).row_sum().amax(), layer.p.row(8).columns(4, 4).sum()), (0.0, 0.0));
    }
    // With all queries on one state, the MSVE is the squared error of the output at that state.
    let errors = |params: &Params<f64>, family: &str, context: &str| {
        let exact = params.map(|entry| Rational::from_float(*entry).unwrap());
        let task: Task = family.parse::<Family>().unwrap().task(0).unwrap();
        let at = |state: usize| {
            let task =
                task.clone().with_query((0..4).map(|other| i64::from(other == state).into()).collect());
            let neu = Neu::new(&exact, [1, 2]).context(context.parse().unwrap());
            neu.exact(&task.unwrap()).unwrap().into_iter().map(|evaluation| evaluation.msve)
        };
        (0..4).flat_map(at).collect::<Vec<Rational>>()
    };
    for context in ["model", "path:0,1,3,2,3"] {
        let one_hot = "dense:states=4,gamma=1/2";
        assert_eq!(errors(&given, one_hot, context), errors(&reduced, one_hot, context));
        for other in ["dense:states=4,gamma=1/4", "dense:states=4,d=4,gamma=1/2"] {
            assert_ne!(errors(&given, other, context), errors(&reduced, other, context));
        }
    }
}

#[test]
fn it_is_found_wherever_a_combination_of_the_features_is_constant() {
    assert_eq!(Redundancy::of(&tasks("loop:states=4,gamma=1/2,count=3")), Some(Redundancy::one_hot(4, 0.5)));
    let general = tasks("boyan:states=6,d=3,count=3");
    assert_eq!(Redundancy::of(&general), None);
    assert_eq!(Redundancy::of(&tasks("boyan:states=3,features=orthogonal,count=5")), None);
    assert_eq!(Redundancy::of(&[tasks("loop:count=1"), tasks("loop:count=1,gamma=1/2")].concat()), None);

    // The first feature is 0.3 less a seventh of the second.
    let with_bias = |task: &Task<f64>| {
        let mut features = task.features().clone();
        features.set_column(0, &task.features.column(1).map(|second| 0.3 - second / 7.0));
        task.clone().with_features(features).unwrap()
    };
    let biased: Vec<_> = general.iter().map(with_bias).collect();
    let mut given = draws::normal_params(&Params::td(3).unwrap(), 0.3, 0);
    assert_eq!(Redundancy::of(&biased).unwrap().taken_out(&given), None, "P writes to the features");
    given.keep(Free::Sparse);
    let reduced = Redundancy::of(&biased).unwrap().taken_out(&given).unwrap();
    let question = Question::new(vec![3], Loss::Td, Context::Model, Free::All, &Control::default());
    let [before, after] = [&given, &reduced].map(|params| question.floats(params, &biased).unwrap()[0].msve);
    assert!((flat(&given) - flat(&reduced)).amax() > 0.1);
    assert_relative_eq!(before, after, max_relative = 1e-12);
}

#[test]
fn a_member_hidden_by_it_has_the_cosine_1_and_keeps_its_alignment() {
    let preconditioner = DMatrix::from_fn(4, 4, |row, column| 2.0 + f64::from(row == column));
    let member = Params::looped(Algorithm::Td.layer(&preconditioner).rescaled(&-2.0, &-0.5)).unwrap();
    let (mut hidden, redundancy) = (member.clone(), Redundancy::one_hot(4, 0.5));
    let direction = DMatrix::from_fn(9, 1, |row, _| [0.5, -1.0, 0.0][row / 4]);
    hidden.layer_mut(0).q += &direction * DMatrix::from_fn(1, 9, |_, column| column as f64);
    hidden.layer_mut(0).p.row_mut(8).zip_apply(&direction.transpose(), |entry, part| *entry += part);
    assert_eq!(redundancy.taken_out(&hidden), Some(member));

    let [raw, reduced] = [None, Some(&redundancy)].map(|of| Structure::without(of, &hidden).unwrap());
    assert!(raw.ictd_cosine() < 0.5 && raw.alignment() == reduced.alignment());
    assert_relative_eq!(reduced.ictd_cosine(), 1.0);
    assert_eq!(reduced.layers[0].nearest().unwrap().preconditioner, preconditioner);
}
