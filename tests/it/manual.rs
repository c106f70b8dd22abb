//! Every command and snippet of the README, the manual and `--help` is run. `tests/manual` has their files.

use std::path::{Path, PathBuf};

use multiplane::unstable::app::controls::Config;
use multiplane::unstable::scene::laser_profile;

use crate::desktop::Desktop;
use crate::support::{CHECKOUT, Folder, PROGRAM, Ran};

fn pages() -> Vec<(PathBuf, String)> {
    let docs = Path::new(CHECKOUT).join("docs").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let mut paths: Vec<_> = docs.filter(|path| path.is_file()).collect();
    paths.sort();
    paths.extend(["README.md", "ARCHITECTURE.md"].map(|name| Path::new(CHECKOUT).join(name)));
    paths.into_iter().map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect()
}

/// Each fenced block, with its language.
fn blocks(text: &str) -> impl Iterator<Item = (&str, &str)> {
    text.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap())
}

#[track_caller]
fn run(desktop: &Desktop, script: &str) {
    let mut bash = desktop.command("bash");
    bash.env("PATH", format!("{CHECKOUT}/tests/manual:{}", std::env::var("PATH").unwrap()));
    bash.env("PROGRAM", PROGRAM).env("CARGO", env!("CARGO")).env("CHECKOUT", CHECKOUT);
    bash.env("XDG_STATE_HOME", desktop.folder.path("state")).env("XDG_DATA_HOME", desktop.folder.path("data"));
    let ran = Ran::from(bash.args(["-eu", "-c", &format!("rm -rf frames\n{script}")]).output().unwrap());
    assert_eq!(ran.status, Some(0), "{script}\n{}", ran.err);
}

#[test]
fn every_command_and_snippet_works() {
    let desktop = Desktop::new(Folder::new());
    let (folder, mut count) = (&desktop.folder, 0);
    run(&desktop, "prepare \"$CHECKOUT\"");
    for (path, text) in pages() {
        for (language, block) in blocks(&text) {
            match language {
                "text" => continue,
                "sh" => run(&desktop, block),
                "toml" if block.starts_with("dead_zone") => drop(Config::parse(&path, block).unwrap()),
                "toml" if block.starts_with("pps") => drop(laser_profile(&path, block).unwrap()),
                "toml" if path.ends_with("first-film.md") => {
                    folder.write("bird.toml", folder.read("bird.toml") + block);
                    assert_eq!(folder.run("check bird.toml").succeeds().err, "");
                }
                "toml" => {
                    folder.write("snippet.toml", block);
                    let ran = [folder.run("check snippet.toml"), folder.run("render snippet.toml -o snippet.svg")];
                    assert!(ran.iter().all(|ran| ran.status == Some(0) && ran.err.is_empty()), "{block}\n{ran:?}");
                }
                _ => panic!("{}: nothing runs a block of \"{language}\"", path.display()),
            }
            count += 1;
        }
    }
    for command in ["", "play", "render", "stress", "trace", "edit", "check", "new", "schema", "completions"] {
        let help = folder.run(&format!("{command} --help")).succeeds().out;
        run(&desktop, help.split_once("Examples:").unwrap().1);
    }
    assert!(count > 30, "{count}");
}

#[test]
fn every_link_leads_somewhere() {
    let anchor = |heading: &str| {
        heading.to_lowercase().replace(' ', "-").replace(|letter: char| !letter.is_alphanumeric() && letter != '-', "")
    };
    for (path, text) in pages() {
        let links = text.split("](").skip(1).map(|rest| rest.split(')').next().unwrap());
        for link in links.filter(|link| !link.starts_with("http")) {
            let (file, wanted) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            let text = String::from_utf8_lossy(&std::fs::read(target).unwrap_or_else(|_| panic!("{path:?}: {link}")))
                .into_owned();
            let mut headings = text.lines().filter_map(|line| line.strip_prefix('#')?.split_once(' '));
            assert!(wanted.is_empty() || headings.any(|(_, heading)| anchor(heading) == wanted), "{path:?}: {link}");
        }
    }
}
