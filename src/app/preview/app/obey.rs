//! Carrying out the commands that come from the controls.

use winit::event_loop::ActiveEventLoop;
use winit::window::Fullscreen;

use super::PreviewApp;
use crate::animate::signal::Modulation;
use crate::app::controls::PlayerCommand;
use crate::app::preview::Rate;
use crate::app::studio::PlayChooser;
use crate::cel::display_list::Look;
use crate::host::Clock;

impl PreviewApp {
    pub(super) fn obey(&mut self, event_loop: &ActiveEventLoop, command: PlayerCommand) {
        let Some(window) = &self.window else { return };
        let is_recording = self.flight_controls.recorder.is_some();
        match command {
            PlayerCommand::HandBack
            | PlayerCommand::Throttle(_)
            | PlayerCommand::Orbit
            | PlayerCommand::Choose(_)
            | PlayerCommand::MovePlane
            | PlayerCommand::Stand => {
                self.overlay.show_instruments();
                return self.repaint();
            }
            PlayerCommand::Transport(_)
            | PlayerCommand::NextRate
            | PlayerCommand::NextPhosphor
            | PlayerCommand::NextLook
            | PlayerCommand::Steady
                if is_recording =>
            {
                self.overlay.remark("Not while a take is being recorded")
            }
            PlayerCommand::Record => self.toggle_take(),
            PlayerCommand::Keep => self
                .takes
                .keep()
                .into_iter()
                .for_each(|saved| self.overlay.remark(format!("Kept {}", saved.path.display()))),
            PlayerCommand::Discard => match self.takes.discard(&mut self.flight_controls, &mut self.show) {
                Ok(true) => self.overlay.remark("The take was thrown away"),
                Ok(false) => {}
                Err(fault) => self.show.note_fault(fault),
            },
            PlayerCommand::Steady => {
                self.takes.is_steadied ^= true;
                self.overlay.remark(if self.takes.is_steadied {
                    "The next take will be steadied"
                } else {
                    "The next take will be just as it is flown"
                });
            }
            PlayerCommand::NextLook => self.change_look(),
            PlayerCommand::Transport(transport) => {
                self.show.player.set_clock(transport.apply(self.show.player.clock()))
            }
            PlayerCommand::NextRate => {
                let rates = [Rate::Film, Rate::Fixed(12.0), Rate::Fixed(24.0), Rate::Display];
                let later = rates.into_iter().skip_while(|&rate| rate != self.options.rate).skip(1);
                self.options.rate =
                    later.into_iter().find(|&rate| rate != Rate::Fixed(self.show.scene.fps)).unwrap_or_default();
                self.follow_rate();
            }
            PlayerCommand::NextPhosphor => {
                let (known, current) = (&self.show.scene.phosphors, self.tube().phosphor);
                let next = known.iter().position(|phosphor| *phosphor == current).map_or(0, |index| index + 1);
                self.phosphor = Some(known[next % known.len()].name.clone());
            }
            PlayerCommand::Arm => match self.laser() {
                Some(laser) => _ = laser.set_armed(true),
                None => self.overlay.remark("There is no laser to arm"),
            },
            PlayerCommand::Mirrors => {
                self.mirrors = self.mirrors.is_none().then(|| self.options.rig.for_laser(Modulation::Level));
                self.is_fresh = self.frame.is_some();
                self.overlay.remark(if self.mirrors.is_some() {
                    "As a laser's mirrors would draw it"
                } else {
                    "As it is drawn"
                });
            }
            PlayerCommand::Graticule => self.flip_graticule ^= true,
            PlayerCommand::FullScreen => {
                window.set_fullscreen(window.fullscreen().is_none().then_some(Fullscreen::Borderless(None)))
            }
            PlayerCommand::Open => {
                let near = self.show.inputs.paths.first().cloned().unwrap_or("film".into());
                self.chooser = Some(PlayChooser::new(&near));
            }
            PlayerCommand::Lanes => self.overlay.lanes ^= true,
            PlayerCommand::Help => self.overlay.help ^= true,
            PlayerCommand::Back if self.overlay.help => self.overlay.help = false,
            PlayerCommand::Back if is_recording => self.toggle_take(),
            PlayerCommand::Back if self.show.has_bad_drop() => self.show.forget_drop(),
            PlayerCommand::Back if window.fullscreen().is_some() => window.set_fullscreen(None),
            PlayerCommand::Back | PlayerCommand::Quit => event_loop.exit(),
        }
        self.wake_timeline();
    }

    /// Switches between the looks. Switching to colour pauses on a whole frame; switching to the scope keeps the clock.
    fn change_look(&mut self) {
        let (look, clock) =
            (if self.look() == Look::Scope { Look::Colour } else { Look::Scope }, self.show.player.clock());
        if look == Look::Colour {
            self.show.player.set_clock(Clock { playing: false, origin: (clock.origin + 1e-6).floor(), ..clock });
        }
        self.look = Some(look);
        self.pace.start_again();
    }

    pub(super) fn toggle_take(&mut self) {
        if let Err(fault) = self.takes.toggle(&mut self.flight_controls, &mut self.show) {
            self.show.note_fault(fault);
        }
    }

    /// Acts on all input from the controls, up to the present.
    pub(super) fn listen(&mut self, event_loop: &ActiveEventLoop) {
        loop {
            let commands = self.flight_controls.catch_up(&self.show.player.tempo());
            if commands.is_empty() {
                break;
            }
            commands.into_iter().for_each(|command| self.obey(event_loop, command));
        }
        if self.flight_controls.is_moving() {
            self.overlay.show_instruments();
        }
        if let Some(remark) = self.flight_controls.remark.take() {
            self.overlay.remark(remark);
            self.repaint();
        }
        if std::mem::take(&mut self.flight_controls.has_heard) && self.overlay.help {
            self.repaint();
        }
        self.flight_controls
            .recorder
            .iter()
            .filter_map(|recorder| recorder.fault())
            .for_each(|fault| self.show.note_fault(fault));
    }
}
