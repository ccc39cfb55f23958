//! The Train tab.

use super::*;
use crate::support::*;

#[test]
fn it_opens_on_a_run_that_is_learning() {
    let mut window = Window::open(Plan::default());
    window.wait_for("Watch 256 atoms being learned");
    window.wait_for("5 images · 8×8 · 256 atoms");
    window.wait_for("5 images · 100,000 patches");
    window.click("DATA");
    window.wait_for("10% held out");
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
        atomscope::jobs::Probe::of(&trained(&small_plan(""), 2).trainer, &Default::default()).unwrap();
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
fn steps_that_one_run_has_not_taken_are_not_owed_by_the_next() {
    let mut window = Window::paused(small_plan(""));
    let press = |key| egui::Event::Key {
        key,
        physical_key: None,
        pressed: true,
        repeat: false,
        modifiers: Modifiers::NONE,
    };
    // In one frame, so that the worker hears of both at once.
    window.0.input_mut().events.extend([Key::S, Key::N].map(press));
    window.wait_for("seed 1");
    window.click("Tune");
    window.wait_for("64 runs of FSA · about");
    window.wait_for("The run waits at step 0,");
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
    window.wait_for("Gain from one swap");
    window.0.get_by_role_and_label(Role::Slider, "k non-zeros").set_value_accesskit(3.0);
    window.wait_for("k 8 → 3: error +");
    window.wait_for("with 3.0 non-zeros");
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
    window.wait_for("diverges");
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
        Window::headlines(texts, "Atom 24").iter().any(|text| text.contains("nearest atom"))
    });
    window.wait_for("patches that use it most");
    let (duplicate, _) =
        trained(&small_plan("atoms=49"), 0).trainer.model().dictionary.most_coherent_atom(24).unwrap();
    window.click("Go to the nearest atom");
    window.wait_until("the nearest atom", |texts| texts.contains(&format!("Atom {duplicate}")));
}

/// Waits until a text begins with `start`, and returns that text.
fn text_from(window: &mut Window, start: &str) -> String {
    window.wait_until(start, |texts| texts.iter().any(|text| text.starts_with(start)));
    window.texts().into_iter().find(|text| text.starts_with(start)).unwrap()
}

#[test]
fn a_click_takes_the_best_value_and_the_mark_confirms_the_gain() {
    let mut window = Window::paused(small_plan("method=fsa k=6 mu=3000"));
    let offer = text_from(&mut window, "best ");
    ["Annealing", "OMP ", "On an image", "stable up to"].iter().for_each(|text| window.wait_for(text));
    assert!(offer.contains(": −"), "{offer}");
    // The offers are renewed as the curves become finer, so the one for μ is looked up again just before the click.
    window.wait_until("a gain", |texts| texts.iter().any(|text| text.ends_with("click to take it")));
    window.0.get_all_by_label_contains("click to take it").next().unwrap().click();
    assert!(text_from(&mut window, "μ 3000 → ").contains(": error −"));
    window.wait_for("before ");
    window.wait_for("was ");
}

#[test]
fn a_plot_zooms_and_its_export_follows() {
    let folder = tempfile::tempdir().unwrap();
    let mut window = Window::paused(small_plan(""));
    window.type_paths();
    for step in 1..=8 {
        window.click("Step");
        window.wait_for(&format!("Step {step} · paused"));
    }
    let rows = |window: &mut Window, name: &str| {
        ["Export ▾", "Plot: Held-out error", ".csv…"].iter().for_each(|label| window.click(label));
        window.save_as(&folder.path().join(name));
        std::fs::read_to_string(folder.path().join(name)).unwrap().lines().count() - 1
    };
    assert_eq!(rows(&mut window, "whole.csv"), 9);
    window.0.get_by_label("Plot of Held-out error").hover();
    window.wait_for("mean ‖x − Dz‖²  ");
    window.wait_for("log y");
    window.0.event(egui::Event::Zoom(2.0));
    window.wait_for("reset zoom");
    assert_eq!(rows(&mut window, "zoomed.csv"), 4);
}

#[test]
fn f1_opens_the_keys_and_a_glossary() {
    let mut window = Window::paused(small_plan(""));
    window.press(Modifiers::NONE, Key::F1);
    ["Previous run", "Ctrl+Z", "KKT violation", "Refit"].iter().for_each(|text| window.wait_for(text));
    window.press(Modifiers::NONE, Key::F1);
    window.wait_until("no help", |texts| !texts.iter().any(|text| text == "GLOSSARY"));
}
