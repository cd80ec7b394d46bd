//! The view in which a visitor opens a file of reviews, or a model that they trained.

use std::rc::Rc;

use polyaspect_figures::{
    report::{SortOrder, overview, table},
    summary::Summary,
};
use serde_json::json;
use yew::prelude::*;

use super::section::Section;
use crate::{
    context::ViewContext,
    controls::{button, field},
    drawing::{clicked_button, to_html},
    events::FileState,
    host::Host,
};

const SECTION: Section = Section {
    id: "files",
    title: "Your own reviews and model",
    method: "",
    introduction: "Drop a file of reviews (CSV, TSV, a workbook, JSON or text), or a model that you trained. \
        Nothing leaves your browser.",
};

/// One of the command's options for reading reviews. The page shows it as a field.
struct ReaderOption {
    /// The name on the command line, without its dashes.
    name: &'static str,
    label: &'static str,
    input_type: &'static str,
    hint: &'static str,
}

const READER_OPTIONS: [ReaderOption; 6] = [
    ReaderOption { name: "column", label: "Column", input_type: "text", hint: "one, or 2 + 3" },
    ReaderOption { name: "header", label: "Header line", input_type: "number", hint: "" },
    ReaderOption { name: "sheet", label: "Sheet", input_type: "text", hint: "" },
    ReaderOption { name: "separator", label: "Separator", input_type: "text", hint: "; or tab or none" },
    ReaderOption { name: "quotes", label: "Quotes", input_type: "text", hint: "csv or text" },
    ReaderOption { name: "encoding", label: "Encoding", input_type: "text", hint: "utf-8" },
];

/// What the visitor has typed for each of the [`READER_OPTIONS`].
type FieldValues = [String; READER_OPTIONS.len()];

#[derive(Properties, PartialEq)]
pub struct FilesProps {
    pub context: Rc<ViewContext>,
    pub file: Option<Rc<FileState>>,
    /// The name of the model, or `None` for the built-in model.
    pub model_name: Option<String>,
}

#[component]
pub fn Files(FilesProps { context, file, model_name }: &FilesProps) -> Html {
    let fields = use_state(FieldValues::default);
    let order = use_state(SortOrder::default);

    let on_file = {
        let context = context.clone();
        let fields = fields.setter();
        Callback::from(move |event: Event| {
            let holds_reviews = context.host.take_file(&event);
            if holds_reviews {
                fields.set(FieldValues::default());
                summarise(&context, &FieldValues::default());
            }
        })
    };
    let ondrop = on_file.reform(|event: DragEvent| Event::clone(&event));
    // A browser allows a drop only where the default of `dragover` is prevented.
    let ondragover = |event: DragEvent| event.prevent_default();
    let body = html! {
        <>
            <div class="row drop" {ondragover} {ondrop}>
                <label class="field">
                    { "Reviews" }
                    <input id="reviews-file" type="file" onchange={on_file.clone()} />
                </label>
                <label class="field">
                    { "Model" }
                    <input id="model-file" type="file" accept=".safetensors" onchange={on_file} />
                </label>
                if model_name.is_some() {
                    { host_button("Use the built-in model", &context.host, Host::use_built_in_model) }
                }
            </div>
            if let Some(file) = file { { file_outcome(context, file, &fields, &order) } }
        </>
    };
    SECTION.with_body(context, body)
}

/// Starts the analysis of the file that the host has taken.
fn summarise(context: &ViewContext, fields: &FieldValues) {
    let [column, header, sheet, separator, quotes, encoding] =
        fields.each_ref().map(|value| Some(value.trim()).filter(|value| !value.is_empty()));
    let columns: Vec<&str> = column.map_or_default(|names| names.split(" + ").collect());
    let options = json!({
        "columns": columns,
        "header": header.and_then(|line| line.parse::<usize>().ok()),
        "sheet": sheet,
        "separator": separator,
        "quotes": quotes,
        "encoding": encoding,
        "aspects": Vec::from_iter(context.settings.list("aspects")),
        "domain": context.settings.list("domain").next(),
    });
    context.host.summarise_file(&options.to_string());
}

