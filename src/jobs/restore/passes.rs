//! The order in which an image's patches are coded.
//!
//! The first pass covers every pixel with as few patches as possible, which gives a coarse result quickly. Later passes
//! add the shifts in between, so no patch is coded twice. Each pass is cut into tiles, so that the part of the image
//! that the user is looking at can be finished first.

use std::cmp::Reverse;
use std::ops::Range;

use super::patch_coder::PATCHES_PER_STEP;
use crate::data::{PatchShape, Position};

const PATCHES_PER_TILE: usize = 1024;

/// The patches of one pass that lie in one part of the image. There is one at each combination of its rows and columns.
struct Tile {
    pass: usize,
    rows: Vec<usize>,
    columns: Vec<usize>,
}

impl Tile {
    fn len(&self) -> usize {
        self.rows.len() * self.columns.len()
    }
}

/// The patches that have yet to be coded.
pub(super) struct Passes {
    shape: PatchShape,
    /// The tiles that are left, with the next one last.
    tiles: Vec<Tile>,
    /// How many patches are left in each pass.
    left: Vec<usize>,
    patches: usize,
}

impl Passes {
    /// Deals the patches that start at these `rows` and `columns`, which are `stride` apart, into passes.
    pub fn new([rows, columns]: [Vec<usize>; 2], shape: PatchShape, stride: usize) -> Self {
        let patches = rows.len() * columns.len();
        let (rows, columns) =
            (interleaved(&rows, shape.height / stride), interleaved(&columns, shape.width / stride));
        let mut order: Vec<_> =
            (0..rows.len()).flat_map(|row| (0..columns.len()).map(move |column| (row, column))).collect();
        // Diagonal shifts come first, because they hide the seams between patches in both directions.
        order.sort_by_key(|&(row, column)| (row.max(column).checked_ilog2(), row ^ column, row));
        let passes = order.into_iter().map(|(row, column)| (&rows[row], &columns[column]));
        let (mut tiles, mut left) = (Vec::new(), Vec::new());
        for (pass, (rows, columns)) in
            passes.filter(|(rows, columns)| rows.len() * columns.len() > 0).enumerate()
        {
            left.push(rows.len() * columns.len());
            let height = rows.len().min(PATCHES_PER_TILE.isqrt());
            for rows in rows.chunks(height) {
                let tile = |columns: &[usize]| Tile { pass, rows: rows.to_vec(), columns: columns.to_vec() };
                tiles.extend(columns.chunks(PATCHES_PER_TILE / height).map(tile));
            }
        }
        tiles.reverse();
        Self { shape, tiles, left, patches }
    }

    /// Moves the tiles that touch these rows and columns of pixels ahead of the rest, but not ahead of the first pass.
    pub fn prefer(&mut self, [rows, columns]: &[Range<usize>; 2]) {
        let touches = |starts: &[usize], side: usize, pixels: &Range<usize>| {
            starts[0] < pixels.end && pixels.start < starts[starts.len() - 1] + side
        };
        let shape = self.shape;
        self.tiles.sort_by_cached_key(|tile| {
            let is_in_view =
                touches(&tile.rows, shape.height, rows) && touches(&tile.columns, shape.width, columns);
            Reverse((tile.pass > 0, !is_in_view, tile.pass, tile.rows[0], tile.columns[0]))
        });
    }

    /// The tiles for the next step. They all belong to one pass.
    fn next_tiles(&self) -> impl Iterator<Item = &Tile> {
        let pass = self.tiles.last().map(|tile| tile.pass);
        self.tiles
            .iter()
            .rev()
            .take_while(move |tile| Some(tile.pass) == pass)
            .take(PATCHES_PER_STEP / PATCHES_PER_TILE)
    }

    /// The positions of the patches for the next step.
    pub fn next(&self) -> impl Iterator<Item = Position> {
        self.next_tiles().flat_map(|tile| {
            tile.rows.iter().flat_map(|&row| tile.columns.iter().map(move |&column| [row, column]))
        })
    }

    /// Records that the patches of [`next`](Self::next) have been coded.
    pub fn advance(&mut self) {
        let first = self.tiles.len() - self.next_tiles().count();
        for tile in self.tiles.drain(first..) {
            self.left[tile.pass] -= tile.len();
        }
    }

    /// How many of the first passes are complete.
    pub fn complete(&self) -> usize {
        self.left.iter().take_while(|&&left| left == 0).count()
    }

    pub fn share_done(&self) -> f64 {
        1.0 - self.left.iter().sum::<usize>() as f64 / self.patches as f64
    }
}

/// Deals the patch positions in `starts` into `period` lists. The first list alone covers the image, and each later one
/// is shifted as far as possible from those before it.
fn interleaved(starts: &[usize], period: usize) -> Vec<Vec<usize>> {
    let period = period.max(1);
    let mut lists = vec![Vec::new(); period];
    for (index, &start) in starts.iter().enumerate() {
        lists[if index + 1 == starts.len() { 0 } else { index % period }].push(start);
    }
    let mut order = Vec::from_iter(0..period);
    order.sort_by_key(|shift| shift.reverse_bits());
    order.into_iter().map(|shift| std::mem::take(&mut lists[shift])).collect()
}
