//! OBJ, glTF and BVH against answers worked out here.

use glam::{DMat3, DVec3, Vec3};
use multiplane::unstable::animate::solid::Model;
use multiplane::unstable::formats::model;
use serde_json::{Value, json};

use crate::support::{Folder, assert_near, assert_says};

#[track_caller]
fn assert_point(actual: Vec3, expected: impl Into<Vec3>) {
    let expected = expected.into();
    assert!(actual.distance(expected) < 1e-4, "{actual} is not {expected}");
}

fn read(name: &str, text: impl AsRef<[u8]>) -> multiplane::Result<Model> {
    Ok(model::read(&Folder::new().write(name, text))?.model)
}

/// One triangle on node 0, with its numbers in `data.bin`.
struct Gltf {
    root: Value,
    bytes: Vec<u8>,
}

impl Gltf {
    fn new() -> Self {
        let root = json!({
            "asset": { "version": "2.0" }, "scenes": [{ "nodes": [0] }], "nodes": [{ "mesh": 0 }],
            "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }], "accessors": [], "bufferViews": [],
        });
        let mut gltf = Self { root, bytes: Vec::new() };
        gltf.floats("VEC3", &[0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0]);
        gltf
    }

    fn accessor(&mut self, kind: &str, component: u32, numbers: usize, bytes: &[u8]) -> usize {
        let width = [("SCALAR", 1), ("VEC2", 2), ("VEC3", 3), ("VEC4", 4), ("MAT4", 16)]
            .iter()
            .find(|own| own.0 == kind)
            .unwrap()
            .1;
        let views = self.root["bufferViews"].as_array_mut().unwrap();
        views.push(json!({ "buffer": 0, "byteOffset": self.bytes.len(), "byteLength": bytes.len() }));
        let index = views.len() - 1;
        let accessor =
            json!({ "bufferView": index, "componentType": component, "count": numbers / width, "type": kind });
        self.root["accessors"].as_array_mut().unwrap().push(accessor);
        self.bytes.extend(bytes);
        self.root["buffers"] = json!([{ "uri": "data.bin", "byteLength": self.bytes.len() }]);
        index
    }

    fn floats(&mut self, kind: &str, numbers: &[f32]) -> usize {
        self.accessor(kind, 5126, numbers.len(), bytemuck::cast_slice(numbers))
    }

    /// Keys at one second and at three.
    fn keyed(mut self, node: usize, path: &str, interpolation: &str, values: &[f32]) -> Self {
        let kind =
            [("rotation", "VEC4"), ("weights", "SCALAR")].iter().find(|own| own.0 == path).map_or("VEC3", |own| own.1);
        let (input, output) = (self.floats("SCALAR", &[1.0, 3.0]), self.floats(kind, values));
        self.root["animations"] = json!([{
            "samplers": [{ "input": input, "output": output, "interpolation": interpolation }],
            "channels": [{ "sampler": 0, "target": { "node": node, "path": path } }],
        }]);
        self
    }

    fn with(mut self, key: &str, value: Value) -> Self {
        self.root[key] = value;
        self
    }

    fn read(&self) -> multiplane::Result<Model> {
        let folder = Folder::new();
        folder.write("data.bin", &self.bytes);
        Ok(model::read(&folder.write("model.gltf", self.root.to_string()))?.model)
    }

    fn at(&self, seconds: f64) -> Vec<Vec3> {
        self.read().unwrap().pose(Some(0), seconds).remove(0)
    }
}

const QUARTER_TURN: [f32; 8] =
    [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, std::f32::consts::FRAC_1_SQRT_2, std::f32::consts::FRAC_1_SQRT_2];

