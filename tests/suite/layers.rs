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

fn code_in(path: &Path) -> String {
    match path.read_dir() {
        Ok(entries) => entries.map(|entry| code_in(&entry.unwrap().path())).collect(),
        Err(_) => {
            std::fs::read_to_string(path).unwrap().lines().filter(|line| !line.contains("/// ")).collect()
        }
    }
}

#[test]
fn no_layer_uses_one_above_or_beside_it() {
    for (row, layer) in
        (0..).zip(LAYERS).flat_map(|(row, layers)| layers.iter().map(move |layer| (row, layer)))
    {
        let code = code_in(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(layer));
        for other in LAYERS[..=row].concat().iter().filter(|other| *other != layer) {
            assert!(!code.contains(&format!("crate::{other}")), "{layer} uses {other}");
        }
    }
}
