//! The root component: it owns the worker and the state, and lays out the views.

use web_sys::{HtmlInputElement, HtmlTextAreaElement};
use yew::prelude::*;

use crate::{
    settings::{Backend, Settings},
    state::State,
    views::{Answer, Distillation, Picker, Rats, Tan},
    worker::{Order, Report, Worker},
};

const SAMPLES: [(&str, &str); 5] = [
    ("Español", "La paella estaba deliciosa, pero el camarero fue grosero."),
    ("Français", "Les desserts sont excellents, mais le service est beaucoup trop lent."),
    ("Nederlands", "De soep was heerlijk, maar de ober was onvriendelijk."),
    ("Русский", "Пицца была очень вкусной, но официант нам нагрубил."),
    ("English", "We loved the fish soup, but the music was far too loud."),
];

pub enum Action {
    Type(String),
    NameAspects(String),
    ChooseSentence(usize),
    ChooseExample(usize),
    Retry,
    Hear(Report),
}

pub struct App {
    settings: Settings,
    state: State,
    /// The worker, or why there is none.
    worker: Result<Worker, String>,
    backend: Option<Backend>,
    megabytes: usize,
}

impl Component for App {
    type Message = Action;
    type Properties = ();

    fn create(context: &Context<Self>) -> Self {
        let settings = Settings::from_address();
        let state = State::new(settings.text.clone().unwrap_or_else(|| SAMPLES[0].1.into()));
        let worker = start_worker(context, &settings.model, settings.backend);
        Self { settings, state, worker, backend: None, megabytes: 0 }
    }

    fn update(&mut self, context: &Context<Self>, action: Action) -> bool {
        match action {
            Action::Type(text) => self.state.text = text,
            Action::NameAspects(aspects) => self.state.aspects = aspects,
            Action::ChooseSentence(sentence) => self.state.sentence = sentence,
            Action::ChooseExample(example) => self.state.example = example,
            Action::Retry => self.worker = start_worker(context, &self.settings.model, self.settings.backend),
            Action::Hear(Report::Chose(backend)) => self.backend = Some(backend),
            Action::Hear(Report::Downloaded(megabytes)) => self.megabytes = megabytes,
            Action::Hear(Report::Ready(about)) => self.state.about = Some(about),
            Action::Hear(Report::Answer(analysis)) => self.state.receive(analysis),
            Action::Hear(Report::Failed(reason)) => {
                self.state.disconnect();
                self.megabytes = 0;
                self.worker = Err(reason);
            }
        }
        if let (Ok(worker), Some(query)) = (&self.worker, self.state.next_query()) {
            worker.send(&Order::Analyze(query));
        }
        true
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let link = context.link();
        let records = self.state.about.as_ref().map(|about| about.teacher_records.clone());
        html! {
            <>
                { self.form(context) }
                <div id="results" aria-busy={(!self.state.review_is_current()).to_string()}>{ self.results(context) }</div>
                if let Some(records) = records.filter(|_| self.settings.shows("distillation")) {
                    <Distillation {records} chosen={self.state.example} student={self.state.student().cloned()}
                        on_choose={link.callback(Action::ChooseExample)} />
                }
                if let Some(about) = &self.state.about {
                    <footer>{ &about.terms }</footer>
                }
            </>
        }
    }
}

impl App {
    fn form(&self, context: &Context<Self>) -> Html {
        let link = context.link();
        let on_type = link.callback(|event: InputEvent| {
            Action::Type(event.target_unchecked_into::<HtmlTextAreaElement>().value())
        });
        let on_name = link.callback(|event: InputEvent| {
            Action::NameAspects(event.target_unchecked_into::<HtmlInputElement>().value())
        });
        html! {
            <section id="form">
                <label for="review">{ "Review" }</label>
                <textarea id="review" rows="2" spellcheck="false" value={self.state.text.clone()} oninput={on_type} />
                <div class="row">
                    for (language, text) in SAMPLES {
                        <button onclick={link.callback(move |_| Action::Type(text.into()))}>{ language }</button>
                    }
                    <input id="aspects" type="text" aria-label="Aspects to judge, separated by commas"
                        placeholder="Name your own aspects, with commas" value={self.state.aspects.clone()} oninput={on_name} />
                </div>
                <p id="status" role="status" class="note">{ self.status(context) }</p>
            </section>
        }
    }

    fn status(&self, context: &Context<Self>) -> Html {
        match (&self.worker, &self.state.about, self.backend) {
            (Err(reason), ..) => html! {
                <span class="error">
                    { format!("The model cannot run: {reason}. ") }
                    <button onclick={context.link().callback(|_| Action::Retry)}>{ "Try again" }</button>
                </span>
            },
            (_, None, _) => format!("Loading the model: {} MB so far…", self.megabytes).into(),
            (_, _, Some(Backend::Webgpu)) => "Running on WebGPU.".into(),
            _ => "Running on the CPU.".into(),
        }
    }

    fn results(&self, context: &Context<Self>) -> Html {
        let Some(analysis) = self.state.review() else { return Html::default() };
        let sentences = analysis.sentences.as_deref().unwrap_or_default();
        let chosen = self.state.sentence.min(sentences.len().saturating_sub(1));
        let openings = sentences.iter().map(|sentence| {
            sentence.words.iter().take(8).map(|word| word.text.as_str()).collect::<Vec<_>>().join(" ")
        });
        html! {
            <>
                <Answer {analysis} />
                if sentences.len() > 1 {
                    <Picker id="sentence" label="Sentence to look into" options={openings.collect::<Vec<_>>()} {chosen}
                        on_choose={context.link().callback(Action::ChooseSentence)} />
                }
                if let Some(sentence) = sentences.get(chosen) {
                    if self.settings.shows("tan") {
                        <Tan sentence={sentence.clone()} />
                    }
                    if self.settings.shows("rats") {
                        <Rats sentence={sentence.clone()} />
                    }
                }
            </>
        }
    }
}

fn start_worker(context: &Context<App>, model: &str, backend: Backend) -> Result<Worker, String> {
    Worker::start(context.link().callback(Action::Hear))
        .inspect(|worker| worker.send(&Order::Load { model, backend }))
}
