//! The studio: `multiplane edit`.
//!
//! ```text
//! window, tablet ─► panels ─► tools, commands ─ Edit ─► document ─ scene ─► player ─► display
//!                      ▲                                   │                  previews ─┐
//!                      └───────────────────────────────────┼────────────────────────────┘
//!                                                          └─► files: save, autosave, export
//! ```
//!
//! `document`, `sketch`, `board` and `files` know nothing of egui, and only `window` and `tablet` know of winit and
//! wgpu. The picture comes from the same player as in `play`. egui draws a stroke over it until the player has a frame
//! that includes the stroke, so drawing never waits for line matching or for mipmaps.

mod board;
mod breakdowns;
mod commands;
mod document;
mod exposing;
mod figures;
mod files;
mod filing;
mod flight;
mod importing;
mod keying;
mod layout;
mod panels;
mod player;
mod playing;
mod preferences;
mod previews;
mod recovery;
mod sheet;
mod sketch;
mod tablet;
mod tool_settings;
mod tools;
mod window;

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use crate::app::controls::Config;
use crate::app::desk::Desk;
use crate::cel::display_list::Look;
use crate::cel::error::{Error, Report, Result};
use crate::disk::Reader;
use crate::host::Runtime;
use crate::scene::{Plane, Scene, Subject};
pub use board::{Brush, Implement, PaintBoard, WetStroke};
pub use commands::StudioCommand;
pub use document::{Document, Edit, KeyArt, Row, TablePath, UndoHistory, UnsavedArt};
pub use files::SceneHome;
use files::{DocumentFiles, Export};
use filing::Question;
use flight::Flight;
pub use importing::ImportOptions;
use layout::SceneLayout;
pub use panels::PlayChooser;
use player::StudioPlayer;
use preferences::Preferences;
use previews::Previews;
use sheet::ChosenKeys;
pub use sketch::{PenSmoother, Sketch, SketchItem};
pub use tool_settings::Tool;
use tool_settings::ToolSettings;
pub use window::edit;

/// A handle with which other threads wake the window's event loop.
#[derive(Clone)]
pub struct WindowWaker {
    wake: Arc<dyn Fn() + Send + Sync>,
    has_rung: Arc<AtomicBool>,
}

impl WindowWaker {
    pub fn new(wake: impl Fn() + Send + Sync + 'static) -> Self {
        Self { wake: Arc::new(wake), has_rung: Arc::default() }
    }

    /// Wakes the event loop to check for messages, without asking for a redraw.
    fn tap(&self) {
        (self.wake)();
    }

    /// Wakes the event loop and asks for a redraw.
    fn ring(&self) {
        self.has_rung.store(true, Ordering::Relaxed);
        self.tap();
    }
}

/// What the middle of the window shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StudioView {
    /// The chosen plane alone, square on.
    Flat,
    Observer,
    /// The observer's view, beside a view of the stand from outside.
    Stand,
}

/// What was last copied.
enum Clipboard {
    Figures(kurbo::Rect, Vec<SketchItem>),
    /// A key's row and frame, with its art if it has any.
    Key(Row, f64, Option<KeyArt>),
    /// Several keys, and whether they were cut. They stay where they are until they are pasted.
    Keys(ChosenKeys, bool),
}

/// A message in the status bar.
pub struct Notice {
    pub text: String,
    pub is_fault: bool,
    /// Whether the next edit makes the message untrue, and so clears it.
    ends_with_edit: bool,
    since: Instant,
}

