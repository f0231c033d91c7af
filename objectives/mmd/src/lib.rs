//! MMD-GAN.

use ganzoo_core::prelude::*;
use ganzoo_core::tch::Kind;

/// The shapes of the rational quadratic kernels.
const ALPHAS: [f64; 3] = [0.1, 1.0, 10.0];
/// The repulsive loss stops pushing reals apart, and pulling fakes together, at these squared distances.
const FURTHEST: f64 = 4.0;
const NEAREST: f64 = 0.25;

plugin! {
    /// MMD-GAN (Bińkowski and others, 2018): the maximum mean discrepancy between the critic's outputs `h`.
    ///
    /// ```text
    /// MMD² = K_rr + K_ff − 2 K_rf,   each a mean of k(h, h′) over pairs of different samples
    /// k = linear · ⟨h, h′⟩ + Σ (1 + d²/2α)^(−α),  α = 0.1, 1, 10
    /// w(x) = mean k(x, real) − mean k(x, fake)
    /// critic:     −MMD² + λ mean (‖∇w(x̂)‖ − 1)² + decay · mean h²,   x̂ between real and fake
    /// generator:  MMD²
    /// ```
    ///
    /// With `repulsive` (Wang, Sun and Halgamuge, 2019), `k = exp(−d²/2)` and the critic minimises `K_rr − K_ff` alone.
    /// There d² is capped at 4 between reals and floored at 0.25 between fakes. It has no penalty and no decay, and on
    /// images its critic has spectral norm.
    ///
    /// It logs `mmd2`. Its time grows with the square of the batch, over all generators.
    pub struct MmdSpec: Objective("mmd") {
        /// How many numbers the critic gives for a sample.
        #[schemars(range(min = 1, max = 4096))]
        features: i64 = 16,
        /// The weight of the linear kernel. It does not fade with distance, so a far mode still draws the generator.
        #[schemars(range(min = 0))]
        linear: f64 = 1.0,
        /// The weight of the gradient penalty.
        #[schemars(range(min = 0))]
        lambda: f64 = 1.0,
        /// The weight of the penalty on the outputs' size.
        #[schemars(range(min = 0))]
        decay: f64 = 1.0,
        /// Whether the critic has the repulsive loss.
        repulsive: bool = false,
    }
    recommends "defaults.yaml"
}

describe![Logged::new(
    "mmd2",
    "MMD²",
    "The squared discrepancy between the critic's outputs for real and generated samples."
)];

impl ObjectiveSpec for MmdSpec {
    fn build(&self, _: &Setup) -> Box<dyn Objective> {
        Box::new(self.clone())
    }

    fn needs(&self) -> Needs {
        Needs { independent_scores: !self.repulsive && self.lambda > 0.0 }
    }

    fn outputs(&self) -> i64 {
        self.features
    }

    fn bypasses_score(&self) -> bool {
        true
    }
}

impl Objective for MmdSpec {
    fn critic_loss(&self, game: &Game) -> Loss {
        let (real, fake) = (&game.real_output().vector, &game.fake_output().vector);
        if self.repulsive {
            let reals = mean_within(&self.kernel(&squared_distances(real, real).clamp_max(FURTHEST)));
            return Loss::new(reals - mean_within(&self.kernel(&squared_distances(fake, fake).clamp_min(NEAREST))));
        }
        let discrepancy = self.discrepancy(real, fake);
        let size =
            (real.squared_norm().mean() + fake.squared_norm().mean()) * (self.decay / (2 * self.features) as f64);
        let loss = Loss::new(-&discrepancy).plus("decay", size).log("mmd2", discrepancy);
        if self.lambda == 0.0 {
            return loss;
        }
        let witness = |output: &Output| {
            let [near_real, near_fake] =
                [real, fake].map(|set| self.kernel(&squared_distances(&output.vector, set)).mean_dim(3, false, None));
            Value::new((near_real - near_fake).view(output.vector.axes()))
        };
        let slope = game.gradient_of(&game.between(), witness).norm();
        loss.plus("penalty", (slope - 1.0).square() * self.lambda)
    }

    fn generator_loss(&self, game: &Game) -> Loss {
        Loss::new(self.discrepancy(&game.real_output().vector, &game.fake_output().vector))
    }
}

impl MmdSpec {
    fn discrepancy(&self, real: &Samples, fake: &Samples) -> Value {
        let kernel = |a, b| self.kernel(&squared_distances(a, b));
        mean_within(&kernel(real, real)) + mean_within(&kernel(fake, fake))
            - Value::new(kernel(real, fake)).mean() * 2.0
    }

    fn kernel(&self, squares: &Tensor) -> Tensor {
        if self.repulsive {
            return (squares * -0.5).exp();
        }
        // A power is several times slower than its logarithm and exponential.
        let each = ALPHAS.map(|alpha| ((squares / (2.0 * alpha) + 1.0).log() * -alpha).exp());
        // −d²/2 gives the same MMD as the inner product, and the same witness but for a constant.
        each.into_iter().fold(squares * (-self.linear / 2.0), |sum, kernel| sum + kernel)
    }
}

/// From each of `a` to each of `b`, as `[critics, generators apart, N, M]`.
fn squared_distances(a: &Samples, b: &Samples) -> Tensor {
    // Far from the origin, |a|² + |b|² − 2ab would lose its digits.
    let centre = b.map(Tensor::detach).mean();
    let sets = [a - &centre, b - &centre];
    let [rows, columns] = sets.each_ref().map(|set| set.tensor().flatten(2, 3));
    let [row_norms, column_norms] = sets.map(|set| set.squared_norm().tensor().flatten(2, 3));
    let products = (rows * -2.0).matmul(&columns.transpose(-1, -2));
    (products + row_norms.unsqueeze(-1) + column_norms.unsqueeze(-2)).relu()
}

/// The mean of a set's kernel with itself, without the diagonal.
fn mean_within(kernel: &Tensor) -> Value {
    let count = kernel.size()[3];
    let others = 1.0 - Tensor::eye(count, (Kind::Float, kernel.device()));
    Value::new(kernel * others).mean() * (count as f64 / (count - 1).max(1) as f64)
}
