//! Imports run one way, as docs/architecture.md says.

use std::path::Path;

/// In each list, a module may use those of the rows after its own.
const APPLICATION: &[&[&str]] = &[
    &["gui", "cli"],
    &["worker"],
    &["papers"],
    &["export"],
    &["documents", "reports"],
    &["jobs"],
    &["figures"],
    &["files"],
    &["catalogue"],
    &["classify"],
    &["learning"],
    &["data"],
];

const ENGINE: &[&[&str]] =
    &[&["learning"], &["model"], &["coding"], &["data"], &["dictionary"], &["linalg", "settings"]];

fn code_in(path: &Path) -> String {
    match path.read_dir() {
        Ok(entries) => entries.map(|entry| code_in(&entry.unwrap().path())).collect(),
        Err(_) => std::fs::read_to_string(path)
            .unwrap()
            .lines()
            .filter(|line| !line.trim_start().starts_with("//"))
            .collect(),
    }
}

fn check_layers(folder: &str, layers: &[&[&str]]) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder);
    for (row, modules) in layers.iter().enumerate() {
        for module in *modules {
            let path = folder.join(module);
            let code = code_in(&if path.is_dir() { path } else { path.with_extension("rs") });
            for other in layers[..=row].concat().iter().filter(|other| *other != module) {
                assert!(!code.contains(&format!("crate::{other}")), "{module} uses {other}");
            }
        }
    }
}

#[test]
fn no_layer_of_the_application_uses_one_above_or_beside_it() {
    check_layers("src", APPLICATION);
}

#[test]
fn the_readers_and_writers_have_no_import_cycle() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/files");
    let mut imports: Vec<(String, String)> = Vec::new();
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        let code = code_in(&path);
        let statements = code.split("crate::files::").skip(1).map(|rest| match rest.strip_prefix('{') {
            Some(list) => list.split(';').next().unwrap(),
            None => rest.split([':', ';']).next().unwrap(),
        });
        imports.push((
            path.file_stem().unwrap().display().to_string(),
            statements.collect::<Vec<_>>().join(" "),
        ));
    }
    imports.retain(|(module, _)| module != "mod");
    assert!(imports.iter().any(|(module, used)| module == "npz" && used.contains("npy")));
    // Without a cycle, some module always imports none of those that are left.
    while !imports.is_empty() {
        let is_left = |word: &str| imports.iter().any(|(module, _)| module == word);
        let lowest = imports.iter().position(|(module, used)| {
            !used
                .split(|letter: char| !letter.is_alphanumeric() && letter != '_')
                .any(|word| word != module && is_left(word))
        });
        imports.remove(lowest.unwrap_or_else(|| panic!("these import each other: {imports:?}")));
    }
}

#[test]
fn no_layer_of_the_engine_uses_one_above_or_beside_it() {
    check_layers("crates/core/src", ENGINE);
}
