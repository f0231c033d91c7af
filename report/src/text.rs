//! Keeps users' text as text in the formats that we write.

/// Makes a CSV cell that a spreadsheet shows as text, by putting `'` before one that it would run as a formula.
/// Plain numbers are left alone. Quoting is the CSV writer's job.
pub fn csv_text(text: &str) -> String {
    let is_formula = text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@']);
    let is_number = text.parse::<f64>().is_ok_and(f64::is_finite);
    if is_formula && !is_number { format!("'{text}") } else { text.to_owned() }
}

/// A CSV file of these rows, in which text stays text.
pub fn csv(rows: impl IntoIterator<Item = Vec<String>>) -> anyhow::Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    for row in rows {
        writer.write_record(row.iter().map(|cell| csv_text(cell)))?;
    }
    Ok(writer.into_inner()?)
}

/// A number with all its digits, or nothing.
pub fn exact(value: Option<f64>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

pub fn markdown(text: &str) -> String {
    let escape = |c: char| if "\\`*_[]<>|&~$#".contains(c) { format!("\\{c}") } else { c.to_string() };
    text.chars().map(escape).collect()
}

pub fn latex(text: &str) -> String {
    let escape = |c| match c {
        '&' | '%' | '$' | '#' | '_' | '{' | '}' => format!("\\{c}"),
        '\\' => r"\textbackslash{}".into(),
        '~' => r"\textasciitilde{}".into(),
        '^' => r"\textasciicircum{}".into(),
        '<' => r"\textless{}".into(),
        '>' => r"\textgreater{}".into(),
        '|' => r"\textbar{}".into(),
        '[' | ']' | '*' => format!("{{{c}}}"),
        '−' => "$-$".into(),
        '±' => r"$\pm$".into(),
        '×' => r"$\times$".into(),
        '↑' => r"$\uparrow$".into(),
        '↓' => r"$\downarrow$".into(),
        _ => c.to_string(),
    };
    text.chars().map(escape).collect()
}

/// A spec's or a protocol's value, without JSON's quotes.
pub fn plain(value: &serde_json::Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

/// `value` to the last place of the first three significant digits of `scale`.
pub fn number(value: f64, scale: f64) -> String {
    let magnitude = if scale == 0.0 { 0 } else { scale.abs().log10().floor() as i32 };
    let sign = if value < 0.0 { "−" } else { "" };
    if (-4..6).contains(&magnitude) {
        format!("{sign}{:.*}", (2 - magnitude).max(0) as usize, value.abs())
    } else {
        format!("{sign}{:.2e}", value.abs())
    }
}

pub fn duration(seconds: f64) -> String {
    match seconds {
        ..100.0 => format!("{seconds:.1} s"),
        ..6000.0 => format!("{:.1} min", seconds / 60.0),
        _ => format!("{:.1} h", seconds / 3600.0),
    }
}

/// `12,000`.
pub fn grouped(count: u64) -> String {
    if count < 1000 { count.to_string() } else { format!("{},{:03}", grouped(count / 1000), count % 1000) }
}

/// `1 seed`, `5 seeds`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count as u64), if count == 1 { "" } else { "s" })
}

/// `a, b and c`, with only the first three of a long list.
pub fn listed(names: &[&str]) -> String {
    match names {
        [a, b, c, _, _, ..] => format!("{a}, {b}, {c} and {} others", names.len() - 3),
        [rest @ .., last] if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => names.concat(),
    }
}
