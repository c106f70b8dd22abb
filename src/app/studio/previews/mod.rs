//! What the panels show beside the picture: thumbnails, onion skins, matches, leaks and the waveform.

mod jobs;
mod thumbnail;

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use egui::{Context, TextureHandle};
use kurbo::{Point, Rect};
use tokio::sync::Semaphore;
use tokio::task::spawn_blocking;

use super::{Studio, layout};
use crate::animate::inbetween::Route;
use crate::animate::opaquing::leaks;
use crate::cel::display_list::Look;
use crate::cel::drawing::Cel;
use crate::cel::error::Result;
use crate::cel::motion::{Ease, Timing};
use crate::cel::view::Viewport;
use crate::disk::{RealDisk, SceneAssets, Setup};
use crate::formats::sound::Decoder;
use crate::host::{Playback, Request, WaitPolicy};
use crate::scene::ArtSource;
use crate::scene::Scene;
use jobs::BackgroundJobs;
pub use thumbnail::thumbnail;

/// The number of peaks in each second of the waveform.
pub const PEAK_RATE: f64 = 400.0;
/// Thumbnails and confidences wait this long before they start, so that the main picture is made first.
const COURTESY: Duration = Duration::from_millis(150);

/// The places where the opaquing of a key has gone wrong, in the key's own units.
#[derive(Debug)]
pub struct PaintFaults {
    /// Each seed whose paint escapes, with the gaps that it leaks through.
    pub leaks: Vec<(Point, Vec<[Point; 2]>)>,
    /// The points to which regions of the previous key were carried without finding a region to continue in.
    pub orphans: Vec<Point>,
}

/// The background jobs for each kind of preview.
#[derive(Default)]
pub struct Previews {
    thumbnails: BackgroundJobs<TextureHandle>,
    skins: BackgroundJobs<(Arc<Cel>, Rect)>,
    routes: BackgroundJobs<Arc<[Route]>>,
    confidences: BackgroundJobs<f32>,
    paint_faults: BackgroundJobs<Arc<PaintFaults>>,
    waveforms: BackgroundJobs<Arc<[f32]>>,
}

pub fn hash(of: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(of)
}

impl Previews {
    /// See [`BackgroundJobs::sweep`].
    pub fn sweep(&mut self) {
        self.thumbnails.sweep();
        self.skins.sweep();
        self.routes.sweep();
        self.confidences.sweep();
        self.paint_faults.sweep();
        self.waveforms.sweep();
    }
}

fn peaks(path: &Path) -> Option<Arc<[f32]>> {
    // This is over eleven hours of sound. It limits the memory that a false timestamp can cost.
    const MAX_PEAKS: usize = 1 << 24;
    let (mut decoder, mut peaks) = (Decoder::open(path).ok()?, Vec::<f32>::new());
    let each = decoder.rate / PEAK_RATE;
    while let Ok(Some(stretch)) = decoder.read() {
        for (sample, levels) in (stretch.start..).zip(stretch.samples.chunks(stretch.channels)) {
            let peak = ((sample as f64 / each) as usize).min(MAX_PEAKS);
            peaks.resize(peaks.len().max(peak + 1), 0.0);
            peaks[peak] = levels.iter().fold(peaks[peak], |most, level| most.max(level.abs()));
        }
    }
    let loudest = peaks.iter().fold(1e-3, |most: f32, &peak| most.max(peak));
    Some(peaks.iter().map(|peak| peak / loudest).collect())
}

impl Studio {
    /// Whether the picture and every preview that has been asked for are finished.
    pub fn is_settled(&self) -> bool {
        let Previews { thumbnails, skins, routes, confidences, paint_faults, waveforms } = &self.previews;
        let is_busy = thumbnails.is_busy()
            || skins.is_busy()
            || routes.is_busy()
            || confidences.is_busy()
            || paint_faults.is_busy()
            || waveforms.is_busy();
        !is_busy && !self.files.is_saving() && self.studio_player.is_settled(self.history.edition())
    }

    /// The cel that a scene of one plane gives at `frame`, and its page in the cel's space, for a picture `px` wide.
    pub(super) fn lone_cel<F: FnOnce(&Scene) -> Scene>(
        &self,
        scene: F,
        frame: f64,
        look: Look,
        px: u32,
    ) -> impl Future<Output = Result<(Arc<Cel>, Rect)>> + use<F> {
        let (whole, disk, shared_cache) =
            (self.scene().clone(), RealDisk(self.history.reader.clone()), self.studio_player.shared_cache.clone());
        async move {
            let scene = scene(&whole);
            let viewport = Viewport::fit(scene.size, [px; 2]);
            let setup = Setup { shared_cache: Some(shared_cache), ..Setup::default() };
            let mut playback = Playback::start(&tokio::runtime::Handle::current(), scene.into(), disk, setup, || {});
            let (overrides, filter) = Default::default();
            playback.request(Request {
                tick: 0,
                frame,
                viewport,
                overrides,
                look,
                span_frames: 1.0,
                shutter_frames: 0.0,
                filter,
                wait_policy: WaitPolicy::Full,
            });
            let mut frame = playback.frame().await?;
            frame.fault.map_or(Ok((frame.cels.pop().unwrap_or_default().1, frame.stand.page(0))), Err)
        }
    }

    /// The cel of one piece of a plane's art by itself, and its page in the cel's space.
    fn art_cel(
        &self,
        plane: usize,
        art: usize,
        look: Look,
        px: u32,
    ) -> impl Future<Output = Option<(Arc<Cel>, Rect)>> + use<> {
        let alone = move |whole: &Scene| {
            let mut scene = layout::solo(whole, plane);
            let own = &mut scene.planes[0];
            (own.keys, own.timing) = (vec![art], Timing::new([(0.0, Ease::Hold)]));
            (own.seeding, own.hints, own.arcs, own.breakdowns) = Default::default();
            scene
        };
        let cel = self.lone_cel(alone, 0.0, look, px);
        async move { cel.await.ok() }
    }

