//! The body of a person. Sizes are shares of the height, after the canon of seven and a half heads.

use glam::{Vec2, Vec3};

use super::anatomy::{Anatomy, LimbJoints};
use super::armature::Armature;
use super::lathe::LathedShape;
use super::{BodyPiece, DARK, PALE, creature};

/// The length along the bones from the ankles to the shoulders.
const ANKLE_TO_SHOULDER: f32 = 0.78;
/// A branch that is not a limb, such as a tail or a wing, is shown if it is at least this long.
const SHORTEST_EXTRA: f32 = 0.2;
const MAX_EXTRA_BONES: usize = 4;

/// A person's measurements and axes, and the pieces that have been built so far.
struct PersonBuilder<'a> {
    armature: &'a Armature<'a>,
    height: f32,
    /// The point midway between the hips, as `shoulders` is between the shoulders.
    hips: Vec3,
    shoulders: Vec3,
    across: Vec3,
    up: Vec3,
    forward: Vec3,
    pieces: Vec<BodyPiece>,
}

pub fn pieces(armature: &Armature, anatomy: &Anatomy) -> Vec<BodyPiece> {
    let mut builder = PersonBuilder::new(armature, anatomy);
    builder.trunk(anatomy);
    builder.head(anatomy);
    for (arm, leg) in anatomy.arms.into_iter().zip(anatomy.legs) {
        builder.arm(arm);
        builder.hand(arm);
        builder.leg(leg);
        builder.foot(leg);
    }
    builder.extras(anatomy);
    builder.pieces
}

impl<'a> PersonBuilder<'a> {
    fn new(armature: &'a Armature, anatomy: &Anatomy) -> Self {
        let at = |joint| armature.at(joint);
        let [hips, shoulders] = [anatomy.legs, anatomy.arms].map(|[a, b]| at(a[0]).midpoint(at(b[0])));
        let [hip, knee, ankle] = anatomy.legs[0].map(at);
        let height = (hip.distance(knee) + knee.distance(ankle) + hips.distance(shoulders)) / ANKLE_TO_SHOULDER;
        let up = (shoulders - hips).normalize_or(Vec3::Y);
        let across = (at(anatomy.arms[0][0]) - at(anatomy.arms[1][0])).reject_from_normalized(up);
        let across = across.normalize_or(up.any_orthonormal_vector());
        // The toes tell front from back. With no toes, the front is +z, as is the format's custom.
        let toes = |leg: &LimbJoints| at(armature.descent(leg[2]).last().unwrap_or(leg[2])) - at(leg[2]);
        let ahead = anatomy.legs.iter().map(toes).sum::<Vec3>() + Vec3::Z * 0.01 * height;
        let forward = across.cross(up) * across.cross(up).dot(ahead).signum();
        Self { armature, height, hips, shoulders, across, up, forward, pieces: Vec::new() }
    }

    fn add(&mut self, joint: usize, colour: Vec3, form: LathedShape) {
        self.pieces.push(BodyPiece { form, joints: [joint; 2], colour });
    }

    fn radii(&self, width: f32, depth: f32) -> Vec2 {
        Vec2::new(width, depth) * self.height
    }

    fn span(&self, [a, b]: [LimbJoints; 2]) -> f32 {
        self.armature.at(a[0]).distance(self.armature.at(b[0])) / self.height
    }

