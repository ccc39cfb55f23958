//! `denoise` and `inpaint` on stacks, arrays and sound, which come back in the form that they had.

use std::path::Path;

use atomscope::documents::FileInfo;
use atomscope::files::{ReadOptions, SampleType, Sound, Source, Table, TableFormat};
use ndarray::{Array2, ArrayD, Axis, Dimension, IxDyn};
use tiff_writer::{ImageBuilder, TiffWriter, WriteOptions};

use crate::commands::Desk;
use crate::support::*;

const QUICK: &str = "--atoms 36 --patch 6 --steps 40";

/// Slow waves along every axis, within ±1.
fn waves(shape: &[usize]) -> ArrayD<f64> {
    let phase = |at: IxDyn| {
        at.slice().iter().zip([0.3, 0.2, 0.25]).map(|(&place, rate)| rate * place as f64).sum::<f64>()
    };
    ArrayD::from_shape_fn(shape, |at| phase(at).sin())
}

fn noise(shape: &[usize]) -> ArrayD<f64> {
    wide(gaussian(1, shape.iter().product(), 7).view()).into_shape_with_order(shape).unwrap()
}

fn rms(values: ArrayD<f64>) -> f64 {
    values.pow2().mean().unwrap().sqrt()
}

fn write_array(path: &Path, array: &ArrayD<f64>, sample_type: SampleType) {
    TableFormat::of(path).unwrap().write_precisely(path, "data", array, sample_type).unwrap();
}

fn read_array(path: &Path) -> (ArrayD<f64>, SampleType) {
    let table = Table::open(&Source::file(path)).unwrap();
    let info = table.info.clone();
    (info.as_stored(table.read_precisely().unwrap()), info.sample_type)
}

fn write_tiff(path: &Path, stack: &ArrayD<f64>) {
    let mut writer = TiffWriter::new(std::fs::File::create(path).unwrap(), WriteOptions::auto()).unwrap();
    for page in stack.outer_iter() {
        let [height, width] = [0, 1].map(|axis| page.shape()[axis] as u32);
        let image =
            writer.add_image(ImageBuilder::new(width, height).sample_type::<f64>().strips(height)).unwrap();
        writer.write_block(&image, 0, page.as_slice().unwrap()).unwrap();
    }
    writer.finish().unwrap();
}

fn read_tiff(path: &Path) -> ArrayD<f64> {
    let file = tiff_reader::TiffFile::open(path).unwrap();
    let pages: Vec<ArrayD<f64>> = (0..file.ifd_count()).map(|page| file.read_image(page).unwrap()).collect();
    ndarray::stack(Axis(0), &pages.iter().map(|page| page.view()).collect::<Vec<_>>()).unwrap()
}

#[test]
fn an_array_keeps_its_shape_its_type_and_the_digits_below_its_offset() {
    let desk = Desk::new();
    let cases: [(&str, &[usize], SampleType, f64, f64); 8] = [
        ("npy", &[40, 52], SampleType::Float(64), 101_325.0, 1e-3),
        ("npy", &[40, 52], SampleType::Signed(32), 2e9, 100.0),
        ("npy", &[5, 40, 52], SampleType::Unsigned(16), 500.0, 100.0),
        ("npy", &[3000], SampleType::Float(64), -1e9, 1e-2),
        ("npy", &[3000, 2], SampleType::Float(32), 0.0, 1.0),
        ("npz", &[40, 52], SampleType::Float(64), 0.0, 1e-60),
        ("mat", &[40, 40, 5], SampleType::Float(64), 0.0, 1.0),
        ("csv", &[40, 52], SampleType::Float(64), 101_325.0, 1e-3),
    ];
    for (extension, shape, sample_type, offset, height) in cases {
        let clean = waves(shape) * height + offset;
        write_array(
            &desk.path(&format!("in.{extension}")),
            &(noise(shape) * 0.2 * height + &clean),
            sample_type,
        );
        let report =
            desk.json(&format!("denoise in.{extension} --out out.{extension} --atoms 40 --steps 40"));
        assert!(
            (report["sigma"].as_f64().unwrap() / (0.2 * height) - 1.0).abs() < 0.15,
            "{shape:?}: {report}"
        );
        let (result, written_as) = read_array(&desk.path(&format!("out.{extension}")));
        assert_eq!((result.shape(), written_as), (shape, sample_type));
        assert!(rms(result - clean) < 0.1 * height, "{extension}, {shape:?}");
    }
}

#[test]
fn each_page_of_a_stack_is_denoised_at_its_own_level() {
    let (desk, shape) = (Desk::new(), [4, 40, 52]);
    let (sigmas, clean) = ([0.05, 0.3, 0.0, 0.1], waves(&shape) * 1e-3 + 5000.0);
    let mut stack = clean.clone();
    for (page, sigma) in sigmas.into_iter().enumerate() {
        stack
            .index_axis_mut(Axis(0), page)
            .scaled_add(1e-3 * sigma, &noise(&shape).index_axis(Axis(0), page));
    }
    write_tiff(&desk.path("in.tif"), &stack);
    assert_eq!(desk.json(&format!("denoise in.tif --out out.tif {QUICK}"))["pages"], 4);
    for (errors, sigma) in (read_tiff(&desk.path("out.tif")) - clean).outer_iter().zip(sigmas) {
        assert!(rms(errors.to_owned()) < 1e-3 * (0.55 * sigma + 1e-3), "{sigma}");
    }
    desk.assert_refused("denoise in.tif --out out.png", &["out.png", "4 pages", "--page"]);
    desk.json(&format!("denoise in.tif --page 2 --out out.tif {QUICK}"));
    assert_eq!(
        FileInfo::of(&Source::file(desk.path("out.tif")), true).unwrap().values.unwrap().shape(),
        [40, 52]
    );
}

