//! Parameters as NumPy and safetensors wrote them. `fixtures/inputs/README.md` says what each holds.

use std::fs;

use ictd::Rational;
use serde_json::json;

use crate::{Folder, fixture, leaves, rational};

#[test]
fn every_dtype_order_and_endianness_gives_the_same_matrices() {
    let npz = "f2le f2be f4le f4be f8le f8be bf i1le i2le i2be i4le i4be i8le i8be";
    for (file, prefixes) in [("dtypes.npz", npz), ("dtypes.safetensors", "f16 bf16 f32 f64 i16")] {
        for prefix in prefixes.split(' ') {
            let params = Folder::new().json(&format!("construct @inputs/{file} --prefix {prefix}"));
            let divisor = if prefix.starts_with('i') { 1 } else { 4 };
            let expected = |entry: fn(i64) -> i64| (-4..=4).map(move |k| Rational::new(entry(k), divisor));
            assert!(leaves(&params["P"]).into_iter().map(rational).eq(expected(|k| k)), "{prefix}");
            assert!(
                leaves(&params["Q"]).into_iter().map(rational).eq(expected(|k| 2 * k * k + k)),
                "{prefix}"
            );
        }
    }
}

#[test]
fn a_stored_number_is_taken_at_its_exact_value() {
    let params = Folder::new().json("construct @inputs/dtypes.npz --prefix tenth");
    assert_eq!(params["P"][0][0], "13421773/134217728");
    assert_eq!(params["Q"][0][0], u64::MAX.to_string());
}

#[test]
fn layer_ten_comes_after_layer_nine() {
    let params = Folder::new().json("construct @inputs/layers.safetensors");
    assert_eq!(
        params["P"],
        (0..11).map(|layer| json!([[layer; 3]; 3].map(Vec::from))).collect::<serde_json::Value>()
    );
    assert_eq!(Folder::new().json("construct @inputs/layers.safetensors --prefix layers.3")["Q"][0][0], -3);
}

#[test]
fn a_log_gives_its_last_snapshot_unless_told_otherwise() {
    let folder = Folder::new();
    let td = folder.json("construct td:d=1");
    assert_eq!(folder.json("construct @inputs/attn.safetensors"), td);
    assert_eq!(folder.json("construct @inputs/log.npz"), td);
    assert_eq!(folder.json("construct @inputs/log.npz --snapshot 0")["P"][2][2], 0);
    assert_eq!(folder.json("construct @inputs/log.npz --snapshot -2")["P"][2][2], "1/2");
    folder.refuses("construct @inputs/log.npz --snapshot 3", &["no snapshot 3; it has 3"]);
    folder.refuses("construct @inputs/attn.safetensors --snapshot 0", &["no snapshots"]);
}

/// The fixture with its names changed, letter for letter.
fn renamed(old: &str, new: &str) -> Folder {
    let mut bytes = fs::read(fixture("inputs/layers.safetensors")).unwrap();
    while let Some(at) = bytes.windows(old.len()).position(|window| window == old.as_bytes()) {
        bytes[at..at + old.len()].copy_from_slice(new.as_bytes());
    }
    Folder::with("p.safetensors", bytes)
}

#[test]
fn a_number_in_a_name_is_a_layer_only_if_that_is_said() {
    let folder = renamed("layers", "blocks");
    folder.refuses("construct p.safetensors", &["--prefix", "\"blocks.10\""]);
    assert_eq!(folder.json("construct p.safetensors --prefix blocks.N")["P"][10][0][0], 10);
    renamed("layers.10", "layers.12").refuses("construct p.safetensors", &["layer 10 is missing"]);
    renamed("layers.4.Q", "layers.4.K").refuses("construct p.safetensors", &["`layers.4.Q` is missing"]);
}

#[test]
fn what_cannot_be_read_is_named() {
    let log = fs::read(fixture("inputs/log.npz")).unwrap();
    let folder = Folder::with("model.pt", "PK").and("cut.npz", &log[..500]).and("cut.safetensors", "{}");
    folder.refuses("construct model.pt", &["pickle", "numpy.savez(\"model.npz\"", "torch.load(\"model.pt\""]);
    folder.refuses("construct cut.npz", &["cut.npz", "truncated"]);
    folder.refuses("construct cut.safetensors", &["cut.safetensors", "truncated"]);
    folder.refuses("construct @inputs/chain.npz", &["no arrays are named P and Q", "\"transitions\""]);
    folder.refuses("construct @inputs/dtypes.safetensors", &["--prefix", "\"bf16.P\""]);
    folder.refuses("construct @inputs/dtypes.npz --prefix nan", &["nan.P: entry[1][2] is NaN"]);
    folder.refuses("construct @inputs/dtypes.npz --prefix complex", &["dtype <c16"]);
    folder.refuses("construct @inputs/dtypes.npz --prefix object", &["pickled"]);
}

#[test]
fn a_flipped_bit_in_an_archive_is_noticed() {
    let mut bytes = fs::read(fixture("inputs/log.npz")).unwrap();
    let half = bytes.windows(4).position(|window| window == 0.5f32.to_le_bytes()).unwrap();
    bytes[half] ^= 1;
    Folder::with("log.npz", bytes).refuses("construct log.npz", &["damaged"]);
}
