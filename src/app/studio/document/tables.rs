//! Finds and changes a scene's TOML tables in whatever form they were written, and preserves their comments.

use toml_edit::{Array, ArrayOfTables, DocumentMut, InlineTable, Item, Table, TableLike, Value};

/// One row of the timeline, which is one list of keys in the scene. A variant's number is the index of its plane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Row {
    Observer,
    Palette,
    Art(usize),
    Move(usize),
    Camera(usize),
    Pose(usize),
    Play(usize),
}

/// The path to a table in the scene's text. Each step is a name, with an index if it names a list.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct TablePath(Vec<(String, Option<usize>)>);

impl Row {
    pub fn plane(self) -> Option<usize> {
        match self {
            Self::Art(plane) | Self::Move(plane) | Self::Camera(plane) | Self::Pose(plane) | Self::Play(plane) => {
                Some(plane)
            }
            Self::Observer | Self::Palette => None,
        }
    }

    /// The table that holds this row's list of keys, and the name of the list in that table.
    pub fn list(self) -> (TablePath, &'static str) {
        let name = match self {
            Self::Observer => "observer",
            Self::Palette => "palette",
            Self::Art(_) => "key",
            Self::Move(_) => "move",
            Self::Camera(_) => "camera",
            Self::Pose(_) => "pose",
            Self::Play(_) => "play",
        };
        (self.plane().map_or(TablePath::FILM, TablePath::plane), name)
    }

    pub fn key(self, key: usize) -> TablePath {
        let (owner, name) = self.list();
        owner.item(name, key)
    }
}

impl TablePath {
    pub const FILM: Self = Self(Vec::new());

    pub fn plane(plane: usize) -> Self {
        Self::FILM.item("plane", plane)
    }

    /// The index of the plane that the table belongs to, if it is one's.
    pub fn plane_index(&self) -> Option<usize> {
        self.0.first().filter(|(name, _)| name == "plane")?.1
    }

    pub fn table(mut self, name: &str) -> Self {
        self.0.push((name.into(), None));
        self
    }

    pub fn item(mut self, list: &str, index: usize) -> Self {
        self.0.push((list.into(), Some(index)));
        self
    }

    pub fn find<'a>(&self, tables: &'a DocumentMut) -> Option<&'a dyn TableLike> {
        self.0.iter().try_fold(tables.as_table() as &dyn TableLike, |table, (name, index)| {
            let item = table.get(spelt(table, name))?;
            index.map_or_else(|| item.as_table_like(), |index| item.get(index)?.as_table_like())
        })
    }

    /// Finds the table for editing, and creates any missing tables on the path. Missing items of lists are not created.
    pub fn make<'a>(&self, tables: &'a mut DocumentMut) -> Option<&'a mut dyn TableLike> {
        self.0.iter().try_fold(tables.as_table_mut() as &mut dyn TableLike, |table, (name, index)| {
            let name = spelt(table, name);
            if index.is_none() && !table.contains_key(name) {
                let mut own = Table::new();
                own.set_implicit(name != "fountain");
                table.insert(name, if name == "colours" { Item::Value(InlineTable::new().into()) } else { own.into() });
            }
            let item = table.get_mut(name)?;
            if let Some(index) = index { item.get_mut(*index)?.as_table_like_mut() } else { item.as_table_like_mut() }
        })
    }
}

/// `name`, or its American spelling if that is what the table has.
pub fn spelt<'a>(table: &dyn TableLike, name: &'a str) -> &'a str {
    let other = [("colour", "color"), ("colours", "colors")].into_iter().find(|(own, _)| *own == name);
    other.map(|(_, other)| other).filter(|other| table.contains_key(other)).unwrap_or(name)
}

pub fn field<'a>(table: &'a dyn TableLike, name: &str) -> Option<&'a Value> {
    table.get(spelt(table, name))?.as_value()
}

pub fn list<'a>(table: &'a dyn TableLike, name: &str) -> Vec<&'a dyn TableLike> {
    table
        .get(name)
        .into_iter()
        .flat_map(|list| (0..).map_while(|index: usize| list.get(index)?.as_table_like()))
        .collect()
}

pub fn as_number(value: &Value) -> Option<f64> {
    value.as_float().or(value.as_integer().map(|whole| whole as f64))
}

pub fn as_numbers(value: &Value) -> Option<Vec<f64>> {
    value.as_array()?.iter().map(as_number).collect()
}

/// Reads a name, which may have been written as an integer.
pub fn as_name(value: &Value) -> Option<String> {
    value.as_str().map(String::from).or(value.as_integer().map(|number| number.to_string()))
}

pub fn frame_of(key: &dyn TableLike) -> f64 {
    field(key, "frame").and_then(as_number).unwrap_or_default()
}

/// A TOML number. A whole number is written as an integer, and any other is rounded to six significant figures.
pub fn number(number: f64) -> Value {
    let rounded = if number.abs() < 1e-9 { 0.0 } else { format!("{number:.5e}").parse().unwrap_or(number) };
    let whole = [number, rounded].into_iter().find(|number| number.fract() == 0.0 && number.abs() < 1e15);
    whole.map_or(rounded.into(), |whole| (whole as i64).into())
}

pub fn numbers(list: &[f64]) -> Value {
    list.iter().copied().map(number).collect::<Array>().into()
}

