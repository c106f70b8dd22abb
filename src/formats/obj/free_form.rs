//! OBJ's free-form curves and surfaces, as Blender, Maya and Rhino write them, cut into lines and faces.

use glam::{DVec3, DVec4, Vec3};
use i_overlay::core::fill_rule::FillRule;
use i_overlay::float::slice::FloatSlice;

use super::spline::{Basis, projected, weighted};
use crate::cel::limits::MODEL_TRIANGLES;
use crate::formats::model::values::{is_in_range, number, quoted, within};

/// A curve or a surface whose `end` has not come yet.
struct OpenShape {
    keyword: String,
    /// The range of each parameter that is drawn.
    ranges: Vec<[f64; 2]>,
    controls: Vec<DVec4>,
    /// The `parm` values for u and for v.
    parameters: [Vec<f64>; 2],
    /// A surface's trimming loops and holes, in its parameters.
    loops: Vec<Vec<[f64; 2]>>,
    is_trimmed: bool,
}

/// The lines or the faces that one shape becomes.
pub struct Tessellation {
    /// The statement that would draw each piece: `l` or `f`.
    pub keyword: &'static str,
    pub pieces: Vec<Vec<Vec3>>,
}

/// The state that free-form statements build up.
#[derive(Default)]
pub struct FreeForms {
    kind: String,
    is_rational: bool,
    degrees: [usize; 2],
    /// The `vp` points, as u, v and a weight.
    parameter_points: Vec<DVec3>,
    /// The `curv2` curves, which trim surfaces.
    trims: Vec<(Basis, Vec<DVec4>)>,
    open: Option<OpenShape>,
}

fn numbers(words: &[&str]) -> Result<Vec<f64>, String> {
    words.iter().map(|word| number(word).map(f64::from)).collect()
}

/// The item that an index names. Indices count from 1, or back from the end if they are negative.
fn indexed<'a, T>(items: &'a [T], word: &str) -> Result<&'a T, String> {
    let index = word.parse::<i64>().ok().map(|index| if index < 0 { items.len() as i64 + index } else { index - 1 });
    let item = index.and_then(|index| items.get(usize::try_from(index).ok()?));
    item.ok_or_else(|| format!("index {} is out of range: there are {}, counted from 1", quoted(word), items.len()))
}

impl FreeForms {
    pub const KEYWORDS: [&str; 10] = ["cstype", "deg", "vp", "curv", "curv2", "surf", "parm", "trim", "hole", "end"];

    /// Whether the shapes that follow are of a kind that can be drawn.
    pub fn is_known_kind(&self) -> bool {
        ["bspline", "bezier"].contains(&self.kind.as_str())
    }

    /// Takes one statement, and returns the shape that it ends, if any. `vertex` gives a vertex's position and weight.
    pub fn take(
        &mut self,
        keyword: &str,
        rest: &str,
        vertex: impl Fn(&str) -> Result<(Vec3, f32), String>,
    ) -> Result<Option<Tessellation>, String> {
        let words: Vec<_> = rest.split_whitespace().collect();
        let is_known = self.is_known_kind();
        match (keyword, &mut self.open) {
            ("cstype", _) => {
                (self.kind, self.is_rational) = (words.last().unwrap_or(&"").to_lowercase(), words.len() > 1);
            }
            ("deg", _) => self.degrees.iter_mut().zip(numbers(&words)?).for_each(|(own, new)| *own = new as usize),
            ("vp", _) => {
                let mut point = [0.0, 0.0, 1.0];
                point.iter_mut().zip(numbers(&words)?).for_each(|(own, new)| *own = new);
                self.parameter_points.push(point.into());
            }
            ("curv" | "curv2" | "surf", _) if is_known => self.begin(keyword, &words, vertex)?,
            ("parm", Some(shape)) if let [axis, values @ ..] = &words[..] => {
                shape.parameters[usize::from(*axis == "v")] = numbers(values)?;
            }
            ("trim" | "hole", Some(shape)) => {
                let mut points = Vec::new();
                for [from, to, curve] in words.as_chunks().0 {
                    let (basis, controls) = indexed(&self.trims, curve)?;
                    let samples = basis.samples([number(from)?, number(to)?].map(f64::from));
                    let at = |parameter| projected(basis.at(parameter, |control| controls[control])).truncate();
                    points.extend(samples.into_iter().map(at).map(<[f64; 2]>::from));
                    within(points.len() + shape.loops.len(), MODEL_TRIANGLES, "triangles and lines")?;
                }
                if !points.as_flattened().iter().all(|&value| is_in_range(value as f32)) {
                    return Err("a trimming curve runs off to infinity; check its weights".into());
                }
                shape.loops.push(points);
                shape.is_trimmed |= keyword == "trim";
            }
            ("end", _) => return self.open.take().map_or(Ok(None), |shape| self.end(shape)),
            _ => {}
        }
        Ok(None)
    }

