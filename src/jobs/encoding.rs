//! Coding a table or an image with a fixed dictionary. Signals are read and coded in chunks, so that memory stays
//! bounded.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use ndarray::{Array2, Axis};

use super::{Job, share};
use crate::coding::{Coder, Diagnostics, METHOD, Method, Score};
use crate::data::{self, Image, PatchShape, Preprocessing, STRIDE};
use crate::files::{Input, Pages, Source, Table};
use crate::learning::{self, Model};
use crate::model::Codes;
use crate::settings::Settings;
use crate::{Result, Watch, catalogue, memory};

const MOST_SIGNALS_PER_STEP: usize = 16_384;
/// A coder that takes milliseconds for each signal gets smaller chunks, so that its progress is still reported often.
const MOST_SLOW_SIGNALS_PER_STEP: usize = 512;
const MOST_SAMPLES_PER_STEP: usize = 1 << 21;

/// One image, and the rows and columns at which its patches start.
struct Page {
    image: Image,
    shape: PatchShape,
    grid: [Vec<usize>; 2],
    preprocessing: Preprocessing,
}

enum Store {
    Table(Box<Table>),
    /// The current page of an image stack, and the pages that follow it.
    Pages(Box<Page>, Box<Pages>),
}

/// A reader that gives a source's signals in order.
struct Signals<'a> {
    source: &'a Source,
    model: &'a Model,
    stride: usize,
    store: Store,
    /// How many signals have been read from the table, or from the current page.
    done: usize,
    warnings: Vec<String>,
}

impl<'a> Signals<'a> {
    fn open(source: &'a Source, model: &'a Model, settings: &Settings) -> Result<Self> {
        let length = Some(model.dictionary.signal_length());
        let stride = settings.get(&STRIDE);
        let is_centered = model.preprocessing.kind.centers_signals();
        let input = if is_centered { source.open_centered(length) } else { source.open(length) }?;
        let warnings = input.warnings().to_vec();
        let store = match input {
            Input::Table(mut table) => {
                model.dictionary.check_length(table.shape().1).map_err(|error| source.blame(error))?;
                if let Some(columns) = &model.preprocessing.columns {
                    table.subtract(&columns.offsets);
                }
                Store::Table(table)
            }
            Input::Images(mut pages) => {
                Store::Pages(Box::new(next_page(&mut pages, source, model, stride)?), pages)
            }
        };
        Ok(Self { source, model, stride, store, done: 0, warnings })
    }

    /// The number of signals still to be read. It is an estimate that assumes later pages are the size of the current
    /// one, but it is exactly 0 at the end.
    fn remaining(&self) -> usize {
        match &self.store {
            Store::Table(table) => table.shape().0 - self.done,
            Store::Pages(page, later) => {
                page.grid[0].len() * page.grid[1].len() * (1 + later.len()) - self.done
            }
        }
    }

    fn next(&mut self, most: usize) -> Result<Array2<f32>> {
        let most = (MOST_SAMPLES_PER_STEP / self.model.dictionary.signal_length()).max(1024).min(most);
        let signals = match &mut self.store {
            Store::Table(table) => table.next_rows(most)?,
            Store::Pages(page, later) => {
                if self.done == page.grid[0].len() * page.grid[1].len() {
                    **page = next_page(later, self.source, self.model, self.stride)?;
                    self.done = 0;
                }
                let [rows, columns] = &page.grid;
                let some = self.done..(rows.len() * columns.len()).min(self.done + most);
                let positions: Vec<_> =
                    some.map(|index| [rows[index / columns.len()], columns[index % columns.len()]]).collect();
                page.shape.cut(&page.image, &positions)
            }
        };
        self.done += signals.nrows();
        Ok(signals)
    }

    /// Preprocesses the signals that [`next`](Self::next) has just returned.
    fn preprocess(&self, signals: &mut Array2<f32>) {
        let preprocessing = &*self.model.preprocessing;
        match &self.store {
            Store::Table(_) => preprocessing
                .apply_after(preprocessing.columns.as_ref().map(|columns| &columns.offsets[..]), signals),
            Store::Pages(page, _) => page.preprocessing.apply(signals),
        };
    }

    /// The typical RMS of a sample over all the non-zero signals, from which an automatic λ is set.
    fn typical_rms(mut self) -> Result<f32> {
        let mut energy = 0.0;
        let mut count = 0;
        while self.remaining() > 0 {
            let part = self.next(MOST_SIGNALS_PER_STEP)?;
            let nonzero_signals =
                part.rows().into_iter().filter(|row| row.iter().any(|&sample| sample != 0.0)).count();
            energy += f64::from(data::typical_rms(part.view())).powi(2) * nonzero_signals as f64;
            count += nonzero_signals;
        }
        Ok((energy / count.max(1) as f64).sqrt() as f32)
    }
}

