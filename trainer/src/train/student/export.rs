//! From a student's weights to a model, which is scored as a user would run it.

use burn::{module::Module, tensor::Device};
use polyaspect_model::{
    Model,
    metrics::{Labelled, Scores},
    model::{Labels, ModelConfig, Network, Provenance},
    packed::{Packed, Packing},
};

use super::{Student, Trainee};
use crate::{
    Result,
    train::{Run, fit::Metrics, reader::Reader},
};

impl Student<'_> {
    /// The model that these weights make. No language is known when it is used, so a category's
    /// vector is the mean over its names.
    pub fn model(&self, trainee: &Trainee) -> Model {
        let (Run { recipe, dataset, student_seed, .. }, Reader { frozen, syntax, .. }) =
            (self.run, self.reader);
        let (cpu, about) = (Device::flex(), recipe.about.clone().expect("a recipe that exports has [about]"));
        let names: Vec<_> = self.category_names.iter().flatten().collect();
        let by_name = self.reader.encode(&trainee.encoder, &names).means().to_device(&cpu);
        let packing = Packing::new(self.category_names.iter().map(Vec::len));
        let teacher = recipe.teacher.iter().find(|_| recipe.distils());
        Model {
            config: ModelConfig {
                encoder: frozen.config.clone(),
                heads: recipe.heads.clone(),
                tan: recipe.tan_design(),
                parser: syntax.as_ref().map(|syntax| syntax.config.clone()),
            },
            labels: Labels { domain: about.domain, categories: dataset.categories.clone() },
            provenance: Provenance {
                encoder: recipe.student.encoder.clone(),
                teacher: teacher.map(|teacher| teacher.encoder.clone()).unwrap_or_default(),
                data: about.data,
                terms: about.terms,
                seed: *student_seed,
            },
            teacher_records: vec![],
            vocabulary: frozen.vocabulary.clone(),
            network: Network {
                encoder: trainee.encoder.clone(),
                heads: trainee.heads.clone().to_device(&cpu),
                parser: syntax.as_ref().map(|syntax| syntax.parser.clone()),
            },
            category_vectors: Packed { vectors: by_name, packing }.means(),
        }
    }

    pub(super) fn score_model(&self, trainee: &Trainee, sentences: &[Labelled]) -> Result<Metrics> {
        let scores = pollster::block_on(Scores::of(&self.model(trainee), sentences))?;
        Ok([
            ("term_f1", scores.terms.f1()),
            ("term_with_polarity_f1", scores.terms_with_polarity.f1()),
            ("category_f1", scores.categories.f1()),
            ("polarity_accuracy", scores.polarity.accuracy),
            ("polarity_loss", scores.polarity.loss),
            ("evidence", scores.polarity.evidence),
        ]
        .into())
    }
}
