//! The lessons, the page that is open, and how a page sets the workbench up.

use std::path::PathBuf;

use crate::Result;
use crate::documents::{Lesson, Page};
use crate::gui::compare::Setup;
use crate::gui::inspect::Study;
use crate::gui::workbench::{Tab, Workbench};

pub struct Course {
    /// The bundled ones, and then perhaps the user's own.
    pub lessons: Vec<Lesson>,
    /// The file of the last, if it is the user's.
    pub own: Option<PathBuf>,
    /// The lesson and the page.
    pub place: Option<[usize; 2]>,
}

impl Default for Course {
    fn default() -> Self {
        Self { lessons: Lesson::bundled(), own: None, place: None }
    }
}

impl Course {
    pub fn page(&self) -> Option<(&Lesson, &Page)> {
        let [lesson, page] = self.place?;
        self.lessons.get(lesson).and_then(|lesson| Some((lesson, lesson.pages.get(page)?)))
    }

    /// The page so many `turns` away, through all the lessons; `None` is the contents, at either end.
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

    /// Takes the place of any earlier one of the user's, and returns its first page.
    pub fn add_own(&mut self, lesson: Lesson) -> [usize; 2] {
        self.lessons.truncate(self.lessons.len() - usize::from(self.own.is_some()));
        self.own = Some(lesson.path.clone());
        self.lessons.push(lesson);
        [self.lessons.len() - 1, 0]
    }
}

impl Workbench {
    pub fn turn_to(&mut self, place: Option<[usize; 2]>) -> Result<()> {
        (self.course.place, self.tab, self.notice) = (place, Tab::Lessons, None);
        let Some((lesson, page)) = self.course.page() else { return Ok(()) };
        let (plan, image, page) = (lesson.plan(page)?, lesson.image(page)?, page.clone());
        self.run_to(plan, page.steps_to_take());
        (self.request.is_slow, self.request.wants_baselines, self.shows_whole_run) =
            (page.slow_motion, page.baselines, true);
        self.setup.replace(Setup::of_page(&page, image), None);
        self.study.replace(Study::of_page(&page));
        (self.panes, self.inspection) = (None, None);
        Ok(())
    }
}
