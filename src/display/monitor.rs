//! Either display, as whatever shows or stores its picture sees it.

use crate::cel::screen::Canvas;
use crate::cel::view::Viewport;

/// Where a display's last frame is.
pub enum PictureSource<'a> {
    Buffer(wgpu::TexelCopyBufferInfo<'a>),
    Texture(&'a wgpu::Texture),
    /// It has drawn none.
    Blank,
}

pub trait Monitor {
    fn viewport(&self) -> Viewport;

    /// The part of the viewport that its picture holds.
    fn canvas(&self) -> Canvas;

    fn picture(&self) -> PictureSource<'_>;
}

/// What a display's picture holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pixels {
    /// sRGB. The scope's is tone-mapped and dithered.
    Rgba8,
    Bgra8,
    /// Linear light, as four 32-bit floats.
    Linear,
}
