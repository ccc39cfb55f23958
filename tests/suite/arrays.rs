//! Arrays in their containers, and what their axes are.

use atomscope::Error;
use atomscope::files::{Input, ReadOptions, Source, Table, TableFormat};
use ndarray::{Array2, ArrayD, array};

use crate::commands::Desk;
use crate::support::*;

/// The files were written by SciPy, h5py, openpyxl and gzip.
#[test]
fn one_table_reads_alike_from_every_container() {
    let wanted = array![[1.5, 0.0, -2.0, 0.0], [0.0, 0.0, 0.0, 7.25], [3.0, 4.0, 0.0, 0.0]];
    let files = fixtures("containers");
    assert_eq!(files.len(), 7);
    for path in files {
        assert_eq!(read_table(&path), wanted, "{path:?}");
    }
}

#[test]
fn a_workbooks_sheet_is_asked_for_and_its_error_named() {
    let refusal = |array: Option<&str>| {
        let reading = ReadOptions { array: array.map(str::to_owned), ..ReadOptions::default() };
        Table::open(&Source::File(fixture("labelled/pets.xlsx"), reading)).err().unwrap().to_string()
    };
    assert!(refusal(None).ends_with("--array Pets or Faulty"));
    assert!(refusal(Some("Faulty")).contains("line 3, column 1 is `#REF!`"));
}

fn counted(shape: &[usize]) -> ArrayD<f32> {
    ArrayD::from_shape_vec(shape, (0..shape.iter().product()).map(|at: usize| at as f32).collect()).unwrap()
}

fn stored(desk: &Desk, extension: &str, shape: &[usize], axes: Option<&str>) -> Source {
    let path = desk.path("stack").with_extension(extension);
    TableFormat::of(&path).unwrap().write(&path, "stack", &counted(shape)).unwrap();
    Source::File(path, ReadOptions { axes: axes.map(str::to_owned), ..ReadOptions::default() })
}

#[test]
fn a_stacks_axes_follow_its_format_or_the_user() {
    let desk = Desk::new();
    type Sizes = &'static [usize];
    let cases: [(&str, Sizes, Option<&str>, Sizes); 10] = [
        ("mat", &[20, 14, 9], None, &[2, 0, 1]),
        ("mat", &[8, 8, 8], None, &[2, 0, 1]),
        ("mat", &[6, 5, 3, 7], None, &[3, 0, 1, 2]),
        ("mat", &[9, 6, 6], Some("nhw"), &[0, 1, 2]),
        ("npy", &[20, 14, 9], None, &[0, 1, 2]),
        ("npy", &[7, 6, 5, 3], None, &[0, 1, 2, 3]),
        ("npy", &[7, 3, 6, 5], None, &[0, 2, 3, 1]),
        ("npz", &[7, 1, 6, 5], None, &[0, 2, 3, 1]),
        ("npy", &[6, 6, 9], Some("HWN"), &[2, 0, 1]),
        ("npy", &[7, 3, 5, 3], Some("nchw"), &[0, 2, 3, 1]),
    ];
    for (extension, shape, axes, order) in cases {
        let (table, wanted) = (
            Table::open(&stored(&desk, extension, shape, axes)).unwrap(),
            counted(shape).permuted_axes(order),
        );
        let (info, rows): (_, Array2<f32>) = (table.info.clone(), table.read_all().unwrap());
        assert!(rows.nrows() == wanted.shape()[0] && rows.iter().eq(&wanted), "{extension} {shape:?}");
        assert_eq!(info.image.map(|image| image.height), Some(wanted.shape()[1]));
        assert_eq!(info.as_stored(rows), counted(shape));
    }
}

#[test]
fn doubtful_axes_are_asked_for_unless_the_atoms_tell() {
    let desk = Desk::new();
    let cases: [(&str, &[usize]); 5] = [
        ("npy", &[6, 6, 9]),
        ("mat", &[9, 6, 6]),
        ("mat", &[100, 8, 6]),
        ("npy", &[90, 16, 3]),
        ("npy", &[7, 3, 5, 3]),
    ];
    for (extension, shape) in cases {
        let refusal = Table::open(&stored(&desk, extension, shape, None)).err();
        assert!(matches!(refusal, Some(Error::Ambiguous { flag, .. }) if flag == "axes"), "{shape:?}");
    }
    for (extension, shape, length) in [("npy", [6, 6, 9], 36), ("mat", [20, 14, 9], 126)] {
        let Ok(Input::Table(table)) = stored(&desk, extension, &shape, None).open(Some(length)) else {
            panic!("a table")
        };
        assert_eq!(table.shape().1, length);
    }
    for (axes, cause) in [("nh", "give h and w"), ("nhwc", "a letter for each"), ("hwc", "1 or 3 channels")] {
        assert!(
            Table::open(&stored(&desk, "npy", &[6, 6, 9], Some(axes)))
                .err()
                .unwrap()
                .to_string()
                .contains(cause)
        );
    }
}

#[test]
fn one_image_in_an_array_is_that_image() {
    let desk = Desk::new();
    let image = stored(&desk, "npy", &[3, 12, 10], Some("chw")).open_picture().unwrap();
    assert_eq!(image.samples().into_dyn(), counted(&[3, 12, 10]).permuted_axes(&[1, 2, 0][..]));
    stored(&desk, "npy", &[12, 10, 3], None);
    assert_eq!(desk.json("info stack.npy")["shape"], serde_json::json!([12, 10, 3]));
}

#[test]
fn the_exported_command_repeats_how_a_file_was_read() {
    let desk = Desk::new();
    stored(&desk, "npy", &[6, 6, 9], None);
    std::fs::write(desk.path("t.csv"), "5,3\n1,2\n9,4\n2,7\n").unwrap();
    for (data, flag) in [("stack.npy", "--axes=hwn"), ("t.csv", "--header=yes")] {
        desk.json(&format!("train {data} {flag} --atoms 2 --steps 1 --out {data}.npz"));
        let saved = atomscope::files::read_model(&desk.path(&format!("{data}.npz"))).unwrap();
        assert!(atomscope::export::repeating_command(&saved).unwrap().contains(flag));
    }
}
