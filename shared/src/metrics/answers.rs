//! Asks a model about labelled sentences, in the way that the protocol prescribes.

use polyaspect_core::analysis::{Analysis, Aspect};

use super::labelled::Labelled;
use crate::{analyze::Request, error::Result, model::Model};

/// Sentences are analysed this many at a time, which bounds the memory.
const CHUNK_SENTENCES: usize = 1024;

/// What a model says of a labelled sentence.
pub struct Answer {
    /// The analysis that a user would get, with no aspect named.
    pub free: Analysis,
    /// One result for each of [`Labelled::judgements`], whose category was named.
    pub judged: Vec<Aspect>,
}

impl Answer {
    pub(super) fn detected(&self) -> impl Iterator<Item = &String> {
        self.free.aspects.iter().map(|aspect| &aspect.aspect)
    }
}

/// Analyses each sentence as a user's text would be, and in the same pass with its gold categories named.
pub fn answers(model: &Model, sentences: &[Labelled], domain: Option<&str>) -> Result<Vec<Answer>> {
    let gold_of = |sentence: &Labelled| sentence.judgements().map(|(category, _)| category.clone()).collect();
    let mut answers = Vec::new();
    for sentences in sentences.chunks(CHUNK_SENTENCES) {
        let gold_categories: Vec<Vec<String>> = sentences.iter().map(gold_of).collect();
        let requests: Vec<_> = (sentences.iter().zip(&gold_categories))
            .map(|(sentence, aspects)| Request {
                text: &sentence.text,
                aspects,
                domain,
                also_detect: true,
                ..Request::default()
            })
            .collect();
        for (mut free, gold) in model.analyze(&requests)?.into_iter().zip(&gold_categories) {
            let (named, detected): (Vec<_>, _) =
                free.aspects.into_iter().partition(|aspect| aspect.mentions.is_some());
            free.aspects = detected;
            let judged = gold.iter().filter_map(|name| named.iter().find(|aspect| aspect.aspect == *name));
            answers.push(Answer { free, judged: judged.cloned().collect() });
        }
    }
    Ok(answers)
}
