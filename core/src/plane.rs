//! The plane that a cloud of points spreads along most.

use tch::{Device, Kind, Tensor};

use crate::random::stream;

const ITERATIONS: usize = 16;
/// Spare directions make the first two converge sooner.
const DIRECTIONS: i64 = 8;

/// The first two principal components of some points.
pub struct Plane {
    centre: Tensor,
    /// `[D, 2]`.
    axes: Tensor,
}

impl Plane {
    /// Fits `[N, D]` points by subspace iteration, which never forms a D × D matrix.
    pub fn fit(points: &Tensor) -> Self {
        let centre = points.mean_dim(0, false, None);
        let (centred, dimensions) = (points - &centre, points.size()[1]);
        let start = stream(0, "plane", Device::Cpu).normal(&[dimensions, DIRECTIONS.min(dimensions)]);
        let basis = (0..ITERATIONS).fold(start.to_kind(points.kind()).to_device(points.device()), |basis, _| {
            Tensor::linalg_qr(&centred.tr().matmul(&centred.matmul(&basis)), "reduced").0
        });
        let within = centred.matmul(&basis);
        let (_, rotation) = within.tr().matmul(&within).linalg_eigh("L");
        Self { centre, axes: basis.matmul(&rotation.flip([1])).constant_pad_nd([0, 1]).narrow(1, 0, 2) }
    }

    /// The coordinates of `[N, D]` points, as f64 `[N, 2]` on the CPU.
    pub fn project(&self, points: &Tensor) -> Tensor {
        (points - &self.centre).matmul(&self.axes.to_kind(points.kind())).to_kind(Kind::Double).to_device(Device::Cpu)
    }
}
