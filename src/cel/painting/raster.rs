//! A picture's pixels as they are decoded from its file.

/// A decoded picture. It is upright, with the top row first.
#[derive(Clone, Debug, PartialEq)]
pub struct Raster {
    pub size: [u32; 2],
    pub samples: Samples,
}

/// A raster's pixels, in 8 bits, 16 bits or indices. Colours are sRGB, with straight alpha.
#[derive(Clone, Debug, PartialEq)]
pub enum Samples {
    Bytes(Vec<[u8; 4]>),
    Deep(Vec<[u16; 4]>),
    Indexed(Indexed),
}

/// Pixels that are indices into a palette.
#[derive(Clone, Debug, PartialEq)]
pub struct Indexed {
    pub indices: Vec<u8>,
    /// The palette. It has at most 256 colours, and one for every index that is used.
    pub colours: Vec<[u8; 4]>,
    pub cycles: Vec<Cycle>,
}

/// A colour cycle: a range of indices whose colours rotate over time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cycle {
    /// The first and the last index. The last is the greater.
    pub range: [u8; 2],
    /// The cycle's speed. When it is above zero, each colour moves on to the next higher index.
    pub steps_per_second: f64,
}
