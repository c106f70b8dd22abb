//! vello_cpu on two threads, stroking lines 2 px wide.

use multiplane::unstable::cel::drawing::Cel;
use vello_cpu::kurbo::{Affine, BezPath, Join, PathEl, Stroke};
use vello_cpu::{Pixmap, RenderContext, RenderSettings, Resources};

pub struct Vello {
    context: RenderContext,
    resources: Resources,
    pixmap: Pixmap,
}

impl Vello {
    pub fn new(size: [u32; 2]) -> Self {
        let [width, height] = size.map(|side| side as u16);
        let context = RenderContext::new_with(width, height, RenderSettings { num_threads: 2, ..Default::default() });
        Self { context, resources: Resources::new(), pixmap: Pixmap::new(width, height) }
    }

    /// The cel is in pixels from the middle of the frame.
    pub fn draw(&mut self, cel: &Cel) {
        self.context.reset();
        self.context.set_transform(Affine::translate((
            f64::from(self.pixmap.width()) / 2.0,
            f64::from(self.pixmap.height()) / 2.0,
        )));
        self.context.set_paint(vello_cpu::color::palette::css::WHITE);
        self.context.set_stroke(Stroke::new(2.0).with_join(Join::Bevel));
        for line in &cel.lines {
            let points = cel.points_of(line).iter().map(|point| (point.x, point.y).into());
            let element = |(index, point)| if index == 0 { PathEl::MoveTo(point) } else { PathEl::LineTo(point) };
            self.context.stroke_path(&points.enumerate().map(element).collect::<BezPath>());
        }
        self.context.flush();
        self.context.render(&mut self.pixmap, &mut self.resources);
        std::hint::black_box(self.pixmap.data());
    }
}
