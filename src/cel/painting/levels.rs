//! Mipmaps. They are averaged in linear light with alpha multiplied in, so a fine pattern keeps its
//! brightness and the colour of clear pixels cannot leave a fringe.

use std::sync::LazyLock;

use glam::Vec4;
use half::f16;

use super::{Raster, Samples, Texels, pairs};
use crate::cel::colour::{decode, encode};

/// One level of a mipmap, as rows of texels, top first.
#[derive(Debug)]
pub struct MipLevel {
    pub size: [u32; 2],
    pub bytes: Vec<u8>,
}

/// The number of steps in the table that encodes light. One step is a fifth of the darkest sRGB code.
const LIGHT_STEPS: usize = 1 << 14;
/// A clear margin of the longer side divided by this is kept round the paint, for small levels to fade into.
const MARGIN: u32 = 64;

/// sRGB's transfer function and its inverse, as lookup tables.
pub struct Curve {
    lights: [f32; 256],
    codes: Vec<u8>,
}

pub static CURVE: LazyLock<Curve> = LazyLock::new(|| Curve {
    lights: std::array::from_fn(|code| decode(code as f64 / 255.0) as f32),
    codes: (0..=LIGHT_STEPS).map(|step| (encode(step as f64 / LIGHT_STEPS as f64) * 255.0).round() as u8).collect(),
});

impl Curve {
    pub fn light(&self, [red, green, blue, alpha]: [u8; 4]) -> Vec4 {
        let light = |code: u8| self.lights[usize::from(code)];
        Vec4::new(light(red), light(green), light(blue), f32::from(alpha) * (1.0 / 255.0))
    }

    pub fn codes(&self, light: Vec4) -> [u8; 4] {
        let code = |light: f32| self.codes[((light * LIGHT_STEPS as f32 + 0.5) as usize).min(LIGHT_STEPS)];
        [code(light.x), code(light.y), code(light.z), (light.w * 255.0 + 0.5) as u8]
    }
}

fn halves(light: Vec4) -> [u8; 8] {
    bytemuck::cast(light.to_array().map(f16::from_f32))
}

/// The alpha of one texel of any kind.
pub fn alpha(texel: &[u8]) -> u8 {
    match *texel {
        [.., low, high] if texel.len() == 8 => (f16::from_ne_bytes([low, high]).to_f32() * 255.0).round() as u8,
        _ => texel[3],
    }
}

/// Converts a raster to the first level, at its own size.
pub fn first(Raster { size, samples }: Raster) -> (Texels, MipLevel) {
    let (texels, bytes) = match samples {
        Samples::Bytes(mut pixels) => {
            let curve = &*CURVE;
            for pixel in pixels.iter_mut().filter(|pixel| pixel[3] != u8::MAX) {
                *pixel = match pixel[3] {
                    0 => [0; 4],
                    _ => curve.codes(curve.light(*pixel).with_w(1.0) * curve.light(*pixel).w),
                };
            }
            (Texels::Srgb, pixels.into_flattened())
        }
        Samples::Deep(pixels) => {
            let lights: Vec<_> = (0..=u16::MAX).map(|code| decode(f64::from(code) / 65535.0) as f32).collect();
            let light = |[red, green, blue, alpha]: [u16; 4]| {
                let [red, green, blue] = [red, green, blue].map(|code| lights[usize::from(code)]);
                halves(Vec4::new(red, green, blue, 1.0) * (f32::from(alpha) / 65535.0))
            };
            (Texels::Half, pixels.into_iter().map(light).collect::<Vec<_>>().into_flattened())
        }
        Samples::Indexed(indexed) => pairs::first(indexed),
    };
    (texels, MipLevel { size, bytes })
}

