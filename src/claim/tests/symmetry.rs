//! A symmetry on its generators, against the list of all its elements.

use proptest::prelude::*;

use super::*;
use crate::{Free, strategies};

proptest! {
    #![proptest_config(crate::testing::config(6))]

    #[test]
    fn one_task_gives_the_update_of_all_its_images(
        task in strategies::task(2, 3), params in strategies::params(3, 2), context in strategies::context(1),
    ) {
        for (symmetry, loss) in [(Symmetry::Signs, Loss::Td), (Symmetry::States, Loss::Mc)] {
            let params = params.map_layers(|layer| symmetry.fixed_shape().part(layer, &q("0")));
            prop_assert!(symmetry.fixes(&params));
            let case = Case { context: context.clone(), symmetry: Some(symmetry), ..Case::new(task.clone(), params, 2) };
            let (judge, images) = (Judge::default(), case.tasks()?);
            prop_assert_eq!(images.len(), symmetry.order(3));
            prop_assert_eq!(judge.neu_by_symmetry(&case, symmetry, loss)?, judge.neu_over(&case, &images, loss, Free::All)?);
        }
    }
}

#[test]
fn the_generators_reach_every_element() {
    let features = rows("1 2 3 4");
    for symmetry in [Symmetry::Signs, Symmetry::States] {
        let (mut reached, mut next) = (vec![features.clone()], 0);
        while let Some(from) = reached.get(next).cloned() {
            for image in symmetry.generators(4).iter().map(|generator| generator.features(&from)) {
                if !reached.contains(&image) {
                    reached.push(image);
                }
            }
            next += 1;
        }
        let listed = symmetry.images(&features).unwrap();
        assert!(reached.len() == listed.len() && listed.iter().all(|image| reached.contains(image)));
    }
}

#[test]
fn parameters_that_the_group_moves_get_no_shortcut() {
    let task = chain("1/2", "1", "1").with_features(rows("1 2 3")).unwrap();
    let case = Case { symmetry: Some(Symmetry::Signs), ..Case::new(task, named("td", 3), 1) };
    assert_eq!(Judge::default().unlisted_symmetry(&case), Some(Symmetry::Signs));
    for entry in [1, 3 * 7 + 1, 6] {
        assert_eq!(
            Judge::default().unlisted_symmetry(&case.with_params(moved(case.params.clone(), entry))),
            None
        );
    }
}

#[test]
fn a_shape_is_checked_on_many_features_and_can_still_fail() {
    let task =
        chain("1/2", "0 1; 1/2 1/2", "1 -2").with_features(rows("1 2 0 -1 3 1 1; 0 1 1 2 -1 1/2 2")).unwrap();
    let shaped = |shape: Shape, symmetry: Symmetry| {
        let params = named("td", 7)
            .map(|entry| entry.clone() + q("1/3"))
            .map_layers(|layer| shape.part(layer, &q("0")));
        Case { symmetry: Some(symmetry), ..Case::new(task.clone(), params, 2) }
    };
    assert!(holds("block-invariant-set", &shaped(Shape::ScalarBlocks, Symmetry::Signs)));
    assert!(holds("states-invariant-set", &shaped(Shape::Exchangeable, Symmetry::States)));
    assert!(!holds(
        "states-invariant-set",
        &Case { symmetry: None, ..shaped(Shape::Exchangeable, Symmetry::States) }
    ));
    assert!(!holds("block-invariant-set", &shaped(Shape::ScalarBlocks, Symmetry::States)));
    assert!(!holds("deep-invariant-set", &shaped(Shape::FirstColumns, Symmetry::Signs)));
}
