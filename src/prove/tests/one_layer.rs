//! The prover's layer against the literal definition, with every block of P and Q unknown.

use crate::model::Content::{
    DiscountedNextFeatures, DiscountedScore, Features, Given, NextFeatures, One, Reward, Zero,
};
use crate::model::{Activation, Block, Head, Layout, Mask, Model, Output, Rows};
use crate::number::{Rational, Ring};
use crate::prove::evaluate::Sizes;
use crate::prove::layer::{Column, Contents, shares_of_heads};
use crate::prove::refute::draw;
use crate::prove::witness::{first_prompt, run_layer};
use crate::prove::{Axis, Runs, Symbols, Theorem};

/// Gives each block each of the forms that an author may: a matrix, a vector or a number.
fn every_block(x: &Symbols, model: &Model) -> Runs {
    let (mut runs, blocks) = (Runs::new(), model.layout().blocks());
    for head in 0..model.heads().len() {
        for (index, (row, column)) in
            blocks.iter().flat_map(|row| blocks.iter().map(move |column| (row, column))).enumerate()
        {
            let mut shape = vec![Axis::from(row.rows), column.rows.into()];
            if (index + head) % 2 == 0 {
                shape.retain(|axis| row.rows != column.rows && *axis != Axis::Fixed(1));
            }
            let [p, q] = ["p", "q"].map(|letter| x.matrix(&format!("{letter}{head}_{index}"), &shape) / 8);
            runs = runs.head(head).p(&row.name, &column.name, p).q(&row.name, &column.name, q);
        }
    }
    runs
}

#[test]
fn it_is_the_literal_layer_under_every_mask_and_activation() {
    let blocks = vec![
        Block::vector("phi", Features, Features),
        Block::vector("next", DiscountedNextFeatures, Given),
        Block::scalar("reward", Reward, One),
        Block::new("pair", Rows::Fixed(2), One, Given),
    ];
    let others = vec![
        Block::vector("next", NextFeatures, Zero),
        Block::vector("g", DiscountedScore, One),
        Block::scalar("reward", Zero, Given),
    ];
    let layouts = [blocks, others].map(|blocks| Layout::new(blocks, Output::value("reward")).unwrap());
    let masks = [Mask::Plain, Mask::Trace(Rational::new(2, 3)), Mask::Centred];
    for (index, (activation, mask)) in
        Activation::ALL.iter().flat_map(|own| masks.iter().map(move |mask| (own, mask))).enumerate()
    {
        let layout = &layouts[index % 2];
        let model =
            Model::new(layout.clone(), vec![Head::new(mask.clone(), *activation), Head::default()]).unwrap();
        let theorem = Theorem::new("one layer", &model, |x| every_block(x, &model)).unwrap();
        let sizes = Sizes { dimension: 2, length: 3 };
        let case = draw(&theorem, sizes, 1, 5).unwrap();
        let mut values = case.values();
        case.set_layer(&mut values, Some(0));
        let mut prompt = first_prompt(&theorem, &values).unwrap();
        run_layer(&theorem, &values, &mut prompt).unwrap();

        let first = Contents::first(layout).unwrap();
        let scores: Vec<_> = theorem.heads.iter().map(|head| first.scores(head).unwrap()).collect();
        for (column, offset) in [(Column::Context, 0), (Column::Query, sizes.length)] {
            let shares = shares_of_heads(&model, &scores, column).unwrap();
            for block in layout.blocks() {
                let added = first.additions(&theorem.heads, &shares, &block.name).unwrap();
                let parts = values
                    .evaluate([&first.matrix(&block.name, column).unwrap(), &added[0].1, &added[1].1])
                    .unwrap();
                for (row, prompt_row) in layout.rows(&block.name, sizes.dimension).unwrap().enumerate() {
                    for target in 0..sizes.of(column.axis()) {
                        let literal = prompt.entries[(prompt_row, offset + target)].clone();
                        let gap = parts
                            .iter()
                            .fold(literal, |rest, part| rest.minus(part.get(&[target, row])))
                            .abs();
                        let is_tiny = gap.at_most(&Rational::new(1, 10).pow(50).into());
                        assert_eq!(is_tiny, Ok(true), "{activation}, {mask:?}, {} in {column}", block.name);
                    }
                }
            }
        }
    }
}
