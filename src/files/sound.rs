//! Reading WAV and FLAC, and writing WAV in the form that was read.

use std::io::{self, BufRead, Cursor, ErrorKind, Seek, Write};
use std::path::Path;

use audioadapter_buffers::direct::InterleavedSlice;
use ndarray::Array2;
use symphonia::core::codecs::audio::AudioDecoderOptions;
use symphonia::core::errors::Error as CodecError;
use symphonia::core::formats::TrackType;
use symphonia::core::io::MediaSourceStream;
use waveadapter::{Chunk, SampleFormat, WavError, WavReader, WavSpec, WavWriter};

use crate::error::require;
use crate::files::atomic;
use crate::files::errors::{CUT_SHORT, invalid};
use crate::files::limits::check_count_of;
use crate::files::source::Source;
use crate::files::values::SampleType;
use crate::{Error, Result};

/// The WAV chunks that stay valid when the samples change: tags, time stamps, markers and loops.
const KEPT_CHUNKS: [&[u8; 4]; 5] = [b"LIST", b"bext", b"iXML", b"cue ", b"smpl"];

/// A recording, with the sample rate and the sample format that it was stored in.
#[derive(Debug, Clone)]
pub struct Sound {
    /// Frames × channels. Integers are scaled to ±1, and floats are as stored.
    pub samples: Array2<f64>,
    spec: WavSpec,
    chunks: Vec<Chunk>,
}

impl Sound {
    /// Reads a WAV or FLAC file.
    pub fn open(source: &Source) -> Result<Self> {
        source.bytes().and_then(|(bytes, _)| Self::read(bytes)).map_err(|error| source.blame(error))
    }

    /// Uncompressed WAV is read by waveadapter, since symphonia stops at 26 channels and has no RF64.
    pub(super) fn read(mut bytes: impl BufRead + Seek) -> Result<Self> {
        let sound = match WavReader::new(&mut bytes).map(|reader| (reader.params().spec(), reader)) {
            Ok((Some(spec), reader)) => read_uncompressed(reader, spec)?,
            _ => {
                let mut all = Vec::new();
                bytes.rewind().and_then(|()| bytes.read_to_end(&mut all)).map_err(Error::input)?;
                decode(all)?
            }
        };
        require!(!sound.samples.is_empty(), "it holds no samples: record or save it again");
        Ok(sound)
    }

    /// The sample rate in hertz.
    pub fn rate(&self) -> usize {
        self.spec.sample_rate
    }

    /// The number of bits in a sample, if the samples are linear PCM integers.
    fn integer_bits(&self) -> Option<i32> {
        match self.spec.sample_format {
            SampleFormat::U8 => Some(8),
            SampleFormat::I16 => Some(16),
            SampleFormat::I24_3 | SampleFormat::I24_4 => Some(24),
            SampleFormat::I32 => Some(32),
            _ => None,
        }
    }

    /// The type of the stored samples. Companded and compressed ones expand to 16 bits.
    pub fn sample_type(&self) -> SampleType {
        match self.spec.sample_format {
            SampleFormat::F32 => SampleType::Float(32),
            SampleFormat::F64 => SampleType::Float(64),
            SampleFormat::U8 => SampleType::Unsigned(8),
            _ => SampleType::Signed(self.integer_bits().unwrap_or(16) as u8),
        }
    }

    /// The sample type and the rate, as in "16-bit sound at 8000 Hz".
    pub fn describe(&self) -> String {
        let kind = match (self.integer_bits(), self.spec.sample_format) {
            (Some(bits), _) => format!("{bits}-bit"),
            (_, SampleFormat::ALAW) => "A-law".to_owned(),
            (_, SampleFormat::MULAW) => "μ-law".to_owned(),
            (_, floats) => format!("{}-bit floating-point", floats.bits_per_sample()),
        };
        format!("{kind} sound at {} Hz", self.rate())
    }

    /// Writes it as WAV, with the rate, sample type, speaker layout and tags that it was read with.
    pub fn write(self, path: &Path) -> Result<()> {
        atomic::write(path, |out| self.write_to(out))
    }

