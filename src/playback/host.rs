//! The host: inbetweens one plane at a time and sends it on at once.

use std::sync::Arc;
use std::time::Instant;

use tokio::sync::{mpsc, watch};

use super::disk::off_runtime;
use super::filter::{Showing, steps_for};
use super::orders::{Level, Order, Stock};
use super::shelf::SharedShelf;
use super::{Device, Filter, Frame, Patience, Request, Setup};
use crate::drawing::{Cel, Step};
use crate::error::{Error, Result};
use crate::motion::Moment;
use crate::scene::{Projection, Scene, Stand};

/// Keys this near are made ready, as well as the next one however far off it is.
const LOOK_AHEAD_SECONDS: f64 = 0.5;
const MOST_KEYS_AHEAD: usize = 12;
/// A blend this small is over sooner than another thread could be woken for it.
const INLINE_POINTS: usize = 100_000;
/// A page is never flattened for more pixels than this: 32-bit points could not use them.
const LARGEST_PAGE_PX: f64 = 1e6;

/// What goes to the display: a frame's cels, and then its end.
pub enum Parcel {
    Cel(usize, Arc<Cel>),
    /// All of the frame but its cels.
    End(Box<Result<Frame>>),
}

pub struct Host {
    pub scene: Arc<Scene>,
    pub shelf: SharedShelf,
    pub orders: watch::Sender<Vec<Order>>,
    pub stocked: watch::Receiver<()>,
    /// Each parcel goes with its request's generation.
    pub parcels: mpsc::Sender<(u64, Parcel)>,
    pub setup: Setup,
    pub stand: Option<Arc<Stand>>,
    /// For each plane, the cels that it has blended into. One comes free when the display drops it.
    pub cels: Vec<Vec<Arc<Cel>>>,
    /// For each plane, what was last filtered, at what step, and the result.
    pub thinned: Vec<Option<(Stock, Step, Stock)>>,
}

/// What a plane shows in one frame.
struct Cue {
    plane: usize,
    moment: Moment,
    level: Level,
    projection: Projection,
    /// Pixels to a unit.
    magnification: f64,
}

fn stopped() -> Error {
    Error::Device("playback has stopped".into())
}

/// Does work on so many points here, or on a thread of its own if they are many.
async fn sized<T: Send + 'static>(points: usize, work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    if points <= INLINE_POINTS { Ok(work()) } else { off_runtime(work).await }
}

/// The step that each plane is filtered to, if any is.
async fn steps(request: &Request, planes: &[(&Cue, Stock)]) -> Result<Option<Vec<Step>>> {
    let (filter, viewport) = (request.filter, request.viewport);
    let planes: Vec<_> = planes.iter().map(|(cue, stock)| (stock.clone(), cue.projection, cue.magnification)).collect();
    let showing = move |(stock, projection, magnification): (Stock, Projection, f64)| {
        let is_in_sight = stock.ranks().is_some_and(|ranks| projection.may_show(ranks.bounds, &viewport));
        Showing { stock, magnification, is_in_sight }
    };
    Ok(match filter {
        Filter::Within(px) => {
            Some(planes.iter().map(|(stock, _, magnification)| stock.step_within(px / magnification)).collect())
        }
        Filter::Points(points) => {
            let whole = planes.iter().map(|(stock, ..)| stock.point_count()).sum();
            sized(whole, move || steps_for(points, &planes.into_iter().map(showing).collect::<Vec<_>>())).await?
        }
        Filter::None => None,
    })
}

