//! The distillation view. It shows the teacher on an English sentence beside the student on the
//! translation, at a temperature that the visitor chooses.

use polyaspect_core::analysis::{Logits, Polarity};
use polyaspect_figures::{
    Canvas, Element,
    distillation::{DistillationFigure, Teacher},
    rats::aspect_title,
};
use yew::prelude::*;

use super::{
    focus::{FocusedAspect, MAX_LOGIT},
    section::Section,
    share::Share,
};
use crate::{
    context::{ViewContext, ViewProps},
    controls::{slider, toggle},
    drawing::to_html,
};

const SECTION: Section = Section {
    id: "distillation",
    title: "Learning from an English teacher",
    method: "Distillation",
    introduction: "The student learned on translations, from the label and from an English teacher's whole \
        distribution. A higher temperature shows what the teacher thinks of the classes that it did not choose.",
};

#[component]
pub fn Distillation(ViewProps { context }: &ViewProps) -> Html {
    let Some(focus) = FocusedAspect::of(context) else { return SECTION.without_figure(context) };
    let draw_for_file = {
        let context = context.clone();
        Callback::from(move |()| {
            FocusedAspect::of(&context).map_or_default(|focus| draw(&focus, Canvas::FILE))
        })
    };
    let body = html! {
        <>
            <div class="figure">{ to_html(draw(&focus, context.canvas)) }</div>
            <div class="row controls">
                { slider("Temperature", 1.0..=10.0, 0.5, focus.temperature, context.set_from_input("temperature")) }
                { by_hand_toggle(context, focus.teacher) }
            </div>
            if let Teacher::ByHand(logits) = focus.teacher {
                <div class="row controls">
                    for polarity in Polarity::ALL { { logit_slider(context, logits, polarity) } }
                </div>
            }
            <div class="row controls">{ focus.pickers(context) }</div>
            if !focus.has_recorded_teacher {
                <p class="note controls">
                    { "The real teacher was recorded only for the categories of the examples." }
                </p>
            }
            <Share {context} view="distillation" {draw_for_file} />
        </>
    };
    SECTION.with_body(context, body)
}

fn draw(focus: &FocusedAspect, canvas: Canvas) -> Element {
    let figure = DistillationFigure {
        aspect: &aspect_title(focus.judgement),
        text: &focus.sentence_text,
        student: focus.judgement.logits,
        teacher: focus.teacher,
        label: focus.label,
        temperature: focus.temperature,
    };
    figure.draw(canvas)
}

/// Makes the switch for a teacher that is set by hand. Such a teacher starts with the recorded logits,
/// or with zeros if there are none.
fn by_hand_toggle(context: &ViewContext, teacher: Teacher) -> Html {
    let is_on = matches!(teacher, Teacher::ByHand(_));
    let next_value = if is_on { None } else { Some(teacher_setting(teacher.logits().unwrap_or_default())) };
    toggle("Set a teacher by hand", is_on, context.set_to("teacher", next_value))
}

fn logit_slider(context: &ViewContext, logits: Logits, polarity: Polarity) -> Html {
    let on_slide = context.change_settings.reform(move |value: String| {
        let mut changed = logits;
        changed.0[polarity as usize] = value.parse().unwrap_or(0.0);
        vec![("teacher", Some(teacher_setting(changed)))]
    });
    let label = format!("Logit of {}", polarity.name());
    slider(&label, -MAX_LOGIT..=MAX_LOGIT, 0.1, logits.0[polarity as usize], on_slide)
}

/// Writes logits as the value of the setting `teacher`.
fn teacher_setting(Logits(logits): Logits) -> String {
    logits.map(|logit| format!("{:.1}", logit.clamp(-MAX_LOGIT, MAX_LOGIT))).join(",")
}
