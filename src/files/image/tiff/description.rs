//! What ImageJ and tifffile say of a stack in its first description.

use serde::Deserialize;
use tiff_reader::Ifd;

pub const DESCRIPTION: u16 = 270;

pub fn text(ifd: &Ifd) -> &str {
    ifd.tag(DESCRIPTION).and_then(|tag| tag.value.as_str()).unwrap_or_default()
}

pub fn is_imagej(description: &str) -> bool {
    description.starts_with("ImageJ=")
}

/// ImageJ's description for one page of its stack: the units and the display range still hold.
pub fn of_one_page(description: &str) -> String {
    let counts = ["images=", "channels=", "slices=", "frames=", "hyperstack=", "mode="];
    let kept = description.lines().filter(|line| !counts.iter().any(|key| line.starts_with(key)));
    kept.flat_map(|line| [line, "\n"]).collect()
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct StackDescription {
    /// From tifffile: the shape and axes of the array that was saved.
    shape: Vec<usize>,
    axes: Option<String>,
    /// From tifffile: only the first image has a directory.
    truncated: bool,
    /// From ImageJ: the number of pages.
    #[serde(skip)]
    pages: Option<usize>,
}

/// What the samples of a pixel are.
pub struct Bands {
    /// Whether each belongs to another page, and so is no colour or opacity.
    pub are_pages: bool,
    pub warning: Option<&'static str>,
}

impl StackDescription {
    pub fn of(description: &str) -> Self {
        let pages = description.lines().find_map(|line| line.strip_prefix("images=")?.parse().ok());
        Self { pages, ..serde_json::from_str(description).unwrap_or_default() }
    }

    /// How many images like that of `ifd`, each with so many `bands`, the file says that it has.
    pub fn images(&self, ifd: &Ifd, bands: usize) -> usize {
        let samples = self.shape.iter().fold(1_usize, |count, &extent| count.saturating_mul(extent));
        let extents = [ifd.width(), ifd.height(), ifd.samples_per_pixel().into()];
        match self.pages {
            Some(pages) => pages / bands,
            None if self.truncated => {
                extents.iter().fold(samples, |count, &extent| count / extent.max(1) as usize)
            }
            None => 1,
        }
    }

    /// For `ifd`, which is one of so many `directories`. `chosen` are the user's axes.
    pub fn bands(&self, ifd: &Ifd, directories: usize, chosen: Option<&str>) -> Bands {
        let samples = usize::from(ifd.samples_per_pixel());
        let sure = |are_pages| Bands { are_pages, warning: None };
        let (is_grey, is_rgb) = match ifd.photometric_interpretation().unwrap_or(1) {
            0 | 1 => (true, false),
            kind => (false, kind == 2),
        };
        if samples < 2 || !(is_grey || is_rgb) {
            return sure(false);
        }
        if let Some(axes) = chosen {
            return sure(!axes.contains(['c', 'C']) || samples > 4);
        }
        let is_planar = ifd.planar_configuration() == 2;
        let planes_were_an_axis = is_planar && self.shape.iter().rev().nth(2) == Some(&samples);
        if self.pages == Some(samples * directories) {
            sure(true)
        } else if is_grey {
            let is_grey_and_alpha = samples == 2 && super::colour::has_alpha(ifd);
            sure(!is_grey_and_alpha && (samples != 3 || planes_were_an_axis))
        } else if let (true, Some(axes)) = (planes_were_an_axis, &self.axes) {
            sure(!axes.contains('S'))
        } else if planes_were_an_axis && samples == 3 {
            // tifffile saves three grey pages exactly as it saves planar RGB. Photographs have 8 bits.
            let are_pages = ifd.bits_per_sample().is_ok_and(|bits| bits.first() != Some(&8));
            let warning = match are_pages {
                true => {
                    "its three planes are read as three pages: --axes chw reads them as red, green and blue"
                }
                false => {
                    "its three planes are read as red, green and blue: --axes nhw reads them as three pages"
                }
            };
            Bands { are_pages, warning: Some(warning) }
        } else {
            sure(planes_were_an_axis)
        }
    }
}
