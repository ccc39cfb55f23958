//! Writing several exports into one folder, each in all of its formats.

use std::path::Path;

use super::Export;
use crate::figures::Look;
use crate::files::{self, ResultsFolder};
use crate::{Cancel, Error, Result};

fn file_names(export: &Export) -> impl Iterator<Item = String> {
    let (name, extensions) = export.naming();
    extensions
        .iter()
        .filter(|&&extension| extension != "tsv")
        .map(move |extension| format!("{name}.{extension}"))
}

impl Export {
    /// Checks, before anything is written, that `exports` would replace only the results of an earlier export to
    /// `folder`.
    pub(crate) fn claim_folder(folder: &Path, exports: &[Self], inputs: &[&Path]) -> Result<ResultsFolder> {
        let kind = exports.first().map_or("", |first| first.naming().0);
        ResultsFolder::claim(folder, kind, exports.iter().flat_map(file_names).collect(), inputs)
    }

    /// Writes `exports` into a folder that has been claimed for them. If one file cannot be replaced, the rest are
    /// still written before that error is returned.
    pub(crate) fn write_each(folder: &Path, exports: &[Self], look: &Look, cancel: &Cancel) -> Result<()> {
        files::create_folder(folder)?;
        let mut displaced = None;
        for (export, name) in
            exports.iter().flat_map(|export| file_names(export).map(move |name| (export, name)))
        {
            match export.write_unchecked(&folder.join(name), &[], look, cancel) {
                Err(error @ Error::SavedElsewhere { .. }) => displaced = Some(error),
                written => drop(written?),
            }
        }
        displaced.map_or(Ok(()), Err)
    }
}
