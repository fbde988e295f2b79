//! Exit statuses, refusals and written files.

use std::path::Path;

use serde_json::Value;

/// The exit status, and all that was printed.
fn ictd(folder: &Path, line: &str) -> (i32, String) {
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_ictd"));
    let output = command.args(line.split(' ')).current_dir(folder).output().unwrap();
    (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[test]
fn what_cannot_be_decided_says_why() {
    let folder = tempfile::tempdir().unwrap();
    for (line, status, words) in [
        ("equilibrium --tasks boyan:states=2,count=4 --depth 1 --out none.json", 3, "is not written"),
        ("equilibrium --tasks boyan:states=6 --depth 2 --free sparse", 2, "`--free blocks`"),
        ("equilibrium --tasks boyan:states=200 --depth 20", 2, "one Jacobian"),
        ("equilibrium --tasks boyan:d=2 --depth 2 --symmetry states", 2, "`--symmetry signs`"),
        ("equilibrium --tasks boyan:states=1 --depth 2 --symmetry states", 2, "at least two states"),
        ("equilibrium --tasks boyan --depth 2 --from zero", 2, "corner is 0"),
        ("equilibrium --tasks boyan --depth 2 --from td:per-layer", 2, "looped"),
        ("equilibrium --tasks boyan --depth 2 --starts 2 --scale -1", 2, "positive"),
        ("equilibrium --tasks boyan --depth 2,3 --plot-flow flow.svg", 2, "one depth"),
        ("equilibrium --tasks boyan --depth 2 --out certificate.npz", 2, ".json"),
    ] {
        let (own, text) = ictd(folder.path(), line);
        assert!(own == status && text.contains(words), "{line}: {own}, {text}");
    }
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

#[test]
fn a_certificate_is_replayed_and_read_as_parameters() {
    let folder = tempfile::tempdir().unwrap();
    let run = |line: &str| ictd(folder.path(), line);
    let tasks = "--tasks boyan:states=2,count=4";
    assert_eq!(
        run(&format!("equilibrium {tasks} --depth 3 --out end.json --plot a.svg --plot-flow b.svg --data")).0,
        0
    );
    let read = |name: &str| std::fs::read_to_string(folder.path().join(name)).unwrap();
    assert!(read("a.svg").contains("alignment with") && read("a.csv").contains("3,stable,"));
    assert!(read("b.svg").contains("stable") && read("b.csv").contains("path 0,-1.0,1.0,0.0,0.0"));

    let (_, text) = run(&format!("neu --params end.json {tasks},closed --free sparse --json"));
    let neu: Value = serde_json::from_str(text.lines().next().unwrap()).unwrap();
    assert!(neu["neu"]["hi"].as_str().unwrap().parse::<f64>().unwrap() < 1e-20);

    assert_eq!(run("replay end.json").0, 0);
    std::fs::write(
        folder.path().join("altered.json"),
        read("end.json").replace("\"stable\"", "\"unstable\""),
    )
    .unwrap();
    let (status, text) = run("replay altered.json");
    assert!(status == 1 && text.starts_with("rejected"));
}

#[test]
fn relabelled_states_have_their_figures_and_their_latex() {
    let folder = tempfile::tempdir().unwrap();
    let line = "equilibrium --tasks dense:states=2,count=6 --depth 2 --symmetry states --latex";
    let (status, latex) = ictd(folder.path(), &format!("{line} --plot a.svg --plot-flow b.svg --data"));
    assert!(status == 0 && latex.contains("% depth 2: certified") && latex.contains(r"\gamma"), "{latex}");
    let read = |name: &str| std::fs::read_to_string(folder.path().join(name)).unwrap();
    assert!(read("a.svg").contains("cosine with the nearest") && read("a.csv").contains(",states,"));
    assert!(read("b.csv").starts_with("what,a,b,c,e,a′+γc′,b′+γe′,p+γp′,"));
}

#[test]
fn no_input_and_no_foreign_file_is_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let task = std::fs::read_to_string(super::fixture("repelled-by-the-corner.json")).unwrap();
    let params = r#"{"P": [[0, 0], [0, 1]]}"#;
    let files = [
        ("task.json", &*task),
        ("start.json", params),
        ("a.csv", "mine\n"),
        ("model.safetensors", "weights"),
    ];
    files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
    for (outputs, words) in [
        ("--out ./task.json", "also an input"),
        ("--from start.json --out start.json", "also an input"),
        ("--plot a.svg --data", "did not write it"),
        ("--plot-flow a.svg --data", "did not write it"),
        ("--out model.safetensors", ".json"),
        ("--plot model.safetensors", ".svg"),
    ] {
        let (status, text) =
            ictd(folder.path(), &format!("equilibrium --tasks task.json --depth 2 {outputs}"));
        assert!(status == 2 && text.contains(words), "{outputs}: {text}");
    }
    let path = folder.path().join("task.json");
    assert!(super::equilibria::run(path.to_str().unwrap(), &[2], |_| ()).write_certificate(&path).is_err());
    assert!(
        files.iter().all(|(name, text)| std::fs::read_to_string(folder.path().join(name)).unwrap() == *text)
    );
    assert_eq!(folder.path().read_dir().unwrap().count(), files.len());
}
