use ganzoo_core::random::stream;
use ganzoo_core::tch::{Device, Kind, Tensor};
use ganzoo_tests::Sandbox;

use crate::check_in_python;

const IMAGES: &str = "data: {type: npy, path: images.npy, labels: labels.npy}, critic: {type: mlp, hidden: [4]}";
const CONDITIONAL: &str = "labels: {conditional: true}";
const POSTERIOR: &str =
    "objective: standard, sampler: {type: sghmc, burn_in: 1, keep_every: 1}, chains: {generator: 3}";

#[test]
fn python_draws_the_same_samples_from_every_kind_of_export() {
    let sandbox = Sandbox::default();
    let random = stream(0, "test", Device::Cpu);
    let save = |name: &str, tensor: Tensor| ganzoo_data::write_npy(&sandbox.path(name), &tensor).unwrap();
    save("images.npy", random.indices(12 * 18 * 21 * 3, 256).to_kind(Kind::Uint8).view([12, 18, 21, 3]));
    save("labels.npy", Tensor::from_slice(&[0_i64, 1, 2].repeat(4)));
    save("latents.npy", random.normal(&[37, 6]));

    let posterior = format!("data: clusters, {POSTERIOR}");
    let cases = [
        ("posterior", posterior.clone(), "mlp, hidden: [8]", ""),
        ("chain", posterior, "mlp, hidden: [8]", "--chain 1"),
        ("mlp", IMAGES.into(), "mlp, norm: spectral", ""),
        ("dcgan-conditional", format!("{IMAGES}, {CONDITIONAL}"), "dcgan, width: 8, norm: conditional-batch", ""),
        ("resnet-conditional", format!("{IMAGES}, {POSTERIOR}, {CONDITIONAL}"), "resnet, width: 4, norm: layer", ""),
    ];
    for (name, spec, generator, chain) in &cases {
        let rest = "train: {steps: 3, batch: 4}, eval: {metrics: []}, speed: {threads: 1}";
        sandbox.write("spec.yaml", format!("{{{spec}, generator: {{latent: 6, type: {generator}}}, {rest}}}"));
        let run = if chain.is_empty() { name } else { "posterior" };
        if chain.is_empty() {
            sandbox.run(&format!("train spec.yaml --out {run}")).ok();
        }
        let class = if name.ends_with("conditional") { "--class 2" } else { "" };
        sandbox.run(&format!("sample {run} --latents latents.npy --out out/{name}.npy {chain} {class}")).ok();
        sandbox.run(&format!("export {run} --out out/{name}.pt {chain}")).ok();
        if run == "posterior" {
            sandbox.run(&format!("export {run} --out out/{name}.safetensors {chain}")).ok();
        }
    }
    check_in_python(&sandbox, "run_exports.py", &cases.map(|(name, ..)| name));

    sandbox.run("export mlp --out model.onnx").fails(2, &[".pt or .safetensors"]);
    sandbox.run("export posterior --out model.pt --chain 3").fails(2, &["chains 0 to 2"]);
}
