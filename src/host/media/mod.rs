//! The host: inbetweens one plane at a time and sends it on at once.

mod beam;
mod figure;
mod model;
mod paintings;
mod signal;

pub use beam::{SignalRenderer, SignalRequest};

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Instant;

use tokio::sync::{mpsc, watch};

use super::Filter;
use super::cue::{self, Cue};
use super::filter::{FilterInput, steps_for};
use super::frame::{Frame, Request, WaitPolicy};
use super::picture_budget::{PictureId, ShownPicture};
use super::stand::Stand;
use crate::animate::figure::SkinnedCel;
use crate::cel::colour::codes_from_light;
use crate::cel::display_list::Look;
use crate::cel::drawing::{Cel, ErrorStep};
use crate::cel::error::{Error, Report, Result};
use crate::cel::limits;
use crate::cel::motion::Moment;
use crate::cel::painting::Painting;
use crate::cel::view::Projection;
use crate::disk::{Asset, AssetKey, DetailLevel, Device, Setup, SharedShelf, off_runtime};
use crate::scene::Scene;

/// A blend this small is over sooner than another thread could be woken for it.
const INLINE_POINTS: usize = 100_000;
/// Painting a point takes about as long as blending this many.
const PAINT_COST: usize = 50;

/// What goes to the display: a frame's cels, and then its end.
pub enum HostMessage {
    Cel(usize, Arc<Cel>),
    /// All of the frame but its cels.
    End(Box<Result<Frame>>),
}

pub struct Host {
    scene: Arc<Scene>,
    shelf: SharedShelf,
    asset_keys: watch::Sender<Vec<AssetKey>>,
    arrived: watch::Receiver<()>,
    /// Each parcel goes with its request's generation.
    messages: mpsc::Sender<(u64, HostMessage)>,
    setup: Setup,
    stand: Option<Arc<Stand>>,
    /// For each plane, the cels that it has blended into. One comes free when the display drops it.
    cels: Vec<Vec<Arc<Cel>>>,
    /// For each plane, what was last filtered, at what step, and the result.
    thinned: Vec<Option<(Asset, ErrorStep, Asset)>>,
    /// For each plane, the last cel that it had of paintings or of a 3-D scene, and what that was made from.
    placed_image: Vec<Arc<Cel>>,
    picture_inputs: Vec<Option<paintings::PictureInputs>>,
    projected: Vec<Option<model::Projected>>,
    /// By plane, each with the art that it is for.
    tracers: HashMap<usize, (usize, SignalRenderer)>,
    /// By plane, the last drawing that was readied to bend.
    skins: HashMap<usize, Arc<SkinnedCel>>,
    /// Of the pictures in view, while they are over their budget.
    thumbnails: HashMap<PictureId, Arc<Painting>>,
    warn: Box<dyn Fn(Report) + Send + Sync>,
}

fn stopped() -> Error {
    Error::Device("playback has stopped".into())
}

/// Does work on so many points here, or on a thread of its own if they are many.
async fn sized<T: Send + 'static>(points: usize, work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    if points <= INLINE_POINTS { Ok(work()) } else { off_runtime(work).await }
}

/// The step that each plane is filtered to, if any is.
async fn steps(request: &Request, planes: &[(&Cue, Asset)]) -> Result<Option<Vec<ErrorStep>>> {
    // Only the beam pays by the point.
    let (filter, viewport) =
        (if request.look == Look::Scope { request.filter } else { Filter::None }, request.viewport);
    let planes: Vec<_> = planes.iter().map(|(cue, asset)| (asset.clone(), cue.projection, cue.magnification)).collect();
    let showing = move |(asset, projection, magnification): (Asset, Projection, f64)| {
        let is_in_view = asset.ranks().is_some_and(|ranks| projection.may_show(ranks.bounds, &viewport));
        FilterInput { asset, magnification, is_in_view }
    };
    Ok(match filter {
        Filter::Within(px) => {
            Some(planes.iter().map(|(asset, _, magnification)| asset.step_within(px / magnification)).collect())
        }
        Filter::Points(points) => {
            let whole = planes.iter().map(|(asset, ..)| asset.point_count()).sum();
            sized(whole, move || steps_for(points, &planes.into_iter().map(showing).collect::<Vec<_>>())).await?
        }
        Filter::None => None,
    })
}

impl Host {
    pub fn new(
        scene: Arc<Scene>,
        shelf: SharedShelf,
        setup: Setup,
        asset_keys: watch::Sender<Vec<AssetKey>>,
        arrived: watch::Receiver<()>,
        messages: mpsc::Sender<(u64, HostMessage)>,
        warn: impl Fn(Report) + Send + Sync + 'static,
    ) -> Self {
        let planes = scene.planes.len();
        Self {
            scene,
            shelf,
            asset_keys,
            arrived,
            messages,
            setup,
            stand: None,
            cels: vec![Vec::new(); planes],
            thinned: vec![None; planes],
            placed_image: vec![Arc::default(); planes],
            picture_inputs: vec![None; planes],
            projected: vec![None; planes],
            tracers: HashMap::new(),
            skins: HashMap::new(),
            thumbnails: HashMap::new(),
            warn: Box::new(warn),
        }
    }