    fn begin(
        &mut self,
        keyword: &str,
        words: &[&str],
        vertex: impl Fn(&str) -> Result<(Vec3, f32), String>,
    ) -> Result<(), String> {
        let axes = ["curv2", "curv", "surf"].iter().position(|own| *own == keyword).unwrap_or_default();
        let (ranges, controls) =
            words.split_at_checked(2 * axes).ok_or("a free-form shape needs a range and points")?;
        let control = |word: &&str| {
            let (point, weight) = if axes == 0 {
                indexed(&self.parameter_points, word).map(|point| (point.with_z(0.0), point.z))?
            } else {
                vertex(word).map(|(point, weight)| (point.as_dvec3(), weight.into()))?
            };
            Ok(weighted(point, if self.is_rational { weight } else { 1.0 }))
        };
        self.open = Some(OpenShape {
            keyword: keyword.into(),
            ranges: numbers(ranges)?.as_chunks().0.into(),
            controls: controls.iter().map(control).collect::<Result<_, String>>()?,
            parameters: Default::default(),
            loops: Vec::new(),
            is_trimmed: false,
        });
        Ok(())
    }

    fn end(&mut self, shape: OpenShape) -> Result<Option<Tessellation>, String> {
        let basis = |axis: usize| Basis::new(self.degrees[axis], &shape.parameters[axis], self.kind == "bezier");
        let (across, down) = (basis(0)?, (shape.keyword == "surf").then(|| basis(1)).transpose()?);
        let wanted = across.count() * down.as_ref().map_or(1, Basis::count);
        if wanted != shape.controls.len() {
            return Err(format!("this shape has {} points, and its knots call for {wanted}", shape.controls.len()));
        }
        let row = |u: f64, row: usize| across.at(u, |column| shape.controls[row * across.count() + column]);
        let (keyword, pieces): (_, Vec<Vec<_>>) = match (&shape.ranges[..], &down) {
            (&[range], _) => ("l", vec![across.samples(range).into_iter().map(|u| row(u, 0)).collect()]),
            (&[us, vs], Some(down)) => {
                let faces = faces([across.samples(us), down.samples(vs)], &shape)?;
                let at = |&[u, v]: &[f64; 2]| down.at(v, |index| row(u, index));
                ("f", faces.iter().map(|face| face.iter().map(at).collect()).collect())
            }
            _ => {
                self.trims.push((across, shape.controls));
                return Ok(None);
            }
        };
        let points = |piece: Vec<DVec4>| piece.into_iter().map(|sum| projected(sum).as_vec3()).collect::<Vec<_>>();
        let pieces: Vec<_> = pieces.into_iter().map(points).collect();
        if !pieces.iter().flatten().flat_map(Vec3::to_array).all(is_in_range) {
            return Err("this shape runs off to infinity; check its weights".into());
        }
        Ok(Some(Tessellation { keyword, pieces }))
    }
}

/// Cuts what is left of a surface after trimming along a grid of its parameters. Each face runs anticlockwise.
fn faces([us, vs]: [Vec<f64>; 2], shape: &OpenShape) -> Result<Vec<Vec<[f64; 2]>>, String> {
    within(2 * us.len() * vs.len(), MODEL_TRIANGLES, "triangles and lines")?;
    let [[left, right], [low, high]] = [&us, &vs].map(|samples| [samples[0], samples[samples.len() - 1]]);
    let whole = vec![[left, low], [right, low], [right, high], [left, high]];
    let outlines: Vec<_> = (!shape.is_trimmed).then_some(whole).into_iter().chain(shape.loops.clone()).collect();
    let columns = us[1..].iter().take(us.len().saturating_sub(2)).map(|&u| vec![[u, low], [u, high]]);
    let rows = vs[1..].iter().take(vs.len().saturating_sub(2)).map(|&v| vec![[left, v], [right, v]]);
    let cells = outlines.slice_by(&columns.chain(rows).collect::<Vec<_>>(), FillRule::EvenOdd);
    // A hole that lies wholly within one cell is too small to keep.
    Ok(cells.into_iter().filter_map(|cell| cell.into_iter().next()).collect())
}
