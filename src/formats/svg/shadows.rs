//! Parting drop shadows and glows from the things that cast them.
//!
//! A filtered group is drawn as a picture, and pictures do not bend between keys as lines do. But the commonest filters
//! only put something behind their source. A second copy of the file is therefore read in which those filters leave
//! the source out. The shadow's picture comes from that copy, and the source stays as lines and flat paint.

use usvg::roxmltree::{Document, Node};

use super::pictures::contents;
use super::source::{Edits, SVG_NAMESPACE, svg_name};
use crate::formats::text::escape_xml;

/// Whether the `copy` of a group draws only the shadow that the `original` has behind it.
pub fn is_shadow(copy: &usvg::Group, original: &usvg::Group) -> bool {
    fn has_filters_inside(group: &usvg::Group) -> bool {
        let mut inner = group.children().iter().filter_map(contents);
        inner.any(|inner| !inner.filters().is_empty() || has_filters_inside(inner))
    }
    // usvg keeps a filter's steps to itself, so their descriptions are compared.
    let is_edited = || format!("{:?}", copy.filters()) != format!("{:?}", original.filters());
    copy.filters().len() == 1 && !has_filters_inside(original) && is_edited()
}

fn primitive(name: &str, attributes: &[(&str, Option<&str>)]) -> String {
    let given = attributes.iter().filter_map(|(name, value)| Some(format!(" {name}=\"{}\"", escape_xml((*value)?))));
    format!("<{name} xmlns='{SVG_NAMESPACE}'{}/>", String::from_iter(given))
}

/// The primitives that do what the `last` of a filter does, without laying the source on top. It is `None` for a filter
/// that does not end by doing that.
fn without_source(last: Node) -> Option<String> {
    let own = |name| (name, last.attribute(name));
    let is_first = last.prev_sibling_element().is_none();
    let is_source = |node: Node| node.attribute("in").map_or(is_first, |input| input == "SourceGraphic");
    let is_usual = |name, usual| last.attribute(name).is_none_or(|value| value == usual);
    match svg_name(last)? {
        _ if ["x", "y", "width", "height", "class"].iter().any(|&name| last.has_attribute(name)) => None,
        "feBlend" | "feComposite" if is_source(last) && is_usual("mode", "normal") && is_usual("operator", "over") => {
            Some(primitive("feOffset", &[("in", last.attribute("in2"))]))
        }
        "feMerge" if is_source(last.last_element_child()?) => {
            let inputs = last.children().filter(|node| node.is_element() && node.next_sibling_element().is_some());
            let inputs = inputs.map(|node| primitive("feMergeNode", &[("in", node.attribute("in"))]));
            Some(format!("<feMerge xmlns='{SVG_NAMESPACE}'>{}</feMerge>", String::from_iter(inputs)))
        }
        "feDropShadow" if is_source(last) => {
            let or_usual = |name| (name, last.attribute(name).filter(|value| !value.contains('%')).or(Some("2")));
            let steps = [
                primitive("feGaussianBlur", &[("in", Some("SourceAlpha")), or_usual("stdDeviation")]),
                primitive("feOffset", &[or_usual("dx"), or_usual("dy"), ("result", Some("multiplane-cast"))]),
                primitive("feFlood", &["flood-color", "flood-opacity", "color", "style"].map(own)),
                primitive("feComposite", &[("in2", Some("multiplane-cast")), ("operator", Some("in"))]),
            ];
            Some(steps.concat())
        }
        _ => None,
    }
}

/// Adds the edits that make the copy, and says whether there are any.
pub fn part(xml: &Document, edits: &mut Edits) -> bool {
    let lasts =
        xml.descendants().filter(|node| svg_name(*node) == Some("filter")).filter_map(|node| node.last_element_child());
    let parted = lasts.filter_map(|last| Some((last.range(), without_source(last)?)));
    parted.map(|(range, steps)| edits.replace(range, steps)).count() > 0
}