#[test]
fn the_three_interpolations_are_those_of_the_specification() {
    let ends = [0.0, 0.0, 0.0, 4.0, 8.0, 0.0];
    let step = Gltf::new().keyed(0, "translation", "STEP", &ends);
    assert_point(step.at(2.99)[0], Vec3::ZERO);
    assert_point(step.at(3.0)[0], [4.0, 8.0, 0.0]);
    let linear = Gltf::new().keyed(0, "translation", "LINEAR", &ends);
    for (seconds, share) in [(0.0, 0.0), (1.5, 0.25), (9.0, 1.0)] {
        assert_point(linear.at(seconds)[0], Vec3::new(4.0, 8.0, 0.0) * share);
    }
    // Each key is its slope in, its value and its slope out. Those outside the span are never used.
    let values = [99.0, 0.0, 0.0, 1.0, 0.0, 0.0, 3.0, 0.0, 0.0, -5.0, 0.0, 0.0, 2.0, 0.0, 0.0, 99.0, 0.0, 0.0];
    let (t, span) = (0.25_f32, 2.0);
    let x = (2.0 * t.powi(3) - 3.0 * t * t + 1.0)
        + span * (t.powi(3) - 2.0 * t * t + t) * 3.0
        + (-2.0 * t.powi(3) + 3.0 * t * t) * 2.0
        + span * (t.powi(3) - t * t) * -5.0;
    assert_point(Gltf::new().keyed(0, "translation", "CUBICSPLINE", &values).at(1.5)[0], [x, 0.0, 0.0]);
}

#[test]
fn rotations_turn_evenly_and_the_short_way() {
    let (sine, cosine) = 22.5_f32.to_radians().sin_cos();
    for sign in [1.0, -1.0] {
        let mut values = QUARTER_TURN;
        values[4..].iter_mut().for_each(|part| *part *= sign);
        assert_point(Gltf::new().keyed(0, "rotation", "LINEAR", &values).at(1.5)[1], [cosine, sine, 0.0]);
    }
}

