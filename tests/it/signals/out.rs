//! Scenes as signals.

use std::sync::mpsc;

use glam::{Vec2, Vec3};
use multiplane::unstable::animate::signal::{Deflector, LitLine, Modulation, Scanner, Tour};
use multiplane::unstable::app::sound::{SendCommand, Sender};
use multiplane::unstable::formats::polylines::OutputLine;

use crate::support::{Folder, assert_near, assert_says, distance_to, lines, page};

/// Twelve frames of 1920 by 1080, in which a face moves and a line runs out of the frame.
fn with_film() -> Folder {
    let folder = Folder::new();
    let face = |x: u32| {
        format!(
            "<g transform='translate({x})'><circle cx='30' cy='45' r='25'/><circle cx='21' cy='38' r='2'/><rect x='35' y='35' width='6' height='5' stroke='red'/><path d='M18 53q12 14 24 0'/></g>"
        )
    };
    folder.write("1.svg", page(&face(0)));
    folder.write("2.svg", page(&face(35)));
    folder.write("ground.svg", page("<path d='M0 60l45 0 5-4 50 6' stroke='#0000ff'/>"));
    let keys = "key = [{ frame = 0, art = '1.svg' }, { frame = 11, art = '2.svg' }]";
    folder.write(
        "film.toml",
        format!("[[plane]]\n{keys}\n[[plane]]\nwidth = 20\nkey = [{{ frame = 0, art = 'ground.svg' }}]"),
    );
    folder
}

/// The furthest that any part of `from` is from all of `to`.
fn furthest(from: &[OutputLine], to: &[OutputLine]) -> f64 {
    let sides = |pieces: &[OutputLine]| {
        Vec::from_iter(pieces.iter().flat_map(|piece| piece.points.windows(2).map(|ends| [ends[0], ends[1]])))
    };
    let to = sides(to);
    sides(from)
        .iter()
        .flat_map(|[a, b]| [0.0, 0.3, 0.7, 1.0].map(|t| distance_to(&to, a.lerp(*b, t))))
        .fold(0.0, f64::max)
}

#[test]
fn a_scene_that_is_written_and_played_back_lands_on_its_own_lines() {
    let folder = with_film();
    let open = |name: &str| folder.open(name).unwrap();
    for out in [
        "a.ild",
        "a.ild --ilda-format 1",
        "a.wav --blanking",
        "a.wav --blanking --rate 44100",
        "a.wav --blanking --pps 30000",
        "a.wav",
    ] {
        assert_eq!(folder.run(&format!("render film.toml -o {out}")).succeeds().err, "");
        let played = open(&out[..5]);
        assert_eq!(played.frames, 12, "{out}");
        for frame in [0, 5, 11] {
            let (own, mut back) = (lines(&open("film.toml"), frame), lines(&played, frame));
            let missing = furthest(&own, &back);
            // With no blanking there are jumps, which must be faint.
            back.retain(|piece| out != "a.wav" || piece.opacity > 0.4);
            let stray = furthest(&back, &own);
            assert!(
                missing.max(stray) < 0.005 * 1920.0 && !back.is_empty(),
                "{out}, frame {frame}: {missing} and {stray} px"
            );
        }
    }
}

#[test]
fn other_readers_agree_on_the_sound_and_y_is_up() {
    let folder = with_film();
    folder.write(
        "stroke.svg",
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 160 90'><path d='M0 0L80 22.5' stroke='red'/></svg>",
    );
    for (flags, rate, channels) in [("", 96_000, 2), ("--rate 44100 --blanking", 44_100, 3)] {
        folder.run(&format!("render film.toml -o a.wav {flags}")).succeeds();
        let probed = folder.tool(
            "ffprobe",
            "-v error -show_entries stream=codec_name,sample_rate,channels,duration_ts -of csv=p=0 a.wav",
        );
        assert_eq!(probed.trim(), format!("pcm_s16le,{rate},{channels},{}", rate / 2));
        assert_eq!(
            ["-r", "-c", "-s"].map(|what| folder.tool("soxi", &format!("{what} a.wav")).trim().parse::<u32>().unwrap()),
            [rate, channels, rate / 2]
        );
    }
    folder.run("render stroke.svg -o a.wav --blanking").succeeds();
    let table = folder.tool("sox", "a.wav -t dat -");
    let rows = table
        .lines()
        .filter(|line| !line.starts_with(';'))
        .map(|line| Vec::from_iter(line.split_whitespace().map(|word| word.parse::<f64>().unwrap())));
    let lit = Vec::from_iter(rows.filter(|row| row[3] > 0.99));
    lit.iter().for_each(|row| assert_near(row[2], 0.28125 * (1.0 - row[1]), 1e-3));
    assert!(lit.len() > 2500 && lit.iter().any(|row| row[1] < -0.999));
}

