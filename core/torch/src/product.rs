//! Matrix products. On a CPU, libtorch's spend a fifth of their time on clearing and repacking, at a GAN's sizes.

use std::ops::Range;

use gemm::{Parallelism, gemm};
use tch::{Device, Kind, Tensor};

use crate::kernel::in_parallel;

/// The fewest multiplications that are worth a thread.
const LEAST_SHARE: usize = 1 << 17;

/// What a product is added to.
#[derive(Clone, Copy)]
pub enum Start<T> {
    Zeros,
    /// What the output holds.
    Output,
    /// A tensor of the output's shape, with adjacent columns.
    Rows(T),
}

/// A stack of matrices in a tensor's memory.
#[derive(Clone, Copy)]
struct Stack {
    first: *mut f32,
    /// Matrices, rows and columns.
    size: [usize; 3],
    strides: [usize; 3],
}

impl Stack {
    fn of(tensor: &Tensor) -> Self {
        assert!(tensor.kind() == Kind::Float && tensor.device() == Device::Cpu);
        let stacked = |numbers: Vec<i64>| match numbers[..] {
            [rows, columns] => [1, rows, columns].map(|it| it as usize),
            [count, rows, columns] => [count, rows, columns].map(|it| it as usize),
            _ => panic!("expected a matrix or a stack of them"),
        };
        Self { first: tensor.data_ptr().cast(), size: stacked(tensor.size()), strides: stacked(tensor.stride()) }
    }

    fn at(self, matrix: usize, row: usize, column: usize) -> *mut f32 {
        self.first.wrapping_add(matrix * self.strides[0] + row * self.strides[1] + column * self.strides[2])
    }
}

/// `output ← start + left × right`, where each is a matrix or a stack of them, and the output's columns are adjacent.
pub struct Product {
    output: Stack,
    left: Stack,
    right: Stack,
    start: Start<Stack>,
    _memory: Vec<Tensor>,
}

// SAFETY: threads only read the operands, and each writes to its own block of the output.
unsafe impl Sync for Product {}

impl Product {
    pub fn new(output: &Tensor, left: &Tensor, right: &Tensor, start: Start<&Tensor>) -> Self {
        let mut memory = Vec::from([output, left, right].map(Tensor::data));
        let [output, left, right] = [output, left, right].map(Stack::of);
        let ([count, rows, columns], depth) = (output.size, left.size[2]);
        assert!(left.size == [count, rows, depth] && right.size == [count, depth, columns]);
        let like_output = |stack: Stack| stack.size == output.size && (stack.strides[2] == 1 || columns == 1);
        let start = match start {
            Start::Zeros => Start::Zeros,
            Start::Output => Start::Output,
            Start::Rows(rows) => {
                memory.push(rows.data());
                assert!(like_output(Stack::of(rows)));
                Start::Rows(Stack::of(rows))
            }
        };
        assert!(like_output(output));
        Self { output, left, right, start, _memory: memory }
    }

    pub fn run(&self) {
        let [count, rows, columns] = self.output.size;
        let work = count * rows * columns * self.left.size[2];
        let threads = (work / LEAST_SHARE).clamp(1, tch::get_num_threads() as usize);
        // Each thread takes an equal stretch of the matrices' longer sides, laid end to end.
        let side = rows.max(columns);
        in_parallel(threads, |turns| {
            let (from, to) = (count * side * turns.start / threads, count * side * turns.end / threads);
            for matrix in (from / side.max(1)..count).take_while(|matrix| matrix * side < to) {
                let part = from.saturating_sub(matrix * side)..side.min(to - matrix * side);
                if rows >= columns { self.block(matrix, part, 0..columns) } else { self.block(matrix, 0..rows, part) }
            }
        });
    }

    fn block(&self, matrix: usize, rows: Range<usize>, columns: Range<usize>) {
        let Self { output, left, right, start, .. } = *self;
        let [[output_row, output_column], [left_row, left_column], [right_row, right_column]] =
            [output, left, right].map(|stack| [stack.strides[1] as isize, stack.strides[2] as isize]);
        // SAFETY: the block lies within the shapes that `new` checked, and no other thread has any of it.
        unsafe {
            if let Start::Rows(start) = start {
                for row in rows.clone() {
                    output
                        .at(matrix, row, columns.start)
                        .copy_from(start.at(matrix, row, columns.start), columns.len());
                }
            }
            gemm(
                rows.len(),
                columns.len(),
                left.size[2],
                output.at(matrix, rows.start, columns.start),
                output_column,
                output_row,
                !matches!(start, Start::Zeros),
                left.at(matrix, rows.start, 0),
                left_column,
                left_row,
                right.at(matrix, 0, columns.start),
                right_column,
                right_row,
                1.0,
                1.0,
                false,
                false,
                false,
                Parallelism::None,
            );
        }
    }
}
