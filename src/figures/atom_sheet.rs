//! An image of all the atoms of a dictionary, and an animation of such images over training.

use std::io::{self, Write};
use std::path::Path;

use image::{Rgb, RgbImage};
use rayon::prelude::*;

use super::Ink;
use super::drawing::{Drawing, fill, write_marked_png};
use super::tiles::{ends, tile, waveform};
use crate::files::atomic;
use crate::files::figure_mark::MARK;
use crate::learning::Model;
use crate::{Result, numbers};

/// Tiles are enlarged, by a whole factor, until a sheet is about this wide.
const SHEET_WIDTH: usize = 1600;
const FILM_WIDTH: usize = 560;
/// A smaller tile has no room for the ends of its axis.
const NARROWEST_LABELLED: f64 = 80.0;
const CAPTION_HEIGHT: usize = 26;
// How long the frames of an animation are shown, in hundredths of a second.
const FRAME_TIME: u16 = 12;
const LAST_FRAME_TIME: u16 = 200;

/// Writes a PNG of all the atoms in a grid, row by row. They are drawn as tiles if they are image patches,
/// and otherwise as curves.
pub fn write_sheet(path: &Path, model: &Model) -> Result<()> {
    atomic::write(path, |out| write_sheet_to(out, model))
}

/// Writes the atoms to `out`, as [`write_sheet`] does to a file.
pub fn write_sheet_to(out: impl Write, model: &Model) -> io::Result<()> {
    write_marked_png(out, &sheet(model, SHEET_WIDTH))
}

/// Writes an animated GIF. Each frame shows the atoms of one model above its caption.
///
/// # Panics
/// If there are no frames.
pub fn write_animation(path: &Path, frames: &[(String, &Model)]) -> Result<()> {
    atomic::write(path, |out| write_animation_to(out, frames))
}

/// Writes the animation to `out`, as [`write_animation`] does to a file.
pub fn write_animation_to(out: impl Write, frames: &[(String, &Model)]) -> io::Result<()> {
    let frame = |(caption, model): &(String, &Model)| {
        let sheet = sheet(model, FILM_WIDTH);
        let mut strip = Drawing::new([sheet.width() as usize, CAPTION_HEIGHT]);
        strip.add(Drawing::text(caption, [4.0, 17.0], 14.0, Ink::Text));
        let pixels = [sheet.as_raw().as_slice(), strip.render(1.0).as_raw()].concat();
        let mut frame = gif::Frame::from_rgb_speed(
            sheet.width() as u16,
            sheet.height() as u16 + CAPTION_HEIGHT as u16,
            &pixels,
            25,
        );
        frame.delay = FRAME_TIME;
        frame.make_lzw_pre_encoded();
        frame
    };
    let mut frames: Vec<_> = frames.par_iter().map(frame).collect();
    frames.last_mut().expect("a film has a frame").delay = LAST_FRAME_TIME;
    let encode = || {
        let mut encoder = gif::Encoder::new(out, frames[0].width, frames[0].height, &[])?;
        encoder.write_raw_extension(gif::Extension::Comment.into(), &[MARK.as_bytes()])?;
        encoder.set_repeat(gif::Repeat::Infinite)?;
        frames.iter().try_for_each(|frame| encoder.write_lzw_pre_encoded_frame(frame))?;
        encoder.into_inner().map(drop)
    };
    // A failure of the writer, such as a full disk, must keep its kind.
    encode().map_err(|error| match error {
        gif::EncodingError::Io(error) => error,
        other => io::Error::other(other),
    })
}

fn sheet(model: &Model, width: usize) -> RgbImage {
    let atoms = model.dictionary.atoms();
    let columns = (atoms.nrows() as f32).sqrt().ceil() as usize;
    let pixels = model.layout().map_or(1, |shape| shape.width.max(shape.height));
    let side = (width / columns / pixels).max(1) * pixels;
    let gap = (side / 16).clamp(1, 6);
    let size = [columns, atoms.nrows().div_ceil(columns)].map(|tiles| tiles * (side + gap) + gap);
    let corner = |index: usize| [index % columns, index / columns].map(|tiles| tiles * (side + gap) + gap);
    if let Some(shape) = model.layout() {
        let mut image = RgbImage::from_pixel(size[0] as u32, size[1] as u32, Rgb([255; 3]));
        for (index, atom) in atoms.rows().into_iter().enumerate() {
            fill(&mut image, corner(index), [side; 2], tile(atom, shape, side, None));
        }
        return image;
    }
    let mut drawing = Drawing::new(size);
    let side = side as f64;
    for (index, atom) in atoms.rows().into_iter().enumerate() {
        let corner = corner(index).map(|pixel| pixel as f64);
        drawing.waveform(waveform(atom, model.axis.as_deref(), side as usize, None), corner, side);
        if let Some(axis) = model.axis.as_deref().filter(|_| side >= NARROWEST_LABELLED) {
            for (end, (share, anchor)) in ends(axis).into_iter().zip([(0.05, "start"), (0.95, "end")]) {
                let place = [corner[0] + share * side, corner[1] + 0.98 * side];
                let label = Drawing::text(&numbers::figure(end), place, (side / 24.0).max(10.0), Ink::Grey);
                drawing.add(label.set("text-anchor", anchor));
            }
        }
    }
    drawing.render(1.0)
}
