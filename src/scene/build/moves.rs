//! Builds the observer's keys and a plane's move keys.

use glam::DVec3;

use super::keys::When;
use super::{ABOVE_ZERO, SceneBuilder};
use crate::cel::error::Result;
use crate::cel::limits;
use crate::cel::motion::{Attitude, Ease, Facing, MotionPath, RotationTrack, Track, Travel, least_effort};
use crate::cel::view::Pose;
use crate::scene::Plane;
use crate::scene::observer::Observer;
use crate::scene::palette::Tint;
use crate::scene::schema::{Field, MoveKey, ObserverKey, SlopeTable};
use crate::scene::values::{PathName, Triple, Turns};

/// What the observer's keys and a plane's move keys have in common.
struct TravelKey<'a> {
    when: When<'a>,
    position: Option<Triple>,
    path: &'a Field<PathName>,
    via: &'a Field<Vec<Triple>>,
    face: &'a Field<bool>,
    rotation: Option<Triple>,
    turns: &'a Field<Turns>,
    slope: &'a Field<SlopeTable>,
}

macro_rules! travel_keys {
    ($($table:ty),+) => {
        $(impl<'a> From<&'a $table> for TravelKey<'a> {
            fn from(key: &'a $table) -> Self {
                Self {
                    when: When { frame: &key.frame, ease: key.ease, step: &key.step, repeat: &key.repeat },
                    position: key.position,
                    path: &key.path,
                    via: &key.via,
                    face: &key.face,
                    rotation: key.rotation,
                    turns: &key.turns,
                    slope: &key.slope,
                }
            }
        })+
    };
}
travel_keys!(ObserverKey, MoveKey);

fn whens<'a>(keys: &[TravelKey<'a>]) -> Vec<When<'a>> {
    keys.iter().map(|key| key.when).collect()
}

/// For each key, whether it sets the field that `sets` tests for.
fn setting<K>(keys: &[K], sets: impl Fn(&K) -> bool) -> Vec<bool> {
    keys.iter().map(sets).collect()
}

/// The slope, if one is given, of each key that has a value in `values`.
fn slopes<T, S>(keys: &[TravelKey], values: &[Option<T>], of: impl Fn(&SlopeTable) -> Option<S>) -> Vec<Option<S>> {
    let setting = keys.iter().zip(values).filter(|(_, value)| value.is_some());
    setting.map(|(key, _)| of(key.slope.as_ref()?.get_ref())).collect()
}

