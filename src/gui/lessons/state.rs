//! The state of the Lessons tab, and how opening a page sets up the workbench.

use std::path::PathBuf;

use crate::Result;
use crate::documents::{Lesson, Page};
use crate::gui::compare::CompareState;
use crate::gui::inspect::InspectState;
use crate::gui::workbench::{Tab, Workbench};

/// The lessons that are available, and the page that is open.
pub struct LessonsState {
    /// The bundled lessons, followed by the user's own if one has been opened.
    pub lessons: Vec<Lesson>,
    /// The file of the user's own lesson, if there is one.
    pub own: Option<PathBuf>,
    /// The indices of the open lesson and of its open page, or `None` while the list of lessons is shown.
    pub place: Option<[usize; 2]>,
}

impl Default for LessonsState {
    fn default() -> Self {
        Self { lessons: Lesson::bundled(), own: None, place: None }
    }
}

impl LessonsState {
    pub fn page(&self) -> Option<(&Lesson, &Page)> {
        let [lesson, page] = self.place?;
        self.lessons.get(lesson).and_then(|lesson| Some((lesson, lesson.pages.get(page)?)))
    }

    /// Returns the page that is `turns` pages away, counting through all the lessons. Beyond either end it
    /// returns `None`, which stands for the list of lessons.
    pub fn after(&self, turns: isize) -> Option<[usize; 2]> {
        let places = self
            .lessons
            .iter()
            .enumerate()
            .flat_map(|(index, lesson)| (0..lesson.pages.len()).map(move |page| Some([index, page])));
        let places: Vec<_> = [None].into_iter().chain(places).collect();
        let now = places.iter().position(|place| *place == self.place).unwrap_or(0);
        places.get(now.checked_add_signed(turns)?).copied().flatten()
    }

    /// Adds the user's own lesson in place of any earlier one, and returns its first page.
    pub fn add_own(&mut self, lesson: Lesson) -> [usize; 2] {
        self.lessons.truncate(self.lessons.len() - usize::from(self.own.is_some()));
        self.own = Some(lesson.path.clone());
        self.lessons.push(lesson);
        [self.lessons.len() - 1, 0]
    }
}

impl Workbench {
    /// Opens a page, and sets up the run and the Compare and Inspect views as the page describes.
    pub fn turn_to(&mut self, place: Option<[usize; 2]>) -> Result<()> {
        self.lessons_state.place = place;
        self.tab = Tab::Lessons;
        self.notice = None;
        let Some((lesson, page)) = self.lessons_state.page() else { return Ok(()) };
        let plan = lesson.plan(page)?;
        let image = lesson.image(page)?;
        let page = page.clone();
        self.run_to(plan, page.steps_to_take());
        self.request.is_slow = page.slow_motion;
        self.request.wants_baselines = page.baselines;
        self.shows_whole_run = true;
        self.compare_state.replace(CompareState::of_page(&page, image), None);
        self.inspect_state.replace(InspectState::of_page(&page));
        self.panes = None;
        self.inspection = None;
        Ok(())
    }
}
