//! The TAN view. It plays the model's actions step by step, or lets a learner choose the actions.

use std::{cell::Cell, rc::Rc, time::Duration};

use polyaspect_core::{tan::Action, trace::Step};
use polyaspect_figures::{Canvas, tan::TanFigure};
use wasm_bindgen_futures::spawn_local;
use yew::{platform::time::sleep, prelude::*};

use super::{
    section::Section,
    share::Share,
    tan_exercise::{ActionButtons, Comparison, is_learner_choosing, learner_actions},
};
use crate::{
    context::{ViewContext, ViewProps},
    controls::{button, main_button, slider, toggle},
    drawing::to_html,
    settings::Settings,
};

const SECTION: Section = Section {
    id: "tan",
    title: "Finding the terms",
    method: "TAN",
    introduction: "OUTPUT passes over the next word. SHIFT adds it to the candidate. REDUCE makes the \
        candidate a term.",
};

/// While the actions play, each one is shown for this long.
const STEP_DURATION: Duration = Duration::from_millis(850);
/// A figure that is wider than the page scrolls, so that the buffer starts at this share of the width.
const BUFFER_POSITION: f32 = 0.6;

#[component]
pub fn Tan(ViewProps { context }: &ViewProps) -> Html {
    let player = use_player(context);
    let figure = tan_figure(context);
    let scroll_left =
        figure.as_ref().map(|figure| figure.buffer_left() - BUFFER_POSITION * context.canvas.width);
    let scroller = use_node_ref();
    use_effect_with((scroller.clone(), scroll_left), |(scroller, scroll_left)| {
        if let (Some(scroller), Some(left)) = (scroller.cast::<web_sys::Element>(), *scroll_left) {
            scroller.set_scroll_left(left as i32);
        }
    });

    let Some(figure) = figure else { return SECTION.without_figure(context) };
    let is_choosing = is_learner_choosing(&context.settings);
    let next_mode = if is_choosing { None } else { Some("choose".into()) };
    let onkeydown = {
        let player = player.clone();
        move |event: KeyboardEvent| {
            if !is_choosing {
                player.handle_key(&event);
            }
        }
    };
    // The style sheet uses this variable to keep the names of the lanes in view.
    let onscroll = |event: Event| {
        let scroller = event.target_unchecked_into::<web_sys::Element>();
        scroller.set_attribute("style", &format!("--scrolled: {}px", scroller.scroll_left())).ok();
    };
    let draw_for_file = {
        let context = context.clone();
        Callback::from(move |()| tan_figure(&context).map_or_default(|figure| figure.draw(Canvas::FILE)))
    };
    // The words are animated only after an action, so that a new text appears at once.
    let is_animated = context.settings.get("step").is_some() || context.settings.get("actions").is_some();
    let body = html! {
        <>
            <div
                class={classes!("figure", "scroller", is_animated.then_some("stepped"))}
                ref={scroller}
                tabindex="0"
                role="group"
                aria-label="The stacks. Arrow keys step, and Space plays."
                {onkeydown}
                {onscroll}
            >
                { to_html(figure.draw(context.canvas)) }
            </div>
            <div class="row controls">
                if is_choosing { <ActionButtons {context} /> } else { { player.controls() } }
                { toggle("You choose", is_choosing, context.set_to("mode", next_mode)) }
            </div>
            if is_choosing { <Comparison {context} /> }
            <Share {context} view="tan" {draw_for_file} />
        </>
    };
    SECTION.with_body(context, body)
}

fn tan_figure(context: &ViewContext) -> Option<TanFigure<'_>> {
    let sentence = context.sentence()?;
    let settings = &context.settings;
    Some(if is_learner_choosing(settings) {
        TanFigure::after_actions(&sentence.words, learner_actions(settings, sentence))
    } else {
        TanFigure::after_steps(&sentence.words, &sentence.steps, steps_taken(settings, &sentence.steps))
    })
}

/// Returns how many of the model's steps have been taken. By default the view stops just before the
/// last REDUCE, because all three lanes usually hold words there.
fn steps_taken(settings: &Settings, steps: &[Step]) -> usize {
    let last_reduce = steps.iter().rposition(|step| step.action == Action::Reduce);
    settings.number("step", 0..=steps.len()).or(last_reduce).unwrap_or(0)
}

/// Moves through the model's steps, like the controls of a video.
#[derive(Clone)]
struct Player {
    taken: usize,
    total: usize,
    is_playing: bool,
    go_to: Callback<usize>,
    play_or_pause: Callback<()>,
}

#[hook]
fn use_player(context: &ViewContext) -> Player {
    let steps = context.sentence().map_or_default(|sentence| sentence.steps.as_slice());
    let taken = steps_taken(&context.settings, steps);
    let total = steps.len();
    let go_to = context.set_from_input("step").reform(move |step: usize| step.min(total).to_string());
    let wants_to_play = use_state(|| false);
    let is_playing = *wants_to_play && !is_learner_choosing(&context.settings) && taken < total;

    // Each step starts the timer for the next one. Any change before the timer ends cancels it.
    use_effect_with((is_playing, taken), {
        let go_to = go_to.clone();
        let wants_to_play = wants_to_play.setter();
        move |&(is_playing, taken)| {
            let is_cancelled = Rc::new(Cell::new(false));
            spawn_local({
                let is_cancelled = is_cancelled.clone();
                async move {
                    sleep(STEP_DURATION).await;
                    if is_cancelled.get() {
                        return;
                    }
                    if is_playing { go_to.emit(taken + 1) } else { wants_to_play.set(false) }
                }
            });
            move || is_cancelled.set(true)
        }
    });

    let play_or_pause = {
        let go_to = go_to.clone();
        Callback::from(move |()| {
            if taken == total {
                go_to.emit(0);
            }
            wants_to_play.set(!is_playing);
        })
    };
    Player { taken, total, is_playing, go_to, play_or_pause }
}

impl Player {
    fn handle_key(&self, event: &KeyboardEvent) {
        match event.key().as_str() {
            "ArrowLeft" => self.go_to.emit(self.taken.saturating_sub(1)),
            "ArrowRight" => self.go_to.emit(self.taken + 1),
            " " => self.play_or_pause.emit(()),
            _ => return,
        }
        event.prevent_default();
    }

    fn controls(&self) -> Html {
        let Self { taken, total, .. } = *self;
        let on_slide = self.go_to.reform(|step: String| step.parse().unwrap_or(0));
        html! {
            <>
                { main_button(if self.is_playing { "Pause" } else { "Play" }, self.play_or_pause.clone()) }
                { button("Back", taken > 0, self.go_to.reform(move |()| taken - 1)) }
                { button("Step", taken < total, self.go_to.reform(move |()| taken + 1)) }
                { slider("Actions taken", 0.0..=total as f32, 1.0, taken as f32, on_slide) }
            </>
        }
    }
}
