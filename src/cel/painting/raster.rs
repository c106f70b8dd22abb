//! A picture as its file has it.

/// Upright, with the top row first.
#[derive(Clone, Debug, PartialEq)]
pub struct Raster {
    pub size: [u32; 2],
    pub samples: Samples,
}

/// Colours are sRGB, with straight alpha.
#[derive(Clone, Debug, PartialEq)]
pub enum Samples {
    Bytes(Vec<[u8; 4]>),
    Deep(Vec<[u16; 4]>),
    Indexed(Indexed),
}

/// Pixels that name their colours.
#[derive(Clone, Debug, PartialEq)]
pub struct Indexed {
    pub indices: Vec<u8>,
    /// At most 256, and one for every index that is used.
    pub colours: Vec<[u8; 4]>,
    pub cycles: Vec<Cycle>,
}

/// A range of indices whose colours go round.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cycle {
    /// The first and the last, which is the greater.
    pub range: [u8; 2],
    /// Above zero, each colour moves on to the next higher index.
    pub steps_per_second: f64,
}
