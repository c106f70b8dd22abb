//! The [`Disk`] trait, through which the disk controller reads art, with a real disk and a slowed one.

use std::sync::Arc;
use std::time::Duration;

use super::reader::Reader;
use crate::animate::solid::PreparedModel;
use crate::cel::drawing::Drawing;
use crate::cel::error::{Error, Report, Result};
use crate::cel::painting::Raster;
use crate::scene::Art;

/// A store of art. Reading must not block the runtime.
pub trait Disk: Clone + Send + Sync + 'static {
    fn read(&self, art: &Art) -> impl Future<Output = Result<Arc<Drawing>>> + Send;

    /// Decodes one picture of a painting or of footage.
    fn decode(&self, art: &Art, picture: usize) -> impl Future<Output = Result<Raster>> + Send;

    /// Reads and prepares a model.
    fn build(&self, art: &Art) -> impl Future<Output = Result<Arc<PreparedModel>>> + Send;

    /// Passes on to the user a warning about what was read.
    fn warn(&self, warning: Report);
}

/// A disk that reads real files with a [`Reader`], off the runtime's threads.
#[derive(Clone)]
pub struct RealDisk(pub Arc<Reader>);

impl Disk for RealDisk {
    async fn read(&self, art: &Art) -> Result<Arc<Drawing>> {
        let (reader, art) = (self.0.clone(), art.clone());
        off_runtime(move || reader.drawing(&art)).await?
    }

    async fn decode(&self, art: &Art, picture: usize) -> Result<Raster> {
        let (reader, art) = (self.0.clone(), art.clone());
        off_runtime(move || reader.raster(&art, picture)).await?
    }

    async fn build(&self, art: &Art) -> Result<Arc<PreparedModel>> {
        let (reader, art) = (self.0.clone(), art.clone());
        off_runtime(move || reader.model(&art)).await?
    }

    fn warn(&self, warning: Report) {
        self.0.warn(warning);
    }
}

/// A disk that adds a delay to each read of another, to simulate a slow one.
#[derive(Clone)]
pub struct SlowDisk<D>(pub D, pub Duration);

impl<D> SlowDisk<D> {
    async fn seek(&self) {
        if !self.1.is_zero() {
            tokio::time::sleep(self.1).await;
        }
    }
}

impl<D: Disk> Disk for SlowDisk<D> {
    async fn read(&self, art: &Art) -> Result<Arc<Drawing>> {
        self.seek().await;
        self.0.read(art).await
    }

    async fn decode(&self, art: &Art, picture: usize) -> Result<Raster> {
        self.seek().await;
        self.0.decode(art, picture).await
    }

    async fn build(&self, art: &Art) -> Result<Arc<PreparedModel>> {
        self.seek().await;
        self.0.build(art).await
    }

    fn warn(&self, warning: Report) {
        self.0.warn(warning);
    }
}

/// Runs blocking work on a separate thread, so that it does not stall the async runtime.
pub async fn off_runtime<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(|error| Error::Device(format!("a worker stopped: {error}")))
}
