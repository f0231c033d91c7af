//! Numbers as spreadsheets write them.

use ganzoo_core::choices;

choices! {
    /// The mark between a number's whole part and its fraction. The other mark may group thousands.
    pub enum Decimal {
        /// As in 1,234.5.
        Point,
        /// As in 1.234,5.
        Comma,
    }
}

impl Decimal {
    /// The finite number in `cell`.
    pub fn parse(self, cell: &str) -> Option<f64> {
        let (mark, grouping) = if self == Decimal::Point { ('.', ',') } else { (',', '.') };
        let plain = (self == Decimal::Point).then(|| cell.parse().ok()).flatten();
        let written = || {
            let cell = cell.replace('−', "-");
            let (whole, fraction) = cell.split_at(cell.find([mark, 'e', 'E']).unwrap_or(cell.len()));
            let (sign, digits) = whole.split_at(usize::from(whole.starts_with(['-', '+'])));
            let groups: Vec<&str> = digits.split([grouping, ' ', '\u{a0}', '\u{202f}', '\'', '’']).collect();
            let in_thousands = (1..=3).contains(&groups[0].len())
                && !groups[0].starts_with('0')
                && groups[1..].iter().all(|group| group.len() == 3);
            let number = format!("{sign}{}{}", groups.concat(), fraction.replacen(mark, ".", 1));
            number.parse().ok().filter(|_| groups.len() == 1 || in_thousands)
        };
        plain.or_else(written).filter(|number: &f64| number.is_finite())
    }
}

/// Whether `cell` is a number with either decimal mark.
pub fn is_number(cell: &str) -> bool {
    Decimal::Point.parse(cell).or_else(|| Decimal::Comma.parse(cell)).is_some()
}

/// Whether `cell` is how some program writes a missing value.
pub fn is_missing(cell: &str) -> bool {
    ["", "na", "n/a", "#n/a", "nan", "null", "?"].iter().any(|word| cell.eq_ignore_ascii_case(word))
}
