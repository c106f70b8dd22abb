//! Commands on a figure's keys and clips.

use std::path::Path;

use toml_edit::{InlineTable, Value};

use super::document::tables::{as_name, field, frame_of, number, numbers};
use super::{Edit, Row, Studio, TablePath};
use crate::animate::figure::{Figure, Turning};
use crate::cel::error::Result;

/// A motion capture that is longer than this is more likely to be several strides than one.
const LONG_SECONDS: f64 = 3.0;

/// A point of a figure as it is written in a scene. For a drawing, y points down and a z of zero is left out.
pub fn spot(figure: &Figure, at: glam::DVec3) -> Value {
    let at = if figure.model.is_some() { at } else { at.with_y(-at.y) };
    numbers(&at.to_array()[..if figure.model.is_none() && at.z.abs() < 1e-9 { 2 } else { 3 }])
}

/// A bone's keyed angle at `frame`, as it is written in a scene.
pub fn angle(turning: &Turning, frame: f64) -> Value {
    match turning {
        Turning::Flat(track) => number(track.at(frame).unwrap_or_default()[0]),
        Turning::Free(_) => numbers(&super::flight::degrees(turning.at(frame))),
    }
}

impl Studio {
    /// The edit that sets one value in a table such as `angles`, on the pose at `frame`.
    pub(super) fn posing(&self, plane: usize, frame: f64, table: &'static str, name: &str, value: Value) -> Edit {
        let row = Row::Pose(plane);
        let key = self.document().key_at(row, frame).map(|key| row.key(key).table(table));
        match key.filter(|place| self.document().table(place).is_some()) {
            Some(place) => Edit::set(place, name, value),
            None => Edit::Key { row, frame, name: table, value: InlineTable::from_iter([(name, value)]).into() },
        }
    }

    /// The edit that keys the present pose or clip at the playhead, on the chosen row.
    pub(super) fn figure_key(&self, plane: usize) -> Option<Edit> {
        let (figure, frame, row) = (self.scene().planes[plane].figure.as_ref()?, self.frame(), self.row);
        if let Row::Play(_) = row {
            return Some(Edit::Key {
                row,
                frame,
                name: "clip",
                value: figure.score.playing(frame).name.as_str().into(),
            });
        }
        let name = |bone: usize| figure.skeleton.bones[bone].name.as_str();
        let angles =
            InlineTable::from_iter(figure.poses.angles.iter().map(|(bone, own)| (name(*bone), angle(own, frame))));
        let targets = figure
            .poses
            .reaches
            .iter()
            .filter_map(|own| Some((name(own.bone), spot(figure, own.target.at(frame)?.into()))));
        let position = spot(figure, figure.poses.position.at(frame).unwrap_or_default().into());
        let tables =
            [("angles", angles), ("reach", targets.collect())].into_iter().filter(|(_, table)| !table.is_empty());
        let fields = [("position", position)].into_iter().chain(tables.map(|(name, table)| (name, table.into())));
        Some(Edit::All(fields.map(|(name, value)| Edit::Key { row, frame, name, value }).collect()))
    }

    /// The edits that add a clip and play it from `frame`. Its name is `wanted`, with a number if that is taken.
    fn new_clip(&self, plane: usize, wanted: &str, frame: f64, fields: Vec<(&str, Value)>) -> Vec<Edit> {
        let (all, row) = (TablePath::plane(plane).table("clips"), Row::Play(plane));
        let mut names = [wanted.to_owned()].into_iter().chain((2_u32..).map(|number| format!("{wanted} {number}")));
        let name = names.find(|name| self.document().table(&all.clone().table(name)).is_none()).unwrap_or_default();
        let mut edits =
            Vec::from_iter(fields.into_iter().map(|(key, value)| Edit::set(all.clone().table(&name), key, value)));
        if frame > 0.0 && self.document().keys(row).is_empty() {
            let before =
                self.scene().planes[plane].figure.as_ref().map_or("rest", |figure| &figure.score.playing(0.0).name);
            edits.push(Edit::Key { row, frame: 0.0, name: "clip", value: before.into() });
        }
        edits.push(Edit::Key { row, frame, name: "clip", value: name.into() });
        edits
    }

    /// The edit that plays a file's motion on a plane's figure, from the playhead.
    pub(super) fn clip_from(&self, plane: usize, path: &Path) -> Result<Edit> {
        let (name, stem) = (self.document().name_of(path)?, path.file_stem().unwrap_or_default().to_string_lossy());
        let is_long =
            crate::formats::model::read(path)?.model.clips.first().is_some_and(|clip| clip.seconds > LONG_SECONDS);
        let cycle = (is_long && ["walk", "run"].iter().any(|gait| stem.to_lowercase().contains(gait)))
            .then(|| ("cycle", true.into()));
        Ok(Edit::All(self.new_clip(
            plane,
            &stem,
            self.frame(),
            [("file", name.into())].into_iter().chain(cycle).collect(),
        )))
    }

    pub(super) fn clip_poses(&mut self, plane: usize) {
        let (keys, owner) = (self.document().keys(Row::Pose(plane)), TablePath::plane(plane));
        let repeat = keys.last().and_then(|last| as_name(field(*last, "repeat")?));
        if keys.len() < 2 || keys.iter().any(|key| key.contains_key("mix")) || repeat.as_deref() == Some("ping-pong") {
            return self.say("A clip takes two or more poses, with no mix and no ping-pong");
        }
        let is_alone =
            self.scene().planes[plane].figure.iter().flat_map(|figure| &figure.score.clips).all(|clip| clip.is_still());
        let own = |key: &&dyn toml_edit::TableLike| {
            let fields = key.iter().filter(|(name, _)| *name != "repeat");
            InlineTable::from_iter(
                fields.filter_map(|(name, item)| Some((name, item.clone().into_value().ok()?.decorated(" ", "")))),
            )
        };
        let mut poses = toml_edit::Array::from_iter(keys.iter().map(own));
        poses.iter_mut().for_each(|pose| pose.decor_mut().set_prefix("\n  "));
        poses.set_trailing(",\n");
        let fields = vec![("loop", repeat.is_some().into()), ("pose", poses.into())];
        let mut edits = self.new_clip(plane, "poses", frame_of(keys[0]), fields);
        // If the figure already has a moving clip, the new one is only added, since playing it would stop the other.
        edits.retain(|edit| is_alone || matches!(edit, Edit::Set { .. }));
        edits.extend(is_alone.then(|| Edit::unset(owner, "pose")));
        if self.apply(&Edit::All(edits)) && !is_alone {
            self.say("The poses are copied to a clip. Name it on a key of the clips' row to play it");
        }
    }

    /// Deletes a clip, with the keys that play it and its weights in the poses' mixes.
    pub(super) fn delete_clip(&mut self, plane: usize, name: &str) {
        let (document, [plays, poses]) = (self.document(), [Row::Play(plane), Row::Pose(plane)]);
        let is_own = |&key: &usize| field(document.keys(plays)[key], "clip").and_then(as_name).as_deref() == Some(name);
        let keys = (0..document.keys(plays).len()).rev().filter(is_own).map(|key| Edit::DeleteKey { row: plays, key });
        let weights = (0..document.keys(poses).len()).map(|key| Edit::unset(poses.key(key).table("mix"), name));
        let edit =
            Edit::All(keys.chain(weights).chain([Edit::unset(TablePath::plane(plane).table("clips"), name)]).collect());
        self.apply(&edit);
    }
}
