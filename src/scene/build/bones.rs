//! Builds a drawn figure's skeleton, and links the planes that its bones carry or bend.

use std::collections::HashMap;
use std::sync::Arc;

use super::SceneBuilder;
use crate::animate::figure::{Bone, Hinge, Skeleton};
use crate::cel::error::{Result, suggest};
use crate::cel::limits;
use crate::cel::motion::{Lag, Track};
use crate::scene::schema::{BoneTable, SceneFile};
use crate::scene::setting::Spanned;
use crate::scene::values::Bend;
use crate::scene::{Plane, Skinning};
use glam::DVec3;

/// The factors that convert a drawing's coordinates, with y down, to a figure's, with y up.
pub const FLIP: DVec3 = DVec3::new(1.0, -1.0, 1.0);

/// Copies `other` into `own` if `own` has no keys.
fn inherit<const N: usize>(own: &mut Track<N>, other: &Track<N>) {
    if own.timing().key_count() == 0 {
        own.clone_from(other);
    }
}

impl SceneBuilder<'_> {
    pub(super) fn bone_named<T>(&self, skeleton: &Skeleton, name: &str, at: &Spanned<T>) -> Result<usize> {
        let unknown =
            || self.refuse(at, format_args!("there is no bone \"{name}\"{}", suggest(name, skeleton.names())));
        skeleton.find(name).ok_or_else(unknown)
    }

    pub(super) fn bone(&self, skeleton: &Skeleton, name: &Spanned<String>) -> Result<usize> {
        self.bone_named(skeleton, name.get_ref(), name)
    }

    /// The upper bone of the limb whose second bone is `bone`. It is an error if `bone` is not such a bone.
    pub(super) fn limb<T>(&self, skeleton: &Skeleton, bone: usize, at: &Spanned<T>) -> Result<usize> {
        let cause = "is not the second bone of a limb: it needs a length, and a parent that starts somewhere else";
        skeleton.upper(bone).ok_or_else(|| self.refuse(at, format_args!("\"{}\" {cause}", skeleton.bones[bone].name)))
    }

    /// The index of each bone's table and of its parent's table, sorted so that parents come before their children.
    fn parents_first(&self, tables: &[BoneTable]) -> Result<Vec<(usize, Option<usize>)>> {
        let index_of = |name: &Spanned<String>| tables.iter().position(|table| table.name.get_ref() == name.get_ref());
        let mut parents = Vec::new();
        for (index, BoneTable { name, parent, .. }) in tables.iter().enumerate() {
            if name.get_ref().is_empty() || index_of(name) != Some(index) {
                return Err(self.refuse(name, format_args!("each bone needs a name of its own, not \"{name}\"")));
            }
            let others =
                || tables.iter().map(|table| table.name.get_ref().as_str()).filter(|other| other != name.get_ref());
            let unknown = |at: &Spanned<String>| {
                self.refuse(at, format_args!("there is no bone \"{at}\"{}", suggest(at.get_ref(), others())))
            };
            parents.push(parent.as_ref().map(|at| index_of(at).ok_or_else(|| unknown(at))).transpose()?);
        }
        let lineage = |bone: usize| std::iter::successors(Some(bone), |&bone| parents[bone]).take(tables.len() + 1);
        let mut order = Vec::new();
        for (bone, table) in tables.iter().enumerate() {
            if let Some(at) = table.parent.as_ref().filter(|_| lineage(bone).skip(1).any(|above| above == bone)) {
                let free = (0..tables.len()).filter(|&other| lineage(other).all(|above| above != bone));
                let hint = suggest(at.get_ref(), free.map(|other| tables[other].name.get_ref().as_str()));
                return Err(self
                    .refuse(at, format_args!("with this parent, \"{}\" would be its own ancestor{hint}", table.name)));
            }
            order.push((bone, parents[bone]));
        }
        order.sort_by_cached_key(|&(bone, _)| lineage(bone).count());
        Ok(order)
    }

    /// Builds a drawn figure's skeleton. Bone 0 is an added, unnamed root, which carries the bones with no parent.
    pub(super) fn drawn_skeleton(&self, tables: &[BoneTable]) -> Result<Skeleton> {
        if let Some(extra) = tables.get(limits::BONES) {
            return Err(
                self.refuse(&extra.name, format_args!("there are more bones than the limit of {}", limits::BONES))
            );
        }
        let (mut bones, mut places) = (vec![Bone::default()], vec![0; tables.len()]);
        for (index, parent) in self.parents_first(tables)? {
            let BoneTable { name, from, to, .. } = &tables[index];
            let [from, end] = [from, to].map(|spot| spot.as_ref().map(|spot| spot.get_ref().0 * FLIP));
            let needs = |what: &str| self.refuse(name, format_args!("the bone \"{name}\" needs {what}"));
            let parent = parent.map(|parent| places[parent]);
            let joint = from
                .or(parent.map(|parent| bones[parent].end))
                .ok_or_else(|| needs("\"from\", or a parent to start from"))?;
            let (end, at) = end.zip(to.as_ref()).ok_or_else(|| needs("\"to\": where it ends"))?;
            if joint.distance(end) <= 1e-9 * joint.length().max(1.0) {
                return Err(self.refuse(at, format_args!("the bone \"{name}\" has no length: it ends where it starts")));
            }
            places[index] = bones.len();
            bones.push(Bone {
                name: name.get_ref().clone(),
                parent: parent.or(Some(0)),
                joint,
                end,
                ..Bone::default()
            });
        }
        (bones[0].joint, bones[0].end) = (bones[1].joint, bones[1].joint);
        Ok(Skeleton::new(bones, 0))
    }

    /// Sets how bones bend, plant and swing. `axes` converts the art's coordinates to the figure's.
    pub(super) fn set_bones(&self, tables: &[BoneTable], skeleton: &mut Skeleton, axes: DVec3) -> Result<()> {
        for table in tables {
            let bone = self.bone(skeleton, &table.name)?;
            if let Some(at) = &table.bend {
                let first = skeleton.bones[bone].joint - skeleton.bones[self.limb(skeleton, bone, at)?].joint;
                let axis = match at.get_ref().0 {
                    Bend::Turning(way) => Some(DVec3::Z * way),
                    Bend::Pointing(way) => (way * axes).cross(first).try_normalize(),
                };
                let axis = axis.ok_or_else(|| self.refuse(at, "a joint cannot point along its own limb"))?;
                skeleton.bones[bone].hinge = Hinge { axis, is_given: true };
            }
            if table.plant == Some(true) {
                self.limb(skeleton, bone, &table.name)?;
                skeleton.bones[bone].is_planted = true;
            }
            skeleton.bones[bone].is_plumb = table.plumb.unwrap_or_default();
            skeleton.bones[bone].lag = self.spring(&table.lag, &table.damping)?;
            if let Some(at) = table.lag.as_ref().filter(|_| skeleton.bones[bone].span() == DVec3::ZERO) {
                return Err(self.refuse(
                    at,
                    format_args!("\"{}\" has no length, so it cannot swing; let its parent lag", table.name),
                ));
            }
        }
        for (table, at) in tables.iter().filter_map(|table| Some((table, table.lag.as_ref()?))) {
            let chain = skeleton.lineage(self.bone(skeleton, &table.name)?).map_while(|bone| skeleton.bones[bone].lag);
            if chain.count() > Lag::MAX_IN_CHAIN {
                return Err(self
                    .refuse(at, format_args!("this chain of lags is longer than the limit of {}", Lag::MAX_IN_CHAIN)));
            }
        }
        Ok(())
    }

    /// The drawn figure whose bones `plane` refers to, as a plane's index and its skeleton. That is `plane` itself if
    /// `may_be_own` and it has drawn bones, and otherwise its parent.
    fn owner<T>(&self, planes: &[Plane], plane: usize, may_be_own: bool, at: &Spanned<T>) -> Result<(usize, Skeleton)> {
        let owners = may_be_own.then_some(plane).into_iter().chain(planes[plane].parent);
        let drawn = |owner: usize| {
            Some((owner, planes[owner].figure.as_ref().filter(|figure| figure.model.is_none())?.skeleton.clone()))
        };
        let cause = "this names the bones of a drawn figure, so it needs a \"parent\" that has [[plane.bone]] tables";
        owners.filter_map(drawn).next().ok_or_else(|| self.refuse(at, cause))
    }

    /// Attaches planes to their parents' bones (`hang`) and skins them (`skin`). By default, a figure's own art bends
    /// with the bones that no plane's `skin` names.
    pub(super) fn link_bones(&self, file: &SceneFile, planes: &mut [Plane]) -> Result<()> {
        let (mut taken, mut parts) = (Vec::new(), Vec::new());
        for (plane, table) in file.plane.iter().map(Spanned::get_ref).enumerate() {
            if let Some(at) = &table.hang {
                let (owner, skeleton) = self.owner(planes, plane, false, at)?;
                planes[plane].hang = Some(self.bone(&skeleton, at)?);
                taken.push((owner, None));
                parts.push((plane, owner));
            }
            let Some(at) = table.skin.as_ref().filter(|names| !names.get_ref().is_empty()) else { continue };
            let (figure, skeleton) = self.owner(planes, plane, true, at)?;
            if (figure != plane && table.hang.is_some())
                || !planes[plane].keys.iter().all(|&art| self.art[art].is_drawing())
            {
                return Err(self.refuse(at, "only a drawing can bend, and one that bends does not \"hang\" as well"));
            }
            let bones = at
                .get_ref()
                .iter()
                .take(limits::BONES)
                .map(|name| self.bone(&skeleton, name))
                .collect::<Result<Vec<_>>>()?;
            taken.extend(bones.iter().map(|&bone| (figure, Some(bone))));
            parts.extend((figure != plane).then_some((plane, figure)));
            planes[plane].skin = Some(Skinning { figure, bones, twin: plane });
        }
        // A part is drawn on a page like its figure's, so it inherits the figure's depth, size and lighting.
        parts.sort_by_cached_key(|&(plane, _)| {
            std::iter::successors(Some(plane), |&plane| planes[plane].parent).count()
        });
        for (plane, owner) in parts {
            let (table, &Plane { depth, fit, anchor, .. }) = (file.plane[plane].get_ref(), &planes[owner]);
            let Plane { intensity, opacity, light, tint, style, .. } = &planes[owner];
            let (levels, tint, beam) = ([intensity, opacity, light].map(Clone::clone), tint.clone(), style.beam);
            let own = &mut planes[plane];
            for (track, inherited) in [&mut own.intensity, &mut own.opacity, &mut own.light].into_iter().zip(&levels) {
                inherit(track, inherited);
            }
            if own.tint.pigments.is_empty() {
                own.tint = tint;
            }
            Arc::make_mut(&mut own.style).beam = own.style.beam.or(beam);
            own.depth = table.depth.as_ref().map_or(depth, |_| own.depth);
            own.anchor = table.anchor.map_or(anchor, |_| own.anchor);
            own.fit = if table.fit.is_none() && table.width.is_none() { fit } else { own.fit };
        }
        let mut twins = HashMap::new();
        for (plane, table) in file.plane.iter().map(Spanned::get_ref).enumerate() {
            if let (Some(first), Some(figure), None) = (table.bone.first(), &planes[plane].figure, &table.skin)
                && figure.model.is_none()
            {
                let bones: Vec<_> =
                    (1..figure.skeleton.bones.len()).filter(|&bone| !taken.contains(&(plane, Some(bone)))).collect();
                let is_drawing = planes[plane].keys.iter().all(|&art| self.art[art].is_drawing());
                if !is_drawing && taken.iter().all(|(owner, _)| *owner != plane) {
                    let cause = "only a drawing can bend: trace this with medium = \"scan\", or \"hang\" other planes on these bones";
                    return Err(self.refuse(&first.name, cause));
                }
                planes[plane].skin =
                    (is_drawing && !bones.is_empty()).then_some(Skinning { figure: plane, bones, twin: plane });
            }
            let recipe =
                format!("{:?}", (planes[plane].keys[0], planes[plane].anchor, Plane::bones_on_page(planes, plane)));
            planes[plane].skin.iter_mut().for_each(|skin| skin.twin = *twins.entry(recipe.clone()).or_insert(plane));
        }
        Ok(())
    }
}