impl MipLevel {
    pub fn rows<'a>(&'a self, texels: &Texels) -> impl Iterator<Item = std::slice::ChunksExact<'a, u8>> + use<'a> {
        let each = texels.bytes_each();
        self.bytes.chunks(self.size[0] as usize * each).map(move |row| row.chunks_exact(each))
    }

    /// The corners of the part that is not clear, with a margin.
    pub(super) fn painted_part(&self, texels: &Texels) -> [[u32; 2]; 2] {
        let (mut low, mut high) = (self.size, [0; 2]);
        for (y, mut row) in (0..).zip(self.rows(texels)) {
            let is_painted = |texel: &[u8]| alpha(texel) > 0;
            if let Some(last) = row.clone().rposition(is_painted) {
                low = [low[0].min(row.position(is_painted).unwrap_or(last) as u32), low[1].min(y)];
                high = [high[0].max(last as u32 + 1), y + 1];
            }
        }
        let margin = self.size[0].max(self.size[1]) / MARGIN + 2;
        let low = [0, 1].map(|axis| low[axis].min(high[axis]).saturating_sub(margin));
        [low, [0, 1].map(|axis| (high[axis] + margin).min(self.size[axis]))]
    }

    pub(super) fn cropped(self, texels: &Texels, low: [u32; 2], high: [u32; 2]) -> Self {
        let (size, each) = ([0, 1].map(|axis| high[axis] - low[axis]), texels.bytes_each());
        if size == self.size {
            return self;
        }
        let rows = self.bytes.chunks(self.size[0] as usize * each).take(high[1] as usize).skip(low[1] as usize);
        let rows: Vec<_> = rows.map(|row| &row[low[0] as usize * each..high[0] as usize * each]).collect();
        Self { size, bytes: rows.concat() }
    }
}

/// The source texels that texel `index` covers, with their shares, when a row of `from` texels shrinks to `to`. There
/// are at most three, since `to` is at least half of `from`, rounded down.
pub fn taps(index: u32, from: u32, to: u32) -> [(usize, f32); 3] {
    let [index, from, to] = [index, from, to].map(u64::from);
    let (start, end) = (index * from, (index + 1) * from);
    [0, 1, 2].map(|tap| {
        let texel = start / to + tap;
        let covered = end.min((texel + 1) * to).saturating_sub(start.max(texel * to));
        (texel.min(from - 1) as usize, covered as f32 / from as f32)
    })
}

fn averaged<const N: usize>(
    level: &MipLevel,
    size: [u32; 2],
    read: impl Fn([u8; N]) -> Vec4,
    write: impl Fn(Vec4) -> [u8; N],
) -> Vec<u8> {
    let (texels, width) = (level.bytes.as_chunks::<N>().0, level.size[0] as usize);
    let across: Vec<_> = (0..size[0]).map(|x| taps(x, level.size[0], size[0])).collect();
    let (mut made, mut row) = (Vec::with_capacity(across.len() * size[1] as usize), vec![Vec4::ZERO; width]);
    for y in 0..size[1] {
        row.fill(Vec4::ZERO);
        for (from, share) in taps(y, level.size[1], size[1]).into_iter().filter(|&(_, share)| share > 0.0) {
            row.iter_mut().zip(&texels[from * width..]).for_each(|(sum, &texel)| *sum += read(texel) * share);
        }
        made.extend(across.iter().map(|[a, b, c]| write(row[a.0] * a.1 + row[b.0] * b.1 + row[c.0] * c.1)));
    }
    made.into_flattened()
}

/// `level` made smaller by a `ratio` of at most 2.
pub fn reduce(level: &MipLevel, texels: &Texels, ratio: f64) -> MipLevel {
    let (size, curve) = (level.size.map(|side| ((f64::from(side) / ratio) as u32).max(1)), &*CURVE);
    let bytes = match texels {
        Texels::Srgb => averaged(level, size, |texel| curve.light(texel), |light| curve.codes(light)),
        Texels::Half => {
            averaged(level, size, |texel| bytemuck::cast::<_, [f16; 4]>(texel).map(f16::to_f32).into(), halves)
        }
        Texels::Paired { colours, .. } => pairs::reduce(level, size, colours),
    };
    MipLevel { size, bytes }
}
