//! Work over all pairs of samples, in pieces small enough for the cache.

use crate::prelude::*;

/// The heap keeps a few dozen freed tiles as holes, so a tile is also small for the sake of peak memory.
const ROWS: i64 = 512;

/// A run of rows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Span {
    start: i64,
    length: i64,
}

impl Span {
    /// These rows of `tensor`, as a view.
    pub fn of(self, tensor: &Tensor) -> Tensor {
        // Every long loop over samples comes through here.
        ganzoo_core::interrupt::poll();
        tensor.narrow(0, self.start, self.length)
    }

    /// These rows of `tensor`, as f64.
    pub fn precise(self, tensor: &Tensor) -> Tensor {
        self.of(tensor).to_kind(Kind::Double)
    }
}

/// The spans that cover the rows of `tensor`.
pub fn spans(tensor: &Tensor) -> impl Iterator<Item = Span> + use<> {
    let count = tensor.size()[0];
    (0..count).step_by(ROWS as usize).map(move |start| Span { start, length: ROWS.min(count - start) })
}

/// The tiles of a matrix with a row for each of `a` and a column for each of `b`. If `b` is `None` the columns are
/// those of `a` again, and the tiles below the diagonal, which mirror those above, are left out.
pub fn tiles(a: &Tensor, b: Option<&Tensor>) -> Vec<(Span, Span)> {
    let all = spans(a).flat_map(|rows| spans(b.unwrap_or(a)).map(move |columns| (rows, columns)));
    all.filter(|(rows, columns)| b.is_some() || columns.start >= rows.start).collect()
}

/// Each of [`tiles`], with its squared distances as f64. Measuring from a `centre` among the samples keeps their digits.
pub fn squared_distances<'a>(
    a: &'a Tensor,
    b: Option<&'a Tensor>,
    centre: &'a Tensor,
) -> impl Iterator<Item = (Span, Span, Tensor)> + 'a {
    let norms = |all: &Tensor| {
        let each = spans(all).map(|span| (span.of(all) - centre).square_().sum_dim_intlist(1, false, None));
        Tensor::cat(&each.collect::<Vec<_>>(), 0)
    };
    let (row_norms, column_norms) = (norms(a).unsqueeze(1), norms(b.unwrap_or(a)));
    tiles(a, b).into_iter().map(move |(rows, columns)| {
        let left = (rows.of(a) - centre).g_mul_scalar_(-2.0);
        let right = columns.of(b.unwrap_or(a)) - centre;
        (rows, columns, (rows.of(&row_norms) + columns.of(&column_norms)).addmm_(&left, &right.tr()))
    })
}
