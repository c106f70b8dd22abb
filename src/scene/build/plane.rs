//! Builds a plane from its `[[plane]]` table, and links planes to their parents.

use super::{ABOVE_ZERO, SceneBuilder};
use crate::cel::error::{Result, suggest};
use crate::cel::limits;
use crate::cel::motion::{Lag, Squash};
use crate::scene::schema::{Field, PlaneTable, SceneFile};
use crate::scene::setting::Spanned;
use crate::scene::values::Number;
use crate::scene::{Driven, Fit, Plane, StudioFlags};

impl SceneBuilder<'_> {
    pub(super) fn plane(&mut self, index: usize, at: &Spanned<PlaneTable>) -> Result<Plane> {
        let table = at.get_ref();
        let name = table.name.as_ref().map_or_else(|| format!("plane {}", index + 1), |name| name.get_ref().clone());
        let depth = self.optional("depth", &table.depth, ABOVE_ZERO)?.unwrap_or(Plane::DEFAULT_DEPTH);
        let mut plane = self.drawings(table, name.clone(), depth)?;
        if plane.keys.is_empty() {
            return Err(
                self.refuse(at, format_args!("\"{name}\" has no drawing: add a [[plane.key]] with a frame and art"))
            );
        }
        let [is_rough, is_hidden, is_solo, is_locked] =
            [table.rough, table.hidden, table.solo, table.locked].map(Option::unwrap_or_default);
        (plane.is_left_out, plane.in_studio) = (is_rough, StudioFlags { is_hidden, is_solo, is_locked });
        plane.fit = match (&table.width, table.fit) {
            (Some(width), Some(_)) => return Err(self.refuse(width, "width and fit both set the size: keep one")),
            (Some(width), None) => Fit::Units(self.within("width", width, ABOVE_ZERO)?),
            (None, fit) => fit.map(|fit| fit.0).unwrap_or_default(),
        };
        plane.anchor = table.anchor.map_or(plane.anchor, |anchor| anchor.0);
        plane.pivot = table.pivot.map(|pivot| pivot.0.into());
        plane.billboard = table.billboard.and_then(|billboard| billboard.0);
        plane.look = table.look.map(|look| look.0);
        plane.method = table.inbetween.map(|method| method.0).unwrap_or_default();
        plane.shown.start = table.r#in.map_or(plane.shown.start, |frame| frame.0);
        if let Some(out) = &table.out {
            if out.get_ref().0 < plane.shown.start {
                return Err(self.refuse(out, format_args!("out comes before in, which is frame {}", plane.shown.start)));
            }
            plane.shown.end = out.get_ref().0 + 1.0;
        }
        (plane.hints, plane.arcs) = (self.hints(table, &plane)?, self.arcs(table, &plane)?);
        self.check_medium(at, &plane)?;
        plane.projector = self.projector(table)?;
        let points = self.optional("points", &table.points, 0.0..=limits::LIKENESS_POINTS)?;
        plane.likeness_points = points.map_or(plane.likeness_points, |points| points as usize);
        plane.seeding = self.seeding(table, &plane)?;
        plane.style = self.style(table)?.into();
        self.moves(&table.r#move, &mut plane)?;
        (plane.effects, plane.drives) = (self.effects(&table.effect)?, self.drives(&table.drive, Driven::OF_PLANES)?);
        plane.figure = self.figure(table, &plane)?.map(Into::into);
        plane.lag = self.lag(table)?;
        plane.squash = self.squash(table, &plane)?;
        plane.body = self.body(table, &plane)?;
        Ok(plane)
    }

    fn lag(&self, table: &PlaneTable) -> Result<Option<Lag>> {
        match &table.lag {
            Some(lag) if table.parent.is_none() => {
                Err(self.refuse(lag, "lag is how far a plane trails its parent, so it needs \"parent\""))
            }
            _ => self.spring(&table.lag, &table.damping),
        }
    }

    pub(super) fn spring(&self, lag: &Field<Number>, damping: &Field<Number>) -> Result<Option<Lag>> {
        if let (None, Some(damping)) = (lag, damping) {
            return Err(self.refuse(damping, "damping settles a lag, so it needs \"lag\""));
        }
        let damping = self.optional("damping", damping, Lag::DAMPINGS)?.unwrap_or(Lag::DEFAULT_DAMPING);
        let frames = self.optional("lag, in frames,", lag, Lag::FRAMES)?;
        Ok(frames.filter(|frames| ABOVE_ZERO.contains(frames)).map(|frames| Lag { frames, damping }))
    }

    fn squash(&self, table: &PlaneTable, plane: &Plane) -> Result<Squash> {
        let squash = Squash {
            stretch: self.optional("stretch", &table.stretch, Squash::AMOUNTS)?.unwrap_or_default(),
            squash: self.optional("squash", &table.squash, Squash::AMOUNTS)?.unwrap_or_default(),
        };
        match table.stretch.as_ref().or(table.squash.as_ref()) {
            Some(at) if squash != Squash::default() && plane.travel.position.timing().key_count() < 2 => Err(self.refuse(
                at,
                "squash and stretch follow the plane's own motion, so it needs two [[plane.move]] keys with a position",
            )),
            _ => Ok(squash),
        }
    }

    pub(super) fn link_parents(&self, file: &SceneFile, planes: &mut [Plane]) -> Result<()> {
        for (child, table) in file.plane.iter().enumerate() {
            let Some(at) = &table.get_ref().parent else { continue };
            let name = at.get_ref();
            let parent = match (0..planes.len()).filter(|&index| planes[index].name == *name).collect::<Vec<_>>()[..] {
                [parent] => parent,
                [] => {
                    let hint = suggest(name, planes.iter().map(|plane| plane.name.as_str()));
                    return Err(self.refuse(at, format_args!("there is no plane \"{name}\"{hint}")));
                }
                _ => return Err(self.refuse(at, format_args!("several planes are called \"{name}\""))),
            };
            if std::iter::successors(Some(parent), |&plane| planes[plane].parent).any(|plane| plane == child) {
                return Err(self.refuse(
                    at,
                    format_args!("with this parent, \"{}\" would be its own ancestor", planes[child].name),
                ));
            }
            planes[child].parent = Some(parent);
        }
        for (child, table) in file.plane.iter().enumerate() {
            let Some(at) = &table.get_ref().lag else { continue };
            let lineage = std::iter::successors(Some(child), |&plane| planes[plane].parent);
            if lineage.filter(|&plane| planes[plane].lag.is_some()).count() > Lag::MAX_IN_CHAIN {
                let cause = format_args!("this chain of lags is longer than the limit of {}", Lag::MAX_IN_CHAIN);
                return Err(self.refuse(at, cause));
            }
        }
        Ok(())
    }
}