#[test]
fn ilda_is_byte_for_byte_as_its_specification_says() {
    let folder = with_film();
    for (format, each, colours) in
        [(5, 8, vec![vec![0, 0, 255], vec![255, 0, 0], vec![255; 3]]), (1, 6, vec![vec![0], vec![40], vec![56]])]
    {
        folder.run(&format!("render film.toml -o a.ild --ilda-format {format} --pps 24000")).succeeds();
        let bytes = std::fs::read(folder.path("a.ild")).unwrap();
        assert_eq!(bytes.len(), 12 * (32 + 1000 * each) + 32);
        for (number, section) in bytes.chunks(32 + 1000 * each).enumerate() {
            let (header, records) = section.split_at(32);
            assert_eq!(header[..8], [b'I', b'L', b'D', b'A', 0, 0, 0, format]);
            assert!(header[8..24].iter().all(u8::is_ascii_graphic));
            assert_eq!(
                header[24..],
                if number < 12 { [3, 232, 0, number as u8, 0, 12, 0, 0] } else { [0, 0, 0, 0, 0, 12, 0, 0] }
            );
            let mut seen = std::collections::BTreeSet::new();
            for (index, record) in records.chunks(each).enumerate() {
                assert_eq!(record[4] & !0x40, if index == 999 { 0x80 } else { 0 });
                assert!(i16::from_be_bytes([record[2], record[3]]).abs() <= 18_432 && (index > 0 || record[4] == 0x40));
                if record[4] & 0x40 == 0 {
                    seen.insert(record[5..].to_vec());
                } else {
                    assert!(record[5..].iter().all(|&byte| byte == 0));
                }
            }
            assert!(number == 12 || seen.iter().eq(&colours), "{seen:?}");
        }
    }
}

#[test]
fn too_much_for_the_device_is_warned_of_and_a_budget_mends_it() {
    let folder = Folder::new();
    let ring = |index: u32| {
        format!(
            "<circle cx='{}' cy='{}' r='{}'/>",
            3 + index % 20 * 5,
            3 + index / 20 * 5,
            1.0 + f64::from(index) / 400.0
        )
    };
    folder.write("a.svg", page(&(0..400).map(ring).collect::<String>()));
    for out in ["a.ild", "a.wav --rate 48000"] {
        assert_says(
            folder.run(&format!("render a.svg -o {out}")).succeeds().err,
            &["warning", "frame 0", "flicker", "--budget"],
        );
        assert_eq!(folder.run(&format!("render a.svg --budget 200 -o {out}")).succeeds().err, "");
    }
    folder.run("render a.wav -o a.wav").fails(1, &["also an input"]);
    folder.run("render a.svg -o %04d.ild").fails(2, &["one file"]);
}

pub fn leg(points: &[[f32; 2]]) -> LitLine {
    LitLine { points: points.iter().map(|&at| at.into()).collect(), srgb: Vec3::ONE }
}

