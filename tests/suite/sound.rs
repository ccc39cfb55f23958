//! Reading WAV and FLAC, and writing WAV back.

use atomscope::files::{Sound, Source};
use ndarray::Array2;

use crate::support::*;

/// The files come from libsndfile, but for the three that it cannot write.
#[test]
fn every_usual_kind_is_read_and_written_back_as_it_was() {
    let copy = tempfile::tempdir().unwrap();
    let copy = copy.path().join("copy.wav");
    for (name, channels, kind, within) in [
        ("u8.wav", 1, "8-bit", 8e-3),
        ("i16.wav", 2, "16-bit", 4e-5),
        ("i16-rf64.wav", 1, "16-bit", 4e-5),
        ("i16-32-channels.wav", 32, "16-bit", 4e-5),
        ("i20-in-32.wav", 1, "24-bit", 2e-6),
        ("i24-extensible.wav", 3, "24-bit", 2e-7),
        ("i24-in-32.wav", 1, "24-bit", 2e-7),
        ("i32.wav", 1, "32-bit", 1e-9),
        ("f32.wav", 1, "32-bit floating-point", 3e-8),
        ("f64-odd-chunk.wav", 1, "64-bit floating-point", 1e-15),
        ("mu-law.wav", 1, "μ-law", 2e-2),
        ("a-law.wav", 1, "A-law", 2e-2),
        ("i16.flac", 2, "16-bit", 4e-5),
        ("i24.flac", 1, "24-bit", 2e-7),
    ] {
        let sound = Sound::open(&Source::file(fixture("sound").join(name))).unwrap();
        let wave = |(frame, channel)| (frame as f64 / 20.0 + channel as f64).sin() / 2.0;
        assert!(largest(Array2::from_shape_fn((120, channels), wave) - &sound.samples) < within, "{name}");
        assert_eq!(sound.describe(), format!("{kind} sound at 8000 Hz"), "{name}");
        sound.clone().write(&copy).unwrap();
        let again = Sound::open(&Source::file(&copy)).unwrap();
        assert_eq!((again.describe(), again.samples), (sound.describe(), sound.samples), "{name}");
    }
}

#[test]
fn a_file_that_is_cut_short_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    for path in fixtures("sound") {
        let (bytes, cut) = (std::fs::read(&path).unwrap(), folder.path().join(path.file_name().unwrap()));
        for length in [3, 30, bytes.len() - 24] {
            std::fs::write(&cut, &bytes[..length]).unwrap();
            assert!(Sound::open(&Source::file(&cut)).is_err(), "{path:?} at {length} bytes");
        }
    }
}
