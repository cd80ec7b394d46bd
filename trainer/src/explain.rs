//! `polyaspect explain`: the page's figures, as SVG.

use std::path::PathBuf;

use polyaspect_figures::{
    Canvas, Element, answer,
    distillation::{DEFAULT_TEMPERATURE, DistillationFigure, Teacher, opening_judgement},
    rats::{self, MaskPanel},
    tan::TanFigure,
};
use polyaspect_model::{Model, Request};

use crate::{Error, Result, output::Output};

/// A figure.
#[derive(Clone, Copy, Debug, Default, PartialEq, clap::ValueEnum)]
pub enum View {
    /// The review with its terms marked
    #[default]
    Answer,
    /// The stacks and the partial trees
    Tan,
    /// The mask of each aspect
    Rats,
    /// The teacher, where it was recorded for this text, beside the student
    Distillation,
}

/// The options of `polyaspect explain`.
#[derive(Clone, Debug, clap::Args)]
pub struct ExplainOptions {
    /// The review
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub text: String,
    /// The figure
    #[arg(long, value_enum, default_value_t)]
    pub view: View,
    /// A category or any phrase to judge; may be repeated, and distillation shows the first
    #[arg(long = "aspect", value_name = "ASPECT")]
    pub aspects: Vec<String>,
    /// The kind of review [default: found]
    #[arg(long, value_name = "NAME")]
    pub domain: Option<String>,
    /// The sentence to look into, from 1
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub sentence: usize,
    /// The number of TAN's actions that have been taken [default: all]
    #[arg(long, value_name = "N")]
    pub step: Option<usize>,
    /// The temperature of distillation, from 1 to 10
    #[arg(long, value_name = "T", default_value_t = DEFAULT_TEMPERATURE)]
    pub temperature: f32,
    /// Writes the SVG to a file, which is replaced only on success
    #[arg(short, long, value_name = "FILE.svg")]
    pub output: Option<PathBuf>,
}

/// Writes one figure.
pub fn explain(model: &Model, options: &ExplainOptions) -> Result<()> {
    if options
        .output
        .as_ref()
        .is_some_and(|path| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png")))
    {
        return Err(Error::Usage("explain writes SVG; the page can save a figure as PNG".into()));
    }
    let figure = figure(model, options)?;
    Output::new(options.output.as_deref())?.write(|output| Ok(writeln!(output, "{figure}")?))
}

fn figure(model: &Model, options: &ExplainOptions) -> Result<Element> {
    let &ExplainOptions { ref text, view, ref aspects, ref domain, sentence, step, temperature, .. } =
        options;
    let request = Request { text, aspects, domain: domain.as_deref(), trace: true, ..Request::default() };
    let analysis = model.analyze(&[request])?.remove(0);
    let sentences = analysis.sentences.as_deref().unwrap_or_default();
    let sentence = sentences.get(sentence.wrapping_sub(1)).ok_or_else(|| {
        Error::Usage(format!(
            "there is no sentence {sentence}: the text has {} that the model can read",
            sentences.len()
        ))
    })?;
    let steps = sentence.steps.len();
    Ok(match view {
        View::Answer => answer::figure(&analysis, Canvas::FILE),
        View::Tan if step > Some(steps) => {
            return Err(Error::Usage(format!("--step: the sentence has {steps} steps")));
        }
        View::Tan => {
            TanFigure::after_steps(&sentence.words, &sentence.steps, step.unwrap_or(steps)).draw(Canvas::FILE)
        }
        View::Rats => rats::figure(&MaskPanel::all_of(sentence, model.config.calibration), 0, Canvas::FILE),
        View::Distillation if !(1.0..=10.0).contains(&temperature) => {
            return Err(Error::Usage("--temperature must be 1 to 10".into()));
        }
        View::Distillation => {
            let text = sentence.span.of(text);
            let judgement =
                sentence.judgements.get(opening_judgement(&model.teacher_records, &text, sentence));
            let judgement = judgement
                .ok_or_else(|| Error::Usage("the sentence has no aspect: name one with --aspect".into()))?;
            let aspect = rats::aspect_title(judgement);
            let teacher = Teacher::recorded(&model.teacher_records, &text, judgement);
            let label = judgement.logits.softened(1.0).best();
            DistillationFigure {
                aspect: &aspect,
                text: &text,
                student: judgement.logits,
                teacher,
                label,
                temperature,
            }
            .draw(Canvas::FILE)
        }
    })
}
