//! The source keeps to the folders that `ARCHITECTURE.md` gives it.

use std::collections::BTreeSet;
use std::path::Path;

use crate::support::{CHECKOUT, files_under};

/// Each library for a device, and the only folders that may know of it.
const DEVICES: [(&str, &[&str]); 6] = [
    ("wgpu", &["display", "app"]),
    ("tokio", &["disk", "host", "app"]),
    ("winit", &["app"]),
    ("egui", &["app"]),
    ("cpal", &["app"]),
    ("gilrs", &["app"]),
];

/// Each file of `src` within a folder: that folder, its path there, and its text without comments.
fn sources() -> Vec<(String, String, String)> {
    let source = Path::new(CHECKOUT).join("src");
    let read = |path: std::path::PathBuf| {
        let inside = path.strip_prefix(&source).unwrap().to_str().unwrap().to_owned();
        let text = std::fs::read_to_string(&path).unwrap();
        let code = Vec::from_iter(text.lines().filter(|line| !line.trim().starts_with("//"))).join("\n");
        (inside.split('/').next().unwrap().to_owned(), inside, code)
    };
    files_under(&source)
        .into_iter()
        .map(read)
        .filter(|(_, path, _)| !["lib.rs", "main.rs"].contains(&&**path))
        .collect()
}

fn first_word(text: &str) -> &str {
    text.split(|letter: char| !letter.is_alphanumeric()).next().unwrap()
}

#[test]
fn dependencies_run_one_way() {
    let rows =
        include_str!("../../ARCHITECTURE.md").lines().filter_map(|line| line.strip_prefix("| `")?.split_once("/` |"));
    let folders =
        Vec::from_iter(rows.map(|(name, rest)| (name, rest.trim_end_matches([' ', '|']).rsplit("| ").next().unwrap())));
    let mut seen = BTreeSet::new();
    for (folder, path, code) in sources() {
        let own = folders
            .iter()
            .position(|(name, _)| *name == folder)
            .unwrap_or_else(|| panic!("ARCHITECTURE.md lacks {folder}"));
        let may_use = |used: &str| match folders[own].1 {
            "all above" => folders[..own].iter().any(|(name, _)| *name == used),
            only => only == format!("`{used}`"),
        };
        for used in code.split("crate::").skip(1).map(first_word) {
            assert!(used == folder || may_use(used), "{path} uses crate::{used}");
        }
        let depth = path.split('/').count() - usize::from(path.ends_with("/mod.rs"));
        assert!(!code.contains(&"super::".repeat(depth)), "{path} leaves its folder by super");
        for (library, users) in DEVICES {
            assert!(users.contains(&&*folder) || !code.contains(&format!("{library}::")), "{path} knows of {library}");
        }
        seen.insert(own);
    }
    assert_eq!((seen.len(), folders.len()), (8, 8));
}

#[test]
fn no_two_types_share_a_name() {
    let mut homes = std::collections::BTreeMap::new();
    for (_, path, code) in sources() {
        for line in code.lines().map(|line| line.trim_start_matches("pub ").trim_start_matches("pub(super) ")) {
            let name =
                ["struct ", "enum ", "trait ", "type "].iter().find_map(|kind| line.strip_prefix(kind)).map(first_word);
            let other = name.and_then(|name| homes.insert(name.to_owned(), path.clone()));
            assert!(other.is_none(), "{name:?} is in both {path} and {other:?}");
        }
    }
    assert!(homes.contains_key("DisplayList"));
}
