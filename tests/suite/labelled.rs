//! Labelled data, as publishers and people save it.

use std::fs;
use std::path::Path;

use atomscope::data::{Image, Labelled, PatchShape};
use atomscope::files::{ReadOptions, Source, read_labelled};
use atomscope::{Error, Watch};
use ndarray::{Array2, array};

use crate::classifying::stripes;
use crate::commands::Desk;
use crate::support::*;

fn read_as(path: &Path, label: Option<&str>) -> atomscope::Result<Labelled> {
    let source = Source::File(
        path.to_owned(),
        ReadOptions { label: label.map(str::to_owned), ..ReadOptions::default() },
    );
    read_labelled(&source, &settings(""), &Watch::default()).map(|(data, _)| data)
}

fn read(path: &Path) -> Labelled {
    read_as(path, None).unwrap()
}

fn assert_refused(path: &Path, words: &str) {
    let message = read_as(path, None).unwrap_err().to_string();
    assert!(message.contains(words), "{message}");
}

fn written(desk: &Desk, name: &str, bytes: impl AsRef<[u8]>) -> std::path::PathBuf {
    fs::create_dir_all(desk.path(name).parent().unwrap()).unwrap();
    fs::write(desk.path(name), bytes).unwrap();
    desk.path(name)
}

pub fn write_folders(folder: &Path, data: &Labelled) {
    let PatchShape { height, width, channels } = data.shape.unwrap();
    for (index, (row, &label)) in
        data.training.signals.rows().into_iter().zip(&data.training.labels).enumerate()
    {
        let class = folder.join(&data.classes[label]);
        fs::create_dir_all(&class).unwrap();
        let image =
            Image::new(row.to_owned().into_shape_with_order((height, width, channels)).unwrap()).unwrap();
        write_image(&class.join(format!("{index}.png")), &image);
    }
}

#[test]
fn a_table_reads_the_same_however_it_is_saved() {
    let desk = Desk::new();
    let forms = [
        "a,b,label\n1.5,7,cat\n2.25,3,dog\n0.5,9,cat\n4.5,1,dog\n",
        "1.5,7,cat\n2.25,3,dog\n0.5,9,cat\n4.5,1,dog",
        "My pets\n\nCLASS;a;b\r\ncat;1,5;7\r\n\r\ndog;2,25;3\r\nCat ;0,5;9\r\n\"DOG\";4,5;1\r\n;;\r\n",
        "\u{feff}id\ta\tspecies\tb\n1\t1.5\tcat\t7\n2\t2.25\tdog\t3\n3\t0.5\tcat\t9\n4\t4.5\tdog\t1\n",
        "name,a,b,kind\nTom,1.5,7,cat\nRex,2.25,3,dog\nKit,0.5,9,cat\nBo,4.5,1,dog\n",
        "a,b,target\n1.5,7,2\n2.25,3,10\n0.5,9,2.0\n4.5,1,1e1\n",
        "2 1.5 7\n10 2.25 3\n2 0.5 9\n10 4.5 1\n",
        "label,a,b\n7,1.5,7\nx,2.25,3\n7,0.5,9\nx,4.5,1\n",
    ];
    for form in forms {
        let data = read(&written(&desk, "pets.csv", form));
        assert_eq!(data.training.signals, array![[1.5, 7.0], [2.25, 3.0], [0.5, 9.0], [4.5, 1.0]], "{form}");
        assert_eq!((data.training.labels, data.classes.len()), (vec![0, 1, 0, 1], 2), "{form}");
    }
    write_table(&desk.path("pets.npy"), &array![[1.5, 3.0], [2.5, -1.0], [0.5, 3.0], [4.5, -1.0]]);
    assert_eq!(read(&desk.path("pets.npy")).classes, ["-1", "3"]);
}

#[test]
fn labels_are_found_in_a_long_table_that_is_sorted_by_them() {
    let (desk, row) = (Desk::new(), |row: usize| format!("{},{}.5,0\n", row / 900, row * 7 % 11));
    let data = read(&written(&desk, "sorted.csv", (0..2700).map(row).collect::<String>()));
    assert_eq!((data.classes.len(), data.training.signals.ncols(), data.training.labels[2699]), (3, 2, 2));
}

#[test]
fn long_identifiers_stay_apart() {
    let (desk, row) =
        (Desk::new(), |row: usize| format!("{row}.5,{},90071992547409930{}\n", row * row % 5, row % 2));
    assert_eq!(
        read(&written(&desk, "ids.csv", format!("a,b,label\n{}", (0..4).map(row).collect::<String>())))
            .classes
            .len(),
        2
    );
}