/// The whole state of the editor, apart from its window.
pub struct Studio {
    pub history: UndoHistory,
    files: DocumentFiles,
    pub export: Option<Export>,
    pub studio_player: StudioPlayer,
    layout: SceneLayout,
    previews: Previews,
    pub flight: Flight,
    pub desk: Desk,
    /// The drive that is waiting to be bound to the next control that moves.
    binding: Option<TablePath>,
    pub tool_settings: ToolSettings,
    pub view: StudioView,
    pub look: Look,
    /// The chosen row of the timeline. `plane` is the plane that was chosen most recently.
    pub row: Row,
    pub plane: usize,
    pub chosen_keys: ChosenKeys,
    /// The frame to go back to when the key that flips to a neighbouring drawing is let go.
    flipped_from: Option<f64>,
    /// The preferences, and those that were last read or written.
    pub preferences: Preferences,
    kept_preferences: Preferences,
    /// The first and last frames to loop over.
    pub range: Option<[f64; 2]>,
    tool_state: tools::ToolState,
    clipboard: Option<Clipboard>,
    pub notice: Option<Notice>,
    pub question: Option<Question>,
    /// The questions to ask after the present one has been answered.
    later_questions: VecDeque<Question>,
    panels: panels::Panels,
    /// The edition of the history that the autosave and the file watcher were last told about.
    autosaved: Option<u64>,
    pub has_quit: bool,
    warnings: (std::sync::mpsc::Sender<Report>, std::sync::mpsc::Receiver<Report>),
    autosaves: PathBuf,
    waker: WindowWaker,
    runtime: Runtime,
}

/// The message for an error. One in the scene's text loses its file and line, since the artist does not see that text.
fn cause(fault: &Error, document: &Document) -> String {
    match fault {
        Error::Input(report) if *report.file == *document.origin => report.cause.clone(),
        _ => fault.to_string(),
    }
}

/// The user's folder of autosaves.
fn usual_autosaves() -> PathBuf {
    dirs::state_dir().or_else(dirs::data_local_dir).unwrap_or_else(std::env::temp_dir).join("multiplane/autosave")
}

fn reader(warnings: &std::sync::mpsc::Sender<Report>, waker: &WindowWaker) -> Arc<Reader> {
    let (warnings, waker) = (warnings.clone(), waker.clone());
    Arc::new(Reader::new(move |warning| warnings.send(warning.clone()).map(|()| waker.tap()).unwrap_or_default()))
}

impl Studio {
    /// Opens the scene at `path`, which need not exist. Unsaved work is kept under `autosaves`.
    pub fn open(path: Option<&Path>, autosaves: &Path, config: Config, waker: WindowWaker) -> Result<Self> {
        let (runtime, warnings) = (Runtime::start()?, std::sync::mpsc::channel());
        let (files, history) = DocumentFiles::open(path, autosaves, reader(&warnings.0, &waker), &waker)?;
        let preferences = Preferences::read(&Preferences::path(autosaves));
        let (desk, on_play) = (Desk::default(), waker.clone());
        desk.watch(move || on_play.ring());
        let mut studio = Self {
            layout: SceneLayout::empty(),
            studio_player: StudioPlayer::new(runtime.handle().clone(), waker.clone(), warnings.0.clone()),
            look: history.scene().look,
            history,
            files,
            export: None,
            previews: Previews::default(),
            flight: Flight::new(config),
            desk,
            binding: None,
            tool_settings: ToolSettings::default(),
            view: StudioView::Observer,
            row: Row::Observer,
            plane: 0,
            chosen_keys: ChosenKeys::default(),
            flipped_from: None,
            kept_preferences: preferences.clone(),
            preferences,
            range: None,
            tool_state: tools::ToolState::default(),
            clipboard: None,
            notice: None,
            question: None,
            later_questions: VecDeque::new(),
            panels: panels::Panels::default(),
            autosaved: None,
            has_quit: false,
            warnings,
            autosaves: autosaves.into(),
            waker,
            runtime,
        };
        studio.change(|_| Ok(()));
        studio.greet();
        Ok(studio)
    }

    pub fn document(&self) -> &Document {
        self.history.document()
    }

    pub fn scene(&self) -> &Arc<Scene> {
        self.history.scene()
    }

    fn chosen_plane(&self) -> Option<&Plane> {
        self.scene().planes.get(self.plane)
    }

    /// The frame under the playhead.
    pub fn frame(&self) -> f64 {
        self.studio_player.playhead
    }

    /// The subject that the handles and the gamepad move.
    fn subject(&self) -> Subject {
        if self.row == Row::Observer || self.chosen_plane().is_none() {
            Subject::Observer
        } else {
            Subject::Plane(self.plane)
        }
    }