/// Sets a field, or removes it if `value` is `None`. An existing field keeps its position and its comments.
pub fn set(table: &mut dyn TableLike, name: &str, value: Option<Value>) {
    let name = spelt(table, name);
    match (table.get_mut(name).and_then(Item::as_value_mut), value) {
        (Some(old), Some(mut new)) => {
            *new.decor_mut() = old.decor().clone();
            *old = new;
        }
        (_, Some(new)) => {
            // The space before an inline table's closing brace is kept with its last value.
            let values = table.iter_mut().filter_map(|(_, item)| item.as_value_mut());
            if let Some(last) = values.last().filter(|last| suffix(last) == " ") {
                last.decor_mut().set_suffix("");
            }
            table.insert(name, Item::Value(new));
        }
        (_, None) => drop(table.remove(name)),
    }
}

fn prefix(value: &Value) -> &str {
    value.decor().prefix().and_then(|text| text.as_str()).unwrap_or_default()
}

fn suffix(value: &Value) -> &str {
    value.decor().suffix().and_then(|text| text.as_str()).unwrap_or_default()
}

/// Clears the positions of a table and those inside it. `toml_edit` writes tables in order of position, and puts one
/// that has none after the table before it.
fn forget_positions(table: &mut Table) {
    table.set_position(None);
    for (_, item) in table.iter_mut() {
        match item {
            Item::Table(table) => forget_positions(table),
            Item::ArrayOfTables(tables) => tables.iter_mut().for_each(forget_positions),
            Item::Value(_) | Item::None => {}
        }
    }
}

/// A copy of `item` without the comment above it.
pub fn uncommented(item: &Item) -> Item {
    let mut item = item.clone();
    match &mut item {
        Item::Table(table) => table.decor_mut().clear(),
        Item::Value(value) => value.decor_mut().clear(),
        Item::ArrayOfTables(_) | Item::None => {}
    }
    item
}

/// Changes a list of tables, which stays in the form that it was written in.
pub fn rearrange(owner: &mut dyn TableLike, name: &str, change: impl FnOnce(&mut Vec<Item>)) {
    if !owner.contains_key(name) {
        let is_short = matches!(name, "seeds" | "hints" | "arcs" | "marks");
        owner.insert(name, if is_short { Item::Value(Array::new().into()) } else { ArrayOfTables::new().into() });
    }
    let mut items = Vec::new();
    match owner.get_mut(name) {
        Some(Item::ArrayOfTables(tables)) => {
            let position = tables.iter().filter_map(Table::position).min();
            items.extend(std::mem::take(tables).into_iter().map(Item::Table));
            change(&mut items);
            *tables = items.iter().filter_map(|item| item.clone().into_table().ok()).collect();
            tables.iter_mut().for_each(forget_positions);
            tables.iter_mut().take(1).for_each(|first| first.set_position(position));
        }
        Some(Item::Value(Value::Array(array))) => {
            items.extend(array.iter().cloned().map(Item::Value));
            change(&mut items);
            refill(array, items.iter().filter_map(|item| item.clone().into_value().ok()).collect());
        }
        _ => return,
    }
    if items.is_empty() {
        owner.remove(name);
    }
}

/// Replaces an array's values, and keeps its layout and comments. `toml_edit` attaches a comment at the end of a line
/// to the next value, so the comment has to be rescued when that value is removed.
fn refill(array: &mut Array, mut values: Vec<Value>) {
    let is_tall = array.iter().any(|value| prefix(value).contains('\n') || suffix(value).contains('\n'));
    let indent = array.iter().find_map(|value| Some(prefix(value).rsplit_once('\n')?.1)).unwrap_or("  ").to_owned();
    let is_lost = |old: &&str| old.contains('#') && values.iter().all(|value| prefix(value) != *old);
    let mut trailing: String = array.iter().map(prefix).filter(is_lost).chain(array.iter().map(suffix)).collect();
    trailing += array.trailing().as_str().unwrap_or_default();
    // A new value goes after the comment that ends the line before it.
    for index in (0..values.len()).rev().filter(|_| is_tall) {
        let next = values.get(index + 1).map_or(trailing.clone(), |next| prefix(next).into());
        let comment = next.split_once('\n').filter(|(comment, _)| comment.contains('#'));
        if let Some((comment, rest)) = comment.filter(|_| index > 0 && prefix(&values[index]).is_empty()) {
            values[index].decor_mut().set_prefix(format!("{comment}\n{indent}"));
            match values.get_mut(index + 1) {
                Some(next) => next.decor_mut().set_prefix(format!("\n{rest}")),
                None => trailing = format!("\n{rest}"),
            }
        }
    }
    for value in &mut values {
        let own = Some(prefix(value).to_owned()).filter(|own| own.contains('\n'));
        *value.decor_mut() = toml_edit::Decor::new(own.unwrap_or_else(|| format!("\n{indent}")), "");
    }
    array.clear();
    values.into_iter().for_each(|value| array.push_formatted(value));
    if is_tall || trailing.contains('#') || array.len() > 2 {
        array.set_trailing_comma(true);
        array.set_trailing(if trailing.contains('\n') { trailing } else { "\n".into() });
    } else {
        array.fmt();
    }
}
