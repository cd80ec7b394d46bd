//! The integer product of the `rten-gemm` library. It is used on Arm, in browsers without relaxed SIMD,
//! and wherever else our other kernels do not apply.

use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix};
use rten_tensor::Matrix;

use super::kernel::Kernel;

type Executor = GemmExecutor<u8, i8, i32>;

pub(super) struct Library(PackedBMatrix<i8>);

impl Library {
    /// `weights` is `[outputs, depth]`.
    pub fn new(weights: &[i8], depth: usize) -> Self {
        let matrix = Matrix::from_data([weights.len() / depth, depth], weights);
        Self(Executor::new().prepack_b(matrix.transposed()))
    }
}

impl Kernel for Library {
    fn multiply(&self, quantised: &[u8], sums: &mut [i32]) {
        let depth = self.0.rows();
        let rows = Matrix::from_data([quantised.len() / depth, depth], quantised);
        Executor::new()
            .gemm(sums, GemmInputA::Unpacked(rows), GemmInputB::Packed(&self.0), GemmOptions::default())
            .expect("the shapes agree");
    }
}
