//! The check with faulty plugins linked in, for the tests that show that it can fail.

use ganzoo_core::prelude::*;
use ganzoo_core::tch::{Device, Kind};
use ganzoo_core::torch::RandomSource;

plugin! {
    /// Weighs its scores by a tensor that lies on the CPU.
    struct StraySpec: Objective("planted-cpu-tensor") {}
}

impl ObjectiveSpec for StraySpec {
    fn build(&self, _: &Setup) -> Box<dyn Objective> {
        Box::new(self.clone())
    }
}

impl Objective for StraySpec {
    fn critic_loss(&self, game: &Game) -> Loss {
        let weight = Tensor::ones([1], (Kind::Float, Device::Cpu));
        Loss::new((game.fake_scores() - game.real_scores()).map(|gap| gap * weight))
    }

    fn generator_loss(&self, game: &Game) -> Loss {
        Loss::new(-game.fake_scores())
    }
}

plugin! {
    /// Reads its gradient's length back, to clip it.
    struct PeekingSpec: Sampler("planted-read-back") {
        /// How the rate changes.
        schedule: Schedule = Schedule::default(),
    }
}

impl SamplerSpec for PeekingSpec {
    fn build(&self, _: &mut SamplerSetup) -> Box<dyn PosteriorSampler> {
        Box::new(self.clone())
    }

    fn schedule(&self) -> &Schedule {
        &self.schedule
    }
}

impl PosteriorSampler for PeekingSpec {
    fn step(&mut self, weights: &mut Tensor, gradient: Tensor, _: &RandomSource) {
        let length = gradient.norm().double_value(&[]);
        *weights -= gradient * (1e-3 / length.max(1.0));
    }
}

fn main() -> std::process::ExitCode {
    ganzoo_gpu_check::main()
}
