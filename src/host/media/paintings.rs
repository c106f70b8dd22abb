//! Paintings and footage: their pixels for the colour look, and their likenesses in lines for the scope.

use std::sync::Arc;

use super::PlaneJob;
use super::state::MediumState;
use crate::cel::drawing::Cel;
use crate::cel::error::Result;
use crate::disk::Asset;
use crate::host::pictures::ShownPicture;

/// Gathers a plane's pictures into a cel. A plane whose pictures are not ready keeps what it last showed.
pub async fn cel(job: &mut PlaneJob<'_>, pictures: &[ShownPicture]) -> Result<Arc<Cel>> {
    let (mut paintings, mut likenesses, plane) = (Vec::new(), Vec::new(), job.cue.plane);
    for picture in pictures.iter().filter(|picture| picture.plane == plane) {
        for asset_key in picture.asset_keys() {
            let asset = job.ask(asset_key).await?.or_else(|| {
                // The same painting at the nearest size will do meanwhile.
                let shrinks = (1..32).flat_map(|apart| [picture.shrink.wrapping_sub(apart), picture.shrink + apart]);
                let mut shrinks = shrinks.filter(|_| asset_key == picture.asset_key());
                shrinks.find_map(|shrink| job.feed.assets.get(ShownPicture { shrink, ..*picture }.asset_key()))
            });
            match asset {
                Some(Asset::Painting(painting)) => paintings.push(picture.place(job.scene, painting)),
                Some(Asset::Cel(lines)) => {
                    let tiles = picture.tiles(job.scene, &job.cue.projection, &job.frame.request.viewport);
                    likenesses.push((lines, picture.share, tiles));
                }
                other => return Ok(job.hold(other)),
            }
        }
    }
    let painted = paintings.iter().map(|image| (image.painting.serial(), image.share, Vec::new()));
    let lined = likenesses.iter().map(|(lines, share, tiles)| (lines.serial(), *share, tiles.clone()));
    let inputs = Vec::from_iter(painted.chain(lined));
    if !matches!(&job.state.medium, MediumState::Pictures(last) if *last == inputs) {
        let mut cel = Cel::default();
        cel.paintings = paintings;
        for (lines, share, tiles) in likenesses {
            tiles.into_iter().for_each(|offset| cel.add(&lines, offset, share));
        }
        (job.state.last, job.state.medium) = (cel.into(), MediumState::Pictures(inputs));
    }
    Ok(job.state.last.clone())
}
