//! The labelled side-by-side figure of a comparison.

use std::path::Path;

use ab_glyph::{Font, FontRef, ScaleFont, point};
use image::{ExtendedColorType, Rgb, RgbImage};

use super::picture::{to_byte, write_bytes_as_png};
use crate::Result;
use crate::data::Picture;

/// The typeface of figures and of the window.
pub static FONT: &[u8] = include_bytes!("../../assets/fonts/Inter-Regular.otf");

/// Panels are enlarged, by a whole factor, until they are at least this wide.
const NARROWEST: usize = 256;

/// One column of the figure.
pub struct Panel<'a> {
    /// The line above it.
    pub title: String,
    /// The line below that.
    pub caption: String,
    /// What it shows.
    pub picture: &'a Picture,
    /// Its error map, a grey picture.
    pub errors: Option<&'a Picture>,
}

/// The colour of an error that is this share of the scale's top.
pub fn error_colour(share: f32) -> [u8; 3] {
    static TABLE: std::sync::LazyLock<[[u8; 3]; 256]> = std::sync::LazyLock::new(|| {
        std::array::from_fn(|index| colorous::INFERNO.eval_rational(index, 256).into_array())
    });
    TABLE[usize::from(to_byte(share, [0.0, 1.0]))]
}

/// Writes the `original` and the `results` in a row, with the error maps below, or for a long
/// signal as overlaid curves.
pub fn write_comparison(
    path: &Path,
    original: &Panel<'_>,
    results: &[Panel<'_>],
    largest_error: f32,
) -> Result<()> {
    if original.picture.height() == 1 {
        return write_curves(path, original, results);
    }
    let panels: Vec<_> = std::iter::once(original).chain(results).collect();
    let (original, range) = (original.picture, original.picture.range());
    let zoom = NARROWEST.div_ceil(original.width().max(original.height()));
    let (width, height) = (original.width() * zoom, original.height() * zoom);
    let column = width.max(NARROWEST);
    let text = (column / 24).clamp(14, 200);
    let (gap, top) = (text * 2 / 3, text * 7 / 2);
    let maps_top = top + height + gap;
    let size = [panels.len() * (column + gap) + gap, maps_top + height.max(4 * text) + gap];
    let mut canvas = Canvas(RgbImage::from_pixel(size[0] as u32, size[1] as u32, Rgb([255; 3])));

    for (index, panel) in panels.iter().enumerate() {
        let left = gap + index * (column + gap);
        canvas.write(&panel.title, [left, text * 3 / 2], text as f32 * 1.25, 20);
        canvas.write(&panel.caption, [left, text * 17 / 6], text as f32, 90);
        let (samples, channels) = (panel.picture.flat(), panel.picture.channels());
        let pixel = |x: usize, y: usize| (y / zoom) * original.width() + x / zoom;
        canvas.fill([left, top], [width, height], |x, y| {
            std::array::from_fn(|channel| {
                to_byte(samples[pixel(x, y) * channels + channel.min(channels - 1)], range)
            })
        });
        if let Some(errors) = panel.errors.map(Picture::flat) {
            canvas.fill([left, maps_top], [width, height], |x, y| {
                error_colour(errors[pixel(x, y)] / largest_error)
            });
        }
    }
    canvas.write(&format!("Absolute error, 0 to {largest_error}"), [gap, maps_top + text], text as f32, 90);
    canvas
        .fill([gap, maps_top + text * 3 / 2], [column, text], |x, _| error_colour(x as f32 / column as f32));
    canvas.save(path)
}

/// Writes a long signal and its `results` as overlaid curves.
pub fn write_curves(path: &Path, original: &Panel<'_>, results: &[Panel<'_>]) -> Result<()> {
    const COLOURS: [[u8; 3]; 6] =
        [[170; 3], [0, 114, 178], [230, 159, 0], [0, 158, 115], [204, 121, 167], [213, 94, 0]];
    let ([width, height], margin, samples) = ([1600, 480], 16, original.picture.flat());
    let top = 2 * margin + 22 * (1 + results.len());
    let mut canvas = Canvas(RgbImage::from_pixel(
        (width + 2 * margin) as u32,
        (top + height + margin) as u32,
        Rgb([255; 3]),
    ));
    let (low, span) =
        (samples.iter().copied().fold(f32::MAX, f32::min), original.picture.span().max(f32::MIN_POSITIVE));
    for (index, (panel, colour)) in
        std::iter::once(original).chain(results).zip(COLOURS.into_iter().cycle()).enumerate()
    {
        canvas.fill([margin, margin + 22 * index + 7], [24, 4], |_, _| colour);
        canvas.write(
            &format!("{}   {}", panel.title, panel.caption),
            [margin + 34, margin + 22 * index + 15],
            17.0,
            20,
        );
        for column in 0..width {
            // From the highest sample in this column to the lowest, and on to the next column's first.
            let some = column * (samples.len() - 1) / width..=(column + 1) * (samples.len() - 1) / width;
            let rows = panel.picture.flat()[some]
                .iter()
                .map(|sample| (((1.0 - (sample - low) / span) * height as f32) as usize).min(height));
            let (first, last) = (rows.clone().min().unwrap_or(0), rows.max().unwrap_or(0));
            canvas.fill([margin + column, top + first], [1, last - first + 2], |_, _| colour);
        }
    }
    canvas.save(path)
}

struct Canvas(RgbImage);

impl Canvas {
    fn save(&self, path: &Path) -> Result<()> {
        write_bytes_as_png(path, &self.0, self.0.dimensions().into(), ExtendedColorType::Rgb8)
    }

    fn fill(
        &mut self,
        [left, top]: [usize; 2],
        [width, height]: [usize; 2],
        colour: impl Fn(usize, usize) -> [u8; 3],
    ) {
        for (y, row) in self.0.rows_mut().skip(top).take(height).enumerate() {
            row.skip(left).take(width).enumerate().for_each(|(x, pixel)| *pixel = Rgb(colour(x, y)));
        }
    }

    /// Writes one line in a shade of `grey`, from the left end of its baseline.
    fn write(&mut self, line: &str, [left, baseline]: [usize; 2], size: f32, grey: u8) {
        let font = FontRef::try_from_slice(FONT).expect("the bundled font is valid").into_scaled(size);
        let mut x = left as f32;
        for letter in line.chars() {
            let glyph = font.glyph_id(letter).with_scale_and_position(size, point(x, baseline as f32));
            x += font.h_advance(glyph.id);
            let Some(outline) = font.outline_glyph(glyph) else { continue };
            let corner = outline.px_bounds().min;
            outline.draw(|x, y, cover| {
                if let Some(pixel) = self.0.get_pixel_mut_checked(corner.x as u32 + x, corner.y as u32 + y) {
                    pixel.0 = pixel.0.map(|under| {
                        (f32::from(under) + cover.min(1.0) * (f32::from(grey) - f32::from(under))) as u8
                    });
                }
            });
        }
    }
}
