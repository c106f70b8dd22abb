//! Works out which of a skeleton's bones are a person's arms, legs, spine and head.

use glam::{DMat3, DQuat, DVec3};

use super::Skeleton;
use crate::animate::solid::Anatomy;

const ARM_WORDS: &[&str] = &["arm", "elbow", "hand", "wrist", "shoulder", "humerus", "radius", "collar", "clavicle"];
const LEG_WORDS: &[&str] = &["leg", "thigh", "shin", "calf", "knee", "foot", "ankle", "femur", "tibia", "hip"];

/// An arm or a leg.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limb {
    /// `upper` and `lower` are the same bone in a limb that does not bend.
    pub upper: usize,
    pub lower: usize,
    /// The hand or the foot.
    pub tip: Option<usize>,
}

/// The bones that make up each part of a person. Any part may be missing. In each pair the left comes first.
#[derive(Clone, Debug, Default)]
pub struct Body {
    pub arms: [Option<Limb>; 2],
    pub legs: [Option<Limb>; 2],
    /// The bones from the pelvis to the chest.
    pub spine: Vec<usize>,
    /// The bones above the chest, up to and including the head.
    pub neck: Vec<usize>,
}

/// The words of a bone's name, in lower case. A prefix before a colon names the character, and is left out.
fn words(name: &str) -> Vec<String> {
    let (mut spaced, mut before) = (String::new(), ' ');
    for letter in name.rsplit(':').next().unwrap_or(name).chars() {
        spaced.extend((letter.is_uppercase() && before.is_lowercase()).then_some(' '));
        spaced.extend(letter.to_lowercase());
        before = letter;
    }
    spaced.split(|letter: char| !letter.is_alphabetic()).map(String::from).collect()
}

/// The side that a bone's name gives: 0 for left, far or back, and 1 for right, near or front.
fn side(name: &str) -> Option<usize> {
    let of_word = |word: &String| {
        let is_prefixed = |letter| {
            word.strip_prefix(letter).is_some_and(|rest| ARM_WORDS.contains(&rest) || LEG_WORDS.contains(&rest))
        };
        [("left", "l", "far", "back"), ("right", "r", "near", "front")].iter().position(
            |&(whole, letter, depth, order)| {
                word.starts_with(whole) || [letter, depth, order].contains(&word.as_str()) || is_prefixed(letter)
            },
        )
    };
    words(name).iter().find_map(of_word)
}

fn has_word(name: &str, wanted: &[&str]) -> bool {
    words(name).iter().any(|word| wanted.iter().any(|wanted| word.contains(wanted)))
}

/// The bones below `top`, down to `bottom`.
fn between(skeleton: &Skeleton, top: Option<usize>, bottom: usize) -> Vec<usize> {
    let mut bones: Vec<_> = skeleton.lineage(bottom).take_while(|&bone| Some(bone) != top).collect();
    bones.reverse();
    bones
}

/// The children that do not swing.
fn steady(skeleton: &Skeleton, parent: usize) -> impl Iterator<Item = usize> {
    skeleton.children(parent).filter(|&child| skeleton.bones[child].lag.is_none())
}

/// A bone, its longest child, and so on.
fn descent(skeleton: &Skeleton, first: usize) -> Vec<usize> {
    let length = |bone: &usize| skeleton.bones[*bone].span().length().to_bits();
    std::iter::successors(Some(first), |&bone| steady(skeleton, bone).max_by_key(length)).collect()
}

/// The limb that starts at `first`. Its upper and lower bones are the consecutive pair whose shorter bone is longest,
/// leaving out a named hand or foot.
fn limb(skeleton: &Skeleton, first: usize) -> Limb {
    let chain = descent(skeleton, first);
    let is_tip = |bone: &usize| has_word(&skeleton.bones[*bone].name, &["hand", "foot", "wrist", "ankle"]);
    let proper = &chain[..chain.iter().skip(1).position(is_tip).map_or(chain.len(), |tip| tip + 1)];
    let shorter = |pair: &&[usize]| pair.iter().map(|&bone| skeleton.bones[bone].span().length().to_bits()).min();
    let [upper, lower] = proper.windows(2).rev().max_by_key(shorter).map_or([first; 2], |pair| [pair[0], pair[1]]);
    Limb { upper, lower, tip: chain.iter().copied().find(|&bone| bone > lower) }
}

