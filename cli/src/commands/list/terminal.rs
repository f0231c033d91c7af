//! Topics as plain text.

use super::topic::{Section, Topic};

const WIDTH: usize = 116;

/// Each topic's summary, and its options with their defaults.
pub fn overview(section: &Section) -> String {
    let rows = section.topics.iter().flat_map(|topic| {
        let options = topic.settings.iter().filter_map(|setting| match &setting.default {
            Some(default) => Some(format!("{}={}", setting.key, default.replace(", ", ","))),
            None if topic.settings.iter().any(|other| other.key.starts_with(&format!("{}.", setting.key))) => None,
            None => Some(setting.key.clone()),
        });
        [(topic.name.clone(), topic.summary()), (String::new(), options.collect::<Vec<_>>().join(" "))]
    });
    format!("{}\n{}\n", section.page, columns(rows.collect()))
}

/// All that is known of one topic.
pub fn page(section: &Section, topic: &Topic) -> String {
    let mut text = format!("{} {}\n\n", section.kind, topic.name);
    let mut in_code = false;
    for line in topic.about.lines() {
        if line.starts_with("```") {
            in_code = !in_code;
        } else {
            text += &format!("{}{line}\n", if in_code { "    " } else { "" });
        }
    }
    if !topic.settings.is_empty() {
        let rows = topic.settings.iter().map(|setting| {
            let default = setting.default.as_ref().map(|default| format!(": {default}"));
            (format!("{}{}", setting.key, default.unwrap_or_default()), setting.about.clone())
        });
        text += &format!("\nOptions\n{}", columns(rows.collect()));
    }
    if let Some(rules) = &topic.rules {
        text += "\nRecommends, where a spec does not say otherwise\n";
        text.extend(rules.lines().map(|line| format!("  {line}").trim_end().to_owned() + "\n"));
    }
    text + "\n"
}

/// Two columns, with the second wrapped. A row with no text is left out.
fn columns(rows: Vec<(String, String)>) -> String {
    let indent = rows.iter().map(|(label, _)| label.chars().count()).max().unwrap_or(0) + 4;
    let mut lines = Vec::new();
    for (label, text) in rows.iter().filter(|(label, text)| !label.is_empty() || !text.is_empty()) {
        let mut line = format!("{:indent$}", format!("  {label}"));
        for word in text.split(' ') {
            if line.chars().count() + word.chars().count() > WIDTH {
                lines.push(std::mem::replace(&mut line, " ".repeat(indent)));
            }
            line += &format!("{word} ");
        }
        lines.push(line);
    }
    lines.iter().map(|line| format!("{}\n", line.trim_end())).collect()
}
