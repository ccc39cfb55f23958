//! The defaults that a stored file was made with. Files record them, so that a change to a default never changes what
//! an existing file does.

use serde::{Deserialize, Serialize};

use crate::catalogue;
use crate::settings::Settings;

/// The default of every setting in files of format version 1. A setting that was added later has the value that gives
/// the behaviour from before it existed. Each new setting needs an entry here, which a debug assertion checks whenever
/// such a file is read.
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
pub(crate) struct Defaults(#[serde(deserialize_with = "catalogue::settings")] Settings);

impl Defaults {
    /// The defaults of this version of the program.
    pub fn current() -> Self {
        Self(Settings::defaults(&catalogue::all()))
    }

    /// The defaults of Atomscope 0.1.0.
    pub fn version_1() -> Self {
        let defaults: Self = serde_json::from_str(VERSION_1).expect("the table is tested");
        debug_assert!(
            catalogue::all().iter().all(|spec| defaults.0.is_chosen(spec)),
            "a setting has no entry in VERSION_1"
        );
        defaults
    }

    /// Returns `chosen`, with each of these defaults set explicitly wherever the program's default has since changed.
    pub fn kept_in(&self, chosen: &Settings) -> Settings {
        let then = Self::version_1().0.overlaid(&self.0);
        chosen.keeping_defaults(&then, &catalogue::all())
    }
}