impl SceneBuilder<'_> {
    /// Refuses a slope for a field that its key does not set. `sizes` says whether a key sets `fov` and `scale`.
    fn check_slopes(&self, keys: &[TravelKey], sizes: impl Fn(usize) -> [bool; 2]) -> Result<()> {
        for (index, key) in keys.iter().enumerate() {
            let Some(at) = key.slope else { continue };
            let (slope, [fov, scale]) = (at.get_ref(), sizes(index));
            let fields = [
                ("position", slope.position.is_some(), key.position.is_some()),
                ("rotation", slope.rotation.is_some(), key.rotation.is_some()),
                ("fov", slope.fov.is_some(), fov),
                ("scale", slope.scale.is_some(), scale),
            ];
            if let Some((name, ..)) = fields.into_iter().find(|&(_, is_sloped, is_set)| is_sloped && !is_set) {
                return Err(self.refuse(at, format_args!("there is a slope for {name}, which this key does not set")));
            }
        }
        Ok(())
    }

    pub(super) fn observer(&mut self, tables: &[ObserverKey]) -> Result<Observer> {
        let keys: Vec<_> = tables.iter().map(TravelKey::from).collect();
        let fovs = self.numbers("fov", tables.iter().map(|key| &key.fov), Pose::FOV_DEGREES)?;
        self.check_slopes(&keys, |key| [tables[key].fov.is_some(), false])?;
        let slopes = slopes(&keys, &fovs, |slope| Some([slope.fov?.0]));
        let focuses = self.numbers("focus", tables.iter().map(|key| &key.focus), ABOVE_ZERO)?;
        let apertures = self.numbers("aperture", tables.iter().map(|key| &key.aperture), 0.0..=limits::MAGNITUDE)?;
        let others = [&fovs, &focuses, &apertures].map(|values| setting(values, Option::is_some));
        Ok(Observer {
            travel: self.travel(&keys, others.into(), Facing::Observer)?,
            fov_degrees: self.level("fov", &whens(&keys), fovs)?.sloped(slopes),
            focus: self.level("focus", &whens(&keys), focuses)?,
            aperture: self.level("aperture", &whens(&keys), apertures)?,
        })
    }

    pub(super) fn moves(&mut self, tables: &[MoveKey], plane: &mut Plane) -> Result<()> {
        let keys: Vec<_> = tables.iter().map(TravelKey::from).collect();
        let (whens, opacities) =
            (whens(&keys), self.numbers("opacity", tables.iter().map(|key| &key.opacity), 0.0..=1.0)?);
        let others = vec![
            setting(tables, |key| key.scale.is_some()),
            setting(tables, |key| key.intensity.is_some()),
            setting(tables, |key| key.opacity.is_some()),
            setting(tables, |key| key.tint.is_some()),
            setting(tables, |key| key.light.is_some()),
        ];
        plane.travel = self.travel(&keys, others, Facing::Plane)?;
        self.check_slopes(&keys, |key| [false, tables[key].scale.is_some()])?;
        let scales: Vec<_> = tables.iter().map(|key| Some(key.scale?.0)).collect();
        let slopes = slopes(&keys, &scales, |slope| Some(slope.scale?.0));
        plane.scale = self.level("scale", &whens, scales)?.sloped(slopes);
        plane.intensity = self.level("intensity", &whens, tables.iter().map(|key| Some([key.intensity?.0])))?;
        plane.opacity = self.level("opacity", &whens, opacities)?;
        let tints = tables.iter().map(|key| key.tint.as_ref().map(|tint| self.pigment(tint)).transpose());
        let (timing, pigments) = self.bounded("tint", &whens, tints.collect::<Result<Vec<_>>>()?)?;
        plane.tint = Tint { timing, pigments };
        plane.light = self.level("light", &whens, tables.iter().map(|key| Some([key.light?.0])))?;
        Ok(())
    }

    /// Builds the position and rotation tracks. `fields` says, for each other field, which keys set it.
    fn travel(&mut self, keys: &[TravelKey], mut fields: Vec<Vec<bool>>, facing: Facing) -> Result<Travel> {
        let whens = whens(keys);
        fields.extend([setting(keys, |key| key.position.is_some()), setting(keys, |key| key.rotation.is_some())]);
        self.check_keys(&whens, &fields)?;
        let last_rotation = keys.iter().rposition(|key| key.rotation.is_some());
        for (index, key) in keys.iter().enumerate() {
            if let Some(turns) = key.turns.as_ref().filter(|_| key.rotation.is_none() || Some(index) == last_rotation) {
                return Err(self.refuse(
                    turns,
                    "turns are made on the way to the next key, so this key and a later one need a rotation",
                ));
            }
        }
        let attitude = |key: &TravelKey| {
            Some(Attitude {
                degrees: key.rotation?.0,
                turns: key.turns.as_ref().map(|turns| turns.get_ref().0).unwrap_or_default(),
            })
        };
        let (positions, attitudes): (Vec<_>, Vec<_>) =
            keys.iter().map(|key| (key.position.map(|at| at.0), attitude(key))).unzip();
        let mut speeds = slopes(keys, &positions, |slope| Some(slope.position?.0));
        let spins = slopes(keys, &attitudes, |slope| Some(slope.rotation?.0));
        let (timing, positions) = self.track("position", &whens, positions)?;
        let eases = keys.iter().filter(|key| key.position.is_some()).map(|key| key.when.ease.map(|ease| ease.0));
        let is_least = Vec::from_iter(eases.clone().map(|ease| ease == Some(Ease::LeastEffort)));
        least_effort(&timing, &positions, &is_least, &mut speeds);
        let fall = |ease| [0.0, -self.gravity / self.fps.powi(2) * f64::from(ease == Some(Ease::Thrown)), 0.0];
        let position = Track::timed(timing, positions).sloped(speeds).falling(eases.map(fall).collect());
        let (timing, attitudes) = self.track("rotation", &whens, attitudes)?;
        Ok(Travel {
            path: self.path(keys, &position, facing)?,
            position,
            rotation: RotationTrack::timed(timing, &attitudes).sloped(spins),
        })
    }

    /// The spline through `position`, if any key asks for one.
    fn path(&self, keys: &[TravelKey], position: &Track<3>, facing: Facing) -> Result<Option<MotionPath>> {
        let count = position.timing().key_count();
        let (mut via, mut is_spline, mut faces) = (Vec::<Vec<DVec3>>::new(), false, false);
        for key in keys {
            let leads_on = key.position.is_some() && via.len() + 1 < count;
            let misplaced = |name| {
                format!("{name} is for the whole route, so it goes on the first of two or more keys with a position")
            };
            match (key.path, key.face, key.via) {
                (Some(at), ..) if !(leads_on && via.is_empty()) => return Err(self.refuse(at, misplaced("path"))),
                (_, Some(at), _) if !(leads_on && via.is_empty()) => return Err(self.refuse(at, misplaced("face"))),
                (.., Some(at)) if !leads_on => {
                    return Err(self.refuse(
                        at,
                        "via is passed on the way to the next key, so this key and a later one need a position",
                    ));
                }
                (.., Some(at)) if position.timing().ease(via.len()) == Ease::Hold => {
                    return Err(self.refuse(at, "a hold cuts to the next key, so it would pass no via points"));
                }
                _ => {}
            }
            faces |= key.face.as_ref().is_some_and(|face| *face.get_ref());
            is_spline |= faces || key.path.is_some() || key.via.is_some();
            if key.position.is_some() {
                via.push(key.via.iter().flat_map(|points| points.get_ref()).map(|point| point.0.into()).collect());
            }
        }
        let mut sloped = keys.iter().flat_map(|key| key.slope).filter(|slope| slope.get_ref().position.is_some());
        if let Some(at) = sloped.next().filter(|_| is_spline) {
            return Err(self.refuse(at, "a spline sets its own direction, so its positions take no slope"));
        }
        let is_physical =
            |key: &&TravelKey| key.position.is_some() && key.when.ease.is_some_and(|ease| ease.0 != ease.0.plain());
        if let Some(key) = keys.iter().find(is_physical).filter(|_| is_spline) {
            return Err(
                self.refuse(key.when.frame, "this ease finds its own way, so its keys take no path, via or face")
            );
        }
        Ok(is_spline.then(|| MotionPath::new(position, &via, faces.then_some(facing))))
    }
}
