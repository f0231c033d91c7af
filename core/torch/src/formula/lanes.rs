//! A formula as one loop, on a vector register of elements at a time.

use std::array::from_fn;
use std::ops::{Add, Div, Mul, Range, Sub};

use tch::{Device, Kind, Tensor};

use super::{Formula, Number};
use crate::kernel::{Shared, in_parallel, vectorised};
use crate::tape::replayable;

const LANES: usize = 16;
/// The most elements in one thread's turn.
const BLOCK: usize = 1 << 14;

/// Whether the tensors are f32 on the CPU, with the shapes that [`Formula::update`] asks for, and the state is apart.
pub fn can_update(state: &[&Tensor], inputs: &[&Tensor]) -> bool {
    let Ok((chains, width)) = state[0].size2() else { return false };
    let all = || state.iter().chain(inputs);
    all().all(|it| it.device() == Device::Cpu && it.kind() == Kind::Float && it.is_contiguous())
        && state.iter().all(|it| it.size() == [chains, width])
        && state.iter().all(|it| all().filter(|other| overlap(it, other)).count() == 1)
        && inputs.iter().all(|it| [&[chains, width][..], &[chains, 1], &[]].contains(&&it.size()[..]))
}

fn overlap(a: &Tensor, b: &Tensor) -> bool {
    let [a, b] = [a, b].map(|it| it.data_ptr().addr()..it.data_ptr().addr() + 4 * it.numel());
    a.start < b.end && b.start < a.end
}

pub fn update<const STATE: usize, const INPUTS: usize>(
    formula: impl Formula<STATE, INPUTS>,
    state: [&Tensor; STATE],
    inputs: [&Tensor; INPUTS],
) {
    let (state, inputs) = (state.map(Tensor::data), inputs.map(Tensor::data));
    let (count, width) = (state[0].numel(), state[0].size()[1] as usize);
    let (lengths, blocks) = (inputs.each_ref().map(Tensor::numel), width.div_ceil(BLOCK));
    replayable(move || {
        let (state, inputs) = (state.each_ref().map(Shared::of), inputs.each_ref().map(Shared::of));
        in_parallel(count / width * blocks, |turns| {
            for (chain, block) in turns.map(|turn| (turn / blocks, turn % blocks)) {
                let (start, end) = (width * block / blocks, width * (block + 1) / blocks);
                let (start, length) = (chain * width + start, end - start);
                // SAFETY: a block goes to one thread, no state overlaps another tensor, and inputs are only read.
                let (mut state, inputs) = unsafe {
                    let input = |at: usize| match lengths[at] {
                        all if all == count => Input::Each(inputs[at].read(start, length)),
                        few => Input::Same(inputs[at].read(chain % few, 1)[0]),
                    };
                    (state.map(|it| it.part(start, length)), from_fn(input))
                };
                vectorised(
                    #[inline(always)]
                    || {
                        for at in 0..length / LANES {
                            update_lanes(formula, &mut state, &inputs, at * LANES..at * LANES + LANES);
                        }
                        update_lanes(formula, &mut state, &inputs, length - length % LANES..length);
                    },
                );
            }
        });
    });
}

enum Input<'a> {
    Each(&'a [f32]),
    Same(f32),
}

#[inline(always)]
fn update_lanes<const STATE: usize, const INPUTS: usize>(
    formula: impl Formula<STATE, INPUTS>,
    state: &mut [&mut [f32]; STATE],
    inputs: &[Input; INPUTS],
    range: Range<usize>,
) {
    let (mut before, mut given) = ([Lanes([1.0; LANES]); STATE], [Lanes([1.0; LANES]); INPUTS]);
    let (Range { start, .. }, length) = (&range, range.end - range.start);
    for (lanes, state) in before.iter_mut().zip(&*state) {
        lanes.0[..length].copy_from_slice(&state[*start..][..length]);
    }
    for (lanes, input) in given.iter_mut().zip(inputs) {
        match input {
            Input::Each(values) => lanes.0[..length].copy_from_slice(&values[*start..][..length]),
            Input::Same(value) => lanes.0 = [*value; LANES],
        }
    }
    for (state, lanes) in state.iter_mut().zip(&formula.next(before, given)) {
        state[*start..][..length].copy_from_slice(&lanes.0[..length]);
    }
}

#[derive(Clone, Copy)]
struct Lanes([f32; LANES]);

impl Lanes {
    #[inline(always)]
    fn zip(mut self, other: Self, operation: impl Fn(f32, f32) -> f32) -> Self {
        for lane in 0..LANES {
            self.0[lane] = operation(self.0[lane], other.0[lane]);
        }
        self
    }
}

macro_rules! operators {
    ($($operator:ident $method:ident),*) => {$(
        impl $operator for Lanes {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                self.zip(other, f32::$method)
            }
        }

        impl $operator<f64> for Lanes {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: f64) -> Self {
                self.$method(Self([other as f32; LANES]))
            }
        }
    )*};
}

operators!(Add add, Sub sub, Mul mul, Div div);

impl Number for Lanes {
    #[inline(always)]
    fn sqrt(self) -> Self {
        self.zip(self, |x, _| x.sqrt())
    }

    #[inline(always)]
    fn rsqrt(self) -> Self {
        Self([1.0; LANES]) / self.sqrt()
    }

    #[inline(always)]
    fn toward(self, target: Self, share: f64) -> Self {
        self * (1.0 - share) + target * share
    }

    #[inline(always)]
    fn add_product(self, a: Self, b: Self) -> Self {
        self + a * b
    }
}
