//! A run's generator, for other programs.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use ganzoo_core::files::write_atomically;
use ganzoo_core::nn::{Mode, Network};
use ganzoo_core::tensor_file::save_tensors;
use ganzoo_core::units::Units;
use tch::{CModule, Device, Kind, Tensor};

use crate::failure::{Failed, catching};
use crate::train::{Ensemble, Gan};

/// Every member's weights `[members, P]` and buffers `[members, Q]`, copied to the CPU.
fn stacked(ensemble: &Ensemble) -> [Tensor; 2] {
    let (weights, buffers): (Vec<_>, Vec<_>) =
        ensemble.members.iter().map(|(_, member)| (&member.weights, &member.buffers)).unzip();
    [weights, buffers].map(|rows| Tensor::cat(&rows, 0).detach().to_device(Device::Cpu))
}

/// The centre and the spread of each column, for vectors.
fn columns(ensemble: &Ensemble) -> Option<[Tensor; 2]> {
    let Units::Columns { centre, spread } = &ensemble.units else { return None };
    Some([centre, spread].map(|values| Tensor::from_slice(values)))
}

/// Writes the weights by name, as safetensors.
pub fn write_weights(path: &Path, gan: &Gan, ensemble: &Ensemble) -> Result<()> {
    let layout = &ensemble.model.layout;
    let chains: Vec<i64> = ensemble.members.iter().map(|(chain, _)| *chain).collect();
    let mut tensors = BTreeMap::from([("chains".to_owned(), Tensor::from_slice(&chains))]);
    for (slots, flat) in [&layout.params, &layout.buffers].into_iter().zip(stacked(ensemble)) {
        tensors.extend(slots.iter().map(|slot| (slot.name.clone(), slot.view(&flat))));
    }
    tensors.extend(
        ["units.centre", "units.spread"].map(String::from).into_iter().zip(columns(ensemble).into_iter().flatten()),
    );
    let metadata = [
        ("generator", serde_json::to_string(&gan.spec.generator)?),
        ("conditional", (layout.classes > 0).to_string()),
        ("shape", serde_json::to_string(&gan.data.shape.dims())?),
        ("classes", serde_json::to_string(&gan.data.classes)?),
        ("columns", serde_json::to_string(&gan.data.columns)?),
        ("step", gan.step.to_string()),
    ];
    save_tensors(path, &tensors, metadata.into_iter().map(|(key, value)| (key.to_owned(), value)).collect())
}

/// Writes a TorchScript module.
pub fn write_script(path: &Path, gan: &Gan, ensemble: &Ensemble) -> Result<()> {
    let _guard = tch::no_grad_guard();
    let mixture = Mixture::of(ensemble);
    let inputs = |count| -> Vec<Tensor> {
        std::iter::once(ensemble.latents(count, 0)).chain(ensemble.classes(count, 0)).collect()
    };
    let module = CModule::create_by_tracing("Generator", "forward", &inputs(2), &mut |given| vec![mixture.run(given)])?;

    // A layer that reads its input's size, or that computes outside libtorch, leaves a constant in the trace.
    let others = inputs(5);
    let agrees = catching(|| {
        let [traced, direct] = [module.forward_ts(&others)?, mixture.run(&others)].map(|x| x.to_kind(Kind::Float));
        let tolerance = if gan.data.shape.is_image() { 1.0 } else { 1e-5 * direct.abs().max().double_value(&[]) };
        ensure!(traced.allclose(&direct, 0.0, tolerance, true), "its trace gives other samples");
        Ok(())
    });
    let name = gan.spec.generator.name();
    agrees.context(Failed(format!("the generator `{name}` cannot be traced; export it as .safetensors")))?;

    // libtorch writes only to a path, whose name it puts inside the archive.
    let scratch = tempfile::tempdir()?;
    let saved = scratch.path().join("generator.pt");
    module.save(&saved)?;
    write_atomically(path, |file| Ok(std::io::copy(&mut fs::File::open(&saved)?, file).map(drop)?))
}

/// [`Ensemble::generate`] in operations that a trace can follow: no branch or size depends on the input, and every
/// constant is made beforehand, since tch fills a new tensor behind the tracer's back.
struct Mixture<'a> {
    ensemble: &'a Ensemble,
    stacked: [Tensor; 2],
    columns: Option<[Tensor; 2]>,
    one_hots: Tensor,
}

impl<'a> Mixture<'a> {
    fn of(ensemble: &'a Ensemble) -> Self {
        let one_hots = Tensor::eye(ensemble.model.layout.classes, (Kind::Float, Device::Cpu));
        Self { ensemble, stacked: stacked(ensemble), columns: columns(ensemble), one_hots }
    }

    /// From latents, and classes if there are any, to samples as `ganzoo sample` writes them.
    fn run(&self, inputs: &[Tensor]) -> Tensor {
        let (model, latents) = (&self.ensemble.model, inputs[0].to_kind(Kind::Float));
        let classes = inputs.get(1).map(|classes| self.one_hots.index_select(0, classes));
        let owners = self.ensemble.member_of(&latents);
        let generate = |member: i64| {
            let [weights, buffers] = self.stacked.each_ref().map(|all| all.narrow(0, member, 1));
            let network = Network::new(model.layout.clone(), weights, buffers);
            let rows = owners.eq(member).nonzero().view([-1]);
            let pick = |all: &Tensor| all.index_select(0, &rows).unsqueeze(0);
            let output = model.generate(&network, Mode::EVALUATE, &pick(&latents), classes.as_ref().map(pick).as_ref());
            (output.squeeze_dim(0), rows)
        };
        let (outputs, rows): (Vec<_>, Vec<_>) = (0..self.ensemble.members.len() as i64).map(generate).unzip();
        let output = Tensor::cat(&outputs, 0).index_select(0, &Tensor::cat(&rows, 0).argsort(0, false));
        match &self.columns {
            Some([centre, spread]) => (output * spread + centre).to_kind(self.ensemble.units.kind()),
            None => self.ensemble.units.to_data(&output),
        }
    }
}