#[test]
fn rows_are_images_if_they_look_it_or_are_said_to_be() {
    let desk = Desk::new();
    let shape = |length: usize, sample: fn(usize, usize) -> f32, chosen: &str| {
        let cell = |(row, at)| if at == length { (row % 2) as f32 } else { sample(row, at) };
        write_table(&desk.path("rows.npy"), &Array2::from_shape_fn((20, length + 1), cell));
        let read = read_labelled(&Source::file(desk.path("rows.npy")), &settings(chosen), &Watch::default());
        read.map(|(data, _)| data.shape.map(|shape| [shape.width, shape.height]))
    };
    let (bars, repeating) =
        (|row, at| ((at % 10 + row) as f32).sin(), |row, at| (at % 5 * 100 + row) as f32 + 0.5);
    assert_eq!(
        [shape(80, bars, ""), shape(80, bars, "picture-width=0"), shape(30, repeating, "")]
            .map(Result::unwrap),
        [Some([10, 8]), None, None]
    );
    assert_eq!(shape(30, repeating, "picture-width=6").unwrap(), Some([6, 5]));
    assert!(shape(30, repeating, "picture-width=7").is_err());
}

#[test]
fn an_unclear_or_missing_label_is_named() {
    let desk = Desk::new();
    let two = written(&desk, "two.csv", "sex,size,kind\nf,1.5,cat\nm,2,cat\nf,3.5,dog\nm,1,dog\n");
    assert!(
        matches!(read_as(&two, None), Err(Error::Ambiguous { choices, .. }) if choices == ["sex", "kind"])
    );
    assert_eq!(read_as(&two, Some("KIND")).unwrap().classes, ["cat", "dog"]);
    assert_eq!(read_as(&two, Some("1")).unwrap().classes, ["f", "m"]);
    assert!(
        read_as(&two, Some("colour")).unwrap_err().to_string().contains("no column `colour`: give --label")
    );
    assert_refused(
        &written(&desk, "either.csv", "sex,size,lived\nf,1.5,0\nm,2,0\nf,3.5,1\nm,1,1\n"),
        "--label sex or lived",
    );
    assert_refused(&fixture("forms/two.mat"), "more than one of its arrays");
    assert_refused(&written(&desk, "gap.csv", "a,label\n1.5,x\n2,\n7,y\n1,x\n"), "example 2 has no label");
    assert_refused(&written(&desk, "none.csv", "1.5,2.5\n3.1,4.5\n0.2,1.5\n"), "name one with --label");
    written(&desk, "contest/train.csv", "label,a,b\n0,1.5,3\n1,2,7\n");
    written(&desk, "contest/test.csv", "a,b\n1.5,4\n2,1\n");
    assert_refused(&desk.path("contest"), "no column `label`");
    written(&desk, "contest/test.csv", "b,label,a\n4,1,1.5\n1,0,2\n");
    assert_refused(&desk.path("contest"), "in the same order");
    written(&desk, "contest/test.csv", "Label,a,b\n1,1.5,4\n0,2,1\n");
    assert_eq!(read(&desk.path("contest")).test.signals, array![[1.5, 4.0], [2.0, 1.0]]);
}

#[test]
fn an_array_of_labels_goes_with_the_matrix_beside_it() {
    let (data, plain) = (read(&fixture("forms/labelled.npz")), read_table(&fixture("forms/labelled.npz")));
    assert_eq!((data.training.labels.len(), data.training.signals), (plain.nrows(), plain));
}

#[test]
fn idx_files_are_paired_and_a_missing_one_is_named() {
    let desk = Desk::new();
    let images = |count: u8| {
        [&[0, 0, 8, 3, 0, 0, 0, count, 0, 0, 0, 2, 0, 0, 0, 3][..], &Vec::from_iter(0..6 * count)].concat()
    };
    let labels = |labels: &[u8]| [&[0, 0, 8, 1, 0, 0, 0, labels.len() as u8], labels].concat();
    let alone = written(&desk, "MNIST/raw/train-images.idx3-ubyte", images(3));
    assert_refused(&alone, "put train-labels-idx1-ubyte beside it");
    written(&desk, "MNIST/raw/train-labels.idx1-ubyte", labels(&[7, 2, 7]));
    written(&desk, "MNIST/raw/t10k-images-idx3-ubyte", images(1));
    written(&desk, "MNIST/raw/t10k-labels-idx1-ubyte", labels(&[2]));
    let data = read(&desk.path("MNIST"));
    assert_eq!(
        (data.training.labels, data.test.labels, data.classes),
        (vec![1, 0, 1], vec![0], vec!["2".into(), "7".into()])
    );
    assert_eq!(
        (data.shape, data.training.signals[[2, 5]]),
        (Some(PatchShape { height: 2, width: 3, channels: 1 }), 17.0)
    );
    assert!(read(&alone).test.labels.is_empty());
    written(&desk, "MNIST/raw/t10k-labels-idx1-ubyte", labels(&[2, 2]));
    assert_refused(&desk.path("MNIST"), "1 images, and there are 2 labels");
}

