//! The sidebar of the Classify tab, which chooses the data, the features, the coders and the classifier.

use egui::Ui;

use super::{ClassifyState, Edit};
use crate::classify::CLASSIFIER;
use crate::classify::features::{CELLS, FACE_REGIONS, FEATURES, MIRROR};
use crate::coding::Method;
use crate::data::PER_CLASS;
use crate::files::{DIGITS, Source};
use crate::gui::action::{Action, Actions, IoTask, Purpose};
use crate::gui::control::{Controls, Owner};
use crate::gui::widgets;
use crate::learning::ATOMS;
use crate::numbers::{count, plural};

pub fn show(ui: &mut Ui, classify_state: &ClassifyState, actions: &mut Actions) {
    data(ui, classify_state, actions);
    let recipe = classify_state.data().and_then(|data| classify_state.study.recipe(data).ok());
    // The controls show the values that `auto` and the defaults resolve to for this data.
    let settings = recipe.as_ref().map_or(Ok(classify_state.study.settings.clone()), |recipe| {
        recipe.settings.clone().with(&CLASSIFIER, recipe.classifier)
    });
    let controls =
        Controls { settings: &settings.unwrap_or_default(), snapshot: None, owner: Owner::Classify };
    let in_use = recipe.as_ref().map_or(Vec::new(), |recipe| recipe.settings_in_use());
    let show = |ui: &mut Ui, specs: &[_], actions: &mut Actions| {
        controls.show(
            ui,
            &specs.iter().copied().filter(|spec| in_use.contains(spec)).collect::<Vec<_>>(),
            actions,
        );
    };

    widgets::section(ui, "Feature extraction");
    controls.show(ui, &[&FEATURES.spec], actions);
    show(ui, &[&ATOMS.spec, &CELLS.spec, &FACE_REGIONS.spec], actions);
    if recipe.as_ref().is_some_and(|recipe| recipe.features.are_codes()) {
        ui.horizontal_wrapped(|ui| {
            for &coder in Method::ALL {
                if widgets::toggle(ui, classify_state.study.coders.contains(&coder), coder.label())
                    .on_hover_text(coder.summary())
                    .clicked()
                {
                    actions.push(Action::Classify(Edit::ToggleCoder(coder)));
                }
            }
        });
    }
    widgets::section(ui, "Classification");
    controls.show(ui, &[&CLASSIFIER.spec], actions);
    show(
        ui,
        &recipe.iter().map(|recipe| recipe.classifier.setting()).chain([&PER_CLASS.spec]).collect::<Vec<_>>(),
        actions,
    );
    if classify_state.data().is_some_and(|data| data.shape.is_some()) {
        controls.show(ui, &[&MIRROR.spec], actions);
    }
    ui.add_space(6.0);
    progress(ui, classify_state, actions);
}

fn data(ui: &mut Ui, classify_state: &ClassifyState, actions: &mut Actions) {
    widgets::section(ui, "Labelled data");
    ui.horizontal(|ui| {
        if widgets::toggle(ui, classify_state.source.path().is_none(), "Digits")
            .on_hover_text(DIGITS.credit)
            .clicked()
        {
            actions.push(Action::Classify(Edit::Data(Source::Sample(DIGITS))));
        }
        let hints = [
            (
                "Folder…",
                true,
                "Open a folder that holds a folder of images for each class, or the files of MNIST or CIFAR",
            ),
            ("Table…", false, "Open a table that has a column of labels"),
        ];
        for (name, is_folder, hint) in hints {
            if ui.button(name).on_hover_text(hint).clicked() {
                actions.push(Action::Disk(IoTask::Pick(Purpose::Labelled { is_folder })));
            }
        }
    });
    if classify_state.source.path().is_some() {
        ui.label(widgets::shortened(&classify_state.source.name(), 34));
    }
    if let Some((data, warnings)) = classify_state.results.data.as_deref() {
        let [training, test] = [&data.training, &data.test].map(|part| count(part.labels.len()));
        let each = data.shape.map_or(plural(data.training.signals.ncols(), "column"), |shape| {
            format!("{} × {} pixels", shape.width, shape.height)
        });
        ui.weak(format!(
            "{} classes · {each}\n{training} to learn from · {test} to test",
            data.classes.len()
        ));
        // A warning may end in advice about a command-line flag, which is of no use in the window.
        let facts = warnings.iter().take(3).filter_map(|warning| warning.split(": --").next());
        for fact in facts {
            ui.weak(widgets::sentence(fact));
        }
    }
}

fn progress(ui: &mut Ui, classify_state: &ClassifyState, actions: &mut Actions) {
    let done = classify_state.results.trials.len();
    let planned = classify_state.results.trials_planned;
    let Some((stage, share)) = &classify_state.results.stage else {
        if (done < planned || planned == 0) && widgets::toggle(ui, true, "Start again").clicked() {
            actions.push(Action::Classify(Edit::Start));
        }
        return;
    };
    let share = if planned > 2 { done as f64 / planned as f64 } else { *share };
    actions.extend(widgets::progress_with_stop(ui, share).then_some(Action::Classify(Edit::Stop)));
    ui.weak(stage);
}
