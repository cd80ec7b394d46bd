//! Corpora disagree on what a term is. One marks verbs, another articles, a third whatever is mentioned.
//! A tagger that learns from them all without knowing which is which learns a blur of their conventions.
//!
//! So each convention but that of the main corpus has a learned vector, which is added to the words that
//! the tagger reads. A model file holds none of these vectors, and so marks terms as the main corpus does.

use burn::{
    module::{Initializer, Module, Param},
    tensor::{Device, Tensor},
};

use crate::packed::{Packed, rows};

/// The vectors of the other conventions.
#[derive(Module, Debug)]
pub struct Conventions {
    /// `[conventions, width]`
    vectors: Param<Tensor<2>>,
}

impl Conventions {
    /// Each convention starts out as the main one.
    pub fn new(count: usize, width: usize, device: &Device) -> Self {
        Self { vectors: Initializer::Zeros.init([count, width], device) }
    }

    /// Adds the vector of each sentence's convention to its words. `None` stands for the main convention.
    pub fn add_to(&self, word_states: &Packed, conventions: &[Option<usize>]) -> Packed {
        let vectors = self.vectors.val();
        let [count, width] = vectors.dims();
        let of_main = Tensor::zeros([1, width], &vectors.device());
        let row_of = |sentence: usize| conventions[sentence].unwrap_or(count);
        let by_word = word_states.packing.sequence_of_each_row().map(row_of);
        word_states.map(|states| states + rows(Tensor::cat(vec![vectors, of_main], 0), by_word))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::packed::{Packing, matrix, values};

    #[test]
    fn each_sentence_gets_the_vector_of_its_convention_and_the_main_one_gets_none() {
        let device = Device::flex();
        let conventions = Conventions { vectors: Param::from_tensor(matrix(vec![10.0, 20.0], 1, &device)) };
        let vectors = matrix(vec![1.0, 2.0, 3.0, 4.0], 1, &device);
        let word_states = Packed { vectors, packing: Packing::new([2, 1, 1]) };
        let marked = conventions.add_to(&word_states, &[Some(1), None, Some(0)]);
        assert_eq!(values(marked.vectors), [21.0, 22.0, 3.0, 14.0]);
    }
}
