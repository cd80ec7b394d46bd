//! One training step of the student, from top to bottom.
//!
//! A recipe of one task skips the parts that belong to the other. The papers' losses are in the model
//! crate, in `tan/objective.rs` and `rtcld/objective.rs`.

use fastrand::Rng;
use polyaspect_model::{
    additions::{BlindReward, RereadingReward},
    loss::{Loss, Metrics},
    packed::{cross_entropy, matrix},
    rtcld::{self, Phase},
    tan::{self, TermBatch},
    text,
};

use super::{
    batch::{Batch, EncodedBatch, TrainingData},
    network::StudentNetwork,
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

/// Trains the network on one batch. Returns the updated network, and each term of the loss for the log.
pub fn training_step(
    setup: &StudentSetup,
    data: &TrainingData,
    network: StudentNetwork,
    phase: Phase,
    context: StepContext,
) -> Result<(StudentNetwork, Metrics)> {
    let rereading = rereading_reward(setup, &network, phase)?;
    // The loss is followed by one backward pass, and by one update of every weight with AdamW.
    context.descend(network, |network, examples, random| {
        loss(setup, data, network, phase, rereading.as_ref(), examples, random)
    })
}

/// The judge of this step's masks, if there will be masks and the recipe has them reread.
fn rereading_reward<'a>(
    setup: &StudentSetup<'a>,
    network: &StudentNetwork,
    phase: Phase,
) -> Result<Option<RereadingReward<'a>>> {
    let weight = setup.run.recipe.rtcld.rereading_weight;
    if weight == 0.0 || phase == Phase::WarmUp {
        return Ok(None);
    }
    let frozen = &setup.backbone.frozen;
    let StudentNetwork { encoder, heads, .. } = network;
    Ok(Some(RereadingReward::new(weight, &frozen.config, &frozen.vocabulary, encoder, &heads.classifier)?))
}

/// The loss of some examples: the weighted sum of all the heads' terms.
fn loss(
    setup: &StudentSetup,
    data: &TrainingData,
    network: &StudentNetwork,
    phase: Phase,
    rereading: Option<&RereadingReward>,
    examples: &[usize],
    random: &mut Rng,
) -> Result<Loss> {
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

        // 6. Our blind reward: each mask is judged once more, with the aspect hidden.
        if settings.rats && settings.blind_weight() > 0.0 {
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

        // 7. Our rereading reward: the words that each mask keeps are read again, without the others.
        if let (Some(rereading), Some(episodes)) = (rereading, &mut episodes) {
            let sentences = Vec::from_iter(batch.samples.iter().map(|sample| text::words(&sample.text)));
            let judges_loss = rereading.add_to(episodes, &objective, &polarities, &sentences)?;
            loss.record("rereading", judges_loss.into());
        }

        // 8. RATS, J_R: after the warm-up, REINFORCE makes the masks with high rewards likelier.
        if let Some(episodes) = &episodes {
            loss.add("policy", 1.0, objective.policy_loss(episodes));
        }
    } else {
        loss.include(RTCLD_WEIGHT, discriminator_loss);
    }
    Ok(loss)
}
