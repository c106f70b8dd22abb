//! Putting a display's picture into a texture, such as a window's.

use super::{Gpu, Monitor, PictureSource};
use crate::cel::view::Viewport;

/// Puts a picture into a target texture: by copying if the target allows that, and otherwise by drawing.
#[derive(Default)]
pub struct Presenter {
    /// The pipeline for drawing, and the texture that the picture is copied to first.
    blit: Option<(wgpu::RenderPipeline, wgpu::Texture)>,
}

/// A pass that draws into `target`.
pub(super) fn pass_into<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    view: &wgpu::TextureView,
    load: wgpu::LoadOp<wgpu::Color>,
) -> wgpu::RenderPass<'a> {
    let ops = wgpu::Operations { load, store: wgpu::StoreOp::Store };
    let attachment = wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops };
    encoder
        .begin_render_pass(&wgpu::RenderPassDescriptor { color_attachments: &[Some(attachment)], ..Default::default() })
}

impl Presenter {
    /// A pass for drawing over what has been presented.
    pub fn overlay<'a>(encoder: &'a mut wgpu::CommandEncoder, target: &wgpu::Texture) -> wgpu::RenderPass<'a> {
        pass_into(encoder, &target.create_view(&Default::default()), wgpu::LoadOp::Load)
    }

    /// Where an inset of `size` starts: in the top right of `viewport`, clear of its edges.
    pub fn inset_origin(viewport: Viewport, size: [u32; 2]) -> [u32; 2] {
        let margin = viewport.size[0].min(viewport.size[1]) / 48;
        [viewport.origin[0] + viewport.size[0] - size[0] - margin, viewport.origin[1] + margin]
    }

    /// Puts the picture of `monitor`, and of any inset, into `target`, which must have the size of the monitor's output
    /// and the 8-bit format that it writes.
    pub fn present(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        monitor: &dyn Monitor,
        inset: Option<&dyn Monitor>,
        target: &wgpu::Texture,
    ) {
        if target.usage().contains(wgpu::TextureUsages::COPY_DST) {
            return copy(encoder, monitor, inset, target);
        }
        let fitting = self
            .blit
            .take()
            .filter(|(_, through)| (through.size(), through.format()) == (target.size(), target.format()));
        let (pipeline, through) = self.blit.insert(fitting.unwrap_or_else(|| blit_for(gpu, target)));
        copy(encoder, monitor, inset, through);
        let view = through.create_view(&Default::default());
        let bindings = gpu.bind_group(&pipeline.get_bind_group_layout(0), [wgpu::BindingResource::TextureView(&view)]);
        let mut pass =
            pass_into(encoder, &target.create_view(&Default::default()), wgpu::LoadOp::Clear(wgpu::Color::BLACK));
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &bindings, &[]);
        pass.draw(0..3, 0..1);
    }
}

fn copy(
    encoder: &mut wgpu::CommandEncoder,
    monitor: &dyn Monitor,
    inset: Option<&dyn Monitor>,
    target: &wgpu::Texture,
) {
    let viewport = monitor.viewport();
    if viewport.size != viewport.output {
        pass_into(encoder, &target.create_view(&Default::default()), wgpu::LoadOp::Clear(wgpu::Color::BLACK));
    }
    let inset = inset.map(|inset| (inset, Presenter::inset_origin(viewport, inset.viewport().size)));
    for (monitor, [x, y]) in [(monitor, viewport.origin)].into_iter().chain(inset) {
        let [width, height] = monitor.viewport().size;
        let to = wgpu::TexelCopyTextureInfo { origin: wgpu::Origin3d { x, y, z: 0 }, ..target.as_image_copy() };
        let size = wgpu::Extent3d { width, height, depth_or_array_layers: 1 };
        match monitor.picture() {
            PictureSource::Buffer(from) => encoder.copy_buffer_to_texture(from, to, size),
            PictureSource::Texture(from) => encoder.copy_texture_to_texture(from.as_image_copy(), to, size),
            PictureSource::Blank => {}
        }
    }
}

fn blit_for(gpu: &Gpu, target: &wgpu::Texture) -> (wgpu::RenderPipeline, wgpu::Texture) {
    let module = gpu.device.create_shader_module(wgpu::include_wgsl!("../../shaders/blit.wgsl"));
    let usage =
        wgpu::TextureUsages::COPY_DST | wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::RENDER_ATTACHMENT;
    let through = gpu.texture("picture", [target.width(), target.height()], 1, target.format(), usage);
    (gpu.raster_pipeline(&module, None, &[], target.format().into(), None), through)
}
