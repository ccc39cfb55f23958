//! The Compare tab.

use super::*;
use crate::support::*;

#[test]
fn compare_shows_fsa_beside_lars_under_one_zoom() {
    let folder = tempfile::tempdir().unwrap();
    write_image(&folder.path().join("own.png"), &scene(60, 80, 1));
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
    window.wait_for("of that is shrinkage");
    let promised = window
        .texts()
        .iter()
        .find_map(|text| text.strip_suffix(" dB with a refit")?.rsplit(' ').next()?.parse().ok());
    window.click("Refit on the chosen atoms");
    window.wait_for("neither shrinks");
    window.wait_for("All panes finished");
    assert!(psnr(&window, "LARS") > shrunken);
    assert_eq!(Some(psnr(&window, "LARS")), promised);

    window.0.get_by_label("Errors of LARS").hover();
    window.0.event(egui::Event::Zoom(2.0));
    window.wait_for("Zoomed 2.0×");
}

#[test]
fn compare_takes_any_methods_dictionaries_and_views() {
    let folder = tempfile::tempdir().unwrap();
    write_image(&folder.path().join("own.png"), &scene(40, 50, 3));
    let mut window = Window::paused(small_plan("k=3"));
    window.click("Compare");
    window.drop_file(folder.path().join("own.png"));
    window.wait_for("50 × 40");
    window.click("Add a method ▾");
    window.click("FASE");
    window.wait_for("3 × 3.0 = 9.0 non-zeros · λ");
    window.click("FASE ▾");
    window.click("FSA");
    window.wait_for("Result of FSA 2");
    window.click("Own settings");
    window.0.get_all_by_role_and_label(Role::Slider, "k non-zeros").last().unwrap().set_value_accesskit(6.0);
    window.wait_for("3 × 6.0 = 18.0 non-zeros");
    window.wait_for("3 × 3.0 = 9.0 non-zeros");
    window.wait_for("refitted · k 6");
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
    write_image(&folder.path().join("own.png"), &scene(40, 50, 1));
    let mut window = Window::paused(small_plan(""));
    window.click("Compare");
    window.drop_file(folder.path().join("own.png"));
    window.wait_for("50 × 40");
    window.click("Denoise");
    window.wait_for("σ = 25.0 of 255 added");
    window.click("It is noisy already");
    window.wait_for("σ estimated at");
    window.wait_for("No clean image to score against");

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

#[test]
fn each_pane_can_have_its_own_dictionary_and_exports_its_own_codes() {
    let folder = tempfile::tempdir().unwrap();
    write_image(&folder.path().join("own.png"), &scene(40, 50, 3));
    let mut window = Window::paused(small_plan("k=3"));
    window.type_paths();
    window.click("Compare");
    window.drop_file(folder.path().join("own.png"));
    window.wait_for("50 × 40");
    window.click("on Live run ▾");
    window.click("Random");
    window.click("Patches overlap");
    ["Several ▾", "learned atoms · not refitted", "OMP (random atoms)"]
        .iter()
        .for_each(|text| window.wait_for(text));
    window.wait_for("All panes finished");
    // The random atoms are grey like the run's, so that all the panes have equal non-zeros.
    assert_eq!(window.texts().iter().filter(|text| text.starts_with("3 × 3.0 = 9.0 non-zeros")).count(), 3);

    window.click("Export ▾");
    window.click("Codes of own.png by OMP");
    window.click(".npy…");
    window.wait_for("own-codes.npy");
    window.save_as(&folder.path().join("codes.npy"));
    let side = small_plan("").settings.get(&atomscope::data::PATCH);
    let codes = read_table(&folder.path().join("codes.npy"));
    assert_eq!(codes.nrows(), 3 * 40_usize.div_ceil(side) * 50_usize.div_ceil(side));

    window.click("k = 0: the means alone");
    window.wait_for("3 × 0.0 = 0.0 non-zeros");
    window.wait_for("are level");
}
