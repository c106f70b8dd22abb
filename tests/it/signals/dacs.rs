//! Lasers' DACs. Each test starts its own receiver on loopback and names it by its address, so nothing is searched for.

use std::sync::{Arc, Mutex};

use glam::DVec2;
use laser_dac::ether_dream::FirmwareProfile;
use laser_dac::ether_dream::sim::SimServer;
use laser_dac::receiver::{IdnServer, ReceivedPoint, ServerBehavior, ServerConfig, ServerHandle};

use crate::desktop::{Desktop, Process, eventually};
use crate::support::{Folder, distance_to, page};

/// Each point's place, and the brightest of its colours.
type Points = Vec<(DVec2, f64)>;

struct Log(Arc<Mutex<Points>>);

impl ServerBehavior for Log {
    fn on_points_received(&mut self, points: &[ReceivedPoint]) {
        let point = |own: &ReceivedPoint| (DVec2::new(own.x.into(), own.y.into()), own.r.max(own.g).max(own.b).into());
        self.0.lock().unwrap().extend(points.iter().map(point));
    }

    fn should_respond(&self, _: u8) -> bool {
        true
    }

    fn get_status_byte(&self) -> u8 {
        laser_dac::receiver::IDNFLG_STATUS_REALTIME
    }

    fn get_ack_result_code(&self) -> u8 {
        0
    }
}

enum Receiver {
    Idn(ServerHandle, Arc<Mutex<Points>>),
    EtherDream(SimServer),
}

impl Receiver {
    fn both() -> [fn() -> Self; 2] {
        let idn = || {
            let (points, config) = (
                Arc::<Mutex<Points>>::default(),
                ServerConfig::new("test").with_bind_address(([127, 0, 0, 1], 0).into()),
            );
            Self::Idn(IdnServer::new(config, Log(points.clone())).unwrap().spawn(), points)
        };
        let ether_dream = || {
            let server = SimServer::loopback(FirmwareProfile::ed2_r331()).unwrap();
            server.with_model(|model| model.set_record_input(true));
            Self::EtherDream(server)
        };
        [idn, ether_dream]
    }

    fn play(&self, desktop: &Desktop) -> Process {
        let device = match self {
            Self::Idn(server, _) => format!("idn:{}", server.addr),
            Self::EtherDream(server) => format!("ether-dream:{}", server.addr()),
        };
        desktop.folder.write("flag.svg", page("<path d='M20 90V10L80 30L20 50'/>"));
        desktop
            .folder
            .write("film.toml", "size = [200, 200]\nframes = 100\n[[plane]]\nkey = [{ frame = 0, art = 'flag.svg' }]");
        desktop.folder.write("hall.toml", "pps = 20000\npower = 0.5");
        desktop.play(&format!("film.toml --size 200x200 --send --profile hall.toml --device {device}"))
    }

    /// The points that have come, from the `first` on.
    fn points(&self, first: usize) -> Points {
        match self {
            Self::Idn(_, points) => points.lock().unwrap()[first..].into(),
            Self::EtherDream(server) => server.with_model(|model| {
                let points = model.received_points()[first..].iter();
                let level = |own: [u16; 3]| f64::from(own.into_iter().max().unwrap()) / 65535.0;
                points
                    .map(|own| (DVec2::new(own.x.into(), own.y.into()) / 32767.0, level([own.r, own.g, own.b])))
                    .collect()
            }),
        }
    }

    /// Waits for a fifth of a second of points, from now on, that is lit or is all dark.
    #[track_caller]
    fn until_lit(&self, is_lit: bool) -> Points {
        let first = self.points(0).len();
        let is_so = |run: &&[(DVec2, f64)]| {
            if is_lit {
                run.iter().filter(|own| own.1 > 0.0).count() > 2000
            } else {
                run.iter().all(|own| own.1 == 0.0)
            }
        };
        eventually(&format!("lit was {is_lit}"), || self.points(first).chunks_exact(4000).find(is_so).map(Vec::from))
    }

    fn arm(&self, desktop: &Desktop) -> Points {
        desktop.press("F9");
        self.until_lit(true)
    }
}

#[test]
fn a_laser_starts_disarmed_draws_the_picture_and_goes_dark_on_every_kind_of_stop() {
    for start in Receiver::both() {
        let (desktop, receiver) = (Desktop::new(Folder::new()), start());
        let mut program = receiver.play(&desktop);
        desktop.until("the flag was shown", |shot| shot.beam().is_some());
        receiver.until_lit(false);
        assert!(receiver.points(0).iter().all(|own| own.1 == 0.0));

        let points = receiver.arm(&desktop);
        let corners = [[-0.6, -0.8], [-0.6, 0.8], [0.6, 0.4], [-0.6, 0.0]].map(DVec2::from);
        let (flag, lit) =
            ([0, 1, 2].map(|side| [corners[side], corners[side + 1]]), points.iter().filter(|own| own.1 > 0.0));
        let stray = lit.clone().find(|own| distance_to(&flag, own.0) > 0.01 || (own.1 - 0.5).abs() > 0.01);
        assert!(stray.is_none(), "{stray:?}");
        assert!(corners.iter().all(|corner| lit.clone().any(|own| own.0.distance(*corner) < 0.01)));
        assert!(points.windows(2).all(|ends| ends[1].1 == 0.0 || ends[0].0.distance(ends[1].0) < 0.081));

        desktop.press("space");
        receiver.until_lit(false);
        desktop.press("space");
        receiver.until_lit(true);
        desktop.press("Escape");
        receiver.until_lit(false);

        // After a stall it stays dark until it is armed again.
        receiver.arm(&desktop);
        program.signal("STOP");
        desktop.xdotool("sleep 0.6");
        let stalled = receiver.points(0).len();
        program.signal("CONT");
        receiver.until_lit(false);
        assert!(receiver.points(stalled).iter().skip(1000).all(|own| own.1 == 0.0));

        for signal in ["", "TERM", "INT"] {
            receiver.arm(&desktop);
            if signal.is_empty() {
                desktop.press("ctrl+q")
            } else {
                program.signal(signal)
            }
            program.wait().succeeds();
            assert!(receiver.points(0).iter().rev().take(200).all(|own| own.1 == 0.0), "{signal}");
            eventually("its window went", || desktop.xdotool("search --name Multiplane").is_empty().then_some(()));
            program = receiver.play(&desktop);
            desktop.until("the flag was shown", |shot| shot.beam().is_some());
        }
        drop(receiver);
        program.wait().fails(1, &["link to the laser was lost"]);
    }
}

#[test]
fn a_laser_that_is_not_there_is_named() {
    let desktop = Desktop::new(Folder::new());
    let silent = std::net::UdpSocket::bind("127.0.0.1:0").unwrap();
    let address = silent.local_addr().unwrap();
    desktop
        .play(&format!("--send --device idn:{address}"))
        .wait()
        .fails(1, &[&format!("idn:{address}"), "does not answer"]);
}
