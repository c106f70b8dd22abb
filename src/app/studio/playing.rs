//! Controls that are played in the studio, and binding a drive to one by moving it.

use super::{Edit, Studio, TablePath};
use crate::scene::Played;

impl Studio {
    /// Binds the drive at `place` to the next control that is moved, or with `None` gives that up.
    pub(super) fn bind(&mut self, place: Option<TablePath>) {
        self.desk.take_moved();
        self.binding = place;
    }

    /// Finishes any binding, and returns the levels of the controls that have been played.
    pub(super) fn played(&mut self) -> Played {
        if let Some(name) = self.binding.as_ref().and_then(|_| self.desk.take_moved())
            && let Some(place) = self.binding.take().filter(|place| self.document().table(place).is_some())
        {
            let unused = ["hz", "phase", "band"].map(|setting| Edit::unset(place.clone(), setting));
            self.apply(&Edit::All(unused.into_iter().chain([Edit::set(place, "from", name)]).collect()));
        }
        self.desk.follow(self.scene(), true);
        self.desk.take_changes();
        self.desk.take_unsent();
        self.desk.played()
    }
}
