//! The cels of a frame, as the beam reads them.
//!
//! Cels share a few large buffers, so that one dispatch draws any number of planes. A cel stays
//! where it is for as long as it is shown.

use std::collections::HashMap;
use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{DVec2, DVec3, Vec2};
use range_alloc::RangeAllocator;
use wgpu::{Buffer, BufferUsages};

use super::sizes::{GROUP, RUN_POINTS};
use crate::cel::colour::beam_colour;
use crate::cel::display_list::PlacedCel;
use crate::cel::drawing::Cel;
use crate::cel::screen::ScreenMapping;
use crate::display::Gpu;
use crate::display::reuse::Table;

/// The least and the most points in a page, which is one buffer and one submission.
const PAGE_POINTS: Range<u32> = 1 << 14..1 << 21;
/// The brightness of the dot at a stroke's free end, relative to that of the line.
const END_DWELL: f32 = 1.1;

/// `BeamPoint` in `beam.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct BeamPoint {
    at: Vec2,
    light: f32,
    along: f32,
}

/// `Batch` in `beam.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Batch {
    first: u32,
    count: u32,
    plane: u32,
    spare: u32,
}

/// `BeamPlane` in `splat.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct BeamPlane {
    x_near: [f32; 4],
    y_standoff: [f32; 4],
    depth_intensity: [f32; 4],
    cue_start_pace: [f32; 3],
    may_be_hidden: u32,
    nearness_opacity: [f32; 4],
    fading: [u32; 4],
}

/// One buffer of points, and the batches of it that this frame draws.
pub struct Page {
    pub points: Buffer,
    /// The colour of each point, if the tube has three guns.
    pub colours: Buffer,
    pub batches: Table,
    due: Vec<Batch>,
    room: RangeAllocator<u32>,
}

impl Page {
    pub fn batch_count(&self) -> u32 {
        self.due.len() as u32
    }
}

/// Where a cel's points are on the adapter. Each stretch is a range of a page, and starts with the point before it.
struct Resident {
    stretches: Vec<(usize, Range<u32>)>,
    /// The total length of the cel's lines, in its own units.
    length: f32,
}

/// The points and planes that the beam draws, with a record of which cels are on the adapter already.
pub struct BeamBuffers {
    pages: Vec<Page>,
    residents: HashMap<u64, Resident>,
    planes: Table,
    dwell: f32,
    /// The points of the cels that are new in this frame, and where each range of them goes.
    fresh: Vec<BeamPoint>,
    /// The colours of those points, if the tube has three guns.
    fresh_colours: Option<Vec<u32>>,
    uploads: Vec<(usize, u32, Range<usize>)>,
    pub points_uploaded: u64,
}

impl BeamBuffers {
    pub fn new(gpu: &Gpu, dwell: f64, has_colours: bool) -> Self {
        let (planes, dwell) = (Table::new(gpu, BufferUsages::STORAGE), dwell as f32 * END_DWELL);
        Self {
            pages: Vec::new(),
            residents: HashMap::new(),
            planes,
            dwell,
            fresh: Vec::new(),
            fresh_colours: has_colours.then(Vec::new),
            uploads: Vec::new(),
            points_uploaded: 0,
        }
    }

    pub fn pages(&self) -> impl Iterator<Item = &Page> {
        self.pages.iter().filter(|page| !page.due.is_empty())
    }

    pub fn planes(&self) -> &Buffer {
        &self.planes.buffer
    }

