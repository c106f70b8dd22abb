//! Resolving CSS's custom properties and `var()`.

use std::collections::HashMap;

use usvg::roxmltree::{Node, NodeId};

use super::css;

/// The custom properties that a file sets. A variable takes its value from the nearest enclosing style attribute that
/// sets it, or else from the first place in the file that does. Selectors are not matched.
#[derive(Default)]
pub struct Variables {
    by_element: HashMap<NodeId, HashMap<String, String>>,
    /// Each variable's first value in the file, and whether it is given a different one elsewhere.
    anywhere: HashMap<String, (String, bool)>,
}

impl Variables {
    /// Records the variables that are set in a rule's block, or in the style attribute of `element`.
    pub fn note(&mut self, block: &str, element: Option<Node>) {
        for css::Declaration { name, value, .. } in css::declarations(block).filter(|set| set.name.starts_with("--")) {
            if let Some(element) = element {
                self.by_element.entry(element.id()).or_default().insert(name.into(), value.into());
            }
            let (first, varies) = self.anywhere.entry(name.into()).or_insert_with(|| (value.into(), false));
            *varies |= first != value;
        }
    }

    /// Replaces each `var()` in `value`, and says whether that took a guess. Returns `None` if a variable has no value.
    pub fn expand(&self, value: &str, element: Node) -> Option<(String, bool)> {
        // Without these limits, variables could refer to each other in a cycle, or double in length at each
        // step.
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
