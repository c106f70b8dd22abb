//! A real X server with a window manager, to run the real window in.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::support::{Folder, PROGRAM, Ran};

pub const SCREEN: [usize; 2] = [1024, 768];

/// A process that ends with the test.
pub struct Process(Option<Child>);

impl Drop for Process {
    fn drop(&mut self) {
        // SIGTERM lets an X server remove its lock and its socket.
        if self.0.is_some() {
            self.signal("TERM");
            self.wait();
        }
    }
}

impl From<Child> for Process {
    fn from(child: Child) -> Self {
        Self(Some(child))
    }
}

impl Process {
    pub fn id(&self) -> u32 {
        self.0.as_ref().unwrap().id()
    }

    /// Waits for a whole second in which none of its threads runs.
    #[track_caller]
    pub fn until_at_rest(&self) {
        let ticks = || {
            let stat = std::fs::read_to_string(format!("/proc/{}/stat", self.id())).unwrap();
            let fields = stat.rsplit_once(')').unwrap().1.split_whitespace();
            fields.skip(11).take(2).map(|ticks| ticks.parse::<u64>().unwrap()).sum::<u64>()
        };
        eventually("it came to rest", || {
            let before = ticks();
            std::thread::sleep(std::time::Duration::from_secs(1));
            (ticks() == before).then_some(())
        });
    }

    pub fn signal(&self, name: &str) {
        Command::new("sh").args(["-c", &format!("kill -{name} {}", self.id())]).status().unwrap();
    }

    pub fn wait(&mut self) -> Ran {
        self.0.take().unwrap().wait_with_output().unwrap().into()
    }
}

/// Fails only after far longer than anything takes, so that a slow machine passes.
#[track_caller]
pub fn eventually<T>(what: &str, mut attempt: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + Duration::from_secs(30);
    loop {
        if let Some(found) = attempt() {
            return found;
        }
        assert!(Instant::now() < deadline, "it never happened that {what}");
        std::thread::sleep(Duration::from_millis(40));
    }
}

pub struct Desktop {
    _manager: Process,
    _server: Process,
    display: String,
    /// How xdotool finds the window that is watched and typed into.
    pub search: &'static str,
    pub folder: Folder,
    _turn: MutexGuard<'static, ()>,
}

/// The pixels of a window, as red, green and blue.
#[derive(PartialEq)]
pub struct Shot {
    pub size: [usize; 2],
    pub pixels: Vec<[u8; 3]>,
}

impl Shot {
    /// The mean place of the pixels that are `chosen`, as shares of the window, above the timeline.
    pub fn centre_of(&self, chosen: impl Fn([u8; 3]) -> bool) -> Option<[f64; 2]> {
        let [width, height] = self.size;
        let places: Vec<_> = (0..width * height * 4 / 5)
            .filter(|&index| chosen(self.pixels[index]))
            .map(|index| [index % width, index / width])
            .collect();
        let mean = |axis: usize| {
            places.iter().map(|place| place[axis] as f64 + 0.5).sum::<f64>() / (places.len() * self.size[axis]) as f64
        };
        (places.len() > 20).then(|| [mean(0), mean(1)])
    }

    /// Where P7's flash is.
    pub fn beam(&self) -> Option<[f64; 2]> {
        self.centre_of(|[red, _, blue]| blue > 150 && blue > red.saturating_add(20))
    }
}

