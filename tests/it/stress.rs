//! `multiplane stress`. Nothing here depends on how fast the machine is.

use multiplane::unstable::app::stress::{LoadRun, search};
use serde_json::Value;

use crate::desktop::Desktop;
use crate::support::{Folder, PROGRAM, assert_near, assert_says, with_keys};

const SMALL: &str = "stress --size 160x90 --count 12";

fn json(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[test]
fn a_sweep_runs_every_mix_and_writes_its_report_and_trace() {
    let folder = Folder::new();
    let flags = "--points 250,123457 --planes 1,7 --segment 9 --json --report out/r.html --trace out/t.json";
    let found = json(&folder.run(&format!("{SMALL} {flags}")).succeeds().out);
    let runs = found["runs"].as_array().unwrap();
    assert_eq!(
        runs.iter().map(|run| run["points"].as_u64().unwrap()).collect::<Vec<_>>(),
        [250, 123_457, 250, 123_457]
    );
    for run in runs.iter().chain([&found]) {
        assert!(
            run["frames"] == 12 && run["dropped"].is_u64() && run["reduced"] == 0 && run["adapter"].is_string(),
            "{run}"
        );
        assert!(["p50", "p90", "p99", "max"].map(|name| number(&run["frame_ms"][name])).is_sorted());
        assert_near(
            1e3 / number(&run["low_fps"]),
            number(&run["frame_ms"]["max"]),
            0.01 * number(&run["frame_ms"]["max"]),
        );
        let ms = |device: &str| number(&run["device_ms"][device]);
        assert!(
            ms("host") > 0.0
                && ms("display") <= 1e3 / number(&run["fps"]) + 0.01
                && number(&run["peak_memory_mb"]) > 10.0
        );
        assert!(run["device_ms"]["gpu_beam"].is_null() || ms("gpu_beam") + ms("gpu_phosphor") <= ms("display") + 0.01);
    }
    let page = folder.read("out/r.html");
    assert!(page.matches("<svg").count() == 9 && !page.contains("src=") && !page.contains("href="));
    let trace = json(&folder.read("out/t.json"));
    let named =
        |name: &'static str| trace["traceEvents"].as_array().unwrap().iter().filter(move |event| event["name"] == name);
    assert_eq!((named("draw").count(), named("process_name").count()), (48, 4));
    assert!(named("inbetween").any(|event| event["args"]["plane"] == 6 && number(&event["dur"]) >= 0.0));
}

#[test]
fn a_scene_is_run_round_and_round_and_its_name_stays_text() {
    let folder = with_keys();
    std::fs::rename(folder.path("keys"), folder.path("<b>&")).unwrap();
    assert_says(
        folder.run("stress <b>& --size 160x90 --count 60 --report r.html").succeeds().out,
        &["<b>& at 160x90", "60 frames", "1% low"],
    );
    assert!(folder.read("r.html").contains("&lt;b&gt;&amp; at") && !folder.read("r.html").contains("<b>"));
    folder.run("stress <b>& --count 1 --report <b>&/1.svg").fails(2, &["does not take the name of a scene, of art"]);
    folder.run("stress <b>& --points 9").fails(2, &["--points"]);
    folder.run("stress --points 999999999").fails(2, &["16000000"]);
}

#[test]
fn a_slow_device_is_named_as_the_limit() {
    let folder = Folder::new();
    let host = json(&folder.run(&format!("{SMALL} --slow-host 150 --json")).succeeds().out);
    assert!(
        host["limit"] == "host" && number(&host["frame_ms"]["p50"]) > 100.0 && number(&host["dropped"]) >= 24.0,
        "{host}"
    );
    let disk =
        json(&folder.run("stress --size 16x9 --points 9 --count 40 --fps 1 --slow-disk 200 --json").succeeds().out);
    assert!(disk["limit"] == "disk" && number(&disk["device_ms"]["disk_wait"]) > 0.0, "{disk}");
}

#[test]
fn the_gates_exit_with_3() {
    let folder = Folder::new();
    let status = |flags: &str| folder.run(&format!("{SMALL} {flags}")).status;
    assert_eq!((status("--min-fps 0.01"), status("--min-fps 1000000")), (Some(0), Some(3)));
    let mut saved = json(&folder.run(&format!("{SMALL} --json")).succeeds().out);
    for (ms, expected) in [(1e6, 0), (1e-4, 3)] {
        saved["runs"][0]["frame_ms"]["p50"] = ms.into();
        folder.write("saved.json", saved.to_string());
        assert_eq!(status("--compare saved.json"), Some(expected));
    }
    for unlike in ["--points 5", "--budget 100", "--slow-host 1"] {
        assert_eq!(status(&format!("--compare saved.json {unlike}")), Some(1));
    }
    folder.write("saved.json", "\n{}");
    folder.run("stress --compare saved.json").fails(1, &["saved.json:2", "stress --json"]);
}

#[test]
fn it_runs_in_colour() {
    let ran = Folder::new().run("stress --look colour --points 500 --size 160x90 --count 3 --json").succeeds();
    assert_says(&ran.out, &["500 points, in colour", "\"frames\": 3"]);
}

#[test]
fn with_no_adapter_it_needs_no_driver_and_gives_each_plane_its_time() {
    let folder = Folder::new();
    for look in ["scope", "colour"] {
        let arguments = format!("{SMALL} --planes 3 --look {look} --adapter none --json");
        let output = folder.command(PROGRAM).args(arguments.split(' ')).env("WGPU_BACKEND", "dx12").output().unwrap();
        let run = json(&String::from_utf8_lossy(&output.stdout));
        let planes = run["planes"].as_array().unwrap();
        assert!(planes.len() == 3 && planes.iter().all(|plane| number(&plane["processor_ms"]) > 0.0), "{run}");
        assert!(number(&run["processor_ms"]["p50"]) > 0.0 && run["device_ms"]["gpu_beam"].is_null(), "{run}");
    }
    folder.run("stress --adapter none --window").fails(2, &["--window"]);
}

#[test]
fn a_search_sorts_its_runs_and_doubts_a_rate_that_fewer_points_failed() {
    // A stall spoils the 99th percentile of the first run, which has the fewest points.
    for is_stalled in [false, true] {
        let run = |points: usize, _, _| {
            let (mut run, ms) = (LoadRun::default(), 1.0 + 1e-4 * points as f64);
            let p99 = if is_stalled && points == 100 { 500.0 } else { ms };
            (run.stats.points, run.stats.frame_ms.p50, run.stats.frame_ms.p99, run.fps) =
                (points as u64, ms, p99, 1e3 / ms);
            Ok(run)
        };
        let (runs, holds) = search(run).unwrap();
        assert!(runs.is_sorted_by_key(|run| run.stats.points));
        assert!(holds.iter().all(|hold| hold.is_noisy == is_stalled && hold.points.is_some()), "{holds:?}");
        assert!(holds.iter().all(|hold| hold.failed_points.is_none_or(|failed| Some(failed) > hold.points)));
    }
}

#[test]
fn it_runs_in_a_window() {
    let desktop = Desktop::new(Folder::new());
    let arguments = "stress --window --size 320x180,200x300 --count 5 --json".split(' ');
    let found = json(&Desktop::spawn(desktop.command(PROGRAM).args(arguments)).wait().succeeds().out);
    assert_eq!((&found["runs"][0]["size"], &found["runs"][1]["size"]), (&json("[320, 180]"), &json("[200, 300]")));
}

#[test]
fn the_search_finds_what_a_known_machine_holds_in_about_a_minute() {
    for (fixed_ms, ms_a_point) in [(9.0, 2e-4), (0.5, 1e-5), (200.0, 1e-3)] {
        let mut seconds = 0.0;
        let run = |points: usize, count: u32, _| {
            let (mut run, ms) = (LoadRun::default(), fixed_ms + ms_a_point * points as f64);
            (run.stats.points, run.stats.frame_ms.p50, run.stats.frame_ms.p99, run.fps) =
                (points as u64, ms, 1.1 * ms, 1e3 / ms);
            seconds += ms / 1e3 * f64::from(count) + (ms * 0.048).min(2.0);
            Ok(run)
        };
        for hold in search(run).unwrap().1 {
            let most = ((1e3 / hold.fps / 1.1 - fixed_ms) / ms_a_point).min(6.4e6);
            assert_eq!(hold.points.is_some(), most > 100.0, "{hold:?}");
            assert!(
                hold.points.is_none_or(|points| (0.8 * most..=most).contains(&(points as f64))),
                "{hold:?} of {most}"
            );
        }
        assert!(seconds < 75.0, "{seconds}");
    }
}
