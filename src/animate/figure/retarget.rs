//! Retargeting: gives the motion of one skeleton, the performer, to another, the target.
//!
//! Limbs are made to point where the performer's do, so the two rest poses need not match. The trunk turns by as much
//! as the performer's. The figure is then moved so that whichever foot bears its weight moves as the performer's does,
//! to scale. Scaling the hips' own path would make a figure of other proportions skate.

use glam::{DQuat, DVec2, DVec3};

use super::skeleton::arc;
use super::{Body, Capture, Posed, Posture, Skeleton};

/// The way that a drawn figure faces.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FacingSide {
    Left,
    Front,
    Right,
}

/// The figure that is to be given the performer's motion.
pub struct RetargetTarget<'a> {
    pub skeleton: &'a Skeleton,
    pub body: &'a Body,
    /// The way that a drawn figure faces, or `None` for a model.
    pub facing: Option<FacingSide>,
}

#[derive(Clone, Copy, PartialEq)]
enum BoneRole {
    Trunk,
    /// The bone points from the joint of the performer's linked bone to the end of the performer's bone with this
    /// index. The second field says whether it is in an arm or a leg, and on which side, if it is in either.
    Limb(usize, Option<(bool, usize)>),
    Hand,
    Foot,
}

/// The performer's bone that one of the target's bones follows, and how it follows it.
type BoneLink = Option<(usize, BoneRole)>;

impl FacingSide {
    /// The page's x for a step forward: -1 facing left, 0 facing front and 1 facing right.
    fn forward(self) -> f64 {
        f64::from(self as u8) - 1.0
    }
}

