//! Training other models than the linear one, and on other tasks than Boyan's chain.

use serde_json::json;

use crate::{Scratch, number};

#[test]
fn softmax_training_beats_zero_and_is_not_failed_for_its_shape() {
    let scratch = Scratch::new();
    let size =
        "--states 4 --dimension 2 --context trajectory:10 --depth 2 --task-count 300 --steps 1 --batch 8";
    let run = format!(
        "train --preset trajectory --activation softmax {size} --learning-rate 0.02 --held-out 32 --checkpoints 1 --out run"
    );
    let summary = scratch.json(&run);
    assert!(
        number(&summary["median"]["msve"]) < 0.8 * number(&summary["baselines"]["zero_msve"]),
        "{summary}"
    );
    assert_eq!(
        (&summary["trained"], &summary["left_out"]),
        (&json!(1), &json!(["alignment", "abs_cos_p", "abs_cos_q", "ictd_cosine", "nearest_msve"]))
    );
    let text = scratch.ok(&run);
    assert!(
        text.contains("are left out") && text.contains("fits the outputs best") && !text.contains("|cos Q|"),
        "{text}"
    );
    assert!(scratch.ok("inspect run/seed-0.json").contains("softmax attention"));
}

#[test]
fn every_kind_of_model_and_task_goes_on_to_the_same_run_at_any_thread_count() {
    let kinds = [
        "--activation row-softmax --chain loop --representable",
        "--init softmax-td --init-noise 0.1 --per-layer --loss n-step:2",
        "--init td-lambda:lambda=1/2 --window fixed --loss lambda:0.5",
        "--chain cartpole --loss mc --activation selu",
    ];
    for kind in kinds {
        let scratch = Scratch::new();
        let run = format!(
            "train --preset trajectory {kind} --context trajectory:4 --dimension 2 --task-count 2 --batch 5 --held-out 2"
        );
        scratch.ok(&format!("{run} --seeds 2 --threads 3 --out whole"));
        scratch.ok(&format!("{run} --seeds 1 --threads 1 --out parts"));
        let text = scratch.ok(&format!("{run} --seeds 2 --threads 1 --out parts"));
        assert!(
            scratch.files("whole") == scratch.files("parts") && text.contains("0 diverged"),
            "{kind}: {text}"
        );
        assert_eq!(text.contains("estimated from 50000 steps"), kind.contains("cartpole"));
    }
}
