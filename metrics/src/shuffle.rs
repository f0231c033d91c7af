//! The shuffles that torch-fidelity makes, so that scores with random subsets equal its own.

use rand_mt::Mt;

/// The stream of NumPy's `RandomState(2020)`.
pub struct Shuffler(Mt);

impl Shuffler {
    pub fn new() -> Self {
        Self(Mt::new(2020))
    }

    /// The integers below `count`, in the stream's next order.
    pub fn permutation(&mut self, count: i64) -> Vec<i64> {
        let mut order: Vec<i64> = (0..count).collect();
        for last in (1..count as u32).rev() {
            let mask = u32::MAX >> last.leading_zeros();
            let other = loop {
                let draw = self.0.next_u32() & mask;
                if draw <= last {
                    break draw;
                }
            };
            order.swap(last as usize, other as usize);
        }
        order
    }
}