    pub fn choose(&mut self, row: Row) {
        (self.row, self.plane) = (row, row.plane().unwrap_or(self.plane));
    }

    fn say(&mut self, text: impl Into<String>) {
        self.notice = Some(Notice { text: text.into(), is_fault: false, ends_with_edit: false, since: Instant::now() });
        self.waker.ring();
    }

    /// Returns the value of `outcome`, or shows its error in the status bar.
    fn report<T>(&mut self, outcome: Result<T>) -> Option<T> {
        let say = |fault| {
            self.notice = Some(Notice {
                text: cause(&fault, self.history.document()),
                is_fault: true,
                ends_with_edit: true,
                since: Instant::now(),
            });
            self.waker.ring();
        };
        outcome.map_err(say).ok()
    }

    /// Changes the history and updates everything that depends on it. Returns whether the change succeeded.
    fn change(&mut self, change: impl FnOnce(&mut UndoHistory) -> Result<()>) -> bool {
        let (look, edition) = (self.scene().look, self.history.edition());
        let changed = change(&mut self.history).and_then(|()| self.layout.follow(&self.history));
        if self.history.edition() != edition {
            self.notice.take_if(|notice| notice.ends_with_edit);
            let is_cut = self.document().field(&TablePath::FILM, "frames").is_some();
            if is_cut && self.frame() >= self.scene().frames.into() {
                self.say("This is past the film's end. Clear or raise Frames, under Film");
            }
            self.waker.ring();
        }
        if self.scene().look != look {
            self.look = self.scene().look;
        }
        let planes = self.scene().planes.len();
        self.plane = self.plane.min(planes.saturating_sub(1));
        if self.row.plane().is_some_and(|plane| plane >= planes) {
            self.row = if planes > 0 { Row::Art(self.plane) } else { Row::Observer };
        }
        self.report(changed).is_some()
    }

    /// Whether none of some planes is locked. If one is, the status bar says so.
    fn may_change(&mut self, planes: impl IntoIterator<Item = usize>) -> bool {
        let locked =
            planes.into_iter().filter_map(|plane| self.scene().planes.get(plane)).find(|own| own.in_studio.is_locked);
        let words = locked.map(|own| format!("{} is locked. Click its padlock in the timeline to change it", own.name));
        words.map(|words| self.say(words)).is_none()
    }

    /// Writes the preferences if they have changed.
    fn keep_preferences(&mut self) {
        if self.preferences != self.kept_preferences {
            self.kept_preferences = self.preferences.clone();
            self.preferences.write(&Preferences::path(&self.autosaves));
        }
    }

    /// Applies an edit as one step that can be undone. If that fails, shows the error and returns false.
    pub fn apply(&mut self, edit: &Edit) -> bool {
        self.may_change(edit.planes()) && self.change(|history| history.apply(edit))
    }

    /// Like [`Self::apply`], except that all the edits of one drag make a single step.
    fn amend(&mut self, gesture: u64, edit: &Edit) -> bool {
        self.may_change(edit.planes()) && self.change(|history| history.amend(gesture, edit))
    }

    /// Handles messages from other threads, and returns whether there is anything new to draw.
    pub fn advance(&mut self) -> bool {
        self.attend_to_files();
        // Leaks are marked on the picture, so they are not reported in the status bar.
        while let Ok(warning) = self.warnings.1.try_recv() {
            if !crate::disk::is_escape(&warning) {
                self.report::<()>(Err(Error::Input(warning)));
            }
        }
        self.fly();
        let solo = (self.view == StudioView::Flat && self.chosen_plane().is_some()).then_some(self.plane);
        let mut overrides = if solo.is_some() { Default::default() } else { self.flight.overrides.clone() };
        overrides.played = self.played();
        let shown = self.studio_player.advance(&self.history, solo, self.look, overrides);
        let is_new = self.report(shown).unwrap_or_default();
        self.waker.has_rung.swap(false, Ordering::Relaxed) || is_new
    }

    /// When [`Self::advance`] must next be called, unless another thread wakes the window first.
    pub fn next_due(&self) -> Option<Instant> {
        [self.studio_player.next_due(), self.flight.next_due()].into_iter().flatten().min()
    }
}
