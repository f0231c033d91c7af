//! Reading one image file.

use std::io::Cursor;
use std::path::Path;

use ganzoo_core::prelude::*;
use image::metadata::Orientation;
use image::{DynamicImage, ImageBuffer, ImageDecoder, ImageFormat, ImageReader, Limits};

use super::{range, tiff};

/// The endings of the formats that are read. A file's content decides which it is.
pub const ENDINGS: &[&str] =
    &["jpg", "jpeg", "jpe", "jfif", "png", "webp", "bmp", "gif", "tif", "tiff", "ppm", "pgm", "pbm", "pnm"];

const MOST_PIXELS: u64 = 128_000_000;
pub const MOST_BYTES: u64 = 1 << 30;
/// The encoding of values that are not bytes.
pub const DEEP: &str = "16-bit, signed or float";

/// A file's ending, in lower case.
pub fn ending(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// What a file says of its image.
#[derive(Clone, Copy)]
pub struct Header {
    /// The height and width, before it is turned.
    pub stored_size: [u32; 2],
    pub colour: bool,
    pub has_alpha: bool,
    /// How its pixels are stored, in words.
    pub encoding: &'static str,
    pub orientation: Orientation,
}

impl Header {
    /// The height and width, once it is upright.
    pub fn size(&self) -> [i64; 2] {
        use Orientation::{Rotate90, Rotate90FlipH, Rotate270, Rotate270FlipH};
        let [height, width] = self.stored_size.map(i64::from);
        let sideways = matches!(self.orientation, Rotate90 | Rotate270 | Rotate90FlipH | Rotate270FlipH);
        if sideways { [width, height] } else { [height, width] }
    }
}

/// One image of a file.
pub struct Page {
    pub header: Header,
    /// With an even number, the last is alpha.
    pub channels: usize,
    pub values: Values,
}

pub enum Values {
    Bytes(Vec<u8>),
    /// As the file has them, but for alpha, which is from 0 to 255.
    Deep(Vec<f32>),
}

impl Page {
    /// The upright pixels as bytes. Values that are bytes already are changed only by a range that the user `asked` for.
    pub fn into_bytes(self, range: [f64; 2], asked: bool) -> Vec<u8> {
        let channels = self.channels;
        let scaled = |(at, value): (usize, f32)| match channels.is_multiple_of(2) && at % channels == channels - 1 {
            true => value.round() as u8,
            false => range::to_byte(value, range),
        };
        let bytes = match self.values {
            Values::Bytes(bytes) if !asked => bytes,
            Values::Bytes(bytes) => bytes.into_iter().map(f32::from).enumerate().map(scaled).collect(),
            Values::Deep(values) => values.into_iter().enumerate().map(scaled).collect(),
        };
        let [height, width] = self.header.stored_size;
        let image = match channels {
            1 => ImageBuffer::from_raw(width, height, bytes).map(DynamicImage::ImageLuma8),
            2 => ImageBuffer::from_raw(width, height, bytes).map(DynamicImage::ImageLumaA8),
            3 => ImageBuffer::from_raw(width, height, bytes).map(DynamicImage::ImageRgb8),
            _ => ImageBuffer::from_raw(width, height, bytes).map(DynamicImage::ImageRgba8),
        };
        let mut image = image.expect("a page has a value for each channel of each pixel");
        image.apply_orientation(self.header.orientation);
        image.into_bytes()
    }
}

/// Reads only as much as tells the size and the colours of the first page.
pub fn header(bytes: &[u8]) -> Result<Header> {
    deep_tiff_header(bytes)?.map_or_else(|| Ok(start(bytes)?.1), |(header, _)| Ok(header))
}

/// Calls `visit` with each image of a file. Only TIFF files have several: an animation gives its first frame.
pub fn each_page(bytes: Vec<u8>, mut visit: impl FnMut(Page) -> Result<()>) -> Result<()> {
    if is_tiff(&bytes) { tiff::each_page(bytes, |bytes| visit(first_page(bytes)?)) } else { visit(first_page(&bytes)?) }
}

pub fn first_page(bytes: &[u8]) -> Result<Page> {
    if let Some((header, channels)) = deep_tiff_header(bytes)? {
        return tiff::deep_page(bytes, header, channels);
    }
    let (decoder, header) = start(bytes)?;
    let image = DynamicImage::from_decoder(decoder)?;
    let channels = usize::from(image.color().channel_count());
    let deep = |mut values: Vec<f32>, opaque: f32| {
        values
            .chunks_exact_mut(channels)
            .filter(|_| header.has_alpha)
            .for_each(|pixel| pixel[channels - 1] *= 255.0 / opaque);
        Values::Deep(values)
    };
    let values = match (image.as_flat_samples_u16(), image.as_flat_samples_f32()) {
        (Some(flat), _) => deep(flat.samples.iter().copied().map(f32::from).collect(), u16::MAX.into()),
        (_, Some(flat)) => deep(flat.samples.to_vec(), 1.0),
        _ => Values::Bytes(image.into_bytes()),
    };
    Ok(Page { header, channels, values })
}

fn is_tiff(bytes: &[u8]) -> bool {
    [b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"].iter().any(|magic| bytes.starts_with(*magic))
}

fn deep_tiff_header(bytes: &[u8]) -> Result<Option<(Header, usize)>> {
    if is_tiff(bytes) { tiff::deep_header(bytes) } else { Ok(None) }
}

pub fn check_size(width: u32, height: u32) -> Result<()> {
    ensure!(
        (1..=MOST_PIXELS).contains(&(u64::from(width) * u64::from(height))),
        "it has {width} × {height} pixels, and the limit is {} million",
        MOST_PIXELS / 1_000_000
    );
    Ok(())
}

fn start(bytes: &[u8]) -> Result<(impl ImageDecoder, Header)> {
    const PNG_COLOUR_TYPE: usize = 25;
    const PNG_PALETTE: u8 = 3;
    ensure!(!bytes.is_empty(), "the file is empty");
    let format = image::guess_format(bytes).ok().or(is_tiff(bytes).then_some(ImageFormat::Tiff));
    let format = format.context("it is not an image of a known format")?;
    ensure!(format != ImageFormat::Jpeg || jpeg_is_whole(bytes), "the file is cut short");
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    let mut limits = Limits::default();
    limits.max_alloc = Some(MOST_BYTES);
    reader.limits(limits);
    let mut decoder = reader.into_decoder()?;

    let (width, height) = decoder.dimensions();
    check_size(width, height)?;
    let orientation = decoder.orientation().unwrap_or(Orientation::NoTransforms);
    let kind = decoder.color_type();
    let encoding = match (kind.has_color(), kind.has_alpha()) {
        _ if format == ImageFormat::Gif => "palette",
        _ if format == ImageFormat::Png && bytes.get(PNG_COLOUR_TYPE) == Some(&PNG_PALETTE) => "palette",
        _ if kind.bytes_per_pixel() > kind.channel_count() => DEEP,
        (false, false) => "grey",
        (false, true) => "grey with alpha",
        (true, false) => "RGB",
        (true, true) => "RGBA",
    };
    Ok((
        decoder,
        Header {
            stored_size: [height, width],
            colour: kind.has_color(),
            has_alpha: kind.has_alpha(),
            encoding,
            orientation,
        },
    ))
}

/// Whether the end marker follows the scan. The decoder would fill a missing part with grey, in silence.
fn jpeg_is_whole(mut bytes: &[u8]) -> bool {
    const START_OF_SCAN: u8 = 0xda;
    const END_OF_IMAGE: [u8; 2] = [0xff, 0xd9];
    loop {
        bytes = match bytes {
            [0xff, START_OF_SCAN, scan @ ..] => return scan.windows(2).rev().any(|pair| pair == END_OF_IMAGE),
            // Segments are stepped over, since one may hold a thumbnail with an end marker of its own.
            [0xff, 0xc0..=0xcf | 0xdb..=0xfe, high, low, ..] => {
                bytes.get(2 + usize::from(u16::from_be_bytes([*high, *low]))..).unwrap_or_default()
            }
            [_, rest @ ..] => rest,
            [] => return false,
        };
    }
}