#[test]
fn each_channel_of_a_recording_is_denoised_and_keeps_its_rate() {
    let desk = Desk::new();
    let mut sound = Sound::open(&Source::file(fixture("sound/i16.flac"))).unwrap();
    let clean = Array2::from_shape_fn((6000, 2), |(frame, channel)| {
        [0.4, -0.4][channel] * (frame as f64 / 8.0).sin()
    })
    .into_dyn();
    sound.samples = (noise(&[6000, 2]) * 0.05 + &clean).into_dimensionality().unwrap();
    sound.write(&desk.path("in.wav")).unwrap();
    desk.json("denoise in.wav --out out.wav --atoms 40 --steps 40");
    let result = Sound::open(&Source::file(desk.path("out.wav"))).unwrap();
    assert_eq!(result.describe(), "16-bit sound at 8000 Hz");
    assert!(rms(result.samples.into_dyn() - &clean) < 0.02);
    desk.json("denoise in.wav --columns 2 --out out.npy --atoms 40 --steps 40");
    assert!(rms(read_array(&desk.path("out.npy")).0 - clean.index_axis(Axis(1), 1)) < 0.02);
    desk.assert_refused("denoise in.wav --out out.flac", &["out.flac", ".wav"]);
}

#[test]
fn nan_and_an_array_mark_what_is_missing() {
    let (desk, shape) = (Desk::new(), [2, 40, 52]);
    let clean = waves(&shape) * 0.01 + 1e6;
    let is_gap = ArrayD::from_shape_fn(&shape[..], |at| (at[0] + 7 * at[1] + 3 * at[2]) % 11 == 0);
    let is_marked = ArrayD::from_shape_fn(&shape[1..], |at| (5 * at[0] + at[1]) % 13 == 0);
    let with = |marked: f64| {
        ndarray::Zip::from(&clean).and(&is_gap).and_broadcast(&is_marked).map_collect(
            |&value, &is_gap, &is_marked| {
                if is_gap { f64::NAN } else { value + marked * f64::from(is_marked) }
            },
        )
    };
    write_tiff(&desk.path("gaps.tif"), &with(0.0));
    write_array(&desk.path("both.npy"), &with(-1e6), SampleType::Float(64));
    let flags: Vec<u8> = is_marked.iter().map(|&flag| flag.into()).collect();
    write_npy(&desk.path("mask.npy"), "|b1", false, "(40, 52)", &flags);

    let report = desk.json(&format!("inpaint gaps.tif --out out.tif {QUICK}"));
    assert_eq!(report["missing"], is_gap.iter().filter(|&&is_gap| is_gap).count());
    let errors = read_tiff(&desk.path("out.tif")) - &clean;
    assert!(
        errors.iter().zip(&is_gap).all(|(error, &is_gap)| error.abs() <= if is_gap { 2e-3 } else { 0.0 })
    );
    desk.json(&format!("inpaint both.npy --mask mask.npy --out out.npy {QUICK}"));
    assert!(largest(read_array(&desk.path("out.npy")).0 - &clean) < 3e-3);

    desk.assert_refused("denoise gaps.tif --out out.tif", &["gaps.tif", "NaN", "inpaint"]);
    desk.assert_refused("inpaint scene.png --out out.png", &["scene.png", "--mask"]);
    write_array(&desk.path("five.npy"), &ArrayD::zeros(&[5, 40, 52][..]), SampleType::Unsigned(8));
    desk.assert_refused("inpaint gaps.tif --mask five.npy --out out.tif", &["five.npy", "5 pages", "has 2"]);
}

#[test]
fn a_mask_is_read_with_the_axes_of_its_stack() {
    let (desk, shape) = (Desk::new(), [30, 40, 2]);
    let marks = ArrayD::from_shape_fn(&shape[..], |at| f64::from((7 * at[0] + 3 * at[1] + at[2]) % 11 == 0));
    write_array(&desk.path("in.npy"), &(waves(&shape) + &marks * 5.0), SampleType::Float(32));
    write_array(&desk.path("mask.npy"), &marks, SampleType::Unsigned(8));
    desk.json(&format!("inpaint in.npy --axes hwn --mask mask.npy --out out.npy {QUICK}"));
    let reading = ReadOptions { axes: Some("hwn".to_owned()), ..ReadOptions::default() };
    let table = Table::open(&Source::File(desk.path("out.npy"), reading)).unwrap();
    let info = table.info.clone();
    assert!(rms(info.as_stored(table.read_precisely().unwrap()) - waves(&shape)) < 0.03);
}

#[test]
fn a_stride_that_would_leave_pixels_out_is_narrowed_and_that_is_said() {
    let desk = Desk::new();
    for command in ["denoise scene.png --out out.png", "compare scene.png --out results"] {
        let warnings =
            |stride| desk.json(&format!("{command} --stride {stride} {QUICK}"))["warnings"].to_string();
        assert!(warnings(7).contains("are 6 apart") && !warnings(6).contains("apart"), "{command}");
    }
}

#[test]
fn a_large_image_has_coarser_maps_and_a_smaller_figure() {
    let desk = Desk::new();
    write_image(&desk.path("large.png"), &scene(2051, 2300, 1));
    desk.json("compare large.png --out results --methods omp --k 2 --stride 8 --atoms 20 --steps 2");
    let size = |name: &str| image::image_dimensions(desk.path(name)).unwrap();
    assert_eq!(size("results/omp.png"), (2300, 2051));
    assert!((2300..2500).contains(&size("results/compare.png").0));
}
