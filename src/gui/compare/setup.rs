//! What is to be compared, and when to ask the preview worker for it.

use serde::{Deserialize, Serialize};

use crate::coding::{K, LAMBDA, MAX_ERROR, METHOD, Method};
use crate::data::{DROPPED, PATCH, SEED, STRIDE, Stroke};
use crate::documents::{Basis, Page, Stage};
use crate::files::{Reading, SAMPLES, Source};
use crate::gui::workbench::changed;
use crate::jobs::{Atoms, Damage, Entrant, Task};
use crate::learning::{ATOMS, Model, Start};
use crate::numbers;
use crate::settings::{Settings, Spec, Value};
use crate::worker::{Panes, PreviewRequest, Snapshot};

pub const MOST_PANES: usize = 4;

/// A change to the setup.
#[derive(Debug)]
pub enum Edit {
    Image(Option<Source>),
    Task(Task),
    Dictionary(Basis),
    /// A dictionary that has been read from a file, and that file's name.
    Saved(String, Model),
    EqualSparsity(bool),
    /// `None` is back to the default.
    InPane(usize, &'static Spec, Option<Value>),
    InDamage(&'static Spec, Option<Value>),
    AddPane(Method),
    RemovePane(usize),
    Paint(Vec<Stroke>),
    Mask(Source),
    ClearMask,
}

/// Each task keeps its own contestants.
#[derive(Serialize, Deserialize)]
pub struct Lineup {
    /// Each pane's method, and whatever else differs from the run's settings.
    #[serde(deserialize_with = "crate::catalogue::list_of_settings")]
    pub panes: Vec<Settings>,
    pub dictionary: Basis,
}

/// All that decides a comparison, but for how far the live dictionary has got.
#[derive(PartialEq)]
struct Question {
    source: Source,
    damage: Damage,
    settings: Vec<Settings>,
    dictionary: Basis,
    /// The number of the live run, or of the saved dictionary.
    which: u64,
}

#[derive(Serialize, Deserialize)]
#[serde(default)]
pub struct Setup {
    /// `None` is the run's first image.
    #[serde(rename = "picture")]
    image: Option<Source>,
    pub damage: Damage,
    lineups: [Lineup; 3],
    #[serde(skip)]
    pub saved: Option<(String, Model)>,
    #[serde(skip)]
    saved_count: u64,
    pub equal_sparsity: bool,
    /// What was last asked, of which step of the live run, and whether quietly.
    #[serde(skip)]
    asked: Option<(Question, Option<usize>, bool)>,
    #[serde(skip)]
    questions_asked: u64,
}

impl Default for Setup {
    fn default() -> Self {
        let lineup = |methods: &[Method], dictionary| Lineup {
            panes: methods.iter().map(|method| method.chosen_in(&Settings::default())).collect(),
            dictionary,
        };
        Self {
            image: None,
            damage: Damage {
                task: Task::Rebuild,
                settings: Settings::default(),
                strokes: Vec::new(),
                mask: None,
            },
            lineups: [
                lineup(&[Method::Fsa, Method::Lars, Method::Omp], Basis::Live),
                lineup(&[Method::Ormp, Method::Lasso], Basis::Own),
                lineup(&[Method::Lasso, Method::Omp], Basis::Live),
            ],
            saved: None,
            saved_count: 0,
            equal_sparsity: true,
            asked: None,
            questions_asked: 0,
        }
    }
}

/// Each image or long signal of a run, and each page of a stack.
pub fn own_images(snapshot: &Snapshot) -> impl Iterator<Item = Source> {
    let sources = snapshot.loaded.sources.iter().filter(|_| snapshot.model().shape.is_some());
    sources.flat_map(|(source, pages)| {
        let page = |page| source.read_as(Reading { page: Some(page), ..source.reading() });
        (1..=*pages).map(move |number| if *pages == 1 { source.clone() } else { page(number) })
    })
}

impl Setup {
    pub fn of_page(page: &Page, image: Option<Source>) -> Self {
        let mut setup = Self { image, ..Self::default() };
        (setup.damage.task, setup.damage.settings) = (page.task.unwrap_or(Task::Rebuild), page.damage());
        let lineup = &mut setup.lineups[setup.damage.task as usize];
        lineup.dictionary = page.dictionary.unwrap_or(Basis::Live);
        if page.show == Stage::Compare && !page.coders.is_empty() {
            lineup.panes = page.coders.clone();
            setup.equal_sparsity =
                page.coders.iter().all(|coder| !coder.is_chosen(&K.spec) && !coder.is_chosen(&LAMBDA.spec));
        }
        setup
    }

    pub fn lineup(&self) -> &Lineup {
        &self.lineups[self.damage.task as usize]
    }

    pub fn image(&self, snapshot: &Snapshot) -> Source {
        self.image.clone().or_else(|| own_images(snapshot).next()).unwrap_or(Source::Sample(SAMPLES[0]))
    }

    /// The files that it reads.
    pub fn sources(&self) -> impl Iterator<Item = &Source> {
        self.image.iter().chain(&self.damage.mask)
    }

    /// Takes on a scene's setup. The counts go on, so that no old answer passes for a new one.
    pub fn replace(&mut self, other: Self, saved: Option<(String, Model)>) {
        *self =
            Self { saved, saved_count: self.saved_count + 1, questions_asked: self.questions_asked, ..other };
    }

    pub fn edit(&mut self, edit: Edit) -> crate::Result<()> {
        let lineup = &mut self.lineups[self.damage.task as usize];
        match edit {
            Edit::Image(source) => {
                self.image = source;
                self.edit(Edit::ClearMask)?;
            }
            Edit::Task(task) => self.damage.task = task,
            Edit::Dictionary(dictionary) => lineup.dictionary = dictionary,
            Edit::Saved(name, model) => {
                (self.saved, self.saved_count, lineup.dictionary) =
                    (Some((name, model)), self.saved_count + 1, Basis::Saved)
            }
            Edit::EqualSparsity(is_equal) => self.equal_sparsity = is_equal,
            // Removed in the same frame.
            Edit::InPane(pane, ..) if pane >= lineup.panes.len() => {}
            // A reset must override the run's setting too, so the default is chosen outright.
            Edit::InPane(pane, spec, value) => {
                lineup.panes[pane] = changed(&lineup.panes[pane], spec, value.or(Some(spec.default)))?
            }
            Edit::InDamage(spec, value) => {
                self.damage.settings = changed(&self.damage.settings, spec, value)?
            }
            Edit::AddPane(method) => lineup.panes.push(method.chosen_in(&Settings::default())),
            Edit::RemovePane(pane) => drop(lineup.panes.remove(pane)),
            Edit::Paint(strokes) => self.damage.strokes.extend(strokes),
            Edit::Mask(source) => {
                // A mask that is loaded is all that is missing, until more is asked for.
                self.damage.settings = self.damage.settings.clone().with(&DROPPED, 0.0)?;
                (self.damage.mask, self.damage.task) = (Some(source), Task::Inpaint);
            }
            Edit::ClearMask => (self.damage.strokes, self.damage.mask) = (Vec::new(), None),
        }
        Ok(())
    }

    /// Whether a method's sparsity follows from the noise, and not from k.
    pub fn stops_at_noise(&self, method: Method) -> bool {
        self.damage.task == Task::Denoise && method.has(&MAX_ERROR.spec)
    }

    /// All the settings of a pane. Its λ is matched to k unless it has one of its own.
    pub fn settings(&self, pane: usize, of_run: &Settings) -> Settings {
        let mut own = self.lineup().panes[pane].clone();
        let method = own.get(&METHOD);
        let passed_on =
            [method.settings().concat(), vec![&K.spec, &STRIDE.spec, &ATOMS.spec, &PATCH.spec, &SEED.spec]]
                .concat();
        let mut shared = method.chosen_in(of_run).only(&passed_on);
        for spec in
            [&LAMBDA.spec, &MAX_ERROR.spec].into_iter().chain(self.stops_at_noise(method).then_some(&K.spec))
        {
            shared.reset(spec);
        }
        if self.equal_sparsity {
            [&K.spec, &LAMBDA.spec, &MAX_ERROR.spec].into_iter().for_each(|spec| own.reset(spec));
        }
        shared.overlaid(&own)
    }

    /// What to tell the worker, if anything has changed. `live` is `None` while the tab is hidden.
    pub fn next_request(
        &mut self,
        live: Option<&Snapshot>,
        of_run: &Settings,
        shown: Option<&Panes>,
    ) -> Option<Option<PreviewRequest>> {
        let Some(live) = live else { return self.asked.take().map(|_| None) };
        let dictionary = self.lineup().dictionary;
        let (atoms, which, steps) = match (dictionary, &self.saved) {
            (Basis::Saved, Some((_, model))) => (Atoms::Given(model.clone()), self.saved_count, None),
            (Basis::Live | Basis::Saved, _) => {
                (Atoms::Given(live.model().clone()), live.run, Some(live.steps()))
            }
            (Basis::Cosines, _) => (Atoms::Fixed(Start::Dct), 0, None),
            (Basis::Components, _) => (Atoms::Fixed(Start::Pca), 0, None),
            (Basis::Random, _) => (Atoms::Fixed(Start::Noise), 0, None),
            (Basis::Own, _) => (Atoms::Learned, 0, None),
        };
        let settings = (0..self.lineup().panes.len()).map(|pane| self.settings(pane, of_run)).collect();
        let damage = Damage {
            settings: self.damage.settings.clone().overlaid(&of_run.only(&[&SEED.spec])),
            ..self.damage.clone()
        };
        let question = Question { source: self.image(live), damage, settings, dictionary, which };
        let same = self.asked.as_ref().filter(|(asked, ..)| *asked == question);
        // A newer dictionary waits until the panes are finished with the last, or they never would be.
        if same.is_some_and(|&(_, asked_of, _)| asked_of == steps || !self.is_answered(shown)) {
            return None;
        }
        let entrants = question
            .settings
            .iter()
            .map(|settings| Entrant { atoms: atoms.clone(), settings: settings.clone() })
            .collect();
        let (source, damage, quietly) = (question.source.clone(), question.damage.clone(), same.is_some());
        (self.asked, self.questions_asked) = (Some((question, steps, quietly)), self.questions_asked + 1);
        Some(Some(PreviewRequest { number: self.questions_asked, steps, source, damage, entrants, quietly }))
    }

    fn is_answered(&self, shown: Option<&Panes>) -> bool {
        shown.is_some_and(|panes| panes.number == self.questions_asked && panes.share_done() >= 1.0)
    }

    /// Whether `panes` are for the present settings.
    pub fn is_current(&self, panes: &Panes) -> bool {
        panes.number == self.questions_asked || self.asked.as_ref().is_some_and(|&(.., quietly)| quietly)
    }

    pub fn status(&self, shown: Option<&Panes>) -> String {
        let Some(panes) = shown else { return String::new() };
        let state = match panes.share_done() {
            _ if !self.is_current(panes) => "Working…".to_owned(),
            _ if panes.panes.iter().any(|pane| pane.is_learning) => "Learning dictionaries…".to_owned(),
            1.0.. => "All panes finished".to_owned(),
            done => format!("Sharpening, {:.0}%", 100.0 * done),
        };
        panes.steps.map_or(state.clone(), |steps| {
            format!("{state} · live dictionary of step {}", numbers::count(steps))
        })
    }
}
