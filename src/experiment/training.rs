//! A run of training on files or samples.

use std::path::Path;
use std::sync::Arc;

use super::loading::load;
use super::{Origin, Plan, Preview};
use crate::coding::{Remarks, Score};
use crate::data::{Dataset, PATCH, PatchShape};
use crate::error::require;
use crate::files::{self, Source};
use crate::learning::{ATOMS, Trainer};
use crate::settings::Settings;
use crate::{Cancel, Error, Result};

/// A trainer, and where its data came from.
#[derive(Debug, Clone)]
pub struct Training {
    /// Steps the run.
    pub trainer: Trainer,
    /// Its data.
    pub previews: Arc<Vec<Preview>>,
}

impl Training {
    /// Reads the data and sets up the run.
    pub fn new(plan: &Plan, cancel: &Cancel) -> Result<Self> {
        let (sources, settings) = (plan.sources.as_slice(), &plan.settings);
        let blame = |error| if let [only] = sources { only.blame(error) } else { error };
        let fitted = |settings: &Settings| {
            let (pool, previews) = load(sources, settings, None, cancel)?;
            Ok::<_, Error>((Dataset::fit(pool, settings).map_err(blame)?, previews))
        };
        let (trainer, previews) = match &plan.origin {
            Origin::Fresh => {
                let (data, previews) = fitted(settings)?;
                (Trainer::new(data, settings)?, previews)
            }
            Origin::Atoms(path) => {
                let (atoms, mut settings) =
                    (files::read_dictionary(path)?.dictionary.atoms().to_owned(), settings.clone());
                let (name, count) = (path.display(), atoms.nrows());
                let is_clash = settings.is_chosen(&ATOMS.spec) && settings.get(&ATOMS) != count;
                require!(!is_clash, "{name}: it has {count} atoms: leave out --atoms");
                if let Some(shape) =
                    PatchShape::square(atoms.ncols()).filter(|_| !settings.is_chosen(&PATCH.spec))
                {
                    settings = settings.with(&PATCH, shape.width)?;
                }
                let (data, previews) = fitted(&settings)?;
                let trainer = Trainer::starting_from(atoms, data, &settings);
                (trainer.map_err(|error| Error::in_file(path, error))?, previews)
            }
            Origin::Resumed(saved) => {
                let (pool, previews) = load(sources, &saved.model.settings, Some(&saved.model), cancel)?;
                saved.model.dictionary.check_length(pool.signal_length()).map_err(blame)?;
                let data = Dataset::prepared_as(pool, &saved.model.preparation);
                let mut trainer = Trainer::resume(saved.model.clone(), saved.progress.clone(), data)?;
                trainer.steer(settings)?;
                (trainer, previews)
            }
        };
        Ok(Self { trainer, previews: Arc::new(previews) })
    }

    /// Where the data came from.
    pub fn sources(&self) -> Vec<Source> {
        self.previews.iter().map(|preview| preview.source.clone()).collect()
    }

    /// Writes the model, with all that it takes to go on.
    pub fn save(&self, path: &Path) -> Result<()> {
        files::write_model(path, self.trainer.model(), self.trainer.progress(), &self.sources())
    }

    /// Scores the held-out signals; only some of them after a run too short to be worth more.
    pub fn score(&self) -> Result<(Score, Remarks)> {
        let signals =
            self.trainer.data().some_held_out((self.trainer.progress().signals_seen / 4).clamp(1024, 16_384));
        let coder = self.trainer.coder()?;
        let coded = coder.encode(signals)?;
        Ok((coder.score_optimality(signals, &coded.codes)?, coded.remarks))
    }
}
