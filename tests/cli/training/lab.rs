//! The lab that the page trains.

use polyaspect::model::lab::{Corpus, Hyperparameters, Lab, Scores};

#[test]
fn in_the_lab_gamma_shortens_the_masks_and_lambda_hides_the_language() {
    let corpus =
        pollster::block_on(Corpus::of(&polyaspect::load_model(None, polyaspect::Backend::Cpu).unwrap()))
            .unwrap();
    // The mean of the last ten snapshots: the share of the words kept, and the two accuracies.
    let ending = |hyperparameters| {
        let mut lab = Lab::new(corpus.clone(), 1);
        let snapshot = |_| {
            (0..10).for_each(|_| lab.step(hyperparameters));
            lab.snapshot().scores
        };
        let last = Vec::from_iter((0..40).map(snapshot)).split_off(30);
        [
            |scores: &Scores| scores.keep_rate,
            |scores: &Scores| scores.accuracy,
            |scores: &Scores| scores.discriminator_accuracy,
        ]
        .map(|measure| last.iter().map(measure).sum::<f32>() / 10.0)
    };
    let free = ending(Hyperparameters { gamma: 0.0, lambda: 0.0 });
    let pressed = ending(Hyperparameters { gamma: 0.5, lambda: 1.0 });
    assert!(
        pressed[0] < free[0] - 0.1 && pressed[1] > 0.85 && pressed[2] < free[2] - 0.2,
        "{free:?} {pressed:?}"
    );
}