    /// Serves requests until the display hangs up, calling `wake` as each is finished or dropped.
    pub async fn run(
        mut self,
        mut requests: mpsc::Receiver<(u64, Request)>,
        mut generation: watch::Receiver<u64>,
        wake: impl Fn(),
    ) {
        while let Some((own, request)) = requests.recv().await {
            tokio::select! {
                biased;
                () = async { drop(generation.wait_for(|&current| current != own).await) } => {}
                () = async {
                    let ending = self.serve(own, request).await;
                    // A display that has hung up is noticed at the next request.
                    let _ = self.messages.send((own, HostMessage::End(ending.into()))).await;
                } => {}
            }
            wake();
        }
    }

    async fn wait_for(&mut self, asset_key: AssetKey) -> Result<Asset> {
        loop {
            if let Some(asset) = self.shelf.lock().get(asset_key) {
                return Ok(asset);
            }
            self.arrived.changed().await.map_err(|_| stopped())?;
        }
    }

    /// After as much waiting as the request allows. A frame that goes without is rough.
    async fn ask(&mut self, asset_key: AssetKey, frame: &mut Frame) -> Result<Option<Asset>> {
        let asset = match frame.request.wait_policy {
            WaitPolicy::None => self.shelf.lock().get(asset_key),
            _ => Some(self.wait_for(asset_key).await?),
        };
        frame.rough |= asset.is_none();
        Ok(asset)
    }

    /// What a plane last showed, since `asset` is not there or has failed.
    fn hold(&self, plane: usize, asset: Option<Asset>, frame: &mut Frame) -> Arc<Cel> {
        if let Some(Asset::Failed(error)) = asset {
            frame.fault = Some(error);
        }
        frame.held += 1;
        self.placed_image[plane].clone()
    }

    /// Refuses a frame as soon as it is known to be too large, before the rest of it takes up memory.
    fn check_points(&self, points: usize) -> Result<()> {
        if points <= limits::FRAME_POINTS || self.scene.budget.is_some() {
            return Ok(());
        }
        let cause = format!(
            "a frame has more than the limit of {} points; show fewer planes at once, or set --budget",
            limits::FRAME_POINTS
        );
        Err(Error::input(self.scene.name(), cause))
    }

    /// The planes cannot be sized until their first keys are read, wherever the film starts.
    async fn stand(&mut self, frame: f64) -> Result<Arc<Stand>> {
        if let Some(stand) = &self.stand {
            return Ok(stand.clone());
        }
        let firsts: Vec<_> = self.scene.planes.iter().map(|plane| AssetKey::Drawing(plane.keys[0])).collect();
        self.asset_keys.send_replace(firsts.clone());
        let (mut pages, mut points, scene) = (Vec::new(), 0, self.scene.clone());
        for (asset_key, plane) in firsts.into_iter().zip(&scene.planes) {
            match self.wait_for(asset_key).await? {
                Asset::Drawing(drawing) => {
                    let is_shown = plane.is_shown(frame) && plane.timing.moment(frame).key() == 0;
                    points += drawing.point_count() * usize::from(is_shown);
                    self.check_points(points)?;
                    pages.push(drawing.page);
                }
                Asset::Failed(error) => return Err(error),
                _ => return Err(stopped()),
            }
        }
        Ok(self.stand.insert(Arc::new(Stand::new(self.scene.clone(), &pages))).clone())
    }

