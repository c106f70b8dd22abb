//! A mock Xbox pad under umockdev, which the real gilrs reads, and which a test can hold and pull out.

use std::fs::File;
use std::io::Write;
use std::os::unix::net::UnixDatagram;
use std::path::PathBuf;
use std::process::Command;

use crate::desktop::{Desktop, Process, eventually};
use crate::support::PROGRAM;

/// The kernel's kinds and codes of event.
pub const LEFT_X: [u16; 2] = [3, 0];
pub const LEFT_Y: [u16; 2] = [3, 1];
pub const RIGHT_X: [u16; 2] = [3, 3];
pub const RIGHT_TRIGGER: [u16; 2] = [3, 5];
pub const DPAD_X: [u16; 2] = [3, 16];
pub const A: [u16; 2] = [1, 0x130];
pub const B: [u16; 2] = [1, 0x131];
pub const X: [u16; 2] = [1, 0x133];
pub const SELECT: [u16; 2] = [1, 0x13a];
pub const START: [u16; 2] = [1, 0x13b];
pub const RIGHT_CLICK: [u16; 2] = [1, 0x13e];

const FILES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/pad");

fn with_pad(desktop: &Desktop) -> Command {
    let mut command = desktop.command("umockdev-run");
    command.args(["-d", &format!("{FILES}/pad.umockdev"), "-i", &format!("/dev/input/event9={FILES}/pad.ioctl")]);
    command
}

/// Plays while umockdev replays `pad.events`.
pub fn play_scripted(desktop: &Desktop, arguments: &str) -> Process {
    let script = format!("/dev/input/event9={FILES}/pad.events");
    Desktop::spawn(with_pad(desktop).args(["-e", &script, "--", PROGRAM, "play"]).args(arguments.split_whitespace()))
}

pub struct Pad {
    testbed: PathBuf,
    device: File,
}

impl Pad {
    /// Plays with a pad whose device is a pipe from the test.
    pub fn play(desktop: &Desktop, arguments: &str) -> (Self, Process) {
        const WITH_PIPE: &str = r#"device=$UMOCKDEV_DIR/dev/input/event9
            rm "$device" && mkfifo "$device" && printf '%s\n' "$UMOCKDEV_DIR" >testbed && exec "$@""#;
        let mut command = with_pad(desktop);
        command.args(["--", "sh", "-c", WITH_PIPE, "sh", PROGRAM, "play"]).args(arguments.split_whitespace());
        let program = Desktop::spawn(&mut command);
        let told =
            || Some(PathBuf::from(std::fs::read_to_string(desktop.folder.path("testbed")).ok()?.strip_suffix('\n')?));
        let testbed = eventually("umockdev started", told);
        let device = File::options().read(true).write(true).open(testbed.join("dev/input/event9")).unwrap();
        (Self { testbed, device }, program)
    }

    /// Sends one `input_event`, and the report that ends it.
    pub fn set(&self, [kind, code]: [u16; 2], value: i32) {
        let time = [0; 2 * size_of::<usize>()];
        let event =
            [&time[..], &kind.to_ne_bytes(), &code.to_ne_bytes(), &value.to_ne_bytes(), &time, &[0; 8]].concat();
        (&self.device).write_all(&event).unwrap();
    }

    /// Holds the controls in turn, and then lets them all go.
    pub fn press(&self, controls: &[[u16; 2]]) {
        controls.iter().for_each(|&control| self.set(control, 1));
        controls.iter().rev().for_each(|&control| self.set(control, 0));
    }

    /// Says "add" or "remove" to each of umockdev's stand-ins for udev's socket.
    pub fn announce(&self, action: &str) {
        let properties = format!(
            "ACTION={action}\0DEVPATH=/devices/virtual/input/input9/event9\0SUBSYSTEM=input\0SEQNUM=1\0\
             DEVNAME=/dev/input/event9\0ID_INPUT_JOYSTICK=1\0"
        );
        // A magic number, the header's size, where the properties are, and the MurmurHash2 of "input".
        let fields = [0xfeed_cafe_u32.to_be(), 40, 40, properties.len() as u32, 0xc1a2_8470_u32.to_be(), 0, 0, 0]
            .map(u32::to_ne_bytes);
        let message = [b"libudev\0", fields.as_flattened(), properties.as_bytes()].concat();
        let sockets = self
            .testbed
            .read_dir()
            .unwrap()
            .flatten()
            .filter(|entry| entry.file_name().as_encoded_bytes().starts_with(b"event"));
        let sent = sockets.filter(|socket| UnixDatagram::unbound().unwrap().send_to(&message, socket.path()).is_ok());
        assert!(sent.count() > 0, "nothing is listening for pads");
    }
}
