//! Checking the XML for what would overwhelm usvg, and for what it would silently drop.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use usvg::roxmltree::{Document, Node, NodeId};

use super::fonts::points_a_letter;
use super::layers::is_frame_player;
use super::source::{line_of, svg_name};
use crate::cel::error::{Error, Report, Result};
use crate::cel::limits;

/// Text with fewer letters than this is laid out in well under a second, so its points are not estimated first.
const MANY_LETTERS: usize = 50_000;

/// How much an element draws, once its references are expanded.
#[derive(Clone, Copy, Default)]
struct ExpandedSize {
    elements: usize,
    points: usize,
    letters: usize,
    depth: usize,
}

struct XmlCheck<'a, 'input> {
    path: &'a Path,
    by_id: HashMap<&'a str, Node<'a, 'input>>,
    /// The size of each element visited. It is `None` while the element is being measured, which reveals a cycle.
    measured: HashMap<NodeId, Option<ExpandedSize>>,
    warnings: Vec<Report>,
    warned: HashSet<String>,
}

/// Refuses a document that is past the limits. Otherwise it returns a warning for each kind of thing that will not be
/// drawn, and the number of elements with references expanded.
pub fn survey(path: &Path, xml: &Document) -> Result<(Vec<Report>, usize)> {
    let by_id = xml.descendants().filter_map(|node| Some((node.attribute("id")?, node))).rev().collect();
    let mut survey = XmlCheck { path, by_id, measured: HashMap::new(), warnings: Vec::new(), warned: HashSet::new() };
    let expanded = survey.measure(xml.root_element(), 0)?;
    // Laying out all the text would take seconds, so estimate. The 0.8 allows for fonts simpler than the sample's.
    if expanded.letters > MANY_LETTERS
        && 0.8 * points_a_letter(xml) * expanded.letters as f64 > limits::DRAWING_POINTS as f64
    {
        let cause = format!("with its text, the drawing has more than the limit of {} points", limits::DRAWING_POINTS);
        return Err(Error::input(path, cause));
    }
    Ok((survey.warnings, expanded.elements))
}

/// A presentation property set on the element itself.
fn property<'a>(node: Node<'a, '_>, name: &str) -> Option<&'a str> {
    let style = node.attribute("style").filter(|style| style.contains(name)).unwrap_or_default();
    let styled = super::css::declarations(style).filter(|own| own.name == name).last().map(|own| own.value);
    styled.or(node.attribute(name)).map(str::trim)
}

/// Whether an image is in another file.
fn is_linked(node: Node) -> bool {
    let link = node.attributes().find(|attribute| attribute.name() == "href").map(|link| link.value().trim());
    link.is_some_and(|link| !link.starts_with('#') && !link.starts_with("data:"))
}

impl<'a, 'input> XmlCheck<'a, 'input> {
    fn warn(&mut self, node: Node, cause: String) {
        let is_hidden = || node.ancestors().any(|node| property(node, "display") == Some("none"));
        if self.warnings.len() < super::source::MAX_WARNINGS && !self.warned.contains(&cause) && !is_hidden() {
            self.warnings.push(Report::new(self.path, Some(line_of(node)), &cause));
            self.warned.insert(cause);
        }
    }

    fn refuse(&self, node: Node, cause: impl std::fmt::Display) -> Error {
        Error::input_at(self.path, line_of(node), cause)
    }

    fn measure(&mut self, node: Node<'a, 'input>, depth: usize) -> Result<ExpandedSize> {
        let too_deep =
            format_args!("elements and their references nest deeper than the limit of {}", limits::SVG_NESTING);
        match self.measured.get(&node.id()) {
            Some(Some(expanded)) => return Ok(*expanded),
            Some(None) => {
                return Err(self.refuse(node, format_args!("<{}> is used inside itself", node.tag_name().name())));
            }
            None if depth > limits::SVG_NESTING => return Err(self.refuse(node, too_deep)),
            None => {}
        }
        let Some(name) = svg_name(node) else { return Ok(ExpandedSize::default()) };
        self.measured.insert(node.id(), None);
        self.note_undrawn(node, name);
        let letters = if name == "text" { self.count_letters(node) } else { 0 };
        if letters > limits::SVG_TEXT_LETTERS {
            return Err(self.refuse(
                node,
                format_args!(
                    "this <text> has more than the limit of {} letters; split it up",
                    limits::SVG_TEXT_LETTERS
                ),
            ));
        }
        let points = self.count_points(node, name)?;
        let mut expanded = ExpandedSize { elements: 1, points, letters, depth: 0 };
        let children = node.children().filter(Node::is_element).map(|child| (child, 1));
        for (part, copies) in children.chain(self.references(node, name, points)) {
            let part = self.measure(part, depth + 1)?;
            expanded.elements += part.elements * copies;
            expanded.points += part.points * copies;
            expanded.letters = expanded.letters.saturating_add(part.letters.saturating_mul(copies));
            expanded.depth = expanded.depth.max(part.depth + 1);
            if expanded.elements > limits::SVG_ELEMENTS {
                return Err(self.refuse(
                    node,
                    format_args!("<use> and markers expand past the limit of {} elements", limits::SVG_ELEMENTS),
                ));
            }
        }
        if expanded.points > limits::DRAWING_POINTS {
            return Err(self.refuse(
                node,
                format_args!("the drawing has more than the limit of {} points", limits::DRAWING_POINTS),
            ));
        }
        if expanded.depth > limits::SVG_NESTING {
            return Err(self.refuse(node, too_deep));
        }
        self.measured.insert(node.id(), Some(expanded));
        Ok(expanded)
    }

