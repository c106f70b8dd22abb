//! Sound and signals through a real PulseAudio, which each test starts for itself with null sinks.

use std::io::Read;
use std::process::Stdio;
use std::sync::{Arc, Mutex};

use crate::desktop::{Desktop, Process, eventually};
use crate::support::{Folder, PROGRAM, Ran, assert_says, free_port, osc_message, page, with_film};

/// `speakers` is the usual sink. The third channel of `dac` is not the one that a stream of three would be mixed to.
const SETUP: &str = "load-module module-native-protocol-unix
load-module module-null-sink sink_name=speakers channels=2 rate=48000
load-module module-null-sink sink_name=dac channels=4 rate=48000 channel_map=front-left,front-right,rear-left,rear-right
set-default-sink speakers";

/// Its socket is in the folder, which is every command's `XDG_RUNTIME_DIR`.
fn server(folder: &Folder) -> Process {
    folder.write("setup.pa", SETUP);
    let mut command = folder.command("pulseaudio");
    command.env("HOME", folder.path("")).args(["-n", "-F", "setup.pa", "--exit-idle-time=-1", "--realtime=no"]);
    let server = Desktop::spawn(command.args(["--use-pid-file=no", "--disable-shm"]));
    let usual = || Ran::from(folder.command("pactl").arg("get-default-sink").output().expect("pactl is installed")).out;
    eventually("the sound server started", || (usual().trim() == "speakers").then_some(()));
    server
}

/// Records what a sink plays.
struct Monitor {
    _recorder: Process,
    heard: Arc<Mutex<Vec<[f32; 4]>>>,
}

impl Monitor {
    fn new(folder: &Folder, sink: &str) -> Self {
        let (mut pipe, writer) = std::io::pipe().unwrap();
        let flags = "--format=float32le --rate=48000 --latency-msec=30 --channel-map=front-left,front-right,rear-left,rear-right";
        let mut command = folder.command("parec");
        command.args(["-d", &format!("{sink}.monitor"), "--channels=4"]).args(flags.split(' '));
        let recorder = Process::from(command.stdout(writer).stderr(Stdio::null()).spawn().unwrap());
        let heard = Arc::new(Mutex::new(Vec::new()));
        let log = heard.clone();
        std::thread::spawn(move || {
            let mut block = [[0.0_f32; 4]; 480];
            while pipe.read_exact(bytemuck::cast_slice_mut(&mut block)).is_ok() {
                log.lock().unwrap().extend(block);
            }
        });
        let monitor = Self { _recorder: recorder, heard };
        monitor.until("it was recording", |_| true);
        monitor
    }

    /// Waits for a tenth of a second of sound, from now on, of which something is so.
    #[track_caller]
    fn until(&self, what: &str, is_so: impl Fn(&[[f32; 4]]) -> bool) {
        let start = self.heard.lock().unwrap().len();
        eventually(what, || self.heard.lock().unwrap()[start..].chunks_exact(4800).any(&is_so).then_some(()));
    }

    fn is_silent(&self) -> bool {
        self.heard.lock().unwrap().iter().all(|sample| *sample == [0.0; 4])
    }
}

fn play(desktop: &Desktop, flags: &str) -> Process {
    // ALSA's usual device goes to the server, as on a desktop.
    let mut command = desktop.command(PROGRAM);
    command.env("HOME", desktop.folder.path("")).args(["play", "--size", "160x90"]);
    desktop.folder.write(".asoundrc", "pcm.!default { type pulse }");
    Desktop::spawn(command.args(flags.split_whitespace()))
}

