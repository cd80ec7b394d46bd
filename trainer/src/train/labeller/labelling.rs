//! Sets up the labeller's run, and has the trained labeller read the student's samples.

use std::{collections::BTreeMap, fs};

use indicatif::ProgressIterator;
use polyaspect_model::{Model, Request, labels::Labels};

use super::{
    gaps::{fill_gaps, has_gaps},
    pseudo_labels::PseudoLabels,
};
use crate::{
    error::{InFile, Result},
    files,
    train::{
        dataset::Dataset,
        run::{LABELLER_FOLDER, Run},
        sample::Sample,
    },
};

/// The pseudo-labels are stored after this many sentences, so that an interrupt loses little.
const CHUNK_SENTENCES: usize = 2048;

/// The run whose student is this run's labeller, if the recipe has one.
pub fn labeller_run(run: &Run) -> Result<Option<Run>> {
    let Some(recipe) = run.recipe.of_labeller() else { return Ok(None) };
    let out = run.out.join(LABELLER_FOLDER);
    fs::create_dir_all(&out).in_file(&out)?;
    eprintln!("the labeller trains as a separate student, in {}", out.display());
    Ok(Some(Run {
        dataset: Dataset::read(&recipe, &run.locations)?,
        recipe,
        locations: run.locations.clone(),
        device: run.device.clone(),
        out,
        shared: None,
        ..*run
    }))
}

/// Fills the gaps in the samples' labels. `model_file` holds the bytes of the trained labeller.
pub fn add_pseudo_labels(run: &Run, model_file: Vec<u8>, samples: &mut [Sample]) -> Result<()> {
    let path = run.out.join(LABELLER_FOLDER).join(format!("marks-{:08x}.json", crc32fast::hash(&model_file)));
    let labeller = Model::from_bytes(model_file, &run.device.clone().inner())?;
    let student_labels = &run.dataset.inventory.labels;

    // The labeller does not train on every corpus, so it may have its domains in another order.
    let domains: Vec<usize> = student_labels
        .domains
        .iter()
        .map(|domain| Ok(labeller.domain(&domain.name)?))
        .collect::<Result<_>>()?;
    let question_of = |sample: &Sample| Question {
        text: sample.text.clone(),
        domain: domains[sample.domain],
        lacks_aspects: sample.aspects.is_none(),
    };

    let mut answers: BTreeMap<String, PseudoLabels> = BTreeMap::new();
    if path.exists() {
        answers = serde_json::from_slice(&files::read(&path)?).in_file(&path)?;
    }
    let questions = samples.iter().filter(|sample| has_gaps(sample)).map(question_of);
    let mut open: BTreeMap<_, _> = questions.map(|question| (question.key(), question)).collect();
    open.retain(|key, _| !answers.contains_key(key));
    eprintln!("the labeller reads {} sentences", open.len());
    for chunk in Vec::from_iter(open.into_values()).chunks(CHUNK_SENTENCES).progress() {
        answers.extend(chunk.iter().map(Question::key).zip(ask(&labeller, chunk, student_labels)?));
        files::write_bytes(&path, &serde_json::to_vec(&answers).in_file(&path)?)?;
    }
    for sample in samples {
        fill_gaps(sample, answers.get(&question_of(sample).key()));
    }
    Ok(())
}

/// What the labeller is asked about one sample.
struct Question {
    text: String,
    /// The index of the sample's domain among the labeller's.
    domain: usize,
    /// If so, the labeller is asked about every category of the domain.
    lacks_aspects: bool,
}

impl Question {
    fn key(&self) -> String {
        files::digest((&self.text, self.domain, self.lacks_aspects))
    }
}

fn ask(labeller: &Model, questions: &[Question], student_labels: &Labels) -> Result<Vec<PseudoLabels>> {
    let labels = &labeller.labels;
    let categories: Vec<Vec<_>> =
        (0..labels.domains.len()).map(|domain| labels.categories_of(domain).cloned().collect()).collect();
    let requests: Vec<_> = (questions.iter())
        .map(|question| Request {
            text: &question.text,
            aspects: if question.lacks_aspects { &categories[question.domain] } else { &[] },
            domain: Some(&labels.domains[question.domain].name),
            trace: true,
            // The student is to learn the detector's probabilities, not those that pooling has raised.
            raw_scores: true,
            ..Request::default()
        })
        .collect();
    let analyses = labeller.analyze(&requests)?;
    Ok(analyses
        .iter()
        .map(|analysis| PseudoLabels::of(analysis, labeller.config.calibration, student_labels))
        .collect())
}
