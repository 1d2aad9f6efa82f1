//! The report as HTML and as Markdown, from one set of values.

use echobench_core::folder::{Manifest, Section, Verdict};
use echobench_core::{Error, Result};
use minijinja::{Environment, Value, context};

use crate::tables::Tables;

const PAGES: [(&str, &str); 2] =
    [("index.html", include_str!("../templates/index.html")), ("README.md", include_str!("../templates/README.md.in"))];

/// Each page's file name and text.
pub(crate) fn render(
    manifest: &Manifest,
    sections: &[Section],
    tables: &Tables,
) -> Result<Vec<(&'static str, String)>> {
    let section = |section: &Section| {
        let Section { study, title, source, question, method, tables, .. } = section;
        let figure = |figure| context!(path => section.figure_path(figure), caption => figure.caption);
        let figures: Vec<Value> = section.figures.iter().map(figure).collect();
        context!(study, title, source, question, figures, tables, method => method.split("\n\n").collect::<Vec<_>>())
    };
    let values = context!(
        manifest,
        verdicts => Verdict::ALL,
        sections => sections.iter().map(section).collect::<Vec<_>>(),
        ..Value::from_serialize(tables)
    );
    // A template whose name ends in .html escapes every value by itself.
    let mut environment = Environment::new();
    environment.set_trim_blocks(true);
    environment.set_keep_trailing_newline(true);
    environment.add_filter("md", escape_markdown);
    let page = |(name, template): &(&'static str, &str)| {
        let text = environment.render_named_str(name, template, &values).map_err(|cause| Error::file(name, cause))?;
        Ok((*name, text))
    };
    PAGES.iter().map(page).collect()
}

/// Keeps text from becoming markup, or from leaving its table cell.
fn escape_markdown(text: String) -> String {
    let mut escaped = String::new();
    for character in text.chars() {
        if "\\`*_[]<>|&~#$".contains(character) {
            escaped.push('\\');
        }
        escaped.push(if character.is_control() { ' ' } else { character });
    }
    escaped
}