#[test]
fn a_laser_gets_its_blanking_unmixed_and_the_loudspeakers_never_get_the_signal() {
    let desktop = Desktop::new(Folder::new());
    let (folder, _server) = (&desktop.folder, server(&desktop.folder));
    folder.write("dot.svg", page("<path d='M70 30h0' stroke-linecap='round'/>"));
    let (speakers, dac) = (Monitor::new(folder, "speakers"), Monitor::new(folder, "dac"));
    let send = |flags: &str| play(&desktop, &format!("dot.svg --send --pps 20000 --blanking {flags}"));
    send("").wait().fails(1, &["\"speakers\" does not have 3 channels", "--device"]);
    send("--device duc").wait().fails(1, &["did you mean \"dac\"?"]);
    send("--device default").wait().fails(1, &["sound server", "--device"]);

    let mut program = send("--device dac");
    dac.until("the dot was lit briefly, and the beam kept moving", |heard| {
        let lit = Vec::from_iter(heard.iter().filter(|sample| sample[2] > 0.9));
        let rests =
            heard.windows(48).any(|run| run.iter().all(|at| (at[0] - run[0][0]).hypot(at[1] - run[0][1]) < 0.01));
        let is_on_dot = |at: &&[f32; 4]| (at[0] - 0.225).hypot(at[1] - 0.225) < 0.005;
        (1..120).contains(&lit.len()) && lit.iter().all(is_on_dot) && !rests
    });
    let modules = folder.tool("pactl", "list short modules");
    let module = modules.lines().find(|line| line.contains("sink_name=dac")).unwrap().split('\t').next().unwrap();
    folder.tool("pactl", &format!("unload-module {module}"));
    program.wait().fails(1, &["sending has stopped"]);
    speakers.until("the loudspeakers played on", |_| true);
    assert!(speakers.is_silent());
}

#[test]
fn a_sound_track_starts_every_time_and_comes_back_after_the_server_does() {
    let desktop = Desktop::new(with_film("sound = 'a.wav'"));
    let (folder, mut running) = (&desktop.folder, server(&desktop.folder));
    folder.synthesise("0.5*sin(3000*t)|0.5*sin(3000*t)", 48_000, 1.0, "a.wav");
    let is_loud = |heard: &[[f32; 4]]| heard.iter().filter(|sample| sample[0].abs() > 0.2).count() > 2000;
    let speakers = Monitor::new(folder, "speakers");
    for _ in 0..4 {
        let mut program = play(&desktop, "film.toml");
        speakers.until("it was heard", is_loud);
        program.signal("INT");
        assert_eq!(program.wait().succeeds().err, "");
        speakers.until("it fell silent", |heard| !is_loud(heard));
    }
    let mut program = play(&desktop, "film.toml");
    speakers.until("it was heard", is_loud);
    running.signal("KILL");
    running.wait();
    let _server = server(folder);
    Monitor::new(folder, "speakers").until("it was heard again", is_loud);
    program.signal("INT");
    let err = program.wait().succeeds().err;
    // It warns only if it looked for a device before the server was back.
    err.lines().for_each(|line| assert_says(line, &["the sound device has gone"]));
}

#[test]
fn a_pitch_is_sent_live_answers_a_control_and_rests_on_a_pause() {
    let (desktop, port) = (Desktop::new(Folder::new()), free_port());
    let (folder, _server) = (&desktop.folder, server(&desktop.folder));
    folder.write("ring.svg", page("<circle cx='50' cy='50' r='40'/>"));
    let drive = "drive = [{ number = 'pitch', from = 'osc /up', range = [0, 12] }]";
    folder.write(
        "film.toml",
        format!("size = [90, 90]\nframes = 48\n{drive}\n[[plane]]\nkey = [{{ frame = 0, art = 'ring.svg' }}]"),
    );
    let dac = Monitor::new(folder, "dac");
    let mut program =
        play(&desktop, &format!("film.toml --send --device dac --pitch 220 --osc {port} --stats stats.json"));
    let until_tone = |hz: f32, radius: f32| {
        dac.until(&format!("the pitch was {hz}"), |heard| {
            let places = Vec::from_iter(heard.iter().map(|own| glam::Vec2::new(own[0], own[1])));
            let turned: f32 = places.windows(2).map(|ends| ends[0].perp_dot(ends[1]).atan2(ends[0].dot(ends[1]))).sum();
            let pitch = turned.abs() / std::f32::consts::TAU * 48_000.0 / (places.len() - 1) as f32;
            (pitch / hz - 1.0).abs() < 5e-4 && places.iter().all(|at| (at.length() - radius).abs() < 0.01)
        })
    };
    until_tone(220.0, 0.8);
    std::net::UdpSocket::bind("127.0.0.1:0").unwrap().send_to(&osc_message("/up", 1.0), ("127.0.0.1", port)).unwrap();
    until_tone(440.0, 0.8);
    desktop.press("space");
    until_tone(12.0, 0.2);
    desktop.press("ctrl+q");
    program.wait().succeeds();
    assert_says(folder.read("stats.json"), &["\"control_ms\": {"]);
}
