//! Plain loops that replay small elementwise operations and sums, on which libtorch spends a microsecond before any arithmetic.
//!
//! Each loop gives libtorch's result bit for bit.

mod rows;
mod sums;

use std::ops::{Add, Div, Mul, Neg, Sub};

use tch::kind::Element;
use tch::{Kind, Tensor};

use self::rows::Rows;
use crate::kernel::vectorised;

type Loop = Box<dyn Fn()>;

/// `f32` or `f64`.
trait Real:
    Element
    + Copy
    + Default
    + PartialOrd
    + From<f32>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
    + 'static
{
}

impl Real for f32 {}
impl Real for f64 {}

/// What replays libtorch's operation `name`, if it is one of these. Its numbers are among the `operands`, as tensors.
pub fn loops(name: &str, result: &Tensor, operands: &[Tensor]) -> Option<Vec<Loop>> {
    let name = name.strip_prefix("aten::")?;
    match (name, operands) {
        ("clone" | "_to_copy", [source, ..]) | ("copy_" | "fill_.Scalar", [_, source, ..]) => {
            Some(vec![copy(result, source)?])
        }
        ("sum" | "sum.dim_IntList" | "mean.dim", [source, ..]) if source.numel() == result.numel() => {
            Some(vec![copy(result, &source.f_view_as(result).ok()?)?])
        }
        ("sum" | "sum.dim_IntList" | "mean.dim", [source, rest @ ..]) => {
            let axes = rest.first().and_then(|axes| Vec::try_from(axes).ok()).unwrap_or_default();
            Some(vec![sums::sum(result, source, &axes, name == "mean.dim")?])
        }
        ("cat", [parts @ .., axis]) if parts.iter().all(|part| part.dim() == result.dim()) => {
            let axis = axis.int64_value(&[]).rem_euclid(result.dim() as i64);
            let lengths: Vec<i64> = parts.iter().map(|part| part.size()[axis as usize]).collect();
            result.split_with_sizes(lengths, axis).iter().zip(parts).map(|(place, part)| copy(place, part)).collect()
        }
        _ if result.kind() == Kind::Double => {
            // As in libtorch, f32 operands are widened first.
            let widened =
                |it: &Tensor| if it.kind() == Kind::Float { it.to_kind(Kind::Double) } else { it.shallow_clone() };
            let wide: Vec<Tensor> = operands.iter().map(widened).collect();
            let narrow = wide.iter().zip(operands).filter(|(_, operand)| operand.kind() == Kind::Float);
            narrow
                .map(|(place, operand)| copy(place, operand))
                .chain([arithmetic::<f64>(name, result, &wide)])
                .collect()
        }
        _ => Some(vec![arithmetic::<f32>(name, result, operands)?]),
    }
}

fn arithmetic<T: Real>(name: &str, result: &Tensor, operands: &[Tensor]) -> Option<Loop> {
    let (name, overload) = name.split_once('.').unwrap_or((name, ""));
    if !["", "Tensor", "Scalar", "Tensor_Scalar"].contains(&overload) {
        return None;
    }
    let is = |operand: &Tensor, number: f64| operand.double_value(&[]) == number;
    let has_power = |power, number| overload == "Tensor_Scalar" && is(power, number);
    let leak = |x: T, value: T, slope: T| if x > T::default() { value } else { value * slope };
    match (name.trim_end_matches('_'), operands) {
        ("add", [a, b, alpha]) if is(alpha, 1.0) => each(result, [a, b], |[a, b]: [T; 2]| a + b),
        ("sub", [a, b, alpha]) | ("rsub", [b, a, alpha]) if is(alpha, 1.0) => {
            each(result, [a, b], |[a, b]: [T; 2]| a - b)
        }
        ("mul", [a, b]) => each(result, [a, b], |[a, b]: [T; 2]| a * b),
        ("div", [a, b]) => each(result, [a, b], |[a, b]: [T; 2]| a / b),
        ("neg", [x]) => each(result, [x], |[x]: [T; 1]| -x),
        ("pow", [x, power]) if has_power(power, 2.0) => each(result, [x], |[x]: [T; 1]| x * x),
        ("pow", [x, power]) if has_power(power, 1.0) => copy(result, x),
        ("leaky_relu", [x, slope]) => each(result, [x, slope], move |[x, slope]| leak(x, x, slope)),
        ("leaky_relu_backward", [gradient, x, slope, _]) => {
            each(result, [gradient, x, slope], move |[gradient, x, slope]| leak(x, gradient, slope))
        }
        ("zero" | "zeros" | "zeros_like" | "new_zeros", _) => each(result, [], |[]: [T; 0]| T::from(0.0)),
        ("ones_like", _) => each(result, [], |[]: [T; 0]| T::from(1.0)),
        _ => None,
    }
}

fn copy(result: &Tensor, source: &Tensor) -> Option<Loop> {
    match (source.kind(), result.kind()) {
        (Kind::Float, Kind::Float) => each(result, [source], |[x]: [f32; 1]| x),
        (Kind::Float, _) => each(result, [source], |[x]: [f32; 1]| f64::from(x)),
        (_, Kind::Float) => each(result, [source], |[x]: [f64; 1]| x as f32),
        _ => each(result, [source], |[x]: [f64; 1]| x),
    }
}

/// `result ← rule(inputs)`.
fn each<I: Real, O: Real, const N: usize>(
    result: &Tensor,
    inputs: [&Tensor; N],
    rule: impl Fn([I; N]) -> O + 'static,
) -> Option<Loop> {
    let rows = Rows::of(result, inputs)?;
    Some(Box::new(move || {
        vectorised(
            #[inline(always)]
            || rows.run(&rule),
        )
    }))
}
