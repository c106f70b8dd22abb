//! What a newcomer needs besides the film itself.

use std::path::Path;

use crate::support::{CHECKOUT, Folder, PROGRAM, Ran, assert_says, difference, files_under, read_png};

#[test]
fn new_writes_a_scene_that_plays_under_any_name_and_writes_over_nothing() {
    let folder = Folder::new();
    for name in ["deep/film", "-it's \"<b>\" \\.toml"] {
        let run = |command: &str, name: &str| {
            Ran::from(folder.command(PROGRAM).args([command, "--", name]).output().unwrap())
        };
        run("new", name).succeeds();
        let scene = format!("{}.toml", name.trim_end_matches(".toml"));
        assert_eq!(run("check", &scene).succeeds().err, "");
        folder.write(&scene, "mine");
        run("new", name).fails(1, &[&scene, "already"]);
        assert_eq!(folder.read(&scene), "mine");
    }
    folder.run("new film.svg").fails(2, &[".toml"]);
}

#[test]
fn bash_completes_commands_and_flags() {
    let folder = Folder::new();
    folder.write("complete.bash", folder.run("completions bash").succeeds().out);
    let script = ". complete.bash; COMP_WORDS=(multiplane render --con); COMP_CWORD=2; _multiplane multiplane --con render; echo $COMPREPLY";
    assert_eq!(Ran::from(folder.command("bash").args(["-c", script]).output().unwrap()).out, "--contact-sheet\n");
    ["zsh", "fish", "powershell"]
        .iter()
        .for_each(|shell| assert_says(folder.run(&format!("completions {shell}")).out, &["contact-sheet"]));
}

#[test]
fn the_schema_takes_every_scene_and_refuses_mistakes() {
    let folder = Folder::new();
    folder.write("schema.json", folder.run("schema").succeeds().out);
    let validate = |scenes: &[String]| {
        // Debian's own Python, which is the one that has its jsonschema.
        let mut python = folder.command("/usr/bin/python3");
        python.args(["-m", "jsonschema"]);
        for (index, scene) in scenes.iter().enumerate() {
            let json = serde_json::to_string(&scene.parse::<toml::Table>().unwrap()).unwrap();
            python.arg("-i").arg(folder.write(&format!("{index}.json"), json));
        }
        Ran::from(python.arg("schema.json").output().unwrap())
    };
    let samples =
        files_under(&Path::new(CHECKOUT).join("scenes")).into_iter().filter(|path| path.extension().unwrap() == "toml");
    validate(&Vec::from_iter(
        samples.chain(crate::promises::scenes()).map(|path| std::fs::read_to_string(path).unwrap()),
    ))
    .succeeds();
    let wrong =
        ["fsp = 1", "look = 'sepia'", "[[plane]]\nmove = [{ frame = 0, position = [1, 2] }]", "[[observer]]\nfov = 3"];
    assert_says(validate(&wrong.map(String::from)).err, &["'fsp'", "'sepia'", "[1, 2]", "'frame' is a required"]);
}

#[test]
fn opengl_draws_what_vulkan_does() {
    let folder = Folder::new();
    let run = |back_end: &str, arguments: &str| {
        let mut command = folder.command(PROGRAM);
        Ran::from(command.env("WGPU_BACKEND", back_end).args(arguments.split(' ')).output().unwrap()).succeeds().out
    };
    for look in ["scope", "colour"] {
        let [vulkan, gl] = ["vulkan", "gl"].map(|back_end| {
            run(
                back_end,
                &format!(
                    "render {CHECKOUT}/tests/promises/1/colour.toml -o a.png --size 320x180 --frames 5 --look {look}"
                ),
            );
            read_png(&folder.path("a.png")).1.concat()
        });
        assert!(difference(&vulkan, &gl).0 <= 2 && vulkan.iter().any(|&level| level > 100), "{look}");
    }
    // With no Vulkan driver to be found, it is OpenGL or nothing.
    let mut command = folder.command(PROGRAM);
    command.env("VK_ICD_FILENAMES", "none").args([
        "render",
        &format!("{CHECKOUT}/tests/promises/1/colour.toml"),
        "-o",
        "b.png",
        "--size",
        "64x36",
    ]);
    Ran::from(command.output().unwrap()).succeeds();
}

#[test]
fn text_is_drawn_on_a_machine_with_no_fonts() {
    let folder = Folder::new();
    folder.write("fonts.conf", format!("<fontconfig><dir>{}</dir></fontconfig>", folder.path("").display()));
    let lines = |family: &str| {
        folder.write("a.svg", format!("<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 99 20'><text y='15' font-family='{family}'>Loop</text></svg>"));
        let mut command = folder.command(PROGRAM);
        command
            .env("FONTCONFIG_FILE", folder.path("fonts.conf"))
            .env("HOME", folder.path(""))
            .env("XDG_DATA_HOME", folder.path(""));
        Ran::from(command.args(["render", "a.svg", "-o", "out.svg"]).output().unwrap()).succeeds();
        folder.read("out.svg")
    };
    // One outline for the L, and two for each of the rest. All fall back on the one that is built in.
    assert_eq!(lines("Ubuntu").matches("<polyline").count(), 7);
    ["DejaVu Sans", "serif", "No Such Font"].into_iter().for_each(|family| assert_eq!(lines(family), lines("Ubuntu")));
}