#[test]
fn the_order_is_short_and_stays_as_lines_move_come_and_go() {
    let mut random = fastrand::Rng::with_seed(1977);
    let mut legs = Vec::from_iter((0..300).map(|index| {
        let [x, y] = [random.f32(), random.f32()];
        LitLine { srgb: Vec3::splat(index as f32), ..leg(&[[x, y], [x + 0.05 * random.f32(), y + 0.02]]) }
    }));
    let travel =
        |legs: &[LitLine]| legs.windows(2).map(|pair| pair[0].points[1].distance(pair[1].points[0])).sum::<f32>();
    let named =
        |legs: &[LitLine]| Vec::from_iter(legs.iter().map(|leg| (leg.srgb.x, leg.points[0].y < leg.points[1].y)));
    let mut tour = Tour::default();
    let first = tour.order(&legs);
    assert!(travel(&first) < travel(&legs) / 10.0);
    for frame in 0..8 {
        legs.iter_mut()
            .flat_map(|leg| &mut leg.points)
            .for_each(|at| *at += 0.002 * Vec2::new(random.f32(), random.f32()));
        legs.truncate(300 - frame / 2);
        let mut kept = named(&first);
        kept.retain(|(index, _)| (*index as usize) < legs.len());
        assert_eq!(named(&tour.order(&legs)), kept);
    }
}

#[test]
fn lines_that_follow_on_are_drawn_as_one_even_where_they_cross() {
    // This figure of eight passes through the middle twice. Its last point is the nearer to where a tour begins.
    let corners = [[0.9, 0.5], [0.0, 0.0], [-0.5, 0.5], [0.1, 0.5], [0.0, 0.0], [-0.9, -0.9]];
    let pieces = Vec::from_iter(corners.windows(2).map(leg));
    let backwards = Vec::from_iter(corners.windows(2).rev().map(|ends| leg(&[ends[1], ends[0]])));
    assert_eq!(Tour::default().order(&pieces), backwards);
}

#[test]
fn the_beam_keeps_an_even_speed_and_dwells_at_corners_and_jumps() {
    let legs = [leg(&[[-0.9, -0.9], [0.9, -0.9], [0.9, 0.9]]), leg(&[[0.6, 0.9], [0.6, -0.3]])];
    let spots = Scanner::new(Deflector::Mirrors, 30_000.0, Modulation::Level).scan(&legs, 1250).spots;
    let steps = spots.windows(2).filter(|pair| pair[1].is_lit()).map(|pair| pair[0].at.distance(pair[1].at));
    steps.filter(|&step| step > 1e-6).for_each(|step| assert_near(f64::from(step) / (4.8 / 1180.0), 1.0, 0.03));
    let count = |at: [f32; 2], is_lit| {
        spots.iter().filter(|spot| spot.at.distance(at.into()) < 1e-5 && spot.is_lit() == is_lit).count()
    };
    assert_eq!((spots.len(), count([0.9, -0.9], true)), (1250, 4));
    assert_eq!(legs.iter().flat_map(|leg| &leg.points).filter(|at| count(at.to_array(), false) >= 3).count(), 2);
}

#[test]
fn an_underrun_or_a_stop_blanks_the_beam_and_it_goes_on_scanning() {
    let ((drive, drives), (spent, _freed)) = (mpsc::sync_channel(4), mpsc::sync_channel(4));
    let mut sender = Sender::new(drives, spent, true, vec![Vec3::X * 8.0, Vec3::X * 9.0]);
    let mut next = |told: Option<SendCommand>| {
        let mut out = [[9.0; 3]; 4];
        told.into_iter().for_each(|told| drive.send(told).unwrap());
        sender.fill(&mut out, 48_000.0);
        out.map(|[x, _, brightness]| (x as u8, brightness as u8))
    };
    let picture = |x: f32| Vec::from([0.0, 1.0, 2.0].map(|step| Vec3::new(x + step, 0.0, 1.0)));
    assert_eq!(next(None), [(8, 0), (9, 0), (8, 0), (9, 0)]);
    assert_eq!(next(Some(SendCommand::Scan(picture(1.0), Some(6)))), [(1, 1), (2, 1), (3, 1), (1, 1)]);
    assert_eq!(next(None), [(2, 1), (3, 1), (1, 0), (2, 0)]);
    assert_eq!(next(Some(SendCommand::Scan(picture(5.0), None))), [(3, 1), (5, 1), (6, 1), (7, 1)]);
    assert_eq!(next(Some(SendCommand::Blank)), [(5, 0), (6, 0), (7, 0), (5, 0)]);
}
