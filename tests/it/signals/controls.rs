//! MIDI and OSC, as messages and in the real window. OSC goes only to sockets that the tests open on loopback.

use std::net::UdpSocket;

use glam::DVec2;
use multiplane::unstable::app::controls::{Control, InputEvent};
use multiplane::unstable::app::desk::{Desk, ListenTo};
use multiplane::unstable::formats::midi::Keyboard;
use multiplane::unstable::formats::osc;
use proptest::prelude::*;

use super::pitch::RING;
use crate::desktop::{Desktop, eventually};
use crate::support::{Folder, assert_near, assert_says, free_port, lines, osc_message, page, seeded};

fn scene(from: &str) -> String {
    let drive = format!("drive = [{{ number = 'scale', from = '{from}', range = [0, 0.5] }}]");
    format!("size = [400, 400]\nframes = 48\n[[plane]]\nkey = [{{ frame = 0, art = 'ring.svg' }}]\n{drive}")
}

fn desk(from: &str) -> Desk {
    let (folder, desk) = (Folder::new(), Desk::default());
    folder.write("ring.svg", page(RING));
    desk.follow(&folder.scene(&scene(from)).unwrap(), false);
    desk
}

#[test]
fn the_last_key_that_is_down_sounds_with_its_bend_and_the_pedal() {
    let (desk, mut keyboard) = (desk("MIDI  7"), Keyboard::default());
    let mut after = |bytes: &[u8]| {
        desk.hear(keyboard.hear_bytes(bytes));
        (desk.played()["note"], (desk.played()["velocity"] * 127.0).round())
    };
    assert_eq!(after(&[0x90, 60, 100]), (60.0, 100.0));
    assert_eq!(after(&[0x91, 64, 50]), (64.0, 50.0));
    assert_eq!(after(&[0x81, 64, 0]), (60.0, 100.0));
    assert_eq!(after(&[0xe0, 0, 0]), (58.0, 100.0));
    assert_eq!([&[0xb0, 64, 127], &[0x90, 60, 0]].map(|bytes| after(bytes))[1], (58.0, 100.0));
    assert_eq!(after(&[0xb0, 64, 0]), (58.0, 0.0));
    for bytes in [&[0xb5, 7, 127][..], &[0xb0, 8, 1], &[0xf8], &[0x90], &[], &[60, 60]] {
        after(bytes);
    }
    assert_eq!((desk.played().len(), desk.played()["midi 7"], desk.dropped()), (3, 1.0, 3));
}

#[test]
fn a_pads_control_drives_a_number_in_place_of_flying() {
    let desk = desk("pad lt");
    let pushed = |name| InputEvent::Moved { pad: 0, control: Control::named(name).unwrap(), value: 0.75 };
    assert_eq!([desk.hear_pad(&pushed("rt")), desk.hear_pad(&pushed("lt"))], [false, true]);
    assert_eq!((desk.played()["pad lt"], desk.take_moved().unwrap()), (0.75, "pad rt".into()));
}

#[test]
fn osc_takes_numbers_of_every_kind_and_bundles() {
    let pair = b"/xy\0,ifs\0\0\0\0\0\0\0\x03\x3f\0\0\0hi\0\0";
    assert_eq!(osc::read(pair).unwrap(), [("osc /xy".into(), 3.0), ("osc /xy 2".into(), 0.5)]);
    let bundle =
        |inner: &[u8]| [b"#bundle\0\0\0\0\0\0\0\0\x01", &(inner.len() as u32).to_be_bytes()[..], inner].concat();
    let nested = |depth| (0..depth).fold(osc_message("/a", 0.25), |inner, _| bundle(&inner));
    assert_eq!(osc::read(&nested(200)).unwrap(), [("osc /a".into(), 0.25)]);
    assert_eq!(
        [nested(3000), osc_message("/a", f32::NAN), b"a".into()].map(|bytes| osc::read(&bytes)),
        [None, None, None]
    );
}

proptest! {
    #![proptest_config(seeded(2000))]
    #[test]
    fn no_damage_to_a_message_gives_a_wild_level(damage in prop::collection::vec((0..44_usize, any::<u8>()), 1..5), end in 0..60_usize) {
        let mut bytes = b"#bundle\0\0\0\0\0\0\0\0\x01\0\0\0\x18/xy\0,ifs\0\0\0\0\0\0\0\x03\x3f\0\0\0hi\0\0".to_vec();
        damage.iter().for_each(|&(at, byte)| bytes[at] = byte);
        bytes.truncate(end);
        let midi = Keyboard::default().hear_bytes(&Vec::from_iter(damage.iter().map(|own| own.1)));
        let packets = [osc::read(&bytes), osc::read(bytes.get(20..).unwrap_or_default()), midi];
        prop_assert!(packets.into_iter().flatten().flatten().all(|(_, level)| level.abs() <= 1e6));
    }
}

