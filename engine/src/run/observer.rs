//! Looking at a run as it trains. Nothing here changes its weights or its random streams.

use std::collections::BTreeMap;

use crate::evaluator::{self, Evaluator};
use crate::spec::Spec;
use crate::train::{Classifier, Ensemble, Gan, Trainer};
use anyhow::Result;
use ganzoo_core::data::Dataset;
use ganzoo_core::eval::Unavailable;
use ganzoo_core::files;
use ganzoo_core::plane::Plane;
use ganzoo_core::random::stream;
use ganzoo_core::serde_json::{Value, json};
use ganzoo_core::tch::{Device, Kind, Tensor};
use ganzoo_core::units::{Units, numbers};
use ganzoo_records::Floor;
use ganzoo_records::Line;
use ganzoo_records::MapPoint;

use super::RunFolder;
use super::folder::step_name;
use super::health::{self, Health};
use super::pictures::{self, Canvas};
use super::test_sets::TestSets;

const GRID_SIDE: i64 = 10;
/// Large images get a smaller grid, of about this many pixels a side.
const GRID_PIXELS: i64 = 640;
const SCATTER_POINTS: i64 = 2500;
const MOST_CHAIN_PICTURES: i64 = 32;
/// The most weights of each member that the map is drawn from.
const MAP_WEIGHTS: i64 = 100_000;

pub struct Observer {
    evaluator: Option<Evaluator>,
    /// Why there is no evaluator, if the spec asks for scores.
    pub unscored: Option<String>,
    health: Health,
    /// For vectors.
    canvas: Option<Canvas>,
    grid_side: i64,
    test_sets: TestSets,
}

impl Observer {
    /// Prepares the metrics, and draws the real samples.
    pub fn new(folder: &RunFolder, spec: &Spec, data: &Dataset, units: &Units, device: Device) -> Result<Self> {
        let shape = data.shape();
        let grid_side = (GRID_PIXELS / shape.dims()[0]).clamp(3, GRID_SIDE);
        let order = stream(0, "shown", Device::Cpu).permutation(data.train.count());
        let first = |count: i64| data.train.samples.index_select(0, &order.slice(0, 0, count, 1));
        let real = first(if shape.is_image() { grid_side * grid_side } else { SCATTER_POINTS });
        let canvas = (!shape.is_image()).then(|| Canvas::around(&real));
        let picture = match &canvas {
            Some(canvas) => canvas.scatter(&real, &real.select(1, 0).zeros_like()),
            None => pictures::grid(&real, grid_side)?.png(),
        };
        files::save(&folder.picture("real"), picture?)?;

        let test_sets = TestSets::new(spec, data, &order)?;
        let wanted = (!spec.eval.metrics.is_empty()).then(|| Evaluator::new(&spec.eval, data, device));
        let (evaluator, unscored) = match wanted.transpose() {
            Err(error) if error.is::<Unavailable>() => {
                (None, Some(format!("This run is not scored, until `ganzoo eval` is run on it: {error:#}")))
            }
            evaluator => (evaluator?, None),
        };
        let health = Health::new(data, units, &first(health::SAMPLES));
        Ok(Self { evaluator, unscored, health, canvas, grid_side, test_sets })
    }

    /// The scores of real samples against real ones.
    pub fn floor(&self) -> Result<Option<Floor>> {
        let floor = self.evaluator.as_ref().map(Evaluator::floor).transpose()?;
        Ok(floor.map(|it| Floor { scores: it.scores, samples: it.samples, real_samples: it.real_samples }))
    }

    /// How the scores are measured.
    pub fn protocol(&self) -> Value {
        let mut protocol = self.evaluator.as_ref().map_or_else(|| json!({}), Evaluator::protocol);
        if let Some(fingerprint) = self.test_sets.unfamiliar_fingerprint() {
            protocol["unfamiliar_fingerprint"] = fingerprint.into();
        }
        protocol
    }

    /// Whether each score is better `lower` or `higher`.
    pub fn directions(&self, spec: &Spec) -> BTreeMap<String, String> {
        let all = evaluator::directions(&spec.eval).into_iter().chain(self.test_sets.directions());
        all.map(|(name, direction)| (name, direction.to_string())).collect()
    }

    /// Draws the run's samples, and gives `line` with their scores and the checks of both players.
    pub fn observe(&self, folder: &RunFolder, trainer: &mut Trainer, line: &Line) -> Result<Line> {
        let mut line = Line { fit: trainer.fit(), ..line.clone() };
        let gan = &trainer.gan;
        let ensemble = Ensemble::of(gan);
        files::save(&folder.picture(&step_name(gan.step)), self.picture(&ensemble, gan.spec.seed)?)?;
        let scores = self.evaluator.as_ref().map(|evaluator| evaluator.score_ensemble(&ensemble, gan.spec.seed));
        line.eval = scores.transpose()?.unwrap_or_default();
        if let Ok(classifier) = Classifier::of(gan) {
            line.eval.extend(self.test_sets.scores(&classifier));
        }

        let samples = ensemble.sample(health::SAMPLES, gan.spec.seed).samples;
        line.fit.extend(self.health.measure(&samples));
        if gan.data.shape.is_image() && gan.step == gan.spec.train.steps {
            let (images, columns) = self.health.beside_neighbours(&samples);
            files::save(&folder.picture("neighbours"), pictures::grid(&images, columns)?.png()?)?;
        }
        Ok(line)
    }

    /// Draws each chain's samples, and maps the kept weights, if there are several.
    pub fn observe_chains(&self, folder: &RunFolder, gan: &Gan) -> Result<Vec<MapPoint>> {
        let (ensemble, chains) = (Ensemble::of(gan), gan.spec.chains.generator);
        for chain in (0..chains.min(MOST_CHAIN_PICTURES)).filter(|_| chains > 1) {
            files::save(
                &folder.picture(&format!("chain-{chain}")),
                self.picture(&ensemble.chain(chain)?, gan.spec.seed)?,
            )?;
        }
        if ensemble.members.len() < 2 {
            return Ok(Vec::new());
        }
        let stride = 1 + gan.model.layout.weight_count() / MAP_WEIGHTS;
        let rows: Vec<Tensor> =
            ensemble.members.iter().map(|(_, member)| member.weights.slice(1, 0, i64::MAX, stride)).collect();
        let weights = Tensor::cat(&rows, 0);
        let places = numbers(&Plane::fit(&weights).project(&weights));
        Ok((ensemble.members.iter().zip(places.as_chunks().0))
            .map(|(&(chain, _), &[x, y])| MapPoint { chain, x, y })
            .collect())
    }

    fn picture(&self, ensemble: &Ensemble, seed: u64) -> Result<Vec<u8>> {
        if let Some(canvas) = &self.canvas {
            let draw = ensemble.sample(SCATTER_POINTS, seed);
            return canvas.scatter(&draw.samples, &draw.chains);
        }
        // A conditional generator shows one class in each column.
        let (count, classes) = (self.grid_side * self.grid_side, ensemble.model.layout.classes);
        let columns = Tensor::arange(count, (Kind::Int64, Device::Cpu)).remainder(self.grid_side);
        let classes = (classes > 0).then(|| columns.remainder(classes));
        pictures::grid(&ensemble.generate(&ensemble.latents(count, seed), classes.as_ref()).samples, self.grid_side)?
            .png()
    }
}
