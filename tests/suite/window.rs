//! The window's main flows, clicked through with no display.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use atomscope::experiment::Plan;
use atomscope::files;
use atomscope::gui::App;
use egui::accesskit::Role;
use egui::{Key, Modifiers};
use egui_kittest::kittest::{By, NodeT, Queryable};
use egui_kittest::{Harness, Node};

use crate::support::*;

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
    fn open(plan: Plan) -> Self {
        let mut window = Self(
            Harness::builder()
                .with_size([1440.0, 1100.0])
                .build_eframe(|context| App::new(&context.egui_ctx, plan).unwrap()),
        );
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
                "never saw {what} among {:#?}",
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
        self.0.get_by_role_and_label(Role::TextInput, field).type_text(text);
        self.0.step();
        self.0.key_press(Key::Enter);
        self.0.run_steps(3);
    }

    fn drop_file(&mut self, path: PathBuf) {
        self.0.input_mut().dropped_files.push(Arc::new(Dropped(path)));
        self.0.step();
    }
}

#[test]
fn it_opens_on_a_run_that_is_learning() {
    let mut window = Window::open(Plan::default());
    window.wait_for("5 pictures · 100,000 patches");
    window.wait_until("a later step", |texts| {
        texts.iter().any(|text| text.starts_with("Step ") && text != "Step 0")
    });
    for title in ["Objective", "Sparsity", "KKT violations", "before SMO", "256 atoms"] {
        window.wait_for(title);
    }
}

#[test]
fn stepping_gives_the_librarys_numbers_and_a_restart_repeats_them() {
    let mut window = Window::paused(small_plan(""));
    let probe =
        atomscope::experiment::Probe::of(&trained(&small_plan(""), 2).trainer, &Default::default()).unwrap();
    for _ in 0..2 {
        window.click("Step");
        window.click("Step");
        window.wait_for("Step 2 · paused");
        window.wait_for_headline("Sparsity", &format!("{:.1}", probe.measurement.score.mean_nonzeros()));
        window.click("Restart");
        window.wait_for("Step 0 · paused");
    }
    window.click("Previous run");
    window.wait_for("Step 2 · paused");
    window.click("New seed");
    window.wait_for("seed 1");
}

#[test]
fn settings_act_live_and_leave_marks() {
    let mut window = Window::paused(small_plan("lambda=1"));
    window.click("Step");
    window.wait_for("Step 1 · paused");
    window.enter("λ sparsity penalty", "900");
    window.wait_for("λ 1 → 900");
    window.wait_for("Every code is zero");
    window.click("Set λ to auto");
    window.click("FSA · L0");
    window.wait_for("FASE → FSA");
    window.wait_for("Gradient left on the support");
    window.0.get_by_role_and_label(Role::Slider, "k non-zeros").set_value_accesskit(3.0);
    window.wait_for("k 8 → 3");
    window.wait_for_headline("Sparsity", "3.0");
    window.wait_for("Step 1 · paused");
    window.enter("k non-zeros", "many");
    window.wait_for("cannot be many");
}

#[test]
fn divergence_stops_the_run_and_one_click_mends_it() {
    let mut window = Window::open(small_plan("method=fsa"));
    window.enter("η step", "5");
    window.wait_for("FSA diverged");
    window.wait_for(" · stopped");
    window.click("Set η to auto");
    window.wait_until("the run going on", |texts| !texts.iter().any(|text| text.contains("stopped")));
}

#[test]
fn an_atom_grows_under_the_pointer_and_a_click_describes_it() {
    let mut window = Window::paused(small_plan("atoms=49"));
    window.0.get_by_role_and_label(Role::Image, "Atoms").hover();
    window.wait_for("Atom 24 · used by");
    window.0.get_by_role_and_label(Role::Image, "Atoms").click();
    window.wait_until("its details", |texts| {
        Window::headlines(texts, "Atom 24").iter().any(|text| text.contains("nearest twin"))
    });
    window.wait_for("patches that use it most");
    let (twin, _) = trained(&small_plan("atoms=49"), 0).trainer.model().dictionary.nearest_twin(24).unwrap();
    window.click("Go to the twin");
    window.wait_until("the twin", |texts| texts.contains(&format!("Atom {twin}")));
}

