//! The colours that tell variants, chains and classes apart.

const COLOURS: [[u8; 3]; 10] = [
    [0x25, 0x63, 0xeb],
    [0xea, 0x58, 0x0c],
    [0x05, 0x96, 0x69],
    [0xc0, 0x26, 0xd3],
    [0xca, 0x8a, 0x04],
    [0x08, 0x91, 0xb2],
    [0xdc, 0x26, 0x26],
    [0x6d, 0x28, 0xd9],
    [0x65, 0xa3, 0x0d],
    [0x78, 0x35, 0x0f],
];

/// How many colours there are before they repeat.
pub const COUNT: usize = COLOURS.len();

pub fn rgb(index: usize) -> [u8; 3] {
    COLOURS[index % COUNT]
}

pub fn css(index: usize) -> String {
    let [red, green, blue] = rgb(index);
    format!("#{red:02x}{green:02x}{blue:02x}")
}
