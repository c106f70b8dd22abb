//! A film is of one version of its files, or it stops and says so.

use multiplane::Film;
use multiplane::unstable::app::film::{self, Job};
use multiplane::unstable::disk::Inputs;

use crate::support::{Folder, assert_says, names, page, quiet_reader, read_polylines};

fn bar(y: u32) -> String {
    page(&format!("<path d='M10 {y}H90'/>"))
}

/// `late` is first shown at frame 200, long after anything is read ahead.
fn with_late(late: &str) -> Folder {
    let folder = Folder::new();
    (0..20).for_each(|key| drop(folder.write(&format!("{key}.svg"), bar(key))));
    let keys =
        String::from_iter((0..20).map(|key| format!("{{ frame = {}, art = '{key}.svg', ease = 'hold' }},", 10 * key)));
    folder.write(
        "film.toml",
        format!("size = [32, 18]\nframes = 203\n[[plane]]\nkey = [{keys}{{ frame = 200, art = '{late}' }}]"),
    );
    folder
}

/// Renders `film.toml`, and makes `change` once the first frame is done.
fn render(folder: &Folder, output: &str, change: impl FnOnce()) -> multiplane::Result<film::Filmed> {
    let (reader, mut change) = (quiet_reader(), Some(change));
    let scene = Inputs::new([folder.path("film.toml")]).open(&reader)?;
    let job = Job { output: folder.path(output), ..Job::default() };
    film::render(scene.into(), reader, &job, |_, _| change.take().into_iter().for_each(|change| change()))
}

#[test]
fn art_that_is_saved_meanwhile_gets_into_no_frame_and_resume_keeps_none() {
    let folder = with_late("late.svg");
    folder.write("late.svg", bar(50));
    let fault = render(&folder, "out/%03d.png", || drop(folder.write("late.svg", bar(60) + "\n"))).unwrap_err();
    assert_says(fault, &["late.svg", "changed while the film was being made"]);
    assert!(names(&folder.path("out")).last().is_some_and(|last| last.as_str() < "200.png"));
    folder.run("render film.toml -o out/%03d.png --resume").fails(1, &["cannot resume", "the art"]);
}

#[test]
fn that_holds_for_every_kind_of_art_and_of_output() {
    for (late, changed, output) in
        [("a.png", "a.png", "film.gif"), ("a.obj", "a.obj", "film.ild"), ("a.wav", "a.wav", "out/%d.svg")]
    {
        let folder = with_late(late);
        folder.paint_flat("a.png", [255, 0, 0]);
        folder.write("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
        folder.synthesise("sin(900*t)|cos(900*t)", 8000, 0.5, "a.wav");
        let save_again = || {
            std::fs::copy(folder.path(changed), folder.path("new")).unwrap();
            std::fs::rename(folder.path("new"), folder.path(changed)).unwrap();
        };
        assert_says(render(&folder, output, save_again).unwrap_err(), &[changed, "changed while"]);
        assert!(!folder.path(output).exists());
    }
}

#[test]
fn a_change_that_the_film_no_longer_needs_does_not_stop_it() {
    let folder = with_late("late.svg");
    folder.write("late.svg", bar(50));
    let filmed = render(&folder, "out/%d.svg", || drop(folder.write("film.toml", "Saved again."))).unwrap();
    assert_eq!(filmed.written, 203);
}

#[test]
fn a_film_that_is_rendered_again_has_the_art_as_it_is_then() {
    let folder = Folder::new();
    let film = Film::open([folder.write("a.svg", bar(5))]).unwrap();
    let height = || {
        film.render(folder.path("out.svg"), 0..=0).unwrap();
        read_polylines(&folder.path("out.svg"))[0][0].y.round()
    };
    assert_eq!(height(), 54.0);
    folder.write("a.svg", bar(50));
    assert_eq!(height(), 540.0);
}
