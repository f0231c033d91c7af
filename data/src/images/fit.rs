//! The one rule that brings any image to a run's shape.

use std::io::Write;

use fast_image_resize::images::{TypedImage, TypedImageRef};
use fast_image_resize::pixels::{U8, U8x3};
use fast_image_resize::{FilterType, PixelTrait, ResizeAlg, ResizeOptions, Resizer};
use ganzoo_core::data::{Dataset, PixelRule, Shape, bytes_of, fingerprint};
use ganzoo_core::prelude::*;
use ganzoo_core::tch::Kind;
use ganzoo_core::units::numbers;
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{background, range};
use crate::cache::Store;

/// The sides that a set keeps unless it is given a `size`.
const SIDES: std::ops::RangeInclusive<i64> = 8..=256;
/// The side that images get when they have no usable size of their own, unless they are smaller.
const USUAL_SIDE: i64 = 64;
/// Images are converted this many bytes at a time.
pub const CHUNK_BYTES: usize = 8 << 20;
/// Resized arrays beyond this go to the cache.
const MOST_IN_MEMORY: i64 = 256 << 20;

/// A set's range and background are judged from about this many images, and this many values of each.
pub const SURVEYED_IMAGES: usize = 200;
pub const SURVEYED_VALUES: usize = 4096;

/// The side of a square, or the height and the width.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Size {
    Square(#[schemars(range(min = 8, max = 1024))] i64),
    Sides(#[schemars(inner(range(min = 8, max = 1024)))] [i64; 2]),
}

/// What the user has fixed of how images are read.
#[derive(Clone, Copy, Debug, Default)]
pub struct Fit {
    /// The height and width.
    pub size: Option<[i64; 2]>,
    pub channels: Option<i64>,
    pub asked: PixelRule,
    /// The rule of the data that these images are input for.
    pub inherited: PixelRule,
}

impl Fit {
    pub fn square(side: Option<i64>) -> Self {
        Self { size: side.map(|side| [side; 2]), ..Self::default() }
    }

    /// From the options of a spec.
    pub fn asked(size: Option<Size>, range: Option<[f64; 2]>, ground: Option<background::Background>) -> Result<Self> {
        ensure!(range.is_none_or(|[black, white]| black != white), "data.range: its two ends must differ");
        let size = size.map(|size| match size {
            Size::Square(side) => [side; 2],
            Size::Sides(sides) => sides,
        });
        Ok(Self { size, asked: PixelRule { range, background: ground.map(|it| it.rgb()) }, ..Self::default() })
    }

    pub fn like(shape: Option<Shape>, inherited: PixelRule) -> Self {
        match shape {
            Some(Shape::Image { channels, height, width }) => {
                Self { size: Some([height, width]), channels: Some(channels), inherited, ..Self::default() }
            }
            _ => Self::default(),
        }
    }

    /// The range of a set that has these values besides its bytes.
    pub fn range_for(self, values: Vec<f32>) -> Option<[f64; 2]> {
        self.asked.range.or_else(|| range::choose(values, self.inherited.range))
    }

    /// The background of a set whose transparent images vanish so.
    pub fn background_for(self, images: &[[bool; 3]]) -> Option<[u8; 3]> {
        self.asked.background.or(self.inherited.background).or_else(|| background::choose(images))
    }

    /// Brings a data set of `[N, H, W, C]` arrays, of any type and with 1 to 4 channels, to bytes of the shape.
    pub fn apply(self, mut dataset: Dataset) -> Result<Dataset> {
        let own @ Shape::Image { channels, height, width } = dataset.shape() else { return Ok(dataset) };
        let images = &dataset.train.samples;
        let surveyed = images.slice(0, 0, None, (images.size()[0] / SURVEYED_IMAGES as i64).max(1));
        let range = self.range_for(if images.kind() == Kind::Uint8 { Vec::new() } else { some_values(&surveyed) });
        let vanishing = |image: &Tensor| background::vanishes_on(&as_bytes(image, range), channels as usize);
        let transparent: Vec<_> =
            surveyed.unbind(0).iter().filter(|_| channels % 2 == 0).filter_map(vanishing).collect();
        dataset.pixels = PixelRule { range, background: self.background_for(&transparent) };

        let size = self.size.unwrap_or_else(|| usual_size(&[[height, width]]));
        let target =
            Target { size, channels: self.channels.unwrap_or(if channels < 3 { 1 } else { 3 }), rule: dataset.pixels };
        if target.shape() == own && range.is_none() {
            return Ok(dataset);
        }
        for split in std::iter::once(&mut dataset.train).chain(&mut dataset.held_out) {
            split.samples = target.convert_all(&split.samples)?;
        }
        dataset.notes.extend(range.map(range::describe));
        if self.size.is_none() && target.shape() != own {
            dataset.notes.push(format!("{own} became {}; `size` sets another size", target.shape()));
        }
        Ok(dataset)
    }
}

/// Values from all over each of `images`.
fn some_values(images: &Tensor) -> Vec<f32> {
    let each = images
        .unbind(0)
        .into_iter()
        .flat_map(|image| numbers(&image.reshape([-1]).slice(0, 0, None, stride_over(image.numel()) as i64)));
    each.map(|value| value as f32).collect()
}

/// The step between the surveyed ones of `count` values. It shares no factor with the number of channels.
pub fn stride_over(count: usize) -> usize {
    count / SURVEYED_VALUES / 6 * 6 + 1
}

fn as_bytes(images: &Tensor, range: Option<[f64; 2]>) -> Vec<u8> {
    match range {
        Some(range) => numbers(images).into_iter().map(|value| range::to_byte(value as f32, range)).collect(),
        None => bytes_of(&images.to_kind(Kind::Uint8)),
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

/// The shape that images are brought to, and how.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Target {
    /// The height and width.
    pub size: [i64; 2],
    pub channels: i64,
    pub rule: PixelRule,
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
        let ground = self.rule.background.unwrap_or(background::WHITE);
        let ground = if channels == 2 { &[luma(&ground)][..] } else { &ground };
        let opaque = channels.is_multiple_of(2).then(|| background::lay_over(pixels, ground));
        let (pixels, colour) = (opaque.as_deref().unwrap_or(pixels), channels > 2);
        let pixels = match colour {
            _ if size == self.size => pixels.to_vec(),
            true => self.resize::<U8x3>(pixels, size, resizer)?,
            false => self.resize::<U8>(pixels, size, resizer)?,
        };
        Ok(match (colour, self.channels) {
            (true, 1) => pixels.as_chunks::<3>().0.iter().map(|pixel| luma(pixel)).collect(),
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
            Store::Disk { name: format!("{} {self:?}", fingerprint([images])), stamp: String::new() }
        } else {
            Store::Memory
        };
        let (bytes, ()) = store.get(|out: &mut dyn Write| {
            for chunk in images.split((CHUNK_BYTES as i64 / before.max(after)).max(1), 0) {
                let converted: Result<Vec<_>> = (as_bytes(&chunk, self.rule.range).par_chunks(before as usize))
                    .map_init(Resizer::new, |resizer, pixels| self.convert(pixels, size, resizer))
                    .collect();
                out.write_all(&converted?.concat())?;
            }
            Ok(())
        })?;
        Ok(self.view(&bytes))
    }
}

/// The grey of ITU-R BT.601, which Pillow and torchvision use.
fn luma(rgb: &[u8]) -> u8 {
    ((299 * u32::from(rgb[0]) + 587 * u32::from(rgb[1]) + 114 * u32::from(rgb[2]) + 500) / 1000) as u8
}