#[test]
fn files_are_dropped_refused_saved_and_opened() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    files::write_png(&path("own.png"), &scene(30, 30, 3), [0.0, 1.0]).unwrap();
    files::write_png(&path("tiny.png"), &scene(3, 3, 1), [0.0, 1.0]).unwrap();
    let mut window = Window::paused(small_plan("hold-out=0"));
    window.drop_file(path("own.png"));
    window.wait_for("1 picture · 625 patches");
    window.click("Step");
    window.wait_for(" · paused");
    window.drop_file(path("tiny.png"));
    window.wait_for("tiny.png: at 3×3 it is smaller");
    window.wait_for("1 picture · 625 patches");

    window.0.key_press_modifiers(Modifiers::COMMAND | Modifiers::SHIFT, Key::S);
    window.0.run_steps(3);
    window.enter("The path of the new .npz file", path("mine").to_str().unwrap());
    window.wait_for("Saved step");
    let saved = files::read_model(&path("mine.npz")).unwrap();
    assert_eq!(saved.model.dictionary.atoms().dim(), (40, 108));

    let mut other = Window::open(small_plan("atoms=20"));
    other.0.key_press_modifiers(Modifiers::COMMAND | Modifiers::SHIFT, Key::O);
    other.0.run_steps(3);
    other.enter("The path of a picture, a folder, a table or a model", path("mine.npz").to_str().unwrap());
    other.wait_for("40 atoms");
    other.wait_for(&format!("Step {} · paused", indicatif::HumanCount(saved.progress.steps as u64)));
}

#[test]
fn compare_shows_fsa_beside_lars_under_one_zoom() {
    let folder = tempfile::tempdir().unwrap();
    files::write_png(&folder.path().join("own.png"), &scene(60, 80, 1), [0.0, 1.0]).unwrap();
    let mut window = Window::paused(small_plan("k=3"));
    window.click("Compare");
    window.drop_file(folder.path().join("own.png"));
    window.wait_for("80 × 60");
    window.wait_for("All panes finished");
    let psnr = |window: &Window, method: &str| -> f64 {
        Window::headlines(&window.texts(), method)
            .iter()
            .find_map(|text| text.strip_suffix(" dB")?.parse().ok())
            .unwrap()
    };
    let shrunken = psnr(&window, "LARS");
    assert!(psnr(&window, "FSA") > shrunken);
    window.click("Refit on the chosen atoms");
    window.wait_for("All panes finished");
    assert!(psnr(&window, "LARS") > shrunken);

    window.0.get_by_label("Errors of LARS").hover();
    window.0.event(egui::Event::Zoom(2.0));
    window.wait_for("Zoomed 2.0×");
}

#[test]
fn compare_takes_any_methods_dictionaries_and_views() {
    let folder = tempfile::tempdir().unwrap();
    files::write_png(&folder.path().join("own.png"), &scene(40, 50, 3), [0.0, 1.0]).unwrap();
    let mut window = Window::paused(small_plan("k=3"));
    window.click("Compare");
    window.drop_file(folder.path().join("own.png"));
    window.wait_for("50 × 40");
    window.click("Add a method ▾");
    window.click("FASE");
    window.wait_for("3.0 non-zeros · λ");
    window.click("FASE ▾");
    window.click("FSA");
    window.wait_for("Result of FSA 2");
    window.click("Own settings");
    window.0.get_all_by_role_and_label(Role::Slider, "k non-zeros").last().unwrap().set_value_accesskit(6.0);
    window.wait_for("6.0 non-zeros");
    window.wait_for("3.0 non-zeros");
    window.click("Non-zeros");
    window.wait_for("Non-zeros of LARS");
    for (from, to) in [("Live run ▾", "DCT"), ("DCT ▾", "Each learns its own")] {
        window.click(from);
        window.click(to);
        window.wait_until("the end", |texts| texts.iter().any(|text| text == "All panes finished"));
    }
    window.click("Wipe");
    window.wait_for("Where the wipe is");
    window.click("Flicker");
    window.wait_until("no wipe", |texts| !texts.iter().any(|text| text == "Where the wipe is"));
}

#[test]
fn compare_denoises_and_inpaints() {
    let folder = tempfile::tempdir().unwrap();
    files::write_png(&folder.path().join("own.png"), &scene(40, 50, 1), [0.0, 1.0]).unwrap();
    let mut window = Window::paused(small_plan(""));
    window.click("Compare");
    window.drop_file(folder.path().join("own.png"));
    window.wait_for("50 × 40");
    window.click("Denoise");
    window.wait_for("σ = 25.0 of 255 added");
    window.click("It is noisy already");
    window.wait_for("σ estimated at");
    window.wait_for("No clean picture to score against");

    window.click("Inpaint");
    window.enter("Share dropped at random", "0");
    window.wait_for_headline("Lasso", "exact");
    window.0.get_by_role_and_label(Role::Image, "With holes").click();
    window.wait_until("a painted hole", |texts| {
        Window::headlines(texts, "Lasso").iter().any(|text| text.ends_with(" dB"))
    });
    window.click("Clear the mask");
    window.wait_for_headline("Lasso", "exact");
}