#[test]
fn a_flood_is_dropped_and_counted_and_nothing_of_it_is_kept() {
    let (desk, port, socket) = (desk("osc /size"), free_port(), UdpSocket::bind("127.0.0.1:0").unwrap());
    let _listeners = ListenTo { midi: None, osc: Some(([127, 0, 0, 1], port).into()) }.start(&desk).unwrap();
    let send = |bytes: &[u8]| _ = socket.send_to(bytes, ("127.0.0.1", port)).unwrap();
    send(b"junk");
    eventually("the junk was counted", || (desk.dropped() == 1).then_some(()));
    eventually("the flood was counted", || {
        (0..5000).for_each(|number| send(&osc_message(&format!("/flood/{number}"), 1.0)));
        (desk.dropped() > 100).then_some(())
    });
    eventually("a message got through after it", || {
        send(&osc_message("/size", 0.5));
        desk.played().get("osc /size").copied()
    });
    (0..100_000).for_each(|number| desk.hear(Some(vec![("osc /size".into(), number.into())])));
    assert_eq!((desk.played().len(), desk.take_changes().len()), (1, 8192));
}

#[test]
fn a_performance_shows_in_the_window_and_is_rendered_from_its_take() {
    let (desktop, port, socket) = (Desktop::new(Folder::new()), free_port(), UdpSocket::bind("127.0.0.1:0").unwrap());
    desktop.folder.write("ring.svg", page(RING));
    desktop.folder.write("film.toml", scene("osc /size"));
    let mut program = desktop.play(&format!("film.toml --size 400x400 --budget off --osc {port} --record take.toml"));
    let until_radius = |radius: usize| {
        desktop.until(&format!("the radius was {radius}"), |shot| {
            shot.pixels[(200 - radius) * shot.size[0] + 200][2] > 120
        });
    };
    until_radius(120);
    let bound = std::fs::read_to_string("/proc/net/udp").unwrap();
    assert!(bound.contains(&format!("0100007F:{port:04X}")) && !bound.contains(&format!("00000000:{port:04X}")));
    for (bytes, radius) in [(osc_message("/size", 1.0), 180), (b"junk".into(), 180), (osc_message("/size", 0.5), 150)] {
        desktop.xdotool("sleep 0.5");
        socket.send_to(&bytes, ("127.0.0.1", port)).unwrap();
        until_radius(radius);
    }
    desktop.press("ctrl+q");
    assert_says(program.wait().succeeds().err, &["dropped 1 MIDI or OSC message"]);
    let take = desktop.folder.open("take.toml").unwrap();
    let timing = take.performance.controls["osc /size"].timing().clone();
    assert_eq!(timing.key_count(), 3);
    for (key, radius) in [120.0, 180.0, 150.0].into_iter().enumerate() {
        assert_near(
            lines(&take, timing.frame(key).ceil() as u32)[0].points[0].distance(DVec2::splat(200.0)),
            radius,
            0.3,
        );
    }
}

#[test]
fn live_input_is_a_plane_of_a_scene_and_drives_its_numbers() {
    let desktop = Desktop::new(Folder::new());
    let folder = &desktop.folder;
    folder.write("ring.svg", page(RING));
    folder.write("film.toml", scene("input") + "\n[[plane]]\nkey = [{ frame = 0, art = 'live:' }]");
    assert_says(folder.run("render film.toml -o out.svg").succeeds().err, &["film.toml:7", "--listen"]);
    folder.tool("sox", "-n -r 48000 -c 2 -b 16 tone.wav synth 60 sine 200 sine 200 vol 0.4");
    let mut command = desktop.command(crate::support::PROGRAM);
    command.args("play film.toml - --size 400x400 --budget off".split(' '));
    let _program = Desktop::spawn(command.stdin(std::fs::File::open(folder.path("tone.wav")).unwrap()));
    desktop.until("the tone was a diagonal, and had made the ring grow", |shot| {
        let is_lit = |x: usize, y: usize| (y - 2..=y + 2).any(|y| shot.pixels[y * shot.size[0] + x][2] > 120);
        is_lit(240, 160) && is_lit(200, 200 - 144)
    });
}
