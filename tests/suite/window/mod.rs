//! The window's main flows, clicked through with no display.

mod classify;
mod compare;
mod disk;
mod stress;
mod teaching;
mod train;
mod tune;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use atomscope::documents::Opening;
use atomscope::gui::App;
use atomscope::jobs::Plan;
use egui::accesskit::Role;
use egui::{Key, Modifiers};
use egui_kittest::kittest::{By, NodeT, Queryable};
use egui_kittest::{Harness, Node};

struct Window(Harness<'static, App>);

#[derive(Debug)]
struct Dropped(PathBuf);

impl egui::DroppedFile for Dropped {
    fn path(&self) -> &Path {
        &self.0
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        std::fs::read(&self.0).map_err(|error| error.to_string())
    }
}

impl Window {
    fn on(opening: Opening, autosaves: Option<&Path>) -> Self {
        let app = |context: &mut eframe::CreationContext<'_>| {
            App::new(&context.egui_ctx, opening, autosaves.map(PathBuf::from)).unwrap()
        };
        Self(Harness::builder().with_size([1440.0, 1100.0]).build_eframe(app))
    }

    fn open(plan: Plan) -> Self {
        let mut window = Self::on(plan.into(), None);
        window.wait_for("Held-out error");
        window
    }

    /// Paused at step 0, so that what follows does not depend on the machine's speed.
    fn paused(plan: Plan) -> Self {
        let mut window = Self::open(plan);
        window.click("Pause");
        window.click("Restart");
        window.wait_for("Step 0 · paused");
        window
    }

    fn texts(&self) -> Vec<String> {
        let text = |node: Node<'_>| node.accesskit_node().label().or(node.value());
        self.0.query_all(By::new().predicate(|_| true)).filter_map(text).collect()
    }

    /// The limit only keeps a broken window from hanging the tests.
    fn wait_until(&mut self, what: &str, holds: impl Fn(&[String]) -> bool) {
        let started = Instant::now();
        loop {
            self.0.step();
            if holds(&self.texts()) {
                return;
            }
            assert!(
                started.elapsed() < Duration::from_secs(120),
                "never saw {what} among {:?}",
                self.texts()
            );
            std::thread::sleep(Duration::from_millis(5));
        }
    }

    fn wait_for(&mut self, part: &str) {
        self.wait_until(part, |texts| texts.iter().any(|text| text.contains(part)));
    }

    /// The text that follows a card's title, which is its headline figure.
    fn headlines(texts: &[String], title: &str) -> Vec<String> {
        texts.windows(2).filter(|pair| pair[0] == title).map(|pair| pair[1].clone()).collect()
    }

    fn wait_for_headline(&mut self, title: &str, figure: &str) {
        self.wait_until(figure, |texts| {
            Self::headlines(texts, title).iter().any(|headline| headline == figure)
        });
    }

    fn click(&mut self, label: &str) {
        self.wait_for(label);
        let button = self.0.query_all_by_role_and_label(Role::Button, label).last();
        button.or_else(|| self.0.get_all_by_label(label).last()).unwrap().click();
        self.0.run_steps(3);
    }

    fn enter(&mut self, field: &str, text: &str) {
        self.0.get_by_role_and_label(Role::TextInput, field).focus();
        self.0.run_steps(2);
        self.press(Modifiers::COMMAND, Key::A);
        self.0.get_by_role_and_label(Role::TextInput, field).type_text(text);
        self.0.step();
        self.0.key_press(Key::Enter);
        self.0.run_steps(3);
    }

    /// Switches to typed paths, so that no file dialog of the system opens.
    fn type_paths(&mut self) {
        self.press(Modifiers::COMMAND, Key::L);
    }

    fn press(&mut self, modifiers: Modifiers, key: Key) {
        self.0.key_press_modifiers(modifiers, key);
        self.0.run_steps(3);
    }

    fn save_as(&mut self, path: &Path) {
        self.wait_for("The path to write");
        self.enter("The path to write", path.to_str().unwrap());
        self.wait_for(&format!("Saved {}", path.display()));
    }

    fn drop_file(&mut self, path: PathBuf) {
        self.0.input_mut().dropped_files.push(Arc::new(Dropped(path)));
        self.0.step();
    }
}
