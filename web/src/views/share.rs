//! The menu under each view. It saves the view as a picture, and writes a link to it and the HTML that
//! embeds it in a lesson.

use std::rc::Rc;

use polyaspect_figures::{Element, element};
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use crate::{context::ViewContext, controls::button, host::Host, settings::change_or_reset};

/// The values that the setting `hide` can list, each with its label in the menu.
const HIDEABLE_PARTS: [(&str, &str); 4] = [
    ("text", "the review's box"),
    ("controls", "the controls"),
    ("notes", "the notes"),
    ("share", "this menu"),
];
const IFRAME_HEIGHT_PIXELS: usize = 720;

#[derive(Properties, PartialEq)]
pub struct ShareProps {
    pub context: Rc<ViewContext>,
    pub view: &'static str,
    /// Draws the view's figure for a file. It is called only when the visitor saves one.
    pub draw_for_file: Callback<(), Element>,
    #[prop_or_default]
    pub children: Html,
}

#[component]
pub fn Share(props: &ShareProps) -> Html {
    let is_open = use_state(|| false);
    let hidden_parts = use_state(|| vec!["share"]);
    let copy_status = use_state(|| "");
    let ontoggle = {
        let is_open = is_open.setter();
        move |event: Event| {
            is_open.set(event.target_unchecked_into::<web_sys::Element>().has_attribute("open"))
        }
    };
    html! {
        <details class="share" {ontoggle}>
            <summary>{ "Save, link or embed" }</summary>
            if *is_open { { menu(props, &hidden_parts, &copy_status) } }
            { props.children.clone() }
        </details>
    }
}

fn menu(
    props: &ShareProps,
    hidden_parts: &UseStateHandle<Vec<&'static str>>,
    copy_status: &UseStateHandle<&'static str>,
) -> Html {
    let host = &props.context.host;
    let snippets = Snippets::of(&props.context, props.view, hidden_parts);
    html! {
        <>
            <div class="row">
                { save_button(props, "svg") }
                { save_button(props, "png") }
                { copy_button("Copy link", &snippets.link, host, copy_status.setter()) }
                { copy_button("Copy element", &snippets.element, host, copy_status.setter()) }
                { copy_button("Copy iframe", &snippets.iframe, host, copy_status.setter()) }
                <span class="note" role="status">{ **copy_status }</span>
            </div>
            <div class="row" role="group" aria-label="Hide in the embed">
                <span class="note">{ "In the embed, hide" }</span>
                for (part, label) in HIDEABLE_PARTS { { hide_checkbox(part, label, hidden_parts) } }
            </div>
            <pre class="link" tabindex="0">{ snippets.link }</pre>
            <pre class="snippet" tabindex="0">{ snippets.element }</pre>
            <pre class="frame" tabindex="0">{ snippets.iframe }</pre>
        </>
    }
}

/// The three texts that a visitor can copy.
struct Snippets {
    /// The URL of the page in its current state.
    link: String,
    /// The HTML that embeds the view as a `<polyaspect-demo>` element.
    element: String,
    /// The HTML that embeds the view in an `<iframe>`.
    iframe: String,
}

impl Snippets {
    fn of(context: &ViewContext, view: &str, hidden_parts: &[&str]) -> Self {
        let host = &context.host;
        let text = match &context.analysis {
            Some(analysis) if view != "lab" => Some(analysis.text.clone()),
            _ => None,
        };
        let model = context.settings.get("model").map(|model| host.model_url(model));
        let page_settings = context.settings.with_text(text).with([("model", model)]);

        // The answer cannot be shown alone, so its embed shows all the views.
        let embedded_view = if view == "answer" { "all" } else { view };
        let embed_settings = page_settings.with([
            ("view", Some(embedded_view.into())),
            change_or_reset("hide", hidden_parts.join(",")),
            ("tour", None),
        ]);
        let script = element("script").set("type", "module").set("src", host.script_url());
        let mut demo = element("polyaspect-demo");
        for (key, value) in embed_settings.entries() {
            demo = demo.set(key, value);
        }
        let iframe = element("iframe")
            .set("src", host.page_url(&embed_settings.to_json()))
            .set("title", "polyaspect")
            .set("width", "100%")
            .set("height", IFRAME_HEIGHT_PIXELS);

        Self {
            link: host.page_url(&page_settings.to_json()),
            element: format!("{script}\n{demo}"),
            iframe: iframe.to_string(),
        }
    }
}

fn save_button(props: &ShareProps, extension: &str) -> Html {
    let host = props.context.host.clone();
    let draw_for_file = props.draw_for_file.clone();
    let file_name = format!("polyaspect-{}.{extension}", props.view);
    let on_press =
        Callback::from(move |()| host.save_figure(&file_name, &draw_for_file.emit(()).to_string()));
    button(&format!("Save as {}", extension.to_uppercase()), true, on_press)
}

fn copy_button(label: &str, text: &str, host: &Host, status: UseStateSetter<&'static str>) -> Html {
    let host = host.clone();
    let text = text.to_owned();
    button(
        label,
        true,
        Callback::from(move |()| spawn_local(copy(host.clone(), text.clone(), status.clone()))),
    )
}

async fn copy(host: Host, text: String, status: UseStateSetter<&'static str>) {
    match host.copy(&text).await {
        Ok(_) => status.set("Copied."),
        Err(_) => status.set("The browser would not copy it: select it below."),
    }
}

fn hide_checkbox(part: &'static str, label: &str, hidden_parts: &UseStateHandle<Vec<&'static str>>) -> Html {
    let is_hidden = hidden_parts.contains(&part);
    let hidden_parts = hidden_parts.clone();
    let onchange = move |_| {
        let mut parts = hidden_parts.to_vec();
        if is_hidden {
            parts.retain(|&hidden| hidden != part);
        } else {
            parts.push(part);
        }
        hidden_parts.set(parts);
    };
    html! { <label><input type="checkbox" checked={is_hidden} {onchange} />{ label }</label> }
}
