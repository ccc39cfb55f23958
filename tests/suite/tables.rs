//! Tables in every format, as people save them.

use std::path::Path;

use atomscope::files::{Decimal, Input, ReadOptions, SampleType, Source, Table, TableFormat};
use ndarray::{Array2, array};
use rand::RngExt;

use crate::support::*;

fn read_as(path: &Path, reading: ReadOptions) -> Result<Array2<f32>, String> {
    Table::open(&Source::File(path.into(), reading))
        .and_then(Table::read_all)
        .map_err(|error| error.to_string())
}

fn read_text_as(text: &str, reading: ReadOptions) -> Result<Array2<f32>, String> {
    let file = tempfile::Builder::new().suffix(".CSV").tempfile().unwrap();
    std::fs::write(&file, text).unwrap();
    read_as(file.path(), reading)
}

fn read_text(text: &str) -> Result<Array2<f32>, String> {
    read_text_as(text, ReadOptions::default())
}

fn columns(list: &str) -> ReadOptions {
    ReadOptions { columns: Some(list.to_owned()), ..ReadOptions::default() }
}

#[test]
fn one_table_saved_thirteen_ways_reads_alike() {
    let (wanted, files) = (read_table(&fixture("tables/plain.npy")), fixtures("tables"));
    assert_eq!((wanted.dim(), wanted[[0, 1]], files.len()), ((12, 5), -83.0, 13));
    for path in files {
        assert_eq!(read_table(&path), wanted, "{path:?}");
        assert_eq!(
            read_as(&path, ReadOptions { transpose: true, ..ReadOptions::default() }).unwrap(),
            wanted.t(),
            "{path:?}"
        );
    }
}

#[test]
fn text_reads_alike_however_it_is_dressed() {
    let wanted = array![[1.5, -2.0, 1300.0], [0.25, 5.0, 6.0], [7.0, 8.5, 9.0], [-1.0, 0.0, 2.0]];
    let texts = [
        "1.5, -2, 1300\r0.25, 5, 6\r7, 8.5, 9\r-1, 0, 2",
        "\u{feff}sep=;\r\nRun 7 of 3 March 2024\r\n\r\nA;B;C;\r\nmV;mV;mV;\r\n1,5;−2;1.300;\r\n;;;\r\n0,25;5;6;\r\n7;8,5;9;\r\n-1;0;2;\r\nEnd of data\r\n",
        "\"1,5\",\"-2\",\"1300\"\n\"0,25\",\"5\",\"6\"\n\"7\",\"8,5\",\"9\"\n\"-1\",\"0\",\"2\"\n",
        "1.5,-2,\"1,300\"\n.25,+5,6e0\n# a remark\n7,8.5,9\n-1,0,2\n",
        "  1.5   -2 \t1300\n  0.25   5     6\n  7      8.5   9\n -1      0     2\n",
        "Rate,360\nTime (s),a,b,c\n0.000,1.5,-2,1300\n0.003,0.25,5,6\n0.006,7,8.5,9\n0.008,-1,0,2\n",
        "1|1.5|-2|1300\n2|0.25|5|6\n3|7|8.5|9\n4|-1|0|2\n",
        ",0,1,2\n9,1.5,-2,1300\n4,0.25,5,6\n7,7,8.5,9\n1,-1,0,2\n",
        "0,1,2\n1.5,-2,1300\n0.25,5,6\n7,8.5,9\n-1,0,2\n",
        "\"a\" \"b\" \"c\"\n\"1\" 1.5 -2 1300\n\"2\" 0.25 5 6\n\"3\" 7 8.5 9\n\"4\" -1 0 2\n",
        "when\ta\tb\tc\tkind\n2024-03-01 10:00\t1,5\t-2\t1300\tx\n2024-03-01 10:01\t0,25\t5\t6\ty, z\n2024-03-01 10:02\t7\t8,5\t9\t\n2024-03-01 10:03\t-1\t0\t2\tx\n",
        ",,,\n,a,b,c\n,1.5,-2,1300\n,0.25,5,6\n,a,b,c\n,7,8.5,9\n,-1,0,2\n",
        "No.,a,Time,b,c\n1,1.5,0.5,-2,1300\n2,0.25,1,5,6\n3,7,1.5,8.5,9\n4,-1,2,0,2\n",
        "Zeit;a;b;c\n0,0;1,5;-2,0;1300,0\n0,5;0,25;5,0;6,0\n1,0;7,0;8,5;9,0\n1,5;-1,0;0,0;2,0\n",
        "a\tb\tc\n1,5\t-2\t1 300\n0,25\t5\t6\n7\t8,5\t9\n-1\t0\t2\n",
        "nm,a,b,c\n800,1.5,-2,1.3D+03\n799,0.25,5,6\n798,7,8.5,9\n797,-1,0,2\n",
        "id,1700,1650,1600\nx,1.5,-2,1300\ny,0.25,5,6\nz,7,8.5,9\nw,-1,0,2\n",
        "   0  1  2\n0  1.5 -2 1300\n1 0.25 5 6\n2 7 8.5 9\n3 -1 0 2\n",
        "Exposure,100,5\nGain,2,1\n\n1.5,-2,1300\n0.25,5,6\n7,8.5,9\n-1,0,2\n",
        "nm,400,410,420\n1,1.5,-2,1300\n2,0.25,5,6\n3,7,8.5,9\n4,-1,0,2\n",
    ];
    for text in texts {
        assert_eq!(read_text(text), Ok(wanted.clone()), "{text}");
    }
}