fn next_page(pages: &mut Pages, source: &Source, model: &Model, stride: usize) -> Result<Page> {
    let image = pages.next().expect("there is a page left")?;
    let cut = model.patch_shape(&image).and_then(|shape| Ok((shape, shape.grid(&image, stride)?)));
    let (shape, grid) = cut.map_err(|error| source.blame(error))?;
    let preprocessing = model.preprocessing.for_image(&image);
    Ok(Page { image: image.with_channels(shape.channels).into_owned(), shape, grid, preprocessing })
}

/// The job behind `atomscope encode`.
pub struct Encoding<'a> {
    signals: Signals<'a>,
    /// Signals that have been read and preprocessed, but whose coding was cancelled.
    pending: Option<Array2<f32>>,
    /// The coder, set up with the model's dictionary.
    pub coder: Coder<'a>,
    /// The codes so far.
    pub codes: Codes,
    /// The preprocessed signals so far. They are kept only after a call to
    /// [`keep_preprocessed`](Self::keep_preprocessed).
    pub preprocessed: Option<Array2<f32>>,
    /// The score of the codes so far, which includes the KKT violations for an L1 method.
    pub score: Score,
    /// The coder's diagnostics so far.
    pub diagnostics: Diagnostics,
    /// Time spent preprocessing and coding, without reading and scoring.
    pub seconds: f64,
}

impl<'a> Encoding<'a> {
    /// Opens `source` and checks it against the model.
    pub fn new(source: &'a Source, model: &'a Model, settings: &Settings) -> Result<Self> {
        let method = settings.get(&METHOD);
        settings.check_applicable(&catalogue::coding()[1..], &method.settings().concat(), method.name())?;
        let open = || Signals::open(source, model, settings);
        Ok(Self {
            signals: open()?,
            pending: None,
            coder: learning::coder(model, settings, || open()?.typical_rms())?,
            codes: Codes::empty(model.dictionary.atom_count()),
            preprocessed: None,
            score: Score::default(),
            diagnostics: Diagnostics::default(),
            seconds: 0.0,
        })
    }

    /// Keeps the preprocessed signals from now on.
    pub fn keep_preprocessed(&mut self) {
        self.preprocessed = Some(Array2::zeros((0, self.signals.model.dictionary.signal_length())));
    }

    /// The shape of the patches that are cut from an image or a long signal, or `None` for a table.
    pub(crate) fn patch_shape(&self) -> Option<PatchShape> {
        match &self.signals.store {
            Store::Table(_) => None,
            Store::Pages(page, _) => Some(page.shape),
        }
    }

    /// Warnings about anything in the source that was skipped or altered as it was read.
    pub fn warnings(&self) -> &[String] {
        &self.signals.warnings
    }
}

impl Job for Encoding<'_> {
    fn stage(&self) -> &str {
        "Coding"
    }

    fn share_done(&self) -> f64 {
        share(
            self.score.signals,
            self.score.signals + self.signals.remaining() + self.pending.as_ref().map_or(0, Array2::nrows),
        )
    }

    fn step(&mut self, watch: &Watch<'_>) -> Result<()> {
        if self.share_done() >= 1.0 {
            return Ok(());
        }
        let is_slow = matches!(self.coder.method(), Method::Irls | Method::Beam);
        let most = if is_slow { MOST_SLOW_SIGNALS_PER_STEP } else { MOST_SIGNALS_PER_STEP };
        let fresh = self.pending.is_none().then(|| self.signals.next(most)).transpose()?;
        let started = Instant::now();
        if let Some(mut signals) = fresh {
            self.signals.preprocess(&mut signals);
            self.pending = Some(signals);
        }
        let signals = self.pending.as_ref().expect("they have just been read");
        let scoring = Mutex::new(Duration::ZERO);
        let scored = self.coder.encode_and_score(signals.view(), watch, |score_block| {
            let started = Instant::now();
            score_block();
            *scoring.lock().expect("adding cannot panic") += started.elapsed();
        })?;
        // Scoring is not to count as coding time. The threads share it evenly, so it delays the step by its total
        // divided by the number of threads.
        let threads = rayon::current_num_threads().min(signals.nrows().div_ceil(64));
        let scoring = scoring.into_inner().expect("adding cannot panic") / threads.max(1) as u32;
        self.seconds += started.elapsed().saturating_sub(scoring).as_secs_f64();
        self.score.add(&scored.score);
        self.diagnostics.add(&scored.encoded.diagnostics);
        self.codes.append(&scored.encoded.codes);
        if let Some(kept) = &mut self.preprocessed {
            kept.append(Axis(0), signals.view()).expect("rows of one length");
        }

        self.pending = None;
        let count = self.score.signals + self.signals.remaining();
        let bytes_per_signal = 8.0 * (1.0 + self.score.mean_nonzeros())
            + self.preprocessed.as_ref().map_or(0.0, |kept| 4.0 * kept.ncols() as f64);
        memory::check(
            (bytes_per_signal * count as f64) as usize,
            format_args!("the codes of {count} signals"),
            "give a larger --stride, or split the data",
        )
    }
}
