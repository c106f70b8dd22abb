//! Reading numbers from glTF's buffers through accessors, which may be strided, sparse or normalised.

use std::borrow::Cow;
use std::cell::Cell;

use glam::Vec3;
use gltf::json::accessor::ComponentType;
use gltf::json::buffer::View;
use gltf::json::validation::Checked::Valid;
use gltf::json::{Accessor, Index, Root};

use super::lookup::{during, item};
use crate::cel::limits::{MAGNITUDE, MODEL_NUMBERS};
use crate::formats::model::values::{is_in_range, within};

/// A reader of one file's accessors, which checks their bounds and limits the total that is read.
pub struct Accessors<'a> {
    pub root: &'a Root,
    buffers: &'a [Cow<'a, [u8]>],
    /// How many numbers have been read so far. This needs a limit, since a small file can reuse an accessor many times.
    spent: Cell<usize>,
}

/// The location and layout of a run of elements in a buffer view.
struct ElementRange {
    view: Index<View>,
    offset: u64,
    count: usize,
    width: usize,
    component: ComponentType,
}

impl<'a> Accessors<'a> {
    pub fn new(root: &'a Root, buffers: &'a [Cow<'a, [u8]>]) -> Self {
        Self { root, buffers, spent: Cell::new(0) }
    }

    /// Counts numbers against the limit. Call it before allocating memory for them.
    pub fn spend(&self, numbers: usize) -> Result<(), String> {
        self.spent.set(self.spent.get().saturating_add(numbers));
        within(self.spent.get(), MODEL_NUMBERS, "numbers")
    }

    pub fn view(&self, index: Index<View>) -> Result<&'a [u8], String> {
        let view = item(&self.root.buffer_views, index, "buffer view")?;
        item(&self.root.buffers, view.buffer, "buffer")?;
        let buffer = &self.buffers[view.buffer.value()];
        let start = size(view.byte_offset.map_or(0, |offset| offset.0));
        buffer.get(start..start.saturating_add(size(view.byte_length.0))).ok_or_else(|| {
            format!("buffer view {index} runs past the end of buffer {}, which has {} bytes", view.buffer, buffer.len())
        })
    }

    /// How many numbers each of an accessor's elements has.
    pub fn width(&self, index: Index<Accessor>) -> Result<usize, String> {
        match item(&self.root.accessors, index, "accessor")?.type_ {
            Valid(kind) => Ok(kind.multiplicity()),
            _ => Err(format!("accessor {index} has an unknown type")),
        }
    }

    pub fn floats(&self, index: Index<Accessor>, width: usize) -> Result<Vec<f32>, String> {
        let is_normalised = item(&self.root.accessors, index, "accessor")?.normalized;
        let floats = self.read(index, width, |component, bytes| {
            let full: f64 = match component {
                ComponentType::I8 if is_normalised => i8::MAX.into(),
                ComponentType::U8 if is_normalised => u8::MAX.into(),
                ComponentType::I16 if is_normalised => i16::MAX.into(),
                ComponentType::U16 if is_normalised => u16::MAX.into(),
                _ => return number(component, bytes) as f32,
            };
            (number(component, bytes) / full).max(-1.0) as f32
        })?;
        in_range(&floats).map_err(during(format!("accessor {index}")))?;
        Ok(floats)
    }

    pub fn vectors(&self, index: Index<Accessor>) -> Result<Vec<Vec3>, String> {
        Ok(self.floats(index, 3)?.chunks_exact(3).map(Vec3::from_slice).collect())
    }

    pub fn integers(&self, index: Index<Accessor>, width: usize) -> Result<Vec<u32>, String> {
        self.read(index, width, integer)
    }

    fn read<T: Copy + Default>(
        &self,
        index: Index<Accessor>,
        width: usize,
        convert: impl Fn(ComponentType, &[u8]) -> T,
    ) -> Result<Vec<T>, String> {
        let (accessor, found) = (item(&self.root.accessors, index, "accessor")?, self.width(index)?);
        let attempt = || {
            let Valid(component) = accessor.component_type else { return Err("its component type is unknown".into()) };
            if found != width {
                return Err(format!("its elements have {found} numbers where {width} are needed"));
            }
            let (count, component) = (size(accessor.count.0), component.0);
            let offset = accessor.byte_offset.map_or(0, |offset| offset.0);
            let mut numbers = match accessor.buffer_view {
                Some(view) => self.run(&ElementRange { view, offset, count, width, component }, &convert)?,
                None => self.spend(count.saturating_mul(width)).map(|()| vec![T::default(); count * width])?,
            };
            if let Some(sparse) = &accessor.sparse {
                let (indices, values, changes) = (&sparse.indices, &sparse.values, size(sparse.count.0));
                let Valid(kind) = indices.component_type else { return Err("its sparse index type is unknown".into()) };
                let (view, offset) = (indices.buffer_view, indices.byte_offset.0);
                let places =
                    self.run(&ElementRange { view, offset, count: changes, width: 1, component: kind.0 }, &integer)?;
                let (view, offset) = (values.buffer_view, values.byte_offset.0);
                let values = self.run(&ElementRange { view, offset, count: changes, width, component }, &convert)?;
                for (&place, value) in places.iter().zip(values.chunks_exact(width)) {
                    if place as usize >= count {
                        return Err(format!("sparse index {place} is out of range: there are {count} elements"));
                    }
                    numbers[place as usize * width..][..width].copy_from_slice(value);
                }
            }
            Ok(numbers)
        };
        attempt().map_err(during(format!("accessor {index}")))
    }

    fn run<T>(&self, run: &ElementRange, convert: &impl Fn(ComponentType, &[u8]) -> T) -> Result<Vec<T>, String> {
        let &ElementRange { view, offset, count, width, component } = run;
        let (bytes, element) = (self.view(view)?, width * component.size());
        let stride = self.root.buffer_views[view.value()].byte_stride.map(|stride| stride.0);
        let stride = stride.filter(|&stride| stride > 0).unwrap_or(element);
        if stride < element {
            return Err(format!("the stride of buffer view {view} is less than an element's {element} bytes"));
        }
        let length = count.checked_sub(1).map_or(0, |last| last.saturating_mul(stride).saturating_add(element));
        let bytes = bytes.get(size(offset)..size(offset).saturating_add(length)).ok_or_else(|| {
            format!("its {count} elements run past the end of buffer view {view}, which has {} bytes", bytes.len())
        })?;
        self.spend(count * width)?;
        let components = bytes.chunks(stride).flat_map(|bytes| bytes[..element].chunks_exact(component.size()));
        Ok(components.map(|bytes| convert(component, bytes)).collect())
    }
}

pub fn in_range(numbers: &[f32]) -> Result<(), String> {
    match numbers.iter().find(|&&number| !is_in_range(number)) {
        Some(number) => Err(format!("{number:e} is not a finite number within ±{MAGNITUDE:e}")),
        None => Ok(()),
    }
}

fn size(number: u64) -> usize {
    usize::try_from(number).unwrap_or(usize::MAX)
}

fn number(component: ComponentType, bytes: &[u8]) -> f64 {
    let bits = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u32::from(byte));
    match component {
        ComponentType::I8 => (bits as i8).into(),
        ComponentType::I16 => (bits as i16).into(),
        ComponentType::F32 => f32::from_bits(bits).into(),
        _ => bits.into(),
    }
}

/// Reads a component as an index. A negative number or NaN becomes `u32::MAX`, which is out of range.
fn integer(component: ComponentType, bytes: &[u8]) -> u32 {
    let number = number(component, bytes);
    if number >= 0.0 { number as u32 } else { u32::MAX }
}
