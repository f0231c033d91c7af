//! Drawing from a finished run.

pub mod formats;
pub mod walk;

use anyhow::{Context, Result, ensure};
use ganzoo_core::spec::nearest;
use tch::{Device, Kind, Tensor};

use self::formats::Drawn;
use crate::train::{Ensemble, Gan};

/// The most that one command's samples and their latents may take in memory.
const MOST_BYTES: i64 = 16_000_000_000;

/// The generators that stand for `gan`, or those of one chain.
pub fn generators(gan: &Gan, chain: Option<i64>) -> Result<Ensemble> {
    let whole = Ensemble::of(gan);
    if let Some(chain) = chain { whole.chain(chain) } else { Ok(whole) }
}

/// Refuses more samples than memory should hold, with `advice` on what to do instead.
pub fn check_count(gan: &Gan, count: i64, advice: &str) -> Result<()> {
    let each = gan.data.shape.numel() * if gan.data.shape.is_image() { 1 } else { 8 } + 4 * gan.model.latent;
    ensure!(count.saturating_mul(each) <= MOST_BYTES, "{count} samples take over 16 GB; {advice}");
    Ok(())
}

/// Which samples to draw.
pub struct Order<'a> {
    /// How many, unless there are `latents`.
    pub count: i64,
    /// The seed of the latents and the classes.
    pub seed: u64,
    /// f32 `[N, latent]`.
    pub latents: Option<Tensor>,
    /// One chain, in place of all.
    pub chain: Option<i64>,
    /// The class of every sample, by name or by index.
    pub class: Option<&'a str>,
    /// From 0, where every sample is the typical one, to 1, where none is changed.
    pub truncation: f64,
}

impl Order<'_> {
    fn generators(&self, gan: &Gan) -> Result<Ensemble> {
        let mut ensemble = generators(gan, self.chain)?;
        ensemble.truncation = self.truncation;
        Ok(ensemble)
    }

    /// The class of each of `count` samples, if the generators are conditional.
    fn classes(&self, gan: &Gan, ensemble: &Ensemble, count: i64) -> Result<Option<Tensor>> {
        let drawn = ensemble.classes(count, self.seed);
        let Some(class) = self.class else { return Ok(drawn) };
        ensure!(drawn.is_some(), "--class needs a run with `labels: {{conditional: true}}`");
        Ok(Some(Tensor::full([count], class_index(class, &gan.data.classes)?, (Kind::Int64, Device::Cpu))))
    }
}

/// The samples of `order`.
pub fn draw<'a>(gan: &'a Gan, order: Order) -> Result<Drawn<'a>> {
    let mut ensemble = order.generators(gan)?;
    let given = order.latents.as_ref().map(Tensor::shallow_clone);
    let count = given.as_ref().map_or(order.count, |latents| latents.size()[0]);
    check_count(gan, count, "draw them in parts, each with its own --seed")?;
    let mut classes = order.classes(gan, &ensemble, count)?;
    if let Some(path) = given.as_ref().filter(|latents| is_path(latents)) {
        // Any change of generator or of class would be a jump.
        classes = classes.map(|classes| classes.narrow(0, 0, 1).repeat([count]));
        if ensemble.members.len() > 1 {
            let first = ensemble.member_of(path).int64_value(&[0]) as usize;
            ensemble.members = vec![ensemble.members.swap_remove(first)];
            note!("the latents form a path, so one generator of chain {} draws them all", ensemble.members[0].0);
        }
    }
    let latents = given.unwrap_or_else(|| ensemble.latents(count, order.seed));
    Ok(Drawn { samples: ensemble.generate(&latents, classes.as_ref()).samples, classes, gan })
}

/// Whether most latents are close to the one before, where independent ones would be √2 lengths apart.
fn is_path(latents: &Tensor) -> bool {
    let lengths = |rows: &Tensor| rows.norm_scalaropt_dim(2, [1], false);
    let steps = || lengths(&(latents.slice(0, 1, None, 1) - latents.slice(0, 0, -1, 1)));
    latents.size()[0] >= 3 && (steps().median() / lengths(latents).mean(None)).double_value(&[]) < 0.5
}

fn class_index(class: &str, names: &[String]) -> Result<i64> {
    let by_name =
        names.iter().position(|name| name == class).or(names.iter().position(|name| name.eq_ignore_ascii_case(class)));
    let index = by_name.or(class.parse().ok().filter(|&index| index < names.len()));
    let advice = || format!("there is no class `{class}`; {}", nearest(class, names.iter().map(String::as_str)));
    Ok(index.with_context(advice)? as i64)
}
