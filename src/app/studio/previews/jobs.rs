//! Things that panels ask for again on every pass, and that are made once, in the background.

use std::collections::HashMap;

use tokio::runtime::Handle;
use tokio::sync::oneshot::{self, error::TryRecvError};

use crate::app::studio::WindowWaker;

/// What has been out of sight is kept until there are more than this.
const MAX_KEPT: usize = 512;

struct JobSlot<T> {
    /// The last that was made. It stands in while the next is on its way.
    made: Option<T>,
    recipe: Option<u64>,
    coming: Option<oneshot::Receiver<Option<T>>>,
    is_wanted: bool,
}

pub struct BackgroundJobs<T>(HashMap<u64, JobSlot<T>>);

impl<T> Default for BackgroundJobs<T> {
    fn default() -> Self {
        Self(HashMap::new())
    }
}

impl<T: Clone + Send + 'static> BackgroundJobs<T> {
    /// What is in `slot`. It is made again when its `recipe` changes, once any earlier making is done.
    pub fn get<F>(
        &mut self,
        (runtime, waker): (&Handle, &WindowWaker),
        slot: u64,
        recipe: u64,
        make: impl FnOnce() -> F,
    ) -> Option<T>
    where
        F: Future<Output = Option<T>> + Send + 'static,
    {
        let slot = self.0.entry(slot).or_insert(JobSlot { made: None, recipe: None, coming: None, is_wanted: true });
        slot.is_wanted = true;
        match slot.coming.as_mut().map(oneshot::Receiver::try_recv) {
            Some(Err(TryRecvError::Empty)) => return slot.made.clone(),
            Some(made) => (slot.made, slot.coming) = (made.ok().flatten(), None),
            None => {}
        }
        if slot.recipe.replace(recipe) != Some(recipe) {
            let ((mut sender, receiver), making, waker) = (oneshot::channel(), make(), waker.clone());
            slot.coming = Some(receiver);
            runtime.spawn(async move {
                tokio::select! {
                    () = sender.closed() => {}
                    made = making => if sender.send(made).is_ok() { waker.ring() },
                }
            });
        }
        slot.made.clone()
    }

    /// Calls off whatever has not been asked for since this was last done.
    pub fn sweep(&mut self) {
        let is_crowded = self.0.len() > MAX_KEPT;
        self.0.retain(|_, slot| std::mem::take(&mut slot.is_wanted) || slot.coming.is_none() && !is_crowded);
    }

    pub fn is_busy(&self) -> bool {
        self.0.values().any(|slot| slot.coming.is_some())
    }
}
