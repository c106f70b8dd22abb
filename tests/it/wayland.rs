//! The real window under Wayland. Weston runs as a window of the tests' X server, which gives its pixels and takes its keys.

use crate::desktop::{Desktop, eventually};
use crate::support::{PROGRAM, with_keys};

#[test]
fn the_window_draws_and_takes_keys_under_weston() {
    let mut desktop = Desktop::new(with_keys());
    desktop.search = "--class weston";
    let flags =
        "--backend=x11-backend.so --use-pixman --shell=kiosk-shell.so --socket=wayland-test --width=400 --height=400";
    let _compositor =
        Desktop::spawn(desktop.command("weston").args(flags.split(' ')).args(["--log=weston.log", "--no-config"]));
    eventually("Weston started", || desktop.folder.path("wayland-test").exists().then_some(()));
    // The folder's commands have no X display to fall back on.
    let mut play = desktop.folder.command(PROGRAM);
    let mut program =
        Desktop::spawn(play.env("WAYLAND_DISPLAY", "wayland-test").args(["play", "keys", "--size", "400x400"]));
    desktop.until("the ring showed", |shot| shot.beam().is_some());
    desktop.press("space End");
    desktop.until_beam_at(0.75);
    desktop.press("Home");
    desktop.until_beam_at(0.25);
    // The kiosk shell keeps every window full screen, so Escape would only ask to leave that.
    desktop.press("ctrl+q");
    assert_eq!(program.wait().succeeds().err, "");
}
