//! The one rule that brings any image to a run's shape.

use std::io::Write;

use fast_image_resize::images::{TypedImage, TypedImageRef};
use fast_image_resize::pixels::{U8, U8x3};
use fast_image_resize::{FilterType, PixelTrait, ResizeAlg, ResizeOptions, Resizer};
use ganzoo_core::data::{Dataset, Shape, bytes_of, fingerprint};
use ganzoo_core::prelude::*;
use rayon::prelude::*;

use crate::cache::Store;

const SIDES: std::ops::RangeInclusive<i64> = 8..=256;
/// The side that images get when they have no usable size of their own, unless they are smaller.
const USUAL_SIDE: i64 = 64;
/// Images are converted this many bytes at a time.
pub const CHUNK_BYTES: usize = 8 << 20;
/// Resized arrays beyond this go to the cache.
const MOST_IN_MEMORY: i64 = 256 << 20;

/// What the user has fixed of the images' shape.
#[derive(Clone, Copy, Debug, Default)]
pub struct Fit {
    /// The height and width.
    pub size: Option<[i64; 2]>,
    pub channels: Option<i64>,
}

impl Fit {
    pub fn square(side: Option<i64>) -> Self {
        Self { size: side.map(|side| [side; 2]), channels: None }
    }

    pub fn like(shape: Option<Shape>) -> Self {
        match shape {
            Some(Shape::Image { channels, height, width }) => {
                Self { size: Some([height, width]), channels: Some(channels) }
            }
            _ => Self::default(),
        }
    }

    /// Brings a data set of uint8 `[N, H, W, C]` arrays, with 1 to 4 channels, to the shape.
    pub fn apply(self, mut dataset: Dataset) -> Result<Dataset> {
        let own @ Shape::Image { channels, height, width } = dataset.shape() else { return Ok(dataset) };
        let size = self.size.unwrap_or_else(|| usual_size(&[[height, width]]));
        let target = Target { size, channels: self.channels.unwrap_or(if channels < 3 { 1 } else { 3 }) };
        if target.shape() == own {
            return Ok(dataset);
        }
        for split in std::iter::once(&mut dataset.train).chain(&mut dataset.held_out) {
            split.samples = target.convert_all(&split.samples)?;
        }
        if self.size.is_none() {
            dataset.notes.push(format!("{own} became {}; `size` sets another size", target.shape()));
        }
        Ok(dataset)
    }
}

/// The size that more than half of the images have, if it is allowed. Otherwise it is a square.
pub fn usual_size(sizes: &[[i64; 2]]) -> [i64; 2] {
    let mut sizes = sizes.to_vec();
    sizes.sort_by_key(|&[height, width]| (height.min(width), height, width));
    let Some(&median) = sizes.get(sizes.len() / 2) else { return [USUAL_SIDE; 2] };
    let shared = 2 * sizes.iter().filter(|&&size| size == median).count() > sizes.len();
    if shared && median.iter().all(|side| SIDES.contains(side)) {
        return median;
    }
    [median[0].min(median[1]).clamp(*SIDES.start(), USUAL_SIDE); 2]
}

/// The shape that images are brought to.
#[derive(Clone, Copy, serde::Serialize, serde::Deserialize)]
pub struct Target {
    /// The height and width.
    pub size: [i64; 2],
    pub channels: i64,
}

impl Target {
    pub fn shape(self) -> Shape {
        Shape::Image { channels: self.channels, height: self.size[0], width: self.size[1] }
    }

    /// Flat bytes as `[N, H, W, C]`.
    pub fn view(self, bytes: &Tensor) -> Tensor {
        bytes.view([-1, self.size[0], self.size[1], self.channels])
    }

    /// Converts the pixels of one image of this height and width, with 1 to 4 channels.
    pub fn convert(self, pixels: &[u8], size: [i64; 2], resizer: &mut Resizer) -> Result<Vec<u8>> {
        let channels = pixels.len() / (size[0] * size[1]) as usize;
        let opaque = channels.is_multiple_of(2).then(|| on_white(pixels, channels));
        let (pixels, colour) = (opaque.as_deref().unwrap_or(pixels), channels > 2);
        let pixels = match colour {
            _ if size == self.size => pixels.to_vec(),
            true => self.resize::<U8x3>(pixels, size, resizer)?,
            false => self.resize::<U8>(pixels, size, resizer)?,
        };
        Ok(match (colour, self.channels) {
            (true, 1) => pixels.chunks_exact(3).map(luma).collect(),
            (false, 3) => pixels.iter().flat_map(|&grey| [grey; 3]).collect(),
            _ => pixels,
        })
    }

    /// Crops the centre to the target's proportions, and scales it with an antialiased bicubic filter.
    fn resize<P: PixelTrait>(self, pixels: &[u8], [height, width]: [i64; 2], resizer: &mut Resizer) -> Result<Vec<u8>> {
        let source = TypedImageRef::<P>::from_buffer(width.try_into()?, height.try_into()?, pixels)?;
        let mut resized = vec![0; (self.size[0] * self.size[1]) as usize * size_of::<P>()];
        let mut view = TypedImage::<P>::from_buffer(self.size[1] as u32, self.size[0] as u32, &mut resized)?;
        let bicubic = ResizeAlg::Convolution(FilterType::CatmullRom);
        // The untyped call would compile the filter for every pixel type, which takes a minute.
        resizer.resize_typed(
            &source,
            &mut view,
            &ResizeOptions::new().resize_alg(bicubic).fit_into_destination(None),
        )?;
        Ok(resized)
    }

    fn convert_all(self, images: &Tensor) -> Result<Tensor> {
        let (count, size) = (images.size()[0], [images.size()[1], images.size()[2]]);
        let (before, after) = (Shape::of(images).numel(), self.shape().numel());
        let store = if count * after > MOST_IN_MEMORY {
            Store::Disk { name: format!("{} {}", fingerprint([images]), self.shape()), stamp: String::new() }
        } else {
            Store::Memory
        };
        let (bytes, ()) = store.get(|out: &mut dyn Write| {
            for chunk in images.split((CHUNK_BYTES as i64 / before.max(after)).max(1), 0) {
                let converted: Result<Vec<_>> = (bytes_of(&chunk).par_chunks(before as usize))
                    .map_init(Resizer::new, |resizer, pixels| self.convert(pixels, size, resizer))
                    .collect();
                out.write_all(&converted?.concat())?;
            }
            Ok(())
        })?;
        Ok(self.view(&bytes))
    }
}

/// Lays pixels whose last channel is alpha over white.
fn on_white(pixels: &[u8], channels: usize) -> Vec<u8> {
    let mut opaque = Vec::with_capacity(pixels.len());
    for (&alpha, values) in pixels.chunks_exact(channels).filter_map(<[u8]>::split_last) {
        opaque
            .extend(values.iter().map(|&value| 255 - ((u32::from(255 - value) * u32::from(alpha) + 127) / 255) as u8));
    }
    opaque
}

/// The grey of ITU-R BT.601, which Pillow and torchvision use.
fn luma(rgb: &[u8]) -> u8 {
    ((299 * u32::from(rgb[0]) + 587 * u32::from(rgb[1]) + 114 * u32::from(rgb[2]) + 500) / 1000) as u8
}
