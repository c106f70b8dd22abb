//! Bones at rest, and where a posture puts them.

use glam::{DAffine3, DQuat, DVec3};

use crate::cel::motion::Lag;

#[derive(Clone, Debug, Default)]
pub struct Bone {
    pub name: String,
    /// Earlier in the skeleton.
    pub parent: Option<usize>,
    /// Where it turns, and its other end, at rest.
    pub joint: DVec3,
    pub end: DVec3,
    pub hinge: Hinge,
    /// Whether its end stays put while it is on the ground.
    pub is_planted: bool,
    /// Whether it hangs as it does at rest, however its parent turns.
    pub is_plumb: bool,
    pub lag: Option<Lag>,
    /// Whether it only spreads a twist along a limb.
    pub is_twist: bool,
}

/// The axis about which the second bone of a limb turns anticlockwise as it bends, at rest.
#[derive(Clone, Copy, Debug, Default)]
pub struct Hinge {
    pub axis: DVec3,
    /// Otherwise it only settles the side, and the limb keeps the plane that its posture gives it.
    pub is_given: bool,
}

#[derive(Clone, Debug)]
pub struct Skeleton {
    pub bones: Vec<Bone>,
    /// The bone whose joint is where the figure is.
    pub root: usize,
}

/// How a skeleton differs from its rest. All of it is measured along the figure's axes, as a bone's parent carries them.
#[derive(Clone, Debug, PartialEq)]
pub struct Posture {
    pub turns: Vec<DQuat>,
    /// For the parts of a model that are no bones, and may slide.
    pub shifts: Vec<DVec3>,
    /// Of the whole.
    pub offset: DVec3,
}

/// Each bone in the figure's space.
#[derive(Clone, Debug, PartialEq)]
pub struct Posed {
    pub posture: Posture,
    /// From rest. Each is within half a turn of its parent's as a quaternion, so that they can be summed.
    pub turns: Vec<DQuat>,
    pub joints: Vec<DVec3>,
    pub ends: Vec<DVec3>,
}

/// The least turn from one direction to another. Half a turn is about `axis`.
pub fn arc(from: DVec3, to: DVec3, axis: DVec3) -> DQuat {
    let across = from.cross(to);
    DQuat::from_axis_angle(across.normalize_or(axis), across.length().atan2(from.dot(to)))
}

impl Bone {
    pub fn span(&self) -> DVec3 {
        self.end - self.joint
    }
}

impl Skeleton {
    /// Each limb is to bend as it is bent at rest, or else anticlockwise.
    pub fn new(bones: Vec<Bone>, root: usize) -> Self {
        const STRAIGHT: f64 = 0.02;
        let mut skeleton = Self { bones, root };
        let rest = skeleton.place(skeleton.rest());
        for lower in 0..skeleton.bones.len() {
            let bend = skeleton.bend(&rest, lower);
            skeleton.bones[lower].hinge.axis = if bend.length() > STRAIGHT { bend.normalize() } else { DVec3::Z };
        }
        skeleton
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        self.bones.iter().position(|bone| !name.is_empty() && bone.name == name)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.bones.iter().map(|bone| bone.name.as_str()).filter(|name| !name.is_empty())
    }

    pub fn is_flat(&self) -> bool {
        self.bones.iter().all(|bone| bone.joint.z == 0.0 && bone.end.z == 0.0)
    }

