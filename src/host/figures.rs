//! Figures on the stand: how each is posed at a frame, and how that moves or bends the planes attached to it.

use std::sync::{Arc, PoisonError};

use glam::{DAffine3, DQuat, DVec3};

use super::overrides::Overrides;
use super::stand::{Stand, lineage};
use crate::animate::figure::{Carrier, Posed};

/// The number of poses cached for each figure. The host works a few frames ahead of the display, and both need poses.
const FRAMES_KEPT: usize = 4;

/// A stand and a plane's index, which tell that plane's figure how it is carried through the world.
struct FigureCarrier<'a>(&'a Stand, usize);

impl Carrier for FigureCarrier<'_> {
    /// A model is in a world of its own, which its plane only shows.
    fn world_from_figure(&self, frame: f64) -> DAffine3 {
        let Self(stand, plane) = *self;
        let is_model = stand.scene.planes[plane].figure.as_ref().is_some_and(|figure| figure.model.is_some());
        if is_model {
            DAffine3::IDENTITY
        } else {
            stand.world_from_rest(plane, frame, Overrides::OFF) * stand.rest_from_figure(plane)
        }
    }

    fn may_cut_between(&self, from: f64, to: f64) -> bool {
        let Self(Stand { scene, .. }, plane) = *self;
        let mut timings = lineage(scene, plane)
            .map(|plane| &scene.planes[plane])
            .flat_map(|own| [own.travel.position.timing(), own.travel.rotation.timing(), own.scale.timing()]);
        timings.any(|timing| timing.key_count() > 1 && timing.may_cut_between(from, to))
    }
}

impl Stand {
    /// The pose of a plane's figure at `frame`, or `None` if the plane has no figure.
    pub fn posed(&self, plane: usize, frame: f64) -> Option<Arc<Posed>> {
        let figure = self.scene.planes[plane].figure.as_ref()?;
        let (recent, past) = &mut *self.pose_caches[plane].0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, posed)) = recent.iter().find(|(known, _)| *known == frame) {
            return Some(posed.clone());
        }
        let posed = Arc::new(figure.posed(frame, &FigureCarrier(self, plane), past));
        recent.truncate(FRAMES_KEPT - 1);
        recent.push_front((frame, posed.clone()));
        Some(posed)
    }

    /// The motion of the bone that a plane hangs on, as a transform of the world, and that bone's rotation alone.
    pub(super) fn bone_motion(&self, plane: usize, frame: f64) -> Option<(DAffine3, DQuat)> {
        let (bone, parent) = self.scene.planes[plane].hang.zip(self.scene.planes[plane].parent)?;
        let (posed, rest_from_figure) = (self.posed(parent, frame)?, self.rest_from_figure(parent));
        let moved = self.scene.planes[parent].figure.as_ref()?.skeleton.posed_from_rest(&posed, bone);
        Some((rest_from_figure * moved * rest_from_figure.inverse(), posed.turns[bone]))
    }

    /// The motion of each bone that bends a plane, in the cel's space, as a rotation and then a translation.
    pub fn bending(&self, plane: usize, frame: f64) -> Option<Vec<(DQuat, DVec3)>> {
        let skin = self.scene.planes[plane].skin.as_ref()?;
        let (posed, figure) = (self.posed(skin.figure, frame)?, self.scene.planes[skin.figure].figure.as_ref()?);
        // With y down and z away, a cel's space is the figure's after half a turn about x.
        let in_cel = |at: DVec3| at * DVec3::new(1.0, -1.0, -1.0) - self.origin(plane).extend(0.0);
        let bend = |&bone: &usize| {
            let own = posed.turns[bone];
            let turn = DQuat::from_xyzw(own.x, -own.y, -own.z, own.w);
            (turn, in_cel(posed.joints[bone]) - turn * in_cel(figure.skeleton.bones[bone].joint))
        };
        Some(skin.bones.iter().map(bend).collect())
    }
}
