//! Threading that cannot change a result: work is cut into blocks whose size depends on the job
//! alone, and the blocks' results come back in order.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use ndarray::{ArrayViewMut2, Axis};
use rayon::prelude::*;

use super::padded;

/// Chooses how many items go in a block: `most`, or fewer if a small job would otherwise leave threads idle.
pub fn block_length(items: usize, most: usize) -> usize {
    padded(items.div_ceil(16).max(1)).min(most)
}

/// Maps each block of `0..items`. A thread makes its `scratch` once and takes blocks as it is free.
pub fn map_blocks<Scratch, Out: Send>(
    items: usize,
    block: usize,
    scratch: impl Fn() -> Scratch + Sync,
    work: impl Fn(&mut Scratch, Range<usize>) -> Out + Sync,
) -> Vec<Out> {
    let next = AtomicUsize::new(0);
    let take_blocks = |_| {
        let mut own = None;
        let mut done = Vec::new();
        loop {
            let first = next.fetch_add(block, Ordering::Relaxed);
            if first >= items {
                return done;
            }
            done.push((first, work(own.get_or_insert_with(&scratch), first..items.min(first + block))));
        }
    };
    let threads = rayon::current_num_threads().min(items.div_ceil(block));
    let mut results: Vec<_> = (0..threads).into_par_iter().flat_map_iter(take_blocks).collect();
    results.sort_unstable_by_key(|(first, _)| *first);
    results.into_iter().map(|(_, out)| out).collect()
}

/// Hands each block of `block` rows to `work`, with the range of rows that it covers.
pub fn map_row_blocks<Out: Send>(
    mut matrix: ArrayViewMut2<'_, f32>,
    block: usize,
    work: impl Fn(Range<usize>, ArrayViewMut2<'_, f32>) -> Out + Sync,
) -> Vec<Out> {
    let blocks: Vec<_> = matrix.axis_chunks_iter_mut(Axis(0), block).collect();
    let blocks = blocks.into_par_iter().enumerate();
    blocks.map(|(index, rows)| work(index * block..index * block + rows.nrows(), rows)).collect()
}
