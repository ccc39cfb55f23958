//! A file that is only a name and bytes is read and written as one on disk is.

use std::io::Cursor;
use std::path::Path;
use std::sync::Arc;

use atomscope::figures::{Axis, Curve, Figure, FigureFormat, Ink, Look, Plot, Scale};
use atomscope::files::{
    Input, ReadOptions, RestorableFile, SavedModel, Source, Table, TableFormat, read_config_from,
    read_dictionary, read_labelled, read_model, read_model_from, read_scene_from, write_model_to,
    write_png_to,
};
use atomscope::settings::Settings;
use atomscope::{Result, Watch};
use ndarray::{ArrayD, array};

use crate::support::{fixture, fixtures, gaussian, scene};

/// It takes the whole path as its name, so that messages about the two can be compared as well.
fn in_memory(path: &Path) -> Source {
    Source::memory(path.to_str().unwrap(), std::fs::read(path).unwrap())
}

/// The table or the pages that a source holds, and its warnings.
fn contents(source: &Source) -> Result<(Vec<ArrayD<f32>>, Vec<String>)> {
    let input = source.open(None)?;
    let warnings = input.warnings().to_vec();
    let arrays = match input {
        Input::Table(table) => vec![table.read_all()?.into_dyn()],
        Input::Images(pages) => {
            pages.map(|page| Ok(page?.samples().to_owned().into_dyn())).collect::<Result<_>>()?
        }
    };
    Ok((arrays, warnings))
}

#[test]
fn every_fixture_reads_the_same_from_memory() {
    for folder in ["containers", "forms", "labelled", "sound", "tables", "tiff"] {
        let mut readable = 0;
        for path in fixtures(folder) {
            // A few fixtures are ambiguous on purpose, and must then be refused in the same words.
            let [from_disk, from_memory] = [Source::file(&path), in_memory(&path)]
                .map(|source| contents(&source).map_err(|error| error.to_string()));
            assert_eq!(from_memory, from_disk, "{}", path.display());
            readable += usize::from(from_disk.is_ok());
        }
        assert!(readable > 0 || folder == "labelled", "nothing in {folder} was read");
    }
}

#[test]
fn labelled_data_reads_the_same_from_memory() {
    for path in fixtures("labelled").into_iter().chain([fixture("forms/labelled.npz")]) {
        let [from_disk, from_memory] = [Source::file(&path), in_memory(&path)].map(|source| {
            read_labelled(&source, &Settings::default(), &Watch::default())
                .map(|(data, warnings)| (data.classes, data.training.signals, data.training.labels, warnings))
                .map_err(|error| error.to_string())
        });
        assert_eq!(from_memory, from_disk, "{}", path.display());
    }
}

#[test]
fn a_file_in_memory_takes_reading_options_and_is_named_in_errors() {
    let source = Source::memory("t.csv", "1.5,2,7\n4,0.5,6\n".as_bytes());
    let transposed = source.read_as(ReadOptions { transpose: true, ..ReadOptions::default() });
    assert_eq!(
        Table::open(&transposed).unwrap().read_all().unwrap(),
        array![[1.5, 4.0], [2.0, 0.5], [7.0, 6.0]]
    );
    assert_eq!(source.path(), None);

    let error = contents(&Source::memory("t.npy", Vec::new())).unwrap_err();
    assert!(error.to_string().starts_with("t.npy: it is empty"), "{error}");
    let tiff = std::fs::read(fixture("forms/float.tif")).unwrap();
    let error = contents(&Source::memory("t.tif", &tiff[..tiff.len() / 2])).unwrap_err();
    assert!(error.to_string().starts_with("t.tif: "), "{error}");
}

#[test]
fn a_model_reads_back_from_memory_and_records_no_source_in_memory() {
    let path = fixture("model-v1.npz");
    let mut saved = read_model_from(&in_memory(&path)).unwrap();
    assert_eq!(saved.model.dictionary.atoms(), read_model(&path).unwrap().model.dictionary.atoms());

    let dropped = Source::memory("t.csv", "1,2\n".as_bytes());
    saved.sources = vec![dropped.clone(), Source::default_samples().remove(0)];
    saved.provenance.first_atoms = Some(dropped);
    let mut out = Cursor::new(Vec::new());
    write_model_to(&mut out, &saved).unwrap();

    let written = Source::memory("model.npz", out.into_inner());
    let SavedModel { model, sources, provenance, .. } = read_model_from(&written).unwrap();
    assert_eq!(model.dictionary.atoms(), saved.model.dictionary.atoms());
    assert_eq!(sources, saved.sources[1..]);
    assert_eq!(provenance.first_atoms, None);
    assert_eq!(read_dictionary(&written).unwrap().dictionary.atoms(), model.dictionary.atoms());
}

#[test]
fn scenes_and_settings_are_read_from_memory() {
    let source = in_memory(&fixture("scene-v1.atomscope"));
    let (models, state) = read_scene_from::<serde_json::Value>(&source).unwrap();
    assert!(!models.is_empty() && state.is_object());

    let (preset, settings) =
        read_config_from(&Source::memory("run.toml", "atoms = 12\n".as_bytes())).unwrap();
    assert_eq!(preset, None);
    assert_eq!(settings.get(&atomscope::learning::ATOMS), 12);
}

#[test]
fn a_table_reads_back_from_memory_in_every_format() {
    let table = gaussian(20, 5, 0);
    for name in ["t.npy", "t.npz", "t.mat", "t.csv", "t.tsv"] {
        let mut out = Cursor::new(Vec::new());
        TableFormat::of(Path::new(name)).unwrap().write_to(&mut out, "signals", &table).unwrap();
        let source = Source::memory(name, out.into_inner());
        assert_eq!(Table::open(&source).unwrap().read_all().unwrap(), table, "{name}");
    }
}

#[test]
fn an_image_and_a_plot_are_written_to_memory() {
    let image = scene(12, 20, 1);
    let mut png = Vec::new();
    write_png_to(&mut png, &image, &image).unwrap();
    assert_eq!(Source::memory("t.png", png).open_picture().unwrap().shape(), image.shape());

    let axes = [Axis::counting("step", 0, 1), Axis::new("loss", Scale::Linear)];
    let plot = Plot::new("Training", axes, [Curve::new("OMP", Ink::Blue, [[0.0, 2.0], [1.0, 0.5]])]);
    let mut csv = Vec::new();
    plot.write_to(&mut csv, FigureFormat::Csv, &Look::default()).unwrap();
    assert_eq!(String::from_utf8(csv).unwrap(), "curve,step,loss\nOMP,0,2\nOMP,1,0.5\n");
}

#[test]
fn a_stack_and_a_recording_are_rewritten_in_memory() {
    for name in ["forms/stack.tif", "sound/i16.wav"] {
        let source = in_memory(&fixture(name));
        let mut out = Cursor::new(Vec::new());
        RestorableFile::read(&source)
            .unwrap()
            .rewrite_to(&mut out, name, |pages| {
                Ok(pages.iter().map(|page| Arc::clone(&page.image)).collect())
            })
            .unwrap();
        let rewritten = Source::memory(name, out.into_inner());
        assert_eq!(contents(&rewritten).unwrap().0, contents(&source).unwrap().0, "{name}");
    }
}
