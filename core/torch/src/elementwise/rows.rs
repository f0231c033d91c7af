//! A loop over broadcast tensors, planned once.

use std::array::from_fn;

use tch::{Device, Tensor};

use super::Real;

/// From here libtorch shares the work among threads.
pub const MOST_ELEMENTS: usize = 1 << 15;
/// Each row has its own pointers, which outweigh a few elements.
const MOST_SHORT_ROWS: usize = 1024;
const LANES: usize = 8;

/// Tensors of one shape, cut into rows whose elements are adjacent or, in an input, all the same one.
pub(super) struct Rows<I, O, const N: usize> {
    starts: Vec<(*mut O, [*const I; N])>,
    length: usize,
    repeats: [bool; N],
    _memory: Vec<Tensor>,
}

impl<I: Real, O: Real, const N: usize> Rows<I, O, N> {
    /// Broadcasts the inputs, if they are of these types and a loop over them would pay.
    pub fn of(result: &Tensor, inputs: [&Tensor; N]) -> Option<Self> {
        let is = |tensor: &Tensor, kind| tensor.kind() == kind && tensor.device() == Device::Cpu;
        let is_small = (1..MOST_ELEMENTS).contains(&result.numel());
        if !is_small || !is(result, O::KIND) || !inputs.iter().all(|input| is(input, I::KIND)) {
            return None;
        }
        let mut tensors: Vec<Tensor> =
            inputs.iter().map(|input| input.f_expand_as(result).ok()).collect::<Option<_>>()?;
        tensors.push(result.shallow_clone());
        let strides: Vec<Vec<i64>> = tensors.iter().map(Tensor::stride).collect();
        // Each axis's length, and its stride in each tensor, from the result's innermost axis outwards.
        let mut axes: Vec<(i64, Vec<i64>)> = (result.size().into_iter().enumerate())
            .filter(|&(_, length)| length > 1)
            .map(|(axis, length)| (length, strides.iter().map(|strides| strides[axis]).collect()))
            .collect();
        axes.sort_by_key(|(_, strides)| strides[N]);

        let is_row = |strides: &Vec<i64>| strides[N] == 1 && strides.iter().all(|&stride| stride <= 1);
        let steps = axes.first().map(|(_, strides)| strides.clone()).filter(is_row).unwrap_or_else(|| vec![1; N + 1]);
        let (mut length, mut starts) =
            (1, vec![(result.data_ptr().cast::<O>(), from_fn(|it| tensors[it].data_ptr().cast_const().cast::<I>()))]);
        for (count, strides) in axes {
            if starts.len() == 1 && strides.iter().zip(&steps).all(|(stride, step)| *stride == step * length) {
                length *= count;
                continue;
            }
            let shifted = |index: i64, (output, inputs): (*mut O, [*const I; N])| {
                let offset = |tensor: usize| (index * strides[tensor]) as usize;
                (output.wrapping_add(offset(N)), from_fn(|it| inputs[it].wrapping_add(offset(it))))
            };
            starts = (0..count).flat_map(|index| starts.iter().map(move |start| shifted(index, *start))).collect();
        }
        let pays = starts.len() <= MOST_SHORT_ROWS || length >= LANES as i64;
        pays.then(|| Self { starts, length: length as usize, repeats: from_fn(|it| steps[it] == 0), _memory: tensors })
    }

    #[inline(always)]
    pub fn run(&self, rule: &impl Fn([I; N]) -> O) {
        let (whole, length, repeats) = (self.length - self.length % LANES, self.length, self.repeats);
        for &(output, inputs) in &self.starts {
            // SAFETY: each row lies within its tensor, which is kept alive. libtorch has run the operation, so the result
            // overlaps an input wholly or not at all, and each element is read before it is written.
            unsafe {
                for at in (0..whole).step_by(LANES) {
                    let mut lanes = [[I::default(); LANES]; N];
                    for it in 0..N {
                        lanes[it] = if repeats[it] {
                            [*inputs[it]; LANES]
                        } else {
                            inputs[it].add(at).cast::<[I; LANES]>().read()
                        };
                    }
                    let mut results = [O::default(); LANES];
                    for (lane, result) in results.iter_mut().enumerate() {
                        *result = rule(from_fn(|it| lanes[it][lane]));
                    }
                    output.add(at).cast::<[O; LANES]>().write(results);
                }
                for at in whole..length {
                    *output.add(at) = rule(from_fn(|it| *inputs[it].add(if repeats[it] { 0 } else { at })));
                }
            }
        }
    }
}
