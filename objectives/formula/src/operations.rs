//! The arithmetic of a formula. Numbers stay on the host until they meet a tensor.

use ganzoo_core::prelude::*;

use crate::syntax::Operator;

#[derive(Clone)]
pub enum Operand {
    Number(f64),
    Value(Value),
}

type Unary = fn(&Tensor) -> Tensor;

/// The functions of one argument that act on each number alone.
const ELEMENTWISE: [(&str, Unary); 15] = [
    ("abs", Tensor::abs),
    ("cos", Tensor::cos),
    ("detach", Tensor::detach),
    ("exp", Tensor::exp),
    ("ln", Tensor::log),
    ("log", Tensor::log),
    ("log1p", Tensor::log1p),
    ("logsigmoid", |x| -(-x).softplus()),
    ("relu", Tensor::relu),
    ("sigmoid", Tensor::sigmoid),
    ("sign", Tensor::sign),
    ("sin", Tensor::sin),
    ("softplus", Tensor::softplus),
    ("sqrt", Tensor::sqrt),
    ("tanh", Tensor::tanh),
];

/// Each function's name, and how many arguments it takes.
pub fn functions() -> impl Iterator<Item = (&'static str, usize)> {
    ELEMENTWISE.into_iter().map(|(name, _)| (name, 1)).chain([("mean", 1), ("min", 2), ("max", 2), ("clamp", 3)])
}

/// Calls one of the [`functions`].
pub fn call(name: &str, arguments: &[Operand]) -> Operand {
    match (name, arguments) {
        ("mean", [Operand::Value(x)]) => Operand::Value(x.mean()),
        ("mean", [number]) => number.clone(),
        ("min", [a, b]) => pair(a, b, f64::min, |a, b| a.clamp_max(b), Tensor::minimum),
        ("max", [a, b]) => pair(a, b, f64::max, |a, b| a.clamp_min(b), Tensor::maximum),
        ("clamp", [x, low, high]) => call("min", &[call("max", &[x.clone(), low.clone()]), high.clone()]),
        _ => {
            let (_, function) = ELEMENTWISE.iter().find(|(own, _)| *own == name).expect("the call was checked");
            match &arguments[0] {
                Operand::Number(number) => Operand::Number(function(&Tensor::from(*number)).double_value(&[])),
                Operand::Value(value) => Operand::Value(value.map(function)),
            }
        }
    }
}

/// A function whose arguments can be swapped, in its form for no tensor, for one and for two.
fn pair(
    a: &Operand,
    b: &Operand,
    none: fn(f64, f64) -> f64,
    one: fn(&Tensor, f64) -> Tensor,
    two: fn(&Tensor, &Tensor) -> Tensor,
) -> Operand {
    match (a, b) {
        (Operand::Number(a), Operand::Number(b)) => Operand::Number(none(*a, *b)),
        (Operand::Value(a), Operand::Value(b)) => Operand::Value(a.map(|a| two(a, b.tensor()))),
        (Operand::Value(x), Operand::Number(bound)) | (Operand::Number(bound), Operand::Value(x)) => {
            Operand::Value(x.map(|x| one(x, *bound)))
        }
    }
}

pub fn negative(operand: Operand) -> Operand {
    match operand {
        Operand::Number(number) => Operand::Number(-number),
        Operand::Value(value) => Operand::Value(-value),
    }
}

pub fn apply(operator: Operator, left: Operand, right: Operand) -> Operand {
    macro_rules! arithmetic {
        ($a:ident, $b:ident, $power:expr) => {
            match operator {
                Operator::Add => $a + $b,
                Operator::Subtract => $a - $b,
                Operator::Multiply => $a * $b,
                Operator::Divide => $a / $b,
                Operator::Power => $power,
            }
        };
    }
    Operand::Value(match (left, right) {
        (Operand::Number(a), Operand::Number(b)) => return Operand::Number(arithmetic!(a, b, a.powf(b))),
        (Operand::Value(a), Operand::Number(b)) => {
            arithmetic!(a, b, if b == 2.0 { a.square() } else { a.map(|a| a.pow_tensor_scalar(b)) })
        }
        (Operand::Number(a), Operand::Value(b)) => arithmetic!(a, b, (b * a.ln()).exp()),
        (Operand::Value(a), Operand::Value(b)) => arithmetic!(a, b, a.map(|a| a.pow(b.tensor()))),
    })
}
