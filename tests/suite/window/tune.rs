//! The Tune tab.

use super::*;
use crate::commands::Desk;
use crate::support::*;

#[test]
fn a_sweep_is_estimated_run_and_adopted() {
    let mut window = Window::paused(small_plan("k=3"));
    window.click("Tune");
    ["64 of 64 runs · the best is framed", "auto ", "64 runs of FSA · about"]
        .iter()
        .for_each(|text| window.wait_for(text));
    for (field, value) in [("μ from", 100.0), ("μ values", 2.0)] {
        window.0.get_by_role_and_label(Role::SpinButton, field).set_value_accesskit(value);
        window.0.run_steps(3);
    }
    window.0.get_all_by_label("List").next().unwrap().click();
    window.0.run_steps(3);
    window.enter("Across", "0.01,9");
    window.wait_for("4 runs of FSA");
    window.click("Start");
    window.wait_for("4 of 4 runs");
    window.0.get_by_role_and_label(Role::Button, "η 9 · μ 100").hover();
    window.wait_for("FSA diverged");
    window.click("η 0.01 · μ 1000");
    window.wait_for("The run now has method fsa, η 0.01, μ 1000.");
    window.click("The λ that gives 5 non-zeros");
    window.click("Use it");
    window.click("Train");
    window.wait_for(" → Lasso");
    window.wait_until("about five non-zeros", |texts| {
        Window::headlines(texts, "Sparsity")
            .iter()
            .any(|mean| mean.parse().is_ok_and(|mean: f64| (mean - 5.0).abs() < 1.5))
    });
}

#[test]
fn pinned_runs_are_listed_sorted_deleted_and_restored() {
    let mut window = Window::paused(small_plan("method=omp k=2"));
    window.click("Step");
    window.wait_for("Step 1 · paused");
    window.press(Modifiers::NONE, Key::P);
    window.enter("k non-zeros", "5");
    window.click("Step");
    window.wait_for("Step 2 · paused");
    window.press(Modifiers::NONE, Key::P);
    window.click("Dismiss");
    // Three of the four plots are of the run. The other is of the coder's steps.
    window.wait_until("both on the plots", |texts| texts.iter().filter(|text| *text == "Run 1").count() == 3);
    window.click("Tune");
    window.click("Pinned runs · 2");
    window.wait_until("only k differing", |texts| {
        texts.windows(3).any(|three| three == ["Name", "k", "Steps"])
    });
    window.enter("Name of pin 1", "sparse");
    window.click("Held-out error");
    // The last row is now that of the larger error.
    window.click("Delete");
    window.click("Undo deleting sparse");
    window.click("Restore");
    window.wait_for("Step 1 · paused");
    window.wait_for("with 2.0 non-zeros");
}

#[test]
fn a_sweeps_folder_is_followed_while_it_fills() {
    let (desk, line) = (
        Desk::new(),
        "sweep scene.png --patch 5 --atoms 20 --steps 3 --method omp --vary k=1,2,3,4 --out out --shard",
    );
    desk.json(&format!("{line} 1/2"));
    let mut window = Window::open(small_plan(""));
    window.drop_file(desk.path("out"));
    window.wait_for("2 of 4 runs");
    desk.json(&format!("{line} 2/2"));
    ["4 of 4 runs", "Error against k", "Learning, by k"].iter().for_each(|text| window.wait_for(text));
}
