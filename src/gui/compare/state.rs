//! The state of the Compare tab, and the requests that it sends to the preview worker.

use serde::{Deserialize, Serialize};

use crate::coding::{K, LAMBDA, MAX_ERROR, METHOD, Method};
use crate::data::{DROPPED, PATCH, SEED, STRIDE, Stroke};
use crate::documents::{Basis, Page, Stage};
use crate::files::{ReadOptions, SAMPLES, Source};
use crate::gui::workbench::with_setting;
use crate::jobs::{Atoms, Degradation, Entrant, K_OR_ZERO, Task};
use crate::learning::{ATOMS, Model, Start};
use crate::reports::Label;
use crate::settings::{Settings, Spec, Value};
use crate::worker::{Panes, PreviewRequest, Snapshot};
use crate::{Result, numbers};

pub const MOST_PANES: usize = 4;

/// A change to the state of the Compare tab.
#[derive(Debug)]
pub enum Edit {
    /// Chooses the image. `None` is the first image of the live run.
    Image(Option<Source>),
    Task(Task),
    /// Chooses the dictionary of the pane with this index, or of all the panes.
    Dictionary(Option<usize>, Basis),
    /// Uses a dictionary that has been read from a file, given with that file's name.
    Saved(String, Model),
    EqualSparsity(bool),
    MeansOnly(bool),
    /// Changes a setting of the pane with this index. `None` resets it to its default.
    InPane(usize, &'static Spec, Option<Value>),
    /// Changes a setting of the noise or of the mask.
    InDamage(&'static Spec, Option<Value>),
    AddPane(Method),
    RemovePane(usize),
    Paint(Vec<Stroke>),
    Mask(Source),
    ClearMask,
}

/// The coders and the dictionary of one task. Reconstruction, denoising and inpainting each keep their own.
#[derive(Serialize, Deserialize)]
pub struct TaskPanes {
    /// Each pane's method, with any of its settings that differ from the live run's.
    #[serde(deserialize_with = "crate::catalogue::list_of_settings")]
    pub panes: Vec<Settings>,
    /// The dictionary of every pane that has none of its own.
    pub dictionary: Basis,
    /// The dictionary of each pane that has its own. Panes beyond the end have none.
    #[serde(default)]
    own_dictionaries: Vec<Option<Basis>>,
}

impl TaskPanes {
    pub fn dictionary_of(&self, pane: usize) -> Basis {
        self.own_dictionaries.get(pane).copied().flatten().unwrap_or(self.dictionary)
    }

    /// The dictionary that all the panes have, unless they differ.
    pub fn shared_dictionary(&self) -> Option<Basis> {
        Some(self.dictionary_of(0))
            .filter(|&first| (1..self.panes.len()).all(|pane| self.dictionary_of(pane) == first))
    }

    fn choose_dictionary(&mut self, pane: Option<usize>, dictionary: Basis) {
        self.own_dictionaries.resize(self.panes.len(), None);
        match pane.and_then(|pane| self.own_dictionaries.get_mut(pane)) {
            Some(own) => *own = Some(dictionary),
            None => (self.dictionary, self.own_dictionaries) = (dictionary, Vec::new()),
        }
    }
}

/// All that determines a comparison, except for the step that the live dictionary has reached. When this
/// changes, the results on screen are out of date.
#[derive(PartialEq)]
struct RequestKey {
    source: Source,
    damage: Degradation,
    settings: Vec<Settings>,
    /// Each pane's dictionary, with the number of the live run or of the saved dictionary, which tells one such
    /// dictionary from another.
    dictionaries: Vec<(Basis, u64)>,
}

/// What the Compare tab compares: the image, the task, and the coder of each pane.
#[derive(Serialize, Deserialize)]
#[serde(default)]
pub struct CompareState {
    /// The chosen image, or `None` for the first image of the live run.
    #[serde(rename = "picture")]
    image: Option<Source>,
    /// The task, with the noise or the mask that it applies to the image.
    pub damage: Degradation,
    /// The panes of each task, indexed by [`Task`].
    #[serde(rename = "lineups")]
    panes_by_task: [TaskPanes; 3],
    /// A dictionary that was read from a file, with that file's name.
    #[serde(skip)]
    pub saved: Option<(String, Model)>,
    /// How many dictionaries have been read from files, so that a new one causes a new request.
    #[serde(skip)]
    saved_count: u64,
    /// Whether all the panes are held to the live run's k, and so ignore their own k and λ.
    pub equal_sparsity: bool,
    /// Whether that shared k is 0 instead, which the live run could not take.
    pub means_only: bool,
    /// The last request: its key, the step of the live dictionary, and whether it asked for the final result
    /// only.
    #[serde(skip)]
    last_request: Option<(RequestKey, Option<usize>, bool)>,
    #[serde(skip)]
    request_number: u64,
}

impl Default for CompareState {
    fn default() -> Self {
        let task_panes = |methods: &[Method], dictionary| TaskPanes {
            panes: methods.iter().map(|method| method.chosen_in(&Settings::default())).collect(),
            dictionary,
            own_dictionaries: Vec::new(),
        };
        Self {
            image: None,
            damage: Degradation {
                task: Task::Rebuild,
                settings: Settings::default(),
                strokes: Vec::new(),
                mask: None,
            },
            panes_by_task: [
                task_panes(&[Method::Fsa, Method::Lars, Method::Omp], Basis::Live),
                task_panes(&[Method::Ormp, Method::Lasso], Basis::Own),
                task_panes(&[Method::Lasso, Method::Omp], Basis::Live),
            ],
            saved: None,
            saved_count: 0,
            equal_sparsity: true,
            means_only: false,
            last_request: None,
            request_number: 0,
        }
    }
}

/// Returns a source for each image or long signal that a run learns from, and for each page of a stack.
pub fn own_images(snapshot: &Snapshot) -> impl Iterator<Item = Source> {
    let sources = snapshot.loaded.sources.iter().filter(|_| snapshot.model().shape.is_some());
    sources.flat_map(|(source, pages)| {
        let page = |page| source.read_as(ReadOptions { page: Some(page), ..source.reading() });
        (1..=*pages).map(move |number| if *pages == 1 { source.clone() } else { page(number) })
    })
}

impl CompareState {
    /// Returns the state that a lesson's page asks for.
    pub fn of_page(page: &Page, image: Option<Source>) -> Self {
        let mut compare_state = Self { image, ..Self::default() };
        compare_state.damage.task = page.task.unwrap_or(Task::Rebuild);
        compare_state.damage.settings = page.damage();
        let task_panes = &mut compare_state.panes_by_task[compare_state.damage.task as usize];
        task_panes.dictionary = page.dictionary.unwrap_or(Basis::Live);
        if page.show == Stage::Compare && !page.coders.is_empty() {
            task_panes.panes = page.coders.clone();
            compare_state.equal_sparsity =
                page.coders.iter().all(|coder| !coder.is_chosen(&K.spec) && !coder.is_chosen(&LAMBDA.spec));
        }
        compare_state
    }

    pub fn task_panes(&self) -> &TaskPanes {
        &self.panes_by_task[self.damage.task as usize]
    }

    pub fn image(&self, snapshot: &Snapshot) -> Source {
        self.image.clone().or_else(|| own_images(snapshot).next()).unwrap_or(Source::Sample(SAMPLES[0]))
    }

    /// Returns the image and the mask, where the user has chosen them.
    pub fn sources(&self) -> impl Iterator<Item = &Source> {
        self.image.iter().chain(&self.damage.mask)
    }

    /// Replaces the state with one from a scene or a lesson. The counters keep rising, so that a late answer to
    /// an old request is not mistaken for a new one.
    pub fn replace(&mut self, other: Self, saved: Option<(String, Model)>) {
        *self =
            Self { saved, saved_count: self.saved_count + 1, request_number: self.request_number, ..other };
    }

    pub fn edit(&mut self, edit: Edit) -> Result<()> {
        let task_panes = &mut self.panes_by_task[self.damage.task as usize];
        match edit {
            Edit::Image(source) => {
                self.image = source;
                self.edit(Edit::ClearMask)?;
            }
            Edit::Task(task) => self.damage.task = task,
            Edit::Dictionary(pane, dictionary) => task_panes.choose_dictionary(pane, dictionary),
            Edit::Saved(name, model) => {
                self.saved = Some((name, model));
                self.saved_count += 1;
                task_panes.choose_dictionary(None, Basis::Saved);
            }
            Edit::EqualSparsity(is_equal) => self.equal_sparsity = is_equal,
            Edit::MeansOnly(means_only) => self.means_only = means_only,
            // The pane was removed earlier in the same frame.
            Edit::InPane(pane, ..) if pane >= task_panes.panes.len() => {}
            // A reset stores the default explicitly, because a pane would otherwise inherit the run's value.
            Edit::InPane(pane, spec, value) => {
                task_panes.panes[pane] =
                    with_setting(&task_panes.panes[pane], spec, value.or(Some(spec.default)))?
            }
            Edit::InDamage(spec, value) => {
                self.damage.settings = with_setting(&self.damage.settings, spec, value)?
            }
            Edit::AddPane(method) => task_panes.panes.push(method.chosen_in(&Settings::default())),
            Edit::RemovePane(pane) => {
                task_panes.own_dictionaries.resize(task_panes.panes.len(), None);
                task_panes.own_dictionaries.remove(pane);
                task_panes.panes.remove(pane);
            }
            Edit::Paint(strokes) => self.damage.strokes.extend(strokes),
            Edit::Mask(source) => {
                // No pixels are dropped at random on top of a loaded mask, unless the user asks for that
                // afterwards.
                self.damage.settings = self.damage.settings.clone().with(&DROPPED, 0.0)?;
                self.damage.mask = Some(source);
                self.damage.task = Task::Inpaint;
            }
            Edit::ClearMask => {
                self.damage.strokes = Vec::new();
                self.damage.mask = None;
            }
        }
        Ok(())
    }

    /// Returns whether the method stops when the residual reaches the noise level, and so ignores k.
    pub fn stops_at_noise(&self, method: Method) -> bool {
        self.damage.task == Task::Denoise && method.has(&MAX_ERROR.spec)
    }

    /// Returns a pane's complete settings, which are its own on top of the run's. The run's λ is not inherited,
    /// so λ is matched to k unless the pane sets it.
    pub fn settings(&self, pane: usize, of_run: &Settings) -> Settings {
        let mut own = self.task_panes().panes[pane].clone();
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
            for spec in [&K.spec, &LAMBDA.spec, &MAX_ERROR.spec] {
                own.reset(spec);
            }
            if self.means_only && !self.stops_at_noise(method) {
                shared = shared.with(&K_OR_ZERO, 0).expect("it allows 0");
            }
        }
        shared.overlaid(&own)
    }

    /// Returns the request to send to the worker, or `None` if nothing has changed.
    ///
    /// `live` is `None` while the tab is hidden, and the request is then `Some(None)`, which stops the worker.
    pub fn next_request(
        &mut self,
        live: Option<&Snapshot>,
        of_run: &Settings,
        shown: Option<&Panes>,
    ) -> Option<Option<PreviewRequest>> {
        let Some(live) = live else { return self.last_request.take().map(|_| None) };
        let task_panes = self.task_panes();
        let panes = 0..task_panes.panes.len();
        let which = |basis| match (basis, &self.saved) {
            (Basis::Saved, Some(_)) => (basis, self.saved_count),
            (Basis::Live | Basis::Saved, _) => (Basis::Live, live.run),
            _ => (basis, 0),
        };
        let dictionaries: Vec<_> = panes.clone().map(|pane| which(task_panes.dictionary_of(pane))).collect();
        let steps = dictionaries.iter().any(|(basis, _)| *basis == Basis::Live).then(|| live.steps());
        let settings = panes.map(|pane| self.settings(pane, of_run)).collect();
        let damage = Degradation {
            settings: self.damage.settings.clone().overlaid(&of_run.only(&[&SEED.spec])),
            ..self.damage.clone()
        };
        let key = RequestKey { source: self.image(live), damage, settings, dictionaries };
        let same = self.last_request.as_ref().filter(|(last_request, ..)| *last_request == key);
        // A newer live dictionary waits until the panes have finished with the previous one. Otherwise they
        // would never finish while the run is training.
        if same.is_some_and(|&(_, requested_steps, _)| requested_steps == steps || !self.is_answered(shown)) {
            return None;
        }
        let atoms = |basis| match (basis, &self.saved) {
            (Basis::Saved, Some((_, model))) => Atoms::Given(model.clone()),
            (Basis::Live | Basis::Saved, _) => Atoms::Given(live.model().clone()),
            (Basis::Cosines, _) => Atoms::Fixed(Start::Dct),
            (Basis::Components, _) => Atoms::Fixed(Start::Pca),
            (Basis::Random, _) => Atoms::Fixed(Start::Noise),
            (Basis::Own, _) => Atoms::Learned,
        };
        let coders = key.dictionaries.iter().map(|(basis, _)| *basis).zip(&key.settings);
        let entrants = coders
            .clone()
            .map(|(basis, settings)| Entrant { atoms: atoms(basis), settings: settings.clone() })
            .collect();
        let labels = Label::all(
            &coders.map(|(basis, settings)| (self.describe_atoms(basis), settings)).collect::<Vec<_>>(),
        );
        let source = key.source.clone();
        let damage = key.damage.clone();
        let final_only = same.is_some();
        self.last_request = Some((key, steps, final_only));
        self.request_number += 1;
        Some(Some(PreviewRequest {
            number: self.request_number,
            steps,
            source,
            damage,
            entrants,
            labels,
            final_only,
        }))
    }

    /// Returns what a pane's label calls its dictionary.
    fn describe_atoms(&self, basis: Basis) -> &str {
        match (basis, &self.saved) {
            (Basis::Saved, Some((name, _))) => name,
            (Basis::Live | Basis::Saved, _) => "learned atoms",
            (Basis::Cosines, _) => "DCT",
            (Basis::Components, _) => "PCA",
            (Basis::Random, _) => "random atoms",
            (Basis::Own, _) => "atoms from this image",
        }
    }

    fn is_answered(&self, shown: Option<&Panes>) -> bool {
        shown.is_some_and(|panes| panes.number == self.request_number && panes.share_done() >= 1.0)
    }

    /// Returns whether `panes` were computed with the current settings, even if on a slightly older dictionary.
    pub fn is_current(&self, panes: &Panes) -> bool {
        panes.number == self.request_number
            || self.last_request.as_ref().is_some_and(|&(.., final_only)| final_only)
    }

    pub fn status(&self, shown: Option<&Panes>) -> String {
        let Some(panes) = shown else { return String::new() };
        let state = match panes.share_done() {
            _ if !self.is_current(panes) => "Working…".to_owned(),
            _ if panes.panes.iter().any(|pane| pane.is_learning) => "Learning dictionaries…".to_owned(),
            1.0.. => "All panes finished".to_owned(),
            done => format!("Refining, {:.0}%", 100.0 * done),
        };
        panes.steps.map_or(state.clone(), |steps| {
            format!("{state} · live dictionary of step {}", numbers::count(steps))
        })
    }
}
