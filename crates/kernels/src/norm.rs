//! Layer normalisation.

use fearless_simd::{dispatch, f32x16, prelude::*};

use crate::lanes::{level, load, starts, store};

/// A row's mean, and the inverse of its standard deviation.
#[inline(always)]
fn moments<S: Simd>(simd: S, row: &[f32], epsilon: f32) -> (f32, f32) {
    let mut sum = f32x16::splat(simd, 0.0);
    for at in starts(row.len()) {
        sum += load(simd, row, at, 0.0);
    }
    let mean = sum.reduce_sum() / row.len() as f32;
    let mut squares = f32x16::splat(simd, 0.0);
    for at in starts(row.len()) {
        let centred = load(simd, row, at, mean) - mean;
        squares += centred * centred;
    }
    let variance = squares.reduce_sum() / row.len() as f32;
    (mean, 1.0 / (variance + epsilon).sqrt())
}

/// Gives each row a mean of 0 and a standard deviation of 1, and then scales and shifts each column.
pub fn forward(rows: &mut [f32], gamma: &[f32], beta: &[f32], epsilon: f32) {
    dispatch!(level(), simd => {
        for row in rows.chunks_exact_mut(gamma.len()) {
            let (mean, inverse) = moments(simd, row, epsilon);
            for at in starts(row.len()) {
                let standard = (load(simd, row, at, 0.0) - mean) * inverse;
                store(standard * load(simd, gamma, at, 0.0) + load(simd, beta, at, 0.0), row, at);
            }
        }
    });
}

/// Turns the gradient of the outputs into that of the `rows`, and returns those of gamma and beta.
pub fn backward(rows: &[f32], gamma: &[f32], epsilon: f32, gradient: &mut [f32]) -> [Vec<f32>; 2] {
    let width = gamma.len();
    let mut gamma_gradient = vec![0.0; width];
    let mut beta_gradient = vec![0.0; width];
    dispatch!(level(), simd => {
        for (row, gradient) in rows.chunks_exact(width).zip(gradient.chunks_exact_mut(width)) {
            let (mean, inverse) = moments(simd, row, epsilon);
            let mut sum = f32x16::splat(simd, 0.0);
            let mut dot = f32x16::splat(simd, 0.0);
            for at in starts(width) {
                let standard = (load(simd, row, at, mean) - mean) * inverse;
                let incoming = load(simd, gradient, at, 0.0);
                store(load(simd, &gamma_gradient, at, 0.0) + incoming * standard, &mut gamma_gradient, at);
                store(load(simd, &beta_gradient, at, 0.0) + incoming, &mut beta_gradient, at);
                let scaled = incoming * load(simd, gamma, at, 0.0);
                store(scaled, gradient, at);
                sum += scaled;
                dot += scaled * standard;
            }
            // Shifting or scaling a row does not change the output, so the gradient loses its
            // components in those two directions.
            let along_ones = sum.reduce_sum() / width as f32;
            let along_row = dot.reduce_sum() / width as f32;
            for at in starts(width) {
                let standard = (load(simd, row, at, mean) - mean) * inverse;
                let scaled = load(simd, gradient, at, 0.0);
                store((scaled - along_ones - standard * along_row) * inverse, gradient, at);
            }
        }
    });
    [gamma_gradient, beta_gradient]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_near, on_every_level, random};

    #[test]
    fn it_matches_the_definition_on_tiny_huge_and_constant_rows() {
        for (width, scale) in [(1, 1.0), (7, 1e-20), (16, 0.0), (50, 1e15), (384, 1.0)] {
            let row = random(width, scale);
            let gamma = random(width, 2.0);
            let beta = random(width, 0.5);
            let average =
                |term: &dyn Fn(f64) -> f64| row.iter().map(|&x| term(x.into())).sum::<f64>() / width as f64;
            let mean = average(&|x| x);
            let deviation = (average(&|x| (x - mean).powi(2)) + 1e-12).sqrt();
            let plain = |at: usize| {
                (f64::from(row[at]) - mean) / deviation * f64::from(gamma[at]) + f64::from(beta[at])
            };
            let found = on_every_level(|| {
                let mut rows = row.repeat(2);
                forward(&mut rows, &gamma, &beta, 1e-12);
                rows
            });
            assert_near(&found, &Vec::from_iter((0..width).map(plain)).repeat(2), 1e-5);
        }
    }
}
