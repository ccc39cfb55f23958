//! The window under abuse: random input, faults in its workers, and files that go missing.

use atomscope::learning::Statistics;
use egui::{Event, PointerButton, Pos2, Rect, Vec2, pos2, vec2};
use rand::RngExt;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;

use super::*;
use crate::commands::Desk;
use crate::support::*;

const FAULT: &str = "a fault in Atomscope";
const FILES: [&str; 11] = [
    "scene.png",
    "dot.png",
    "signals.npy",
    "wave.npy",
    "pets.csv",
    "model.npz",
    "busy.atomscope",
    "junk.tif",
    "lesson.toml",
    "grid",
    "flighty.png",
];
const TYPED: [&str; 12] = ["0", "1", "2", "9", "40", "0.5", "1e-9", "1e30", "-1", "nan", "auto", "1:9:3"];
const KEYS: [&str; 30] = [
    "F1", "1", "1", "2", "3", "4", "5", "6", "Space", "Space", "S", "A", "W", "D", "P", "R", "N", "M", "T",
    "F5", "Escape", "Escape", "Enter", "Tab", "PageDown", "PageUp", "Left", "Right", "Up", "Down",
];
const CONTROL_KEYS: [Key; 10] =
    [Key::F, Key::Z, Key::O, Key::I, Key::D, Key::M, Key::K, Key::S, Key::Plus, Key::Minus];
const SIZES: [[f32; 2]; 6] =
    [[1440.0, 1100.0], [1440.0, 860.0], [1280.0, 720.0], [900.0, 560.0], [320.0, 200.0], [1.0, 1.0]];

struct Monkey<'a> {
    window: Window,
    desk: &'a Desk,
    generator: Xoshiro256PlusPlus,
}

impl Monkey<'_> {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        *choices.choose(&mut self.generator).unwrap()
    }

    /// Picks a point in a control that has one of these roles, or now and then anywhere in the window.
    fn place(&mut self, roles: &'static [Role]) -> Pos2 {
        let nodes = self.window.0.query_all(By::new().predicate(|node| roles.contains(&node.role())));
        let whole = self.window.0.ctx.content_rect();
        let rects: Vec<Rect> =
            nodes.map(|node| node.rect()).filter(|rect| rect.is_finite()).chain([whole]).collect();
        self.pick(&rects).lerp_inside(vec2(self.generator.random(), self.generator.random()))
    }

    fn drag(&mut self, from: Pos2, to: Pos2, button: PointerButton) {
        let press = |pos, pressed| Event::PointerButton { pos, button, pressed, modifiers: Modifiers::NONE };
        for event in [Event::PointerMoved(from), press(from, true), Event::PointerMoved(to), press(to, false)]
        {
            self.window.0.event(event);
        }
    }

    fn enter(&mut self, text: &str) {
        self.window.0.event(Event::Text(text.to_owned()));
        self.press(Key::Enter);
    }

    /// Presses `key`, unless it would confirm a dialog for saving that an earlier action has only just opened.
    fn press(&mut self, key: Key) {
        if key == Key::Enter {
            self.window.0.run_steps(2);
        }
        if key != Key::Enter || !self.window.texts().iter().any(|text| text == "The path to write") {
            self.window.0.key_press(key);
        }
    }

    fn act(&mut self) {
        const CONTROLS: &[Role] = &[Role::Button, Role::CheckBox, Role::Slider, Role::Image, Role::TextInput];
        let (texts, file) = (self.window.texts(), self.desk.path(self.pick(&FILES)));
        assert!(!texts.iter().any(|text| text.contains(FAULT)), "{texts:#?}");
        let shown = |start: &str| texts.iter().find(|text| text.starts_with(start));
        match (
            self.generator.random_range(0..100),
            shown("The path of"),
            shown("The path to").or(shown("Type paths")),
        ) {
            // The random input must neither write to an arbitrary path, nor bring back the system's own dialogs.
            (_, _, Some(_)) => self.window.0.key_press(Key::Escape),
            (..60, Some(_), _) => self.enter(file.to_str().unwrap()),
            (..44, ..) => {
                let (place, is_right) = (self.place(CONTROLS), self.generator.random_bool(0.05));
                self.drag(
                    place,
                    place,
                    if is_right { PointerButton::Secondary } else { PointerButton::Primary },
                );
            }
            (..58, ..) => {
                let (from, to) = (self.place(&[Role::Slider, Role::Image]), self.place(CONTROLS));
                self.drag(from, to, PointerButton::Primary);
            }
            (..61, ..) => {
                let (place, zoom) = (self.place(&[Role::Image]), self.pick(&[0.1, 3.0, 100.0]));
                [Event::PointerMoved(place), Event::Zoom(zoom)]
                    .into_iter()
                    .for_each(|event| self.window.0.event(event));
            }
            (..68, ..) => {
                let (place, text) = (self.place(&[Role::TextInput]), self.pick(&TYPED));
                self.drag(place, place, PointerButton::Primary);
                self.enter(text);
            }
            (..89, ..) => {
                let key = Key::from_name(self.pick(&KEYS)).unwrap();
                self.press(key);
            }
            (..92, ..) => {
                let key = self.pick(&CONTROL_KEYS);
                self.window.0.key_press_modifiers(Modifiers::COMMAND, key);
            }
            (..97, ..) => self.window.drop_file(file),
            (..99, ..) => {
                let size = Vec2::from(self.pick(&SIZES));
                self.window.0.set_size(size);
                self.window.0.run_steps(2);
                self.window.0.set_size(size.max(SIZES[3].into()));
            }
            _ if std::fs::remove_file(self.desk.path("flighty.png")).is_ok() => {}
            _ => write_image(&self.desk.path("flighty.png"), &scene(25, 31, 3)),
        }
        self.window.0.step();
    }
}

