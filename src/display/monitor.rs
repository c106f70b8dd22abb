//! The interface that the scope and the colour renderer both offer to whatever shows or stores their pictures.

use crate::cel::screen::Canvas;
use crate::cel::view::Viewport;

/// Where a display's last frame is.
pub enum PictureSource<'a> {
    Buffer(wgpu::TexelCopyBufferInfo<'a>),
    Texture(&'a wgpu::Texture),
    /// The display has not drawn a frame yet.
    Blank,
}

/// A display whose last picture can be presented or read back.
pub trait Monitor {
    fn viewport(&self) -> Viewport;

    /// The part of the viewport that its picture holds.
    fn canvas(&self) -> Canvas;

    fn picture(&self) -> PictureSource<'_>;
}

/// The pixel format of a display's picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pixels {
    /// 8-bit sRGB, as is `Bgra8`. The scope's picture is tone-mapped and dithered.
    Rgba8,
    Bgra8,
    /// Linear light, as four 32-bit floats.
    Linear,
}
