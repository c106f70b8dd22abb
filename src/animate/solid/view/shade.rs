//! A model's picture, lit from over the camera's left shoulder.

use glam::{Vec2, Vec3};
use rayon::prelude::*;

use super::{Depths, PixelProjection, PreparedModel};
use crate::animate::solid::Texture;
use crate::cel::painting::{CURVE, Raster, Samples};

/// The direction towards the lamp, in the camera's space.
const LAMP: Vec3 = Vec3::new(-0.5, 0.7, 0.51);
const WARM: Vec3 = Vec3::new(1.04, 1.0, 0.94);
const COOL: Vec3 = Vec3::new(0.3, 0.3, 0.42);
/// A corner is shaded smoothly if its face's normal is within about 30° of the mean normal there.
const SMOOTH_COSINE: f32 = 0.86;

/// A black raster that is opaque wherever the model is, for hiding what is behind it.
pub fn blank(depths: &Depths) -> Raster {
    let pixels = depths.pixels.iter().map(|&(_, number)| [0, 0, 0, if number > 0 { u8::MAX } else { 0 }]);
    Raster { size: depths.size.as_uvec2().into(), samples: Samples::Bytes(pixels.collect()) }
}

fn sample(Texture { size, pixels }: &Texture, place: Vec2) -> Vec3 {
    let at = place * Vec2::from(size.map(|side| side as f32)) - 0.5;
    let (corner, share) = (at.floor(), at - at.floor());
    let texel = |x: f32, y: f32| {
        let [x, y] = [(corner.x + x, size[0]), (corner.y + y, size[1])]
            .map(|(at, side)| (at as i64).rem_euclid(side.into()) as usize);
        CURVE.light(pixels[y * size[0] as usize + x]).truncate()
    };
    texel(0.0, 0.0).lerp(texel(1.0, 0.0), share.x).lerp(texel(0.0, 1.0).lerp(texel(1.0, 1.0), share.x), share.y)
}

/// Shades every pixel that the model covers. `pose` and `normals` have a list for each surface, in the camera's space.
pub fn picture(
    lens: &PixelProjection,
    depths: &Depths,
    prepared: &PreparedModel,
    pose: &[Vec<Vec3>],
    normals: &[Vec<Vec3>],
) -> Raster {
    let (surfaces, mut starts, mut means) = (&prepared.model.surfaces, vec![1], Vec::new());
    for ((surface, edges), normals) in surfaces.iter().zip(&prepared.edges).zip(normals) {
        let mut sums = vec![Vec3::ZERO; surface.rest.len()];
        for (corners, &normal) in surface.triangles.iter().zip(normals) {
            corners.iter().for_each(|&corner| sums[edges.firsts[corner as usize] as usize] += normal);
        }
        means.push(Vec::from_iter(edges.firsts.iter().map(|&first| sums[first as usize].normalize_or_zero())));
        starts.push(starts[starts.len() - 1] + surface.triangles.len() as u32);
    }
    let shade = |number: u32, pixel: Vec2| {
        let index = starts.partition_point(|&start| start <= number) - 1;
        let (surface, triangle) = (&surfaces[index], (number - starts[index]) as usize);
        let (corners, face) =
            (surface.triangles[triangle].map(|corner| corner as usize), normals[index][triangle].normalize_or_zero());
        let (off, [a, b, c]) = ((pixel - lens.size / 2.0) / lens.focal_px, corners.map(|corner| pose[index][corner]));
        // A corner's barycentric weight is the volume between the ray and the other two corners.
        let ray = Vec3::new(off.x, -off.y, -1.0);
        let weights = Vec3::new(
            ray.dot((b - ray * -a.z).cross(c - b)),
            ray.dot((c - ray * -a.z).cross(a - c)),
            ray.dot((a - ray * -a.z).cross(b - a)),
        );
        let weights = Some((weights / weights.element_sum()).clamp(Vec3::ZERO, Vec3::ONE))
            .filter(|weights| weights.is_finite())
            .unwrap_or(Vec3::X);
        let blend = |of: &dyn Fn(usize) -> Vec3| {
            of(corners[0]) * weights.x + of(corners[1]) * weights.y + of(corners[2]) * weights.z
        };
        let normal =
            blend(&|corner| Some(means[index][corner]).filter(|mean| mean.dot(face) > SMOOTH_COSINE).unwrap_or(face));
        let facing = normal.normalize_or_zero().dot(LAMP) * -face.dot(ray).signum();
        // The light steps softly into shadow, as a painter would show it, with a gentle gradient either side.
        let step = ((facing - 0.08) / 0.24).clamp(0.0, 1.0);
        let mut colour =
            surface.colour * COOL.lerp(WARM, 0.55 * step * step * (3.0 - 2.0 * step) + 0.45 * (0.5 + 0.5 * facing));
        if !surface.colours.is_empty() {
            colour *= blend(&|corner| surface.colours[corner]);
        }
        if let Some((texture, places)) = &surface.texture {
            colour *= sample(texture, blend(&|corner| places[corner].extend(0.0)).truncate());
        }
        CURVE.codes(colour.extend(1.0))
    };
    let (width, mut pixels) = (depths.size.x as usize, vec![[0; 4]; depths.pixels.len()]);
    pixels.par_chunks_mut(width).zip(depths.pixels.par_chunks(width)).enumerate().for_each(|(y, (row, depths_row))| {
        for (x, (pixel, &(_, number))) in row.iter_mut().zip(depths_row).enumerate().filter(|(_, (_, seen))| seen.1 > 0)
        {
            *pixel = shade(number, depths.origin.as_vec2() + Vec2::new(x as f32, y as f32) + 0.5);
        }
    });
    Raster { size: depths.size.as_uvec2().into(), samples: Samples::Bytes(pixels) }
}
