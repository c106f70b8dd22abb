//! Where the disk controller gets drawings.

use std::sync::Arc;
use std::time::Duration;

use crate::drawing::Drawing;
use crate::error::{Error, Result};
use crate::scene::{Art, Reader};

/// A store of art. Reading must not block the runtime.
pub trait Disk: Clone + Send + Sync + 'static {
    fn read(&self, art: &Art) -> impl Future<Output = Result<Arc<Drawing>>> + Send;
}

/// The real disk.
#[derive(Clone)]
pub struct Files(pub Arc<Reader>);

impl Disk for Files {
    async fn read(&self, art: &Art) -> Result<Arc<Drawing>> {
        let (reader, art) = (self.0.clone(), art.clone());
        off_runtime(move || reader.drawing(&art)).await?
    }
}

/// A disk that takes this much longer over each read.
#[derive(Clone)]
pub struct Slowed<D>(pub D, pub Duration);

impl<D: Disk> Disk for Slowed<D> {
    async fn read(&self, art: &Art) -> Result<Arc<Drawing>> {
        if !self.1.is_zero() {
            tokio::time::sleep(self.1).await;
        }
        self.0.read(art).await
    }
}

/// Runs heavy work on a thread of its own.
pub(super) async fn off_runtime<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(|error| Error::Device(format!("a worker stopped: {error}")))
}
