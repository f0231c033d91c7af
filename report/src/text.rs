//! Keeps users' text as text in the formats that we write.

/// Makes a CSV cell that a spreadsheet shows as text, by putting `'` before one that it would run as a formula.
/// Plain numbers are left alone. Quoting is the CSV writer's job.
pub fn csv_text(text: &str) -> String {
    let is_formula = text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@']);
    let is_number = text.parse::<f64>().is_ok_and(f64::is_finite);
    if is_formula && !is_number { format!("'{text}") } else { text.to_owned() }
}
