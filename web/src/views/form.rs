//! The form in which a visitor writes a review or picks an example, and names the aspects and the domain.

use polyaspect_core::domain::EACH;
use web_sys::HtmlTextAreaElement;
use yew::prelude::*;

use crate::{
    context::ViewContext,
    controls::{button, field, picker, toggle},
    settings::change_or_reset,
};

pub fn review_form(context: &ViewContext, text: &str) -> Html {
    let oninput = context
        .set_from_input("text")
        .reform(|event: InputEvent| event.target_unchecked_into::<HtmlTextAreaElement>().value());
    let aspects = context.settings.get("aspects").unwrap_or("");
    let on_aspects = context.change_settings.reform(|aspects| vec![change_or_reset("aspects", aspects)]);
    html! {
        <div id="form">
            <textarea
                id="review"
                aria-label="Review"
                placeholder="Write a review"
                rows="2"
                dir="auto"
                spellcheck="false"
                value={text.to_owned()}
                {oninput}
            />
            <div class="row examples" role="group" aria-label="Examples">{ example_buttons(context, text) }</div>
            <div class="row">
                if context.settings.shows_all_views() {
                    { button("Take the tour", true, context.set_to("tour", Some("1".into()))) }
                }
                { field("Aspects", "text", "any, with commas", aspects, on_aspects) }
                { domain_picker(context) }
            </div>
        </div>
    }
}

/// Makes a button for each of the model's example sentences, labelled with its language.
fn example_buttons(context: &ViewContext, text: &str) -> Html {
    let Some(about) = &context.about else { return Html::default() };
    let mut examples: Vec<_> = about.teacher_records.iter().map(|record| &record.pair).collect();
    // A sentence has one record for each of its aspects.
    examples.dedup_by_key(|example| &example.translation);
    let buttons = examples.into_iter().map(|example| {
        let changes = vec![("text", Some(example.translation.clone())), ("aspects", None), ("domain", None)];
        let on_press = context.change_settings.reform(move |()| changes.clone());
        toggle(&context.host.language_name(&example.language), example.translation == text, on_press)
    });
    buttons.collect()
}

fn domain_picker(context: &ViewContext) -> Html {
    // The first two options leave the domain to the model, and differ only for a file.
    let mut domains = vec![None, Some(EACH.to_owned())];
    let mut names = vec!["automatic".to_owned(), "automatic, for each review".to_owned()];
    if let Some(about) = &context.about {
        domains.extend(about.domains.iter().cloned().map(Some));
        names.extend(about.domains.iter().cloned());
    }
    let chosen = domains.iter().position(|domain| domain.as_deref() == context.settings.get("domain"));
    let on_choose =
        context.change_settings.reform(move |index: usize| vec![("domain", domains[index].clone())]);
    picker("Domain", names, chosen.unwrap_or(0), on_choose)
}
