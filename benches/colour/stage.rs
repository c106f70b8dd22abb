//! The six-plane scene: three of the temple's paintings in true colour, and three opaqued figures.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use multiplane::unstable::cel::painting::Samples;
use multiplane::unstable::formats::{gpl, image, png};

use crate::common::Outcome;

pub const PAINTINGS: [(&str, f64); 3] = [("sky", 60.0), ("temple", 30.0), ("foliage", 7.0)];

/// Writes the scene and its paintings, and returns the scene's path.
pub fn build(folder: &Path, frames: u32) -> Outcome<PathBuf> {
    let art = Path::new(env!("CARGO_MANIFEST_DIR")).join("scenes/temple");
    let temple: toml::Table = std::fs::read_to_string(art.with_extension("toml"))?.parse()?;
    let sunrise = gpl::read(&art.join("sunrise.gpl"))?;
    let mut text = format!(
        "look = 'colour'\nframes = {frames}\nobserver = [{{ frame = 0, position = [-0.1, 0, 0] }}, {{ frame = {frames}, position = [0.1, 0, -0.2] }}]\n\
         palette = [{{ frame = 0, colours = {} }}]\n",
        temple["palette"][3]["colours"]
    );
    for (name, depth) in PAINTINGS {
        let mut raster = image::Footage::open(&art.join(format!("{name}.png")))?.frame(0)?;
        if let Samples::Indexed(indexed) = &mut raster.samples {
            indexed
                .colours
                .iter_mut()
                .zip(&sunrise)
                .for_each(|(colour, swatch)| colour[..3].copy_from_slice(&swatch.srgb));
        }
        let file = std::fs::File::create(folder.join(format!("{name}.png")))?;
        png::write(file, raster.size, raster.into_bytes(), true, None)?;
        writeln!(
            text,
            "[[plane]]\ndepth = {depth}\nwidth = {}\nkey = [{{ frame = 0, art = '{name}.png' }}]",
            1.42 * depth
        )?;
    }
    let keeper =
        temple["plane"].as_array().into_iter().flatten().find(|plane| plane["name"].as_str() == Some("keeper"));
    let seeds = &keeper.ok_or("the temple has no keeper")?["key"][0]["seeds"];
    for (figure, depth) in [(0, 14), (1, 12), (2, 10)] {
        let x = 3 * figure - 4;
        writeln!(text, "[[plane]]\ndepth = {depth}\nwidth = 5\nmove = [{{ frame = 0, position = [{x}, -0.3, 0] }}]")?;
        for key in 0..5 {
            let art = toml::Value::from(art.join(format!("keeper-{}.svg", key + 1)).display().to_string());
            writeln!(text, "[[plane.key]]\nframe = {}\nart = {art}", key * frames / 4)?;
            text += &if key == 0 { format!("seeds = {seeds}\n") } else { String::new() };
        }
    }
    std::fs::write(folder.join("six.toml"), text)?;
    Ok(folder.join("six.toml"))
}