    /// Uploads the cels that are new, and returns how far the beam must write, in pixels. `graticule` is the graticule,
    /// which takes none of the beam's time. If there is an occlusion map, `fading` has the planes that its bits stand for.
    pub fn load(
        &mut self,
        gpu: &Gpu,
        written: &[PlacedCel],
        graticule: Option<&PlacedCel>,
        fading: Option<&[usize]>,
    ) -> f64 {
        let placed = || written.iter().chain(graticule);
        let shown: std::collections::HashSet<_> = placed().map(|placed| placed.cel.serial()).collect();
        for (page, stretch) in
            self.residents.extract_if(|serial, _| !shown.contains(serial)).flat_map(|(_, resident)| resident.stretches)
        {
            self.pages[page].room.free_range(stretch);
        }
        self.pages.iter_mut().for_each(|page| page.due.clear());
        placed().for_each(|placed| placed.meter.time(|| self.admit(gpu, &placed.cel)));
        for (page, first, points) in self.uploads.drain(..) {
            let offset = u64::from(first) * size_of::<BeamPoint>() as u64;
            gpu.queue.write_buffer(&self.pages[page].points, offset, bytemuck::cast_slice(&self.fresh[points.clone()]));
            if let Some(colours) = &self.fresh_colours {
                gpu.queue.write_buffer(
                    &self.pages[page].colours,
                    4 * u64::from(first),
                    bytemuck::cast_slice(&colours[points]),
                );
            }
        }
        self.fresh.clear();
        self.fresh_colours.iter_mut().for_each(Vec::clear);

        let length_of =
            |placed: &PlacedCel| f64::from(self.residents[&placed.cel.serial()].length) * pixels_per_unit(placed);
        let length_px = written.iter().map(length_of).sum::<f64>().max(1e-9);
        let mut start = 0.0;
        let mut planes = Vec::new();
        for (index, placed) in placed().enumerate() {
            let own =
                plane(placed, if index < written.len() { start } else { -1.0 }, pixels_per_unit(placed) / length_px);
            planes.push(fading.map_or(own, |fading| own.with_hiding(placed, fading.get(index))));
            start += length_of(placed) / length_px;
            for (page, stretch) in
                self.residents[&placed.cel.serial()].stretches.iter().filter(|_| placed.intensity > 0.0)
            {
                let firsts = (stretch.start + 1..stretch.end).step_by((GROUP * RUN_POINTS) as usize);
                let batch = |first| Batch {
                    first,
                    count: (GROUP * RUN_POINTS).min(stretch.end - first),
                    plane: index as u32,
                    spare: 0,
                };
                self.pages[*page].due.extend(firsts.map(batch));
            }
        }
        self.planes.write(gpu, &[bytemuck::cast_slice(&planes)]);
        self.pages.iter_mut().for_each(|page| page.batches.write(gpu, &[bytemuck::cast_slice(&page.due)]));
        length_px
    }

    /// Finds room for a cel that is not on the adapter yet.
    fn admit(&mut self, gpu: &Gpu, cel: &Cel) {
        if self.residents.contains_key(&cel.serial()) {
            return;
        }
        self.points_uploaded += cel.points.len() as u64;
        let mut from = self.fresh.len();
        let length = trace(cel, self.dwell, &mut self.fresh, self.fresh_colours.as_mut());
        let mut stretches = Vec::new();
        while from + 1 < self.fresh.len() {
            let to = self.fresh.len().min(from + PAGE_POINTS.end as usize);
            let (page, stretch) = self.allocate(gpu, (to - from) as u32);
            match self.uploads.last_mut() {
                // Cels that lie side by side in a page are uploaded together.
                Some((last_page, first, points))
                    if (*last_page, *first + points.len() as u32, points.end) == (page, stretch.start, from) =>
                {
                    points.end = to
                }
                _ => self.uploads.push((page, stretch.start, from..to)),
            }
            stretches.push((page, stretch));
            from = to - 1;
        }
        self.residents.insert(cel.serial(), Resident { stretches, length });
    }

    fn allocate(&mut self, gpu: &Gpu, points: u32) -> (usize, Range<u32>) {
        loop {
            if let Some(found) = self
                .pages
                .iter_mut()
                .enumerate()
                .find_map(|(index, page)| Some((index, page.room.allocate_range(points).ok()?)))
            {
                return found;
            }
            let doubled = self.pages.last().map_or(0, |page| 2 * page.room.initial_range().end);
            let room = (points + points / 4).max(doubled).clamp(PAGE_POINTS.start, PAGE_POINTS.end);
            let buffer =
                |label, bytes: usize| gpu.buffer(label, bytes as u64, BufferUsages::STORAGE | BufferUsages::COPY_DST);
            self.pages.push(Page {
                points: buffer("points", room as usize * size_of::<BeamPoint>()),
                colours: buffer("colours", 4 * self.fresh_colours.as_ref().map_or(1, |_| room as usize)),
                batches: Table::new(gpu, BufferUsages::STORAGE),
                due: Vec::new(),
                room: RangeAllocator::new(0..room),
            });
        }
    }
}

