//! Small sums and means, added in libtorch's order so that they round alike.

use std::array::from_fn;

use tch::{Device, Kind, Tensor};

use super::Loop;
use super::rows::MOST_ELEMENTS;
use crate::kernel::{Shared, vectorised};

/// The numbers in one of libtorch's vectors, and how many of those it adds side by side.
const LANES: usize = 8;
const STRANDS: usize = 4;
/// How many numbers join a partial sum before that joins the next.
const BLOCK: usize = 16;

/// A sum of `[_, count, columns]` over its middle axis, divided by `divisor`.
#[derive(Clone, Copy)]
struct Sum {
    count: usize,
    columns: usize,
    divisor: f32,
}

/// What replays the sum or the mean of `source` over `axes`, which are all of them if there are none.
pub fn sum(result: &Tensor, source: &Tensor, axes: &[i64], is_mean: bool) -> Option<Loop> {
    let is_plain = |it: &Tensor| it.kind() == Kind::Float && it.device() == Device::Cpu && it.is_contiguous();
    if !is_plain(result) || !is_plain(source) || !(1..MOST_ELEMENTS).contains(&source.numel()) {
        return None;
    }
    let (size, count) = (source.size(), source.numel() / result.numel());
    let last = axes.iter().map(|axis| axis.rem_euclid(size.len() as i64) as usize).filter(|&it| size[it] > 1).max();
    let columns = last.map_or(1, |last| size[last + 1..].iter().product::<i64>() as usize);
    let sum = Sum { count, columns, divisor: if is_mean { count as f32 } else { 1.0 } };

    // Axes that lie apart, or another processor, give another order. Numbers of all sizes show it.
    let probe = Tensor::arange(source.numel() as i64, (Kind::Float, Device::Cpu)).tan();
    let agrees = (1..=3).all(|scale| {
        let (probe, found) = ((&probe / f64::from(scale)).view_as(source), result.zeros_like());
        sum.run(&found, &probe);
        found.equal(&(probe.sum_dim_intlist(axes, false, None) / f64::from(sum.divisor)).view_as(result))
    });
    let (result, source) = (result.shallow_clone(), source.shallow_clone());
    agrees.then(|| Box::new(move || sum.run(&result, &source)) as Loop)
}

impl Sum {
    fn run(self, result: &Tensor, source: &Tensor) {
        // SAFETY: a sum's result has memory of its own, and no other thread has either tensor.
        let (result, source) =
            unsafe { (Shared::of(result).part(0, result.numel()), Shared::of(source).read(0, source.numel())) };
        vectorised(
            #[inline(always)]
            || {
                for (sums, rows) in result.chunks_mut(self.columns).zip(source.chunks(self.count * self.columns)) {
                    if let [sum] = sums {
                        *sum = along(rows)
                    } else {
                        self.down(sums, rows)
                    }
                    sums.iter_mut().for_each(|sum| *sum /= self.divisor);
                }
            },
        );
    }

    /// The sum of each column.
    #[inline(always)]
    fn down(self, sums: &mut [f32], rows: &[f32]) {
        let mut done = 0;
        while done < self.columns {
            let (numbers, left) = (&rows[done..], self.columns - done);
            let part: &[f32] = match left {
                32.. => &cascade::<32>(numbers, self.count, self.columns),
                LANES.. => &stranded::<LANES>(numbers, self.count, self.columns),
                STRANDS.. if self.columns < LANES => &cascade::<STRANDS>(numbers, self.count, self.columns),
                _ => &stranded::<1>(numbers, self.count, self.columns),
            };
            sums[done..][..part.len()].copy_from_slice(part);
            done += part.len();
        }
    }
}

/// The sum of adjacent numbers.
#[inline(always)]
fn along(numbers: &[f32]) -> f32 {
    match numbers.as_chunks::<LANES>() {
        ([], few) => stranded::<1>(few, few.len(), 1)[0],
        (whole, rest) => rest.iter().chain(&stranded::<LANES>(numbers, whole.len(), LANES)).fold(0.0, |a, b| a + b),
    }
}

/// The sum of `count` vectors that start `stride` apart, of which every fourth is in one strand.
#[inline(always)]
fn stranded<const N: usize>(numbers: &[f32], count: usize, stride: usize) -> [f32; N] {
    let each = count / STRANDS;
    let mut sum = cascade(numbers, each, STRANDS * stride);
    for index in each * STRANDS..count {
        sum = add(sum, &numbers[index * stride..]);
    }
    for strand in (1..STRANDS).filter(|_| each > 0) {
        sum = add(sum, &cascade::<N>(&numbers[strand * stride..], each, STRANDS * stride));
    }
    sum
}

/// The sum of `count` vectors that start `stride` apart, by blocks and by blocks of blocks.
#[inline(always)]
fn cascade<const N: usize>(numbers: &[f32], count: usize, stride: usize) -> [f32; N] {
    let (mut block, mut levels) = ([0.0; N], [[0.0; N]; 3]);
    for index in 0..count {
        block = add(block, &numbers[index * stride..]);
        if (index + 1) % BLOCK == 0 {
            levels[0] = add(levels[0], &std::mem::replace(&mut block, [0.0; N]));
            for level in (1..3).take_while(|&level| (index + 1) % BLOCK.pow(level as u32 + 1) == 0) {
                levels[level] = add(levels[level], &std::mem::replace(&mut levels[level - 1], [0.0; N]));
            }
        }
    }
    add(add(add(block, &levels[0]), &levels[1]), &levels[2])
}

#[inline(always)]
fn add<const N: usize>(sum: [f32; N], numbers: &[f32]) -> [f32; N] {
    let numbers = &numbers[..N];
    from_fn(|lane| sum[lane] + numbers[lane])
}
