//! Files in and out of the window.

use crate::commands::Desk;
use atomscope::files;

use super::*;
use crate::support::*;

#[test]
fn files_are_dropped_refused_saved_and_opened() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    write_image(&path("own.png"), &scene(30, 30, 3));
    write_image(&path("tiny.png"), &scene(3, 3, 1));
    let mut window = Window::paused(small_plan("hold-out=0"));
    window.drop_file(path("own.png"));
    window.wait_for("1 image · 625 patches");
    window.click("Step");
    window.wait_for(" · paused");
    window.drop_file(path("tiny.png"));
    window.wait_for("tiny.png: at 3×3 it is smaller");
    window.wait_for("1 image · 625 patches");

    window.type_paths();
    window.press(Modifiers::COMMAND | Modifiers::ALT, Key::S);
    window.save_as(&path("mine"));
    let saved = files::read_model(&path("mine.npz")).unwrap();
    assert_eq!(saved.model.dictionary.atoms().dim(), (40, 108));

    let mut other = Window::open(small_plan("atoms=20"));
    other.type_paths();
    other.press(Modifiers::COMMAND, Key::O);
    other.enter(
        "The path of an image, a folder, a table, a model or a scene",
        path("mine.npz").to_str().unwrap(),
    );
    other.wait_for("40 atoms");
    other.wait_for(&format!("Step {} · paused", indicatif::HumanCount(saved.progress.steps as u64)));
}

#[test]
fn a_table_is_previewed_and_read_as_the_user_says() {
    let mut window = Window::paused(small_plan("atoms=4 hold-out=0"));
    window.drop_file(fixture("forms/two.mat"));
    window.wait_for("Which is it?");
    window.click("s.B");
    window.wait_for("4 signals of 3 samples each");
    window.click("Transpose");
    window.wait_for("3 signals of 4 samples each");
    window.click("Learn from it");
    window.wait_for("1 table · 3 rows");

    let file = tempfile::Builder::new().suffix(".csv").tempfile().unwrap();
    std::fs::write(&file, "1,2,3\n4,NaN,6\n").unwrap();
    window.drop_file(file.path().into());
    window.wait_for("line 2, column 2");
    window.click("Cancel");
    window.wait_for("1 table · 3 rows");

    std::fs::write(&file, "5,3\n1,2\n9,4\n").unwrap();
    window.drop_file(file.path().into());
    window.wait_for("3 signals of 2 samples each");
    window.click("Header ▾");
    window.click("The first row is a header");
    window.wait_for("2 signals of 2 samples each");
    window.click("Cancel");

    let stack = tempfile::Builder::new().suffix(".npy").tempfile().unwrap();
    write_npy(stack.path(), "|u1", false, "(4, 4, 9)", &[7; 144]);
    window.drop_file(stack.path().into());
    window.click("height × width × images");
    window.wait_for("9 signals, each an image of 4×4");
}

#[test]
fn each_tab_exports_what_it_shows() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    let mut window = Window::paused(small_plan("stride=6"));
    window.click("Step");
    window.wait_for("Step 1 · paused");
    window.type_paths();
    window.press(Modifiers::COMMAND, Key::E);
    window.save_as(&path("train"));
    assert_eq!(
        read_table(&path("train/dictionary.mat")),
        trained(&small_plan(""), 1).trainer.model().dictionary.atoms()
    );
    window.click("Compare");
    window.wait_for("All panes finished");
    window.press(Modifiers::COMMAND, Key::E);
    window.save_as(&path("compare"));
    for name in [
        "train/learning.gif",
        "train/objective.svg",
        "train/command.sh",
        "compare/compare.png",
        "compare/lars.png",
        "compare/error-by-time.csv",
    ] {
        assert!(path(name).metadata().unwrap().len() > 50, "{name}");
    }
}

