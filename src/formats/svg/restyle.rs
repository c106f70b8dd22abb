//! Rewriting the styles that usvg would silently drop, and warning about those that cannot be rewritten.
//!
//! usvg also abandons a block at the first declaration that it cannot parse, so such declarations are removed.

use std::path::Path;

use usvg::roxmltree::{Document, Node};

use super::source::{Edits, SVG_NAMESPACE, line_of, svg_name};
use super::variables::Variables;
use super::{css, paint, transform};
use crate::cel::error::{Error, Report, Result};
use crate::cel::limits;
use crate::formats::text::escape_xml;

const PAINTS: [&str; 4] = ["fill", "stroke", "color", "stop-color"];

/// Properties whose keywords and units are not case-sensitive.
const WORDS: [&str; 9] = [
    "display",
    "visibility",
    "overflow",
    "fill-rule",
    "clip-rule",
    "stroke-linecap",
    "stroke-linejoin",
    "stroke-dasharray",
    "text-anchor",
];
/// Properties whose value is one length or one number. These are not case-sensitive either.
const LENGTHS: [&str; 7] = [
    "stroke-width",
    "stroke-dashoffset",
    "stroke-miterlimit",
    "opacity",
    "fill-opacity",
    "stroke-opacity",
    "stop-opacity",
];
const SIZES: [&str; 14] = ["x", "y", "width", "height", "x1", "y1", "x2", "y2", "cx", "cy", "r", "rx", "ry", "offset"];

/// The declaration that stands for `vector-effect: non-scaling-stroke`, which usvg drops. Edges are always smoothed, so
/// the file's own uses of the property are not needed, and are removed.
const UNSCALED: [&str; 2] = ["shape-rendering", "optimizeSpeed"];

fn is_unscaled(effect: &str) -> bool {
    effect.eq_ignore_ascii_case("non-scaling-stroke")
}

/// What to do with a property's value.
enum ValueChange {
    Keep,
    Replace(String),
    Remove,
}

struct Restyler<'a> {
    path: &'a Path,
    variables: Variables,
    warnings: &'a mut Vec<Report>,
    /// The number of selectors so far. usvg will try each of them on every element.
    selectors: usize,
}

/// Returns the edits that make a document's styles readable. `elements` is its size with references expanded.
pub fn restyle(path: &Path, xml: &Document, elements: usize, warnings: &mut Vec<Report>) -> Result<Edits> {
    let mut variables = Variables::default();
    for node in xml.descendants() {
        if let Some(style) = node.attribute("style").filter(|style| style.contains("--")) {
            variables.note(&css::without_comments(style), Some(node));
        }
        for (_, block) in css::rules(&sheet_of(node).unwrap_or_default()) {
            variables.note(block, None);
        }
    }
    let mut restyler = Restyler { path, variables, warnings, selectors: 0 };
    let mut edits = Edits::default();
    for node in xml.descendants() {
        if let Some(sheet) = sheet_of(node) {
            if let Some(sheet) = restyler.sheet(node, &sheet) {
                edits.replace(node.range(), format!("<style xmlns='{SVG_NAMESPACE}'>{}</style>", escape_xml(&sheet)));
            }
            if restyler.selectors.saturating_mul(elements) > limits::SVG_STYLE_MATCHES {
                let cause = format!(
                    "its CSS selectors times its {elements} elements are more than the limit of {}; \
                    save it with presentation attributes or inline styles",
                    limits::SVG_STYLE_MATCHES
                );
                return Err(Error::input_at(path, line_of(node), cause));
            }
        // An animation's `fill` is not a paint.
        } else if svg_name(node).is_some_and(|name| name != "set" && !name.starts_with("animate")) {
            restyler.attributes(node, &mut edits);
        }
    }
    Ok(edits)
}

/// The CSS of a `<style>` element.
fn sheet_of(node: Node) -> Option<String> {
    let is_css = node.tag_name().name() == "style" && node.attribute("type").is_none_or(|kind| kind == "text/css");
    let texts = node.children().filter(Node::is_text).filter_map(|text| text.text());
    is_css.then(|| css::without_comments(&texts.collect::<String>()))
}

/// The start of `text` on one line, for a message.
fn excerpt(text: &str) -> String {
    text.chars().take(60).map(|letter| if letter.is_whitespace() { ' ' } else { letter }).collect()
}