    /// The elements that `node` draws copies of, and how many copies.
    fn references(&mut self, node: Node<'a, 'input>, name: &str, points: usize) -> Vec<(Node<'a, 'input>, usize)> {
        if name == "use" {
            let link =
                node.attributes().find(|attribute| attribute.name() == "href").map_or("", |link| link.value().trim());
            let target = link.strip_prefix('#').and_then(|id| self.by_id.get(id)).copied();
            if target.is_none() || link.contains(' ') {
                self.warn(node, format!("<use> of \"{link}\" is left out: that is not an id in this file"));
            }
            return target.map(|target| (target, 1)).into_iter().collect();
        }
        let marker = |(name, copies)| {
            let id = property(node, name)?.strip_prefix("url(")?.trim_matches(['#', ')', '"', '\'']);
            Some((*self.by_id.get(id)?, copies))
        };
        [("marker", points), ("marker-mid", points), ("marker-start", 1), ("marker-end", 1)]
            .into_iter()
            .filter_map(marker)
            .collect()
    }

    /// Counts the letters of a `<text>`, including those that `<tref>` brings in. It stops just past the limit.
    fn count_letters(&self, text: Node<'a, 'input>) -> usize {
        let quoted = text.descendants().filter(|node| node.has_tag_name("tref")).filter_map(|node| {
            let link = node.attributes().find(|attribute| attribute.name() == "href")?;
            self.by_id.get(link.value().trim().strip_prefix('#')?).copied()
        });
        let nodes = std::iter::once(text).chain(quoted).flat_map(|node| node.descendants());
        let runs = nodes.filter(Node::is_text).filter_map(|node| node.text());
        runs.flat_map(str::chars).take(limits::SVG_TEXT_LETTERS + 1).count()
    }

    fn note_undrawn(&mut self, node: Node, name: &str) {
        let cause = match name {
            "image" | "feImage" if is_linked(node) => {
                "a linked image is left out: embed it in the SVG, or put it on a plane of its own"
            }
            "foreignObject" if !node.parent().is_some_and(|parent| parent.has_tag_name("switch")) => {
                "<foreignObject> is left out"
            }
            "flowRoot"
                if node
                    .descendants()
                    .any(|node| node.is_text() && node.text().is_some_and(|text| !text.trim().is_empty())) =>
            {
                "<flowRoot> (flowed text) is left out: convert it to plain text"
            }
            "animate" | "animateMotion" | "animateTransform" | "set" if !node.parent().is_some_and(is_frame_player) => {
                "the file's own animation (SMIL: <animate>, <set>) is not played; save each frame as an SVG or a PNG"
            }
            "script" => "<script> is ignored",
            "meshgradient" | "meshGradient" => "a mesh gradient is left out",
            _ => "",
        };
        if !cause.is_empty() {
            self.warn(node, cause.into());
        }
        self.note_unread_sizes(node, name);
        self.note_misspellings(node, name);
        if node
            .attribute("transform")
            .is_some_and(|text| text.trim() != "none" && text.parse::<svgtypes::Transform>().is_err())
        {
            self.warn(node, format!("the transform of this <{name}> cannot be read and is ignored"));
        }
    }

    /// Warns of names that are in the wrong case, and of clip paths that do not exist.
    fn note_misspellings(&mut self, node: Node, name: &str) {
        const MIXED: [&str; 7] = [
            "viewBox",
            "clipPath",
            "linearGradient",
            "radialGradient",
            "gradientUnits",
            "gradientTransform",
            "preserveAspectRatio",
        ];
        const PLAIN: [&str; 22] = [
            "g",
            "path",
            "rect",
            "circle",
            "ellipse",
            "line",
            "polyline",
            "polygon",
            "text",
            "use",
            "d",
            "points",
            "x",
            "y",
            "cx",
            "cy",
            "r",
            "width",
            "height",
            "fill",
            "stroke",
            "transform",
        ];
        let attributes =
            node.attributes().filter(|attribute| attribute.namespace().is_none()).map(|attribute| attribute.name());
        for written in attributes.chain([name]) {
            if let Some(right) =
                MIXED.iter().chain(&PLAIN).find(|right| right.eq_ignore_ascii_case(written) && **right != written)
            {
                self.warn(node, format!("\"{written}\" is ignored; did you mean \"{right}\"?"));
            }
        }
        let clip = property(node, "clip-path").and_then(|clip| clip.strip_prefix("url("));
        let id = clip.map(|clip| clip.trim_matches(['#', ')', '"', '\'', ' ']));
        if let Some(id) = id.filter(|id| id.contains(' ') || !self.by_id.contains_key(id)) {
            self.warn(node, format!("the clip \"{id}\" is left out: that is not an id in this file"));
        }
    }

