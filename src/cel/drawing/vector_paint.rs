//! The paint on a cel at one instant: polygons in painting order, with ink already given its width.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use glam::Vec2;
use kurbo::{BezPath, Rect};

use super::stroker::Stroker;
use super::{Nib, Paint, Picture, PicturePixels};

/// How much of a cel's paint is wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PaintExtent {
    /// Only the fills, which are enough to hide what is behind the cel on the scope.
    Fills,
    Whole,
    /// The whole paint, to be made into art or given effects. Its ink is left as [`CentreLine`]s.
    Editable,
}

/// What makes one of the polygons of editable paint a line of ink, and not an outline.
#[derive(Clone, Copy, Debug)]
pub struct CentreLine {
    pub nib: Nib,
    pub closed: bool,
}

/// A cel's fills and ink, as polygons in the cel's own space.
#[derive(Clone, Debug, Default)]
pub struct VectorPaint {
    points: Vec<Vec2>,
    /// The index in `points` at which each polygon ends.
    ends: Vec<u32>,
    /// The marks, from back to front. Any floods come first.
    pub marks: Vec<Mark>,
    /// The groups of marks. A parent comes before its children.
    pub groups: Vec<PaintGroup>,
    pub page: Rect,
    /// For the paint of a key, which may be shown for many frames, how far its polygons stray from its curves. It is
    /// `None` for paint that is made for one instant.
    pub held_tolerance: Option<f32>,
    /// If the paint is editable, the polygons that are lines of ink, by their indices.
    pub(super) centre_lines: Option<HashMap<u32, CentreLine>>,
    /// For the editable paint of a key, the curve that each polygon was flattened from.
    pub(super) curves: HashMap<u32, BezPath>,
    /// The box round the points, worked out when first asked for.
    bounds: OnceLock<[Vec2; 2]>,
}

/// A range of a [`VectorPaint`]'s polygons that are filled together.
#[derive(Clone, Debug, PartialEq)]
pub struct Area {
    pub polygons: Range<u32>,
    pub even_odd: bool,
}

/// One area and the paint that covers it.
#[derive(Clone, Debug)]
pub struct Mark {
    pub area: Area,
    pub role: MarkRole,
    pub paint: Paint,
    pub opacity: f32,
    pub group: Option<usize>,
    /// Whether it is cut at the page's edge.
    pub is_cropped: bool,
}

/// Whether a mark is a shape's fill, a line's ink or a seed's flood.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MarkRole {
    Fill,
    Ink,
    /// A seed's paint on the bare cel. Floods share out a pixel instead of covering each other, so
    /// nothing shows through where two meet.
    Flood,
}

/// A [`ShapeGroup`](super::ShapeGroup) at one instant.
#[derive(Clone, Debug)]
pub struct PaintGroup {
    pub parent: Option<usize>,
    pub opacity: f32,
    pub clip: Option<Area>,
}

/// The corners of the box round some points.
pub fn bounds<'a>(points: impl IntoIterator<Item = &'a Vec2>) -> [Vec2; 2] {
    points.into_iter().fold([Vec2::MAX, Vec2::MIN], |[low, high], &point| [low.min(point), high.max(point)])
}

/// Whether two boxes, each given by its low and high corners, meet.
pub fn overlap([low, high]: [Vec2; 2], [least, most]: [Vec2; 2]) -> bool {
    low.cmple(most).all() && least.cmple(high).all()
}

impl VectorPaint {
    pub fn new(extent: PaintExtent) -> Self {
        Self { centre_lines: (extent == PaintExtent::Editable).then(HashMap::new), ..Self::default() }
    }

    pub fn is_editable(&self) -> bool {
        self.centre_lines.is_some()
    }

    /// What makes a polygon a line of ink, if it is one.
    pub fn centre_line(&self, polygon: u32) -> Option<CentreLine> {
        self.centre_lines.as_ref()?.get(&polygon).copied()
    }

    /// The area of every polygon.
    pub fn whole_area(&self) -> Area {
        Area { polygons: 0..self.ends.len() as u32, even_odd: false }
    }

    /// If the paint is editable, records the curves that the polygons of `area` were flattened from.
    pub fn keep_curves(&mut self, area: &Area, curves: impl Iterator<Item = BezPath>) {
        if self.is_editable() {
            self.curves.extend(area.polygons.clone().zip(curves));
        }
    }

    /// The number of marks at the back that are floods.
    pub fn flood_count(&self) -> usize {
        self.marks.iter().take_while(|mark| mark.role == MarkRole::Flood).count()
    }

    /// Copies the floods of `other` to the back of this paint.
    pub fn underlay_floods(&mut self, other: &Self) {
        let copy = |mark: &Mark| {
            let clip = mark.group.and_then(|group| other.groups[group].clip.as_ref());
            let group = clip.map(|clip| {
                let clip = Some(self.area(other.polygons(clip), clip.even_odd));
                self.groups.push(PaintGroup { parent: None, opacity: 1.0, clip });
                self.groups.len() - 1
            });
            Mark { area: self.area(other.polygons(&mark.area), mark.area.even_odd), group, ..mark.clone() }
        };
        let floods = Vec::from_iter(other.marks[..other.flood_count()].iter().map(copy));
        self.marks.splice(..0, floods);
    }

