//! The integer product by `rten-gemm`: for Arm, for browsers without relaxed SIMD, and wherever
//! else our own kernels do not apply.

use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix};
use rten_tensor::Matrix;

use super::Kernel;

type Executor = GemmExecutor<u8, i8, i32>;

pub(super) struct Library(PackedBMatrix<i8>);

impl Library {
    /// `steps` is `[outputs, depth]`.
    pub fn new(steps: &[i8], depth: usize) -> Self {
        Self(Executor::new().prepack_b(Matrix::from_data([steps.len() / depth, depth], steps).transposed()))
    }
}

impl Kernel for Library {
    fn multiply(&self, steps: &[u8], sums: &mut [i32]) {
        let rows = Matrix::from_data([steps.len() / self.0.rows(), self.0.rows()], steps);
        Executor::new()
            .gemm(sums, GemmInputA::Unpacked(rows), GemmInputB::Packed(&self.0), GemmOptions::default())
            .expect("the shapes agree");
    }
}
