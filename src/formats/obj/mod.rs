//! Reading Wavefront OBJ, and the diffuse colours of its MTL files. Each material makes one surface.
//!
//! The `tobj` crate is not used, because its errors have no line numbers and it cuts concave polygons into fans.

mod free_form;
mod spline;

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use glam::{Vec2, Vec3};

use super::model::links::{Content, Links};
use super::model::polygon::triangulate;
use super::model::values::{number, quoted, within};
use super::text;
use crate::animate::solid::{Binding, Hierarchy, Model, Node, Surface};
use crate::cel::colour;
use crate::cel::error::{Error, Result};
use crate::cel::limits::{MODEL_NODES, MODEL_POINTS, MODEL_TRIANGLES};
use free_form::FreeForms;

/// A corner of a face: the index of its vertex, and of its texture coordinates if it has any.
type Corner = (u32, Option<u32>);

#[derive(Default)]
struct Vertices {
    points: Vec<Vec3>,
    colours: Vec<Option<Vec3>>,
    places: Vec<Vec2>,
    /// The weight of each vertex that has one, for rational curves and surfaces.
    weights: HashMap<u32, f32>,
}

/// The faces, lines and points that use one material.
#[derive(Default)]
struct MaterialGroup {
    material: String,
    surface: Surface,
    corners: Vec<Corner>,
    numbers: HashMap<Corner, u32>,
}

#[derive(Default)]
struct Material {
    colour: Option<Vec3>,
    texture: Option<PathBuf>,
}

pub fn read(path: &Path, text: &str, links: &mut Links) -> Result<Model> {
    count(path, text)?;
    // Read the vertices first, since a face may come before the vertices that it names.
    let mut vertices = Vertices::default();
    each_statement(path, text, |keyword, rest| vertices.add(keyword, rest))?;

    let (mut groups, mut group) = (vec![MaterialGroup::default()], 0);
    let mut named = HashMap::from([(String::new(), 0)]);
    let (mut libraries, mut free_forms, mut tessellations) = (Vec::new(), FreeForms::default(), Vec::new());
    let (mut so_far, mut points, mut drawn) = ([0; 2], 0, 0);
    each_statement(path, text, |keyword, rest| {
        match keyword {
            "v" => so_far[0] += 1,
            "vt" => so_far[1] += 1,
            "f" | "fo" | "l" | "p" => {
                let corners: Vec<_> =
                    rest.split_whitespace().map(|word| vertices.corner(word, so_far)).collect::<Result<_, _>>()?;
                within(drawn + corners.len().saturating_sub(2), MODEL_TRIANGLES, "triangles and lines")?;
                let before = groups[group].corners.len();
                drawn += groups[group].add(keyword, &corners, &vertices.points)?;
                points += groups[group].corners.len() - before;
                within(points, MODEL_POINTS, "points")?;
            }
            "usemtl" => {
                group = *named.entry(rest.into()).or_insert_with(|| {
                    groups.push(MaterialGroup { material: rest.into(), ..MaterialGroup::default() });
                    groups.len() - 1
                });
                within(groups.len(), MODEL_NODES, "surfaces")?;
            }
            "mtllib" => libraries.extend(libraries_in(rest, links)?),
            "curv" | "surf" if !free_forms.is_known_kind() => {
                links.warn("free-form shapes that are not B-splines or Béziers are left out; export them as polygons")
            }
            _ if FreeForms::KEYWORDS.contains(&keyword) => {
                let vertex = |word: &str| {
                    let (index, _) = vertices.corner(word, so_far)?;
                    Ok((vertices.points[index as usize], vertices.weights.get(&index).copied().unwrap_or(1.0)))
                };
                if let Some(made) = free_forms.take(keyword, rest, vertex)? {
                    drawn += made.pieces.iter().map(|piece| piece.len().saturating_sub(2).max(1)).sum::<usize>();
                    within(drawn, MODEL_TRIANGLES, "triangles and lines")?;
                    tessellations.push((group, made));
                }
            }
            _ => {}
        }
        Ok(())
    })?;
    if vertices.points.is_empty() {
        return Err(Error::input(path, "there are no vertices; is this a Wavefront OBJ file?"));
    }
    // These add vertices, so they come after every index in the file has been checked.
    for (group, made) in tessellations {
        let mut known = HashMap::new();
        for piece in made.pieces {
            let mut corner = |point: Vec3| {
                *known.entry(point.to_array().map(f32::to_bits)).or_insert_with(|| {
                    vertices.points.push(point);
                    vertices.colours.push(None);
                    (vertices.points.len() as u32 - 1, None)
                })
            };
            let corners: Vec<_> = piece.into_iter().map(&mut corner).collect();
            groups[group].add(made.keyword, &corners, &vertices.points).map_err(|cause| Error::input(path, cause))?;
        }
    }
    if drawn == 0 {
        let cloud: Vec<_> = (0..vertices.points.len() as u32).map(|vertex| (vertex, None)).collect();
        groups[0].add("p", &cloud, &vertices.points).map_err(|cause| Error::input(path, cause))?;
    }
    groups.retain(|group| !group.corners.is_empty());
    let mut seen = HashSet::new();
    libraries.retain(|library: &PathBuf| seen.insert(library.clone()));
    let surfaces = apply_material(groups, &vertices, &libraries, links)?;
    let (bindings, nodes) = (vec![Binding::default(); surfaces.len()], vec![Node::default()]);
    Ok(Model { surfaces, bindings, hierarchy: Hierarchy { nodes }, ..Model::default() })
}

