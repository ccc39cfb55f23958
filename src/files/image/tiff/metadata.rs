//! The metadata that is kept when an image is restored and written again.

use tiff_reader::{ByteOrder, Ifd, Tag, TagValue};

use super::colour;
use super::description::{self, DESCRIPTION};
use crate::files::image::Resolution;

const RESOLUTIONS: [u16; 2] = [282, 283];
const RESOLUTION_UNIT: u16 = 296;
const IMAGEJ_METADATA: [u16; 2] = [50838, 50839];

/// The tags that stay valid when the samples change, and that hold no offsets into the file.
const KEPT: &[&[u16]] = &[
    // The document's name and description, the camera's make and model, and the orientation.
    &[269, DESCRIPTION, 271, 272, super::ORIENTATION],
    &RESOLUTIONS,
    // The page's name, position and number, the software, the time, the author, XMP and the copyright.
    &[RESOLUTION_UNIT, 285, 286, 287, 297, 305, 306, 315, 700, 33432],
    &IMAGEJ_METADATA,
    // GeoTIFF's place on the map, and GDAL's metadata and value for no data.
    &[33550, 33922, 34264, 34735, 34736, 34737, 42112, 42113],
];

/// A page's metadata as TIFF tags, which can also express what is kept from the other formats.
#[derive(Clone)]
pub struct Metadata {
    pub(super) tags: Vec<Tag>,
    /// The file's byte order, which must be kept because ImageJ's own tags hold raw bytes in that order.
    pub(super) byte_order: ByteOrder,
    /// How many pages are stored as the bands of one image.
    pub(super) bands: usize,
    pub(super) is_planar: bool,
    pub(super) is_white_zero: bool,
    /// The colours in which ImageJ displays a grey image.
    pub(super) lookup_table: Option<Vec<u16>>,
}

impl Metadata {
    /// The metadata of a file that is not TIFF, of which only the resolution is kept.
    pub fn with_resolution(resolution: Option<Resolution>) -> Self {
        let mut tags = Vec::new();
        if let Some(Resolution { pixels, unit }) = resolution {
            let (code, factor) = match unit {
                None => (1, 1.0),
                Some(Resolution::INCH) => (2, 1.0),
                Some(metres) => (3, Resolution::CENTIMETRE / metres),
            };
            let fraction =
                |pixels: f64| TagValue::Rational(vec![[(100.0 * factor * pixels).round() as u32, 100]]);
            tags.extend([0, 1].map(|axis| Tag::new(RESOLUTIONS[axis], fraction(pixels[axis]))));
            tags.push(Tag::new(RESOLUTION_UNIT, TagValue::Short(vec![code])));
        }
        let byte_order = ByteOrder::LittleEndian;
        Self { tags, byte_order, bands: 1, is_planar: false, is_white_zero: false, lookup_table: None }
    }

    pub(super) fn of(ifd: &Ifd, byte_order: ByteOrder, bands: usize, is_imagej: bool) -> Self {
        let is_indexed = colour::is_indexed(ifd, is_imagej);
        let kept = KEPT.iter().copied().flatten().filter_map(|&code| ifd.tag(code));
        let mut metadata = Self {
            tags: kept.map(|tag| Tag::new(tag.code, tag.value.clone())).collect(),
            byte_order,
            bands,
            is_planar: ifd.planar_configuration() == 2,
            is_white_zero: colour::is_white_zero(ifd),
            lookup_table: colour::colour_map(ifd).filter(|_| !is_indexed).map(<[u16]>::to_vec),
        };
        // tifffile's description gives the array's shape, which is wrong once the colours are converted to
        // RGB. It may also say that only the first page has a directory, but every page that is written here
        // gets one.
        let text = description::text(ifd);
        if text.starts_with("{\"shape\"") {
            let is_reshaped = is_indexed || ifd.photometric_interpretation() == Some(colour::CMYK);
            metadata.describe(
                (!is_reshaped).then(|| text.replace("\"truncated\": true", "\"truncated\": false")),
            );
        }
        metadata
    }

    /// Adapts the metadata for a page that is written without the rest of its stack. `description` is that of
    /// the stack.
    pub(super) fn leave_stack(&mut self, description: &str) {
        self.drop_description();
        self.bands = 1;
        self.describe(description::is_imagej(description).then(|| description::of_one_page(description)));
    }

    /// Removes the tags that describe the whole stack. They are written only once, with the first image of a
    /// directory.
    pub(super) fn drop_description(&mut self) {
        self.tags.retain(|tag| tag.code != DESCRIPTION && !IMAGEJ_METADATA.contains(&tag.code));
    }

    fn describe(&mut self, text: Option<String>) {
        self.tags.retain(|tag| tag.code != DESCRIPTION);
        self.tags.extend(text.map(|text| Tag::new(DESCRIPTION, TagValue::Ascii(text))));
    }

    pub(super) fn value(&self, code: u16) -> Option<&TagValue> {
        self.tags.iter().find(|tag| tag.code == code).map(|tag| &tag.value)
    }

    pub fn resolution(&self) -> Option<Resolution> {
        let [across, down] = RESOLUTIONS.map(|code| {
            let [numerator, denominator] = *self.value(code)?.as_rational_slice()?.first()?;
            Some(f64::from(numerator) / f64::from(denominator)).filter(|pixels| pixels.is_normal())
        });
        let unit = match self.value(RESOLUTION_UNIT).and_then(TagValue::as_u16) {
            Some(1) => None,
            Some(3) => Some(Resolution::CENTIMETRE),
            _ => Some(Resolution::INCH),
        };
        Some(Resolution { pixels: [across?, down?], unit })
    }
}
