//! TIFF of every form, read and written back. tifffile and Pillow made the files of tests/data/tiff.

use std::path::Path;

use atomscope::documents::FileInfo;
use atomscope::files::{ReadOptions, RestorableFile, Source};
use ndarray::ArrayD;
use tiff_reader::TiffFile;

use crate::support::*;

fn values(path: &Path) -> ArrayD<f32> {
    FileInfo::of(&Source::file(path), true).unwrap().values.unwrap()
}

fn copy(source: &Source, path: &Path) {
    let unchanged =
        |pages: &[atomscope::files::Page]| Ok(pages.iter().map(|page| page.image.clone()).collect());
    RestorableFile::read(source).unwrap().rewrite(path, unchanged).unwrap();
}

#[test]
fn every_form_has_its_true_values_and_pages() {
    let grey =
        ["zstd", "lzw-tiles", "lzw-tile-256", "white-is-zero", "white-is-zero-float", "imagej-lookup-table"];
    let stacks = ["four-planes", "four-bands", "volume", "volume-tiles", "truncated", "imagej-one-directory"];
    type Sample = fn(f32) -> f32;
    let mut cases: Vec<(&str, &[usize], Sample)> = vec![
        ("half", &[18, 20], |number| number / 256.0),
        ("12-packed", &[18, 20], |number| 16.0 * number / 4095.0),
        ("fax", &[18, 20], |number| f32::from(number % 7.0 < 3.0)),
    ];
    for (names, shape) in [
        (&grey[..], &[18, 20][..]),
        (&stacks, &[4, 18, 20]),
        (&["three-planes"], &[3, 18, 20]),
        (&["extra-sample", "palette"], &[18, 20, 3]),
    ] {
        names.iter().for_each(|name| cases.push((name, shape, |number| number / 255.0)));
    }
    assert_eq!(cases.len(), fixtures("tiff").len());
    for (name, shape, sample) in cases {
        let weights: &[usize] = if shape[0] == 18 { &[5, 3, 40] } else { &[40, 5, 3] };
        let number =
            |at: ndarray::IxDyn| (0..shape.len()).map(|axis| weights[axis] * at[axis]).sum::<usize>() % 256;
        let (read, wanted) = (
            values(&fixture(&format!("tiff/{name}.tif"))),
            ArrayD::from_shape_fn(shape, |at| sample(number(at) as f32)),
        );
        assert_eq!(read.shape(), shape, "{name}");
        assert!(largest(wide((read - wanted).view())) < 1e-6, "{name}");
    }
}

#[test]
fn axes_settle_whether_three_planes_are_colours_or_pages() {
    for (name, axes, shape) in
        [("tiff/three-planes.tif", "chw", [18, 20, 3]), ("forms/planar.tif", "nhw", [3, 6, 8])]
    {
        let unasked = FileInfo::of(&Source::file(fixture(name)), true).unwrap();
        assert!(unasked.info.warnings[0].contains(&format!("--axes {axes}")), "{name}");
        let reading = ReadOptions { axes: Some(axes.to_owned()), ..ReadOptions::default() };
        let told = FileInfo::of(&Source::File(fixture(name), reading), true).unwrap();
        assert!(told.info.warnings.is_empty() && told.values.unwrap().shape() == shape, "{name}");
    }
}

#[test]
fn every_form_is_written_back_with_its_values_and_layout() {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join("copy.tif");
    let forms = fixtures("forms").into_iter().filter(|path| path.extension().is_some_and(|end| end == "tif"));
    for path in fixtures("tiff").into_iter().chain(forms) {
        copy(&Source::file(&path), &out);
        let name = path.file_stem().unwrap().to_str().unwrap();
        // Twelve bits keep their numbers in a 16-bit file.
        let scale = if name == "12-packed" { 65_535.0 / 4095.0 } else { 1.0 };
        assert!(largest(wide((values(&out) * scale - values(&path)).view())) < 1e-6, "{name}");
        let layout = |path: &Path| {
            let ifd = TiffFile::open(path).unwrap().ifd(0).unwrap().clone();
            // Planes that are pages no longer claim to be RGB.
            let photometric = ifd.photometric_interpretation().filter(|_| !name.ends_with("-planes"));
            (ifd.width(), ifd.samples_per_pixel(), ifd.planar_configuration(), photometric)
        };
        assert!(name == "palette" || layout(&out) == layout(&path), "{name}");
    }
}

#[test]
fn imagej_metadata_and_the_pixel_size_are_kept() {
    let (folder, path) = (tempfile::tempdir().unwrap(), fixture("tiff/imagej-one-directory.tif"));
    let tag =
        |path: &Path, code| Some(TiffFile::open(path).unwrap().ifd(0).unwrap().tag(code)?.value.clone());
    let out = folder.path().join("copy.tif");
    copy(&Source::file(&path), &out);
    for code in [270, 282, 283, 296, 50838, 50839] {
        assert_eq!(tag(&out, code).unwrap(), tag(&path, code).unwrap(), "tag {code}");
    }
    assert_eq!(TiffFile::open(&out).unwrap().byte_order(), TiffFile::open(&path).unwrap().byte_order());

    copy(&Source::File(path.clone(), ReadOptions { page: Some(3), ..ReadOptions::default() }), &out);
    let description = tag(&out, 270).unwrap();
    let description = description.as_str().unwrap();
    assert!(description.contains("unit=um") && !description.contains("images="), "{description}");
    assert_eq!((values(&out)[[0, 0]], tag(&out, 283)), (80.0 / 255.0, tag(&path, 283)));
}

#[test]
fn the_pixel_size_passes_from_one_format_to_another() {
    let folder = tempfile::tempdir().unwrap();
    let mut from = folder.path().join("first.png");
    let size = png::PixelDimensions { xppu: 11_811, yppu: 5906, unit: png::Unit::Meter };
    let mut encoder = png::Encoder::new(std::fs::File::create(&from).unwrap(), 2, 2);
    encoder.set_pixel_dims(Some(size));
    encoder.write_header().unwrap().write_image_data(&[0, 80, 160, 240]).unwrap();
    for name in ["second.png", "third.tif", "fourth.jpg", "last.png"] {
        let to = folder.path().join(name);
        copy(&Source::file(&from), &to);
        from = to;
    }
    let reader = png::Decoder::new(std::io::Cursor::new(std::fs::read(from).unwrap())).read_info().unwrap();
    let kept = reader.info().pixel_dims.unwrap();
    assert_eq!((kept.xppu, kept.yppu, kept.unit), (size.xppu, size.yppu, size.unit));
}

#[test]
fn a_stack_that_lacks_the_pages_it_claims_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["imagej-one-directory.tif", "truncated.tif", "volume.tif"] {
        let (bytes, cut) = (std::fs::read(fixture("tiff").join(name)).unwrap(), folder.path().join(name));
        std::fs::write(&cut, &bytes[..bytes.len() - 200]).unwrap();
        let refusal = FileInfo::of(&Source::file(&cut), true).err().unwrap().to_string();
        assert!(refusal.contains("cut short"), "{name}: {refusal}");
    }
}
