//! CSS's custom properties, and `var()`.

use std::collections::HashMap;

use usvg::roxmltree::{Node, NodeId};

use super::css;

/// A variable comes from the nearest style attribute that sets it, or else from the first place in
/// the file that does. Selectors are not matched.
#[derive(Default)]
pub struct Variables {
    by_element: HashMap<NodeId, HashMap<String, String>>,
    /// The first value, and whether there are others.
    anywhere: HashMap<String, (String, bool)>,
}

impl Variables {
    /// Takes the variables from a rule's block, or from the style attribute of `element`.
    pub fn note(&mut self, block: &str, element: Option<Node>) {
        for css::Declaration { name, value, .. } in css::declarations(block).filter(|set| set.name.starts_with("--")) {
            if let Some(element) = element {
                self.by_element.entry(element.id()).or_default().insert(name.into(), value.into());
            }
            let (first, varies) = self.anywhere.entry(name.into()).or_insert_with(|| (value.into(), false));
            *varies |= first != value;
        }
    }

    /// `value` with each `var()` replaced, and whether that took a guess. `None` if one has no value.
    pub fn expand(&self, value: &str, element: Node) -> Option<(String, bool)> {
        // Variables can name each other in a ring, or double at each step.
        const MAX_STEPS: usize = 32;
        const MAX_BYTES: usize = 512;
        let (mut value, mut is_guess) = (value.to_owned(), false);
        for _ in 0..MAX_STEPS {
            let Some(at) = value.find("var(") else { return Some((value, is_guess)) };
            let (_, arguments, after) = css::call(&value[at..])?;
            let (name, fallback) = css::cut(arguments, b",");
            let inherited = element.ancestors().find_map(|node| self.by_element.get(&node.id())?.get(name));
            let meaning = match (inherited, self.anywhere.get(name)) {
                (Some(meaning), _) => meaning,
                (None, Some((first, varies))) => {
                    is_guess |= varies;
                    first
                }
                (None, None) => fallback,
            };
            if meaning.is_empty() || at + meaning.len() + after.len() > MAX_BYTES {
                break;
            }
            value = format!("{}{meaning} {after}", &value[..at]).trim_end().into();
        }
        None
    }
}
