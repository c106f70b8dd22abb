//! Assembling WGSL source from files and constants, and compiling and binding compute stages.
//!
//! The software driver lavapipe keeps an array in registers only if every index into it is a constant, and it cannot
//! unroll the loops that wgpu guards. So loops marked `// unrolled` are written out for it here. Each is also a valid
//! loop, which a hardware driver gets unchanged.

use super::reuse::FrameCache;
use super::{Gpu, Tuning};

/// A loop that would come to more text than this stays a loop, to keep compiling quick.
const MAX_UNROLLED_BYTES: usize = 80_000;

/// Named constants for a shader, as WGSL literals.
pub type Constants = Vec<(&'static str, String)>;

/// Builds a shader's source: the constants and then the files, with marked loops unrolled for a software adapter.
pub fn source(files: &[&str], constants: &Constants, tuning: Tuning) -> String {
    let mut text: String = constants.iter().map(|(name, value)| format!("const {name} = {value};\n")).collect();
    let joined = files.concat();
    match tuning {
        Tuning::Software => unroll(&joined.lines().collect::<Vec<_>>(), constants, &mut text),
        Tuning::Hardware => text += &joined,
    }
    text
}

/// Parses `for (var i = 0; i < N; i++) { // unrolled` into the counter's name and the number of iterations.
fn marked_loop<'a>(line: &'a str, constants: &Constants) -> Option<(&'a str, usize)> {
    let header = line.trim().strip_prefix("for (var ")?.strip_suffix("{ // unrolled")?;
    let (counter, bound) = header.split(';').nth(1)?.trim().split_once(" < ")?;
    let count = constants.iter().find(|(name, _)| *name == bound).map_or(bound, |(_, value)| value).parse().ok()?;
    // A loop that never runs is kept, since its bindings must still be seen to be used.
    (count > 0).then_some((counter, count))
}

fn unroll(mut lines: &[&str], constants: &Constants, text: &mut String) {
    while let [line, rest @ ..] = lines {
        lines = rest;
        let closing = || format!("{}}}", &line[..line.len() - line.trim_start().len()]);
        let marked = marked_loop(line, constants)
            .and_then(|header| Some((header, rest.iter().position(|line| *line == closing())?)));
        let Some(((counter, count), length)) = marked else {
            *text += line;
            text.push('\n');
            continue;
        };
        let mut body = String::new();
        unroll(&rest[..length], constants, &mut body);
        if count * body.len() <= MAX_UNROLLED_BYTES {
            text.extend((0..count).map(|value| format!("{{ const {counter} = {value};\n{body}}}\n")));
        } else {
            *text += &format!("{line}\n{body}}}\n");
        }
        lines = &rest[length + 1..];
    }
}

/// One compute shader, ready to run.
#[derive(Clone)]
pub struct ComputeStage(wgpu::ComputePipeline);

/// A buffer or a texture that a compute stage reads or writes.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Resource {
    Buffer(wgpu::Buffer),
    Texture(wgpu::TextureView),
}

/// The bind groups of compute stages, by the stage and what is bound to it.
pub type BindGroups = FrameCache<(wgpu::ComputePipeline, Vec<Resource>), wgpu::BindGroup>;

/// A compute pass, with what is needed to bind stages in it.
pub struct StagePass<'a> {
    gpu: &'a Gpu,
    pass: wgpu::ComputePass<'a>,
    bind_groups: &'a mut BindGroups,
}

impl<'a> StagePass<'a> {
    pub fn begin(gpu: &'a Gpu, encoder: &'a mut wgpu::CommandEncoder, bind_groups: &'a mut BindGroups) -> Self {
        Self { gpu, pass: encoder.begin_compute_pass(&Default::default()), bind_groups }
    }

    /// Makes `stage` the one that is dispatched next, with `buffers` and then any `texture` as its bindings.
    pub fn bind(
        &mut self,
        stage: &ComputeStage,
        buffers: &[&wgpu::Buffer],
        texture: Option<&wgpu::TextureView>,
    ) -> &mut wgpu::ComputePass<'a> {
        let named = buffers
            .iter()
            .map(|&buffer| Resource::Buffer(buffer.clone()))
            .chain(texture.cloned().map(Resource::Texture));
        let make = || {
            let buffers = buffers.iter().map(|buffer| buffer.as_entire_binding());
            self.gpu.bind_group(
                &stage.0.get_bind_group_layout(0),
                buffers.chain(texture.map(wgpu::BindingResource::TextureView)),
            )
        };
        self.pass.set_pipeline(&stage.0);
        self.pass.set_bind_group(0, &*self.bind_groups.get((stage.0.clone(), named.collect()), make), &[]);
        &mut self.pass
    }
}

impl ComputeStage {
    pub fn new(gpu: &Gpu, label: &str, source: String) -> Self {
        let label = Some(label);
        let module = gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label,
            source: wgpu::ShaderSource::Wgsl(source.into()),
        });
        Self(gpu.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label,
            layout: None,
            module: &module,
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        }))
    }
}

#[cfg(test)]
pub(super) mod tests {
    /// The size of one of a shader's structs, and each member's name and offset.
    pub fn layout(source: &str, name: &str) -> (usize, Vec<(String, usize)>) {
        let module = naga::front::wgsl::parse_str(source).unwrap();
        let (_, found) = module.types.iter().find(|(_, found)| found.name.as_deref() == Some(name)).unwrap();
        let naga::TypeInner::Struct { members, span } = &found.inner else { panic!("{name} is no struct") };
        (*span as usize, members.iter().map(|member| (member.name.clone().unwrap(), member.offset as usize)).collect())
    }

    macro_rules! assert_layout {
        ($source:expr, $name:ident: $($field:ident),+) => {
            let fields = vec![$((stringify!($field).to_owned(), std::mem::offset_of!($name, $field))),+];
            assert_eq!($crate::display::shader::tests::layout(&$source, stringify!($name)), (size_of::<$name>(), fields));
        };
    }
    pub(crate) use assert_layout;
}