#[test]
fn a_node_is_scaled_turned_and_moved_within_its_parent() {
    let nodes = json!([
        { "children": [1], "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 7, 1] },
        { "mesh": 0, "scale": [2, 1, 1], "rotation": QUARTER_TURN[4..], "translation": [10, 0, 0] },
    ]);
    assert_point(Gltf::new().with("nodes", nodes).at(0.0)[1], [10.0, 2.0, 7.0]);
}

#[test]
fn morph_targets_add_by_their_weights() {
    let mut gltf = Gltf::new();
    let targets =
        [[0.0, 0.0, 1.0], [2.0, 0.0, 0.0]].map(|shift| json!({ "POSITION": gltf.floats("VEC3", &shift.repeat(3)) }));
    gltf.root["meshes"][0]["primitives"][0]["targets"] = json!(targets);
    gltf.root["meshes"][0]["weights"] = json!([0.5, 0.0]);
    assert_point(gltf.at(0.0)[0], [0.0, 0.0, 0.5]);
    assert_point(gltf.keyed(0, "weights", "LINEAR", &[0.0, 1.0, 1.0, 0.0]).at(1.5)[2], [1.5, 1.0, 0.25]);
}

#[test]
fn a_skin_blends_its_joints_and_ignores_its_own_node() {
    let mut gltf = Gltf::new();
    let joints = gltf.accessor("VEC4", 5121, 12, &[0, 1, 0, 0].repeat(3));
    let weights = gltf.floats("VEC4", &[1.0, 0.0, 0.0, 0.0, 0.5, 0.5, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0]);
    let binds = [Vec3::ZERO, Vec3::X].map(|at| glam::Mat4::from_translation(at).to_cols_array());
    let binds = gltf.floats("MAT4", binds.as_flattened());
    gltf.root["meshes"][0]["primitives"][0]["attributes"] =
        json!({ "POSITION": 0, "JOINTS_0": joints, "WEIGHTS_0": weights });
    let nodes = json!([{ "mesh": 0, "skin": 0, "translation": [50, 0, 0] }, { "children": [2] }, { "translation": [-1, 0, 0] }]);
    let gltf = gltf.with("nodes", nodes).with("skins", json!([{ "joints": [1, 2], "inverseBindMatrices": binds }]));
    // The second joint turns a quarter about (-1, 0): it takes (1, 0) to (-1, 2), and (0, 1) to (-2, 1).
    let points = gltf.keyed(2, "rotation", "LINEAR", &QUARTER_TURN).at(3.0);
    points
        .into_iter()
        .zip([[0.0; 3], [0.0, 1.0, 0.0], [-2.0, 1.0, 0.0]])
        .for_each(|(at, expected)| assert_point(at, expected));
}

#[test]
fn faults_in_a_gltf_are_named() {
    let buffer = |uri: &str| Gltf::new().with("buffers", json!([{ "uri": uri, "byteLength": 36 }]));
    let mut indexed = Gltf::new();
    indexed.root["meshes"][0]["primitives"][0]["indices"] = indexed.accessor("SCALAR", 5121, 3, &[0, 1, 7]).into();
    let mut long = Gltf::new();
    long.root["accessors"][0]["count"] = 4_000_000_000_u64.into();
    let ring = json!([{ "mesh": 0, "children": [1] }, { "name": "elbow", "children": [0] }]);
    for (gltf, words) in [
        (buffer("gone.bin"), &["buffer 0 is missing", "gone.bin"][..]),
        (buffer("https://example.invalid/data.bin"), &["from disk only"]),
        (indexed, &["mesh 0", "index 7 is out of range"]),
        (long, &["accessor 0", "past the end"]),
        (Gltf::new().with("nodes", json!([{ "mesh": 3 }])), &["mesh index 3 is out of range"]),
        (Gltf::new().with("nodes", ring), &["cyclic"]),
        (
            Gltf::new().with("extensionsRequired", json!(["KHR_draco_mesh_compression"])),
            &["KHR_draco_mesh_compression"],
        ),
        (Gltf::new().keyed(0, "translation", "CUBICSPLINE", &[0.0; 6]), &["animation 0", "need 18 numbers"]),
    ] {
        assert_says(gltf.read().unwrap_err(), &[&["model.gltf"], words].concat());
    }
}

#[test]
fn a_glb_is_read_and_one_cut_anywhere_is_refused() {
    let Gltf { mut root, bytes } = Gltf::new();
    root["buffers"] = json!([{ "byteLength": 36 }]);
    let text = format!("{:<512}", root.to_string());
    let word = |number: usize| (number as u32).to_le_bytes();
    let glb = [
        b"glTF",
        &word(2),
        &word(28 + 512 + 36),
        &word(512),
        b"JSON",
        text.as_bytes(),
        &word(36),
        b"BIN\0",
        &bytes[..],
    ]
    .concat();
    assert_point(read("model.glb", &glb).unwrap().pose(None, 0.0)[0][2], Vec3::Y);
    (0..glb.len()).step_by(13).for_each(|end| assert_says(read("model.glb", &glb[..end]).unwrap_err(), &["model.glb"]));
}

#[test]
fn an_obj_may_count_backwards_and_have_hollow_polygons() {
    let text = "# an L\r\nv 0 0 0\r\nv 2 0 0\r\nv 2 1 0\r\nv 1 1 0\r\nv 1 2 0\r\nv 0 2 0\r\nvn 0 0 1\r\nf -4//1 -3//1 -2//1 -1//1 1//1 2//1\r\n";
    let model = read("L.OBJ", text).unwrap();
    let surface = &model.surfaces[0];
    let areas = surface
        .triangles
        .iter()
        .map(|corners| corners.map(|at| surface.rest[at as usize]))
        .map(|[a, b, c]| (b - a).cross(c - a).z / 2.0);
    assert!(areas.clone().all(|area| area > 0.0));
    assert_near(areas.sum::<f32>().into(), 3.0, 1e-6);
    assert_says(read("a.obj", "v 0 0 0\nv 1 0 0\nf 1 2 3\n").unwrap_err(), &["a.obj:3", "index 3 is out of range"]);
    assert_says(read("a.obj", "v 0 0 nan\n").unwrap_err(), &["a.obj:1", "finite"]);
}

/// A root and an elbow with the same order of rotations, and a tip.
fn arm(order: &str, rows: &str) -> String {
    let turns: String = order.chars().map(|axis| format!(" {axis}rotation")).collect();
    format!(
        "HIERARCHY\nROOT root\n{{\nOFFSET 0 0 0\nCHANNELS 6 Xposition Yposition Zposition{turns}\nJOINT elbow\n{{\nOFFSET 0 2 0\n\
         CHANNELS 3{turns}\nEnd Site\n{{\nOFFSET 1 3 0\n}}\n}}\n}}\nMOTION\nFrames: 2\nFrame Time: 0.5\n{rows}"
    )
}

fn tip(model: &Model, seconds: f64) -> Vec3 {
    model.hierarchy.place(&model.stances(Some(0), seconds))[2].translation.into()
}

#[test]
fn every_order_of_channels_gives_the_product_of_its_matrices() {
    let matrix = |(axis, degrees): (char, f64)| {
        let (s, c) = degrees.to_radians().sin_cos();
        let rows = match axis {
            'X' => [[1.0, 0.0, 0.0], [0.0, c, -s], [0.0, s, c]],
            'Y' => [[c, 0.0, s], [0.0, 1.0, 0.0], [-s, 0.0, c]],
            _ => [[c, -s, 0.0], [s, c, 0.0], [0.0, 0.0, 1.0]],
        };
        DMat3::from_cols_array_2d(&rows).transpose()
    };
    for order in ["XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX"] {
        let model = read("arm.bvh", arm(order, "0 0 0 0 0 0 0 0 0\n5 6 7 20 -35 50 70 15 -40\n")).unwrap();
        let [root, elbow] = [[20.0, -35.0, 50.0], [70.0, 15.0, -40.0]]
            .map(|angles| order.chars().zip(angles).map(matrix).product::<DMat3>());
        let expected = DVec3::new(5.0, 6.0, 7.0) + root * (DVec3::Y * 2.0 + elbow * DVec3::new(1.0, 3.0, 0.0));
        assert_point(tip(&model, 0.5), expected.as_vec3());
    }
}

#[test]
fn between_frames_joints_turn_and_bones_keep_their_length() {
    // From 170° to -170° is by way of 180°. Blending the angles or the positions would give something else.
    let model = read("arm.bvh", arm("ZXY", "0 0 0 0 0 0 170 0 0\n0 0 0 0 0 0 -170 0 0\n")).unwrap();
    assert_point(tip(&model, 0.25), [-1.0, -1.0, 0.0]);
    assert!(model.surfaces.iter().map(|surface| surface.triangles.len()).sum::<usize>() > 50);
}

#[test]
fn a_bvh_with_more_frames_than_it_counts_plays_them_all() {
    let rows = "0 0 0 0 0 0 0 0 0\n1 0 0 0 0 0 0 0 0\n7 0 0 0 0 0 0 0 0\n";
    assert_point(tip(&read("arm.bvh", arm("ZXY", rows)).unwrap(), 0.75), [5.0, 5.0, 0.0]);
}

#[test]
fn faults_in_a_bvh_are_named_with_their_line() {
    let zeros = "0 0 0 0 0 0 0 0 0\n";
    for (text, words) in [
        (arm("ZXY", zeros), ["arm.bvh:19", "the motion block is short"]),
        (arm("ZXY", &format!("{zeros}0 0 0\n")), ["arm.bvh:20", "the motion block is short"]),
        (arm("ZXW", zeros), ["arm.bvh:5", "Wrotation"]),
        (arm("ZXY", &zeros.repeat(2)).replace("Time: 0.5", "Time: 0"), ["arm.bvh:18", "above zero"]),
    ] {
        assert_says(read("arm.bvh", text).unwrap_err(), &words);
    }
}

/// The control points and knots of a unit circle, as a rational quadratic B-spline. `line` writes each point.
fn exact_circle(line: impl Fn(f32, f32, f32) -> String) -> (String, &'static str) {
    let point = |step: u8| {
        let weight = if step.is_multiple_of(2) { 1.0 } else { 0.5_f32.sqrt() };
        let (sin, cos) = (f32::from(step) * std::f32::consts::FRAC_PI_4).sin_cos();
        line(cos / weight, sin / weight, weight)
    };
    ((0..9).map(point).collect(), "parm u 0 0 0 1 1 2 2 3 3 4 4 4\nend\n")
}

#[test]
fn a_free_form_curve_follows_its_spline() {
    let (points, knots) = exact_circle(|x, y, weight| format!("v {x} {y} 0 {weight}\n"));
    let model =
        read("a.obj", format!("{points}cstype rat bspline\ndeg 2\ncurv 0 4 1 2 3 4 5 6 7 8 9\n{knots}")).unwrap();
    let circle = &model.surfaces[0];
    circle.rest.iter().for_each(|point| assert_near(point.length().into(), 1.0, 1e-5));
    let length: f32 =
        circle.lines.iter().map(|&[a, b]| circle.rest[a as usize].distance(circle.rest[b as usize])).sum();
    assert_near(length.into(), std::f64::consts::TAU, 0.02);

    let arch = "v 0 0 0\nv 0 4 0\nv 4 4 0\nv 4 0 0\ncstype bezier\ndeg 3\ncurv 0 1 -4 -3 -2 -1\nparm u 0 1\nend\n";
    let rest = &read("a.obj", arch).unwrap().surfaces[0].rest;
    assert_point(rest[rest.len() / 2], [2.0, 3.0, 0.0]);
    assert_says(read("a.obj", arch.replace("deg 3", "deg 2")).err().unwrap(), &["a.obj:9", "4 points", "3"]);
}

#[test]
fn a_free_form_surface_is_trimmed_and_keeps_its_holes() {
    let (points, knots) = exact_circle(|x, y, weight| format!("vp {x} {y} {weight}\n"));
    let patch: String = (0..9).map(|index| format!("v {} {} 0\n", 2 * (index % 3), 2 * (index / 3))).collect();
    for (trim, area) in [("", 16.0), ("trim 0 4 1", 3.12), ("hole 0 4 1", 16.0 - 3.12)] {
        let text = format!(
            "{patch}{points}cstype rat bspline\ndeg 2\ncurv2 1 2 3 4 5 6 7 8 9\n{knots}\
            cstype bezier\ndeg 2 2\nsurf -2 2 -2 2 1 2 3 4 5 6 7 8 9\nparm u -2 2\nparm v -2 2\n{trim}\nend\n"
        );
        let surface = &read("a.obj", text).unwrap().surfaces[0];
        let corners = surface.triangles.iter().map(|corners| corners.map(|corner| surface.rest[corner as usize]));
        assert_near(corners.map(|[a, b, c]| f64::from((b - a).cross(c - a).z) / 2.0).sum(), area, 0.02);
    }
}

/// Two squares, of which the nearer has `material` and a texture that is laid across it twice. The texture's left half is
/// clear, and its right half is green. The further square is blue.
fn cards(folder: &Folder, material: Value, wrap: u32) {
    let mut gltf = Gltf::new();
    let corners = [[-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0], [1.0, 1.0]];
    let [near, far] = [0.01, 0.0].map(|z| gltf.floats("VEC3", corners.map(|[x, y]| [x, y, z]).as_flattened()));
    let places = gltf.floats("VEC2", corners.map(|[x, _]| [x + 1.0, 0.5]).as_flattened());
    gltf.root["meshes"][0]["primitives"] = json!([
        { "mode": 5, "material": 0, "attributes": { "POSITION": near, "TEXCOORD_0": places } },
        { "mode": 5, "material": 1, "attributes": { "POSITION": far } },
    ]);
    let gltf = gltf
        .with("materials", json!([material, { "pbrMetallicRoughness": { "baseColorFactor": [0, 0, 1, 1] } }]))
        .with("images", json!([{ "uri": "leaf.png" }]))
        .with("samplers", json!([{ "wrapS": wrap }]))
        .with("textures", json!([{ "source": 0, "sampler": 0 }]));
    let mut texture = Vec::new();
    let texels = Vec::from_iter((0..16).map(|x| [0, 255, 0, if x < 8 { 0 } else { 255 }]));
    multiplane::unstable::formats::png::write(&mut texture, [16, 1], texels, true, None).unwrap();
    folder.write("leaf.png", texture);
    folder.write("data.bin", &gltf.bytes);
    folder.write("model.gltf", gltf.root.to_string());
}

#[test]
fn alpha_wrapping_and_glossy_colours_are_drawn() {
    let folder = Folder::new();
    let textured = |mode: &str, alpha: f64| json!({ "alphaMode": mode, "pbrMetallicRoughness": { "baseColorFactor": [1, 1, 1, alpha], "baseColorTexture": { "index": 0 } } });
    let glossy = json!({ "extensions": { "KHR_materials_pbrSpecularGlossiness": { "diffuseFactor": [1, 0, 0, 1] } } });
    // Each case gives the colours across the card: red, green, blue, or the cyan of green over blue.
    for (material, wrap, expected) in [
        (textured("OPAQUE", 0.1), 10497, "g"),
        (textured("MASK", 1.0), 10497, "bgbg"),
        (textured("MASK", 1.0), 33648, "bgb"),
        (textured("MASK", 1.0), 33071, "bg"),
        (textured("MASK", 0.4), 10497, "b"),
        (textured("BLEND", 0.5), 10497, "bcbc"),
        (glossy, 10497, "r"),
    ] {
        cards(&folder, material.clone(), wrap);
        let row = crate::svg_effects::in_colour(&folder, "model.gltf")[100 * 200..][..200].to_vec();
        let name = |pixel: &[u8; 3]| {
            Some(b"-rg-b-c-"[(0..3).map(|gun| usize::from(pixel[gun] > 110) << gun).sum::<usize>()])
                .filter(|&name| name != b'-')
        };
        let names = Vec::from_iter(row.iter().filter_map(name));
        let mut runs = Vec::from_iter(names.chunk_by(|a, b| a == b).filter(|run| run.len() > 6).map(|run| run[0]));
        runs.dedup();
        assert_eq!(String::from_utf8(runs).unwrap(), expected, "{material} {wrap}");
    }
    cards(&folder, textured("MASK", 1.0), 33071);
    folder.run("render model.gltf --size 200x200 -o out.svg").succeeds();
    let points = crate::support::read_polylines(&folder.path("out.svg")).concat();
    assert!(points.iter().any(|at| (at.y - 100.0).abs() < 5.0 && (60.0..95.0).contains(&at.x)), "the cut has no line");
}

#[test]
fn a_node_with_instances_shows_each_of_them() {
    let mut gltf = Gltf::new();
    let (moves, scales) =
        (gltf.floats("VEC3", &[0.0, 0.0, 0.0, 5.0, 0.0, 0.0]), gltf.floats("VEC3", &[1.0, 1.0, 1.0, 2.0, 2.0, 2.0]));
    let copies = json!({ "EXT_mesh_gpu_instancing": { "attributes": { "TRANSLATION": moves, "SCALE": scales } } });
    let gltf = gltf.with("nodes", json!([{ "mesh": 0, "translation": [0, 0, 3], "extensions": copies }]));
    let model = gltf.with("extensionsRequired", json!(["EXT_mesh_gpu_instancing"])).read().unwrap();
    assert_eq!(model.surfaces[0].triangles, [[0, 1, 2], [3, 4, 5]]);
    assert_point(model.pose(None, 0.0)[0][4], [7.0, 0.0, 3.0]);
}
