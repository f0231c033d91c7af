use std::collections::BTreeMap;

use ganzoo_core::serde_json;
use ganzoo_core::tensor_file::load_tensors;

use crate::Scores;
use crate::assert_close;
use crate::python;
use crate::score;

#[test]
fn scores_agree_with_torch_fidelity_prdc_and_scipy() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("sets.safetensors");
    let expected: BTreeMap<String, Scores> = serde_json::from_slice(&python("packages.py", &[&path])).unwrap();
    let (sets, _) = load_tensors(&path).unwrap();
    assert_eq!(expected.len(), 3);

    for (case, expected) in expected {
        // With 3 subsets, KID visits all pairs at once for some of its terms, and takes each subset apart for others.
        let metrics = "fid, {type: kid, subsets: 3}, is, precision, recall, density, coverage, mmd";
        let found = score(metrics, &sets[&format!("{case}.real")], &sets[&format!("{case}.fake")]);
        assert!(found.keys().eq(expected.keys()));
        for (name, value) in expected {
            let tolerance = if name == "fid" { 1e-4 } else { 1e-6 };
            assert_close(&format!("{name} of {case}"), found[&name], value, tolerance);
        }
    }
}
