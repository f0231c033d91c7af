//! What a TIFF file can hold beyond one picture of bytes: pages, and signed or floating-point values.

use std::io::Cursor;

use ganzoo_core::prelude::*;
use image::metadata::Orientation;
use tiff::ColorType;
use tiff::decoder::{Decoder, DecodingResult, Limits};
use tiff::tags::{ByteOrder, Tag};

use super::decode::{DEEP, Header, MOST_BYTES, Page, Values, check_size};

/// The bits of `NewSubfileType` that mark a thumbnail or a level of a pyramid, and a mask.
const NOT_A_PAGE: u32 = 0b101;
const UNSIGNED: u16 = 1;
const PLANAR: u16 = 2;

fn open(bytes: &[u8]) -> Result<Decoder<Cursor<&[u8]>>> {
    let mut limits = Limits::default();
    (limits.decoding_buffer_size, limits.intermediate_buffer_size) = (MOST_BYTES as usize, MOST_BYTES as usize);
    Ok(Decoder::new(Cursor::new(bytes))?.with_limits(limits))
}

/// Calls `visit` for each page, with the file's header pointing at it, so that any decoder takes it for the first.
pub fn each_page(mut bytes: Vec<u8>, mut visit: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
    let (mut decoder, mut offsets) = (open(&bytes)?, Vec::new());
    loop {
        let is_page = decoder.find_tag_unsigned::<u32>(Tag::NewSubfileType)?.unwrap_or(0) & NOT_A_PAGE == 0;
        offsets.extend(decoder.ifd_pointer().filter(|_| is_page || offsets.is_empty()).map(|pointer| pointer.0));
        if !decoder.more_images() {
            break;
        }
        decoder.next_image()?;
    }
    let is_little_endian = decoder.byte_order() == ByteOrder::LittleEndian;
    // A BigTIFF file has the version 43, and offsets of 8 bytes.
    let width = if bytes[2..4].contains(&43) { 8 } else { 4 };
    for offset in offsets {
        let field = &mut bytes[width..2 * width];
        field.copy_from_slice(&offset.to_le_bytes()[..width]);
        if !is_little_endian {
            field.reverse();
        }
        visit(&bytes)?;
    }
    Ok(())
}

/// The header of the first page, and its channels, if it is grey or RGB and its values are not bytes.
pub fn deep_header(bytes: &[u8]) -> Result<Option<(Header, usize)>> {
    let mut decoder = open(bytes)?;
    let format = decoder.find_tag_unsigned_vec::<u16>(Tag::SampleFormat)?.and_then(|each| each.first().copied());
    let (channels, bits) = match decoder.colortype() {
        Ok(ColorType::Gray(bits)) => (1, bits),
        Ok(ColorType::RGB(bits)) => (3, bits),
        _ => return Ok(None),
    };
    if bits < 8 || bits == 8 && format.is_none_or(|format| format == UNSIGNED) {
        return Ok(None);
    }
    let (width, height) = decoder.dimensions()?;
    check_size(width, height)?;
    let orientation = decoder.find_tag_unsigned(Tag::Orientation)?.and_then(Orientation::from_exif);
    let orientation = orientation.unwrap_or(Orientation::NoTransforms);
    Ok(Some((
        Header { stored_size: [height, width], colour: channels == 3, has_alpha: false, encoding: DEEP, orientation },
        channels,
    )))
}

/// The first page, whose [`deep_header`] is given.
pub fn deep_page(bytes: &[u8], header: Header, channels: usize) -> Result<Page> {
    let (mut decoder, mut numbers) = (open(bytes)?, DecodingResult::U8(Vec::new()));
    decoder.read_image_to_buffer(&mut numbers)?;
    macro_rules! floats {
        ($($kind:ident),*) => {
            match numbers {
                DecodingResult::F32(values) => values,
                DecodingResult::F16(values) => values.into_iter().map(f32::from).collect(),
                $(DecodingResult::$kind(values) => values.into_iter().map(|value| value as f32).collect()),*
            }
        };
    }
    let mut values: Vec<f32> = floats!(U8, U16, U32, U64, I8, I16, I32, I64, F64);
    let pixels = header.stored_size.map(|side| side as usize).iter().product::<usize>();
    ensure!(values.len() == pixels * channels, "its values are packed in a way that is not read; save it with 16 bits");
    if decoder.find_tag_unsigned(Tag::PlanarConfiguration)? == Some(PLANAR) {
        values = (0..values.len()).map(|at| values[at % channels * pixels + at / channels]).collect();
    }
    Ok(Page { header, channels, values: Values::Deep(values) })
}
