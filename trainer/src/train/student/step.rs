//! One training step of the student, from top to bottom.
//!
//! A recipe of one task skips the parts that belong to the other. The papers' losses are in the model
//! crate, in `tan/objective.rs` and `rtcld/objective.rs`.

use fastrand::Rng;
use polyaspect_model::{
    additions::BlindReward,
    loss::{Loss, Metrics},
    packed::{cross_entropy, matrix},
    rtcld::{self, Phase},
    tan::{self, TermBatch},
};

use super::{
    batch::{Batch, EncodedBatch, TrainingData},
    network::StudentNetwork,
    rereading::Rereader,
    setup::StudentSetup,
};
use crate::{error::Result, recipe::Task, train::fit::StepContext};

/// The weight of TAN's loss in the whole model. It is large because the loss is a mean over actions,
/// nearly all of which are an easy OUTPUT.
const TAN_WEIGHT: f64 = 8.0;
/// The weight of RTCLD's loss. It is a half because the label and the teacher teach the same thing.
const RTCLD_WEIGHT: f64 = 0.5;
const BLIND_JUDGE_WEIGHT: f64 = 0.25;
/// The weight of the detector's loss, which is a sum over many aspects.
const DETECTOR_WEIGHT: f64 = 0.5;
const TERM_CATEGORY_WEIGHT: f64 = 0.3;
const DOMAIN_WEIGHT: f64 = 0.2;

/// What a step reads, besides the network and its examples.
#[derive(Clone, Copy)]
pub struct StepInputs<'a> {
    pub setup: &'a StudentSetup<'a>,
    pub data: &'a TrainingData<'a>,
    pub phase: Phase,
    /// The judge of the rereading reward, in a round that has it.
    pub rereader: Option<&'a Rereader>,
}

/// Trains the network on one batch. Returns the updated network, and each term of the loss for the log.
pub fn training_step(
    inputs: StepInputs,
    network: StudentNetwork,
    context: StepContext,
) -> Result<(StudentNetwork, Metrics)> {
    // The loss is followed by one backward pass, and by one update of every weight with AdamW.
    context.descend(network, |network, examples, random| loss(inputs, network, examples, random))
}

/// The loss of some examples: the weighted sum of all the heads' terms.
fn loss(inputs: StepInputs, network: &StudentNetwork, examples: &[usize], random: &mut Rng) -> Result<Loss> {
    let StepInputs { setup, data, phase, rereader } = inputs;
    let recipe = &setup.run.recipe;
    let heads = &network.heads;

    // 1. Draw the batch: labelled sentences, followed by unlabelled ones in the target languages.
    let batch = Batch::draw(setup, data, examples, random)?;

    // 2. Run the encoder on the sentences and on the names of their aspects. All the heads share this pass.
    let EncodedBatch { word_states, polarities, detection } = batch.encode(setup, network, random)?;
    let mut loss = Loss::default();

    // 3. Our detector: which aspects does each sentence discuss, and in which domain?
    if let Some(detection) = detection {
        let detector_loss = heads.detector.loss(&detection.word_states, detection.aspects, &detection.labels);
        loss.add("detector", DETECTOR_WEIGHT, detector_loss);
        if let Some(terms) = detection.terms {
            let logits = heads.detector.term_logits(terms.vectors, terms.category_vectors);
            loss.add("term_category", TERM_CATEGORY_WEIGHT, cross_entropy(logits, terms.categories).mean());
        }
        if let Some(logits) = heads.domain_logits(&detection.word_states) {
            let (domains, weights) = batch.domain_labels();
            let weights = matrix(weights, 1, &logits.device());
            loss.add("domain", DOMAIN_WEIGHT, (cross_entropy(logits, domains) * weights).mean());
        }
    }

    // 4. TAN, L_y + β L_a − α L_d: which words are terms?
    if recipe.task != Task::Polarity {
        let objective = tan::Objective { alpha: recipe.tan.alpha, beta: recipe.tan.beta };
        let trees = setup.backbone.trees(&batch.pieces());
        let word_states = batch.with_conventions(network, &word_states);
        let terms = TermBatch { word_states: &word_states, trees: &trees, labels: &batch.term_labels() };
        let tan_loss = objective.loss(network.tagger(), &terms, batch.language_adversary(network));
        loss.include(if recipe.task == Task::Terms { 1.0 } else { TAN_WEIGHT }, tan_loss);
    }

    // 5. RTCLD, J_T + J_D: what is the polarity of each aspect? A run of TAN alone has neither term.
    let settings = &recipe.rtcld;
    let objective = rtcld::Objective {
        temperature: settings.temperature,
        gamma: settings.gamma,
        lambda: settings.lambda,
        samples: settings.samples,
    };
    let discriminator_loss = match batch.translation_adversary(network) {
        Some(adversary) => objective.discriminator_loss(&word_states, adversary),
        None => Loss::default(),
    };
    if let Some(polarities) = polarities {
        let student = heads.student(&polarities.aspects);
        let (rtcld_loss, mut episodes) =
            objective.loss(&*student, &polarities, discriminator_loss, phase, random);
        loss.include(RTCLD_WEIGHT, rtcld_loss);

        // 6. Our rereading reward or our blind one: each mask is judged once more, with the aspect hidden.
        if let (Some(rereader), Some(episodes)) = (rereader, &mut episodes) {
            let judges_loss = rereader.add_to(episodes, &objective, &polarities, &batch.samples)?;
            loss.record("rereading", judges_loss.into());
        } else if settings.rats && settings.blind_weight() > 0.0 {
            let weight = settings.blind_weight();
            let blind = match &network.word_reader {
                Some(classifier) => {
                    BlindReward { weight, classifier, words: batch.word_embeddings(setup, network) }
                }
                None => BlindReward {
                    weight,
                    classifier: &heads.classifier,
                    words: polarities.aspects.word_states.clone(),
                },
            };
            loss.add("blind", BLIND_JUDGE_WEIGHT, blind.judge_loss(&objective, &polarities, random));
            if let Some(episodes) = &mut episodes {
                blind.add_to(episodes, &objective, &polarities);
            }
        }

        // 7. RATS, J_R: after the warm-up, REINFORCE makes the masks with high rewards likelier.
        if let Some(episodes) = &episodes {
            loss.add("policy", 1.0, objective.policy_loss(episodes));
        }
    } else {
        loss.include(RTCLD_WEIGHT, discriminator_loss);
    }
    Ok(loss)
}