impl Host {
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
                    let _ = self.parcels.send((own, Parcel::End(ending.into()))).await;
                } => {}
            }
            wake();
        }
    }

    async fn wait_for(&mut self, order: Order) -> Result<Stock> {
        loop {
            if let Some(stock) = self.shelf.lock().get(order) {
                return Ok(stock);
            }
            self.stocked.changed().await.map_err(|_| stopped())?;
        }
    }

    /// The planes cannot be sized until their first keys are read, wherever the film starts.
    async fn stand(&mut self) -> Result<Arc<Stand>> {
        if let Some(stand) = &self.stand {
            return Ok(stand.clone());
        }
        let firsts: Vec<_> = self.scene.planes.iter().map(|plane| Order::Drawing(plane.keys[0])).collect();
        self.orders.send_replace(firsts.clone());
        let mut pages = Vec::new();
        for order in firsts {
            match self.wait_for(order).await? {
                Stock::Drawing(drawing) => pages.push(drawing.page),
                Stock::Failed(error) => return Err(error),
                _ => return Err(stopped()),
            }
        }
        Ok(self.stand.insert(Arc::new(Stand::new(self.scene.clone(), &pages))).clone())
    }

    async fn serve(&mut self, generation: u64, request: Request) -> Result<Frame> {
        let stand = self.stand().await?;
        let started = Instant::now();

        let cue = |plane: usize| {
            let page = stand.page(plane);
            let projection = stand.projection(plane, request.frame, &request.hands, &request.viewport);
            let magnification = projection.magnification(page, &request.viewport);
            let page_px = (magnification * page.size().max_side()).clamp(16.0, LARGEST_PAGE_PX);
            let level = (page_px / page.size().max_side()).log2().ceil() as Level;
            Cue {
                plane,
                moment: self.scene.planes[plane].timing.moment(request.frame),
                level,
                projection,
                magnification,
            }
        };
        let cues: Vec<_> = (0..self.scene.planes.len()).map(cue).collect();
        let is_shown = |scene: &Scene, cue: &&Cue| scene.planes[cue.plane].shown.contains(&(request.frame + 1e-7));
        let shown: Vec<_> = cues.iter().filter(|cue| is_shown(&self.scene, cue)).collect();
        let mut orders: Vec<_> = shown.iter().map(|cue| self.order(cue.plane, cue.moment, cue.level)).collect();
        orders.extend(self.orders_ahead(&cues, request.frame));
        self.orders.send_if_modified(|old| std::mem::replace(old, orders) != *old);

        if !self.setup.host_delay.is_zero() {
            tokio::time::sleep(self.setup.host_delay).await;
        }
        let (log, filter) = (self.setup.log.clone(), request.filter);
        let host_time = log.note(Device::Host, "cue", request.tick, started);
        let mut frame = Frame {
            request,
            stand,
            cels: Vec::new(),
            held: 0,
            rough: false,
            fault: None,
            whole_points: 0,
            host_time,
            disk_wait: Default::default(),
        };
        // A budget is shared among the planes, so it needs them all first.
        let together = if let Filter::Points(_) = filter { shown.len().max(1) } else { 1 };
        for cues in shown.chunks(together) {
            let (mut fetched, asked) = (Vec::new(), Instant::now());
            for &cue in cues {
                fetched.extend(self.fetch(cue, &mut frame).await?.map(|stock| (cue, stock)));
            }
            let mut started = Instant::now();
            frame.disk_wait += started - asked;
            let steps = steps(&frame.request, &fetched).await?;
            for (index, (cue, stock)) in fetched.into_iter().enumerate() {
                frame.whole_points += stock.point_count();
                let stock = self.thin(cue.plane, stock, steps.as_ref().map(|steps| steps[index])).await?;
                let cel = self.draw(cue, stock).await?;
                frame.host_time += log.note(Device::Host, "inbetween", cue.plane as u64, started);
                self.parcels.send((generation, Parcel::Cel(cue.plane, cel))).await.map_err(|_| stopped())?;
                started = Instant::now();
            }
        }
        Ok(frame)
    }

    /// What to draw a plane from, after as much waiting as the request allows.
    async fn fetch(&mut self, cue: &Cue, frame: &mut Frame) -> Result<Option<Stock>> {
        let order = self.order(cue.plane, cue.moment, cue.level);
        match frame.request.patience {
            Patience::None => {}
            Patience::OwnPair => drop(self.wait_for(order.alone()).await?),
            Patience::Full => drop(self.wait_for(order).await?),
        }
        match self.nearest_to(order, cue.level, &mut frame.rough) {
            Some(Stock::Failed(error)) => frame.fault = Some(error),
            None => {}
            stock => return Ok(stock),
        }
        frame.held += 1;
        Ok(self.nearest_key(cue, frame.request.frame).map(Stock::Cel))
    }

    /// It is done again only when the stock or the step changes.
    async fn thin(&mut self, plane: usize, stock: Stock, step: Option<Step>) -> Result<Stock> {
        let (last, Some(step)) = (self.thinned[plane].take(), step) else { return Ok(stock) };
        let thinned = match last {
            Some((source, at, thinned)) if source.is(&stock) && at == step => thinned,
            _ => {
                let whole = stock.clone();
                sized(stock.point_count(), move || whole.thinned(step)).await?
            }
        };
        self.thinned[plane] = Some((stock, step, thinned.clone()));
        Ok(thinned)
    }

    async fn draw(&mut self, cue: &Cue, stock: Stock) -> Result<Arc<Cel>> {
        match (stock, cue.moment) {
            (Stock::Cel(cel), _) => Ok(cel),
            (Stock::Tween(tween), Moment::After(key, t)) => {
                let progress = self.scene.planes[cue.plane].timing.ease(key).progress(t) as f32;
                self.blend(cue.plane, tween.point_count(), move |cel| tween.blend(progress, cel)).await
            }
            (Stock::Flow(flow), Moment::After(_, t)) => {
                self.blend(cue.plane, flow.point_count(), move |cel| flow.blend(t, cel)).await
            }
            _ => Err(stopped()),
        }
    }

    fn order(&self, plane: usize, moment: Moment, level: Level) -> Order {
        match moment {
            Moment::After(key, _) => Order::interval(&self.scene, plane, key, level),
            Moment::At(key) => Order::Cel { plane, art: self.scene.planes[plane].keys[key], level },
        }
    }

    /// What the coming frames need, soonest first, round the film's end to its start.
    fn orders_ahead(&self, cues: &[Cue], frame: f64) -> Vec<Order> {
        let (reach, length) = (LOOK_AHEAD_SECONDS * self.scene.fps, f64::from(self.scene.frames));
        let mut ahead = Vec::new();
        for &Cue { plane, level, .. } in cues {
            let (timing, shown) = (&self.scene.planes[plane].timing, &self.scene.planes[plane].shown);
            for (from, wait) in [(frame, 0.0), (0.0, length - frame)] {
                // A plane's first pair is loaded while its last one plays.
                let on_last_pair = timing.moment(frame).key() + 2 >= timing.key_count();
                if (wait > reach && !on_last_pair) || from >= shown.end {
                    continue;
                }
                let start = from.max(shown.start);
                for (in_frames, moment) in timing.moments_ahead(start, reach).take(2 * MOST_KEYS_AHEAD) {
                    ahead.push((wait + start - from + in_frames, self.order(plane, moment, level)));
                }
            }
        }
        ahead.sort_by(|a, b| a.0.total_cmp(&b.0));
        ahead.into_iter().map(|(_, order)| order).collect()
    }

    /// The stock for `order`, or failing that the same at the nearest level or alone, which is `rough`.
    fn nearest_to(&self, order: Order, level: Level, rough: &mut bool) -> Option<Stock> {
        let mut shelf = self.shelf.lock();
        shelf.get(order).or_else(|| {
            *rough = true;
            let levels = (0..16).flat_map(|apart| [level + apart, level - apart]);
            [order, order.alone()]
                .into_iter()
                .find_map(|order| levels.clone().find_map(|level| shelf.get(order.at_level(level))))
        })
    }

    /// The loaded key of the cue's plane that is nearest in time.
    fn nearest_key(&self, cue: &Cue, frame: f64) -> Option<Arc<Cel>> {
        let plane = &self.scene.planes[cue.plane];
        let mut shelf = self.shelf.lock();
        let loaded = shelf.orders().filter_map(|order| match order {
            Order::Cel { plane, art, .. } if plane == cue.plane => Some((art, order)),
            _ => None,
        });
        let loaded: std::collections::HashMap<_, _> = loaded.collect();
        let keys = plane
            .keys
            .iter()
            .enumerate()
            .filter_map(|(key, art)| Some(((plane.timing.frame(key) - frame).abs(), *loaded.get(art)?)));
        let cels = keys.filter_map(|(apart, order)| match shelf.get(order)? {
            Stock::Cel(cel) => Some((apart, cel)),
            _ => None,
        });
        cels.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, cel)| cel)
    }

    async fn blend(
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
