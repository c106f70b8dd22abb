//! Reading colour cycles from Deluxe Paint's `CRNG` and `DRNG` chunks and Graphicraft's `CCRT`.

use super::form::IlbmForm;
use crate::cel::painting::Cycle;
use crate::formats::image::fault::Warnings;
use crate::formats::image::survey::big_endian;

const ACTIVE: u8 = 1;
const REVERSE: u8 = 2;
/// Deluxe Paint stops a range by giving it this rate, and leaves it marked active.
const STOPPED_RATE: u32 = 36;

/// Reads the palette ranges that cycle. If two have the same ends, the first is kept.
pub fn read(form: &IlbmForm, warnings: &mut Warnings) -> Vec<Cycle> {
    let mut cycles = Vec::<Cycle>::new();
    for (name, data) in &form.ranges {
        let (range, steps_per_second) = match (name, data.as_slice()) {
            // On the PC, the rate alone says whether a range moves.
            (b"CRNG", &[_, _, a, b, _, flags, low, high, ..]) if flags & ACTIVE != 0 || form.chunky => {
                ([low, high], if flags & REVERSE == 0 { rate([a, b]) } else { -rate([a, b]) })
            }
            (b"CCRT", &[a, b, low, high, ref time @ ..]) if time.len() >= 8 => {
                let seconds = f64::from(big_endian(&time[..4])) + f64::from(big_endian(&time[4..8])) / 1e6;
                ([low, high], f64::from(i16::from_be_bytes([a, b]).signum()) / seconds)
            }
            (b"DRNG", &[_, _, a, b, _, flags, colours, count, ref cells @ ..])
                if flags & ACTIVE != 0 && rate([a, b]) > 0.0 && colours.saturating_add(count) > 1 =>
            {
                let indices: Vec<_> = cells.as_chunks().0.iter().take(count.into()).map(|&[_, index]| index).collect();
                let steps = |step| indices.windows(2).all(|pair| i16::from(pair[1]) - i16::from(pair[0]) == step);
                match indices[..] {
                    [low, .., high] if colours == 0 && steps(1) => ([low, high], rate([a, b])),
                    [high, .., low] if colours == 0 && steps(-1) => ([low, high], -rate([a, b])),
                    _ => {
                        warnings.add("a colour cycle (DRNG) that is not a plain run of the palette stands still");
                        continue;
                    }
                }
            }
            _ => continue,
        };
        if range[0] < range[1] && steps_per_second.is_normal() && cycles.iter().all(|cycle| cycle.range != range) {
            cycles.push(Cycle { range, steps_per_second });
        }
    }
    cycles
}

/// Converts a stored rate to steps a second. A rate of 16384 is 60 steps a second.
fn rate(bytes: [u8; 2]) -> f64 {
    match big_endian(&bytes) {
        ..=STOPPED_RATE => 0.0,
        rate => f64::from(rate) * 60.0 / 16384.0,
    }
}