/// Refuses a file that is plainly past the limits, before any of its numbers are read.
fn count(path: &Path, text: &str) -> Result<()> {
    let (mut points, mut triangles) = (0, 0);
    for (line, line_number) in text.as_bytes().split(|&byte| byte == b'\n').zip(1..) {
        points += usize::from(line.starts_with(b"v "));
        if let Some(corners) = line.strip_prefix(b"f ") {
            let words = corners
                .split(|&byte| byte == b' ')
                .filter(|word| !word.is_empty())
                .take_while(|word| word[0].is_ascii_digit() || word[0] == b'-');
            triangles += words.take(MODEL_TRIANGLES + 3).count().saturating_sub(2);
        }
        if points > MODEL_POINTS || triangles > MODEL_TRIANGLES {
            let fits =
                within(points, MODEL_POINTS, "points").and(within(triangles, MODEL_TRIANGLES, "triangles and lines"));
            return fits.map_err(|cause| Error::input_at(path, line_number, cause));
        }
    }
    Ok(())
}

/// Calls `take` with each statement's keyword, in lower case, and the rest of the statement. Comments are removed and
/// continued lines are joined.
fn each_statement(path: &Path, text: &str, mut take: impl FnMut(&str, &str) -> Result<(), String>) -> Result<()> {
    fn bare(line: &str) -> &str {
        // Files that were concatenated have byte-order marks in the middle.
        let line = line.trim().trim_start_matches(['\u{feff}', '\u{200b}']);
        // A name may have a hash in it: `Material #25`.
        let is_name = ["usemtl", "newmtl", "mtllib", "map_"]
            .iter()
            .any(|word| line.get(..word.len()).is_some_and(|own| own.eq_ignore_ascii_case(word)));
        let cut = line.split_once(if is_name { " # " } else { "#" });
        cut.filter(|(_, after)| !is_name || after.parse::<u32>().is_err()).map_or(line, |(before, _)| before).trim()
    }
    let mut lines = text.lines().zip(1..);
    while let Some((line, line_number)) = lines.next() {
        let mut statement = Cow::from(bare(line));
        // The name of an object or a group may be a Windows folder, whose final backslash does not continue the line.
        while statement.ends_with('\\') && !statement.starts_with("o ") && !statement.starts_with("g ") {
            let statement = statement.to_mut();
            statement.pop();
            statement.extend([" ", lines.next().map_or("", |(line, _)| bare(line))]);
        }
        let (keyword, rest) = statement.split_once(char::is_whitespace).unwrap_or((&statement, ""));
        let keyword =
            if keyword.contains(char::is_uppercase) { keyword.to_lowercase().into() } else { Cow::from(keyword) };
        take(&keyword, rest.trim()).map_err(|cause| Error::input_at(path, line_number, cause))?;
    }
    Ok(())
}

fn numbers(words: &str) -> Result<Vec<f32>, String> {
    words.split_whitespace().map(number).collect()
}

