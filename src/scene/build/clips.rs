//! Builds a figure's clips from pose keys, from its own model's animations, or from motion capture in another file.

use std::path::Path;
use std::sync::Arc;

use super::SceneBuilder;
use crate::animate::figure::{Capture, ClipMotion, ClipOptions, Excerpt, RetargetTarget, Rigged, Skeleton};
use crate::cel::error::{Error, Result, suggest};
use crate::cel::limits;
use crate::cel::motion::Repeat;
use crate::scene::projector::find_clip;
use crate::scene::schema::ClipTable;
use crate::scene::setting::Spanned;
use glam::DVec3;

/// A clip's motion and options as the scene gives them, before they are analysed to make a `FigureClip`.
pub struct ClipSource {
    pub name: String,
    /// The motion, and its length in seconds.
    pub motion: (ClipMotion, f64),
    pub playing: ClipOptions,
    pub file: Option<(Arc<Path>, Arc<Rigged>)>,
}

impl SceneBuilder<'_> {
    fn playing(&self, table: &ClipTable, skeleton: &Skeleton) -> Result<ClipOptions> {
        let tops = table.only.iter().map(|name| self.bone(skeleton, name)).collect::<Result<Vec<_>>>()?;
        let is_part = |bone: usize| skeleton.lineage(bone).any(|above| tops.contains(&above));
        Ok(ClipOptions {
            loops: table.r#loop.unwrap_or(true),
            travels: table.travel,
            speed: self.optional("speed", &table.speed, 0.001..=1000.0)?.unwrap_or(1.0),
            part: (!tops.is_empty()).then(|| (0..skeleton.bones.len()).map(is_part).collect()),
        })
    }

    fn check_length(&self, name: &Spanned<String>, seconds: f64, bones: usize) -> Result<()> {
        let most = (limits::CLIP_SAMPLES / bones.max(16) / 60) as f64;
        let cause = format!("with {bones} bones, a clip is limited to {most} seconds, and \"{name}\" has {seconds:.0}");
        if seconds > most { Err(self.refuse(name, cause)) } else { Ok(()) }
    }

    fn keyed(
        &mut self,
        name: &Spanned<String>,
        table: &ClipTable,
        skeleton: &Skeleton,
        axes: DVec3,
    ) -> Result<(ClipMotion, f64)> {
        let is_cut = table.clip.is_some() || table.from.is_some() || table.to.is_some() || table.cycle.is_some();
        if table.file.is_some() || is_cut || !table.joints.is_empty() {
            return Err(self.refuse(name, "a clip of poses takes no file, clip, from, to, cycle or joints"));
        }
        if let Some(key) = table.pose.iter().find(|key| key.repeat.is_some() || !key.mix.is_empty()) {
            return Err(self.refuse(
                &key.frame,
                "a clip's poses take no repeat or mix: it loops by itself, and the plane's poses mix it",
            ));
        }
        // A clip has its own timeline, so its keys must not lengthen the film.
        let (last_key, mut pose_timing) = (self.last_key, self.pose_timing(&table.pose)?);
        self.last_key = last_key;
        pose_timing.repeat =
            if table.r#loop != Some(false) && table.pose.len() > 1 { Repeat::Advance } else { Repeat::Once };
        let [first, last] = pose_timing.ends();
        self.check_length(name, (last - first) / self.fps, skeleton.bones.len())?;
        Ok((
            ClipMotion::Keyed(self.poses(&pose_timing, skeleton, axes)?.into(), [first, last]),
            (last - first) / self.fps,
        ))
    }

    fn capture<'a>(
        &self,
        name: &Spanned<String>,
        table: &ClipTable,
        performer: &'a Rigged,
        bones: usize,
    ) -> Result<Capture<'a>> {
        let clip = match &table.clip {
            Some(at) => find_clip(&performer.clips, &at.get_ref().0).map_err(|cause| self.refuse(at, cause))?,
            None => match find_clip(&performer.clips, name.get_ref()) {
                Err(_) if table.file.is_some() && !performer.clips.is_empty() => 0,
                found => found.map_err(|cause| self.refuse(name, cause))?,
            },
        };
        let whole = (performer.clips[clip].seconds * 1e6).round() / 1e6;
        let from = self.optional("from, in seconds,", &table.from, 0.0..=whole)?.unwrap_or(0.0);
        let to = self.optional("to, in seconds,", &table.to, from..=whole)?.unwrap_or(whole);
        self.check_length(name, to - from, bones.max(performer.skeleton.bones.len()))?;
        let capture = Capture::new(performer, Excerpt { clip, seconds: [from, to] });
        if table.cycle != Some(true) {
            return Ok(capture);
        }
        let cycle = capture
            .cycle()
            .ok_or_else(|| self.refuse(name, "this is too short to find a cycle in: it takes half a second"))?;
        Ok(Capture::new(performer, cycle))
    }

    /// Builds one clip. `own` is the figure's model, if any. `axes` converts the art's coordinates to the figure's.
    pub(super) fn clip_source(
        &mut self,
        (name, table): (&Spanned<String>, &ClipTable),
        retargeted: &RetargetTarget,
        own: Option<&Arc<Rigged>>,
        axes: DVec3,
    ) -> Result<ClipSource> {
        let (skeleton, playing) = (retargeted.skeleton, self.playing(table, retargeted.skeleton)?);
        let clip_source =
            |motion, file| ClipSource { name: name.get_ref().clone(), motion, playing: playing.clone(), file };
        if !table.pose.is_empty() {
            return Ok(clip_source(self.keyed(name, table, skeleton, axes)?, None));
        }
        let path = table.file.as_ref().map(|name| self.file(name)).transpose()?;
        let file = path.map(|path| Ok::<_, Error>((path.clone(), self.library.rigged(&path)?))).transpose()?;
        let performer = file.as_ref().map(|(_, performer)| performer).or(own);
        let performer = performer
            .ok_or_else(|| self.refuse(name, format_args!("the clip \"{name}\" needs a \"file\", or poses")))?;
        let capture = self.capture(name, table, performer, skeleton.bones.len())?;
        let pair = |(bone, joint): (&String, &Spanned<String>)| {
            let hint = || suggest(joint.get_ref(), performer.skeleton.names());
            let unknown = || self.refuse(joint, format_args!("the clip has no joint \"{joint}\"{}", hint()));
            Ok((self.bone_named(skeleton, bone, joint)?, performer.skeleton.find(joint.get_ref()).ok_or_else(unknown)?))
        };
        let (named, excerpt) = (table.joints.iter().map(pair).collect::<Result<Vec<_>>>()?, capture.excerpt);
        let is_own = named.is_empty() && own.is_some_and(|own| Arc::ptr_eq(own, performer));
        let cause =
            "no bone could be matched to a joint of this clip; pair them in \"joints\", as { thigh = \"LeftUpLeg\" }";
        let mut postures = match is_own {
            true => capture.postures(),
            false => retargeted.perform(&capture, &named).ok_or_else(|| self.refuse(name, cause))?,
        };
        if playing.loops {
            skeleton.close(&mut postures);
        }
        Ok(clip_source(
            (ClipMotion::Sampled(postures, is_own.then_some((excerpt.clip, excerpt.seconds))), excerpt.length()),
            file,
        ))
    }
}
