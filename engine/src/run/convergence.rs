//! The quantities by which a run's kept posterior samples are compared.

use ganzoo_core::data::Dataset;
use ganzoo_core::eval::SampleSpace;
use ganzoo_core::plane::Plane;
use ganzoo_core::random::stream;
use ganzoo_core::units::numbers;
use ganzoo_records::convergence::{Chains, Convergence, FEWEST_DRAWS};
use tch::{Device, Kind, Tensor};

use crate::train::{Classifier, Ensemble, Gan};

/// The samples behind each generator's statistics, and the inputs that each critic classifies.
const PROBES: i64 = 256;
/// Only the newest draws of a longer chain are read.
const MOST_DRAWS: usize = 500;

/// One entry for each player that has kept enough samples. Weights cannot be compared, since many give one function.
pub fn measure(gan: &Gan, data: &Dataset) -> Vec<Convergence> {
    let split = data.held_out.as_ref().unwrap_or(&data.train);
    let rows = stream(0, "probes", Device::Cpu).permutation(split.count()).slice(0, 0, PROBES, 1);
    let probes = split.samples.index_select(0, &rows);
    let (generators, critics) = (gan.spec.chains.generator, gan.spec.chains.critic);
    let families = [
        ("sample statistics", generators, sample_statistics(gan, data, &probes)),
        ("predictions", critics, predictions(gan, &probes)),
    ];
    let summed_up = |(family, chains, values): (&str, i64, Option<Tensor>)| {
        let by_quantity = values?.unflatten(0, [-1, chains]).permute([2, 1, 0]).unbind(0);
        let quantities: Vec<Chains> = by_quantity.iter().map(|it| it.unbind(0).iter().map(numbers).collect()).collect();
        Convergence::of(family, &quantities)
    };
    families.into_iter().filter_map(summed_up).collect()
}

/// The first of `members` that is read, if each of the `chains` has enough.
fn first_read(members: usize, chains: i64) -> Option<usize> {
    (members >= FEWEST_DRAWS * chains as usize).then(|| members.saturating_sub(MOST_DRAWS * chains as usize))
}

/// `[members, 4]`: the mean and the deviation of each generator's samples, along the real ones' two principal axes.
fn sample_statistics(gan: &Gan, data: &Dataset, real: &Tensor) -> Option<Tensor> {
    gan.spec.sampler.keeping()?;
    let ensemble = Ensemble::of(gan);
    let first = first_read(ensemble.members.len(), gan.spec.chains.generator)?;
    let space = SampleSpace::in_units(data, gan.data.units.clone());
    let plane = Plane::fit(&space.points(real));
    let of_member = |member: usize| {
        // With shared latents, two maps to the same distribution would differ by a constant.
        let (latents, classes) = (ensemble.latents(PROBES, member as u64), ensemble.classes(PROBES, member as u64));
        let owners = Tensor::full([PROBES], member as i64, (Kind::Int64, Device::Cpu));
        let places = plane.project(&space.points(&ensemble.generate_by(&owners, &latents, classes.as_ref()).samples));
        Tensor::cat(&[places.mean_dim(0, false, None), places.std_dim(0, true, false)], 0)
    };
    Some(Tensor::stack(&(first..ensemble.members.len()).map(of_member).collect::<Vec<_>>(), 0))
}

/// `[members, probes]`: each critic's probability of the class that they predict together.
fn predictions(gan: &Gan, probes: &Tensor) -> Option<Tensor> {
    gan.spec.critic_sampler.keeping()?;
    let each = Classifier::of(gan).ok()?.each(probes);
    let first = first_read(each.size()[0] as usize, gan.spec.chains.critic)?;
    let predicted = each.mean_dim(0, true, None).argmax(2, true);
    Some(each.take_along_dim(&predicted, 2).squeeze_dim(2).slice(0, first as i64, None, 1))
}
