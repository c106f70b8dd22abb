//! Finding an SVG's layers, and marking them so that they can be found again in usvg's tree.

use std::collections::HashSet;

use usvg::roxmltree::{Document, Node};

use super::source::{Edits, svg_name};

pub const INKSCAPE: &str = "http://www.inkscape.org/namespaces/inkscape";

/// An SVG layer or named group, which a key can choose to show.
#[derive(Debug)]
pub struct SvgLayer {
    /// The group's id, which is unique once the edits of [`mark`] are applied.
    pub(super) id: String,
    /// The name that the artist sees in their editor.
    label: Option<String>,
    /// Whether it becomes a plane when the file is played alone.
    pub(super) stacks: bool,
    /// The number of the frame that it holds, if the file is an animation from Blender.
    pub(super) frame: Option<u64>,
}

impl SvgLayer {
    pub fn name(&self) -> &str {
        self.label.as_deref().unwrap_or(&self.id)
    }
}

/// The index of the first layer with this label, or else with this id.
pub fn find<'a>(mut layers: impl Iterator<Item = &'a SvgLayer> + Clone, name: &str) -> Option<usize> {
    layers.clone().position(|layer| layer.name() == name).or_else(|| layers.position(|layer| layer.id == name))
}

fn is_inkscape_layer(node: &Node) -> bool {
    node.attribute((INKSCAPE, "groupmode")) == Some("layer")
}

fn label<'a>(node: Node<'a, '_>) -> Option<&'a str> {
    node.attribute((INKSCAPE, "label")).or(node.attribute("data-name"))
}

/// The number of a group that is one frame of a Grease Pencil or Freestyle animation.
fn frame_number(node: Node) -> Option<u64> {
    let id = node.attribute("id")?;
    let is_frame = id.starts_with("blender_frame") || node.attribute((INKSCAPE, "groupmode")) == Some("frame");
    id.rsplit(['.', '_']).next().filter(|_| is_frame)?.parse().ok()
}

/// Whether an element is the one that shows each Grease Pencil frame in turn.
pub fn is_frame_player(node: Node) -> bool {
    node.attribute("id") == Some("blender_animation")
}

/// Lists the layers in document order, gives each a unique id, and shows every frame and the layer called `reveal`.
///
/// Inkscape and plotter tools say which groups are layers. Illustrator and others save each layer
/// as a named group at the top, with nothing drawn outside them.
pub fn mark(xml: &Document, reveal: Option<&str>, edits: &mut Edits) -> Vec<SvgLayer> {
    const DRAWN: [&str; 11] =
        ["g", "path", "rect", "circle", "ellipse", "line", "polyline", "polygon", "text", "use", "svg"];
    let root = xml.root_element();
    let is_named_group =
        |node: &Node| svg_name(*node) == Some("g") && (label(*node).is_some() || node.has_attribute("id"));
    let mut drawn = root.children().filter(|node| svg_name(*node).is_some_and(|name| DRAWN.contains(&name)));
    let top_groups_stack =
        !root.descendants().any(|node| is_inkscape_layer(&node)) && drawn.all(|node| is_named_group(&node));

    let groups: Vec<_> = root.descendants().filter(|node| is_inkscape_layer(node) || is_named_group(node)).collect();
    let mut ids = HashSet::new();
    let mut layers = Vec::new();
    for (index, &group) in groups.iter().enumerate() {
        let own_id = group.attribute("id").filter(|id| !id.is_empty() && ids.insert(*id));
        let id = own_id.map_or_else(|| format!("unnamed-layer-{}", index + 1), str::to_owned);
        if own_id.is_none() {
            edits.set_attribute(group, "id", &id);
        }
        let is_top_layer = is_inkscape_layer(&group) && !group.ancestors().skip(1).any(|node| is_inkscape_layer(&node));
        let stacks = is_top_layer || (top_groups_stack && group.parent() == Some(root));
        // Freestyle gives a frame one group in each line set, all with the same id.
        let label = label(group).or(frame_number(group).and(group.attribute("id")));
        layers.push(SvgLayer { id, label: label.map(str::to_owned), stacks, frame: frame_number(group) });
    }
    let revealed = reveal.and_then(|name| find(layers.iter(), name));
    let shown = (0..layers.len()).filter(|&index| Some(index) == revealed || layers[index].frame.is_some());
    let shown: HashSet<_> = shown.flat_map(|index| groups[index].ancestors()).filter(Node::is_element).collect();
    shown.into_iter().for_each(|node| show(node, edits));
    if layers.iter().any(|layer| layer.frame.is_some()) {
        root.children()
            .filter(|&node| is_frame_player(node))
            .for_each(|node| edits.replace(node.range(), String::new()));
    }
    layers
}

/// Makes an element visible through its own style attribute, which overrides its other attributes and any style sheet.
fn show(node: Node, edits: &mut Edits) {
    const SHOWN: &str = "display:inline;visibility:visible";
    match node.attribute_node("style") {
        Some(style) => {
            let end = style.range().end - 1;
            let separator =
                if style.value().trim().is_empty() || style.value().trim_end().ends_with(';') { "" } else { ";" };
            edits.replace(end..end, format!("{separator}{SHOWN}"));
        }
        None => edits.set_attribute(node, "style", SHOWN),
    }
}