    /// A bone, its parent, and so on.
    pub fn lineage(&self, bone: usize) -> impl Iterator<Item = usize> + '_ {
        std::iter::successors(Some(bone), |&bone| self.bones[bone].parent)
    }

    pub fn children(&self, parent: usize) -> impl Iterator<Item = usize> + '_ {
        (parent + 1..self.bones.len()).filter(move |&bone| self.bones[bone].parent == Some(parent))
    }

    /// The first bone of the limb whose second is `lower`, if there is such a limb.
    pub fn upper(&self, lower: usize) -> Option<usize> {
        let own = &self.bones[lower];
        let bends = |above: &Bone| !above.is_twist && above.joint.distance(own.joint) > 1e-3 * own.span().length();
        let upper = self.lineage(lower).skip(1).find(|&above| bends(&self.bones[above]))?;
        (own.span() != DVec3::ZERO && !self.bones[upper].name.is_empty()).then_some(upper)
    }

    /// The axis of a limb's bend times its sine, as it would be with the first bone at rest.
    pub fn bend(&self, posed: &Posed, lower: usize) -> DVec3 {
        self.upper(lower).map_or(DVec3::ZERO, |upper| {
            let [first, second] = [posed.joints[lower] - posed.joints[upper], posed.ends[lower] - posed.joints[lower]];
            posed.turns[upper].inverse() * first.normalize_or_zero().cross(second.normalize_or_zero())
        })
    }

    /// The length of the limb that ends with `lower`.
    pub fn limb_length(&self, lower: usize) -> f64 {
        let own = &self.bones[lower];
        own.span().length() + self.upper(lower).map_or(0.0, |upper| self.bones[upper].joint.distance(own.joint))
    }

    pub fn rest(&self) -> Posture {
        let count = self.bones.len();
        Posture { turns: vec![DQuat::IDENTITY; count], shifts: vec![DVec3::ZERO; count], offset: DVec3::ZERO }
    }

    /// Forward kinematics.
    pub fn place(&self, posture: Posture) -> Posed {
        let count = self.bones.len();
        let (mut turns, mut joints, mut ends): (Vec<DQuat>, Vec<DVec3>, _) =
            (Vec::with_capacity(count), Vec::with_capacity(count), Vec::with_capacity(count));
        for ((bone, &own), &shift) in self.bones.iter().zip(&posture.turns).zip(&posture.shifts) {
            let (carried, joint) =
                bone.parent.map_or((DQuat::IDENTITY, bone.joint + shift + posture.offset), |parent| {
                    (turns[parent], joints[parent] + turns[parent] * (bone.joint - self.bones[parent].joint + shift))
                });
            let turn = carried * if own.w < 0.0 { -own } else { own };
            turns.push(turn);
            joints.push(joint);
            ends.push(joint + turn * bone.span());
        }
        Posed { posture, turns, joints, ends }
    }

    /// The turn of a bone's parent.
    pub fn carried(&self, posed: &Posed, bone: usize) -> DQuat {
        self.bones[bone].parent.map_or(DQuat::IDENTITY, |parent| posed.turns[parent])
    }

    /// What a bone's own turn must be, for it to turn `by` so much more in the figure's space.
    pub fn turned(&self, posed: &Posed, bone: usize, by: DQuat) -> DQuat {
        (self.carried(posed, bone).inverse() * by * posed.turns[bone]).normalize()
    }

    /// What happens to whatever is fixed to a bone.
    pub fn posed_from_rest(&self, posed: &Posed, bone: usize) -> DAffine3 {
        let turn = posed.turns[bone];
        DAffine3::from_rotation_translation(turn, posed.joints[bone] - turn * self.bones[bone].joint)
    }
}

impl Posture {
    /// Goes `share` of the way to `other`. With a `part`, only those bones do.
    pub fn blend(&mut self, other: &Self, share: f64, part: Option<&[bool]>) {
        for bone in (0..self.turns.len()).filter(|&bone| part.is_none_or(|part| part[bone])) {
            // A turn that is keyed past half way round has a negative w, and is blended by the way that it went.
            let (from, to) = (self.turns[bone], other.turns[bone]);
            let step = from.inverse() * to;
            let step = if from.w.min(to.w) < 0.0 { step } else { step * step.w.signum() };
            let angle = step.xyz().length().atan2(step.w) * 2.0;
            self.turns[bone] =
                (from * DQuat::from_axis_angle(step.xyz().normalize_or(DVec3::Z), angle * share)).normalize();
            self.shifts[bone] = self.shifts[bone].lerp(other.shifts[bone], share);
        }
        if part.is_none() {
            self.offset = self.offset.lerp(other.offset, share);
        }
    }
}
