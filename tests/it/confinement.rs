//! What a stranger's files may read, and what an output may replace.

use std::os::unix::fs::symlink;

use crate::support::{Folder, PROGRAM, Ran, assert_says, names, page, read_png, with_film};

const TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl skin\nf 1/1 2/1 3/1\n";

/// `shop/model/a.obj`, whose material has the texture of that name. `private/` has a red picture and nine floats.
fn with_obj(texture: &str) -> Folder {
    let folder = Folder::new();
    folder
        .write("private/floats.bin", [0.0_f32, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0].map(f32::to_le_bytes).concat());
    folder.paint_flat("private/photo.png", [255, 0, 0]);
    folder.write("shop/model/a.obj", format!("mtllib a.mtl\n{TRIANGLE}"));
    folder.write("shop/model/a.mtl", format!("newmtl skin\nmap_Kd {texture}\n"));
    folder
}

fn gltf(buffer: &str) -> String {
    format!(
        r#"{{"asset": {{"version": "2.0"}}, "scenes": [{{"nodes": [0]}}], "nodes": [{{"mesh": 0}}],
        "meshes": [{{"primitives": [{{"attributes": {{"POSITION": 0}}}}]}}],
        "accessors": [{{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}}],
        "bufferViews": [{{"buffer": 0, "byteLength": 36}}], "buffers": [{{"byteLength": 36, "uri": "{buffer}"}}]}}"#
    )
}

/// The strongest of the three channels, summed over the model's pixels.
fn hue(folder: &Folder, flags: &str) -> usize {
    let ran = folder.run(&format!("render shop/model/a.obj --look colour --size 64x64 -o out.png {flags}")).succeeds();
    assert_eq!(ran.err, "");
    let pixels = read_png(&folder.path("out.png")).1;
    (0..3).max_by_key(|&channel| pixels.iter().map(|pixel| u32::from(pixel[channel])).sum::<u32>()).unwrap()
}

#[test]
fn a_texture_outside_the_model_is_refused_however_it_is_reached() {
    let ways = ["../../private/photo.png", r"..\..\PRIVATE\Photo.png", "//../../private/photo.png", "link.png"];
    for texture in ways.into_iter().chain(["door/photo.png", "../textures/photo.png"]) {
        let folder = with_obj(texture);
        symlink("../../private/photo.png", folder.path("shop/model/link.png")).unwrap();
        symlink("../../private", folder.path("shop/model/door")).unwrap();
        symlink("../private", folder.path("shop/textures")).unwrap();
        let ran = folder.run("render shop/model/a.obj --look colour -o out.png");
        ran.fails(1, &["a.mtl:2", ".png\" is outside the model's folder", "--allow", "private"]);
        assert!(!folder.path("out.png").exists());
        folder.run("check shop/model/a.obj --allow private").succeeds();
    }
    let folder = with_obj("../../private/photo.png");
    assert_eq!(hue(&folder, "--allow private"), 0);
    let mut by_variable = folder.command(PROGRAM);
    by_variable.env("MULTIPLANE_ALLOW", "/nowhere:private").args(["check", "shop/model/a.obj"]);
    Ran::from(by_variable.output().unwrap()).succeeds();
}

#[test]
fn a_model_reads_below_itself_and_images_from_textures_beside_it() {
    for (texture, place) in [
        ("maps/photo.png", "shop/model/maps/photo.png"),
        ("../Textures/wood/photo.png", "shop/Textures/wood/photo.png"),
        ("../../private/photo.png", "shop/model/photo.png"),
    ] {
        let folder = with_obj(texture);
        folder.write(place, "");
        folder.paint_flat(place, [0, 255, 0]);
        assert_eq!(hue(&folder, ""), 1, "{texture}");
    }
}