    /// Writes it to `out`, as [`write`](Self::write) does to a file.
    pub fn write_to(mut self, out: impl Write + Seek) -> io::Result<()> {
        if let Some(bits) = self.integer_bits() {
            // Round to the nearest level here, because the writer would truncate.
            let levels = 2_f64.powi(bits - 1);
            self.samples.mapv_inplace(|sample| (sample * levels).round() / levels);
        }
        let (frames, channels) = self.samples.dim();
        let samples = self.samples.as_standard_layout();
        let samples = InterleavedSlice::new(samples.as_slice().expect("stored by rows"), channels, frames)
            .expect("a sample for each place");
        let channel_mask = self.spec.channel_mask.filter(|mask| mask.count_ones() as usize == channels);
        let spec = WavSpec { channels, channel_mask, ..self.spec };
        let builder = WavWriter::builder(spec).map(|builder| builder.chunks(&self.chunks));
        let fits_riff = frames * spec.frame_bytes() < 4_000_000_000;
        let written = builder.and_then(|builder| {
            let mut writer = if fits_riff { builder.open(out) } else { builder.rf64().open(out) }?;
            writer.write_float_buffer(&samples)?;
            writer.finalize().map(drop)
        });
        written.map_err(|error| if let WavError::Io(error) = error { error } else { invalid(error) })
    }
}

fn unreadable(cause: impl std::fmt::Display) -> Error {
    Error::Input(format!("it cannot be read as sound ({cause}): save it as uncompressed WAV, or as FLAC"))
}

fn check_sample_count(samples: usize) -> Result<()> {
    check_count_of::<f64>(samples).map_err(Error::input)
}

fn read_uncompressed(mut reader: WavReader<impl BufRead + Seek>, spec: WavSpec) -> Result<Sound> {
    let promised = (!reader.params().length_is_unknown()).then(|| reader.frames());
    check_sample_count(promised.unwrap_or(0).saturating_mul(spec.channels))?;
    let samples = reader.read_all_to_float().map_err(|_| Error::input(CUT_SHORT))?.take_data();
    let chunks = reader.params().chunks().filter(|chunk| KEPT_CHUNKS.contains(&&chunk.id)).cloned().collect();
    Ok(Sound { samples: by_frames(samples, spec.channels, promised)?, spec, chunks })
}

/// Decodes what waveadapter cannot: FLAC, ADPCM, and the rarer widths of PCM.
fn decode(bytes: Vec<u8>) -> Result<Sound> {
    let explain = |error| match error {
        CodecError::IoError(error) if error.kind() == ErrorKind::UnexpectedEof => Error::input(CUT_SHORT),
        other => unreadable(other),
    };
    let stream = MediaSourceStream::new(Box::new(Cursor::new(bytes)), Default::default());
    let mut reader = symphonia::default::get_probe()
        .probe(&Default::default(), stream, Default::default(), Default::default())
        .map_err(explain)?;
    let track = reader.default_track(TrackType::Audio);
    let promised = track.and_then(|track| track.num_frames).map(|frames| frames as usize);
    let codec = track.and_then(|track| track.codec_params.as_ref()?.audio().cloned());
    let codec = codec.ok_or_else(|| unreadable("it has no track"))?;
    let channels = codec.channels.as_ref().map_or(1, |channels| channels.count().max(1));
    check_sample_count(promised.unwrap_or(0).saturating_mul(channels))?;

    let mut decoder = symphonia::default::get_codecs()
        .make_audio_decoder(&codec, &AudioDecoderOptions::default())
        .map_err(explain)?;
    let mut samples = Vec::new();
    let mut part = Vec::<f64>::new();
    while let Some(packet) = reader.next_packet().map_err(explain)? {
        decoder.decode(&packet).map_err(explain)?.copy_to_vec_interleaved(&mut part);
        samples.extend_from_slice(&part);
        check_sample_count(samples.len())?;
    }
    let format = match codec.bits_per_sample {
        Some(..=8) => SampleFormat::U8,
        Some(9..=16) | None => SampleFormat::I16,
        Some(17..=24) => SampleFormat::I24_3,
        Some(_) => SampleFormat::I32,
    };
    let spec = WavSpec::new(channels, codec.sample_rate.unwrap_or(0) as usize, format);
    Ok(Sound { samples: by_frames(samples, channels, promised)?, spec, chunks: Vec::new() })
}

/// Arranges interleaved samples as frames × channels. Fails if there are fewer frames than the header
/// `promised`, because a decoder skips damaged frames without an error.
fn by_frames(samples: Vec<f64>, channels: usize, promised: Option<usize>) -> Result<Array2<f64>> {
    let frames = samples.len() / channels;
    require!(promised.is_none_or(|promised| frames >= promised), "{CUT_SHORT}");
    Array2::from_shape_vec((frames, channels), samples).map_err(unreadable)
}
