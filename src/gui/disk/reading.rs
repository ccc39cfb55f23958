//! Turns the files that the user has named into an action. This reads them, so it must not run on the window's
//! thread.

use std::path::PathBuf;

use crate::Result;
use crate::documents::Opening;
use crate::files::{self, Input, ReadOptions, Source};
use crate::gui::action::{Action, IoTask, Purpose};
use crate::gui::compare::Edit;
use crate::settings::Settings;

/// Returns the action that opens `paths` for `purpose`. A table can be read in several ways, so it goes to the
/// import dialog first.
pub fn read(purpose: Purpose, paths: &[PathBuf], settings: &Settings) -> Result<Action> {
    let is_data = Opening::is_data(paths);
    let (opening, source) = match purpose {
        Purpose::Labelled { .. } => {
            return Ok(Action::Open(Box::new(Opening::for_classifying(
                paths,
                &ReadOptions::default(),
                settings,
            )?)));
        }
        Purpose::Open | Purpose::Compare => {
            (Some(Opening::of(paths, &ReadOptions::default(), settings)?), None)
        }
        _ => (None, Some(Source::named(&paths[0], &ReadOptions::default())?)),
    };
    let sources = opening.as_ref().map_or(Vec::from_iter(source), |opening| opening.plan.sources.clone());
    if is_data && sources[0].is_table() && !matches!(purpose, Purpose::Mask) {
        return Ok(Action::Disk(IoTask::Preview(purpose, sources)));
    }
    match opening {
        Some(opening) if !is_data || matches!(purpose, Purpose::Open) || sources.len() > 1 => {
            Ok(Action::Open(Box::new(opening)))
        }
        _ => use_for(&purpose, sources),
    }
}

/// Returns the action that uses `sources` for `purpose`, once the options for reading them are settled.
pub fn use_for(purpose: &Purpose, mut sources: Vec<Source>) -> Result<Action> {
    Ok(match purpose {
        Purpose::Compare if sources.len() == 1 => {
            let is_stack = !sources[0].is_table()
                && matches!(sources[0].open(None)?, Input::Images(pages) if pages.len() > 1);
            Action::Compare(Edit::Image(Some(
                sources[0].read_as(ReadOptions { page: is_stack.then_some(1), ..sources[0].reading() }),
            )))
        }
        Purpose::StartFrom => Action::StartFrom(sources.remove(0)),
        Purpose::Mask => Action::Compare(Edit::Mask(sources.remove(0))),
        Purpose::Dictionary => {
            Action::Compare(Edit::Saved(sources[0].name(), files::read_dictionary(&sources[0])?))
        }
        _ => Action::LearnFrom(sources),
    })
}
