//! Which lines and columns of a text table are data.

use std::time::Instant;

use atomscope::Error;
use atomscope::files::{Input, ReadOptions, Source, Table, TableInfo};
use ndarray::{Array2, array, s};

use crate::commands::Desk;
use crate::support::*;

fn open_as(text: &str, reading: ReadOptions) -> atomscope::Result<(Array2<f32>, TableInfo)> {
    let desk = Desk::new();
    std::fs::write(desk.path("t.csv"), text).unwrap();
    let table = Table::open(&Source::File(desk.path("t.csv"), reading))?;
    let info = table.info.clone();
    Ok((table.read_all()?, info))
}

fn open(text: &str) -> (Array2<f32>, TableInfo) {
    open_as(text, ReadOptions::default()).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

fn line<T: ToString>(cells: impl IntoIterator<Item = T>) -> String {
    cells.into_iter().map(|cell| cell.to_string()).collect::<Vec<_>>().join(",")
}

/// Each row between the cells that `ends` gives for it.
fn lines(table: &Array2<f32>, ends: impl Fn(usize) -> [String; 2]) -> String {
    let row = |(index, row)| ends(index).join(&line::<&f32>(row)) + "\n";
    table.rows().into_iter().enumerate().map(row).collect()
}

fn plain(table: &Array2<f32>) -> String {
    lines(table, |_| Default::default())
}

#[test]
fn a_row_that_begins_like_a_comment_is_read() {
    let wanted = array![[1.5, 7.5], [4.5, 2.5], [0.5, 9.5]];
    let texts = [
        "well,a,b\nA1,1.5,7.5\n#2,4.5,2.5\n%4,0.5,9.5\n",
        "well,a,b\n#1,1.5,7.5\n#2,4.5,2.5\n#3,0.5,9.5\n",
        "#1;1,5;7,5\n#2;4,5;2,5\n#3;0,5;9,5\n",
        "#1 1.5 7.5\nA2 4.5 2.5\n# 3 4\n#3 0.5 9.5\n# the end\n",
        "#rate,360,1\nwhat,a,b\n# of cells,1.5,7.5\n# a remark\n% change,4.5,2.5\n#ff0000,0.5,9.5\n",
        "# made on 3 May, 2024\n1.5,7.5\n# 3.5,3.5\n4.5,2.5\n#8.5,1\n0.5,9.5\n%%%%%%\n",
        "name\ta\tb\nSample 7\t1.5\t7.5\nSample 2\t4.5\t2.5\nSample 9\t0.5\t9.5\n",
        "name,a,b\nx,1.5,7.5\ny,4.5,2.5\nz,0.5,9.5\nTotal,6.5,19.5\nMean,2.2,6.5\n",
        "grade,a,b\naverage,1.5,7.5\ngood,4.5,2.5\naverage,0.5,9.5\n",
        "a,b,note\n1.5,7.5,\"two\nlines\"\n4.5,2.5,\"unclosed\n0.5,9.5,fine\n",
    ];
    for text in texts {
        assert_eq!(open(text).0, wanted, "{text}");
    }
    assert_eq!(open(texts[5]).1.warnings, ["rows that are commented out are skipped, the first on line 3"]);
}

#[test]
fn a_spreadsheets_error_is_named_by_its_line() {
    let mut cases = vec![
        ("a,b\n1,7\n#2,3\n5,9\n".to_owned(), "line 3, column 1 is `#2`".to_owned()),
        ("a,b\n1,7\n#####,3\n5,9\n".to_owned(), "line 3, column 1 is `#####`".to_owned()),
        ("a,b,c\n1,7,\"x\ny\"\n4,#REF!,z\n5,9,z\n".to_owned(), "line 4, column 2".to_owned()),
        ("id,a,b\nx,1.5,\ny,2,3\nz,1,5\n".to_owned(), "line 2, column 3 is empty".to_owned()),
    ];
    for error in ["#REF!", "#NAME?", "#DIV/0!", "#N/A", "#NULL!", "#SPILL!", "#WERT!", "#NV", "#¡VALOR!"] {
        let cause = |line: usize| format!("line {line}, column 1 is `{error}`");
        cases.push((format!("a,b\n1.5,7.5\n{error},2.5\n0.5,9.5\n"), cause(3)));
        cases.push((format!("a,b\n{error},2.5\n1.5,7.5\n0.5,9.5\n"), cause(2)));
        cases.push((format!("1.5\n2.5\n0.5\n{error}\n"), cause(4)));
    }
    for (text, cause) in cases {
        let message = open_as(&text, ReadOptions::default()).unwrap_err().to_string();
        assert!(message.contains(&cause), "{text}: {message}");
    }
}

#[test]
fn a_header_of_wavelengths_is_the_axis_and_no_sample() {
    let uneven: Vec<f64> = (0..40).map(|at| 400.5 + f64::from(at * at) / 4.0).collect();
    let axes = [
        uneven.iter().rev().copied().collect(),
        uneven,
        (0..40).map(|at| f64::from(400 + 2 * at)).collect(),
        (0..40).map(|at| 4000.25 - 3.5 * f64::from(at)).collect::<Vec<_>>(),
    ];
    // The second kind of spectra has values among the wavelengths.
    for spectra in [gaussian(12, 40, 1), gaussian(12, 40, 2).mapv(|value| (2000.0 + 900.0 * value).round())] {
        for axis in &axes {
            let (bare, body) = (line(axis), plain(&spectra));
            let named = lines(&spectra, |row| [format!("s{row},"), String::new()]);
            let measured = lines(&spectra, |row| [format!("{}.5,", row * row % 7), format!(",{}", row % 2)]);
            let counted = lines(&spectra, |row| [format!("{row},"), String::new()]);
            let texts = [
                format!("{bare}\n{body}"),
                format!("# {bare}\n{body}"),
                format!("{bare}\n{}\n{body}", line(["nm"; 40])),
                format!("{}\n{body}", line(axis.iter().map(|at| format!("{at} nm")))),
                format!("{}\n{body}", line(axis.iter().map(|at| format!("X{at}")))),
                format!("sample,{bare}\n{named}"),
                format!(",{bare}\n{named}"),
                format!("{bare}\n{named}"),
                format!("0,{bare}\n{counted}"),
                format!("octane,{bare},class\n{measured}"),
                format!(
                    "{bare}\n{}{bare}\n{}",
                    plain(&spectra.slice(s![..5, ..]).to_owned()),
                    plain(&spectra.slice(s![5.., ..]).to_owned())
                ),
            ];
            for text in texts {
                let (table, info) = open(&text);
                assert_eq!((&table, info.axis.as_ref()), (&spectra, Some(axis)), "{text}");
            }
            let by_columns = lines(&spectra.t().to_owned(), |row| [format!("{},", axis[row]), String::new()]);
            let (table, info) =
                open_as(&by_columns, ReadOptions { transpose: true, ..ReadOptions::default() }).unwrap();
            assert_eq!((&table, info.axis.as_ref()), (&spectra, Some(axis)));
        }
    }
    let peaks = Array2::from_shape_fn((12, 40), |(row, at)| {
        1.0 / (1.0 + (at as f32 - 3.0 * row as f32 - 3.0).powi(2))
    });
    let decays =
        Array2::from_shape_fn((12, 40), |(row, at)| 3000.0 * (-0.002 * ((row + 1) * at) as f32).exp());
    // Micrometres, chemical shifts, Raman shifts, and nanometres above curves that all fall.
    for (start, step, spectra) in [
        (0.4, 0.05, &peaks),
        (9.5, -0.25, &(&peaks * 1e5)),
        (-50.5, 80.0, &(&peaks * 9e3)),
        (400.5, 8.0, &decays),
    ] {
        let header = line((0..40).map(|at| start + step * f64::from(at)));
        assert_eq!(&open(&format!("{header}\n{}", plain(spectra))).0, spectra, "{header}");
    }
    let bands = gaussian(12, 5, 3);
    assert_eq!(open(&format!("450,560,650,730,840\n{}", plain(&bands))).0, bands);
}

#[test]
fn a_first_row_that_may_be_either_is_asked_about() {
    let mut signals = gaussian(12, 20, 1);
    signals.row_mut(0).assign(&Array2::from_shape_fn((1, 20), |(_, at)| at as f32 / 16.0).row(0));
    let text = plain(&signals);
    assert!(
        matches!(open_as(&text, ReadOptions::default()), Err(Error::Ambiguous { flag, .. }) if flag == "header")
    );
    let read = |text: &str, header| {
        open_as(text, ReadOptions { header: Some(header), ..ReadOptions::default() }).unwrap().0
    };
    assert_eq!(
        (read(&text, false), read(&text, true)),
        (signals.clone(), signals.slice(s![1.., ..]).to_owned())
    );
    assert_eq!(
        [read("5,3\n1,2\n9,4\n", true), read("a,b\n1,2\n9,4\n", true)],
        [(); 2].map(|()| array![[1.0, 2.0], [9.0, 4.0]])
    );

    let growth = Array2::from_shape_fn((12, 20), |(row, at)| 200.0 + ((1 + row * 5 % 7) * at * at) as f32);
    assert_eq!(open(&plain(&growth)).0, growth);
}

#[test]
fn a_label_column_is_left_out_unless_the_atoms_need_it() {
    let (desk, table) = (Desk::new(), gaussian(30, 3, 1));
    let body = lines(&table, |row| [String::new(), format!(",{}", row * row % 3)]);
    for name in ["label", "Class", "class_id", "y", "target"] {
        let (read, info) = open(&format!("a,b,c,{name}\n{body}"));
        assert_eq!(read, table, "{name}");
        assert!(info.warnings[0].contains("as a label"));
    }
    for header in ["a,b,x,y", "a,b,c,target_speed", "Sr,Y,Zr,Nb"] {
        assert_eq!(open(&format!("{header}\n{body}")).0.ncols(), 4, "{header}");
    }

    std::fs::write(desk.path("t.csv"), format!("a,b,c,label\n{body}")).unwrap();
    for (length, flags) in [(3, ""), (4, "--columns all")] {
        let Ok(Input::Table(table)) = Source::file(desk.path("t.csv")).open(Some(length)) else {
            panic!("a table")
        };
        assert_eq!(table.shape(), (30, length));
        desk.json(&format!("train t.csv --atoms 4 --steps 2 --out m{length}.npz {flags}"));
        assert_eq!(desk.json(&format!("encode t.csv --dict m{length}.npz --out codes.npz"))["signals"], 30);
        desk.json(&format!("train t.csv --resume m{length}.npz --steps 4 --out more{length}.npz"));
    }
}

#[test]
fn empty_rows_are_gaps_where_gaps_are_wanted() {
    let desk = Desk::new();
    for (text, gaps) in [("v\n1.5\n2\n\n3\n", 1), ("1.5\n\n2\n\n3\n", 0), ("a,b\n,2\n5,1\n,\n3,4\n7,0\n", 3)]
    {
        std::fs::write(desk.path("t.csv"), text).unwrap();
        let table =
            Table::open_with_gaps(&Source::file(desk.path("t.csv"))).unwrap().read_precisely().unwrap();
        assert_eq!(table.iter().filter(|value| value.is_nan()).count(), gaps, "{text}");
    }
}

#[test]
fn a_wide_table_takes_time_in_proportion_to_its_width() {
    let seconds = |width: usize| {
        let text =
            format!("{}\n{}", line((0..width).map(|at| format!("\"t{at}\""))), plain(&gaussian(5, width, 1)));
        let chosen = ReadOptions {
            columns: Some(line((0..width).map(|at| format!("t{at}")))),
            ..ReadOptions::default()
        };
        let started = Instant::now();
        assert!(open(&text).0.ncols() >= width - 1);
        assert_eq!(open_as(&text, chosen).unwrap().0.ncols(), width);
        started.elapsed().as_secs_f64()
    };
    // Twenty times as wide took 400 times as long when this was quadratic.
    assert!(seconds(100_000) < 100.0 * seconds(5000));
}

#[test]
fn atoms_are_plotted_against_the_header() {
    let desk = Desk::new();
    let header = line((0..20).map(|at| 900 - at * at - at));
    std::fs::write(desk.path("t.csv"), format!("{header}\n{}", plain(&gaussian(40, 20, 1)))).unwrap();
    desk.json("train t.csv --atoms 1 --steps 2 --out m.npz --export figures");
    let points = std::fs::read_to_string(desk.path("figures/atom-curves.csv")).unwrap();
    assert_eq!(line(points.lines().skip(1).map(|point| point.split(',').nth(1).unwrap())), header);
}