fn host_button(label: &str, host: &Host, on_press: fn(&Host)) -> Html {
    let host = host.clone();
    button(label, true, Callback::from(move |()| on_press(&host)))
}

/// Shows the file's error, or else the summary of the reviews that have been analysed so far.
fn file_outcome(
    context: &Rc<ViewContext>,
    file: &FileState,
    fields: &UseStateHandle<FieldValues>,
    order: &UseStateHandle<SortOrder>,
) -> Html {
    let name = &file.name;
    if let Some(error) = &file.error {
        return html! {
            <>
                <p class="error" role="alert">{ format!("{name}: {}", with_field_labels(error)) }</p>
                { options_form(context, fields, "Try again") }
            </>
        };
    }
    let (Some(summary), Some(total)) = (&file.summary, file.total) else {
        let status = if file.is_running { "waiting for the model." } else { "cancelled." };
        return html! { <p class="note">{ format!("{name}: {status}") }</p> };
    };

    let host = &context.host;
    let was_cancelled = !file.is_running && summary.reviews < total;
    html! {
        <>
            <div class="row">
                <span id="file-status">
                    { format!("{name}: {} of {total} reviews", summary.reviews) }
                    if was_cancelled { { ", cancelled" } }
                </span>
                if file.is_running {
                    <progress aria-label="Reviews" max={total.to_string()} value={summary.reviews.to_string()} />
                    { host_button("Cancel", host, Host::cancel_file) }
                } else {
                    { host_button("Download CSV", host, |host| host.save_results("csv")) }
                    { host_button("Download JSON Lines", host, |host| host.save_results("jsonl")) }
                    { host_button("Download report", host, |host| host.save_results("html")) }
                }
            </div>
            <details>
                <summary>{ format!("Read as: {}", file.description.as_deref().unwrap_or("")) }</summary>
                { options_form(context, fields, "Read again") }
            </details>
            <p class="note">{ overview(summary) }</p>
            { sortable_table(summary, order) }
        </>
    }
}

/// The reader's errors name options of the command line. This puts the labels of the fields in their place.
fn with_field_labels(error: &str) -> String {
    let mut message = error.to_owned();
    for option in READER_OPTIONS {
        message = message.replace(&format!("--{}", option.name), &format!("“{}”", option.label));
    }
    message
}

/// Makes the fields for the reader's options, and a button that reads the file with them.
fn options_form(context: &Rc<ViewContext>, fields: &UseStateHandle<FieldValues>, button_label: &str) -> Html {
    let on_type = |index: usize| {
        let fields = fields.clone();
        Callback::from(move |value| {
            let mut values = FieldValues::clone(&fields);
            values[index] = value;
            fields.set(values);
        })
    };
    let on_press = {
        let context = context.clone();
        let fields = fields.clone();
        Callback::from(move |()| summarise(&context, &fields))
    };
    html! {
        <div class="row">
            for (index, option) in READER_OPTIONS.iter().enumerate() {
                { field(option.label, option.input_type, option.hint, &fields[index], on_type(index)) }
            }
            { button(button_label, true, on_press) }
        </div>
    }
}

/// Shows the table of aspects. A click on a column's title sorts by it, and a second click reverses the order.
fn sortable_table(summary: &Summary, order: &UseStateHandle<SortOrder>) -> Html {
    let table = table(summary, Some(**order));
    let order = order.clone();
    let onclick = move |event: MouseEvent| {
        if let Some(column) = clicked_button(&event).and_then(|column| column.parse().ok()) {
            order.set(SortOrder { column, is_reversed: column == order.column && !order.is_reversed });
        }
    };
    html! { <div {onclick}>{ to_html(table) }</div> }
}
