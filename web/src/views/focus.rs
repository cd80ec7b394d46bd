//! The aspect that the visitor has chosen to study. The table of rewards and the distillation view both
//! treat it as a training example.

use polyaspect_core::{
    analysis::{Logits, Polarity},
    trace::{Judgement, SentenceTrace},
};
use polyaspect_figures::{
    distillation::{DEFAULT_TEMPERATURE, Teacher, opening_judgement},
    rats::aspect_title,
};
use yew::prelude::*;

use crate::{
    context::ViewContext,
    controls::picker,
    settings::{Settings, index_change},
};

/// A logit that is set by hand lies between minus this value and this value.
pub const MAX_LOGIT: f32 = 10.0;

pub struct FocusedAspect<'a> {
    pub sentence: &'a SentenceTrace,
    pub sentence_text: String,
    pub judgement: &'a Judgement,
    /// The index of the judgement in its sentence.
    index: usize,
    pub teacher: Teacher<'a>,
    /// Whether the real teacher was recorded for this aspect, even if a teacher set by hand replaces it.
    pub has_recorded_teacher: bool,
    /// A visitor's text has no label, so the visitor chooses one. The default is the student's answer.
    pub label: Polarity,
    pub temperature: f32,
}

impl<'a> FocusedAspect<'a> {
    pub fn of(context: &'a ViewContext) -> Option<Self> {
        let settings = &context.settings;
        let sentence = context.sentence()?;
        let sentence_text = sentence.span.of(&context.analysis.as_ref()?.text);
        let records = context.about.as_ref().map_or(&[][..], |about| &about.teacher_records);
        let chosen = settings.index("focus", sentence.judgements.len());
        let index = chosen.unwrap_or_else(|| opening_judgement(records, &sentence_text, sentence));
        let judgement = sentence.judgements.get(index)?;
        let recorded_teacher = Teacher::recorded(records, &sentence_text, judgement);
        let label = Polarity::ALL.into_iter().find(|polarity| settings.get("label") == Some(polarity.name()));
        Some(Self {
            sentence,
            sentence_text,
            judgement,
            index,
            teacher: logits_set_by_hand(settings).map_or(recorded_teacher, Teacher::ByHand),
            has_recorded_teacher: recorded_teacher != Teacher::Absent,
            label: label.unwrap_or_else(|| judgement.logits.softened(1.0).best()),
            temperature: settings.number("temperature", 1.0..=10.0).unwrap_or(DEFAULT_TEMPERATURE),
        })
    }

    /// Makes the lists in which the visitor chooses the aspect and its label.
    pub fn pickers(&self, context: &ViewContext) -> Html {
        let aspects = self.sentence.judgements.iter().map(aspect_title);
        let on_aspect = context
            .change_settings
            .reform(|index| vec![index_change("focus", index), ("label", None), ("teacher", None)]);
        let labels = Polarity::ALL.map(|polarity| polarity.name().into());
        let on_label = context
            .change_settings
            .reform(|index: usize| vec![("label", Some(Polarity::ALL[index].name().into()))]);
        html! {
            <>
                { picker("Aspect", aspects, self.index, on_aspect) }
                { picker("Supposed label", labels, self.label as usize, on_label) }
            </>
        }
    }
}

/// Reads the setting `teacher`, if it holds exactly three valid logits.
fn logits_set_by_hand(settings: &Settings) -> Option<Logits> {
    let numbers = settings.list("teacher").filter_map(|item| item.parse::<f32>().ok());
    let logits: Vec<f32> = numbers.filter(|logit| logit.abs() <= MAX_LOGIT).collect();
    Some(Logits(logits.try_into().ok()?))
}
