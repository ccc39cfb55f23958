//! The physical resolution of an image, which is kept when the image is written again.

use std::io::Cursor;

#[derive(Clone, Copy)]
pub struct Resolution {
    /// The number of pixels per unit of length, horizontally and vertically.
    pub pixels: [f64; 2],
    /// The unit of length in metres. Without one, only the aspect ratio of a pixel is known.
    pub unit: Option<f64>,
}

impl Resolution {
    pub const INCH: f64 = 0.0254;
    pub const CENTIMETRE: f64 = 0.01;

    pub(super) fn for_png(self) -> png::PixelDimensions {
        let [xppu, yppu] =
            self.pixels.map(|pixels| (pixels / self.unit.unwrap_or(1.0)).round().max(1.0) as u32);
        png::PixelDimensions {
            xppu,
            yppu,
            unit: self.unit.map_or(png::Unit::Unspecified, |_| png::Unit::Meter),
        }
    }

    /// Reads the resolution from a PNG's pHYs chunk or a JPEG's JFIF header. The `image` crate reads neither.
    pub(super) fn of_file(bytes: &[u8]) -> Option<Self> {
        if let [
            0xff,
            0xd8,
            0xff,
            0xe0,
            _,
            _,
            b'J',
            b'F',
            b'I',
            b'F',
            0,
            _,
            _,
            unit @ (1 | 2),
            ref density @ ..,
        ] = *bytes
        {
            let [across, down, ..] = *density.as_chunks().0 else { return None };
            let unit = Some(if unit == 1 { Self::INCH } else { Self::CENTIMETRE });
            return Some(Self { pixels: [across, down].map(|word| u16::from_be_bytes(word).into()), unit });
        }
        let size = png::Decoder::new(Cursor::new(bytes)).read_info().ok()?.info().pixel_dims?;
        Some(Self {
            pixels: [size.xppu, size.yppu].map(f64::from),
            unit: (size.unit == png::Unit::Meter).then_some(1.0),
        })
    }
}
