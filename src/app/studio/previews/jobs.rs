//! A cache of results that the panels ask for on every redraw, and that are each made once, in the background.

use std::collections::HashMap;

use tokio::runtime::Handle;
use tokio::sync::oneshot::{self, error::TryRecvError};

use crate::app::studio::WindowWaker;

/// Results that are no longer asked for are kept until there are more slots than this.
const MAX_KEPT: usize = 512;

struct JobSlot<T> {
    /// The latest result. It is still shown while the next one is being made.
    made: Option<T>,
    input_hash: Option<u64>,
    coming: Option<oneshot::Receiver<Option<T>>>,
    is_wanted: bool,
}

/// Results that are made in the background, each in a slot that is identified by a hash.
pub struct BackgroundJobs<T>(HashMap<u64, JobSlot<T>>);

impl<T> Default for BackgroundJobs<T> {
    fn default() -> Self {
        Self(HashMap::new())
    }
}

impl<T: Clone + Send + 'static> BackgroundJobs<T> {
    /// The latest result in `slot`. `input_hash` is a hash of its inputs. When that changes, `make` starts a new job, as
    /// soon as any earlier job for the slot has finished.
    pub fn get<F>(
        &mut self,
        (runtime, waker): (&Handle, &WindowWaker),
        slot: u64,
        input_hash: u64,
        make: impl FnOnce() -> F,
    ) -> Option<T>
    where
        F: Future<Output = Option<T>> + Send + 'static,
    {
        let slot =
            self.0.entry(slot).or_insert(JobSlot { made: None, input_hash: None, coming: None, is_wanted: true });
        slot.is_wanted = true;
        match slot.coming.as_mut().map(oneshot::Receiver::try_recv) {
            Some(Err(TryRecvError::Empty)) => return slot.made.clone(),
            Some(made) => (slot.made, slot.coming) = (made.ok().flatten(), None),
            None => {}
        }
        if slot.input_hash.replace(input_hash) != Some(input_hash) {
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

    /// Cancels the jobs that have not been asked for since the last sweep, and drops such results if there are many.
    pub fn sweep(&mut self) {
        let is_crowded = self.0.len() > MAX_KEPT;
        self.0.retain(|_, slot| std::mem::take(&mut slot.is_wanted) || slot.coming.is_none() && !is_crowded);
    }

    pub fn is_busy(&self) -> bool {
        self.0.values().any(|slot| slot.coming.is_some())
    }
}