/// Appends the beam's path through a cel to `points` and their `colours`, and returns the length that it writes.
fn trace(cel: &Cel, dwell: f32, points: &mut Vec<BeamPoint>, mut colours: Option<&mut Vec<u32>>) -> f32 {
    points.push(BeamPoint::zeroed());
    colours.iter_mut().for_each(|colours| colours.push(0));
    let mut along = 0.0;
    for line in cel.lines.iter().filter(|line| line.pen.opacity > 0.0) {
        let light = line.pen.opacity;
        let [at_start, at_end] = line.dwell.map(|share| share * dwell * light);
        match *cel.points_of(line) {
            [] => {}
            // A dot is all dwell, and shows even when the ends of lines do not.
            [at] => points.push(BeamPoint { at, light: -(at_start + at_end).max(light), along }),
            ref through @ [first, .., last] => {
                points.push(BeamPoint { at: first, light: -at_start, along });
                points.extend(through.iter().zip(&through[1..]).map(|(&before, &at)| {
                    along += before.distance(at);
                    BeamPoint { at, light, along }
                }));
                points.extend((at_end > 0.0).then_some(BeamPoint { at: last, light: -at_end, along }));
            }
        }
        if let Some(colours) = &mut colours {
            let [red, green, blue] = (beam_colour(line.pen.srgb) * 1023.0 + 0.5).as_uvec3().to_array();
            colours.resize(points.len(), red | green << 10 | blue << 20);
        }
    }
    along
}

/// The scale of a plane on the screen, at its cel's origin.
fn pixels_per_unit(PlacedCel { projection, .. }: &PlacedCel) -> f64 {
    let depth = projection.screen_from_cel.z_axis.z.max(projection.standoff).max(projection.near);
    (projection.screen_from_cel.determinant().abs() / depth.powi(3)).sqrt()
}

fn plane(placed: &PlacedCel, start: f64, pace: f64) -> BeamPlane {
    let row = |index, last| DVec3::extend(placed.projection.screen_from_cel.row(index), last).as_vec4().into();
    BeamPlane {
        x_near: row(0, placed.projection.near),
        y_standoff: row(1, placed.projection.standoff),
        depth_intensity: row(2, placed.intensity),
        cue_start_pace: [placed.cue_depth.unwrap_or(0.0), start, pace].map(|value| value as f32),
        ..BeamPlane::zeroed()
    }
}

impl BeamPlane {
    /// Adds what is needed to hide the plane's lines, and for it to hide others.
    fn with_hiding(self, placed: &PlacedCel, fading: Option<&usize>) -> Self {
        let mapping = ScreenMapping::new(placed, 0, DVec2::ONE).filter(|_| placed.style.is_some());
        Self {
            may_be_hidden: mapping.is_some().into(),
            nearness_opacity: mapping.map_or(DVec3::ZERO, |own| own.precedence).extend(placed.opacity).as_vec4().into(),
            fading: [fading.map_or(0, |&plane| plane as u32); 4],
            ..self
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::display::scope::stages::tests::beam_source;
    use crate::display::shader::tests::assert_layout;

    #[test]
    fn the_shader_lays_out_the_list_the_same() {
        assert_layout!(beam_source(), BeamPoint: at, light, along);
        assert_layout!(beam_source(), Batch: first, count, plane, spare);
        assert_layout!(beam_source(), BeamPlane: x_near, y_standoff, depth_intensity, cue_start_pace, may_be_hidden,
            nearness_opacity, fading);
    }
}
