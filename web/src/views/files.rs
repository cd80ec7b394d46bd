//! A visitor's own file of reviews, and their own model.

use std::rc::Rc;

use polyaspect_figures::report::{Order, overview, table};
use serde_json::{Value, json};
use yew::prelude::*;

use super::section;
use crate::{
    controls::{button, field},
    drawing::{clicked, drawn},
    host::{FileState, Host},
    scene::Scene,
};

const LEAD: &str = "Drop a file of reviews (CSV, TSV, a workbook, JSON or text), or a model that you trained. Nothing leaves your browser.";

/// An option of the command that reads reviews, as a field.
struct ReaderOption {
    key: &'static str,
    label: &'static str,
    input_type: &'static str,
    hint: &'static str,
}

const OPTIONS: [ReaderOption; 6] = [
    ReaderOption { key: "column", label: "Column", input_type: "text", hint: "one, or 2 + 3" },
    ReaderOption { key: "header", label: "Header line", input_type: "number", hint: "" },
    ReaderOption { key: "sheet", label: "Sheet", input_type: "text", hint: "" },
    ReaderOption { key: "separator", label: "Separator", input_type: "text", hint: "; or tab or none" },
    ReaderOption { key: "quotes", label: "Quotes", input_type: "text", hint: "csv or text" },
    ReaderOption { key: "encoding", label: "Encoding", input_type: "text", hint: "utf-8" },
];

/// What the visitor has typed in each field.
type Typed = [String; OPTIONS.len()];

/// The options as the reader takes them.
fn reader_options(typed: &Typed) -> Value {
    let [column, header, sheet, separator, quotes, encoding] =
        typed.each_ref().map(|value| Some(value.trim()).filter(|value| !value.is_empty()));
    let columns = Vec::from_iter(column.iter().flat_map(|names| names.split(" + ")));
    let header = header.and_then(|line| line.parse::<usize>().ok());
    json!({"columns": columns, "header": header, "sheet": sheet, "separator": separator, "quotes": quotes, "encoding": encoding})
}

#[derive(Properties, PartialEq)]
pub struct Props {
    pub scene: Rc<Scene>,
    pub file: Option<Rc<FileState>>,
    /// The name of the model, if it is not the built-in one.
    pub model: Option<String>,
}

#[component]
pub fn Files(Props { scene, file, model }: &Props) -> Html {
    let (options, order) = (use_state(Typed::default), use_state(Order::default));
    let with_host = |act: fn(&Host)| {
        let host = scene.host.clone();
        Callback::from(move |()| act(&host))
    };
    let summarise = {
        let scene = scene.clone();
        Callback::from(move |typed: Typed| {
            let mut options = reader_options(&typed);
            options["aspects"] = scene.settings.list("aspects").collect();
            options["domain"] = scene.settings.list("domain").next().into();
            scene.host.summarise(&options.to_string());
        })
    };
    let take = {
        let (host, summarise, options) = (scene.host.clone(), summarise.clone(), options.setter());
        Callback::from(move |event: Event| {
            if host.take(&event) {
                options.set(Default::default());
                summarise.emit(Default::default());
            }
        })
    };
    let option = |(at, option): (usize, &ReaderOption)| {
        let (all, setter) = ((*options).clone(), options.setter());
        field(
            option.label,
            option.input_type,
            option.hint,
            &options[at],
            Callback::from(move |value| {
                let mut all = all.clone();
                all[at] = value;
                setter.set(all);
            }),
        )
    };
    let form = |action: &str| {
        let typed = (*options).clone();
        html! { <div class="row">{ for OPTIONS.iter().enumerate().map(&option) }{ button(action, true, summarise.reform(move |()| typed.clone())) }</div> }
    };
    let sort = {
        let order = order.clone();
        move |event: MouseEvent| {
            if let Some(column) = clicked(&event).and_then(|column| column.parse().ok()) {
                order.set(Order { column, is_reversed: column == order.column && !order.is_reversed });
            }
        }
    };

    let outcome = file.as_deref().map(|FileState { name, state, error, description, total, summary }| match (error, summary.as_ref().zip(*total)) {
        (Some(error), _) => {
            let error = OPTIONS.iter().fold(error.clone(), |error, option| error.replace(&format!("--{}", option.key), &format!("“{}”", option.label)));
            html! {
                <>
                    <p class="error" role="alert">{ format!("{name}: {error}") }</p>
                    { form("Try again") }
                </>
            }
        }
        (None, None) => html! { <p class="note">{ format!("{name}: {}", if state == "running" { "waiting for the model." } else { "cancelled." }) }</p> },
        (None, Some((summary, total))) => html! {
            <>
                <div class="row">
                    <span id="file-status">{ format!("{name}: {} of {total} reviews", summary.reviews) }{ (state != "running" && summary.reviews < total).then_some(", cancelled") }</span>
                    if state == "running" {
                        <progress aria-label="Reviews" max={total.to_string()} value={summary.reviews.to_string()} />
                        { button("Cancel", true, with_host(Host::cancel)) }
                    } else {
                        { button("Download CSV", true, with_host(|host| host.save_results("csv"))) }
                        { button("Download JSON Lines", true, with_host(|host| host.save_results("jsonl"))) }
                        { button("Download report", true, with_host(|host| host.save_results("html"))) }
                    }
                </div>
                <details>
                    <summary>{ format!("Read as: {}", description.as_deref().unwrap_or("")) }</summary>
                    { form("Read again") }
                </details>
                <p class="note">{ overview(summary) }</p>
                <div onclick={sort}>{ drawn(table(summary, Some(*order))) }</div>
            </>
        },
    });
    let body = html! {
        <>
            <div class="row drop" ondragover={|event: DragEvent| event.prevent_default()} ondrop={take.reform(|event: DragEvent| (**event).clone().into())}>
                <label class="field">{ "Reviews" }<input id="reviews-file" type="file" onchange={take.clone()} /></label>
                <label class="field">{ "Model" }<input id="model-file" type="file" accept=".safetensors" onchange={take} /></label>
                if model.is_some() { { button("Use the built-in model", true, with_host(Host::use_built_in)) } }
            </div>
            { outcome }
        </>
    };
    section(scene, "files", ["Your own reviews and model", ""], LEAD, body)
}