/// Guesses the parts that are still missing from the skeleton's shape. The lowest branches are legs, the most upright
/// one is the head, and the others are arms.
fn by_shape(skeleton: &Skeleton, [arms, legs]: [&mut [Option<usize>; 2]; 2], head: &mut Option<usize>) {
    let known: Vec<_> = arms.iter().chain(&*legs).chain([&*head]).flatten().copied().collect();
    let is_free = |&bone: &usize| {
        let (chain, own) = (descent(skeleton, bone), &skeleton.bones[bone]);
        let is_branch = own.parent.is_some_and(|parent| steady(skeleton, parent).count() > 1)
            && chain.iter().all(|&below| steady(skeleton, below).count() < 2 && !known.contains(&below));
        let is_mute = words(&own.name).iter().all(|word| word.len() < 2 || word == "bone");
        is_branch && own.lag.is_none() && (is_mute || known.is_empty())
    };
    let last = |first: usize| descent(skeleton, first).last().copied().unwrap_or(first);
    let end = |first: usize| skeleton.bones[last(first)].end - skeleton.bones[skeleton.root].joint;
    let mut free: Vec<_> = (1..skeleton.bones.len()).filter(is_free).collect();
    if free.len() + known.len() < 3 {
        return;
    }
    // The figure faces the viewer, so its left is on the page's right.
    let fill = |pair: &mut [Option<usize>; 2], free: &mut Vec<usize>| {
        let mut taken: Vec<_> = free.drain(..pair.iter().filter(|own| own.is_none()).count().min(free.len())).collect();
        taken.sort_by(|&a, &b| end(b).x.total_cmp(&end(a).x));
        pair.iter_mut().filter(|own| own.is_none()).zip(taken).for_each(|(own, bone)| *own = Some(bone));
    };
    free.sort_by(|&a, &b| end(a).y.total_cmp(&end(b).y));
    let mut rest = free.split_off(free.partition_point(|&first| end(first).y < 0.0));
    fill(legs, &mut free);
    rest.extend(free);
    rest.sort_by(|&a, &b| (end(a).x.abs() - end(a).y).total_cmp(&(end(b).x.abs() - end(b).y)));
    if head.is_none() && !rest.is_empty() && rest.len() != arms.iter().filter(|arm| arm.is_none()).count() {
        *head = Some(last(rest.remove(0)));
    }
    rest.reverse();
    fill(arms, &mut rest);
}

impl Body {
    /// The body of a model. Left and right are told apart by name, or else by the way that the feet point.
    pub fn of_model(skeleton: &Skeleton, anatomy: &Anatomy) -> Self {
        let toes: DVec3 = anatomy.legs.iter().map(|leg| skeleton.bones[leg[2]].span().with_y(0.0)).sum();
        let left = DVec3::Y.cross(toes.normalize_or(DVec3::Z));
        let pair = |limbs: [[usize; 3]; 2]| {
            let named = limbs[0].iter().rev().find_map(|&bone| side(&skeleton.bones[bone].name));
            let apart = skeleton.bones[limbs[0][0]].joint - skeleton.bones[limbs[1][0]].joint;
            let first = named.unwrap_or(usize::from(apart.dot(left) < 0.0));
            [limbs[first], limbs[1 - first]].map(|[upper, lower, tip]| Some(Limb { upper, lower, tip: Some(tip) }))
        };
        let spine = between(skeleton, skeleton.bones[anatomy.pelvis].parent, anatomy.chest);
        let neck = between(skeleton, None, anatomy.head).into_iter().filter(|&bone| bone > anatomy.chest).collect();
        Self { arms: pair(anatomy.arms), legs: pair(anatomy.legs), spine, neck }
    }

    /// The body of a drawn figure. Parts are found by name, and then by shape among bones whose names say nothing.
    pub fn of_drawing(skeleton: &Skeleton) -> Self {
        let all = || (1..skeleton.bones.len()).filter(|&bone| skeleton.bones[bone].lag.is_none());
        let named = |wanted: &[&str], own: Option<usize>| {
            all().find(|&bone| has_word(&skeleton.bones[bone].name, wanted) && side(&skeleton.bones[bone].name) == own)
        };
        // A figure in profile may show only its near arm.
        let [mut arms, mut legs] =
            [ARM_WORDS, LEG_WORDS].map(|wanted| match [0, 1].map(|own| named(wanted, Some(own))) {
                [None, None] => [None, named(&wanted[..2], None)],
                pair => pair,
            });
        let mut head = all().find(|&bone| has_word(&skeleton.bones[bone].name, &["head"]));
        by_shape(skeleton, [&mut arms, &mut legs], &mut head);
        let [arms, legs] = [arms, legs].map(|pair| pair.map(|first| Some(limb(skeleton, first?))));
        let trunk = head.or(arms.iter().flatten().find_map(|arm| skeleton.bones[arm.upper].parent));
        let mut spine = trunk.map(|top| between(skeleton, Some(skeleton.root), top)).unwrap_or_default();
        let is_neck = |bone: &usize| Some(*bone) == head || has_word(&skeleton.bones[*bone].name, &["neck"]);
        let neck = spine.split_off(spine.iter().position(is_neck).unwrap_or(spine.len()));
        Self { arms, legs, spine, neck }
    }

    pub fn limbs(&self) -> impl Iterator<Item = Limb> {
        self.arms.into_iter().chain(self.legs).flatten()
    }

    /// The lower bone of each leg, which ends at the ankle.
    pub fn shins(&self) -> Vec<usize> {
        self.legs.iter().flatten().map(|leg| leg.lower).collect()
    }

    /// The rotation from facing +z with y up to the way that the figure stands at rest.
    pub fn attitude(&self, skeleton: &Skeleton) -> DQuat {
        let ([Some(left), Some(right)], Some(&head)) = (self.legs, self.neck.last()) else { return DQuat::IDENTITY };
        let [left, right, head] = [left.upper, right.upper, head].map(|bone| skeleton.bones[bone].joint);
        let tall = head - left.midpoint(right);
        let up = DVec3::AXES[tall.abs().max_position()] * tall[tall.abs().max_position()].signum();
        let left = (left - right).reject_from_normalized(up).normalize_or(up.any_orthonormal_vector());
        DQuat::from_mat3(&DMat3::from_cols(left, up, left.cross(up)))
    }
}
