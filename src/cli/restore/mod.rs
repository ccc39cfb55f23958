//! `atomscope denoise` and `atomscope inpaint`.

mod restoration;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::{Arg, ArgMatches, Command};

use self::restoration::Restoration;
use super::compare::dictionary_flag;
use super::report::Report;
use super::{flags, learning};
use crate::data::{Mask, STRIDE};
use crate::error::require;
use crate::files::{Page, ReadOptions, RestorableFile, Source};
use crate::jobs::Problem;
use crate::{Error, Result};

fn command(name: &'static str, own: Arg) -> Command {
    let out = "Where to write the result, with the input's own shape, sample type and metadata";
    Command::new(name)
        .arg(flags::path("image", "IMAGE", "An image, a stack, an array or a recording").required(true))
        .arg(flags::path("out", "FILE", out).long("out").required(true))
        .args([own, dictionary_flag(), flags::json()])
        .args(learning::learning_flags())
        .args(flags::settings(&[&STRIDE.spec]))
}

pub fn denoise_command() -> Command {
    let sigma = Arg::new("sigma")
        .long("sigma")
        .value_name("S")
        .allow_hyphen_values(true)
        .value_parser(flags::parse_non_negative)
        .help("Treat the noise as Gaussian, with this standard deviation in the file's own units, such as 0 to 255. Without it, the kind of noise and its level are estimated");
    command("denoise", sigma)
        .about("Remove Gaussian or photon noise from an image or a signal, with a dictionary learned from it")
}

pub fn inpaint_command() -> Command {
    let help = "An image that is white where pixels are missing, or an array that is 1 there. NaN values always count as missing";
    command("inpaint", flags::path("mask", "FILE", help).long("mask"))
        .about("Fill in the missing pixels of an image or a signal")
}

pub fn denoise(flags: &ArgMatches) -> Result<Report> {
    let (restoration, original) = Restoration::open(flags)?;
    let source = restoration.source.clone();
    let mut sigmas = Vec::new();
    let mut gains = Vec::new();
    let make_problem = |page: &Page| {
        if let Some((row, column)) = page.gaps.as_ref().and_then(Mask::first_missing) {
            let place = format!("page {}, row {}, column {}", page.index + 1, row + 1, column + 1);
            return Err(source
                .blame(Error::Input(format!("{place} is NaN: fill it in with `atomscope inpaint` first"))));
        }
        let sigma = flags.get_one::<f64>("sigma").map(|sigma| (sigma / page.unit()) as f32);
        let problem =
            Problem::denoising(Arc::clone(&page.image), sigma).map_err(|error| source.blame(error))?;
        let stored = |amount: f32| f64::from(amount) * page.unit();
        sigmas.extend(problem.sigma.map(stored));
        gains.extend(problem.photon_gain().map(stored));
        Ok(problem)
    };
    Ok(restoration.run(original, make_problem)?.report(|report| {
        report.add("sigma", median(&mut sigmas));
        report.add("noise", if gains.is_empty() { "gaussian" } else { "poisson-gaussian" });
        if !gains.is_empty() {
            report.add("gain", median(&mut gains));
        }
    }))
}

/// Returns the median, rounded to the six significant digits that single precision supports.
fn median(values: &mut [f64]) -> f64 {
    let middle = *values.select_nth_unstable_by(values.len() / 2, f64::total_cmp).1;
    format!("{middle:.5e}").parse().unwrap_or(middle)
}

pub fn inpaint(flags: &ArgMatches) -> Result<Report> {
    let (restoration, original) = Restoration::open(flags)?;
    let source = restoration.source.clone();
    let count = original.page_count();
    let mut missing = 0;
    let mut drawing =
        flags.get_one::<PathBuf>("mask").map(|path| open_mask(path, &source, count)).transpose()?;
    let has_mask = drawing.is_some();
    let make_problem = |page: &Page| {
        let mut mask = page.gaps.clone().unwrap_or_else(|| Mask::empty(&page.image));
        let mut blamed_source = &source;
        if let Some((source, file)) = &mut drawing {
            let white = file.mask(page.index.min(file.page_count() - 1))?;
            mask.add_white(&white).map_err(|error| source.blame(error))?;
            blamed_source = source;
        }
        missing += mask.missing().iter().filter(|&&missing| missing).count();
        if !has_mask && missing == 0 && page.index + 1 == count {
            return Err(
                source.blame(Error::input("it holds no NaN, so nothing is marked as missing: give --mask"))
            );
        }
        Problem::inpainting(Arc::clone(&page.image), mask).map_err(|error| blamed_source.blame(error))
    };
    Ok(restoration.run(original, make_problem)?.report(|report| report.add("missing", missing)))
}

/// Opens the mask for `data`, which has `pages` pages. An array is read with the data's order of axes if it can
/// be.
fn open_mask(path: &Path, data: &Source, pages: usize) -> Result<(Source, RestorableFile)> {
    let ReadOptions { axes, transpose, .. } = data.reading();
    let source = Source::file(path);
    let alike = source.read_as(ReadOptions { axes, transpose, ..ReadOptions::default() });
    // A single mask for a whole stack has fewer axes than the stack, so it is then read with the default
    // options.
    let file = RestorableFile::read(&alike).or_else(|_| RestorableFile::read(&source))?;
    let count = file.page_count();
    require!(
        count == 1 || count == pages,
        "{}: the mask has {count} pages, and {} has {pages}: give one mask for all, or one for each",
        path.display(),
        data.name()
    );
    Ok((source, file))
}