    pub fn polygons(&self, area: &Area) -> impl Iterator<Item = &[Vec2]> + Clone + use<'_> {
        let start = |polygon: usize| polygon.checked_sub(1).map_or(0, |before| self.ends[before] as usize);
        area.polygons
            .clone()
            .map(move |polygon| &self.points[start(polygon as usize)..self.ends[polygon as usize] as usize])
    }

    pub fn bounds(&self) -> [Vec2; 2] {
        *self.bounds.get_or_init(|| bounds(&self.points))
    }

    pub fn point_count(&self) -> usize {
        self.points.len()
    }

    /// Whether it has any marks other than ink.
    pub fn has_fills(&self) -> bool {
        self.marks.iter().any(|mark| mark.role != MarkRole::Ink)
    }

    /// Roughly the memory it takes, for cache budgets.
    pub fn bytes(&self) -> usize {
        let pictures: usize = self.pixels().iter().map(|pixels| size_of_val(&pixels.texels[..])).sum();
        size_of_val(&self.points[..]) + size_of_val(&self.ends[..]) + size_of_val(&self.marks[..]) + pictures
    }

    /// The pixels of its pictures, without repeats, in the order of their addresses.
    pub fn pixels(&self) -> Vec<Arc<PicturePixels>> {
        let pictures = self.marks.iter().flat_map(|mark| mark.paint.pictures());
        let mut pixels = Vec::from_iter(pictures.filter_map(|picture| picture.pixels.clone()));
        pixels.sort_by_key(Arc::as_ptr);
        pixels.dedup_by_key(|own| Arc::as_ptr(own));
        pixels
    }

    /// Stores the windows of a paint's pictures, and returns their area.
    pub fn area_of_pictures(&mut self, paint: &Paint) -> Area {
        let window = |picture: &Picture| {
            let mut corners = picture.corners();
            // Two windows must wind the same way, so that they do not cancel.
            if picture.cel_from_own.matrix2.determinant() < 0.0 {
                corners.reverse();
            }
            corners
        };
        self.area(paint.pictures().map(window), false)
    }

    fn end_polygon(&mut self) {
        self.bounds.take();
        if self.points.len() as u32 > self.ends.last().copied().unwrap_or(0) {
            self.ends.push(self.points.len() as u32);
        }
    }

    /// A copy with each polygon replaced by the points that `reshape` appends for it, which must be at least one.
    /// `reshape` is also told whether the polygon is a centre line, whose last point is not joined to its first.
    pub fn reshaped(&self, mut reshape: impl FnMut(&[Vec2], bool, &mut Vec<Vec2>)) -> Self {
        let mut points = Vec::with_capacity(self.points.len());
        let all = self.whole_area();
        let end = |(polygon, index)| {
            reshape(polygon, self.centre_lines.as_ref().is_some_and(|lines| lines.contains_key(&index)), &mut points);
            points.len() as u32
        };
        let ends = self.polygons(&all).zip(0..).map(end).collect();
        Self {
            points,
            ends,
            marks: self.marks.clone(),
            groups: self.groups.clone(),
            page: self.page,
            centre_lines: self.centre_lines.clone(),
            ..Self::default()
        }
    }

    /// Stores some polygons and returns their area, for a mark or a clip.
    pub fn area(&mut self, polygons: impl IntoIterator<Item = impl AsRef<[Vec2]>>, even_odd: bool) -> Area {
        let first = self.ends.len() as u32;
        for polygon in polygons {
            self.points.extend(polygon.as_ref());
            self.end_polygon();
        }
        Area { polygons: first..self.ends.len() as u32, even_odd }
    }

    /// Stores the ink that `nib` lays along some lines, and returns its area. A line's flag says it is closed.
    pub fn inked(
        &mut self,
        lines: impl IntoIterator<Item = (impl AsRef<[Vec2]>, bool)>,
        nib: Nib,
        tolerance: f64,
    ) -> Area {
        if !self.is_editable() {
            return self.outlined(lines, nib, tolerance);
        }
        let first = self.ends.len() as u32;
        for (line, closed) in lines {
            let stored = self.area([line], false).polygons.map(|polygon| (polygon, CentreLine { nib, closed }));
            self.centre_lines.get_or_insert_default().extend(stored);
        }
        Area { polygons: first..self.ends.len() as u32, even_odd: false }
    }

    /// Like [`Self::inked`], but it stores the outline of the ink even if the paint is editable.
    pub fn outlined(
        &mut self,
        lines: impl IntoIterator<Item = (impl AsRef<[Vec2]>, bool)>,
        nib: Nib,
        tolerance: f64,
    ) -> Area {
        let (first, mut stroker) = (self.ends.len() as u32, Stroker::new(nib, tolerance as f32));
        for (line, closed) in lines {
            stroker.stroke(line.as_ref(), closed, |polygon| {
                self.points.extend(polygon);
                self.end_polygon();
            });
        }
        Area { polygons: first..self.ends.len() as u32, even_odd: false }
    }
}
