//! Mipmaps of indexed paintings. Indices cannot be averaged, so each texel keeps the two that matter
//! most and the mix between them, and any palette can still colour it.

use glam::IVec3;

use super::levels::{MipLevel, taps};
use super::{Indexed, Texels};

pub fn first(Indexed { indices, colours, cycles }: Indexed) -> (Texels, Vec<u8>) {
    let alphas: [u8; 256] = std::array::from_fn(|index| colours.get(index).map_or(0, |colour| colour[3]));
    let texels: Vec<_> = indices.into_iter().map(|index| [index, index, 0, alphas[usize::from(index)]]).collect();
    let colours = colours.into_iter().map(|[red, green, blue, _]| [red, green, blue]).collect();
    (Texels::Paired { colours, cycles }, texels.into_flattened())
}

/// Reduces some weighted indices to one paired texel. The weights add up to its alpha.
fn pair(weights: &[(u8, f32)], colours: &[[u8; 3]]) -> [u8; 4] {
    let apart = |a: u8, b: u8| {
        let [a, b] = [a, b]
            .map(|index| IVec3::from(colours.get(usize::from(index)).copied().unwrap_or_default().map(i32::from)));
        a.distance_squared(b) as f32
    };
    let most = |worth: &dyn Fn(u8, f32) -> f32| {
        weights.iter().max_by(|a, b| worth(a.0, a.1).total_cmp(&worth(b.0, b.1))).map_or(0, |&(index, _)| index)
    };
    let first = most(&|_, weight| weight);
    // The 100 lets an entry of the same colour count, since entries that are alike may differ in the next palette.
    let second = most(&|index, weight| if index == first { 0.0 } else { weight * (apart(first, index) + 100.0) });
    let is_second = |index: u8| index != first && (index == second || apart(index, second) < apart(index, first));
    let [total, share] = [false, true].map(|only| {
        weights.iter().filter(|&&(index, _)| !only || is_second(index)).map(|(_, weight)| weight).sum::<f32>()
    });
    [first, second, (share / total * 255.0 + 0.5) as u8, (total + 0.5) as u8]
}

pub fn reduce(level: &MipLevel, size: [u32; 2], colours: &[[u8; 3]]) -> Vec<u8> {
    let (texels, width) = (level.bytes.as_chunks::<4>().0, level.size[0] as usize);
    let across: Vec<_> = (0..size[0]).map(|x| taps(x, level.size[0], size[0])).collect();
    let (mut made, mut weights) = (Vec::with_capacity(across.len() * size[1] as usize), Vec::<(u8, f32)>::new());
    for down in (0..size[1]).map(|y| taps(y, level.size[1], size[1])) {
        for across in &across {
            let corner = texels[down[0].0 * width + across[0].0];
            if down.iter().all(|(y, _)| across.iter().all(|(x, _)| texels[y * width + x] == corner)) {
                made.push(corner);
                continue;
            }
            weights.clear();
            for (&(x, wide), (y, tall)) in across.iter().flat_map(|tap| down.map(|down| (tap, down))) {
                let [first, second, mix, alpha] = texels[y * width + x];
                let (whole, mix) = (wide * tall * f32::from(alpha), f32::from(mix) / 255.0);
                for (index, weight) in [(first, whole * (1.0 - mix)), (second, whole * mix)] {
                    match weights.iter_mut().find(|(known, _)| *known == index) {
                        Some((_, total)) => *total += weight,
                        None => weights.extend((weight > 0.0).then_some((index, weight))),
                    }
                }
            }
            made.push(pair(&weights, colours));
        }
    }
    made.into_flattened()
}
