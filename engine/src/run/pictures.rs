//! Samples as pictures.

use anyhow::Result;
use ganzoo_core::data::bytes_of;
use ganzoo_core::plane::Plane;
use ganzoo_core::tch::{Kind, Tensor};
use ganzoo_core::units::numbers;
use ganzoo_report::pictures::{self, Grid};

/// uint8 `[N, H, W, C]` images in rows.
pub fn grid(images: &Tensor, columns: i64) -> Result<Grid> {
    let (count, height, width, channels) = images.size4()?;
    Grid::new(&bytes_of(images), [count, height, width, channels].map(|size| size as usize), columns as usize)
}

/// A view of vectors that stays the same from picture to picture.
pub struct Canvas {
    /// Unless the vectors are points of a plane already.
    plane: Option<Plane>,
    background: Vec<[f64; 2]>,
}

impl Canvas {
    /// The view that shows `[N, D]` vectors best, with them in the background.
    pub fn around(vectors: &Tensor) -> Self {
        let plane = (vectors.size()[1] != 2).then(|| Plane::fit(&vectors.to_kind(Kind::Double)));
        let mut canvas = Self { plane, background: Vec::new() };
        canvas.background = canvas.points(vectors);
        canvas
    }

    /// A PNG of `vectors`, coloured by their `groups`.
    pub fn scatter(&self, vectors: &Tensor, groups: &Tensor) -> Result<Vec<u8>> {
        let groups: Vec<i64> = numbers(groups).into_iter().map(|group| group as i64).collect();
        pictures::scatter(&self.background, &self.points(vectors), &groups)
    }

    fn points(&self, vectors: &Tensor) -> Vec<[f64; 2]> {
        let vectors = vectors.to_kind(Kind::Double);
        numbers(&self.plane.as_ref().map(|plane| plane.project(&vectors)).unwrap_or(vectors)).as_chunks().0.to_vec()
    }
}