#[test]
fn seeded_tables_read_whole_in_every_dialect() {
    for seed in 0..300 {
        let pick = |count: u64, salt: u64| generator(7 * seed + salt).random_range(0..count) as usize;
        let (separator, mark) = [
            (",", "."),
            (", ", "."),
            (";", ","),
            (";", "."),
            ("\t", ","),
            ("\t", "."),
            (" ", "."),
            (" ", ","),
        ][pick(8, 0)];
        let (digits, has_header, has_index) = ([1, 2, 4][pick(3, 1)], pick(2, 2) == 1, pick(2, 3) == 1);
        let spelled = gaussian(8 + pick(20, 4), 2 + pick(9, 5), seed)
            .mapv(|value| format!("{:.digits$}", 30.0 * value));
        let mut lines: Vec<Vec<String>> = spelled.rows().into_iter().map(|row| row.to_vec()).collect();
        if has_index {
            lines
                .iter_mut()
                .enumerate()
                .for_each(|(index, line)| line.insert(0, format!("{:.2}", 0.25 * index as f32)));
        }
        if has_header {
            lines.insert(0, (0..lines[0].len()).map(|column| format!("ch{column}")).collect());
        }
        let text: String = lines.iter().map(|line| line.join(separator).replace('.', mark) + "\n").collect();
        assert_eq!(read_text(&text), Ok(spelled.mapv(|cell| cell.parse().unwrap())), "{text}");
    }
}

#[test]
fn data_is_not_taken_for_a_header_or_an_index() {
    let counted = Array2::from_shape_fn((6, 9), |(row, column)| (9 * row + column) as f32);
    let text: String = counted
        .rows()
        .into_iter()
        .map(|row| format!("{}\n", row.to_string().trim_matches(['[', ']'])))
        .collect();
    assert_eq!(read_text(&text), Ok(counted));
    assert_eq!(read_text("1 234 567\n9 345 178\n"), Ok(array![[1.0, 234.0, 567.0], [9.0, 345.0, 178.0]]));
    let spectra = format!("400,402,404\n{}", "0.5,2,1.25\n".repeat(9));
    assert_eq!(
        [read_text(&spectra), read_text_as(&spectra, columns("all"))].map(|table| table.unwrap().nrows()),
        [9, 10]
    );
    assert_eq!(read_text("1,0\n0,1\n"), Ok(Array2::eye(2)));
    assert_eq!(read_text("t,x\n3,1\n2,5\n4,4\n"), Ok(array![[3.0, 1.0], [2.0, 5.0], [4.0, 4.0]]));
}

