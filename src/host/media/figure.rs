//! The host's part in bending a drawing with its bones.

use std::sync::Arc;

use super::{Host, sized};
use crate::animate::figure::SkinnedCel;
use crate::cel::drawing::Cel;
use crate::cel::error::Result;
use crate::disk::{Asset, AssetKey};
use crate::host::cue::Cue;
use crate::host::frame::Frame;

/// Finding the pulls on a point takes about as long as blending this many.
const BINDING_COST: usize = 200;
/// Likewise for bending it.
const BENDING_COST: usize = 4;

impl Host {
    /// The cel of `asset`, bent. Until its `weights` are ready, a plane keeps what it last showed.
    pub(super) async fn bend(
        &mut self,
        cue: &Cue,
        asset: Asset,
        weights: AssetKey,
        frame: &mut Frame,
    ) -> Result<Arc<Cel>> {
        let (plane, found) = (cue.plane, self.ask(weights, frame).await?);
        let (Some(Asset::Weights(weights)), Some(bones)) = (&found, frame.stand.bending(plane, cue.frame)) else {
            return Ok(self.hold(plane, found, frame));
        };
        let (rest, weights) = (self.draw(cue, asset).await?, weights.clone());
        let skin = match self.skins.get(&plane).filter(|skin| skin.serial == rest.serial()) {
            Some(skin) => skin.clone(),
            None => sized(BINDING_COST * rest.points.len(), move || Arc::new(SkinnedCel::new(&rest, &weights))).await?,
        };
        self.skins.insert(plane, skin.clone());
        self.placed_image[plane] =
            self.fill(plane, BENDING_COST * skin.point_count(), move |cel| skin.bend(&bones, cel)).await?;
        Ok(self.placed_image[plane].clone())
    }
}
