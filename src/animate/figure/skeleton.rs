//! Bones at rest, and where a posture puts them.

use glam::{DAffine3, DQuat, DVec3};

use crate::cel::motion::Lag;

/// One bone of a skeleton, as it is at rest.
#[derive(Clone, Debug, Default)]
pub struct Bone {
    pub name: String,
    /// The parent's index, which is always lower than this bone's.
    pub parent: Option<usize>,
    /// The point about which it turns. `end` is its other end.
    pub joint: DVec3,
    pub end: DVec3,
    pub hinge: Hinge,
    /// Whether its end stays put while it is on the ground.
    pub is_planted: bool,
    /// Whether it keeps the direction that it has at rest, however its parent turns.
    pub is_plumb: bool,
    pub lag: Option<Lag>,
    /// Whether it only spreads a twist along a limb.
    pub is_twist: bool,
}

/// The axis about which the second bone of a limb turns anticlockwise as it bends, at rest.
#[derive(Clone, Copy, Debug, Default)]
pub struct Hinge {
    pub axis: DVec3,
    /// Whether the scene gives the axis. If not, the axis only decides to which side the limb bends, and the limb stays
    /// in the plane that its posture gives it.
    pub is_given: bool,
}

/// A hierarchy of bones, with parents before their children.
#[derive(Clone, Debug)]
pub struct Skeleton {
    pub bones: Vec<Bone>,
    /// The bone whose joint is taken as the figure's position.
    pub root: usize,
}

/// How each bone differs from its rest, relative to its parent. Turns and shifts are measured along the figure's axes,
/// as the parent has rotated them.
#[derive(Clone, Debug, PartialEq)]
pub struct Posture {
    pub turns: Vec<DQuat>,
    /// The translation of each bone. Only the nodes of a model that are not true bones may slide in this way.
    pub shifts: Vec<DVec3>,
    /// The translation of the whole figure.
    pub offset: DVec3,
}

/// A posture, with where it puts each bone in the figure's space.
#[derive(Clone, Debug, PartialEq)]
pub struct Posed {
    pub posture: Posture,
    /// Each bone's whole rotation from rest. Its quaternion has the sign that is nearer to its parent's, so that they
    /// can be blended by summing.
    pub turns: Vec<DQuat>,
    pub joints: Vec<DVec3>,
    pub ends: Vec<DVec3>,
}

/// The smallest rotation from one direction to another. Opposite directions give half a turn about `axis`.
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
    /// Makes a skeleton in which each limb bends the way that it is bent at rest, or anticlockwise if it is straight.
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

    /// The axis of a limb's bend times the sine of its angle, as it would be with the upper bone at rest.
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

    /// Works out where a posture puts every bone (forward kinematics).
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

    /// The whole rotation of a bone's parent.
    pub fn carried(&self, posed: &Posed, bone: usize) -> DQuat {
        self.bones[bone].parent.map_or(DQuat::IDENTITY, |parent| posed.turns[parent])
    }

    /// The turn that a bone needs in its posture to rotate further by `by`, which is in the figure's space.
    pub fn turned(&self, posed: &Posed, bone: usize, by: DQuat) -> DQuat {
        (self.carried(posed, bone).inverse() * by * posed.turns[bone]).normalize()
    }

    /// The transform that takes anything fixed to a bone from its place at rest to its posed place.
    pub fn posed_from_rest(&self, posed: &Posed, bone: usize) -> DAffine3 {
        let turn = posed.turns[bone];
        DAffine3::from_rotation_translation(turn, posed.joints[bone] - turn * self.bones[bone].joint)
    }
}

impl Posture {
    /// Moves this posture `share` of the way to `other`. With a `part`, only the bones that it marks are moved.
    pub fn blend(&mut self, other: &Self, share: f64, part: Option<&[bool]>) {
        for bone in (0..self.turns.len()).filter(|&bone| part.is_none_or(|part| part[bone])) {
            // A turn that is keyed past 180° has a negative w, and is blended the long way round, as it was keyed.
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
