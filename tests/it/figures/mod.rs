//! Jointed figures.

mod bones;
mod clips;
mod reach;
mod retarget;
mod swing;

use std::sync::Arc;

use glam::DVec3;
use multiplane::unstable::animate::figure::{Figure, Posed};
use multiplane::unstable::host::Stand;
use multiplane::unstable::scene::Scene;

use crate::support::{Folder, assert_near, page};

/// From (20, 50) to the right: 30 long, and then 20.
const ARM: &str =
    "bone = [{ name = 'arm', from = [20, 50], to = [50, 50] }, { name = 'forearm', parent = 'arm', to = [70, 50] }]";

/// In profile, with legs 40 long.
const PERSON: &str = "bone = [
    { name = 'spine', from = [50, 55], to = [50, 25] }, { name = 'head', parent = 'spine', to = [50, 10] },
    { name = 'left thigh', from = [50, 55], to = [51, 75] }, { name = 'left shin', parent = 'left thigh', to = [50, 95] },
    { name = 'right thigh', from = [50, 55], to = [51, 75] }, { name = 'right shin', parent = 'right thigh', to = [50, 95] },
    { name = 'left arm', parent = 'spine', to = [50, 40] }, { name = 'left forearm', parent = 'left arm', to = [51, 55] },
    { name = 'right arm', parent = 'spine', to = [50, 40] }, { name = 'right forearm', parent = 'right arm', to = [51, 55] },
]";

/// A page of 100 units that is 1,000 pixels a side.
fn text(settings: &str) -> String {
    format!("size = [1000, 1000]\n[[plane]]\nname = 'figure'\nkey = [{{ frame = 0, art = 'a.svg' }}]\n{settings}")
}

fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("a.svg", page("<path d='M20 46H70V54H20Z'/>"));
    folder.write("walk.bvh", include_str!("../../../scenes/walker/walk.bvh"));
    folder
}

/// The first plane's figure.
struct Puppet(Stand);

impl Puppet {
    #[track_caller]
    fn new(settings: &str) -> Self {
        Self::of(folder().scene(&text(settings)).unwrap())
    }

    fn of(scene: Scene) -> Self {
        let pages = vec![kurbo::Rect::new(0.0, 0.0, 100.0, 100.0); scene.planes.len()];
        Self(Stand::new(scene.into(), &pages))
    }

    fn figure(&self) -> &Figure {
        self.0.scene.planes[0].figure.as_ref().unwrap()
    }

    fn posed(&self, frame: f64) -> Arc<Posed> {
        self.0.posed(0, frame).unwrap()
    }

    /// In its art's units, which for a drawing have y down.
    fn end(&self, bone: &str, frame: f64) -> DVec3 {
        let end = self.posed(frame).ends[self.figure().skeleton.find(bone).unwrap()];
        if self.figure().model.is_some() { end } else { end.with_y(-end.y) }
    }

    #[track_caller]
    fn assert_end(&self, bone: &str, frame: f64, [x, y]: [f64; 2], tolerance: f64) {
        let end = self.end(bone, frame);
        assert!(end.distance(DVec3::new(x, y, 0.0)) <= tolerance, "at {frame}, {bone} is at {end}, not {x}, {y}");
    }

    /// Every bone keeps its length, and its distance from its parent, and nothing moves further than `most` in a tenth of a frame.
    #[track_caller]
    fn assert_sound(&self, frames: u32, most: f64) {
        let skeleton = &self.figure().skeleton;
        for frame in (0..10 * frames).map(|tenth| f64::from(tenth) / 10.0) {
            let (posed, next) = (self.posed(frame), self.posed(frame + 0.1));
            for (index, bone) in skeleton.bones.iter().enumerate().filter(|(index, _)| *index > skeleton.root) {
                let parent = bone.parent.unwrap();
                let (own, apart) = (bone.span().length(), bone.joint.distance(skeleton.bones[parent].joint));
                assert_near(posed.ends[index].distance(posed.joints[index]), own, 1e-3 * own + 1e-9);
                assert_near(posed.joints[index].distance(posed.joints[parent]), apart, 1e-3 * apart + 1e-9);
                let moved = posed.ends[index].distance(next.ends[index]);
                assert!(moved < most, "{} jumps {moved} at {frame}", bone.name);
            }
        }
    }
}