impl RetargetTarget<'_> {
    /// The link of each of the target's bones. `named` pairs them with the performer's, and overrides the guesses.
    fn links(&self, capture: &Capture, named: &[(usize, usize)]) -> Vec<BoneLink> {
        let (source, theirs) = (&capture.performer.skeleton, &capture.performer.body);
        let bare = |name: &str| name.rsplit(':').next().unwrap_or(name).to_lowercase();
        let is_known = self.body.limbs().next().is_some() && theirs.limbs().next().is_some();
        let namesake = |own: &super::Bone| {
            let found = source.bones.iter().position(|other| bare(&other.name) == bare(&own.name))?;
            (!is_known && !own.name.starts_with("joint ")).then_some((found, BoneRole::Limb(found, None)))
        };
        let mut links: Vec<BoneLink> = self.skeleton.bones.iter().map(namesake).collect();
        for (own, other) in [(&self.body.spine, &theirs.spine), (&self.body.neck, &theirs.neck)] {
            for (index, &bone) in own.iter().enumerate().filter(|_| !other.is_empty()) {
                let share = if own.len() > 1 { index as f64 / (own.len() - 1) as f64 } else { 1.0 };
                links[bone] = Some((other[(share * (other.len() - 1) as f64).round() as usize], BoneRole::Trunk));
            }
        }
        for (is_arm, own, other) in [(true, self.body.arms, theirs.arms), (false, self.body.legs, theirs.legs)] {
            for (side, (own, other)) in (0..2).filter_map(|side| Some((side, own[side].zip(other[side])?))) {
                let aimed = |from, to| Some((from, BoneRole::Limb(to, Some((is_arm, side)))));
                links[own.lower] = aimed(other.lower, other.lower);
                links[own.upper] = aimed(other.upper, if own.upper == own.lower { other.lower } else { other.upper });
                if let Some((own, other)) = own.tip.zip(other.tip) {
                    links[own] = Some((other, if is_arm { BoneRole::Hand } else { BoneRole::Foot }));
                }
            }
        }
        for &(own, other) in named {
            let is_trunk = theirs.spine.contains(&other) || theirs.neck.contains(&other);
            let limbs = [(true, theirs.arms), (false, theirs.legs)]
                .into_iter()
                .flat_map(|(is_arm, pair)| [0, 1].map(|side| (is_arm, side, pair[side])));
            let member = limbs
                .filter(|(.., limb)| limb.is_some_and(|limb| [limb.upper, limb.lower].contains(&other)))
                .map(|(is_arm, side, _)| (is_arm, side))
                .next();
            let role = if is_trunk { BoneRole::Trunk } else { BoneRole::Limb(other, member) };
            links[own] = links[own].filter(|&(guessed, _)| guessed == other).or(Some((other, role)));
        }
        links
    }

    /// For a pair of limbs drawn side by side, the sign of the page's x from the right limb to the left. It is 0 if
    /// they are drawn in profile.
    fn spread(&self, is_arm: bool) -> f64 {
        const APART_LIMBS: f64 = 0.2;
        let [Some(left), Some(right)] = (if is_arm { self.body.arms } else { self.body.legs }) else { return 0.0 };
        let apart = self.skeleton.bones[left.upper].joint.x - self.skeleton.bones[right.upper].joint.x;
        if apart.abs() > APART_LIMBS * self.skeleton.limb_length(left.lower) { apart.signum() } else { 0.0 }
    }

    /// The turn of a bone of a flat figure. A figure that is drawn from the front but faces left or right strides as if
    /// in profile, as in a child's drawing. It keeps some of the spread of its limbs, so that they clear its body.
    fn flat_turn(&self, capture: &Capture, step: usize, bone: usize, (from, role): (usize, BoneRole)) -> Option<DQuat> {
        const KEPT_SPREAD: f64 = 0.5;
        const FRONTAL_SWING: f64 = 0.5;
        const MAX_SPREAD_RADIANS: f64 = 0.5;
        let (posed, own_from_world) = (&capture.samples[step], capture.headings[step].inverse());
        let turn = own_from_world * posed.turns[from] * capture.performer.body.attitude(&capture.performer.skeleton);
        let forward = self.facing.map_or(1.0, FacingSide::forward);
        let seen = |way: DVec3, sideways: f64| DVec2::new(way.z * forward + way.x * sideways, way.y);
        let frontal = if forward != 0.0 { 0.0 } else { self.spread(true).mul_add(2.0, 1.0).signum() };
        Some(DQuat::from_rotation_z(match role {
            BoneRole::Hand => return None,
            BoneRole::Trunk => DVec2::Y.angle_to(seen(turn * DVec3::Y, frontal)),
            BoneRole::Foot => forward * (turn * DVec3::Z).y.clamp(-1.0, 1.0).asin(),
            BoneRole::Limb(to, member) => {
                let (is_arm, side) = member.unwrap_or_default();
                let spread = member.map_or(0.0, |_| self.spread(is_arm));
                let sideways = if forward == 0.0 { frontal } else { spread * if is_arm { 0.8 } else { 0.2 } };
                let swing = DVec3::new(1.0, 1.0, if is_arm && spread != 0.0 { FRONTAL_SWING } else { 1.0 });
                let aim =
                    seen(own_from_world * (posed.ends[to] - posed.joints[from]) * swing, sideways).try_normalize()?;
                let (drawn, outward) = (self.skeleton.bones[bone].span().truncate(), spread * [1.0, -1.0][side]);
                let kept = (KEPT_SPREAD * DVec2::NEG_Y.angle_to(drawn) * outward).clamp(0.0, MAX_SPREAD_RADIANS);
                drawn.angle_to(aim) + kept * outward * (-aim.y).max(0.0)
            }
        }))
    }

    /// For each bone, the rotation that lines it up with the performer's bone at rest, in the performer's space.
    fn alignments(&self, capture: &Capture, links: &[BoneLink], attitude: DQuat) -> Vec<DQuat> {
        let source = &capture.performer.skeleton;
        let whole = capture.performer.body.attitude(source) * attitude.inverse();
        let mut alignments: Vec<DQuat> = Vec::new();
        for (bone, link) in self.skeleton.bones.iter().zip(links) {
            alignments.push(match (*link, bone.parent) {
                (Some((from, BoneRole::Limb(to, _))), _) => {
                    arc(whole * bone.span(), source.bones[to].end - source.bones[from].joint, DVec3::Y) * whole
                }
                (Some((_, BoneRole::Trunk)), _) | (_, None) => whole,
                (_, Some(parent)) => alignments[parent],
            });
        }
        alignments
    }

    /// The target's posture for each sample of `capture`, or `None` if no bone follows any of the performer's.
    pub fn perform(&self, capture: &Capture, named: &[(usize, usize)]) -> Option<Vec<Posture>> {
        let (skeleton, links) = (self.skeleton, self.links(capture, named));
        links.iter().flatten().next()?;
        let is_flat = self.facing.is_some() && skeleton.is_flat();
        let attitude = self.facing.map_or_else(
            || self.body.attitude(skeleton),
            |facing| DQuat::from_rotation_y(facing.forward() * std::f64::consts::FRAC_PI_2),
        );
        let ahead: DVec3 = capture.headings.iter().map(|heading| *heading * DVec3::Z).sum();
        let figure_from_world = arc(ahead, (attitude * DVec3::Z).with_y(0.0), DVec3::Y);
        let alignments = self.alignments(capture, &links, attitude);

        let sample = |step: usize| {
            let (mut posture, mut turns) = (skeleton.rest(), Vec::<DQuat>::new());
            for (bone, link) in links.iter().enumerate() {
                let carried = skeleton.bones[bone].parent.map_or(DQuat::IDENTITY, |parent| turns[parent]);
                let turn = link.and_then(|link| match is_flat {
                    true => self.flat_turn(capture, step, bone, link),
                    false => Some(figure_from_world * capture.samples[step].turns[link.0] * alignments[bone]),
                });
                turns.push(turn.unwrap_or(carried));
                posture.turns[bone] = (carried.inverse() * turns[bone]).normalize();
            }
            skeleton.place(posture)
        };
        let seen = |step: usize, moved: DVec3| match is_flat {
            true => (attitude * capture.headings[step].inverse() * moved).with_z(0.0),
            false => figure_from_world * moved,
        };
        Some(self.carry(capture, &links, (0..capture.samples.len()).map(sample).collect(), seen))
    }

    /// Gives each pose in `own` its offset, and bends any leg that would go through the floor. `seen` converts one of
    /// the performer's moves to the figure's space.
    fn carry(
        &self,
        capture: &Capture,
        links: &[BoneLink],
        own: Vec<Posed>,
        seen: impl Fn(usize, DVec3) -> DVec3,
    ) -> Vec<Posture> {
        let (source, theirs) = (&capture.performer.skeleton, &capture.samples);
        let legs = self.body.legs.iter().zip(capture.performer.body.legs);
        let feet: Vec<_> = legs.filter_map(|(own, other)| Some((own.as_ref()?, other?.lower))).collect();
        let lengths = links.iter().zip(&self.skeleton.bones).filter_map(|(link, own)| {
            Some(DVec2::new(own.span().length(), source.bones[link.as_ref()?.0].span().length()))
        });
        let lengths = feet.first().map_or_else(
            || lengths.sum(),
            |&(leg, other)| {
                let bones = [leg.upper, leg.lower].map(|bone| self.skeleton.bones[bone].span().length());
                DVec2::new(bones[0] + bones[1] * f64::from(leg.upper != leg.lower), source.limb_length(other))
            },
        );
        let scale = Some(lengths.x / lengths.y).filter(|scale| scale.is_finite()).unwrap_or(1.0);
        let lowest = |posed: &Posed| feet.iter().map(|&(_, foot)| posed.ends[foot].y).fold(f64::MAX, f64::min);
        let mut heights: Vec<_> = theirs.iter().map(lowest).collect();
        heights.sort_by(f64::total_cmp);
        let (floor, mut offset, mut offsets) = (heights[heights.len() / 10], DVec3::ZERO, Vec::new());

        // Each shin, and the height of its end if it is to be as far off the floor as the performer's.
        let wanted = |step: usize| {
            feet.iter().map(move |&(leg, foot)| {
                (leg.lower, self.skeleton.bones[leg.lower].end.y + (theirs[step].ends[foot].y - floor) * scale)
            })
        };
        for step in 0..own.len() {
            let before = step.saturating_sub(1);
            let (mut sum, mut weights) = (DVec3::ZERO, 0.0);
            for &(leg, foot) in &feet {
                // The slower a foot, the more of the weight it bears.
                let moved = seen(step, theirs[step].ends[foot] - theirs[before].ends[foot]) * scale;
                let weight = ((moved / lengths.x).length_squared() + 1e-5).powi(-2);
                sum += (moved - own[step].ends[leg.lower] + own[before].ends[leg.lower]) * weight;
                weights += weight;
            }
            if feet.is_empty() {
                offset += seen(step, theirs[step].joints[source.root] - theirs[before].joints[source.root]) * scale;
            } else {
                // The lower of the performer's feet counts for more, so that in a stride both feet are down.
                let (least, heights) = ((lowest(&theirs[step]) - floor) * scale, wanted(step));
                let need = |(shin, y): (usize, f64)| {
                    3.0 * y - 2.0 * (self.skeleton.bones[shin].end.y + least) - own[step].ends[shin].y
                };
                offset = (offset + sum / weights).with_y(heights.map(need).fold(f64::MAX, f64::min));
            }
            offsets.push(offset);
        }
        let mut postures: Vec<_> =
            own.iter().zip(offsets).map(|(posed, offset)| Posture { offset, ..posed.posture.clone() }).collect();
        let mut skeleton = self.skeleton.clone();
        skeleton.learn_bends(&postures);
        for (step, posture) in postures.iter_mut().enumerate() {
            for (shin, y) in
                wanted(step).filter(|&(shin, _)| self.body.limbs().any(|leg| leg.lower == shin && leg.upper != shin))
            {
                let end = own[step].ends[shin] + posture.offset;
                skeleton.bones[shin].is_planted = true;
                skeleton.reach(posture, shin, end.with_y(end.y.max(y)), 1.0);
            }
        }
        postures
    }
}
