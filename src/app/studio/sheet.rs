//! The exposure sheet's commands, which act on many keys at once: retiming them, and inserting and removing frames.

use std::collections::{HashMap, HashSet};

use toml_edit::TableLike;

use super::document::tables::{as_number, field, frame_of, number};
use super::{Edit, Row, Studio, TablePath};
use crate::cel::motion::Ease;

/// The keys that are chosen in the timeline, each by its row and the bits of its frame.
#[derive(Clone, Debug, Default)]
pub struct ChosenKeys(HashSet<(Row, u64)>);

impl ChosenKeys {
    pub fn contains(&self, row: Row, frame: f64) -> bool {
        self.0.contains(&(row, (frame + 0.0).to_bits()))
    }

    pub fn set(&mut self, row: Row, frame: f64, is_chosen: bool) {
        let key = (row, (frame + 0.0).to_bits());
        _ = if is_chosen { self.0.insert(key) } else { self.0.remove(&key) };
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn is_several(&self) -> bool {
        self.0.len() > 1
    }

    /// The first and the last of their frames.
    pub fn span(&self) -> Option<[f64; 2]> {
        self.0.iter().map(|(_, frame)| [f64::from_bits(*frame); 2]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
    }
}

/// A change of time that keeps keys in order: a scaling about one frame, and then a shift. Frames come out whole.
#[derive(Clone, Copy, PartialEq)]
pub struct Retiming {
    pub about: f64,
    pub ratio: f64,
    pub by: f64,
}

impl Retiming {
    pub fn shift(by: f64) -> Self {
        Self { about: 0.0, ratio: 1.0, by }
    }

    pub fn frame(&self, frame: f64) -> f64 {
        if self.ratio == 1.0 {
            frame + self.by
        } else {
            (self.about + (frame - self.about) * self.ratio + self.by).round()
        }
    }
}

impl Studio {
    /// Every row that can be changed.
    fn open_rows(&self) -> Vec<Row> {
        let planes = self.scene().planes.iter().enumerate().filter(|(_, own)| !own.in_studio.is_locked);
        let of_planes = planes
            .flat_map(|(plane, _)| [Row::Art, Row::Move, Row::Camera, Row::Pose, Row::Play].map(|row| row(plane)));
        [Row::Observer, Row::Palette].into_iter().chain(of_planes).collect()
    }

    fn frames_of(&self, row: Row) -> Vec<f64> {
        self.document().keys(row).into_iter().map(frame_of).collect()
    }

    /// Chooses every key of the chosen row or, if those are chosen already, of the whole film.
    pub(super) fn choose_all_keys(&mut self) {
        let has_row = self.frames_of(self.row).iter().all(|&frame| self.chosen_keys.contains(self.row, frame));
        for row in if has_row { self.open_rows() } else { vec![self.row] } {
            self.frames_of(row).into_iter().for_each(|frame| self.chosen_keys.set(row, frame, true));
        }
    }

    /// Moves, copies or, with no `retiming`, deletes some keys. Wherever they end up, they become the chosen ones.
    pub(super) fn retime(&mut self, keys: &ChosenKeys, retiming: Option<Retiming>, is_copy: bool) -> bool {
        let (mut edits, mut landed) = (Vec::new(), ChosenKeys::default());
        let rows = HashSet::<Row>::from_iter(keys.0.iter().map(|(row, _)| *row));
        for (row, frames) in Vec::from_iter(rows.into_iter().map(|row| (row, self.frames_of(row)))) {
            let own = frames.iter().enumerate().filter(|(_, frame)| keys.contains(row, **frame));
            let moves = Vec::from_iter(own.map(|(key, &frame)| (key, retiming.map(|retiming| retiming.frame(frame)))));
            let staying = frames.iter().filter(|&&frame| is_copy || !keys.contains(row, frame));
            let mut taken = HashMap::<_, _>::from_iter(staying.map(|frame| (frame.to_bits(), None)));
            for (key, to) in moves.iter().filter_map(|&(key, to)| Some((key, to? + 0.0))) {
                let other = taken.insert(to.to_bits(), Some(frames[key]));
                if matches!(row, Row::Art(_)) && other.is_some_and(|other| other != Some(frames[key])) {
                    self.say(format!("There is a key at frame {to} already"));
                    return false;
                }
                landed.set(row, to, true);
            }
            if matches!(row, Row::Art(_)) && retiming.is_none() && moves.len() == frames.len() && !frames.is_empty() {
                self.say("A plane needs one key. Delete the plane instead");
                return false;
            }
            edits.extend((!moves.is_empty()).then_some(Edit::Retime { row, keys: moves, is_copy }));
        }
        let is_done = self.apply(&Edit::All(edits));
        if is_done {
            self.chosen_keys = landed;
        }
        is_done
    }

    /// Multiplies the time between the chosen keys by `ratio`, keeping the first where it is.
    pub(super) fn stretch_keys(&mut self, ratio: f64) {
        let keys = self.chosen_keys.clone();
        keys.span().map(|[about, _]| self.retime(&keys, Some(Retiming { about, ratio, by: 0.0 }), false));
    }

    /// The edit that takes out `removed` frames from `first` on, and puts `added` in their place, in all that is not locked.
    /// Of the keys in the frames that are taken out, only the last is kept, and only if its drawing goes on after them.
    fn spliced(&self, first: f64, removed: f64, added: f64) -> Edit {
        let moved = |frame: f64| if frame < first { frame } else { (frame - removed).max(first) + added };
        let mut edits = Vec::new();
        for row in self.open_rows() {
            let frames = self.frames_of(row);
            let last = frames.iter().copied().rfind(|&frame| frame <= first + removed).unwrap_or(first);
            let later = frames.iter().enumerate().filter(|(_, frame)| **frame >= first);
            let keys = Vec::from_iter(later.map(|(key, &frame)| (key, (frame >= last).then(|| moved(frame)))));
            edits.extend((!keys.is_empty()).then_some(Edit::Retime { row, keys, is_copy: false }));
        }
        let planes =
            self.open_rows().into_iter().filter_map(|row| if let Row::Art(plane) = row { Some(plane) } else { None });
        // The film's length and a plane's last frame each stand for the moment at which a frame ends.
        let settings = planes.flat_map(|plane| [("in", 0.0), ("out", 1.0)].map(|own| (TablePath::plane(plane), own)));
        for (place, (name, end)) in settings.chain([(TablePath::FILM, ("frames", 0.0))]) {
            let frame = self.document().field(&place, name).and_then(as_number);
            edits.extend(frame.map(|frame| Edit::set(place, name, number(moved(frame + end) - end))));
        }
        Edit::All(edits)
    }

    /// Inserts a frame after the playhead, or removes the one at it. If a loop is marked, it inserts or removes that many.
    pub(super) fn splice_frames(&mut self, is_removal: bool) {
        let [first, last] = self.range.unwrap_or([self.frame().floor(); 2]);
        let count = last - first + 1.0;
        let edit = if is_removal { self.spliced(first, count, 0.0) } else { self.spliced(last + 1.0, 0.0, count) };
        if self.apply(&edit) {
            self.chosen_keys.clear();
            self.range.take_if(|_| is_removal);
            let frames = if count == 1.0 { "A frame was".into() } else { format!("{count} frames were") };
            self.say(if is_removal {
                format!("{frames} removed at {first}")
            } else {
                format!("{frames} inserted after {last}")
            });
        }
    }

    /// The edit that holds each pose of a row for `step` frames, from its key at or before `first` up to `last`. Drawings
    /// that are held have no poses between them, so they are spaced that far apart instead.
    fn stepped(&self, row: Row, [first, last]: [f64; 2], step: f64) -> Edit {
        const TIMING: [&str; 4] = ["frame", "ease", "step", "repeat"];
        let is_timed = |key: &dyn TableLike| {
            !matches!(row, Row::Art(_)) || key.contains_key("art") && !key.contains_key("between")
        };
        let all = self.document().keys(row);
        let keys = Vec::from_iter(all.iter().copied().enumerate().filter(|(_, key)| is_timed(*key)));
        let start = keys.partition_point(|(_, key)| frame_of(*key) <= first).saturating_sub(1);
        let end = keys.partition_point(|(_, key)| frame_of(*key) < last).max(start + 1).min(keys.len());
        let timing = if let Row::Art(plane) = row { Some(&self.scene().planes[plane].timing) } else { None };
        let holds =
            |key: usize| timing.is_some_and(|own| own.ease(own.moment(frame_of(keys[key].1)).key()) == Ease::Hold);
        if start < end && (start..end).all(holds) {
            let spaced = |key: usize| frame_of(keys[start].1) + step * (key - start) as f64;
            let last = end.min(keys.len() - 1);
            let later = (keys[last].0 + 1..all.len())
                .map(|key| (key, Some(frame_of(all[key]) + spaced(last) - frame_of(keys[last].1))));
            return Edit::Retime {
                row,
                keys: (start..=last).map(|key| (keys[key].0, Some(spaced(key)))).chain(later).collect(),
                is_copy: false,
            };
        }
        // Ones are written as no step at all, so that motion stays unbroken if the film is rendered at a higher rate.
        let new = number(if step == 1.0 { 0.0 } else { step });
        let mut edits =
            Vec::from_iter(keys[start..end].iter().map(|(key, _)| Edit::set(row.key(*key), "step", new.clone())));
        // A step lasts until another is set, so the next key of each field is given back the one that it had.
        let tracks = |key: &dyn TableLike| {
            Vec::from_iter(key.iter().map(|(name, _)| name.to_owned()).filter(|name| !TIMING.contains(&&**name)))
        };
        for name in HashSet::<String>::from_iter(keys[start..end].iter().flat_map(|(_, key)| tracks(*key))) {
            let Some(next) = (end..keys.len()).find(|&key| keys[key].1.contains_key(&name)) else { continue };
            let old = keys[..=next]
                .iter()
                .rev()
                .filter(|(_, key)| key.contains_key(&name))
                .find_map(|(_, key)| field(*key, "step"));
            let is_own_track = !matches!(row, Row::Art(_)) || name == "art";
            edits.extend(
                is_own_track
                    .then(|| Edit::set(row.key(keys[next].0), "step", number(old.and_then(as_number).unwrap_or(0.0)))),
            );
        }
        Edit::All(edits)
    }

    /// Puts a range on ones, twos or threes: that of the chosen keys, or the loop, or else the way from the key before.
    pub(super) fn put_on(&mut self, step: u8) {
        let several = Some(&self.chosen_keys).filter(|keys| keys.is_several());
        let range = several.and_then(ChosenKeys::span).or(self.range).unwrap_or([self.frame(); 2]);
        let rows: HashSet<_> = several.map_or([self.row].into(), |keys| keys.0.iter().map(|(row, _)| *row).collect());
        let edits = rows
            .into_iter()
            .filter(|row| !matches!(row, Row::Play(_)))
            .map(|row| self.stepped(row, range, step.into()));
        if self.apply(&Edit::All(edits.collect())) {
            self.say(format!("The motion is on {}", ["ones", "twos", "threes"][usize::from(step - 1)]));
        }
    }
}
