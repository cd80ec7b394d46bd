//! The guided tour. Each stop puts one view into a chosen state, and shows the equation that the view draws.

use yew::prelude::*;

use crate::{
    context::{ViewContext, ViewProps},
    controls::{button, filter_events, main_button},
    settings::{Settings, change_or_reset, index_change},
};

struct Stop {
    view: &'static str,
    title: &'static str,
    text: &'static str,
    /// The paper that the equation comes from, and its number there.
    source: &'static str,
    equation: &'static str,
    /// The settings that the stop changes. An empty value restores the default.
    settings: &'static [(&'static str, &'static str)],
}

const STOPS: [Stop; 10] = [
    Stop {
        view: "answer",
        title: "Two opinions in one sentence",
        text: "The model finds what is talked about, and judges each thing apart. The only human labels \
            that it saw were English.",
        source: "RTCLD (5), at T = 1",
        equation: "p(y | sentence, aspect) = softmax(z)",
        settings: &[],
    },
    Stop {
        view: "tan",
        title: "Three stacks",
        text: "TAN starts with every word in the buffer. A GRU reads each stack, and the three vectors make \
            up the configuration. Press Play.",
        source: "TAN (1)",
        equation: "h = tanh(W [output; candidate; buffer] + b)",
        settings: &[("mode", ""), ("step", "0")],
    },
    Stop {
        view: "tan",
        title: "Three actions",
        text: "From the configuration a classifier chooses the next action. Here a term is about to close. \
            An illegal action gets no probability.",
        source: "TAN (2)",
        equation: "p(action) = softmax(W h + b)",
        settings: &[("mode", ""), ("step", "")],
    },
    Stop {
        view: "tan",
        title: "Partial trees",
        text: "The output stack is read as trees, one root after another, since languages differ less in \
            their trees than in their word order.",
        source: "TAN (8)",
        equation: "hᵢ = tanh(Wᵥ xᵢ + Σⱼ W_relation(i, j) hⱼ + b)",
        settings: &[("mode", ""), ("step", "7")],
    },
    Stop {
        view: "rats",
        title: "A mask for each aspect",
        text: "A policy gives each word a probability of being kept. Press a word to overrule it, and watch \
            the polarity.",
        source: "RTCLD (1) and (3)",
        equation: "aₜ ~ π(keep | historyₜ, wordₜ, aspect)",
        settings: &[("draw", "")],
    },
    Stop {
        view: "rats",
        title: "What a mask earns",
        text: "No mask was ever labelled. Each sampled one earns more the better the student does under it, \
            and pays γ for its length.",
        source: "RTCLD (2)",
        equation: "R = − L_task − L_teacher − γ N′ / N",
        settings: &[("draw", "1")],
    },
    Stop {
        view: "distillation",
        title: "Temperature",
        text: "At T = 1 the teacher's least likely class hardly shows. Raise the temperature to see how it \
            ranks them all.",
        source: "RTCLD (5)",
        equation: "p = softmax(z / T)",
        settings: &[("temperature", "1"), ("teacher", "")],
    },
    Stop {
        view: "distillation",
        title: "Two losses",
        text: "The label pushes one logit up and the others down. The teacher pushes all three towards its \
            own distribution.",
        source: "RTCLD (6)",
        equation: "L = − log p(y) + T² KL(teacher ‖ student)",
        settings: &[("temperature", "")],
    },
    Stop {
        view: "lab",
        title: "REINFORCE",
        text: "Press Train. Masks that earn more than their fellows become likelier, and the masks sharpen. \
            Then raise γ.",
        source: "RTCLD (8)",
        equation: "∇J = Σₜ (R − baseline) ∇ log π(aₜ)",
        settings: &[("lab", "open"), ("lab-lambda", "0")],
    },
    Stop {
        view: "lab",
        title: "Gradient reversal",
        text: "A discriminator learns to tell the languages apart, and its gradient reaches the projection \
            reversed. Train on with λ = 1, and the two clouds merge.",
        source: "RTCLD (7), and TAN (3) to (7)",
        equation: "θ ← θ − η (∇L_task − λ ∇L_language)",
        settings: &[("lab", "open"), ("lab-lambda", "1")],
    },
];

fn stop_index(settings: &Settings) -> Option<usize> {
    settings.index("tour", STOPS.len())
}

/// Returns the view that the tour is showing, if a tour is in progress.
pub fn toured_view(settings: &Settings) -> Option<&'static str> {
    Some(STOPS[stop_index(settings)?].view)
}

#[component]
pub fn Tour(ViewProps { context }: &ViewProps) -> Html {
    let index = stop_index(&context.settings);
    use_effect_with((context.host.clone(), toured_view(&context.settings)), |(host, view)| {
        if let Some(view) = view {
            host.scroll_to(view);
        }
    });
    use_effect_with((context.host.clone(), index.is_some()), |(host, is_in_progress)| {
        if *is_in_progress {
            host.focus("tour");
        }
    });

    let Some(index) = index else { return Html::default() };
    let stop = &STOPS[index];
    let close = close_tour(context);
    let onkeydown = filter_events(&close, |event: KeyboardEvent| (event.key() == "Escape").then_some(()));
    let next_or_finish = if index + 1 < STOPS.len() {
        main_button("Next", go_to_stop(context, index + 1))
    } else {
        main_button("Finish", close.clone())
    };
    html! {
        <aside id="tour" tabindex="-1" aria-label="Tour" {onkeydown}>
            <div aria-live="polite">
                <h2>{ stop.title }{ " " }<small>{ format!("{} of {}", index + 1, STOPS.len()) }</small></h2>
                <p>{ stop.text }</p>
                <p>
                    <span class="equation">{ with_subscripts(stop.equation) }</span>
                    { " " }
                    <span class="note">{ stop.source }</span>
                </p>
            </div>
            <div class="row">
                { next_or_finish }
                { button("Previous", index > 0, go_to_stop(context, index.saturating_sub(1))) }
                { button("Close", true, close) }
            </div>
        </aside>
    }
}

fn go_to_stop(context: &ViewContext, index: usize) -> Callback<()> {
    context.change_settings.reform(move |()| {
        let mut changes = Vec::new();
        for &(key, value) in STOPS[index].settings {
            changes.push(change_or_reset(key, value.into()));
        }
        changes.push(index_change("tour", index));
        changes
    })
}

/// Makes a handler that ends the tour. The focus moves to the review, since the tour's buttons disappear.
fn close_tour(context: &ViewContext) -> Callback<()> {
    let host = context.host.clone();
    context.change_settings.reform(move |()| {
        host.focus("review");
        vec![("tour", None)]
    })
}

/// Shows an equation. The letters that follow an underscore become a subscript.
fn with_subscripts(equation: &'static str) -> Html {
    let parts = equation.split('_').enumerate().map(|(index, part)| {
        let letters_end = part.find(|c: char| !c.is_alphabetic()).unwrap_or(part.len());
        let follows_underscore = index > 0;
        let (subscript, rest) = if follows_underscore { part.split_at(letters_end) } else { ("", part) };
        html! { <><sub>{ subscript }</sub>{ rest }</> }
    });
    parts.collect()
}