impl Desktop {
    pub fn new(folder: Folder) -> Self {
        // Real-time tests would starve each other of the cores.
        static TURNS: Mutex<()> = Mutex::new(());
        let turn = TURNS.lock().unwrap_or_else(PoisonError::into_inner);
        let arguments =
            format!("-displayfd 1 -noreset -nocursor -nolisten tcp -fbdir . -screen 0 {}x{}x24", SCREEN[0], SCREEN[1]);
        let mut server = folder
            .command("Xvfb")
            .args(arguments.split(' '))
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .expect("Xvfb is installed");
        let mut number = String::new();
        BufReader::new(server.stdout.take().unwrap()).read_line(&mut number).unwrap();
        let display = format!(":{}", number.trim());
        // With its usual bindings it freezes the pointer at each click, and moves that come meanwhile are lost.
        folder.write("openbox/rc.xml", "<openbox_config xmlns='http://openbox.org/3.4/rc'><mouse/></openbox_config>");
        let mut manager = folder.command("openbox");
        let manager = manager
            .args(["--startup", &format!("touch '{}'", folder.path("managed").display())])
            .env("DISPLAY", &display)
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .expect("openbox is installed");
        eventually("the window manager started", || folder.path("managed").exists().then_some(()));
        Self {
            _manager: Process(Some(manager)),
            _server: Process(Some(server)),
            display,
            search: "--name Multiplane",
            folder,
            _turn: turn,
        }
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = self.folder.command(program);
        command.env("DISPLAY", &self.display).env("WINIT_X11_SCALE_FACTOR", "1");
        command
    }

    pub fn spawn(command: &mut Command) -> Process {
        Process(Some(command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()))
    }

    pub fn play(&self, arguments: &str) -> Process {
        Self::spawn(self.command(PROGRAM).arg("play").args(arguments.split_whitespace()))
    }

    /// `multiplane play`, with only the sound devices that ALSA finds in `config`.
    pub fn player_with_alsa(&self, config: &str) -> Command {
        let mut command = self.command(PROGRAM);
        command.env("ALSA_CONFIG_PATH", self.folder.write("alsa.conf", config)).arg("play");
        command
    }

    pub fn xdotool(&self, arguments: &str) -> String {
        Ran::from(self.command("xdotool").args(arguments.split_whitespace()).output().expect("xdotool is installed"))
            .out
    }

    pub fn window(&self) -> String {
        eventually("the window opened", || {
            self.xdotool(&format!("search {}", self.search)).lines().next().map(String::from)
        })
    }

    pub fn press(&self, keys: &str) {
        let window = self.window();
        eventually("the window had the focus", || {
            let has_focus = self.xdotool("getwindowfocus").trim() == window;
            // A key that is already down when the focus arrives is not a key press.
            self.xdotool(&format!("windowactivate {window} sleep 0.3"));
            has_focus.then_some(())
        });
        self.xdotool(&format!("key {keys}"));
    }

    /// The window as the X server has it, which Xvfb keeps in an XWD file.
    pub fn shot(&self) -> Option<Shot> {
        let info =
            Ran::from(self.command("xwininfo").args(["-id", &self.window()]).output().expect("xwininfo is installed"))
                .out;
        let field = |name: &str| info.split_once(name)?.1.split_whitespace().next()?.parse::<usize>().ok();
        let ([left, top], size) = (
            [field("Absolute upper-left X:")?, field("Absolute upper-left Y:")?],
            [field("Width:")?, field("Height:")?],
        );
        let file = std::fs::read(self.folder.path("Xvfb_screen0")).unwrap();
        let screen = file[file.len() - 4 * SCREEN[0] * SCREEN[1]..].as_chunks::<4>().0;
        let pixel = |index: usize| {
            screen
                .get((top + index / size[0]) * SCREEN[0] + left + index % size[0])
                .map_or([0; 3], |&[blue, green, red, _]| [red, green, blue])
        };
        Some(Shot { size, pixels: (0..size[0] * size[1]).map(pixel).collect() })
    }

    #[track_caller]
    pub fn until(&self, what: &str, shows: impl Fn(&Shot) -> bool) -> Shot {
        eventually(what, || self.shot().filter(&shows))
    }

    /// Waits until the beam's centre is `across` of the way over the window.
    #[track_caller]
    pub fn until_beam_at(&self, across: f64) -> Shot {
        self.until(&format!("the beam was at {across}"), |shot| {
            shot.beam().is_some_and(|[x, _]| (x - across).abs() < 0.004)
        })
    }

    pub fn stats(&self) -> serde_json::Value {
        serde_json::from_str(&self.folder.read("stats.json")).unwrap()
    }
}
