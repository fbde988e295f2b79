//! What the program writes.

use std::fs;

use serde_json::json;

use crate::{CHAIN, Folder};

#[test]
fn written_files_give_the_results_of_their_specs() {
    let folder = Folder::new();
    let (params, tasks) = ("td:d=2,step=1/4,scale=2,per-layer", "boyan:d=2,count=3,states=4");
    folder.succeeds(&format!("tasks {tasks} --out t.json"));
    let direct =
        folder.json(&format!("neu --params {params} --tasks {tasks} --depth 3 --arith exact --json"));
    for file in ["p.json", "p.npz"] {
        assert_eq!(folder.succeeds(&format!("construct {params} --depth 3 --out {file}")).stderr, "");
        let mut read = folder.json(&format!("neu --params {file} --tasks t.json --arith exact --json"));
        read["params"] = params.into();
        assert_eq!(read, direct);
    }
}

#[test]
fn a_preconditioner_is_transposed_into_q() {
    let folder = Folder::with("c.json", "[[[2]], [[3]]]");
    let q = &folder.json("construct td -C 1,2;3,4")["Q"];
    assert_eq!(json!([q[0], q[1]]), json!([[-1, -3, 1, 3, 0], [-2, -4, 2, 4, 0]]));
    let q = &folder.json("construct td -C c.json")["Q"];
    assert_eq!(json!([q[0][0], q[1][0]]), json!([[-2, 2, 0], [-3, 3, 0]]));
    folder.refuses("construct td -C 1,2", &["--preconditioner: it is a list of 2"]);
    folder.refuses("construct td:d=2 -C c.json", &["d is 2"]);
    folder.refuses("construct td -C c.json --depth 3", &["2 layers"]);
    folder.refuses("construct td", &["td:d=3"]);
    folder.refuses("construct td:d=1,per-layer", &["--depth"]);
    folder.refuses("construct td:d=1 --depth 2", &["per-layer"]);
}

#[test]
fn what_npz_cannot_hold_is_said() {
    let folder = Folder::new();
    assert!(folder.succeeds("construct td:d=1,step=1/3 --out p.npz").stderr.contains("rounded"));
    folder.refuses("construct td:d=1,step=1e400 --out p.npz", &["not a finite float64"]);
    folder.refuses("construct td:d=1 --out p.safetensors", &[".json or .npz"]);
    folder.refuses("tasks grid --out t.npz", &[".json"]);
}

#[test]
fn the_plot_has_the_bound_only_where_it_applies() {
    let folder = Folder::with("t.json", CHAIN);
    for (params, has_bound) in [("td", true), ("td --arith f64", true), ("td:step=1/2", false)] {
        folder.succeeds(&format!("neu --params {params} --tasks t.json --depth 1..20 --plot j.svg"));
        let svg = folder.read("j.svg");
        assert!(svg.contains("MSVE") && svg.contains("bound on J") == has_bound, "{params}");
    }
}

#[test]
fn no_input_is_overwritten_and_a_failure_leaves_nothing_behind() {
    let folder = Folder::with("t.json", CHAIN).and("r.json", "[[1]]").and("old.json", "old");
    let neu = "neu --params td --tasks t.json --depth 1";
    for line in [
        "tasks t.json --out ./t.json",
        "construct td -C r.json --out r.json",
        &format!("{neu} --update t.json"),
        &format!("{neu} --plot t.json"),
        &format!("{neu},2 --update old.json"),
        &format!("{neu} --csv missing/curve.csv"),
        "construct td:d=1,step=1e-2000 --out old.json",
        "tasks grid:states=5,q=1,d=1000 --out old.json",
        "construct td:d=1 --out .",
    ] {
        folder.refuses(line, &[]);
    }
    assert_eq!(["t.json", "r.json", "old.json"].map(|name| folder.read(name)), [CHAIN, "[[1]]", "old"]);
    assert_eq!(fs::read_dir(folder.path(".")).unwrap().count(), 3);
}

#[cfg(unix)]
#[test]
fn writing_keeps_links_and_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = Folder::with("p.json", "old").and("t.json", CHAIN);
    fs::set_permissions(folder.path("p.json"), fs::Permissions::from_mode(0o640)).unwrap();
    symlink("p.json", folder.path("link.json")).unwrap();
    symlink("t.json", folder.path("alias.json")).unwrap();
    folder.succeeds("construct td:d=1 --out link.json");
    assert!(folder.path("link.json").is_symlink() && folder.read("p.json").contains("ictd-params"));
    assert_eq!(fs::metadata(folder.path("p.json")).unwrap().permissions().mode() & 0o777, 0o640);
    folder.refuses("tasks t.json --out alias.json", &["also an input"]);
}
