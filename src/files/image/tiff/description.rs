//! Parsing the ImageDescription tag, in which ImageJ and tifffile say how a stack is laid out.

use serde::Deserialize;
use tiff_reader::Ifd;

pub const DESCRIPTION: u16 = 270;

pub fn text(ifd: &Ifd) -> &str {
    ifd.tag(DESCRIPTION).and_then(|tag| tag.value.as_str()).unwrap_or_default()
}

pub fn is_imagej(description: &str) -> bool {
    description.starts_with("ImageJ=")
}

/// Reduces ImageJ's description of a stack to one for a single page. The counts are dropped, and the units
/// and the display range are kept.
pub fn of_one_page(description: &str) -> String {
    let counts = ["images=", "channels=", "slices=", "frames=", "hyperstack=", "mode="];
    let kept = description.lines().filter(|line| !counts.iter().any(|key| line.starts_with(key)));
    kept.flat_map(|line| [line, "\n"]).collect()
}

/// What the first directory's description says about the whole stack.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct StackDescription {
    /// The shape of the array that tifffile saved.
    shape: Vec<usize>,
    /// tifffile's letters for the axes of that array. `S` stands for colour samples.
    axes: Option<String>,
    /// Whether tifffile wrote a directory for the first image only.
    truncated: bool,
    /// The number of pages, according to ImageJ.
    #[serde(skip)]
    pages: Option<usize>,
}

/// How the samples of a pixel are to be interpreted.
pub struct Bands {
    /// Whether each sample belongs to a different page. Otherwise they are colours and alpha.
    pub are_pages: bool,
    pub warning: Option<&'static str>,
}

impl StackDescription {
    pub fn of(description: &str) -> Self {
        let pages = description.lines().find_map(|line| line.strip_prefix("images=")?.parse().ok());
        Self { pages, ..serde_json::from_str(description).unwrap_or_default() }
    }

    /// How many images the description says that the file has, if each is like that of `ifd` and holds this
    /// many `bands`.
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

    /// Decides whether the samples of a pixel in `ifd` are colours or pages. The file has this many
    /// `directories`, and `chosen` is the value of `--axes`.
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
            // tifffile saves three grey pages exactly as it saves planar RGB, so this is a guess: 8 bits
            // suggest a photograph.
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