    fn trunk(&mut self, anatomy: &Anatomy) {
        let Self { armature, height, hips, shoulders, across, up, forward, .. } = *self;
        let spine = |share: f32| hips.lerp(shoulders, share);

        let radii = self.radii((self.span(anatomy.legs) / 2.0 + 0.036).clamp(0.07, 0.14), 0.062);
        let ends = [hips - up * 0.05 * height, spine(0.36)];
        self.add(anatomy.pelvis, PALE, LathedShape { ends, across, radii, belly: 0.42, taper: [0.9, 0.8], sides: 14 });

        let is_below = |&joint: &usize| (armature.at(joint) - spine(0.38)).dot(up) < 0.0;
        let waist = armature.ascent(anatomy.chest).find(is_below).unwrap_or(anatomy.pelvis);
        let (ends, radii) = ([spine(0.1), spine(0.66)], self.radii(0.061, 0.05));
        self.add(waist, DARK, LathedShape { ends, across, radii, belly: 0.5, taper: [1.0; 2], sides: 12 });

        let radii = self.radii((self.span(anatomy.arms) / 2.0 - 0.012).clamp(0.08, 0.16), 0.066);
        let ends = [spine(0.38) + forward * 0.006 * height, shoulders + up * 0.036 * height];
        self.add(anatomy.chest, PALE, LathedShape { ends, across, radii, belly: 0.66, taper: [0.66, 0.92], sides: 16 });
    }

    /// Adds a neck, and an egg with its point for a chin. Many skeletons end mid-skull, not at the crown.
    fn head(&mut self, anatomy: &Anatomy) {
        let Self { armature, height, shoulders, across, up, forward, .. } = *self;
        let base = armature.at(anatomy.head);
        let tip = armature.at(armature.descent(anatomy.head).last().unwrap_or(anatomy.head));
        let length = (tip - base).dot(up).max(0.135 * height);
        let rise = (tip - base).dot(up).max((shoulders - base).dot(up) + 0.195 * height).max(0.5 * length);
        let crown = base + up * rise - forward * 0.04 * length;
        let chin = crown - up * length + forward * 0.27 * length;
        let radii = Vec2::new(0.35, 0.41) * length;
        self.add(
            anatomy.head,
            PALE,
            LathedShape { ends: [chin, crown], across, radii, belly: 0.6, taper: [0.68, 1.0], sides: 14 },
        );

        let ends = [shoulders - up * 0.01 * height, crown - up * 0.5 * length];
        let form = LathedShape::spindle(ends, 0.025 * height, 0.5, [1.0; 2]);
        self.pieces.push(BodyPiece { form, joints: [anatomy.chest, anatomy.head], colour: DARK });
    }

    /// Adds a length of limb, which runs `past` each of its joints by a share of the height.
    fn shaft(&mut self, joints: [usize; 2], past: [f32; 2], radius: f32, belly: f32, taper: [f32; 2]) {
        let [from, to] = joints.map(|joint| self.armature.at(joint));
        let along = (to - from).normalize_or_zero() * self.height;
        let form =
            LathedShape::spindle([from - along * past[0], to + along * past[1]], radius * self.height, belly, taper);
        self.add(joints[0], PALE, LathedShape { across: self.forward, ..form });
    }

    fn ball(&mut self, [joint, next]: [usize; 2], radius: f32) {
        let centre = self.armature.at(joint);
        self.add(joint, DARK, LathedShape::ball(centre, self.armature.at(next) - centre, radius * self.height));
    }

    fn arm(&mut self, [shoulder, elbow, wrist]: LimbJoints) {
        self.ball([shoulder, elbow], 0.031);
        self.shaft([shoulder, elbow], [-0.004, 0.0], 0.029, 0.35, [0.85, 0.72]);
        self.ball([elbow, wrist], 0.021);
        self.shaft([elbow, wrist], [0.0, 0.008], 0.025, 0.3, [0.82, 0.58]);
    }

    fn leg(&mut self, [hip, knee, ankle]: LimbJoints) {
        self.shaft([hip, knee], [0.03, 0.0], 0.046, 0.3, [0.88, 0.62]);
        self.ball([knee, ankle], 0.028);
        self.shaft([knee, ankle], [0.0, 0.016], 0.034, 0.3, [0.8, 0.52]);
    }