    /// Warns of sizes that usvg will ignore. It takes them only from attributes, and only in the older units.
    fn note_unread_sizes(&mut self, node: Node, name: &str) {
        let sizes: &[&str] = match name {
            "svg"
                if node.attribute("viewBox").is_none()
                    && node.has_attribute("width")
                    && node.has_attribute("height") =>
            {
                &["width", "height"]
            }
            "rect" => &["x", "y", "width", "height", "rx", "ry"],
            "circle" => &["cx", "cy", "r"],
            "ellipse" => &["cx", "cy", "rx", "ry"],
            "line" => &["x1", "y1", "x2", "y2"],
            _ => &[],
        };
        for &size in sizes {
            let cause = match (node.attribute(size), property(node, size)) {
                (None, Some(_)) => {
                    format!("\"{size}\" of this <{name}> is ignored: it must be an attribute, not a style")
                }
                (Some(text), _)
                    if text != "auto" && text.trim().to_ascii_lowercase().parse::<svgtypes::Length>().is_err() =>
                {
                    format!("{size}=\"{text}\" of this <{name}> cannot be read and is ignored")
                }
                _ => continue,
            };
            self.warn(node, cause);
        }
    }

    /// Counts the points in the element's own geometry.
    ///
    /// Viewers draw a damaged path up to the damage, so that is a warning. A number that is not
    /// finite means that whatever wrote the file failed, so that is an error.
    fn count_points(&mut self, node: Node, name: &str) -> Result<usize> {
        const GEOMETRY: [&str; 16] = [
            "d",
            "points",
            "transform",
            "x",
            "y",
            "x1",
            "y1",
            "x2",
            "y2",
            "cx",
            "cy",
            "r",
            "rx",
            "ry",
            "width",
            "height",
        ];
        for attribute in node
            .attributes()
            .filter(|attribute| attribute.namespace().is_none() && GEOMETRY.contains(&attribute.name()))
        {
            let value = attribute.value();
            if ["NaN", "nan", "Inf", "inf"].iter().any(|word| value.contains(word)) {
                return Err(
                    self.refuse(node, format_args!("\"{}\" of this <{name}> holds NaN or infinity", attribute.name()))
                );
            }
        }
        let within_limit = limits::DRAWING_POINTS + 1;
        let mut largest = 0.0_f64;
        let points = match name {
            "path" => {
                let mut points = 0;
                for segment in
                    svgtypes::SimplifyingPathParser::from(node.attribute("d").unwrap_or_default()).take(within_limit)
                {
                    use svgtypes::SimplePathSegment::{ClosePath, CurveTo, LineTo, MoveTo, Quadratic};
                    match segment {
                        Ok(MoveTo { x, y } | LineTo { x, y } | CurveTo { x, y, .. } | Quadratic { x, y, .. }) => {
                            largest = largest.max(x.abs()).max(y.abs())
                        }
                        Ok(ClosePath) => {}
                        Err(error) => {
                            self.warn(node, format!("a path is drawn only up to a fault in its data: {error}"));
                            break;
                        }
                    }
                    points += 1;
                }
                points
            }
            "polyline" | "polygon" => {
                let mut numbers = 0;
                for number in svgtypes::NumberListParser::from(node.attribute("points").unwrap_or_default().trim())
                    .take(2 * within_limit)
                {
                    let Ok(number) = number else {
                        self.warn(node, format!("a <{name}> is drawn only up to a fault in its points"));
                        break;
                    };
                    largest = largest.max(number.abs());
                    numbers += 1;
                }
                numbers / 2
            }
            // A letter's outline has about twenty points.
            "text" | "tspan" | "textPath" => {
                20 * node.children().filter(Node::is_text).filter_map(|text| text.text()).map(str::len).sum::<usize>()
            }
            "rect" | "circle" | "ellipse" => 5,
            "line" => 2,
            _ => 0,
        };
        if largest > limits::MAGNITUDE {
            return Err(self.refuse(
                node,
                format_args!("a coordinate of this <{name}> is past the limit of {:e}", limits::MAGNITUDE),
            ));
        }
        Ok(points)
    }
}
