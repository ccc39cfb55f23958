//! The Classify tab.

use super::*;
use crate::commands::Desk;
use crate::support::*;

#[test]
fn the_digits_are_classified_at_once_and_a_study_can_be_stopped() {
    let mut window = Window::paused(small_plan(""));
    window.click("Classify");
    window.wait_for("4,000 to learn from · 1,000 to test");
    window.wait_for("Each class's atoms");
    window.wait_until("a heading", |texts| texts.iter().any(|text| text == "k = 2"));
    window.click("FSA, k = 2");
    window.click("7 predicted as 7");
    window.wait_for(" of 7 predicted as 7");
    window.click("All mistakes");
    window.wait_for("click a cell above");
    // Far too slow to end before it is stopped.
    window.click("IRLS");
    window.enter("Atoms", "400");
    window.click("Stop");
    window.wait_for("Start again");
}

#[test]
fn a_dropped_table_asks_for_its_label_and_comes_back_with_a_scene() {
    let (desk, mut window) = (Desk::new(), Window::paused(small_plan("")));
    let row = |row: usize| {
        format!("{},{}.5,{}\n", ["f", "m"][row / 2 % 2], row % 2 * 9 + row % 3, ["cat", "dog"][row % 2])
    };
    std::fs::write(desk.path("pets.csv"), format!("sex,size,kind\n{}", (0..40).map(row).collect::<String>()))
        .unwrap();
    window.click("Classify");
    window.drop_file(desk.path("pets.csv"));
    window.click("kind");
    window.wait_for_headline("Confusion", "100.0%");
    window.wait_for("dog predicted as dog");
    window.type_paths();
    window.press(Modifiers::COMMAND, Key::S);
    window.save_as(&desk.path("pets.atomscope"));
    let opening = Opening::of(&[desk.path("pets.atomscope")], &Default::default(), &Default::default());
    Window::on(opening.unwrap(), None).wait_for("dog predicted as dog");
}

#[test]
fn a_folder_that_is_named_for_classifying_opens_there() {
    let desk = Desk::new();
    std::fs::create_dir(desk.path("set")).unwrap();
    let rows: String =
        (0..40).map(|row| format!("{}.5,{}\n", row % 2 * 90 + row, ["cat", "dog"][row % 2])).collect();
    std::fs::write(desk.path("set/pets.csv"), format!("size,class\n{rows}")).unwrap();
    let opening = Opening::for_classifying(&[desk.path("set")], &Default::default(), &Default::default());
    Window::on(opening.unwrap(), None).wait_for("dog predicted as dog");
}
