//! The colour look in the real window.

use crate::desktop::Desktop;
use crate::support::{Folder, page, read_png};

#[test]
fn one_key_shows_the_films_own_frame_and_goes_back_to_the_scope() {
    let folder = Folder::new();
    folder.paint("sky.png", [64, 64], |x, y| [4 * x as u8, 4 * y as u8, 120, 255]);
    folder.write("1.svg", page("<circle cx='25' cy='50' r='10'/>"));
    folder.write("2.svg", page("<circle cx='75' cy='50' r='10'/>"));
    folder.write(
        "film.toml",
        "size = [500, 500]\nobserver = [{ frame = 0, focus = 10 }]\n[colour]\nshutter = 180\nsamples = 4\n\
         [[plane]]\ndepth = 40\npoints = 0\nkey = [{ frame = 0, art = 'sky.png' }]\n[[plane]]\n\
         key = [{ frame = 0, art = '1.svg', ease = 'linear', seeds = [{ at = [25, 50], colour = '#ff0000' }] }, { frame = 10, art = '2.svg' }]",
    );
    folder.run("render film.toml --look colour -o %d.png").succeeds();
    let above_timeline = ..500 * 440;
    let frames: Vec<_> = (0..=10).map(|frame| read_png(&folder.path(&format!("{frame}.png"))).1).collect();
    let desktop = Desktop::new(folder);
    let mut program = desktop.play("film.toml --size 500x500");
    desktop.until("the film started", |shot| shot.beam().is_some());
    desktop.press("c");
    desktop.until("a stop-frame showed", |shot| {
        frames.iter().any(|frame| shot.pixels[above_timeline] == frame[above_timeline])
    });
    desktop.press("Home Right Right");
    desktop.until("it was frame 2", |shot| shot.pixels[above_timeline] == frames[2][above_timeline]);
    desktop.press("c");
    desktop.until("the scope was back", |shot| shot.pixels[0] == [0; 3]);
    desktop.until_beam_at(0.35);
    desktop.press("Escape");
    program.wait().succeeds();
}
