//! A formula as tensor operations, in place wherever nothing else needs the operand.

use std::ops::{Add, Div, Mul, Sub};
use std::rc::Rc;

use tch::Tensor;

use super::{Formula, Number};

pub fn update<const STATE: usize, const INPUTS: usize>(
    formula: impl Formula<STATE, INPUTS>,
    state: [&Tensor; STATE],
    inputs: [&Tensor; INPUTS],
) {
    let operand = |tensor: &Tensor| Operand(Rc::new(tensor.shallow_clone()));
    // The copies that stay here keep the inputs from being overwritten.
    let inputs = inputs.map(operand);
    let next = formula.next(state.map(operand), inputs.clone());
    let lies_in = |value: &Operand, place: &Tensor| value.0.data_ptr() == place.data_ptr();
    // A result in another's place must leave before that place is written.
    let moves = state.iter().zip(next).filter(|(place, value)| !lies_in(value, place)).map(|(place, value)| {
        let misplaced = state.iter().any(|other| lies_in(&value, other));
        (place, if misplaced { value.0.copy() } else { value.0.shallow_clone() })
    });
    moves.collect::<Vec<_>>().into_iter().for_each(|(place, value)| place.shallow_clone().copy_(&value));
}

#[derive(Clone)]
struct Operand(Rc<Tensor>);

impl Operand {
    /// Calls `in_place` if this is the last use of a tensor as large as `others`, and `afresh` if not.
    fn apply(
        mut self,
        others: &[&Operand],
        in_place: impl FnOnce(&mut Tensor) -> Tensor,
        afresh: impl FnOnce(&Tensor) -> Tensor,
    ) -> Self {
        let holds = |own: &&mut Tensor| others.iter().all(|it| it.0.numel() <= own.numel() && it.0.dim() <= own.dim());
        Self(Rc::new(match Rc::get_mut(&mut self.0).filter(holds) {
            Some(own) => in_place(own),
            None => afresh(&self.0),
        }))
    }
}

macro_rules! operators {
    ($($operator:ident $method:ident: $in_place:ident $afresh:ident $(, $scalar_in_place:ident $scalar_afresh:ident)?;)*) => {$(
        impl $operator for Operand {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                self.apply(&[&other], |own| own.$in_place(&other.0), |own| own.$afresh(&other.0))
            }
        }

        $(impl $operator<f64> for Operand {
            type Output = Self;

            fn $method(self, other: f64) -> Self {
                self.apply(&[], |own| own.$scalar_in_place(other), |own| own.$scalar_afresh(other))
            }
        })?
    )*};
}

operators! {
    Add add: g_add_ g_add, g_add_scalar_ g_add_scalar;
    Sub sub: g_sub_ g_sub;
    Mul mul: g_mul_ g_mul, g_mul_scalar_ g_mul_scalar;
    Div div: g_div_ g_div;
}

impl Number for Operand {
    fn sqrt(self) -> Self {
        self.apply(&[], Tensor::sqrt_, Tensor::sqrt)
    }

    fn rsqrt(self) -> Self {
        self.apply(&[], Tensor::rsqrt_, Tensor::rsqrt)
    }

    fn toward(self, target: Self, share: f64) -> Self {
        self.apply(&[&target], |own| own.lerp_(&target.0, share), |own| own.lerp(&target.0, share))
    }

    fn add_product(self, a: Self, b: Self) -> Self {
        self.apply(&[&a, &b], |own| own.addcmul_(&a.0, &b.0), |own| own.addcmul(&a.0, &b.0))
    }
}