impl Restyler<'_> {
    fn warn(&mut self, node: Node, cause: String) {
        if self.warnings.len() < super::source::MAX_WARNINGS && self.warnings.iter().all(|known| known.cause != cause) {
            self.warnings.push(Report::new(self.path, Some(line_of(node)), cause));
        }
    }

    fn attributes(&mut self, node: Node, edits: &mut Edits) {
        for attribute in node.attributes().filter(|attribute| attribute.namespace().is_none()) {
            let (name, value) = (attribute.name(), attribute.value().trim());
            let mend = if name == "vector-effect" && is_unscaled(value) && !node.has_tag_name("g") {
                edits.replace(attribute.range(), format!("{}='{}'", UNSCALED[0], UNSCALED[1]));
                ValueChange::Keep
            } else if name == UNSCALED[0] {
                ValueChange::Remove
            } else if name == "style" {
                self.block(node, &css::without_comments(attribute.value()))
                    .map_or(ValueChange::Keep, ValueChange::Replace)
            } else if SIZES.contains(&name) && !value.starts_with("var(") {
                ValueChange::Replace(value.to_ascii_lowercase())
            } else if [&PAINTS[..], &WORDS, &LENGTHS, &["clip-path"]].iter().any(|names| names.contains(&name))
                || value.starts_with("var(")
            {
                match self.value(node, name, value) {
                    ValueChange::Keep => ValueChange::Replace(value.into()),
                    mend => mend,
                }
            } else {
                ValueChange::Keep
            };
            match mend {
                ValueChange::Keep => {}
                ValueChange::Replace(value) if value == attribute.value() => {}
                ValueChange::Replace(value) => edits.replace(attribute.range_value(), escape_xml(&value)),
                ValueChange::Remove => edits.remove_attribute(node, name),
            }
        }
    }

    /// Returns the rewritten style sheet, or `None` if it needs no change.
    fn sheet(&mut self, node: Node, sheet: &str) -> Option<String> {
        // Applying this many declarations costs about as much as a few matches.
        const DECLARATIONS_PER_RULE: usize = 32;
        let (mut mended, mut has_changed) = (String::new(), sheet.contains('\u{a0}'));
        for (heading, block) in css::rules(sheet) {
            if heading.starts_with('@') {
                if !["@font-face", "@charset", "@namespace"].iter().any(|name| heading.starts_with(name)) {
                    self.warn(node, format!("the CSS rule \"{}\" is ignored", excerpt(heading)));
                }
                continue;
            }
            let new_block = self.block(node, block);
            let block = new_block.as_deref().unwrap_or(block);
            let (plain, others): (Vec<_>, Vec<_>) =
                css::split(heading, b",").into_iter().partition(|selector| css::is_plain_selector(selector));
            has_changed |= new_block.is_some() || !others.is_empty();
            if block.is_empty() {
                continue;
            }
            for selector in others {
                self.warn(node, format!("the CSS selector \"{}\" is ignored", excerpt(selector)));
            }
            if !plain.is_empty() {
                self.selectors += plain.len() * (1 + css::declarations(block).count() / DECLARATIONS_PER_RULE);
                mended += &format!("{}{{{block}}}", plain.join(","));
            }
        }
        has_changed.then_some(mended)
    }

    /// Returns the rewritten declarations, or `None` if they need no change.
    fn block(&mut self, node: Node, block: &str) -> Option<String> {
        let (mut mended, mut has_changed) = (String::new(), block.starts_with(';') || block.contains('\u{a0}'));
        for declaration in css::declarations(block) {
            let name = declaration.name.to_ascii_lowercase();
            if name == "vector-effect" && is_unscaled(declaration.value) && !node.has_tag_name("g") {
                (mended, has_changed) = (mended + &UNSCALED.join(":") + ";", true);
                continue;
            }
            let is_unused = name.starts_with("--") || name == UNSCALED[0] || declaration.value.is_empty();
            let mend = if is_unused { ValueChange::Remove } else { self.value(node, &name, declaration.value) };
            let value = match &mend {
                ValueChange::Keep => declaration.value,
                ValueChange::Replace(value) => value,
                ValueChange::Remove => "",
            };
            // usvg's CSS parser accepts neither slashes nor nested brackets.
            let is_nested = value.split(')').any(|part| part.matches('(').count() > 1);
            let is_kept = !value.is_empty() && !is_nested && !css::has(value, b"/{");
            has_changed |= !is_kept || name != declaration.name || value != declaration.value;
            if is_kept {
                mended.extend([name.as_str(), ":", value, if declaration.important { " !important;" } else { ";" }]);
            }
        }
        has_changed.then_some(mended)
    }

    fn value(&mut self, node: Node, name: &str, written: &str) -> ValueChange {
        let quoted = || format!("\"{name}: {}\"", excerpt(written));
        let expanded = written.contains("var(").then(|| self.variables.expand(written, node));
        let value = match &expanded {
            None => Some(written),
            Some(expanded) => expanded.as_ref().map(|(value, _)| value.as_str()),
        };
        if let Some(Some((_, true))) = expanded {
            self.warn(node, format!("{} takes the first of its variable's several values", quoted()));
        }
        let is_paint = PAINTS.contains(&name);
        let reworded = match (name, value) {
            (_, Some(value)) if value.starts_with("URL(") => Some(value.replacen("URL(", "url(", 1)),
            (_, Some(value)) if WORDS.contains(&name) => Some(value.to_ascii_lowercase()),
            (_, Some(value)) if LENGTHS.contains(&name) => Some(value.to_ascii_lowercase())
                .filter(|value| value == "inherit" || value.parse::<svgtypes::Length>().is_ok()),
            (_, Some(value)) if is_paint && !paint::is_readable(value) => paint::reword(name, value),
            ("transform", Some(value)) if !transform::is_readable(value) => transform::reword(value),
            ("translate" | "rotate" | "scale", Some(value)) if value != "none" => None,
            ("transform-box", Some(value)) if value != "view-box" => None,
            _ if expanded.is_none() => return ValueChange::Keep,
            _ => value.map(str::to_owned),
        };
        match reworded {
            Some(value) => ValueChange::Replace(value),
            None if is_paint => {
                self.warn(node, format!("{} cannot be read and is taken as black", quoted()));
                ValueChange::Replace("black".into())
            }
            None => {
                self.warn(node, format!("{} cannot be read and is ignored", quoted()));
                ValueChange::Remove
            }
        }
    }
}