#[test]
fn the_numbered_header_of_one_or_two_columns_is_no_sample() {
    let rows_of = |text: String| read_text(&text).unwrap().dim();
    assert_eq!(rows_of(format!("0\n{}", "0.5\n2.0\n".repeat(5))), (10, 1));
    assert_eq!(rows_of(format!("0,1\n{}", "0.5,1.0\n2.0,0.25\n".repeat(5))), (10, 2));
    assert_eq!(rows_of(format!("0\n{}", "0.5\n2\n".repeat(5))), (11, 1));
    let cosine: String = (1..10).map(|tick| format!("0.{tick},{}\n", f64::from(tick).cos())).collect();
    assert_eq!(rows_of(format!("0,1\n{cosine}")), (10, 1));
}

#[test]
fn columns_are_chosen_by_name_number_or_range() {
    let text = "time,MLII,V5,V6\n0,1,2,3\n1,4,5,6\n";
    assert_eq!(read_text_as(text, columns("mlii")), Ok(array![[1.0], [4.0]]));
    assert_eq!(read_text_as(text, columns("3-4, time")), Ok(array![[2.0, 3.0, 0.0], [5.0, 6.0, 1.0]]));
    assert_eq!(read_text_as(text, columns("all")).unwrap().ncols(), 4);
    assert!(read_text_as(text, columns("V9")).unwrap_err().contains("MLII"));
}

#[test]
fn an_unclear_decimal_mark_is_asked_for() {
    let (column, marked) =
        ("12,5\n13,1\n".repeat(5), |mark| ReadOptions { decimal: Some(mark), ..ReadOptions::default() });
    for text in [column.as_str(), "1.234;2.500\n3.125;4.750\n", "1,234\t2,500\n3,125\t4,750\n"] {
        assert!(read_text(text).unwrap_err().contains("--decimal point or comma"), "{text}");
    }
    assert_eq!(read_text_as(&column, marked(Decimal::Point)).unwrap().row(1), array![13.0, 1.0]);
    assert_eq!(read_text_as(&column, marked(Decimal::Comma)).unwrap().row(1), array![13.1]);
    assert_eq!(read_text("mV\n0,05\n-1,5\n2\n"), Ok(array![[0.05], [-1.5], [2.0]]));
}

#[test]
fn a_fault_in_text_is_named_by_line_and_column() {
    let long = format!("a,b,c\n{}1,NaN,3\n", "1.5,2.25,3.125\n".repeat(200_000));
    let cases = [
        ("a,b,c\n\n1,2,3\n4,NA,6\n7,8,9\n", "line 4, column 2 is `NA`"),
        ("1,2,3\n4,,6\n7,8,9\n", "line 2, column 2 is empty"),
        ("1,2,x3\n4,5,6\n7,8,9\n2,2,2\n", "line 1, column 3 is `x3`"),
        ("x1,2,3\n4,5,6\n3,8,9\n2,2,2\n", "line 1, column 1 is `x1`"),
        ("1,2,3\n4,5\n7,8,9\n", "line 2 has 2 cells, and other rows have 3"),
        ("1,2\n4,5,6\n7,8,9\n", "line 1 has 2 cells"),
        ("1,2,3\n7,8,9\n4,5,6,7\n", "line 3 has 4 cells"),
        ("1,2,3\nlost,lost,lost\n7,8,9\n4,5,6\n", "line 2, column 1 is `lost`"),
        ("1.5\n2.5\nlost\n3.5\n", "line 3, column 1 is `lost`"),
        ("1,2,3\n4,1e39,6\n", "line 2, column 2"),
        ("1,(2)\n3,(4)\n2,(5)\n5,6\n", "line 1, column 2 is `(2)`"),
        ("v\n1.5\n\"\"\n2.7\n", "line 3, column 1 is empty"),
        ("# Created by Octave\n# name: a\n1\n# name: b\n2\n3\n", "-v7"),
        ("only\nwords\n", "no row of numbers"),
        (&long, "line 200002, column 2 is `NaN`"),
    ];
    for (text, cause) in cases {
        let message = read_text(text).unwrap_err();
        assert!(message.contains(".CSV") && message.contains(cause), "{cause}: {message}");
    }
}

