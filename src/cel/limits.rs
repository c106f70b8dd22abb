//! Every limit on input. `docs/formats.md` lists them for users.

/// Bytes in a scene file.
pub const SCENE_BYTES: usize = 32 << 20;
/// Opening brackets, commas and equals signs in a scene file: as many as the largest file of ordinary keys has.
pub const SCENE_MARKS: usize = 6_000_000;
/// Bytes in an SVG file, also after `.svgz` is unpacked.
pub const SVG_BYTES: usize = 128 << 20;
/// Levels of nested SVG elements, counting those that `use` brings in.
pub const SVG_NESTING: usize = 256;
/// SVG elements, after `use` and markers are expanded.
pub const SVG_ELEMENTS: usize = 500_000;
/// Entities that an SVG file declares.
pub const SVG_ENTITIES: usize = 1024;
/// Letters in one SVG `<text>`: several pages. Laying them out takes quadratic time.
pub const SVG_TEXT_LETTERS: usize = 20_000;
/// An SVG's CSS selectors times its elements, since each is tried on each.
pub const SVG_STYLE_MATCHES: usize = 200_000_000;
/// Pixels in the pictures that stand in for one drawing's filters, masks, blend modes, patterns and images: a 4K frame.
/// Those of two keys, with their mip levels, fit in a buffer that any adapter allows.
pub const DRAWING_PIXELS: usize = 9_000_000;
/// Pixels along one side of such a picture.
pub const PICTURE_SIDE_PX: u32 = 8192;
/// Bytes in an image file.
pub const IMAGE_BYTES: usize = 1 << 30;
/// Pixels along one side of an image.
pub const IMAGE_SIDE_PX: u32 = 32_768;
/// Pixels in an image: half a GiB at four bytes each.
pub const IMAGE_PIXELS: usize = 1 << 27;
/// Frames in an animated image: over an hour at 24 fps.
pub const IMAGE_FRAMES: usize = 100_000;
/// Frames in a video: over nine hours at 60 fps.
pub const VIDEO_FRAMES: usize = 2_000_000;
/// Pixels with which a page of a PDF is drawn: A4 at over 600 dpi. A larger page is drawn less finely.
pub const PDF_PIXELS: usize = 40_000_000;
/// Bytes in the list of an OpenRaster file's layers, and the tags in it that open or close a group.
pub const STACK_BYTES: usize = 16 << 20;
pub const STACK_MARKS: usize = 1000;
/// Bytes in a palette file.
pub const PALETTE_BYTES: usize = 4 << 20;
/// Colours in a palette file.
pub const PALETTE_COLOURS: usize = 4096;
/// Colours of one plane's art that are tied.
pub const TIES: usize = 128;
/// Bytes in a model's file, and in all the buffers and materials that it links to.
pub const MODEL_BYTES: usize = 512 << 20;
/// Points in a model, counted for each node that shows them.
pub const MODEL_POINTS: usize = 8_000_000;
/// Triangles and lines in a model, counted for each node that shows them.
pub const MODEL_TRIANGLES: usize = 8_000_000;
/// Nodes in a model. Its surfaces have the same limit.
pub const MODEL_NODES: usize = 100_000;
/// Numbers in a model's accessors, counted at each use, or in its motion: half a GiB.
pub const MODEL_NUMBERS: usize = 1 << 27;
/// Joints and end sites in a BVH file.
pub const BVH_JOINTS: usize = 4096;
/// Bones of a drawn figure.
pub const BONES: usize = 256;
/// A clip's bones times its samples, at 60 a second: ten minutes of a hundred bones.
pub const CLIP_SAMPLES: usize = 4_000_000;
/// Pixels along one side of a model's texture. A larger one is shrunk.
pub const TEXTURE_SIDE_PX: u32 = 2048;
/// Pixels in all of a model's textures, once shrunk. Further textures are left off.
pub const TEXTURE_PIXELS: usize = 1 << 27;
/// Drops alive in a fountain.
pub const FOUNTAIN_DROPS: usize = 1_000_000;
/// Drops in the liquids at one depth.
pub const LIQUID_DROPS: usize = 200_000;
/// Samples of sound a second.
pub const SAMPLE_RATES: std::ops::RangeInclusive<u32> = 100..=6_144_000;
/// Samples that are kept for drawing one frame of a signal. The frame shows at most half of them.
pub const FRAME_SAMPLES: usize = 1 << 19;
/// A laser's points a second.
pub const PPS: std::ops::RangeInclusive<f64> = 100.0..=1e6;
/// Frames in an ILDA file that is read: several files joined end to end.
pub const LASER_FRAMES: usize = 2_000_000;
/// Points in one drawing, after `use` and dashes are expanded.
pub const DRAWING_POINTS: usize = 8_000_000;
/// Points in one frame, over all its planes.
pub const FRAME_POINTS: usize = 32_000_000;
/// Points in the stress test's own load.
pub const STRESS_POINTS: i64 = 16_000_000;
/// Points in the likeness of a painting.
pub const LIKENESS_POINTS: f64 = 100_000.0;
/// Planes in a scene.
pub const PLANES: usize = 4096;
/// Pixels along one side of a frame.
pub const FRAME_SIDE_PX: u32 = 8192;
/// Frames in a film: over a month at 24 fps.
pub const FRAMES: u32 = 100_000_000;
/// The effects on one plane.
pub const EFFECTS: usize = 16;
/// The points that one effect makes in a frame. Past this, it makes fewer copies, dashes or steps.
pub const EFFECT_POINTS: usize = 2_000_000;
/// A pitch, in hertz.
pub const PITCH: std::ops::RangeInclusive<f64> = 8.0..=20_000.0;
pub const MIDI_BYTES: usize = 16 << 20;
/// Frames a second.
pub const FPS: std::ops::RangeInclusive<f64> = 0.01..=1000.0;
/// The absolute value of any number in a scene or coordinate in a drawing.
pub const MAGNITUDE: f64 = 1e9;
/// Segments times edges, for hiding a drawing's lines behind its own fills.
pub const HIDING_WORK: usize = 1_000_000_000;
/// The limit in place of [`HIDING_WORK`] when the scene has not asked for hiding. Past it, all the lines show.
pub const QUICK_HIDING_WORK: usize = 20_000_000;
/// Drawings on a plane whose colours are remembered. An older one is painted afresh from the key before.
pub const REMEMBERED_DRAWINGS: usize = 256;