    /// Adds a hand shaped like a mitten, flat in the plane of the thumb.
    fn hand(&mut self, [_, elbow, wrist]: LimbJoints) {
        let (armature, at) = (self.armature, self.armature.at(wrist));
        let is_thumb = |&joint: &usize| armature.is_named(joint, &["thumb"]);
        let tip = |joint: usize| armature.at(armature.descent(joint).last().unwrap_or(joint)) - at;
        let mut own = armature.joints().filter(|&joint| armature.ascent(joint).any(|above| above == wrist));
        let fingers = own.clone().filter(|&joint| !armature.ascent(joint).any(|above| is_thumb(&above)));
        let along = fingers.map(|joint| armature.at(joint) - at).sum::<Vec3>().try_normalize();
        let along = along.unwrap_or((at - armature.at(elbow)).normalize_or_zero()) * self.height;
        let across = own.find(is_thumb).map_or(self.forward, tip);
        let (ends, radii) = ([at - along * 0.004, at + along * 0.098], self.radii(0.024, 0.0135));
        self.add(wrist, PALE, LathedShape { ends, across, radii, belly: 0.45, taper: [0.7, 0.75], sides: 14 });
    }

    /// Adds one piece from the heel to the ball of the foot, and another for the toes if they have a joint.
    fn foot(&mut self, [_, knee, ankle]: LimbJoints) {
        let (armature, height, at) = (self.armature, self.height, self.armature.at(ankle));
        let up = (armature.at(knee) - at).normalize_or(self.up);
        let tip = armature.descent(ankle).last().unwrap_or(ankle);
        let level = (armature.at(tip) - at).reject_from_normalized(up);
        let has_toes = level.length() > 0.02 * height;
        let ahead = if has_toes { level.normalize() } else { self.forward };
        let toe =
            armature.descent(ankle).find(|&joint| armature.are_apart(joint, ankle) && armature.are_apart(joint, tip));
        let toe = toe.filter(|_| has_toes);

        let drop = (at - armature.at(tip)).dot(up).clamp(0.02 * height, 0.06 * height);
        let length = level.length().clamp(0.115 * height, 0.2 * height);
        let place = |along: f32, above: f32| at + ahead * along + up * (above * height - drop);
        let ball = toe
            .map_or(length, |toe| (armature.at(toe) - at).dot(ahead).clamp(0.5 * length, 0.8 * length) + 0.02 * height);
        let across = ahead.cross(up);
        let (ends, radii) = ([place(-0.034 * height, 0.014), place(ball, 0.004)], self.radii(0.026, 0.022));
        self.add(ankle, PALE, LathedShape { ends, across, radii, belly: 0.4, taper: [0.9, 0.72], sides: 12 });
        if let Some(toe) = toe {
            let (ends, radii) = (
                [place(ball - 0.045 * height, 0.004), place(length + 0.006 * height, 0.002)],
                self.radii(0.024, 0.015),
            );
            self.add(toe, PALE, LathedShape { ends, across, radii, belly: 0.45, taper: [0.95, 0.85], sides: 12 });
        }
    }

    /// Adds the long branches of the trunk that lead to neither a limb nor the head.
    fn extras(&mut self, anatomy: &Anatomy) {
        let armature = self.armature;
        let mut is_body = vec![false; armature.placed.len()];
        let ends = anatomy.arms.iter().chain(&anatomy.legs).map(|limb| limb[2]).chain([anatomy.head]);
        ends.flat_map(|end| armature.ascent(end)).for_each(|joint| is_body[joint] = true);
        let mut is_extra = vec![false; is_body.len()];
        for joint in armature.joints().filter(|&joint| !is_body[joint]) {
            is_extra[joint] = armature.parent(joint).is_some_and(|parent| {
                let is_trunk = parent == anatomy.pelvis
                    || (anatomy.pelvis..=anatomy.chest).contains(&parent)
                        && armature.fork(parent, anatomy.chest) == Some(parent);
                is_extra[parent] || is_trunk && armature.reach[joint] > SHORTEST_EXTRA * self.height
            });
        }
        self.pieces.extend(creature::pieces(armature, &|joint| is_extra[joint], MAX_EXTRA_BONES));
    }
}
