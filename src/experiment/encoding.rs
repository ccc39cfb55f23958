//! Coding a table or a picture with a fixed dictionary, a cache-sized part at a time.

use std::time::{Duration, Instant};

use ndarray::Array2;

use crate::Result;
use crate::coding::{Coder, Remarks, Score};
use crate::data::{self, PatchShape, Picture, STRIDE};
use crate::files::{Input, Source, Table};
use crate::learning::Model;
use crate::model::Codes;
use crate::settings::Settings;

const MOST_SIGNALS_A_STEP: usize = 16_384;
const MOST_SAMPLES_A_STEP: usize = 1 << 21;

enum Signals {
    Table(Box<Table>),
    /// A picture's patches, row by row.
    Patches {
        picture: Picture,
        shape: PatchShape,
        grid: [Vec<usize>; 2],
        done: usize,
    },
}

impl Signals {
    fn open(source: &Source, model: &Model, settings: &Settings) -> Result<Self> {
        let signals = match source.open(Some(model.dictionary.signal_length()))? {
            Input::Table(table) => {
                model.dictionary.check_length(table.shape().1).map(|()| Self::Table(table))
            }
            Input::Picture(picture) => model.patch_shape(&picture).and_then(|shape| {
                let grid = shape.grid(&picture, settings.get(&STRIDE))?;
                Ok(Self::Patches {
                    picture: picture.with_channels(shape.channels).into_owned(),
                    shape,
                    grid,
                    done: 0,
                })
            }),
        };
        signals.map_err(|error| source.blame(error))
    }

    fn count(&self) -> usize {
        match self {
            Self::Table(table) => table.shape().0,
            Self::Patches { grid: [rows, columns], .. } => rows.len() * columns.len(),
        }
    }

    fn next(&mut self, length: usize) -> Result<Array2<f32>> {
        let (count, most) = (self.count(), (MOST_SAMPLES_A_STEP / length).clamp(1024, MOST_SIGNALS_A_STEP));
        match self {
            Self::Table(table) => table.next_rows(most),
            Self::Patches { picture, shape, grid: [rows, columns], done } => {
                let some = *done..count.min(*done + most);
                *done = some.end;
                let positions: Vec<_> =
                    some.map(|index| [rows[index / columns.len()], columns[index % columns.len()]]).collect();
                Ok(shape.cut(picture, &positions))
            }
        }
    }

    fn root_mean_square(mut self, length: usize) -> Result<f32> {
        let (mut energy, mut left) = (0.0, self.count());
        while left > 0 {
            let part = self.next(length)?;
            energy += f64::from(data::root_mean_square(part.view())).powi(2) * part.nrows() as f64;
            left -= part.nrows();
        }
        Ok((energy / self.count() as f64).sqrt() as f32)
    }
}

/// The job behind `atomscope encode`.
pub struct Encoding<'a> {
    signals: Signals,
    model: &'a Model,
    /// What does the coding.
    pub coder: Coder<'a>,
    /// The codes so far.
    pub codes: Codes,
    /// Their score, with the violations for an L1 method.
    pub score: Score,
    /// How the coding has gone.
    pub remarks: Remarks,
    /// Time spent preparing and coding, without reading and scoring.
    pub seconds: f64,
}

impl<'a> Encoding<'a> {
    /// Opens `source` and checks it against the model.
    pub fn new(source: &Source, model: &'a Model, settings: &Settings) -> Result<Self> {
        let open = || Signals::open(source, model, settings);
        Ok(Self {
            signals: open()?,
            coder: model.coder(settings, || open()?.root_mean_square(model.dictionary.signal_length()))?,
            codes: Codes::empty(model.dictionary.atom_count()),
            model,
            score: Score::default(),
            remarks: Remarks::default(),
            seconds: model.dictionary.setup_seconds(),
        })
    }

    /// How a picture or long signal is cut up; `None` for a table.
    pub fn patch_shape(&self) -> Option<PatchShape> {
        match self.signals {
            Signals::Table(_) => None,
            Signals::Patches { shape, .. } => Some(shape),
        }
    }

    /// Codes the next part, and returns the share that is done.
    pub fn step(&mut self) -> Result<f64> {
        let mut signals = self.signals.next(self.model.dictionary.signal_length())?;
        let started = Instant::now();
        self.model.preparation.apply(&mut signals);
        let (preparing, scored) = (started.elapsed(), self.coder.encode_and_score(signals.view())?);
        let share_scoring =
            scored.scoring.div_duration_f64((scored.coding + scored.scoring).max(Duration::from_nanos(1)));
        self.seconds +=
            preparing.as_secs_f64() + (started.elapsed() - preparing).as_secs_f64() * (1.0 - share_scoring);
        self.score.add(&scored.score);
        self.remarks.add(&scored.coded.remarks);
        self.codes.append(&scored.coded.codes);
        Ok(self.score.signals as f64 / self.signals.count() as f64)
    }
}