/// Opens a scene, takes a step, and waits on each of three tabs for the figures that `expected` has for it, or for any.
fn figures(window: &mut Window, desk: &Desk, expected: Option<&[Vec<String>]>) -> Vec<Vec<String>> {
    window.drop_file(desk.path("calm.atomscope"));
    window.wait_for("Step 0 · paused");
    window.wait_for("seed 77");
    window.click("Step");
    window.wait_for("Step 1 · paused");
    let titles = ["Objective", "Held-out error", "FSA", "LARS", "SMO: the patch as a sum of atoms"];
    let headlines = |texts: &[String]| {
        let all = titles.iter().flat_map(|title| Window::headlines(texts, title));
        all.filter(|text| text.starts_with(|letter: char| letter.is_ascii_digit())).collect::<Vec<_>>()
    };
    let tabs = [("Train", "Step 1"), ("Compare", "All panes finished"), ("Inspect", "as a sum of atoms")];
    let visit = |(index, (tab, sign)): (usize, (&str, &str))| {
        window.click(tab);
        window.wait_for(sign);
        window.wait_until("a fresh window's figures", |texts| {
            expected.map_or(!headlines(texts).is_empty(), |expected| headlines(texts) == expected[index])
        });
        headlines(&window.texts())
    };
    tabs.into_iter().enumerate().map(visit).collect()
}

fn cluttered_desk() -> Desk {
    let desk = Desk::new();
    write_image(&desk.path("dot.png"), &scene(2, 2, 3));
    write_table(&desk.path("wave.npy"), &gaussian(1, 900, 0));
    let pets: String =
        (0..40).map(|row| format!("{}.5,{},{}\n", row % 7, row % 3, ["cat", "dog"][row % 2])).collect();
    let lesson =
        "title = 'Mine'\n[[page]]\ntitle = 'One'\ntext = 'Look.'\nshow = 'compare'\ndata = ['scene.png']";
    for (name, text) in [("pets.csv", pets.as_str()), ("lesson.toml", lesson), ("junk.tif", "II*\0junk")] {
        std::fs::write(desk.path(name), text).unwrap();
    }
    std::fs::copy(fixture("scene-v1.atomscope"), desk.path("busy.atomscope")).unwrap();
    desk.json("train scene.png --patch 4 --atoms 12 --steps 3 --out model.npz");
    desk.json("sweep --dict model.npz --vary k=1,2 --out grid");
    let plan = Plan {
        sources: vec![atomscope::files::Source::file(desk.path("scene.png"))],
        ..small_plan("seed=77")
    };
    let mut window = Window::paused(plan);
    window.type_paths();
    window.press(Modifiers::COMMAND, Key::S);
    window.save_as(&desk.path("calm.atomscope"));
    desk
}

/// The input is seeded, but what it lands on also depends on how fast the workers are.
#[test]
fn after_thousands_of_random_actions_it_answers_as_a_fresh_window_does() {
    let desk = cluttered_desk();
    let expected = figures(&mut Window::open(small_plan("")), &desk, None);
    for seed in seeds(4) {
        let mut window = Window::on(small_plan("").into(), Some(&desk.path(&format!("autosaves-{seed}"))));
        window.type_paths();
        let mut monkey = Monkey { window, desk: &desk, generator: generator(seed) };
        (0..500).for_each(|_| monkey.act());

        let window = &mut monkey.window;
        // Files are read in order, so nothing that the monkey opened can come after this one's refusal.
        window.drop_file(desk.path("last.npz"));
        window.wait_for("last.npz");
        (0..4).for_each(|_| window.press(Modifiers::NONE, Key::Escape));
        window.press(Modifiers::COMMAND, Key::Num0);
        window.0.set_size(SIZES[0].into());
        window.0.event(Event::PointerMoved(pos2(-1.0, -1.0)));
        figures(window, &desk, Some(&expected));

        // The window is then closed in the midst of whatever these actions start.
        (0..40).for_each(|_| monkey.act());
    }
}

#[test]
fn a_fault_in_a_worker_is_a_message_and_the_window_lives_on() {
    let mut saved = trained(&small_plan(""), 1).record().saved;
    let too_small = ndarray::Array2::zeros((1, 1));
    saved.progress.statistics =
        Some(Statistics { code_products: too_small.clone(), signal_products: too_small });
    let mut window = Window::open(Plan::resuming(saved));
    window.click("Play");
    window.wait_for(FAULT);
    window.wait_for("Step 1 · stopped");
    window.click("Pause");
    window.click("Restart");
    window.wait_for("Step 0 · paused");
    window.click("Step");
    window.wait_for("Step 1 · paused");
}

#[test]
fn a_run_outlives_the_file_that_it_learns_from() {
    let desk = Desk::new();
    let mut window = Window::paused(small_plan(""));
    window.drop_file(desk.path("scene.png"));
    window.wait_for("1 image · 1,295");
    std::fs::remove_file(desk.path("scene.png")).unwrap();
    window.click("Pause");
    window.click("New seed");
    window.wait_for("scene.png: ");
    window.wait_for("seed 0");
    window.click("Play");
    let paused = window.texts().into_iter().find(|text| text.starts_with("Step ")).unwrap();
    window.wait_until("a later step", |texts| !texts.contains(&paused));
}
