//! Whole jobs in the real window, with xdotool.

use crate::desktop::{Desktop, Process, eventually};
use crate::rostrum::is_near;
use crate::support::{Folder, PROGRAM, assert_says, lines, read_png};

const SIZE: [usize; 2] = [1000, 700];

struct Session<'a> {
    desktop: &'a Desktop,
    process: Process,
    window: String,
}

impl<'a> Session<'a> {
    fn open(desktop: &'a Desktop) -> Self {
        let mut command = desktop.command(PROGRAM);
        command
            .args(["edit", "new.toml", "--size", &format!("{}x{}", SIZE[0], SIZE[1])])
            .env("XDG_STATE_HOME", desktop.folder.path("state"));
        let session = Self { desktop, process: Desktop::spawn(&mut command), window: desktop.window() };
        desktop.until("the panels were drawn", |shot| shot.pixels.contains(&[52, 98, 164]));
        desktop.press("Escape");
        session
    }

    fn keys(&self, keys: &str) {
        self.desktop.xdotool(&format!("key {keys}"));
    }

    fn drag(&self, way: &[[usize; 2]]) {
        let moves: Vec<_> = way.iter().map(|[x, y]| format!("mousemove --window {} {x} {y}", self.window)).collect();
        self.desktop.xdotool(&format!("{} mousedown 1 {} mouseup 1", moves[0], moves[1..].join(" ")));
    }

    fn square(&self, x: usize, y: usize) {
        self.drag(&[[x, y], [x + 80, y], [x + 80, y + 80], [x, y + 80], [x, y]]);
    }

    #[track_caller]
    fn until_title(&self, start: &str) {
        eventually(&format!("the title was {start}"), || {
            self.desktop.xdotool(&format!("getwindowname {}", self.window)).starts_with(start).then_some(())
        });
    }

    #[track_caller]
    fn until_shows(&self, [x, y]: [usize; 2], colour: [u8; 3]) {
        self.desktop
            .until(&format!("{x}, {y} was {colour:?}"), |shot| is_near(shot.pixels[y * shot.size[0] + x], colour, 3));
    }

    fn save(&self) {
        self.until_title("*new.toml");
        self.keys("ctrl+s");
        self.until_title("new.toml");
    }

    fn quit(mut self) {
        self.keys("ctrl+q");
        self.process.wait().succeeds();
    }
}

const VECTOR_PAINT: [u8; 3] = [0xc8, 0x44, 0x2f];
const GREEN: [u8; 3] = [0x20, 0x90, 0x40];

#[test]
fn a_whole_film_is_made_saved_reopened_and_exported() {
    let desktop = Desktop::new(Folder::new());
    let (folder, session) = (&desktop.folder, Session::open(&desktop));
    // Two keys and a seed. The first is drawn round the very middle of the window.
    session.square(460, 310);
    session.keys("shift+Right");
    session.square(140, 310);
    session.keys("Home f");
    session.drag(&[[500, 350]]);
    session.until_shows([480, 330], VECTOR_PAINT);
    session.keys("Right Right Right Right Right Right");
    session.until_shows([340, 350], VECTOR_PAINT);
    // A backdrop in a colour of its own, with a stroke that is undone.
    session.keys("n bracketright bracketright bracketright bracketright bracketright bracketright bracketright");
    session.drag(&[[735, 176]]);
    session.drag(&[[955, 53]]);
    let xclip = || {
        let mut command = desktop.command("xclip");
        command.args(["-selection", "clipboard"]);
        command
    };
    let _owner = Desktop::spawn(xclip().arg("-quiet").arg(folder.write("colour.txt", "209040")));
    eventually("the colour was copied", || (xclip().arg("-o").output().unwrap().stdout == b"209040").then_some(()));
    session.keys("ctrl+a ctrl+v Return");
    session.drag(&[[100, 180], [660, 180]]);
    session.drag(&[[100, 260], [660, 260]]);
    session.until_shows([380, 260], GREEN);
    session.keys("ctrl+z");
    session.until_shows([380, 260], [255; 3]);
    session.until_shows([380, 180], GREEN);
    // It is dragged back on the stand, and the observer is slid to the right by the last frame.
    session.keys("3");
    session.drag(&[[335, 305], [350, 300], [365, 295]]);
    session.keys("2 End shift+k");
    session.drag(&[[100, 540]]);
    desktop.xdotool("keydown shift");
    session.drag(&[[400, 300], [380, 300], [340, 300]]);
    desktop.xdotool("keyup shift");
    session.save();
    session.quit();

    let scene = folder.scene(&folder.read("new.toml")).unwrap();
    assert!(
        scene.planes[1].depth > 16.0 && scene.observer.at(12.0).position.x > 1.0 && scene.frames == 13,
        "{}",
        folder.read("new.toml")
    );
    let session = Session::open(&desktop);
    session.until_shows([480, 330], VECTOR_PAINT);
    session.keys("ctrl+e");
    desktop.xdotool("sleep 0.5 type film.mp4");
    session.keys("Return");
    eventually("the film was written", || folder.path("film.mp4").exists().then_some(()));
    session.process.until_at_rest();
    session.quit();

    assert!(
        folder
            .command("ffmpeg")
            .args(["-v", "error", "-i", "film.mp4", "-vf", "scale=480:270", "frame%d.png"])
            .status()
            .unwrap()
            .success()
    );
    let middle = |frame: u32, colour: [u8; 3]| {
        let (width, pixels) = read_png(&folder.path(&format!("frame{}.png", frame + 1)));
        let own: Vec<_> =
            (0..pixels.len()).filter(|&at| is_near(pixels[at], colour, 14)).map(|at| (at % width) as f64).collect();
        assert!(own.len() > 1000, "frame {frame} has {} pixels of {colour:?}", own.len());
        own.iter().sum::<f64>() / own.len() as f64
    };
    let [square, band] = [VECTOR_PAINT, GREEN].map(|colour| [0, 6, 12].map(|frame| middle(frame, colour)));
    assert!(
        square[0] > square[1] + 100.0 && square[1] > square[2] + 100.0 && !folder.path("frame14.png").exists(),
        "{square:?}"
    );
    // The observer's move shifts the near plane by 60 of the window's pixels, and the far one by less.
    assert!((5.0..30.0).contains(&(band[0] - band[2])), "{band:?}");
}

#[test]
fn a_kill_loses_nothing_that_is_five_seconds_old_even_in_mid_stroke() {
    let desktop = Desktop::new(Folder::new());
    let mut session = Session::open(&desktop);
    session.square(200, 200);
    desktop.xdotool(&format!(
        "mousemove --window {0} 400 200 mousedown 1 mousemove --window {0} 500 300 sleep 5",
        session.window
    ));
    session.process.signal("KILL");
    session.process.wait();
    desktop.xdotool("mouseup 1");
    eventually("its window went", || desktop.xdotool("search --name Multiplane").is_empty().then_some(()));
    let session = Session::open(&desktop);
    session.save();
    session.quit();
    assert_eq!(lines(&desktop.folder.scene(&desktop.folder.read("new.toml")).unwrap(), 0).len(), 2);
    assert_eq!(desktop.folder.path("state/multiplane/autosave").read_dir().unwrap().count(), 0);
}

#[test]
fn what_cannot_be_edited_is_refused_before_any_window() {
    let folder = Folder::new();
    folder.write("bad.toml", "fps = 24\nfsp = 3\n");
    folder.run("edit bad.toml").fails(1, &["bad.toml:2", "fsp"]);
    folder.run("edit art.svg").fails(2, &["art.svg", ".toml"]);
    assert_says(folder.run("edit new.toml").err, &["no display"]);
}
