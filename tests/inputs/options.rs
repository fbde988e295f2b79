//! An option is applied, or the command says that it was not. Nor is a file that was read written over.

use crate::{Folder, fixture};

#[test]
fn an_activation_is_never_dropped() {
    for line in [
        "check value-iteration --tasks grid:states=1",
        "check --assumptions",
        "search forward-td",
        "equilibrium --tasks boyan:count=2 --depth 2",
        "equilibrium --tasks boyan:count=2 --depth 2 --from td",
        "plot line --tasks boyan:count=2 --depth 2 --out l.svg",
        "plot plane --tasks boyan:count=2 --depth 2 --towards zero --towards td:step=2 --out l.svg",
    ] {
        let said = Folder::new().refuses(&format!("{line} --activation softmax"), &[]);
        assert!(said.contains("--activation") || said.contains("linear head"), "{line}: {said}");
    }
}

#[test]
fn an_option_with_no_file_to_apply_to_is_refused() {
    Folder::new().refuses("explain td:d=1 --gamma 0.5", &["--gamma applies to"]);
    Folder::new().refuses("check finite-depth-minimizer --snapshot 1", &["--snapshot applies to"]);
}

#[test]
fn a_snapshot_is_compared_with_a_construction() {
    let (folder, rest) = (Folder::new(), "--tasks boyan:d=4,count=1 --depth 2 --arith f64 --json");
    let both = folder.all(&format!("neu --params td --params @training-log.npz --snapshot 2 {rest}"));
    for (row, alone) in both.iter().zip(["td", "@training-log.npz --snapshot 2"]) {
        assert_eq!(row["neu"], folder.json(&format!("neu --params {alone} {rest}"))["neu"]);
    }
    folder.refuses(&format!("neu --params td --snapshot 2 {rest}"), &["is for files"]);
}

#[test]
fn a_figure_that_cannot_be_drawn_is_refused_before_the_work() {
    let folder = Folder::new();
    folder.refuses(
        "neu --params td --tasks grid --depth 2 --context trajectory:2,inf --plot n.svg",
        &["axis of N"],
    );
    folder
        .refuses("equilibrium --tasks boyan --depth 2 --plot a.svg --plot-flow ./a.svg", &["the same file"]);
}

#[test]
fn a_file_that_is_read_beside_an_input_is_not_written_over() {
    let stored = |name: &str| std::fs::read(fixture("inputs/ordinary/softmax").join(name)).unwrap();
    let folder = Folder::with("data.npz", stored("data.npz")).and("params.json", stored("params.json"));
    folder.refuses("construct data.npz --out params.json", &["also an input"]);
    folder.succeeds("train --preset model --states 2 --depth 2 --task-count 2 --held-out 2 --out run");
    folder
        .refuses("construct run/seed-0.json --snapshot 0 --out run/snapshots/seed-0.npz", &["also an input"]);

    // A params.json of one's own is no run's.
    let folder = Folder::with("data.npz", stored("data.npz"));
    folder.succeeds("construct data.npz --activation linear --out params.json");
    folder.succeeds("construct data.npz --activation linear --out params.json");
}
