//! The source keeps to the order that `ARCHITECTURE.md` gives it.

use std::collections::BTreeSet;
use std::path::Path;

use crate::support::{CHECKOUT, files_under};

/// Each library for a device, and the only modules that may know of it.
const DEVICES: [(&str, &[&str]); 4] = [
    ("wgpu", &["display", "film", "stress", "window", "preview", "studio"]),
    ("winit", &["window", "preview", "studio"]),
    ("egui", &["window", "preview", "studio"]),
    ("tokio", &["playback", "film", "stress", "window", "preview", "studio", "cli"]),
];

#[test]
fn dependencies_run_one_way() {
    let table = include_str!("../../ARCHITECTURE.md").lines().filter(|line| line.starts_with("| `"));
    let names = table.flat_map(|row| row.split('|').nth(1).unwrap().split('`').skip(1).step_by(2));
    let (order, source): (Vec<_>, _) =
        (names.map(|name| name.trim_end_matches('/')).collect(), Path::new(CHECKOUT).join("src"));
    let mut seen = BTreeSet::new();
    for path in files_under(&source) {
        let inside = path.strip_prefix(&source).unwrap().with_extension("");
        let module = inside.iter().next().unwrap().to_str().unwrap();
        if ["lib", "main"].contains(&module) {
            continue;
        }
        let own =
            order.iter().position(|&name| name == module).unwrap_or_else(|| panic!("ARCHITECTURE.md lacks {module}"));
        let text = std::fs::read_to_string(&path).unwrap();
        let code = String::from_iter(text.lines().filter(|line| !line.trim().starts_with("//")));
        for used in code
            .split("crate::")
            .skip(1)
            .map(|rest| rest.split(|letter: char| !letter.is_alphanumeric()).next().unwrap())
        {
            assert!(order[..=own].contains(&used), "{} uses crate::{used}", path.display());
        }
        let depth = inside.iter().count() - usize::from(inside.ends_with("mod"));
        assert!(!code.contains(&"super::".repeat(depth)), "{} leaves its module by super", path.display());
        for (library, users) in DEVICES {
            assert!(
                users.contains(&module) || !code.contains(&format!("{library}::")),
                "{} knows of {library}",
                path.display()
            );
        }
        seen.insert(own);
    }
    assert_eq!(seen.len(), order.len());
}
