//! Finding a person in a skeleton.
//!
//! Only hands, feet and the head are sought by name, since conventions disagree on the rest: a
//! "LeftShoulder" may be a collar bone or an arm, and a "LeftLeg" a thigh or a shin. The limbs are
//! traced back from their ends.

use glam::Vec3;

use super::armature::Armature;

/// The three joints of a limb: shoulder, elbow and wrist, or hip, knee and ankle.
pub type LimbJoints = [usize; 3];

/// The joints of a skeleton that make up a person.
#[derive(Clone, Copy)]
pub struct Anatomy {
    pub arms: [LimbJoints; 2],
    pub legs: [LimbJoints; 2],
    pub head: usize,
    /// The joint that carries both legs, as `chest` carries both arms.
    pub pelvis: usize,
    pub chest: usize,
}

impl Anatomy {
    pub(super) fn of(armature: &Armature) -> Option<Self> {
        Self::by_name(armature).or_else(|| Self::by_shape(armature))
    }

    /// The vector from between the ankles to the head.
    pub(super) fn stature(&self, armature: &Armature) -> Vec3 {
        armature.at(self.head) - armature.at(self.legs[0][2]).midpoint(armature.at(self.legs[1][2]))
    }

    /// Whether the pose is folded up: the legs do not point away from the head, or the shoulders are not apart.
    pub(super) fn is_folded(&self, armature: &Armature) -> bool {
        let [hip, knee, _] = self.legs[0].map(|joint| armature.at(joint));
        let [left, right] = self.arms.map(|arm| armature.at(arm[0]));
        let (spine, leg) = (armature.at(self.head) - armature.at(self.pelvis), knee - hip);
        spine.normalize_or_zero().dot(leg.normalize_or_zero()) > -0.5 || left.distance(right) < 0.1 * spine.length()
    }

    fn by_name(armature: &Armature) -> Option<Self> {
        let outermost = |words: &[&str]| -> Vec<usize> {
            let is_named: Vec<_> = armature.joints().map(|joint| armature.is_named(joint, words)).collect();
            let is_first = |joint: usize| !armature.hierarchy.ancestors(joint).any(|above| is_named[above]);
            armature.joints().filter(|&joint| is_named[joint] && is_first(joint)).collect()
        };
        let limbs =
            |words| outermost(words).iter().filter_map(|&end| limb(armature, end)).collect::<Vec<_>>().try_into().ok();
        Self::new(armature, limbs(&["hand", "wrist"])?, limbs(&["foot", "ankle"])?, *outermost(&["head"]).first()?)
    }

    /// Finds a person as five long branches: two matching pairs, and a head that is nearer one pair than the other.
    fn by_shape(armature: &Armature) -> Option<Self> {
        // The share by which the two limbs of a pair may differ in length.
        const ALIKE: f32 = 0.1;
        // A sixth branch may be at most this share of the length of the fifth.
        const MINOR: f32 = 0.8;
        let starts_branch =
            |&joint: &usize| armature.parent(joint).is_none_or(|parent| armature.longest_child(parent) != Some(joint));
        let mut branches: Vec<_> = armature.joints().filter(starts_branch).collect();
        branches.sort_by(|&a, &b| armature.reach[b].total_cmp(&armature.reach[a]));
        let (&five, rest) = branches.split_first_chunk::<5>()?;
        if rest.first().is_some_and(|&sixth| armature.reach[sixth] > MINOR * armature.reach[five[4]]) {
            return None;
        }
        let [a, b, c, d, crown] = five.map(|branch| armature.descent(branch).last().unwrap_or(branch));
        let head = armature.ascent(crown).find(|&joint| armature.are_apart(joint, crown))?;
        let pair = |tips: [usize; 2]| {
            let fork = armature.fork(tips[0], tips[1])?;
            let below = |tip| armature.ascent(tip).take_while(move |&joint| joint != fork);
            let [one, other] = tips.map(|tip| below(tip).map(|joint| armature.length(joint)).sum::<f32>());
            // The limb itself is the pair of consecutive bones whose shorter bone is longest.
            let shorter = |limb: &LimbJoints| {
                armature
                    .at(limb[1])
                    .distance(armature.at(limb[0]))
                    .min(armature.at(limb[1]).distance(armature.at(limb[2])))
            };
            let limbs = tips.map(|tip| {
                let limbs = below(tip).filter_map(|end| limb(armature, end)).filter(|limb| limb[0] > fork);
                limbs.max_by(|a, b| shorter(a).total_cmp(&shorter(b)))
            });
            ((one - other).abs() <= ALIKE * one).then_some([limbs[0]?, limbs[1]?])
        };
        [[a, b, c, d], [a, c, b, d], [a, d, b, c]].into_iter().find_map(|[a, b, c, d]| {
            let (one, other) = (pair([a, b])?, pair([c, d])?);
            let [arms, legs] =
                if armature.fork(a, head)? > armature.fork(c, head)? { [one, other] } else { [other, one] };
            Self::new(armature, arms, legs, head)
        })
    }

    fn new(armature: &Armature, arms: [LimbJoints; 2], legs: [LimbJoints; 2], head: usize) -> Option<Self> {
        let [chest, pelvis] = [arms, legs].map(|[left, right]| armature.fork(left[0], right[0]));
        let is_sound =
            [arms, legs].iter().all(|[left, right]| left[1] != right[1]) && armature.are_apart(arms[0][0], legs[0][0]);
        is_sound.then_some(Self { arms, legs, head, pelvis: pelvis?, chest: chest? })
    }
}

/// The limb that ends at a joint, passing over joints that only twist it.
fn limb(armature: &Armature, end: usize) -> Option<LimbJoints> {
    let above = |joint: usize| {
        let bends = |&above: &usize| armature.are_apart(above, joint) && !armature.is_named(above, &["twist", "roll"]);
        armature.hierarchy.ancestors(joint).find(bends)
    };
    let middle = above(end)?;
    Some([above(middle)?, middle, end])
}
