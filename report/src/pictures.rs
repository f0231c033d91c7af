//! Pictures of samples, as PNG bytes.

use anyhow::{Result, bail, ensure};
use png::{ColorType, Compression, Encoder};

use crate::palette;

/// The white line between the images of a grid.
const GAP: usize = 2;
/// The side of a scatter plot, in pixels.
const SIDE: usize = 360;
/// Real points are wider than fakes, so a covered mode keeps a grey rim and a dropped one is all grey.
const REAL_RADIUS: f64 = 5.5;
const FAKE_RADIUS: f64 = 1.5;
const WHITE_AND_GREY: [[u8; 3]; 2] = [[0xff; 3], [0xc6, 0xcc, 0xd6]];

/// Images in rows.
pub struct Grid {
    /// `[height, width, channels]`.
    pub pixels: Vec<u8>,
    /// The width and the height.
    pub size: [usize; 2],
    colour: ColorType,
}

impl Grid {
    /// Lays `[N, H, W, C]` images out in rows of `columns`.
    pub fn new(pixels: &[u8], shape: [usize; 4], columns: usize) -> Result<Self> {
        let [count, height, width, channels] = shape;
        let colour = match channels {
            1 => ColorType::Grayscale,
            3 => ColorType::Rgb,
            4 => ColorType::Rgba,
            _ => bail!("cannot draw images with {channels} channels"),
        };
        ensure!(!pixels.is_empty(), "there are no images to draw");
        ensure!(pixels.len() == shape.iter().product::<usize>(), "{} bytes are not images of {shape:?}", pixels.len());

        let columns = columns.clamp(1, count);
        let size = [columns * (width + GAP) - GAP, count.div_ceil(columns) * (height + GAP) - GAP];
        let mut canvas = vec![0xff; size[0] * size[1] * channels];
        for (index, row) in pixels.chunks(width * channels).enumerate() {
            let (image, y) = (index / height, index % height);
            let (left, top) = (image % columns * (width + GAP), image / columns * (height + GAP));
            canvas[((top + y) * size[0] + left) * channels..][..row.len()].copy_from_slice(row);
        }
        Ok(Self { pixels: canvas, size, colour })
    }

    /// It as a PNG.
    pub fn png(&self) -> Result<Vec<u8>> {
        encode(&self.pixels, self.size, self.colour, None)
    }
}

/// Draws fakes, coloured by group, over real points in grey. `groups` may be empty.
///
/// The view depends on the real points alone, so the frames of a run line up. Fakes outside it are not drawn.
pub fn scatter(real: &[[f64; 2]], fake: &[[f64; 2]], groups: &[i64]) -> Result<Vec<u8>> {
    ensure!(!real.is_empty(), "there are no real points to draw");
    let view = View::around(real);
    let mut canvas = vec![0; SIDE * SIDE];
    for &point in real {
        draw_dot(&mut canvas, view.pixel(point), REAL_RADIUS, 1);
    }
    for (index, &point) in fake.iter().enumerate() {
        let group = groups.get(index).map_or(0, |group| group.rem_euclid(palette::COUNT as i64));
        draw_dot(&mut canvas, view.pixel(point), FAKE_RADIUS, WHITE_AND_GREY.len() as u8 + group as u8);
    }
    let colours = WHITE_AND_GREY.into_iter().chain((0..palette::COUNT).map(palette::rgb));
    encode(&canvas, [SIDE, SIDE], ColorType::Indexed, Some(colours.flatten().collect()))
}

struct View {
    centre: [f64; 2],
    span: [f64; 2],
}

impl View {
    /// Covers all but the farthest points, with a margin. The axes share a scale unless their units differ widely.
    fn around(points: &[[f64; 2]]) -> Self {
        let ranges = [0, 1].map(|axis| {
            let mut values: Vec<f64> = points.iter().map(|point| point[axis]).collect();
            values.sort_by(f64::total_cmp);
            let outliers = values.len() / 500;
            (values[outliers], values[values.len() - 1 - outliers])
        });
        let mut span = ranges.map(|(low, high)| if high > low { 1.3 * (high - low) } else { 1.0 });
        let widest = span[0].max(span[1]);
        if widest < 3.0 * span[0].min(span[1]) {
            span = [widest; 2];
        }
        Self { centre: ranges.map(|(low, high)| low.midpoint(high)), span }
    }

    fn pixel(&self, point: [f64; 2]) -> [f64; 2] {
        let [x, y] = [0, 1].map(|axis| (point[axis] - self.centre[axis]) / self.span[axis]);
        [(0.5 + x) * SIDE as f64, (0.5 - y) * SIDE as f64]
    }
}

fn draw_dot(canvas: &mut [u8], centre: [f64; 2], radius: f64, colour: u8) {
    if !centre.iter().all(|value| (0.0..SIDE as f64).contains(value)) {
        return;
    }
    let [x, y] = centre.map(|value| value as usize);
    let near = |middle: usize| middle.saturating_sub(radius as usize)..=(middle + radius as usize).min(SIDE - 1);
    for row in near(y) {
        for column in near(x) {
            if ((row.abs_diff(y).pow(2) + column.abs_diff(x).pow(2)) as f64) <= radius * radius {
                canvas[row * SIDE + column] = colour;
            }
        }
    }
}

fn encode(pixels: &[u8], [width, height]: [usize; 2], colour: ColorType, palette: Option<Vec<u8>>) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut encoder = Encoder::new(&mut bytes, width.try_into()?, height.try_into()?);
    encoder.set_color(colour);
    encoder.set_compression(Compression::Balanced);
    if let Some(palette) = palette {
        encoder.set_palette(palette);
        encoder.set_filter(png::Filter::NoFilter);
    }
    let mut writer = encoder.write_header()?;
    writer.write_image_data(pixels)?;
    writer.finish()?;
    Ok(bytes)
}