impl Vertices {
    fn add(&mut self, keyword: &str, rest: &str) -> Result<(), String> {
        match keyword {
            "v" => {
                let [x, y, z, ref more @ ..] = numbers(rest)?[..] else {
                    return Err("a vertex needs three numbers".into());
                };
                if let [weight] = *more {
                    self.weights.insert(self.points.len() as u32, weight);
                }
                self.points.push(Vec3::new(x, y, z));
                self.colours.push(more.first_chunk().copied().map(Vec3::from));
            }
            // Some exporters write NaN texture coordinates for a face of no area.
            "vt" if rest.to_ascii_lowercase().contains("nan") => self.places.push(Vec2::ZERO),
            "vt" => match numbers(rest)?[..] {
                [] => return Err("a texture vertex needs a number or two".into()),
                [u] => self.places.push(Vec2::new(u, 1.0)),
                [u, v, ..] => self.places.push(Vec2::new(u, 1.0 - v)),
            },
            _ => {}
        }
        within(self.points.len().max(self.places.len()), MODEL_POINTS, "points")
    }

    /// Parses a corner written as `v`, `v/vt`, `v//vn` or `v/vt/vn`. A negative index counts back from `so_far`, the
    /// numbers of vertices and texture vertices before this statement.
    fn corner(&self, word: &str, so_far: [usize; 2]) -> Result<Corner, String> {
        let index = |part: &str, so_far: usize, count: usize, kind: &str| {
            let index: i64 = part.parse().map_err(|_| format!("expected a {kind} index, not {}", quoted(word)))?;
            let (found, count) = if index < 0 { (so_far as i64 + index, so_far) } else { (index - 1, count) };
            match (0..count as i64).contains(&found) {
                true => Ok(found as u32),
                false => Err(format!("{kind} index {index} is out of range: there are {count}, counted from 1")),
            }
        };
        let mut parts = word.split('/');
        let vertex = index(parts.next().unwrap_or(word), so_far[0], self.points.len(), "vertex")?;
        // Files that were stripped of their texture vertices often still name them.
        let place = parts.next().filter(|part| !part.is_empty() && !self.places.is_empty());
        Ok((vertex, place.map(|part| index(part, so_far[1], self.places.len(), "texture vertex")).transpose()?))
    }
}

impl MaterialGroup {
    /// Adds a face, a line or points, and returns the number of triangles or lines that this made.
    fn add(&mut self, keyword: &str, corners: &[Corner], points: &[Vec3]) -> Result<usize, String> {
        let number = |&corner: &Corner| {
            *self.numbers.entry(corner).or_insert_with(|| {
                self.corners.push(corner);
                self.surface.rest.push(points[corner.0 as usize]);
                self.corners.len() as u32 - 1
            })
        };
        let numbers: Vec<_> = corners.iter().map(number).collect();
        let Surface { rest, triangles, polygons, lines, .. } = &mut self.surface;
        let before = triangles.len() + lines.len();
        match (keyword, numbers.len()) {
            (_, 0) => return Err(format!("\"{keyword}\" names no vertices")),
            ("p", _) | (_, 1) => lines.extend(numbers.iter().map(|&point| [point; 2])),
            ("l", _) | (_, 2) => lines.extend(numbers.array_windows().copied::<[u32; 2]>()),
            _ => {
                let polygon = polygons.last().map_or(0, |last| last + 1);
                let outline: Vec<_> = numbers.iter().map(|&point| rest[point as usize]).collect();
                triangles.extend(triangulate(&outline).iter().map(|cut| cut.map(|corner| numbers[corner as usize])));
                polygons.resize(triangles.len(), polygon);
            }
        }
        Ok(triangles.len() + lines.len() - before)
    }
}

