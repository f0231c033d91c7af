//! Reading one image file.

use std::fs;
use std::io::Cursor;
use std::path::Path;

use ganzoo_core::prelude::*;
use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, Limits};

/// The endings of the formats that are read. A file's content decides which it is.
pub const ENDINGS: &[&str] =
    &["jpg", "jpeg", "jpe", "jfif", "png", "webp", "bmp", "gif", "tif", "tiff", "ppm", "pgm", "pbm", "pnm"];

const MOST_PIXELS: u64 = 128_000_000;
const MOST_BYTES: u64 = 1 << 30;

/// A file's ending, in lower case.
pub fn ending(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// What a file says of its image.
pub struct Header {
    /// The height and width, once it is upright.
    pub size: [i64; 2],
    pub colour: bool,
    /// How its pixels are stored, in words.
    pub encoding: &'static str,
    pub orientation: Orientation,
}

/// Reads only as much as tells the size and the colours.
pub fn header(path: &Path) -> Result<Header> {
    Ok(start(&content(path)?)?.1)
}

/// The upright image.
pub fn decode(path: &Path) -> Result<(DynamicImage, Header)> {
    let bytes = content(path)?;
    let (decoder, header) = start(&bytes)?;
    let mut image = DynamicImage::from_decoder(decoder)?;
    image.apply_orientation(header.orientation);
    Ok((image, header))
}

fn content(path: &Path) -> Result<Vec<u8>> {
    let length = fs::metadata(path)?.len();
    ensure!(length > 0, "the file is empty");
    ensure!(length <= MOST_BYTES, "the file is over the limit of {} GiB", MOST_BYTES >> 30);
    Ok(fs::read(path)?)
}

fn start(bytes: &[u8]) -> Result<(impl ImageDecoder, Header)> {
    const PNG_COLOUR_TYPE: usize = 25;
    const PNG_PALETTE: u8 = 3;
    let format = image::guess_format(bytes).ok().context("it is not an image of a known format")?;
    ensure!(format != ImageFormat::Jpeg || jpeg_is_whole(bytes), "the file is cut short");
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    let mut limits = Limits::default();
    limits.max_alloc = Some(MOST_BYTES);
    reader.limits(limits);
    let mut decoder = reader.into_decoder()?;

    let (width, height) = decoder.dimensions();
    ensure!(
        (1..=MOST_PIXELS).contains(&(u64::from(width) * u64::from(height))),
        "it has {width} × {height} pixels, and the limit is {} million",
        MOST_PIXELS / 1_000_000
    );
    let orientation = decoder.orientation().unwrap_or(Orientation::NoTransforms);
    use Orientation::{Rotate90, Rotate90FlipH, Rotate270, Rotate270FlipH};
    let sideways = matches!(orientation, Rotate90 | Rotate270 | Rotate90FlipH | Rotate270FlipH);
    let kind = decoder.color_type();
    let encoding = match (kind.has_color(), kind.has_alpha()) {
        _ if format == ImageFormat::Gif => "palette",
        _ if format == ImageFormat::Png && bytes.get(PNG_COLOUR_TYPE) == Some(&PNG_PALETTE) => "palette",
        _ if kind.bytes_per_pixel() > kind.channel_count() => "16-bit or float",
        (false, false) => "grey",
        (false, true) => "grey with alpha",
        (true, false) => "RGB",
        (true, true) => "RGBA",
    };
    let size = if sideways { [width, height] } else { [height, width] }.map(i64::from);
    Ok((decoder, Header { size, colour: kind.has_color(), encoding, orientation }))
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
