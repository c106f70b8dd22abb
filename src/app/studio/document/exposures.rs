//! Changes to many keys at once: retiming them, and choosing which of a plane's drawings they show.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use toml_edit::{DocumentMut, Item, Table, TableLike};

use super::tables::{field, frame_of, number, rearrange, set, uncommented};
use super::{Row, TablePath, keys};

/// The file and the layer that a key or a spare shows, as text that is the same for the same drawing.
pub fn drawing_of(key: &dyn TableLike) -> Option<String> {
    let layer = field(key, "layer").map(|layer| layer.clone().decorated("", "").to_string());
    Some(format!("{:?} {layer:?}", field(key, "art")?.as_str()?))
}

fn drawing_in(item: &Item) -> Option<String> {
    drawing_of(item.as_table_like()?)
}

/// Moves a key to `frame`, with any marks that it has.
fn move_to(key: &mut dyn TableLike, frame: f64) {
    let by = frame - frame_of(key);
    set(key, "frame", Some(number(frame)));
    if key.contains_key("marks") {
        let shift = |mark: &mut dyn TableLike| {
            let frame = frame_of(mark) + by;
            move_to(mark, frame)
        };
        rearrange(key, "marks", |marks| marks.iter_mut().filter_map(Item::as_table_like_mut).for_each(shift));
    }
}

pub fn retime(tables: &mut DocumentMut, row: Row, moves: &[(usize, Option<f64>)], is_copy: bool) -> Option<()> {
    keys::change(tables, row, |keys| {
        for (key, frame) in moves.iter().filter_map(|&(key, frame)| Some((key, frame?))) {
            if is_copy {
                keys.push(uncommented(keys.get(key)?));
            }
            move_to(if is_copy { keys.last_mut() } else { keys.get_mut(key) }?.as_table_like_mut()?, frame);
        }
        let deleted =
            HashSet::<usize>::from_iter(moves.iter().filter(|(_, frame)| frame.is_none()).map(|(key, _)| *key));
        let mut index = 0..;
        keys.retain(|_| index.next().is_none_or(|index| !deleted.contains(&index)));
        Some(())
    })
}

pub fn expose(tables: &mut DocumentMut, plane: usize, frames: &RangeInclusive<f64>, new: &[Table]) -> Option<()> {
    let (mut replaced, mut shown) = (Vec::new(), HashSet::new());
    keys::change(tables, Row::Art(plane), |keys| {
        replaced
            .extend(keys.extract_if(.., |key| key.as_table_like().is_some_and(|key| frames.contains(&frame_of(key)))));
        keys.extend(new.iter().cloned().map(Item::from));
        shown.extend(keys.iter().filter_map(drawing_in));
        Some(())
    })?;
    let spare = |key: &Item| {
        let fields = ["art", "layer", "seeds"]
            .map(|name| Some((name, key.get(name)?.clone().into_value().ok()?.decorated(" ", ""))));
        Item::from(Table::from_iter(fields.into_iter().flatten()))
    };
    rearrange(TablePath::plane(plane).make(tables)?, "spare", |spares| {
        spares.extend(replaced.iter().map(spare));
        spares.retain(|spare| drawing_in(spare).is_some_and(|drawing| shown.insert(drawing)));
    });
    Some(())
}
