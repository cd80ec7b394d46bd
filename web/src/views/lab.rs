//! The lab view. Small heads train in the worker, and the figure is drawn again after every few steps.

use std::rc::Rc;

use polyaspect_core::lab::{Hyperparameters, Scores, Snapshot};
use polyaspect_figures::{Canvas, lab::figure};
use serde_json::json;
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use super::{section::Section, share::Share};
use crate::{
    context::ViewProps,
    controls::{button, field, main_button, slider},
    drawing::to_html,
    host::{ModelId, parse_reply},
    settings::Settings,
};

const SECTION: Section = Section {
    id: "lab",
    title: "Train it yourself",
    method: "The lab",
    introduction: "Train a projection, RATS, a classifier and a language discriminator here, on the frozen \
        encoder's states of invented English and Spanish sentences. γ is the price of keeping words, and λ \
        the strength of the reversed gradient.",
};

const STEPS_PER_SNAPSHOT: usize = 5;
/// Training pauses after this many steps, so that a forgotten tab does not run for ever.
const STEPS_BEFORE_PAUSE: usize = 600;

#[component]
pub fn Lab(ViewProps { context }: &ViewProps) -> Html {
    let is_open = !context.settings.shows_all_views() || context.settings.get("lab").is_some();
    let body = if is_open {
        html! { <Training {context} /> }
    } else {
        let on_open = context.set_to("lab", Some("open".into()));
        html! { <div class="row">{ button("Open the lab", true, on_open) }</div> }
    };
    SECTION.with_body(context, body)
}

fn hyperparameters(settings: &Settings) -> Hyperparameters {
    Hyperparameters {
        gamma: settings.number("lab-gamma", 0.0..=3.0).unwrap_or(0.5),
        lambda: settings.number("lab-lambda", 0.0..=3.0).unwrap_or(1.0),
    }
}

fn seed(settings: &Settings) -> u32 {
    settings.number("lab-seed", 0..=u32::MAX).unwrap_or(1)
}

enum Message {
    /// Sets the step at which training stops. A step that has already been reached pauses it.
    TrainUntil(usize),
    Reset,
    WorkerReplied(Option<Result<Rc<Snapshot>, String>>),
}

/// Identifies a training run. When the model or the seed changes, training starts again from step 0.
#[derive(Clone, Copy, PartialEq)]
struct Run {
    model: ModelId,
    seed: u32,
}

/// The open lab. Each time it has been drawn, it asks the worker for the next few steps.
#[derive(Default)]
struct Training {
    /// The run that the worker holds.
    run: Option<Run>,
    is_waiting_for_worker: bool,
    target_step: usize,
    latest: Option<Result<Rc<Snapshot>, String>>,
    history: Vec<Scores>,
}

impl Training {
    fn step(&self) -> usize {
        self.history.last().map_or(0, |scores| scores.step)
    }

    fn request_next_steps(&mut self, component: &Context<Self>) {
        let context = &component.props().context;
        let Some(model) = context.ready_model else { return };
        if self.is_waiting_for_worker {
            return;
        }

        let run = Run { model, seed: seed(&context.settings) };
        let is_new_run = self.run != Some(run);
        if is_new_run {
            self.run = Some(run);
            self.target_step = 0;
            self.history.clear();
        }
        let steps = self.target_step.saturating_sub(self.step()).min(STEPS_PER_SNAPSHOT);
        if steps == 0 && !is_new_run {
            return;
        }

        let Hyperparameters { gamma, lambda } = hyperparameters(&context.settings);
        let restart_seed = is_new_run.then_some(run.seed);
        let request = json!({"restartSeed": restart_seed, "steps": steps, "gamma": gamma, "lambda": lambda});
        let host = context.host.clone();
        let link = component.link().clone();
        self.is_waiting_for_worker = true;
        spawn_local(async move {
            let reply = host.train_lab(&request.to_string()).await;
            link.send_message(Message::WorkerReplied(parse_reply(reply)));
        });
    }

    fn controls(&self, component: &Context<Self>) -> Html {
        let context = &component.props().context;
        let train_until = |step| component.link().callback(move |()| Message::TrainUntil(step));
        let step = self.step();
        let train_or_pause = if self.target_step > step {
            main_button("Pause", train_until(0))
        } else {
            main_button("Train", train_until(step + STEPS_BEFORE_PAUSE))
        };
        // The field shows what the visitor typed, even while that is not a valid seed.
        let seed = seed(&context.settings).to_string();
        let typed_seed = context.settings.get("lab-seed").unwrap_or(&seed);
        let Hyperparameters { gamma, lambda } = hyperparameters(&context.settings);
        html! {
            <>
                <div class="row controls">
                    { train_or_pause }
                    { button("Step", true, train_until(step + 1)) }
                    { button("Reset", true, component.link().callback(|()| Message::Reset)) }
                    { field("Seed", "number", "", typed_seed, context.set_from_input("lab-seed")) }
                    <span id="lab-step" class="note">{ format!("Step {step}") }</span>
                </div>
                <div class="row controls">
                    { slider("γ", 0.0..=3.0, 0.1, gamma, context.set_from_input("lab-gamma")) }
                    { slider("λ", 0.0..=3.0, 0.1, lambda, context.set_from_input("lab-lambda")) }
                </div>
            </>
        }
    }
}

impl Component for Training {
    type Message = Message;
    type Properties = ViewProps;

    fn create(_: &Context<Self>) -> Self {
        Self::default()
    }

    fn update(&mut self, _: &Context<Self>, message: Message) -> bool {
        match message {
            Message::TrainUntil(step) => self.target_step = step,
            Message::Reset => self.run = None,
            Message::WorkerReplied(reply) => {
                match &reply {
                    Some(Ok(snapshot)) => self.history.push(snapshot.scores),
                    _ => self.target_step = 0,
                }
                self.latest = reply;
                self.is_waiting_for_worker = false;
            }
        }
        true
    }

    fn rendered(&mut self, component: &Context<Self>, _: bool) {
        self.request_next_steps(component);
    }

    fn view(&self, component: &Context<Self>) -> Html {
        let context = &component.props().context;
        match self.latest.clone() {
            None => html! { <p class="note">{ "The lab opens once the model has read its sentences." }</p> },
            Some(Err(error)) => html! {
                <p class="error">
                    { format!("The lab cannot run: {error}. ") }
                    { button("Try again", true, component.link().callback(|()| Message::Reset)) }
                </p>
            },
            Some(Ok(snapshot)) => {
                let on_page = figure(&snapshot, &self.history, context.canvas);
                let history = self.history.clone();
                let draw_for_file = Callback::from(move |()| figure(&snapshot, &history, Canvas::FILE));
                html! {
                    <>
                        { self.controls(component) }
                        <div class="figure">{ to_html(on_page) }</div>
                        <Share {context} view="lab" {draw_for_file} />
                    </>
                }
            }
        }
    }
}
