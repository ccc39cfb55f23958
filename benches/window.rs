//! Times the window's own work, and how soon each job heeds a cancellation: `cargo bench --bench window`.

use std::sync::Arc;
use std::time::{Duration, Instant};

use atomscope::catalogue;
use atomscope::data::Mask;
use atomscope::files::{DIGITS, ECG, SAMPLES, Source, read_labelled};
use atomscope::gui::App;
use atomscope::jobs::{Atoms, Comparison, Entrant, Goal, Plan, Problem, Recipe, Search, Training};
use atomscope::settings::Settings;
use atomscope::{Cancel, Result, Watch};
use eframe::App as _;
use egui::{Event, Key, Modifiers, RawInput, Rect};

fn settings(text: &str) -> Settings {
    let mut settings = Settings::default();
    for (key, value) in text.split_whitespace().filter_map(|pair| pair.split_once('=')) {
        let spec = catalogue::find(key).expect("a setting");
        spec.parse(value).and_then(|value| settings.set(spec, value)).expect("in range");
    }
    settings
}

fn plan(text: &str) -> Plan {
    Plan { settings: settings(text), ..Plan::default() }
}

fn print_times(name: &str, mut times: Vec<Duration>) {
    times.sort();
    let [median, most, worst] =
        [50, 95, 100].map(|rank| 1e3 * times[(times.len() - 1) * rank / 100].as_secs_f64());
    println!("| {name} | {median:.1} | {most:.1} | {worst:.1} |");
}

/// Laying out and tessellating, which is all but the graphics driver's part. The `keys` are pressed first.
fn frames(name: &str, plan: Plan, keys: &[Key]) -> Result<()> {
    let (context, mut frame, mut times) =
        (egui::Context::default(), eframe::Frame::_new_kittest(), Vec::new());
    let mut app = App::new(&context, plan.into(), None)?;
    for index in 0..300_usize {
        let press = |&key| Event::Key {
            key,
            physical_key: None,
            pressed: true,
            repeat: false,
            modifiers: Modifiers::NONE,
        };
        let input = RawInput {
            screen_rect: Some(Rect::from_min_size(egui::Pos2::ZERO, egui::vec2(1440.0, 860.0))),
            events: keys.iter().filter(|_| index == 40).map(press).collect(),
            ..RawInput::default()
        };
        let started = Instant::now();
        let mut output = context.run_ui(input, |ui| {
            app.logic(&context, &mut frame);
            app.ui(ui, &mut frame);
        });
        output.textures_delta.clear();
        std::hint::black_box(context.tessellate(output.shapes, output.pixels_per_point));
        times.extend((index > 100).then(|| started.elapsed()));
        std::thread::sleep(Duration::from_millis(16));
    }
    print_times(name, times);
    Ok(())
}

/// `job` is run again and again, and cancelled at several moments.
fn cancelling(name: &str, mut job: impl FnMut(&Cancel) -> Result<()> + Send) {
    let cancel_after = |delay: u64| {
        let cancel = Cancel::default();
        let raised = std::thread::scope(|scope| {
            scope.spawn(|| while cancel.check().is_ok() && job(&cancel).is_ok() {});
            std::thread::sleep(Duration::from_millis(delay));
            cancel.raise();
            Instant::now()
        });
        raised.elapsed()
    };
    print_times(name, (1..=9).map(|turn| 53 * turn).map(cancel_after).collect());
}

fn window() -> Result<()> {
    println!("| A frame, ms | Median | 95% | Worst |\n|---|---|---|---|");
    frames("Train", plan(""), &[])?;
    frames("Train, 4,096 atoms", plan("atoms=4096"), &[])?;
    frames("Train, 4,096 curves", Plan { sources: vec![Source::Sample(ECG)], ..plan("atoms=4096") }, &[])?;
    let mut long = Training::new(&plan("method=omp patch=3 atoms=16 k=1 batch=1"), &Cancel::default())?;
    for _ in 0..2000 {
        (0..500).try_for_each(|_| long.step(&Cancel::default()))?;
        long.measure(&Cancel::default())?;
    }
    frames("Train, after a million steps", Plan::continuing(Arc::new(long.record())), &[Key::Space])?;
    for (name, key) in [("Compare", Key::Num2), ("Inspect", Key::Num3), ("Classify", Key::Num5)] {
        frames(name, plan(""), &[key])?;
    }
    frames("Inspect, 4,096 atoms", plan("atoms=4096"), &[Key::Num3])
}

fn jobs() -> Result<()> {
    println!("\n| Cancelling, ms | Median | 95% | Worst |\n|---|---|---|---|");
    let never = Cancel::default();
    for chosen in ["", "atoms=4096", "method=irls", "update=block", "update=dual", "update=ksvd"] {
        let mut training = Training::new(&plan(chosen), &never)?;
        cancelling(&format!("Training {chosen}"), |cancel| training.step(cancel));
    }
    let image = Source::Sample(SAMPLES[0]).open_picture()?;
    let mut mask = Mask::empty(&image);
    mask.drop_at_random(0.5, &Settings::default());
    let noisy = Arc::new(image.with_noise(0.1, &Settings::default())?);
    for (name, problem) in
        [("Denoising", Problem::denoising(noisy, None)?), ("Inpainting", Problem::inpainting(image, mask)?)]
    {
        let entrant = Entrant {
            atoms: Atoms::Learned,
            settings: problem.best_method().chosen_in(&Settings::default()),
        };
        let mut job = Comparison::new(problem.into(), entrant, &never)?;
        cancelling(name, |cancel| job.step(cancel));
    }
    let mut search = Search::new(Training::new(&plan(""), &never)?, Goal::Best(5, 60.0))?;
    cancelling("Searching", |cancel| atomscope::jobs::Job::step(&mut search, &cancel.clone().into()));
    let (digits, _) = read_labelled(&Source::Sample(DIGITS), &Settings::default(), &Watch::default())?;
    for chosen in
        ["", "features=class-codes", "features=pixels classifier=forest", "features=pixels classifier=dnn"]
    {
        let recipe = Recipe::new(&digits, &settings(chosen))?;
        let run = |cancel: &Cancel| recipe.run(&digits, &Watch::new(cancel.clone(), |_, _| {})).map(drop);
        cancelling(&format!("Classifying {chosen}"), run);
    }
    Ok(())
}

fn main() -> Result<()> {
    window().and_then(|()| jobs())
}
