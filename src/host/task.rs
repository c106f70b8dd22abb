//! The host's task: for each request it makes one plane's cel at a time, and sends that on at once.

use std::sync::Arc;
use std::time::Instant;

use tokio::sync::{mpsc, watch};

use super::Filter;
use super::cue::{self, Cue};
use super::filter::{FilterInput, steps_for};
use super::frame::{Frame, Request};
use super::media::{self, Output, PlaneJob, PlaneState, Simulations, run_sized};
use super::picture_budget::PictureBudget;
use super::pictures::ShownPicture;
use super::prefetch::assets_ahead;
use super::shutter::later_frames;
use super::stand::Stand;
use crate::cel::colour::codes_from_light;
use crate::cel::display_list::Look;
use crate::cel::drawing::{Cel, ErrorStep};
use crate::cel::error::{Error, Result};
use crate::cel::limits;
use crate::cel::view::Projection;
use crate::disk::{Asset, AssetFeed, AssetKey, Device, Setup, stopped};
use crate::scene::Scene;

/// A message from the host to the display. Each of a frame's cels is sent by itself, and then the frame's end.
pub enum HostMessage {
    Cel(usize, Arc<Cel>),
    /// The rest of the frame, without its cels, or the error that stopped it.
    End(Box<Result<Frame>>),
}

/// The host's task, with the state that it keeps from frame to frame.
pub struct Host {
    scene: Arc<Scene>,
    feed: AssetFeed,
    /// The channel to the display. Each message carries its request's generation.
    messages: mpsc::Sender<(u64, HostMessage)>,
    setup: Setup,
    stand: Option<Arc<Stand>>,
    planes: Vec<PlaneState>,
    picture_budget: PictureBudget,
    simulations: Simulations,
}

/// The error step to which each plane is filtered, or `None` if no plane is filtered.
async fn steps(request: &Request, planes: &[(&Cue, Asset)]) -> Result<Option<Vec<ErrorStep>>> {
    // Only the scope's cost depends on the number of points, so the colour look is not filtered.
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
            run_sized(whole, move || steps_for(points, &planes.into_iter().map(showing).collect::<Vec<_>>())).await?
        }
        Filter::None => None,
    })
}

impl Host {
    pub fn new(feed: AssetFeed, setup: Setup, messages: mpsc::Sender<(u64, HostMessage)>) -> Self {
        let scene = feed.assets.scene.clone();
        let planes = scene.planes.iter().map(|_| PlaneState::default()).collect();
        Self {
            scene,
            feed,
            messages,
            setup,
            stand: None,
            planes,
            picture_budget: PictureBudget::default(),
            simulations: Simulations::default(),
        }
    }

    /// Serves requests until the display closes its channel, calling `wake` as each is finished or dropped.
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
                    // If the display has gone, the loop ends at the next `recv`.
                    let _ = self.messages.send((own, HostMessage::End(ending.into()))).await;
                } => {}
            }
            wake();
        }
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

    /// Returns the stand, building it the first time. That waits for every plane's first key wherever the film starts,
    /// since the first key sets the plane's size.
    async fn stand(&mut self, frame: f64) -> Result<Arc<Stand>> {
        if let Some(stand) = &self.stand {
            return Ok(stand.clone());
        }
        let firsts: Vec<_> = self.scene.planes.iter().map(|plane| AssetKey::Drawing(plane.keys[0])).collect();
        self.feed.wanted.send_replace(firsts.clone());
        let (mut pages, mut points, scene) = (Vec::new(), 0, self.scene.clone());
        for (asset_key, plane) in firsts.into_iter().zip(&scene.planes) {
            match self.feed.wait_for(asset_key).await? {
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
        instants
            .extend(later_frames(&stand, &request, &instants[0]).into_iter().map(|at| cue::cues(&stand, &request, at)));
        let shown: Vec<Vec<_>> =
            instants.iter().map(|cues| cues.iter().filter(|cue| cue.is_shown(&scene)).collect()).collect();
        for cue in instants[0].iter().filter(|cue| !cue.is_shown(&scene)) {
            self.planes[cue.plane].release_paintings();
        }
        let mut host_time = started.elapsed();
        let wanted_pictures = self.picture_budget.fit_to_budget(&mut self.feed, &stand, &request, &shown).await?;
        let started = Instant::now();
        let mut asset_keys: Vec<_> = shown.iter().flatten().filter_map(|cue| media::needs(&scene, cue)).collect();
        asset_keys.extend(shown.iter().flatten().filter_map(|cue| cue.weights(&scene)));
        asset_keys.extend(wanted_pictures.iter().flatten().flat_map(ShownPicture::asset_keys));
        asset_keys.extend(assets_ahead(&scene, &request, &instants[0], &wanted_pictures[0]));
        asset_keys.extend(media::walls_ahead(&stand, &instants[0]));
        self.feed.wanted.send_if_modified(|old| std::mem::replace(old, asset_keys) != *old);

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
        // A point budget is shared among the planes, so all of them must be fetched before any is filtered.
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

    /// Makes the cels for some cues of one instant, each with its plane's index.
    async fn cels(
        &mut self,
        cues: &[&Cue],
        wanted_pictures: &[ShownPicture],
        frame: &mut Frame,
    ) -> Result<Vec<(usize, Arc<Cel>)>> {
        let (mut fetched, mut cels, asked, busy_before) = (Vec::new(), Vec::new(), Instant::now(), frame.host_time);
        for &cue in cues {
            let (state, feed) = (&mut self.planes[cue.plane], &mut self.feed);
            let mut job = PlaneJob { scene: &self.scene, cue, state, feed, frame, log: &self.setup.log };
            match media::produce(&mut job, wanted_pictures, &mut self.simulations).await? {
                Output::Nothing => {}
                Output::Lines(asset) => fetched.push((cue, asset)),
                Output::Unfiltered(cel) => cels.push((cue.plane, cel)),
            }
        }
        let mut started = Instant::now();
        frame.disk_wait += (started - asked).saturating_sub(frame.host_time - busy_before);
        let steps = steps(&frame.request, &fetched).await?;
        for (index, (cue, asset)) in fetched.into_iter().enumerate() {
            frame.whole_points += asset.point_count();
            self.check_points(frame.whole_points)?;
            let step = steps.as_ref().map(|steps| steps[index]).filter(|_| asset.point_count() > 0);
            let state = &mut self.planes[cue.plane];
            let asset = state.filtered(asset, step).await?;
            cels.push((cue.plane, state.inbetween(&self.scene, cue, asset).await?));
            frame.count_work(cue.plane, self.setup.log.note(Device::Host, "inbetween", cue.plane as u64, started));
            started = Instant::now();
        }
        for (plane, cel) in cels.iter_mut().filter(|_| frame.request.look == Look::Scope) {
            if let Some(beam) = self.scene.planes[*plane].style.beam {
                let codes = codes_from_light(self.scene.palette.at(frame.request.frame).light(beam));
                *cel = self.planes[*plane].recoloured(cel, codes);
            }
        }
        cels.sort_by_key(|(plane, _)| *plane);
        Ok(cels)
    }
}
