//! Inspect, the timeline and the lessons.

use atomscope::documents::{Lesson, Stage};

use super::*;
use crate::support::*;

#[test]
fn a_coder_is_stepped_raced_and_taken_apart() {
    let mut window = Window::paused(small_plan("k=3"));
    window.0.get_by_role_and_label(Role::Image, "Atoms").click();
    window.click("Inspect example 1");
    window.wait_for("No atom breaks the KKT conditions");
    window.click("Step");
    window.wait_for("Solver step 0 of");
    window.wait_for("so SMO solves for it alone");
    window.click("More ▾");
    window.click("OMP");
    window.wait_for("Solver step 0 of 3");
    window.press(Modifiers::NONE, Key::Space);
    window.wait_for("That is the end: 3 atoms");
    let error = |window: &Window| -> f64 {
        Window::headlines(&window.texts(), "OMP: the patch as a sum of atoms")[0].parse().unwrap()
    };
    let whole = error(&window);
    window.click("Term 1");
    assert!(error(&window) > whole);
    window.click("Back");
    window.wait_for("Solver step 2 of 3");
    window.click("Two coders");
    window.wait_for("The annealing schedule");
    window.click("Two atoms");
    window.wait_for("z = (0.90, 0)");
    window.click("L0");
    window.wait_for("z = (1.50, 0)");
}

#[test]
fn the_timeline_goes_back_and_training_goes_on_from_there() {
    let mut window = Window::paused(small_plan("lambda=1"));
    for step in 1..=4 {
        window.click("Step");
        window.wait_for(&format!("Step {step} · paused"));
    }
    window.0.get_by_role_and_label(Role::Slider, "Timeline").set_value_accesskit(2.0);
    window.wait_for("Step 2 · rewound");
    let probe = trained(&small_plan("lambda=1"), 2).measure(&Default::default()).unwrap();
    window.wait_for_headline("Sparsity", &format!("{:.1}", probe.measurement.score.mean_nonzeros()));
    window.enter("λ sparsity penalty", "2");
    window.wait_for("Step 2 · paused");
    window.click("Slow motion");
    window.click("Step");
    window.wait_for("1. Code a batch");
    window.wait_for("Step 2 · paused");
    window.click("Step");
    window.wait_for("2. Move the atoms");
    window.wait_for("Step 3 · paused");
    window.click("Previous run");
    window.wait_for("Step 4 · paused");
}

#[test]
fn a_clicker_opens_every_page_of_every_lesson() {
    let mut window = Window::open(small_plan(""));
    window.press(Modifiers::NONE, Key::F5);
    for page in Lesson::bundled().iter().flat_map(|lesson| &lesson.pages) {
        window.press(Modifiers::NONE, Key::PageDown);
        window.wait_for(&page.title);
        window.wait_for(match page.show {
            Stage::Train if page.baselines => "PCA",
            Stage::Train if !page.data.is_empty() => "Planted atoms found",
            Stage::Train => "Objective",
            Stage::Compare => " dB",
            Stage::Inspect => "as a sum of atoms",
            Stage::Plane => "z = (",
        });
        assert!(
            window.0.query_by_label("Dismiss").is_none() && window.0.query_by_label("Menu ▾").is_none(),
            "{}",
            page.title
        );
    }
    window.press(Modifiers::NONE, Key::PageDown);
    window.wait_for("8 lessons make a lecture of 75 minutes");
    window.press(Modifiers::NONE, Key::Escape);
    window.wait_for("Menu ▾");
}

#[test]
fn a_lecturers_own_lesson_opens_with_the_data_beside_it() {
    let folder = tempfile::tempdir().unwrap();
    write_image(&folder.path().join("cells.png"), &scene(30, 44, 1));
    let page = "title = 'Our cells'\ntext = 'Look.'\nshow = 'compare'\ndata = ['cells.png']\nsteps = 3\nsettings = { atoms = 20 }";
    std::fs::write(folder.path().join("mine.toml"), format!("\u{feff}title = 'Mine'\r\n[[page]]\n{page}"))
        .unwrap();
    let mut window = Window::open(small_plan(""));
    window.drop_file(folder.path().join("mine.toml"));
    ["9. Mine · 1 of 1", "44 × 30", "live dictionary of step 3"]
        .iter()
        .for_each(|text| window.wait_for(text));
}
