use std::collections::HashMap;
use std::fs;
use std::path::Path;

use ganzoo_core::anyhow::Result;
use ganzoo_core::data::Dataset;
use ganzoo_core::eval::Extractor;
use ganzoo_core::tch::{Device, Kind, Tensor};
use ganzoo_core::tensor_file::load_tensors;
use ganzoo_core::tensor_file::save_tensors;

use crate::python;
use crate::spec;

fn build(features: &str) -> Result<Box<dyn Extractor>> {
    let data = Dataset::new(Tensor::zeros([2, 8, 8, 3], (Kind::Uint8, Device::Cpu)));
    spec(&format!("features: {features}")).features.unwrap().build(&data, Device::Cpu)
}

/// A network from the hub. Outside CI, a machine may be offline.
fn downloaded(features: &str) -> Option<Box<dyn Extractor>> {
    match build(features) {
        Err(error) if std::env::var("CI").as_deref() != Ok("true") => {
            eprintln!("skipped: {error:#}");
            None
        }
        network => Some(network.unwrap()),
    }
}

fn of_2015(path: &Path) -> Result<Box<dyn Extractor>> {
    build(&format!("{{type: inception-2015, path: {path:?}}}"))
}

fn assert_matches_pytorch(network: &dyn Extractor, folder: &Path) {
    let (expected, _) = load_tensors(&folder.join("results.safetensors")).unwrap();
    for case in ["grey", "large"] {
        let features = network.features(&expected[&format!("{case}.images")]);
        for (part, found) in [("logits", network.logits(&features).unwrap()), ("features", features)] {
            let expected = &expected[&format!("{case}.{part}")];
            let error = ((found - expected).abs().max() / expected.abs().max()).double_value(&[]);
            assert!(error < 1e-4, "the {part} of the {case} images are off by {error} of the largest");
        }
    }
}

#[test]
fn the_2015_network_matches_torch_fidelity_from_any_form_of_file() {
    let folder = tempfile::tempdir().unwrap();
    let file = |name: &str| folder.path().join(name);
    python("networks.py", &[folder.path()]);
    let network = of_2015(&file("legacy.pth")).unwrap();
    assert_matches_pytorch(&*network, folder.path());
    assert!(network.provenance().as_in_papers);
    for name in ["zip.pth", "weights.safetensors"] {
        assert_eq!(of_2015(&file(name)).unwrap().provenance().fingerprint, network.provenance().fingerprint);
    }

    let refusal = |name: &str| format!("{:#}", of_2015(&file(name)).err().unwrap());
    fs::write(file("cut.pth"), &fs::read(file("legacy.pth")).unwrap()[..1 << 20]).unwrap();
    assert!(refusal("cut.pth").contains("cannot read"));
    let (mut weights, _) = load_tensors(&file("weights.safetensors")).unwrap();
    weights.remove("Mixed_6c.branch7x7_2.conv.weight");
    save_tensors(&file("gap.safetensors"), &weights, HashMap::new()).unwrap();
    assert!(refusal("gap.safetensors").contains("no layer `Mixed_6c.branch7x7_2`"));
    let fewer_classes = [("fc.weight".into(), weights["fc.weight"].narrow(0, 0, 1000))];
    save_tensors(&file("other.safetensors"), &fewer_classes.into(), HashMap::new()).unwrap();
    assert!(refusal("other.safetensors").contains("not [1008, 2048]"));
}

#[test]
fn the_downloaded_network_matches_torchvision() {
    let Some(network) = downloaded("inception") else { return };
    let folder = tempfile::tempdir().unwrap();
    python("networks.py", &[folder.path(), "torchvision".as_ref()]);
    assert_matches_pytorch(&*network, folder.path());
    assert!(!network.provenance().as_in_papers);
}

#[test]
fn dinov2_matches_transformers_after_pillows_resizing() {
    let Some(small) = downloaded("{type: dinov2, size: 56}") else { return };
    let folder = tempfile::tempdir().unwrap();
    python("dinov2.py", &[folder.path()]);
    let (expected, _) = load_tensors(&folder.path().join("results.safetensors")).unwrap();
    let large = build("{type: dinov2, size: 224}").unwrap();
    // Pillow resizes in fixed point, so it rounds a few pixels the other way.
    for (case, network, tolerance) in [("exact", &small, 1e-4), ("grey", &small, 5e-3), ("photo", &large, 5e-3)] {
        let (found, expected) =
            (network.features(&expected[&format!("{case}.images")]), &expected[&format!("{case}.features")]);
        let error = ((found - expected).abs().max() / expected.abs().max()).double_value(&[]);
        println!("{case}: {error}");
        assert!(error < tolerance, "the features of the {case} images are off by {error} of the largest");
        assert!(!network.provenance().as_in_papers);
    }
}
