//! The studio: its document, its art, its files, its panels, and its real window.

mod art;
mod breakdowns;
mod document;
mod figures;
mod files;
mod importing;
mod panels;
mod playing;
mod recovery;
mod sheet;
mod window;

use egui::{Event, Key, Modifiers, PointerButton, Pos2};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use multiplane::unstable::app::controls::Config;
use multiplane::unstable::app::studio::{Row, Sketch, Studio, UnsavedArt, WindowWaker};

use crate::desktop::eventually;
use crate::support::Folder;

fn open(folder: &Folder, name: &str) -> Studio {
    let config = Config::parse("config.toml".as_ref(), "").unwrap();
    Studio::open(Some(&folder.path(name)), &folder.path("autosaves"), config, WindowWaker::new(|| {})).unwrap()
}

/// The panels, with no window.
struct Bench(Harness<'static, Studio>);

impl Bench {
    /// On `film.toml`.
    fn new(folder: &Folder) -> Self {
        Self::on(folder, "film.toml")
    }

    fn on(folder: &Folder, name: &str) -> Self {
        let show = |ui: &mut egui::Ui, studio: &mut Studio| {
            studio.advance();
            studio.show(ui);
        };
        let mut bench = Self(
            Harness::builder().with_size([1280.0, 720.0]).with_max_steps(64).build_ui_state(show, open(folder, name)),
        );
        bench.0.run_steps(2);
        bench
    }

    fn studio(&mut self) -> &mut Studio {
        self.0.state_mut()
    }

    fn text(&self) -> String {
        self.0.state().document().text.to_string()
    }

    #[track_caller]
    fn until(&mut self, what: &str, is_so: impl Fn(&mut Self) -> bool) {
        eventually(what, || {
            self.0.step();
            is_so(self).then_some(())
        });
    }

    /// Waits for the picture and for all that the panels have asked for.
    #[track_caller]
    fn settle(&mut self) {
        self.0.step();
        self.until("the picture was ready", |bench| bench.studio().is_settled());
    }

    #[track_caller]
    fn click(&mut self, label: &str) {
        self.0.get_by_label(label).click_accesskit();
        self.0.run_steps(3);
        self.finish_save();
    }

    fn finish_save(&mut self) {
        self.studio().finish_save(true);
        self.0.run_steps(2);
    }

    fn press(&mut self, modifiers: Modifiers, key: Key) {
        self.0.key_press_modifiers(modifiers, key);
        self.0.run_steps(2);
        self.finish_save();
    }

    fn key(&mut self, key: Key) {
        self.press(Modifiers::NONE, key);
    }

    /// Types in place of what the field with the focus holds.
    fn enter(&mut self, text: &str) {
        self.press(Modifiers::COMMAND, Key::A);
        self.0.event(Event::Text(text.into()));
        self.key(Key::Enter);
    }

    /// Of the widgets with a label, the field and not the words beside it.
    #[track_caller]
    fn fill(&mut self, label: &str, text: &str) {
        self.0.get_all_by_label(label).next_back().unwrap().focus();
        self.0.run_steps(2);
        self.enter(text);
    }

    fn down(&mut self, pos: Pos2, modifiers: Modifiers, pressed: bool) {
        self.0.event(Event::ModifiersChanged(modifiers));
        self.0.event(Event::PointerMoved(pos));
        self.0.event(Event::PointerButton { pos, button: PointerButton::Primary, pressed, modifiers });
        self.0.step();
    }

    fn drag_on_screen(&mut self, modifiers: Modifiers, way: &[Pos2]) {
        self.down(way[0], modifiers, true);
        way[1..].iter().for_each(|&at| self.0.event(Event::PointerMoved(at)));
        self.down(way[way.len() - 1], modifiers, false);
        self.0.event(Event::ModifiersChanged(Modifiers::NONE));
        self.0.run_steps(2);
    }

    /// A place in a frame of 1920 by 1080.
    fn place(&self, [x, y]: [f32; 2]) -> Pos2 {
        self.0.state().frame_rect().lerp_inside([x / 1920.0, y / 1080.0])
    }

    fn drag(&mut self, way: &[[f32; 2]]) {
        self.drag_on_screen(Modifiers::NONE, &Vec::from_iter(way.iter().map(|&at| self.place(at))));
    }

    /// A square with sides of 200, from its top left.
    fn square(&mut self, x: f32, y: f32) {
        self.drag(&[[x, y], [x + 200.0, y], [x + 200.0, y + 200.0], [x, y + 200.0], [x, y]]);
    }

    fn go_to(&mut self, frame: f64) {
        self.studio().go_to(frame);
        self.0.step();
    }

    #[track_caller]
    fn own(&self, plane: usize, key: usize) -> UnsavedArt {
        let document = self.0.state().document();
        document.own[document.art_name(plane, key).unwrap()].clone()
    }

    #[track_caller]
    fn sketch(&self, key: usize) -> std::sync::Arc<Sketch> {
        let UnsavedArt::Sketch(sketch) = self.own(0, key) else { panic!("it is a painting") };
        sketch
    }

    /// The box round all the lines of one of the first plane's keys.
    #[track_caller]
    fn assert_bounds(&self, key: usize, expected: [f64; 4]) {
        let own =
            self.sketch(key).figures.iter().filter_map(|figure| figure.bounds()).reduce(|a, b| a.union(b)).unwrap();
        assert!(
            [own.x0, own.y0, own.x1, own.y1].iter().zip(expected).all(|(own, expected)| (own - expected).abs() < 2.5),
            "{own:?} is not {expected:?}"
        );
    }

    fn frames(&mut self, row: Row) -> Vec<i64> {
        self.studio().document().keys(row).iter().map(|key| key.get("frame").unwrap().as_integer().unwrap()).collect()
    }

    fn notice(&self) -> String {
        self.0.state().notice.as_ref().map(|notice| notice.text.clone()).unwrap_or_default()
    }
}
