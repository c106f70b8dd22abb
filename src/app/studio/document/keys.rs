//! Keeps a row of keys sorted and valid as keys are added, removed and moved.

use toml_edit::{DocumentMut, Item, Table, TableLike};

use super::tables::{field, frame_of, number, rearrange, set};
use super::{Row, drawing_of};

pub fn is_on(key: &dyn TableLike, frame: f64) -> bool {
    (frame_of(key) - frame).abs() < 1e-6
}

/// The key on `frame`, which is made if there is none. If there are several, one with the field `name` is preferred.
pub fn on<'a>(keys: &'a mut Vec<Item>, frame: f64, name: &str) -> Option<&'a mut dyn TableLike> {
    let there = |(index, key): (usize, &Item)| {
        key.as_table_like().filter(|key| is_on(*key, frame)).map(|key| (!key.contains_key(name), index))
    };
    let index = keys.iter().enumerate().filter_map(there).min().map_or(keys.len(), |(_, index)| index);
    if index == keys.len() {
        keys.push(Table::from_iter([("frame", number(frame))]).into());
    }
    keys[index].as_table_like_mut()
}

/// The fields that hold only for one pair of drawings. Hints and arcs are on its first key, and `between` on a breakdown.
const OF_A_PAIR: [&str; 3] = ["hints", "arcs", "between"];

/// The index of each key that has such a field, with the full keys' drawings that it leads from and to.
fn paired(keys: &[Item]) -> Vec<(usize, [Option<String>; 2])> {
    let full = |key: &Item| drawing_of(key.as_table_like().filter(|key| !key.contains_key("between"))?);
    let with_any = keys.iter().enumerate().filter(|(_, key)| OF_A_PAIR.iter().any(|name| key.get(name).is_some()));
    let pair = |index: usize| [keys[..=index].iter().rev().find_map(full), keys[index + 1..].iter().find_map(full)];
    with_any.map(|(index, _)| (index, pair(index))).collect()
}

fn sort(keys: &mut [Item]) {
    keys.sort_by(|a, b| a.as_table_like().map_or(0.0, frame_of).total_cmp(&b.as_table_like().map_or(0.0, frame_of)));
}

/// Makes the key on `frame` a breakdown, and lets `fill` give it its art. The keys round it remain a pair.
pub fn add_breakdown(
    tables: &mut DocumentMut,
    plane: usize,
    frame: f64,
    between: f64,
    fill: impl FnOnce(&mut dyn TableLike),
) -> Option<()> {
    let (owner, name) = Row::Art(plane).list();
    rearrange(owner.make(tables)?, name, |keys| {
        if let Some(key) = on(keys, frame, "art") {
            fill(key);
            set(key, "between", Some(number(between)));
        }
        sort(keys);
    });
    Some(())
}

/// Applies `change` to a row's keys, and sorts them. Fields that belong on the first or the last key stay at that end,
/// and those of a pair are removed when its two drawings are no longer neighbours.
pub fn change(tables: &mut DocumentMut, row: Row, change: impl FnOnce(&mut Vec<Item>) -> Option<()>) -> Option<()> {
    // Each field, and whether it belongs on the last key and not the first.
    const AT_ENDS: [(&str, bool); 3] = [("path", false), ("face", false), ("repeat", true)];
    let end = |keys: &[Item], is_last: bool| if is_last { keys.len().saturating_sub(1) } else { 0 };
    let ((owner, name), mut outcome) = (row.list(), None);
    rearrange(owner.make(tables)?, name, |keys| {
        let held = AT_ENDS.map(|(name, is_last)| field(keys.get(end(keys, is_last))?.as_table_like()?, name).cloned());
        let (pairs, before) = (paired(keys), keys.clone());
        outcome = change(keys);
        sort(keys);
        let parted = paired(keys).into_iter().filter(|(_, pair)| pairs.iter().all(|(_, old)| old != pair));
        let (parted, count): (Vec<_>, _) = (parted.map(|(index, _)| index).collect(), keys.len());
        for ((name, is_last), value) in AT_ENDS.into_iter().zip(held).filter(|(_, value)| value.is_some()) {
            // If several keys have the field, each ends a track of its own, and there is no telling where it belongs.
            if before.iter().filter(|key| key.get(name).is_some()).count() == 1 {
                let home = Some(end(keys, is_last)).filter(|_| count > 1);
                for (index, key) in keys.iter_mut().filter_map(Item::as_table_like_mut).enumerate() {
                    set(key, name, value.clone().filter(|_| Some(index) == home));
                }
            }
        }
        for (index, key) in keys.iter_mut().filter_map(Item::as_table_like_mut).enumerate() {
            let stale = OF_A_PAIR.map(|name| (name, parted.contains(&index)));
            stale
                .into_iter()
                .chain([("via", index + 1 == count)])
                .filter(|(_, is_stale)| *is_stale)
                .for_each(|(name, _)| set(key, name, None));
        }
    });
    outcome
}
