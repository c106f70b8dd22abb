//! Draws a scene's frames with the renderer that its look calls for.

use crate::cel::display_list::Look;
use crate::cel::error::Result;
use crate::cel::screen::Canvas;
use crate::cel::view::Viewport;
use crate::display::{ColourRenderer, Exposure, Gpu, Monitor, Pixels, Scope};
use crate::host::{Frame, Overrides, ScopeListBuilder};
use crate::scene::Scene;

/// The renderer for a scene's look: the scope with its display-list builder, or the colour renderer.
pub enum Renderer {
    Scope(Box<(Scope, ScopeListBuilder)>),
    Colour(Box<ColourRenderer>),
}

impl Renderer {
    /// Makes a renderer. If `old` is for the same look, its compiled shaders are reused.
    pub fn new(gpu: &Gpu, scene: &Scene, viewport: Viewport, pixels: Pixels, old: Option<Self>) -> Result<Self> {
        let of_scope = |scope| Self::Scope((scope, ScopeListBuilder::default()).into());
        Ok(match (scene.look, old) {
            (Look::Scope, Some(Self::Scope(old))) => of_scope(old.0.refitted(viewport, &scene.tube)?),
            (Look::Scope, _) => of_scope(Scope::new(gpu, viewport, &scene.tube, pixels)?),
            (Look::Colour, Some(Self::Colour(mut old))) => {
                old.refit(viewport, Canvas::whole(viewport.size));
                Self::Colour(old)
            }
            (Look::Colour, _) => Self::Colour(ColourRenderer::new(gpu, viewport, pixels, false).into()),
        })
    }

    /// Submits one frame, as the scene's own observer sees it.
    pub fn draw(&mut self, frame: &Frame, exposure: &Exposure) -> Result<()> {
        let viewport = self.monitor().viewport();
        match self {
            Self::Scope(both) => {
                let (scope, builder) = &mut **both;
                scope.draw(&builder.build(&frame.place(Overrides::OFF, &viewport), scope.target()), exposure)
            }
            Self::Colour(colour) => colour.draw(&frame.display_lists(Overrides::OFF, &viewport)),
        }
    }

    pub fn monitor(&self) -> &dyn Monitor {
        match self {
            Self::Scope(both) => &both.0,
            Self::Colour(colour) => &**colour,
        }
    }
}