#[test]
fn of_several_arrays_the_message_lists_the_choices() {
    let table = Array2::from_shape_fn((3, 4), |(row, column)| (28 * row + 7 * column) as f32 - 20.0);
    let array = |name: &str| {
        read_as(&fixture("forms/two.mat"), ReadOptions { array: Some(name.into()), ..ReadOptions::default() })
    };
    let message = read_as(&fixture("forms/two.mat"), ReadOptions::default()).unwrap_err();
    assert!(message.contains("`s.B` (4×3)") && message.ends_with("--array A or s.B or S"), "{message}");
    assert_eq!((array("A"), array("s.B")), (Ok(table.clone()), Ok(&table.t() / 2.0)));
    assert_eq!(array("S"), Ok(table.mapv(|value| value.max(0.0))));
    assert!(array("Q").unwrap_err().contains("no `Q`"));
    assert_eq!(read_table(&fixture("forms/labelled.npz")), table);
}

#[test]
fn idx_cifar_and_sound_are_read() {
    assert_eq!(
        read_table(&fixture("forms/digits-idx3-ubyte.gz")),
        Array2::from_shape_fn((2, 48), |(row, at)| (48 * row + at) as f32)
    );
    let left = Array2::from_shape_fn((20, 1), |(row, _)| row as f32 / 32.0);
    assert_eq!(read_as(&fixture("forms/stereo.wav"), columns("1")), Ok(left.clone()));
    assert_eq!(read_table(&fixture("forms/stereo.wav")), left + 1.0 / 128.0);

    let file = tempfile::Builder::new().suffix(".bin").tempfile().unwrap();
    let record = [vec![7], vec![10; 1024], vec![20; 1024], vec![30; 1024]].concat();
    std::fs::write(&file, record.repeat(2)).unwrap();
    assert_eq!(
        read_table(file.path()),
        Array2::from_shape_fn((2, 3072), |(_, at)| (10 + 10 * (at % 3)) as f32)
    );
    std::fs::write(&file, &record[1..]).unwrap();
    assert!(read_as(file.path(), ReadOptions::default()).unwrap_err().contains("CIFAR"));
}

#[test]
fn tables_and_codes_come_back_from_every_format_exactly() {
    let (folder, table) = (tempfile::tempdir().unwrap(), gaussian(9, 6, 1));
    let codes = encode(&gaussian(11, 6, 2), &table, "method=omp k=2").unwrap().codes;
    for extension in ["npy", "npz", "mat", "csv", "tsv"] {
        let path = folder.path().join("table").with_extension(extension);
        TableFormat::of(&path).unwrap().write(&path, "table", &table).unwrap();
        assert_eq!(read_table(&path), table, "{extension}");
        TableFormat::of(&path).unwrap().write_codes(&path, &codes).unwrap();
        assert_eq!(read_table(&path), codes.to_dense(), "{extension}");
    }
}

#[test]
fn tables_of_any_type_order_and_byte_order_read_alike() {
    let folder = tempfile::tempdir().unwrap();
    let (path, wanted) = (folder.path().join("TABLE.NPY"), array![[1.0_f32, 2.0, 3.0], [4.0, 5.0, 6.0]]);
    type Bytes = fn(f32) -> Vec<u8>;
    let kinds: [(&str, Bytes); 6] = [
        ("<f4", |value| value.to_le_bytes().to_vec()),
        (">f4", |value| value.to_be_bytes().to_vec()),
        (">f8", |value| f64::from(value).to_be_bytes().to_vec()),
        ("|u1", |value| vec![value as u8]),
        (">i2", |value| (value as i16).to_be_bytes().to_vec()),
        ("<i8", |value| (value as i64).to_le_bytes().to_vec()),
    ];
    for (kind, bytes) in kinds {
        for by_columns in [false, true] {
            let stored = if by_columns { wanted.t() } else { wanted.view() };
            write_npy(
                &path,
                kind,
                by_columns,
                "(2, 3)",
                &stored.iter().flat_map(|&value| bytes(value)).collect::<Vec<_>>(),
            );
            assert_eq!(read_table(&path), wanted, "{kind}");
            assert_eq!(
                read_as(&path, ReadOptions { transpose: true, ..ReadOptions::default() }).unwrap(),
                wanted.t(),
                "{kind}"
            );
        }
    }
}