/// Gives each group its colours and its texture.
fn apply_material(
    groups: Vec<MaterialGroup>,
    vertices: &Vertices,
    libraries: &[PathBuf],
    links: &mut Links,
) -> Result<Vec<Surface>> {
    let (mut materials, mut has_all) = (HashMap::new(), true);
    for library in libraries {
        match links.data(library) {
            Ok(bytes) => read_materials(library, &text::decode(library, &bytes, None)?, links, &mut materials)?,
            Err(cause) => {
                links.warn(format!("materials are left off: {cause}"));
                has_all = false;
            }
        }
    }
    // Vertex colours are sRGB, on a scale of 0 to 1 or 0 to 255.
    let full = if vertices.colours.iter().flatten().any(|colour| colour.max_element() > 2.0) { 255.0 } else { 1.0 };
    let light = |codes: Vec3| codes.map(|code| colour::decode(f64::from(code / full).clamp(0.0, 1.0)) as f32);
    let mut textures = HashMap::new();
    let dressed = |MaterialGroup { material: name, mut surface, corners, .. }| {
        let material: Option<&Material> = materials.get(&name);
        if material.is_none() && has_all && !["", "(null)", "None", "default"].contains(&name.as_str()) {
            links.warn(format!("there is no material {}", quoted(&name)));
        }
        let colours = corners.iter().map(|corner| vertices.colours[corner.0 as usize]);
        if colours.clone().any(|colour| colour.is_some()) {
            surface.colours = colours.map(|colour| colour.map_or(Model::CLAY, light)).collect();
        }
        let has_places = corners.iter().any(|corner| corner.1.is_some());
        let image = material.and_then(|material| material.texture.as_ref()).filter(|_| has_places);
        if let Some(image) = image {
            let texture = textures.entry(image).or_insert_with(|| {
                let bytes = links.image(image);
                links.texture(&format!("the texture of material {}", quoted(&name)), bytes)
            });
            let place = |corner: &Corner| corner.1.map_or(Vec2::ZERO, |place| vertices.places[place as usize]);
            surface.texture = texture.clone().map(|texture| (texture, corners.iter().map(place).collect()));
        }
        // Some exporters write a black colour beside a texture that is meant to take its place.
        let colour = material.and_then(|material| material.colour).filter(|&kd| image.is_none() || kd != Vec3::ZERO);
        let is_plain = surface.colours.is_empty() && surface.texture.is_none();
        surface.colour = colour.unwrap_or(if is_plain { Model::CLAY } else { Vec3::ONE });
        if surface.polygons.last().is_some_and(|&last| last as usize + 1 == surface.triangles.len()) {
            surface.polygons = Vec::new();
        }
        surface
    };
    Ok(groups.into_iter().map(dressed).collect())
}

/// The files that an `mtllib` statement names: either one with spaces in its name, or several.
fn libraries_in(rest: &str, links: &Links) -> Result<Vec<PathBuf>, String> {
    let is_several = rest.split_whitespace().all(|name| name.to_lowercase().ends_with(".mtl"));
    let names = if is_several { rest.split_whitespace().collect() } else { vec![rest] };
    names.iter().map(|name| links.find(&links.folder, name.trim_matches('"'), Content::Data)).collect()
}

/// The paths of the material libraries and textures that a model names.
pub fn linked(path: &Path, text: &str, links: &mut Links) -> Result<Vec<PathBuf>> {
    let (mut files, mut materials) = (Vec::new(), HashMap::new());
    each_statement(path, text, |keyword, rest| {
        if keyword == "mtllib" {
            files.extend(libraries_in(rest, links)?);
        }
        Ok(())
    })?;
    for library in &files {
        if let Ok(bytes) = links.data(library) {
            read_materials(library, &text::decode(library, &bytes, None)?, links, &mut materials)?;
        }
    }
    let textures = BTreeMap::from_iter(materials).into_values().filter_map(|material| material.texture);
    Ok(files.into_iter().chain(textures).collect())
}

fn read_materials(path: &Path, text: &str, links: &Links, materials: &mut HashMap<String, Material>) -> Result<()> {
    let mut name = String::new();
    each_statement(path, text, |keyword, rest| {
        match keyword {
            "newmtl" => {
                name = rest.into();
                materials.insert(name.clone(), Material::default());
            }
            "kd" if !rest.starts_with("spectral") && !rest.starts_with("xyz") => {
                let colour = match numbers(rest)?[..] {
                    [grey] => Vec3::splat(grey),
                    [red, green, blue, ..] => Vec3::new(red, green, blue),
                    _ => return Err("Kd needs one number or three".into()),
                };
                let colour = if colour.max_element() > 2.0 { colour / 255.0 } else { colour };
                materials.entry(name.clone()).or_default().colour = Some(colour.clamp(Vec3::ZERO, Vec3::ONE));
            }
            "map_kd" if !rest.is_empty() => {
                let image = past_options(rest).trim_matches('"');
                materials.entry(name.clone()).or_default().texture =
                    Some(links.find(path.parent().unwrap_or(path), image, Content::Image)?);
            }
            _ => {}
        }
        Ok(())
    })
}

/// Skips the options before a texture's file name, so that `-s 1 1 1 -clamp on old oak.png` gives `old oak.png`.
fn past_options(mut rest: &str) -> &str {
    let mut is_option = false;
    while let Some((word, after)) = rest.split_once(char::is_whitespace) {
        let is_value = word.parse::<f32>().is_ok() || ["on", "off", "r", "g", "b", "m", "l", "z"].contains(&word);
        is_option = word.starts_with('-') || is_option && is_value;
        if !is_option {
            break;
        }
        rest = after.trim_start();
    }
    rest
}
