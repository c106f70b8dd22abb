//! What was stored with a release opens whole in every later one. `tests/promises/README.md` says what is kept.

use std::path::{Path, PathBuf};

use glam::DVec2;
use multiplane::Film;
use multiplane::unstable::cel::display_list::Look;

use crate::support::{CHECKOUT, Folder, difference, distance_to, files_under, read_png, read_polylines};

pub fn scenes() -> Vec<PathBuf> {
    let mut files = files_under(&Path::new(CHECKOUT).join("tests/promises"));
    files.retain(|path| path.extension().unwrap() == "toml");
    assert!(files.len() >= 6);
    files
}

/// Of a rendered SVG. A dot is a segment of no length.
fn segments(path: &Path) -> Vec<[DVec2; 2]> {
    read_polylines(path)
        .into_iter()
        .flat_map(|line| Vec::from_iter(line.iter().zip(line.iter().take(1).chain(&line)).map(|(a, b)| [*a, *b])))
        .collect()
}

/// The furthest that any point of `lines` is from `others`.
fn furthest(lines: &[[DVec2; 2]], others: &[[DVec2; 2]]) -> f64 {
    let points = lines.iter().flat_map(|&[a, b]| [a, a.midpoint(b)]);
    points.map(|at| distance_to(others, at)).fold(0.0, f64::max)
}

#[test]
fn stored_films_keep_their_length_their_keys_and_their_framing() {
    let folder = Folder::new();
    for scene in scenes() {
        let (film, kept) = (Film::open([&scene]).unwrap(), files_under(&scene.with_extension("frames")));
        let facts = std::fs::read_to_string(scene.with_extension("txt")).unwrap();
        assert_eq!(folder.run(&format!("check {}", scene.display())).succeeds().out.rsplit(": ").next(), Some(&*facts));
        assert!(kept.len() >= 3, "{scene:?}");
        for old in kept {
            let frame: u32 = old.file_stem().unwrap().to_str().unwrap().parse().unwrap();
            let new = folder.path(old.file_name().unwrap().to_str().unwrap());
            if old.extension().unwrap() == "svg" {
                film.render(&new, frame..=frame).unwrap();
                let [was, is] = [&old, &new].map(|path| segments(path));
                let off = furthest(&was, &is).max(furthest(&is, &was));
                assert!(!was.is_empty() && off < 0.75, "{old:?} is off by {off} px");
            } else {
                let small = Film::open([&scene]).unwrap().with_look(Look::Colour).unwrap().with_size(160, 90).unwrap();
                small.render(&new, frame..=frame).unwrap();
                let [was, is] = [&old, &new].map(|path| read_png(path).1);
                let mean = difference(was.as_flattened(), is.as_flattened()).1;
                // Version 1 counted ink twice inside a sharp corner, so a pixel there may be too dark in its pictures.
                let far = was.iter().zip(&is).filter(|(was, is)| difference(*was, *is).0 >= 64).count();
                assert!(far <= 1 && mean < 1.0, "{old:?} is off by {mean}, and {far} pixels are far off");
            }
        }
        assert_eq!(film.warnings(), []);
    }
}