#[test]
fn buffers_and_materials_stay_within_the_models_own_folder() {
    let folder = with_obj("");
    let floats = std::fs::read(folder.path("private/floats.bin")).unwrap();
    let whole = folder.path("private/floats.bin").display().to_string();
    for name in ["shop/textures/beside.bin", "shop/model/own.bin"] {
        folder.write(name, &floats);
    }
    for uri in [
        "../../private/floats.bin",
        "%2e%2e/%2e%2e/private/floats.bin",
        "../textures/beside.bin",
        &whole,
        &format!("file://{whole}"),
    ] {
        folder.write("shop/model/a.gltf", gltf(uri));
        folder.run("render shop/model/a.gltf -o out.svg").fails(1, &["a.gltf", ".bin\" is outside", "--allow"]);
    }
    // From its own folder, a model's path has no folder in it.
    let mut inside = folder.command(PROGRAM);
    inside.current_dir(folder.path("shop/model")).args(["check", "a.gltf"]);
    Ran::from(inside.output().unwrap()).fails(1, &["is outside"]);
    folder.write("shop/model/a.gltf", gltf("own.bin"));
    folder.run("render shop/model/a.gltf -o out.svg").succeeds();
    folder.write("private/other.mtl", "newmtl skin\nKd 1 0 0\n");
    folder.write("shop/model/a.obj", format!("mtllib ../../private/other.mtl\n{TRIANGLE}"));
    folder.run("check shop/model/a.obj").fails(1, &["a.obj:1", "other.mtl\" is outside"]);
}

/// Each name is refused by its spelling, so no computer is asked for anything.
#[test]
fn a_scene_does_not_reach_a_network_share_unasked() {
    let folder = Folder::new();
    folder.write("a.svg", page("<path d='M0 0H9'/>"));
    symlink("/net/share.invalid", folder.path("door")).unwrap();
    let climbing = "../".repeat(20) + "net/share.invalid/a.svg";
    let windows =
        [r"\\share.invalid\art\a.svg", r"\\?\UNC\share.invalid\art\a.svg", r"\??\UNC\share.invalid\art\a.svg"];
    for name in
        windows.into_iter().chain(["//share.invalid/art/a.svg", "/net/share.invalid/a.svg", "door/a.svg", &climbing])
    {
        for text in [format!("\nsound = '{name}'"), format!("[[plane]]\nkey = [{{ frame = 0, art = '{name}' }}]")] {
            let fault = folder.scene(&text).unwrap_err();
            assert_says(fault, &["scene.toml:2", "network share", "\"share.invalid\"", "--allow"]);
        }
    }
    folder.scene(&format!("[[plane]]\nkey = [{{ frame = 0, art = '/{}' }}]", folder.path("a.svg").display())).unwrap();
}

#[test]
fn every_file_that_a_model_reads_is_an_input() {
    let folder = with_obj("tex.png");
    folder.paint_flat("shop/model/tex.png", [0, 255, 0]);
    folder.write("shop/model/a.gltf", gltf("floats.wav"));
    std::fs::copy(folder.path("private/floats.bin"), folder.path("shop/model/floats.wav")).unwrap();
    folder.write("film.toml", "[[plane]]\nkey = [{ frame = 0, art = 'shop/model/a.obj' }]");
    for command in [
        "render shop/model/a.obj -o shop/model/tex.png",
        "render film.toml -o shop/model/tex.png --contact-sheet",
        "render shop/model/a.gltf -o shop/model/floats.wav",
        "play film.toml --stats shop/model/a.mtl",
    ] {
        folder.run(command).fails(1, &["also an input"]);
    }
}

#[test]
fn no_output_is_aimed_at_other_work_by_a_link_or_a_slip() {
    let folder = with_film("");
    folder.write("notes.txt", "Mine.");
    symlink("notes.txt", folder.path("out.svg")).unwrap();
    folder.run("render film.toml -o out.svg").fails(1, &["out.svg", "link"]);
    assert_eq!(folder.read("notes.txt"), "Mine.");
    folder.write("far/still.svg", "");
    symlink("far/still.svg", folder.path("near.svg")).unwrap();
    folder.run("render film.toml -o near.svg").succeeds();
    assert_says(folder.read("far/still.svg"), &["<polyline"]);
    for flag in ["play --stats", "edit --stats", "stress --report", "stress --trace"] {
        folder.run(&format!("{flag} film.toml")).fails(2, &["name of a scene"]);
    }
}

#[test]
fn a_killed_runs_temporary_files_are_cleared_and_no_others() {
    let folder = with_film("");
    let others = [".3.svg.Backup", ".3.svg.old123", ".4.svg.inUSe1", ".notes.txt.aB3dEf"];
    for name in others.into_iter().chain([".3.svg.aB3dEf", ".11.svg.Zq9XoP"]) {
        folder.write(&format!("out/{name}"), "half");
    }
    let busy = std::fs::File::open(folder.path("out/.4.svg.inUSe1")).unwrap();
    busy.lock().unwrap();
    folder.run("render film.toml -o out/%d.svg --frames 0").succeeds();
    assert_eq!(names(&folder.path("out")), [&others[..], &["0.svg"]].concat());
}