    async fn serve(&mut self, generation: u64, request: Request) -> Result<Frame> {
        let (stand, scene) = (self.stand(request.frame).await?, self.scene.clone());
        let started = Instant::now();
        let mut instants = vec![cue::cues(&stand, &request, request.frame)];
        instants.extend(
            cue::later_frames(&stand, &request, &instants[0]).into_iter().map(|at| cue::cues(&stand, &request, at)),
        );
        let shown: Vec<Vec<_>> =
            instants.iter().map(|cues| cues.iter().filter(|cue| cue.is_shown(&scene)).collect()).collect();
        for cue in instants[0]
            .iter()
            .filter(|cue| !cue.is_shown(&scene) && !self.placed_image[cue.plane].paintings.is_empty())
            .collect::<Vec<_>>()
        {
            (self.placed_image[cue.plane], self.picture_inputs[cue.plane], self.projected[cue.plane]) =
                Default::default();
        }
        let mut host_time = started.elapsed();
        let wanted_pictures = self.ration(&stand, &request, &shown).await?;
        let started = Instant::now();
        let mut asset_keys: Vec<_> = shown.iter().flatten().filter_map(|cue| cue.asset_key(&scene)).collect();
        asset_keys.extend(shown.iter().flatten().filter_map(|cue| cue.weights(&scene)));
        asset_keys.extend(wanted_pictures.iter().flatten().flat_map(ShownPicture::asset_keys));
        asset_keys.extend(cue::assets_ahead(&scene, &request, &instants[0], &wanted_pictures[0]));
        self.asset_keys.send_if_modified(|old| std::mem::replace(old, asset_keys) != *old);

        if !self.setup.host_delay.is_zero() {
            tokio::time::sleep(self.setup.host_delay).await;
        }
        host_time += self.setup.log.note(Device::Host, "cue", request.tick, started);
        let mut frame = Frame {
            request,
            stand,
            cels: Vec::new(),
            later: Vec::new(),
            held: 0,
            rough: false,
            fault: None,
            whole_points: 0,
            host_time,
            disk_wait: Default::default(),
        };
        // A budget is shared among the planes, so it needs them all first.
        let together = if let Filter::Points(_) = frame.request.filter { shown[0].len().max(1) } else { 1 };
        for cues in shown[0].chunks(together) {
            for (plane, cel) in self.cels(cues, &wanted_pictures[0], &mut frame).await? {
                self.messages.send((generation, HostMessage::Cel(plane, cel))).await.map_err(|_| stopped())?;
            }
        }
        let whole_points = frame.whole_points;
        for (cues, wanted_pictures) in shown.iter().zip(&wanted_pictures).skip(1).filter(|(cues, _)| !cues.is_empty()) {
            frame.whole_points = 0;
            let cels = self.cels(cues, wanted_pictures, &mut frame).await?;
            frame.later.push((cues[0].frame, cels));
        }
        Ok(Frame { whole_points, ..frame })
    }

    /// The cels for some cues of one instant, each with its plane.
    async fn cels(
        &mut self,
        cues: &[&Cue],
        wanted_pictures: &[ShownPicture],
        frame: &mut Frame,
    ) -> Result<Vec<(usize, Arc<Cel>)>> {
        let (mut fetched, mut cels, mut asked) = (Vec::new(), Vec::new(), Instant::now());
        for &cue in cues {
            let scene = self.scene.clone();
            match (&scene.art[scene.planes[cue.plane].keys[cue.moment.key()]].stage, cue.asset_key(&scene)) {
                (Some(stage), _) => {
                    let started = Instant::now();
                    match &stage.signal {
                        // Its points carry its light, so it is never filtered.
                        Some(signal) => cels.push((cue.plane, self.trace(cue, signal, frame).await?)),
                        None => fetched.push((cue, Asset::Cel(self.project(cue, stage, frame).await?))),
                    }
                    let spent = self.setup.log.note(Device::Host, "project", cue.plane as u64, started);
                    (frame.host_time, asked) = (frame.host_time + spent, asked + spent);
                }
                (None, Some(asset_key)) => match (self.fetch(cue, asset_key, frame).await?, cue.weights(&scene)) {
                    (Some(asset), Some(weights)) => {
                        let started = Instant::now();
                        fetched.push((cue, Asset::Cel(self.bend(cue, asset, weights, frame).await?)));
                        let spent = self.setup.log.note(Device::Host, "bend", cue.plane as u64, started);
                        (frame.host_time, asked) = (frame.host_time + spent, asked + spent);
                    }
                    (asset, _) => fetched.extend(asset.map(|asset| (cue, asset))),
                },
                (None, None) => fetched.push((cue, Asset::Cel(self.hang(cue, wanted_pictures, frame).await?))),
            }
        }
        let mut started = Instant::now();
        frame.disk_wait += started.saturating_duration_since(asked);
        let steps = steps(&frame.request, &fetched).await?;
        for (index, (cue, asset)) in fetched.into_iter().enumerate() {
            frame.whole_points += asset.point_count();
            self.check_points(frame.whole_points)?;
            let step = steps.as_ref().map(|steps| steps[index]).filter(|_| asset.point_count() > 0);
            let asset = self.thin(cue.plane, asset, step).await?;
            cels.push((cue.plane, self.draw(cue, asset).await?));
            frame.host_time += self.setup.log.note(Device::Host, "inbetween", cue.plane as u64, started);
            started = Instant::now();
        }
        for (plane, cel) in cels.iter_mut().filter(|_| frame.request.look == Look::Scope) {
            if let Some(beam) = self.scene.planes[*plane].style.beam {
                let codes = codes_from_light(self.scene.palette.at(frame.request.frame).light(beam));
                *cel = cel.recoloured(glam::U8Vec3::from(codes).as_vec3() / 255.0).into();
            }
        }
        cels.sort_by_key(|(plane, _)| *plane);
        Ok(cels)
    }

