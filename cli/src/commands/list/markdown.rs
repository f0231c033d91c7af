//! Topics as reference pages.

use super::topic::{Section, Topic};

/// How every generated page starts.
pub const NOTICE: &str = "<!-- Generated from doc comments by `ganzoo list --reference docs/reference`. -->\n\n";

pub fn index(sections: &[Section], schema_file: &str) -> String {
    let rows = sections.iter().map(|section| {
        let links = section.topics.iter().map(|topic| format!("[{0}]({1}.md#{0})", topic.name, section.page));
        format!("| [{0}]({0}.md) | {1} |\n", section.page, links.collect::<Vec<_>>().join(", "))
    });
    format!(
        "{NOTICE}# Reference\n\n\
         Every plugin and block of a spec. `ganzoo list NAME` prints the same text. A default that a plugin recommends \
         takes the place of an option's own, and `ganzoo check SPEC` shows the outcome.\n\n\
         | page | names |\n|---|---|\n{}\n\
         For completion in an editor that uses the YAML language server, start a spec with:\n\n\
         ```yaml\n# yaml-language-server: $schema=path/to/{schema_file}\n```\n",
        rows.collect::<String>()
    )
}

pub fn page(section: &Section) -> String {
    let title = section.page[..1].to_uppercase() + &section.page[1..];
    format!("{NOTICE}# {title}\n{}", section.topics.iter().map(entry).collect::<String>())
}

fn entry(topic: &Topic) -> String {
    let mut text = format!("\n## {}\n\n{}\n", topic.name, topic.about);
    if !topic.settings.is_empty() {
        text += "\n| option | default | meaning |\n|---|---|---|\n";
    }
    for setting in &topic.settings {
        let default = setting.default.as_ref().map(|default| format!("`{default}`")).unwrap_or_default();
        text += &format!("| `{}` | {default} | {} |\n", setting.key, setting.about.replace('|', "\\|"));
    }
    if let Some(rules) = &topic.rules {
        text += &format!("\nIt recommends, where a spec does not say otherwise:\n\n```yaml\n{rules}\n```\n");
    }
    text
}