#[test]
fn a_bad_table_is_refused_with_the_cause() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("bad.npy");
    let with_nan: Vec<u8> =
        [1.0, 2.0, 3.0, 4.0, f32::NAN, 6.0].iter().flat_map(|value| value.to_le_bytes()).collect();
    let cases = [
        ("<f4", "(2, 3)", "row 2, column 2 is NaN"),
        ("<f4", "(3, 3)", "cut short"),
        ("<f4", "(1000000, 1000000)", "cut short"),
        ("<f4", "(4294967296, 4294967296)", "bad.npy"),
        ("<f4", "(0, 3)", "empty"),
        ("<f4", "(1, 2, 3)", "one signal a row"),
        ("<c8", "(1, 3)", "real numbers"),
    ];
    for (kind, shape, cause) in cases {
        write_npy(&path, kind, false, shape, &with_nan[..if shape == "(3, 3)" { 16 } else { 24 }]);
        let message = read_as(&path, ReadOptions::default()).unwrap_err();
        assert!(message.contains("bad.npy") && message.contains(cause), "{shape}: {message}");
    }
}

#[test]
fn an_offset_is_taken_off_before_any_digit_is_lost() {
    let folder = tempfile::tempdir().unwrap();
    let small = Array2::from_shape_fn((5, 2), |(row, column)| (row as f64 - 2.0) * (1.0 + column as f64));
    let stored = &small + &array![1e9, -3e9];
    let forms = ["npy", "npz", "mat", "csv"].map(|extension| (extension, SampleType::Float(64)));
    for (extension, sample_type) in forms.into_iter().chain([("npy", SampleType::Signed(64))]) {
        let path = folder.path().join("table").with_extension(extension);
        TableFormat::of(&path).unwrap().write_precisely(&path, "table", &stored, sample_type).unwrap();
        let mut table = Table::open(&Source::file(&path)).unwrap();
        assert_eq!((table.info.sample_type, &table.info.shape[..]), (sample_type, &[5, 2][..]));
        let medians = table.column_medians().unwrap();
        assert_eq!(medians, [1e9, -3e9], "{extension}");
        table.subtract(&medians);
        assert_eq!(table.next_rows(1).unwrap(), array![[-2.0, -4.0]], "{extension}");
        assert_eq!(table.read_all().unwrap().column(0), array![-1.0, 0.0, 1.0, 2.0], "{extension}");
        assert_eq!(Table::open(&Source::file(&path)).unwrap().read_precisely().unwrap(), stored);

        let Ok(Input::Images(mut pages)) = Source::File(path, columns("2")).open_centered(None) else {
            panic!("one column is a long signal");
        };
        assert_eq!(pages.next().unwrap().unwrap().flat(), [-4.0, -2.0, 0.0, 2.0, 4.0], "{extension}");
    }
}

#[test]
fn gaps_are_let_through_only_when_they_are_asked_for() {
    let file = tempfile::Builder::new().suffix(".csv").tempfile().unwrap();
    std::fs::write(&file, "id,a,a,depth\n1,1.5,2,7\n2,,NaN,3\n3,4,5,\n4,1,9,2\n").unwrap();
    let source = Source::file(file.path());
    let table = Table::open_with_gaps(&source).unwrap();
    assert_eq!(table.info.column_labels, ["2", "3", "depth"]);
    assert_eq!(
        table.read_precisely().unwrap().mapv(|value| if value.is_nan() { -1.0 } else { value }),
        array![[1.5, 2.0, 7.0], [-1.0, -1.0, 3.0], [4.0, 5.0, -1.0], [1.0, 9.0, 2.0]]
    );
    assert!(Table::open(&source).err().unwrap().to_string().contains("line 3, column 2 is empty"));
}
