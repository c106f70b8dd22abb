//! Inverse kinematics for a limb of two bones, by the law of cosines.

use glam::{DQuat, DVec3};

use super::skeleton::arc;
use super::{Posture, Skeleton};

/// An elbow's angle varies as the square root of the slack in its limb, so it would snap straight. When the slack is
/// within this share of the limb's length, it is eased along a parabola, so that the angle changes linearly. The limb
/// then misses its target by a quarter of this share at most.
const SOFT: f64 = 0.003;
/// If the sine of a limb's bend is below about this, its hinge decides the plane in which it bends.
const NEARLY_STRAIGHT: f64 = 0.1;

impl Skeleton {
    /// Brings the end of `lower` towards `target`, and all the way at a `weight` of 1. If the limb is planted, its foot
    /// keeps its orientation.
    pub fn reach(&self, posture: &mut Posture, lower: usize, target: DVec3, weight: f64) {
        let Some(upper) = self.upper(lower).filter(|_| weight > 0.0) else { return };
        let (posed, bone) = (self.place(posture.clone()), &self.bones[lower]);
        let shoulder = posed.joints[upper];
        let (first, first_length) = (posed.joints[lower] - shoulder).normalize_and_length();
        let (second, second_length) = (posed.ends[lower] - posed.joints[lower]).normalize_and_length();

        let usual = posed.turns[upper] * bone.hinge.axis;
        let own = if bone.hinge.is_given { DVec3::ZERO } else { first.cross(second) };
        let hinge = (own + usual * (NEARLY_STRAIGHT - own.dot(usual).min(0.0))).reject_from_normalized(first);
        let hinge = hinge.normalize_or(first.any_orthonormal_vector());

        let whole = first_length + second_length;
        let (slack, soft) = (whole - shoulder.distance(target), SOFT * whole);
        let span = whole - if slack >= soft { slack } else { (slack + soft).max(0.0).powi(2) / (4.0 * soft) };
        let cosine =
            (span * span - first_length.powi(2) - second_length.powi(2)) / (2.0 * first_length * second_length);
        let bent = DQuat::from_axis_angle(hinge, cosine.clamp(-1.0, 1.0).acos()) * first;

        let turns =
            [arc(first * first_length + bent * second_length, target - shoulder, hinge), arc(second, bent, hinge)];
        let [swing, fold] =
            turns.map(|turn| DQuat::from_scaled_axis(crate::cel::motion::short_way(turn) * weight.min(1.0)));
        posture.turns[upper] = self.turned(&posed, upper, swing);
        posture.turns[lower] = self.turned(&posed, lower, fold);
        for foot in self.children(lower).filter(|_| bone.is_planted) {
            posture.turns[foot] = self.turned(&posed, foot, (swing * fold).inverse());
        }
    }
}