#[test]
fn cifar_batches_keep_their_names_and_colours() {
    let (desk, record) = (Desk::new(), |label: u8| {
        [vec![label], vec![10; 1024], vec![20; 1024], vec![30 + label; 1024]].concat()
    });
    written(&desk, "cifar/data_batch_1.bin", [record(1), record(0)].concat());
    written(&desk, "cifar/data_batch_2.bin", record(1));
    written(&desk, "cifar/test_batch.bin", record(0));
    written(&desk, "cifar/batches.meta.txt", "airplane\r\ncar\r\n\r\n");
    let data = read(&desk.path("cifar"));
    assert_eq!(
        (data.training.labels, data.test.labels, data.classes),
        (vec![1, 0, 1], vec![0], vec!["airplane".into(), "car".into()])
    );
    assert_eq!(data.training.signals.row(2).to_vec()[3..6], [10.0, 20.0, 31.0]);
}

#[test]
fn folders_of_images_are_classes_and_odd_sizes_are_framed() {
    let (desk, stripes) = (Desk::new(), stripes(4));
    write_folders(&desk.path("set/Train"), &stripes);
    write_folders(
        &desk.path("set/Test"),
        &Labelled { training: stripes.training.select(&[1]), ..stripes.clone() },
    );
    written(&desk, "set/Train/down/Thumbs.db", "x");
    written(&desk, "set/Train/__MACOSX/down/a.png", "x");
    let data = read(&desk.path("set"));
    assert_eq!((&data.classes, &data.test.labels, data.shape), (&stripes.classes, &vec![1], stripes.shape));
    assert!(largest(wide((&data.test.signals.row(0) - &stripes.training.signals.row(1)).view())) < 0.003);

    // This image is wide and in colour, and has white above black.
    let halves = ndarray::Array3::from_shape_fn((100, 200, 3), |(row, ..)| f32::from(row < 50));
    write_image(&desk.path("set/Test/down/wide.png"), &Image::new(halves).unwrap());
    let framed = read(&desk.path("set")).test.signals.row(1).to_owned();
    let levels = [0, 5, 10, 15].map(|row| (10.0 * framed[16 * row + 8]).round());
    assert_eq!(levels, [5.0, 10.0, 0.0, 5.0]);
    written(&desk, "set/Test/down/broken.png", "not an image");
    assert_refused(&desk.path("set"), "broken.png");
}

#[test]
fn a_split_is_seeded_even_across_classes_and_loses_nothing() {
    let mut data = stripes(20);
    data.training.signals = Array2::from_shape_fn((60, 1), |(row, _)| row as f32);
    let split = |chosen: &str| data.clone().split(&settings(chosen));
    let (usual, sizes) = (split("").unwrap(), |part: &atomscope::data::Examples| {
        Vec::from_iter(part.by_class().iter().map(Vec::len))
    });
    assert_eq!(
        [sizes(&usual.training), sizes(&usual.test), sizes(&split("per-class=2").unwrap().test)],
        [[15; 3], [5; 3], [18; 3]]
    );
    let mut rows: Vec<_> =
        usual.training.signals.iter().chain(&usual.test.signals).map(|&row| row as usize).collect();
    rows.sort_unstable();
    assert!(rows.into_iter().eq(0..60) && usual == split("").unwrap() && usual != split("seed=1").unwrap());
    assert!(split("hold-out=0").unwrap_err().to_string().contains("no example is left to test on"));
}

#[test]
fn a_label_that_is_misspelt_once_is_pointed_out() {
    let desk = Desk::new();
    let rows: String = (0..40).map(|row| format!("{}.5,{}\n", row % 7, ["cat", "dog"][row % 2])).collect();
    written(&desk, "pets.csv", format!("size,class\n{rows}3.5,dgo\n"));
    assert!(desk.json("classify pets.csv")["warnings"].to_string().contains("`dgo` has only one example"));
}

#[test]
fn labels_are_found_in_workbooks_and_beside_arrays() {
    let sheet = Source::File(
        fixture("labelled/pets.xlsx"),
        ReadOptions { array: Some("Pets".into()), ..ReadOptions::default() },
    );
    let (pets, _) = read_labelled(&sheet, &settings(""), &Watch::default()).unwrap();
    let [groups, images] = ["groups.h5", "pictures.npz"].map(|name| read(&fixture("labelled").join(name)));
    for (data, length) in [(&pets, 2), (&groups, 3), (&images, 36)] {
        assert_eq!(data.classes, ["cat", "dog"]);
        assert_eq!((data.training.signals.dim(), &data.training.labels), ((8, length), &[0, 1].repeat(4)));
    }
    assert_eq!(groups.test.labels, [1, 0]);
}

#[test]
fn an_accent_is_one_class_however_it_is_encoded() {
    let text = "a,label\n5,caf\u{e9}\n1,tea\n7,cafe\u{301}\n2,tea\n";
    assert_eq!(read(&written(&Desk::new(), "t.csv", text)).training.labels, [0, 1, 0, 1]);
}