    /// What to draw a plane's lines from, after as much waiting as the request allows.
    async fn fetch(&mut self, cue: &Cue, asset_key: AssetKey, frame: &mut Frame) -> Result<Option<Asset>> {
        match frame.request.wait_policy {
            WaitPolicy::None => {}
            WaitPolicy::OwnPair => drop(self.wait_for(asset_key.alone()).await?),
            WaitPolicy::Full => drop(self.wait_for(asset_key).await?),
        }
        match self.nearest_to(asset_key, cue.level, &mut frame.rough) {
            Some(Asset::Failed(error)) => frame.fault = Some(error),
            None => {}
            asset => return Ok(asset),
        }
        frame.held += 1;
        Ok(self.nearest_key(cue, frame.request.frame).map(Asset::Cel))
    }

    /// It is done again only when the stock or the step changes.
    async fn thin(&mut self, plane: usize, asset: Asset, step: Option<ErrorStep>) -> Result<Asset> {
        let (last, Some(step)) = (self.thinned[plane].take(), step) else { return Ok(asset) };
        let thinned = match last {
            Some((source, at, thinned)) if source.is(&asset) && at == step => thinned,
            _ => {
                let whole = asset.clone();
                sized(asset.point_count(), move || whole.thinned(step)).await?
            }
        };
        self.thinned[plane] = Some((asset, step, thinned.clone()));
        Ok(thinned)
    }

    async fn draw(&mut self, cue: &Cue, asset: Asset) -> Result<Arc<Cel>> {
        match (asset, cue.moment) {
            (Asset::Cel(cel), _) => Ok(cel),
            (Asset::Tween(tween), Moment::After(key, t)) => {
                let progress = self.scene.planes[cue.plane].timing.ease(key).progress(t) as f32;
                self.blend(cue, tween.point_count(), move |cel| tween.blend(progress, cel)).await
            }
            (Asset::Flow(flow), Moment::After(_, t)) => {
                self.blend(cue, flow.point_count(), move |cel| flow.blend(t, cel)).await
            }
            _ => Err(stopped()),
        }
    }

    /// The stock for `asset_key`, or failing that the same at the nearest level or alone, which is `rough`.
    fn nearest_to(&self, asset_key: AssetKey, level: DetailLevel, rough: &mut bool) -> Option<Asset> {
        let mut shelf = self.shelf.lock();
        shelf.get(asset_key).or_else(|| {
            *rough = true;
            let levels = (0..16).flat_map(|apart| [level + apart, level - apart]);
            [asset_key, asset_key.alone()]
                .into_iter()
                .find_map(|asset_key| levels.clone().find_map(|level| shelf.get(asset_key.at_level(level))))
        })
    }

    /// The loaded key of the cue's plane that is nearest in time.
    fn nearest_key(&self, cue: &Cue, frame: f64) -> Option<Arc<Cel>> {
        let plane = &self.scene.planes[cue.plane];
        let mut shelf = self.shelf.lock();
        let loaded = shelf.asset_keys().filter_map(|asset_key| match asset_key {
            AssetKey::Cel { plane, art, paint_request, .. }
                if (plane, paint_request.map(|own| own.extent)) == (cue.plane, cue.extent()) =>
            {
                Some((art, asset_key))
            }
            _ => None,
        });
        let loaded: HashMap<_, _> = loaded.collect();
        let keys = plane
            .keys
            .iter()
            .enumerate()
            .filter_map(|(key, art)| Some(((plane.timing.frame(key) - frame).abs(), *loaded.get(art)?)));
        let cels = keys.filter_map(|(apart, asset_key)| match shelf.get(asset_key)? {
            Asset::Cel(cel) => Some((apart, cel)),
            _ => None,
        });
        cels.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, cel)| cel)
    }

    async fn blend(
        &mut self,
        cue: &Cue,
        points: usize,
        draw: impl FnOnce(&mut Cel) + Send + 'static,
    ) -> Result<Arc<Cel>> {
        self.fill(cue.plane, if cue.extent().is_some() { PAINT_COST * points } else { points }, draw).await
    }

    /// Draws on one of a plane's cels that is free. That is as much work as blending so many points.
    async fn fill(
        &mut self,
        plane: usize,
        points: usize,
        draw: impl FnOnce(&mut Cel) + Send + 'static,
    ) -> Result<Arc<Cel>> {
        let cels = &mut self.cels[plane];
        let free = cels.iter().position(|cel| Arc::strong_count(cel) == 1);
        let mut cel = free.and_then(|index| Arc::into_inner(cels.swap_remove(index))).unwrap_or_default();
        let work = move || {
            draw(&mut cel);
            Arc::new(cel)
        };
        let cel = sized(points, work).await?;
        self.cels[plane].push(cel.clone());
        Ok(cel)
    }
}
