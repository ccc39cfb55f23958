//! The defaults that a stored file was made with, so that changing one never changes what the file does.

use serde::{Deserialize, Serialize};

use super::catalogue;
use crate::settings::Settings;

/// What every setting was, unless chosen, in files of format version 1. A setting that came later has the
/// value that gives the behaviour from before it. Each new setting needs an entry, and a test checks that.
const VERSION_1: &str = r#"{
    "method": "fase", "lambda": "auto", "alpha": 1, "tolerance": 0.001, "warm-start": false,
    "refit": "auto", "non-negative": false, "k": 8, "eta": "auto", "mu": 20, "iterations": 200,
    "max-error": 0, "width": 4, "q": 0.5, "schedule": "poster",
    "patch": 8, "atoms": 256, "prepare": "auto", "hold-out": 0.1, "patches": "auto", "start": "signals",
    "seed": 0, "balance-columns": false, "outliers": "keep", "own-range": false, "group-copies": false,
    "non-negative-atoms": false, "update": "online", "batch": "auto", "replace": true, "forgetting": 8,
    "memory": 1e9, "eta1": "auto", "alpha1": 0, "eta2": "auto", "scale-eta2": false, "activation": "sigmoid", "alpha2": 0,
    "stride": 1,
    "features": "auto", "cells": 3, "threshold": 1, "signs-apart": true, "face-regions": false,
    "classifier": "auto", "cost": "auto", "neighbours": 3, "trees": 200, "epochs": "auto", "mirror": false,
    "per-class": "auto", "side": 64, "picture-width": "auto"
}"#;

/// A default for each setting. A file that stores none is of format version 1.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Defaults(Settings);

impl Defaults {
    /// Those of this program.
    pub fn current() -> Self {
        let mut defaults = Settings::default();
        for spec in catalogue::all() {
            defaults.set(spec, spec.default).expect("a default is in range");
        }
        Self(defaults)
    }

    /// Those of Atomscope 0.1.0.
    pub fn version_1() -> Self {
        Self(serde_json::from_str(VERSION_1).expect("the table is tested"))
    }

    /// `chosen`, with each of these defaults that has since changed made a choice.
    pub fn kept_in(&self, chosen: &Settings) -> Settings {
        let then = Self::version_1().0.overlaid(&self.0);
        let changed = catalogue::differences(catalogue::all(), &then, &Settings::default());
        then.only(&changed).overlaid(chosen)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_setting_has_a_value_for_files_that_are_older_than_it() {
        let Defaults(old) = Defaults::version_1();
        let missing: Vec<_> = catalogue::all().into_iter().filter(|spec| !old.is_chosen(spec)).collect();
        assert!(missing.is_empty(), "{missing:?}");
    }
}
