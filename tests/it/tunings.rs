//! A graphics card keeps paint in its plane's own space and hides lines itself, where a software adapter has the processor
//! do both. The two ways share no geometry, so each is a check on the other.

use std::sync::Arc;

use glam::Vec3;
use multiplane::unstable::cel::display_list::{DisplayList, PlacedCel};
use multiplane::unstable::cel::phosphor::Tube;
use multiplane::unstable::cel::view::Viewport;
use multiplane::unstable::display::{ColourRenderer, Exposure, Gpu, Pixels, Scope, Tuning, read_back};
use multiplane::unstable::host::{Frame, FrameSource, Overrides, ScopeListBuilder};

use crate::support::{Folder, GPU, difference, page, quiet_reader};
use crate::tube::{bare, flat, line};

const SIZE: [u32; 2] = [240, 160];

fn tuned(tuning: Tuning) -> Gpu {
    let mut gpu = GPU.clone();
    gpu.tuning = tuning;
    gpu
}

/// A flight up to, round and through three planes. One is tilted through another, and one fades.
fn flight(look: &str) -> Vec<Frame> {
    let folder = Folder::new();
    let art = "<linearGradient id='g'><stop stop-color='gold'/><stop offset='1' stop-color='teal'/></linearGradient>\
        <clipPath id='c'><circle cx='70' cy='30' r='18'/></clipPath>\
        <path d='M30 5L45 55L5 22H55L15 55Z' fill='url(#g)' fill-rule='evenodd'/>\
        <g clip-path='url(#c)'><path d='M50 10h45v25h-45z' fill='red' stroke-width='3'/></g>\
        <g opacity='0.6'><circle cx='40' cy='75' r='16' fill='blue'/><circle cx='58' cy='75' r='16' fill='lime'/></g>\
        <path d='M70 60h50v20h-50z' fill='purple'/><path d='M0 48C40 20 50 90 100 52' stroke-width='0.15'/>";
    folder.write("art.svg", page(art));
    folder.write("disc.svg", page("<circle cx='50' cy='50' r='24' fill='orange'/>"));
    folder.write("grid.svg", page(&String::from_iter((1..12).map(|at| format!("<path d='M{} 0l9 100'/>", 8 * at)))));
    let text = format!(
        "size = {SIZE:?}\nlook = '{look}'\nframes = 9\n\
        [[plane]]\ndepth = 11\nkey = [{{ frame = 0, art = 'grid.svg' }}]\n\
        [[plane]]\ndepth = 10\nkey = [{{ frame = 0, art = 'art.svg' }}]\n\
        move = [{{ frame = 0, ease = 'linear' }}, {{ frame = 8, rotation = [0, 160, 35] }}]\n\
        [[plane]]\ndepth = 9\nkey = [{{ frame = 0, art = 'disc.svg' }}]\n\
        move = [{{ frame = 0, position = [2, 0, 0], opacity = 0.7 }}, {{ frame = 6, position = [3, 1, 0], opacity = 1 }}]\n\
        [[observer]]\nframe = 0\nposition = [0, 0, 30]\n[[observer]]\nframe = 2\nposition = [0, 0, 0]\n\
        [[observer]]\nframe = 8\nposition = [0.4, 0.2, -9.4]\n"
    );
    let (scene, mut frames) = (Arc::new(folder.scene(&text).unwrap()), Vec::new());
    let mut source = FrameSource::new(scene, quiet_reader(), Viewport::fit(SIZE, SIZE), 24.0).unwrap();
    let keep = |_, frame| {
        frames.push(frame);
        Ok(())
    };
    source.run(0..=8, keep).unwrap();
    frames
}

fn picture(gpu: &Gpu, monitor: &dyn multiplane::unstable::display::Monitor) -> Vec<u8> {
    read_back::<[u8; 4]>(gpu, monitor).unwrap().into_flattened()
}

#[test]
fn paint_from_its_tree_is_the_paint_that_the_processor_cuts_from_any_viewpoint() {
    let viewport = Viewport::fit(SIZE, SIZE);
    let mut renderers = [Tuning::Software, Tuning::Hardware]
        .map(|tuning| ColourRenderer::new(&tuned(tuning), viewport, Pixels::Rgba8, false));
    for frame in flight("colour") {
        let [cut, kept] = renderers.each_mut().map(|renderer| {
            renderer.draw(&frame.display_lists(Overrides::OFF, &viewport)).unwrap();
            picture(&GPU, renderer)
        });
        let ((worst, mean), number) = (difference(&cut, &kept), frame.request.tick);
        assert!(
            cut.iter().any(|&code| code < 200) && worst <= 40 && mean < 0.05,
            "frame {number}: worst {worst}, mean {mean}"
        );
    }
}

