//! Reading a file, and using what was read, as far as is quick. It may be refused, and must not panic.

use std::path::Path;

use multiplane::Result;
use multiplane::unstable::disk::{Inputs, Reader};
use multiplane::unstable::formats::{ArtPart, file, gpl, ilda, image, lip_sync, model, sound};
use multiplane::unstable::host::{Overrides, Stand};

const MAX_PIXELS: u64 = 1 << 20;

fn scene(path: &Path) -> Result<()> {
    let scene = Inputs::new([path]).open(&Reader::new(|_| {}))?;
    let pages = vec![kurbo::Rect::new(0.0, 0.0, 100.0, 100.0); scene.planes.len()];
    let (last, stand) = (f64::from(scene.frames - 1), Stand::new(scene.into(), &pages));
    for frame in [0.0, 7.3, last] {
        let _ = (stand.scene.observer.at(frame), stand.scene.palette.at(frame));
        for (index, plane) in stand.scene.planes.iter().enumerate() {
            let _ =
                (stand.corners(index, frame, Overrides::OFF), stand.posed(index, frame), stand.bending(index, frame));
            assert!(plane.timing.moment(frame).key() < plane.keys.len());
        }
    }
    Ok(())
}

pub fn whole(path: &Path) -> Result<()> {
    match file::extension(path).as_str() {
        "toml" => scene(path),
        "gpl" => gpl::read(path).map(|swatches| assert!(!swatches.is_empty())),
        "ild" => {
            let index = ilda::Index::open(&path.into())?;
            (0..).zip(index.counts()).try_for_each(|(frame, count)| {
                index.frame(frame).map(|spots| assert_eq!(spots.len(), usize::from(count)))
            })
        }
        "wav" | "ogg" | "flac" | "mp3" => sound::Recording::open(&path.into()).map(|own| assert!(own.samples > 0)),
        "tsv" | "json" | "xml" | "dat" | "pgo" => lip_sync::read(path, 24.0).map(drop),
        "bvh" => {
            let model = model::read(path)?.model;
            assert!(model.pose(Some(0), 0.05).concat().iter().all(|point| point.is_finite()));
            let rigged = multiplane::unstable::animate::figure::Rigged::new(model, true);
            let _ = rigged.skeleton.place(rigged.posture(0, 0.05));
            Ok(())
        }
        _ => match image::header(path)?.size.map(u64::from) {
            [width, height] if width * height > MAX_PIXELS => Ok(()),
            _ => {
                let layers = 0..image::header(path)?.layers.len().min(8);
                let mut parts = layers.map(ArtPart::Stacked).chain([ArtPart::Whole]);
                parts.try_for_each(|part| image::Footage::open(path)?.part(&part)?.frame(0).map(drop))
            }
        },
    }
}