/// Sets up much of what a scene holds.
fn arranged(autosaves: &Path) -> Window {
    let mut window = Window::on(small_plan("atoms=12 patch=4 stride=4").into(), Some(autosaves));
    window.wait_for("Held-out error");
    window.click("Pause");
    window.click("Restart");
    window.wait_for("Step 0 · paused");
    window.click("New seed");
    window.wait_for("seed 1");
    window.click("Step");
    window.wait_for("Step 1 · paused");
    window.enter("λ sparsity penalty", "0.5");
    window.wait_for("λ 1.1 → 0.5");
    window.click("Tune");
    window.wait_for("64 runs of FSA · about");
    window.click("List");
    window.click("List");
    window.enter("Across", "0.01,0.02");
    window.enter("Up", "300");
    window.click("Start");
    window.wait_for("2 of 2 runs");
    window.press(Modifiers::NONE, Key::P);
    window.click("Inspect");
    window.click("Two coders");
    window.click("Compare");
    window.click("Inpaint");
    window.enter("Share dropped at random", "0.25");
    window.click("Add a method ▾");
    window.click("FSA");
    window.click("Wipe");
    window
}

fn assert_arranged(window: &mut Window) {
    ["Step 1 · paused", "seed 1", "Where the wipe is", "FSA ▾"].iter().for_each(|text| window.wait_for(text));
    assert_eq!(
        window.0.get_by_role_and_label(Role::TextInput, "Share dropped at random").value().unwrap(),
        "0.25"
    );
    window.click("Tune");
    ["2 of 2 runs", "Pinned runs · 1"].iter().for_each(|text| window.wait_for(text));
    window.click("Inspect");
    window.wait_for("The annealing schedule");
    window.click("Train");
    window.wait_for("λ 1.1 → 0.5");
    window.click("Previous run");
    window.wait_for("seed 0");
}

#[test]
fn a_window_that_was_closed_is_offered_back_whole() {
    let folder = tempfile::tempdir().unwrap();
    drop(arranged(folder.path()));
    // One that was only looked at must not displace it.
    Window::on(small_plan("").into(), Some(folder.path())).wait_for("Held-out error");
    let mut window = Window::on(small_plan("").into(), Some(folder.path()));
    window.click("Bring it back");
    assert_arranged(&mut window);
}

#[test]
fn the_window_saves_itself_while_it_is_open() {
    let folder = tempfile::tempdir().unwrap();
    let mut window = Window::on(small_plan("").into(), Some(folder.path()));
    let scenes = || {
        std::fs::read_dir(folder.path())
            .unwrap()
            .map(|entry| entry.unwrap().path())
            .find(|path| files::is_scene(path))
    };
    window.wait_until("a saved scene", |_| scenes().is_some());
    assert!(atomscope::documents::Scene::read(&scenes().unwrap()).unwrap().runs[0].saved.progress.steps > 0);
}

#[test]
fn a_scene_reopens_whole_as_does_that_of_format_version_1() {
    let folder = tempfile::tempdir().unwrap();
    let (mut window, saved) = (arranged(folder.path()), folder.path().join("mine.atomscope"));
    window.type_paths();
    window.press(Modifiers::COMMAND, Key::S);
    window.save_as(&saved);
    for path in [saved, fixture("scene-v1.atomscope")] {
        let mut other = Window::open(small_plan(""));
        other.drop_file(path);
        assert_arranged(&mut other);
    }
}

#[test]
fn a_table_with_a_sentinel_is_named_and_one_click_settles_it() {
    let (desk, mut table) = (Desk::new(), gaussian(200, 6, 1));
    table[[76, 3]] = -9999.0;
    write_table(&desk.path("table.npy"), &table);
    let opening = Opening::of(&[desk.path("table.npy")], &Default::default(), &settings("atoms=8"));
    let mut window = Window::on(opening.unwrap(), None);
    window.wait_for("row 77, column 4 is -9999");
    window.click("Drop");
    window.wait_for("199 rows");
}