#[test]
fn moving_the_observer_uploads_no_paint_and_compiles_nothing_on_a_card() {
    let (viewport, frame) = (Viewport::fit(SIZE, SIZE), flight("colour").remove(2));
    let mut renderer = ColourRenderer::new(&Gpu::without_adapter().unwrap(), viewport, Pixels::Rgba8, false);
    renderer.compile_all();
    let (compiled, mut lists) = (renderer.pipeline_count(), frame.display_lists(Overrides::OFF, &viewport));
    renderer.draw(&lists).unwrap();
    let uploaded = renderer.paint_bytes_uploaded();
    for _ in 0..5 {
        let moved = glam::DMat3::from_scale_angle_translation([1.3; 2].into(), 0.2, [-20.0, -40.0].into());
        lists[0]
            .planes
            .iter_mut()
            .for_each(|placed| placed.projection.screen_from_cel = moved * placed.projection.screen_from_cel);
        renderer.draw(&[lists[0].clone(), lists[0].clone()]).unwrap();
    }
    assert!(uploaded > 0);
    assert_eq!((renderer.paint_bytes_uploaded(), renderer.pipeline_count()), (uploaded, compiled));
}

#[test]
fn a_card_hides_the_lines_that_the_processor_cuts_out() {
    let (viewport, exposure) = (Viewport::fit(SIZE, SIZE), Exposure::of_frame(0, 24.0, true));
    let mut scopes = [Tuning::Software, Tuning::Hardware]
        .map(|tuning| Scope::new(&tuned(tuning), viewport, &bare("P1"), Pixels::Linear).unwrap());
    let mut hidden = 0.0;
    for frame in flight("scope") {
        let planes = frame.place(Overrides::OFF, &viewport);
        let mut light = |scope: usize, list: Option<DisplayList>| {
            let list = list.unwrap_or_else(|| ScopeListBuilder::default().build(&planes, scopes[scope].target()));
            scopes[scope].draw(&list, &exposure).unwrap();
            Vec::from_iter(read_back::<[f32; 4]>(&GPU, &scopes[scope]).unwrap().iter().map(|pixel| pixel[1]))
        };
        let (cut, masked, whole) = (light(0, None), light(1, None), light(1, Some(DisplayList::of(planes.clone()))));
        let apart =
            |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| (a - b).abs()).sum::<f32>() / whole.iter().sum::<f32>();
        assert!(apart(&cut, &masked) < 0.03, "frame {}: {}", frame.request.tick, apart(&cut, &masked));
        hidden += apart(&cut, &whole);
    }
    assert!(hidden > 1.0, "{hidden}");
}

/// The halo and the afterglow are linear, so each gun's picture is one gun's picture, times its share of the line's colour.
#[test]
fn three_guns_each_draw_what_one_would_with_its_share_of_the_light() {
    let three = Tube { glow: 1.0, persistence: 200.0, ..bare("P22") };
    let mut one = three.clone();
    one.phosphor.has_three_guns = false;
    let colour = Vec3::new(1.0, 0.6, 0.2);
    for gpu in [Tuning::Software, Tuning::Hardware].map(tuned) {
        let [coloured, white] = [&three, &one].map(|tube| {
            let mut scope = Scope::new(&gpu, Viewport::fit(SIZE, SIZE), tube, Pixels::Linear).unwrap();
            for frame in 0..3 {
                let placed = flat([line((-5.0, 30.0 * frame as f64), (250.0, 170.0 - 40.0 * frame as f64))]);
                let placed = PlacedCel { cel: placed.cel.recoloured(colour).into(), ..placed };
                scope.draw(&DisplayList::of([placed]), &Exposure::of_frame(frame, 24.0, frame == 0)).unwrap();
            }
            read_back::<[f32; 4]>(&gpu, &scope).unwrap()
        });
        let shares = 0.025 + 0.975 * colour * colour;
        let errors = coloured
            .iter()
            .zip(&white)
            .map(|(own, white)| (Vec3::from_slice(own) - shares * white[0]).abs().max_element());
        assert!(white.iter().any(|pixel| pixel[0] > 0.1) && errors.fold(0.0, f32::max) < 2e-3, "{:?}", gpu.tuning);
    }
}

/// Lines run off every side, and move, so a cell of the splat grid that was not cleared would show in the last frame.
#[test]
fn both_shapes_of_shader_draw_the_same_moving_lines_with_a_narrow_spot_or_a_wide_one() {
    for focus in [4.0, 30.0] {
        let [software, hardware] = [Tuning::Software, Tuning::Hardware].map(|tuning| {
            let mut scope =
                Scope::new(&tuned(tuning), Viewport::fit(SIZE, SIZE), &Tube { focus, ..bare("P7") }, Pixels::Rgba8)
                    .unwrap();
            for frame in 0..4 {
                let at = 3.0 * frame as f64 - 6.0;
                let corners =
                    [(at, at), (240.0 - at, at), (240.0 - at, 160.0 - at), (at, 160.0 - at), (at, at), (99.0, 99.0)];
                let list = DisplayList::of([flat([corners.map(Into::into).into()])]);
                scope.draw(&list, &Exposure::of_frame(frame, 24.0, false)).unwrap();
            }
            // The scope's alpha means nothing, and is written only in the tiles that it has had to look at.
            Vec::from_iter(picture(&GPU, &scope).chunks(4).flat_map(|pixel| &pixel[..3]).copied())
        });
        let brightest = software.iter().max().unwrap();
        let apart = difference(&software, &hardware).0;
        assert!(*brightest > 40 && apart <= 1, "focus {focus}: {apart} of {brightest} levels apart");
    }
}
