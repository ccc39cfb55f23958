//! The Train tab.

use super::*;
use crate::support::*;

#[test]
fn it_opens_on_a_run_that_is_learning() {
    let mut window = Window::open(Plan::default());
    window.wait_for("5 images · 100,000 patches");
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
        Window::headlines(texts, "Atom 24").iter().any(|text| text.contains("nearest atom"))
    });
    window.wait_for("patches that use it most");
    let (duplicate, _) =
        trained(&small_plan("atoms=49"), 0).trainer.model().dictionary.most_coherent_atom(24).unwrap();
    window.click("Go to the nearest atom");
    window.wait_until("the nearest atom", |texts| texts.contains(&format!("Atom {duplicate}")));
}
