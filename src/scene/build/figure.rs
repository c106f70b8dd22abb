//! Builds a plane's figure: its skeleton, the clips that it needs, when they play, and its marks.

use std::sync::Arc;

use super::SceneBuilder;
use super::bones::FLIP;
use super::clips::ClipSource;
use super::poses::names;
use crate::animate::figure::{
    Body, Chains, ClipMotion, ClipOptions, ClipSchedule, ClipStart, FacingSide, Figure, FigureClip, RetargetTarget,
    Rigged, Skeleton,
};
use crate::cel::error::{Result, suggest};
use crate::cel::limits;
use crate::cel::motion::Repeat;
use crate::scene::schema::{ClipTable, PlaneTable};
use crate::scene::setting::Spanned;
use crate::scene::{ArtSource, Plane};
use glam::DVec3;

/// The name of the clip that every figure has, which holds its rest pose.
const REST: &str = "rest";
const USUAL_FADE_SECONDS: f64 = 0.25;

/// Gives `name` the same place in the scene file as `at`, for error messages.
fn as_at<T>(name: &str, at: &Spanned<T>) -> Spanned<String> {
    Spanned::new(at.span(), name.into())
}

impl SceneBuilder<'_> {
    /// The plane's skeleton, and the model that it comes from, if any. Errors are reported at `at`, the first setting
    /// that needs a skeleton.
    fn skeleton(
        &self,
        table: &PlaneTable,
        plane: &Plane,
        at: &Spanned<String>,
    ) -> Result<(Skeleton, Option<Arc<Rigged>>)> {
        let art = &self.art[plane.keys[0]];
        let (true, ArtSource::File(path)) = (art.is_solid(), &art.source) else {
            let cause = format_args!("\"{}\" has no bones: add [[plane.bone]] tables, or give it a model", plane.name);
            return if table.bone.is_empty() {
                Err(self.refuse(at, cause))
            } else {
                Ok((self.drawn_skeleton(&table.bone)?, None))
            };
        };
        if plane.keys.iter().any(|&other| other != plane.keys[0]) {
            return Err(self.refuse(at, "a model that is posed must be its plane's only art"));
        }
        if let Some(bone) =
            table.bone.iter().find(|bone| bone.parent.is_some() || bone.from.is_some() || bone.to.is_some())
        {
            return Err(self.refuse(&bone.name, "a model has its own bones, so they take no parent, from or to"));
        }
        if let Some(at) = &table.facing {
            return Err(self.refuse(at, "facing is for a drawn figure; turn a model with its plane's camera"));
        }
        let model = self.library.rigged(path)?;
        Ok((model.skeleton.clone(), Some(model)))
    }

    /// The clips that the plane plays, each with its starting frame and its fade in frames. With no `play` keys, one
    /// clip starts at frame 0: the plane's `clip`, or else its first that is neither a layer nor mixed, or else its
    /// model's first, or else the rest pose.
    fn cued(
        &mut self,
        table: &PlaneTable,
        model: Option<&Rigged>,
        at: &Spanned<String>,
    ) -> Result<Vec<(Spanned<String>, f64, f64)>> {
        self.in_order(table.play.iter().map(|key| &key.frame), false)?;
        let mut cued = Vec::new();
        for key in &table.play {
            let fade = self.optional("fade, in frames,", &key.fade, 0.0..=limits::FRAMES.into())?;
            cued.push((
                as_at(&key.clip.get_ref().0, &key.clip),
                key.frame.get_ref().0,
                fade.unwrap_or(USUAL_FADE_SECONDS * self.fps),
            ));
        }
        let is_mixed = |name: &Spanned<String>| table.pose.iter().any(|key| key.mix.contains_key(name.get_ref()));
        let whole = table.clips.iter().filter(|(name, clip)| clip.only.is_empty() && !is_mixed(name));
        let first = whole.map(|(name, _)| name.clone()).min_by_key(|name| name.span().start);
        let own = model.and_then(|model| model.clips.first()).map_or(REST, |clip| &clip.name);
        let usual = table.clip.as_ref().map(|name| as_at(&name.get_ref().0, name)).or(first).unwrap_or(as_at(own, at));
        cued.extend(cued.is_empty().then_some((usual, 0.0, 0.0)));
        Ok(cued)
    }

    /// Builds the clips that the plane defines, and any others in `used`, which are its model's clips or the rest pose.
    fn clip_sources(
        &mut self,
        table: &PlaneTable,
        used: &[Spanned<String>],
        retargeted: &RetargetTarget,
        model: Option<&Arc<Rigged>>,
        axes: DVec3,
    ) -> Result<Vec<ClipSource>> {
        let mut clip_sources = table
            .clips
            .iter()
            .map(|clip| self.clip_source(clip, retargeted, model, axes))
            .collect::<Result<Vec<_>>>()?;
        let own = model.map_or(&[][..], |model| &model.clips);
        for name in used {
            if clip_sources.iter().any(|clip_source| clip_source.name == *name.get_ref()) {
                continue;
            }
            clip_sources.push(if crate::scene::projector::find_clip(own, name.get_ref()).is_ok() {
                self.clip_source((name, &ClipTable::default()), retargeted, model, axes)?
            } else if name.get_ref() == REST {
                let playing = ClipOptions { loops: true, travels: None, speed: 1.0, part: None };
                ClipSource { name: REST.into(), motion: (ClipMotion::Rest, 0.0), playing, file: None }
            } else {
                let known = table.clips.keys().map(|name| name.get_ref()).chain(own.iter().map(|clip| &clip.name));
                let hint = suggest(name.get_ref(), known.map(String::as_str).chain([REST]));
                return Err(self.refuse(name, format_args!("there is no clip \"{name}\"{hint}")));
            });
        }
        Ok(clip_sources)
    }

    fn meet_marks(&mut self, table: &PlaneTable, figure: &mut Figure, axes: DVec3) -> Result<()> {
        self.in_order(table.play.iter().flat_map(|key| &key.marks).map(|mark| &mark.frame), false)?;
        let mut from = f64::MIN;
        for (key, mark) in table.play.iter().flat_map(|key| key.marks.iter().map(move |mark| (key, mark))) {
            let frame = self.within("a mark's frame", &mark.frame, key.frame.get_ref().0..=limits::FRAMES.into())?;
            let bone = self.bone(&figure.skeleton, &mark.bone)?;
            let miss = figure.meet(bone, mark.at.0 * axes, [from.max(key.frame.get_ref().0), frame]);
            let size: f64 = figure.skeleton.lineage(bone).map(|bone| figure.skeleton.bones[bone].span().length()).sum();
            if miss > 0.01 * size + 1e-6 {
                let cause = "moving the figure does not bring this bone to its mark: it has a reach, or is planted all the while";
                return Err(self.refuse(&mark.bone, cause));
            }
            from = frame;
        }
        Ok(())
    }

    pub(super) fn figure(&mut self, table: &PlaneTable, plane: &Plane) -> Result<Option<Figure>> {
        let frames = table.pose.iter().map(|key| &key.frame).chain(table.play.iter().map(|key| &key.frame));
        let named = table.bone.iter().map(|bone| &bone.name).chain(table.clips.keys()).cloned();
        let facing = table.facing.as_ref().map(|at| as_at("", at));
        let Some(at) = named.chain(frames.map(|at| as_at("", at))).chain(facing).next() else { return Ok(None) };
        let (mut skeleton, model) = self.skeleton(table, plane, &at)?;
        let axes = if model.is_some() { DVec3::ONE } else { FLIP };
        self.set_bones(&table.bone, &mut skeleton, axes)?;
        let body = model.as_ref().map_or_else(|| Body::of_drawing(&skeleton), |model| model.body.clone());
        let usual_side = if skeleton.is_flat() { FacingSide::Right } else { FacingSide::Front };
        let facing = model.is_none().then(|| table.facing.as_ref().map_or(usual_side, |side| side.get_ref().0));

        let (pose_timing, cued) = (self.pose_timing(&table.pose)?, self.cued(table, model.as_deref(), &at)?);
        let mixed = names(&table.pose, |key| &key.mix);
        let used = cued.iter().map(|(name, ..)| name.clone()).chain(mixed.iter().map(|(name, at)| as_at(name, at)));
        let retargeted = RetargetTarget { skeleton: &skeleton, body: &body, facing };
        let clip_sources = self.clip_sources(table, &Vec::from_iter(used), &retargeted, model.as_ref(), axes)?;
        for clip_source in clip_sources.iter().rev() {
            let ClipMotion::Sampled(postures, own) = &clip_source.motion.0 else { continue };
            skeleton.learn_bends(postures);
            // Retargeted motion never quite fits, so the feet are planted unless their bones say `plant = false`.
            for shin in body.shins().into_iter().filter(|_| own.is_none()) {
                let is_free = table
                    .bone
                    .iter()
                    .any(|bone| bone.plant == Some(false) && *bone.name.get_ref() == skeleton.bones[shin].name);
                skeleton.bones[shin].is_planted |=
                    !is_free && body.limbs().any(|leg| leg.lower == shin && leg.upper != shin);
            }
        }
        let mut feet = body.shins();
        feet.extend(
            (0..skeleton.bones.len()).filter(|bone| skeleton.bones[*bone].is_planted && !body.shins().contains(bone)),
        );
        let files = clip_sources
            .iter()
            .filter_map(|own| own.file.clone().map(|(path, rigged)| (own.name.clone(), path, rigged)))
            .collect();
        let clip = |own: ClipSource| FigureClip::new(own.name, own.motion, own.playing, &skeleton, &feet, self.fps);
        let clips: Vec<_> = clip_sources.into_iter().map(clip).collect();

        let index = |name: &str| clips.iter().position(|clip| clip.name == name).unwrap_or_default();
        let mut cues = Vec::new();
        for (name, frame, fade_frames) in cued {
            let clip = index(name.get_ref());
            if clips[clip].playing.part.is_some() {
                return Err(self.refuse(
                    &name,
                    format_args!("\"{name}\" is a layer, so it is not played: give it a weight in a pose's \"mix\""),
                ));
            }
            self.last_key =
                self.last_key.max((frame + clips[clip].frames - 1e-5).ceil().min(f64::from(limits::FRAMES - 1)));
            cues.push(ClipStart { clip, frame, fade_frames });
        }
        let weight = |name: &str| pose_timing.track(Repeat::Once, |key| Some([key.mix.get(name)?.get_ref().0]));
        let mixes = mixed.iter().map(|(name, _)| (index(name), weight(name))).collect();
        let mut figure = Figure {
            score: ClipSchedule::new(clips, &cues, mixes),
            poses: self.poses(&pose_timing, &skeleton, axes)?,
            chains: Chains::new(&skeleton),
            nudges: Vec::new(),
            fps: self.fps,
            skeleton,
            body,
            model,
            files,
        };
        self.meet_marks(table, &mut figure, axes)?;
        Ok(Some(figure))
    }
}