    /// The slot and the recipe (see [`BackgroundJobs::get`]) for a preview that depends on only one piece of a plane's art.
    fn of_art(&self, plane: usize, index: usize, side: usize) -> (u64, u64) {
        let (own, art) = (&self.scene().planes[plane], &self.scene().art[index]);
        let mut in_memory = self.document().own.iter();
        let name = art.source.serial().and_then(|serial| in_memory.find(|(_, own)| own.serial() == serial));
        let words = if let ArtSource::Text(lettering) = &art.source { Some(&lettering.words) } else { None };
        (
            hash((plane, name.map(|(name, _)| name).or(words), art.files().next(), &art.part, side)),
            hash((art.identity(), own.anchor.map(f64::to_bits), own.projector.is_wireframe)),
        )
    }

    /// A thumbnail of a piece of a plane's art, by its index in the scene.
    pub(super) fn thumbnail(
        &mut self,
        context: &Context,
        plane: usize,
        art: usize,
        side: usize,
    ) -> Option<TextureHandle> {
        static TURN: Semaphore = Semaphore::const_new(1);
        let look = if self.scene().art[art].is_drawing() { Look::Scope } else { Look::Colour };
        let ((slot, input_hash), cel, context) =
            (self.of_art(plane, art, side), self.art_cel(plane, art, look, 2 * side as u32), context.clone());
        self.previews.thumbnails.get((self.runtime.handle(), &self.waker), slot, input_hash, || async move {
            tokio::time::sleep(COURTESY).await;
            let _turn = TURN.acquire().await;
            let (cel, page) = cel.await?;
            let image = spawn_blocking(move || thumbnail(&cel, page, side)).await.ok()?;
            Some(context.load_texture("thumbnail", image, egui::TextureOptions::LINEAR))
        })
    }

    /// The lines of one of a plane's drawings and its page in the cel's space, for an onion skin.
    pub(super) fn skin(&mut self, plane: usize, drawing: usize) -> Option<(Arc<Cel>, Rect)> {
        let art = self.scene().planes[plane].art_of_drawing(drawing);
        let ((slot, input_hash), cel) = (self.of_art(plane, art, 0), self.art_cel(plane, art, Look::Scope, 1024));
        self.previews.skins.get((self.runtime.handle(), &self.waker), slot, input_hash, || cel)
    }

    /// The scene's assets, and the disk that they are made from.
    fn assets(&self) -> (SceneAssets, RealDisk) {
        (
            SceneAssets::new(self.scene().clone(), self.studio_player.shared_cache.clone()),
            RealDisk(self.history.reader.clone()),
        )
    }

    /// The path that each line takes from a key to the next.
    pub(super) fn routes(&mut self, plane: usize, key: usize) -> Option<Arc<[Route]>> {
        let (assets, disk) = self.assets();
        let (level, is_painted) = (
            (1024.0 / self.layout.stand.page(plane).size().max_side()).log2().ceil() as i32,
            self.look == Look::Colour,
        );
        let input_hash = hash((self.history.edition(), is_painted));
        self.previews.routes.get((self.runtime.handle(), &self.waker), hash((plane, key)), input_hash, || async move {
            Some(assets.tween(&disk, plane, key, level, is_painted).await?.routes().into())
        })
    }

    /// The confidence of the match between a key and the next, if they are matched.
    pub(super) fn confidence(&mut self, plane: usize, key: usize) -> Option<f32> {
        static TURN: Semaphore = Semaphore::const_new(1);
        let (assets, disk) = self.assets();
        let (slot, is_painted) = (hash((plane, key)), self.look == Look::Colour);
        let input_hash = hash((self.history.edition(), is_painted));
        self.previews.confidences.get((self.runtime.handle(), &self.waker), slot, input_hash, || async move {
            tokio::time::sleep(COURTESY).await;
            let _turn = TURN.acquire().await;
            assets.confidence(&disk, plane, key, is_painted).await
        })
    }

    /// The leaks and the orphaned regions of one of a plane's seed keys.
    pub fn paint_faults(&mut self, plane: usize, seed_key: usize) -> Option<Arc<PaintFaults>> {
        // Finding each leak maps the whole drawing again several times, so only this many are tracked.
        const MAX_TRACKED: usize = 8;
        let (assets, disk) = self.assets();
        self.previews.paint_faults.get(
            (self.runtime.handle(), &self.waker),
            hash((plane, seed_key)),
            self.history.edition(),
            || async move {
                let (drawing, [seeds, orphans]) = assets.escapes(&disk, plane, seed_key).await?;
                let leak =
                    move |&at: &Point| (at, leaks(drawing.whole(true), assets.scene.planes[plane].seeding.gap, at));
                let leaks = spawn_blocking(move || seeds.iter().take(MAX_TRACKED).map(leak).collect()).await.ok()?;
                Some(PaintFaults { leaks, orphans }.into())
            },
        )
    }

    /// The sound track's peaks, as shares of its loudest.
    pub(super) fn waveform(&mut self) -> Option<Arc<[f32]>> {
        let file = self.scene().sound.as_ref()?.file.clone();
        self.previews.waveforms.get((self.runtime.handle(), &self.waker), hash(&file), 0, || async move {
            spawn_blocking(move || peaks(&file)).await.ok()?
        })
    }
}
