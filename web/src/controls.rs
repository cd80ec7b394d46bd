//! The buttons, fields and other small controls that the views share.

use std::ops::RangeInclusive;

use web_sys::{HtmlInputElement, HtmlSelectElement};
use yew::prelude::*;

/// Makes an event handler that calls `callback` only for the events that `convert` turns into a value.
pub fn filter_events<E: 'static, T: 'static>(
    callback: &Callback<T>,
    convert: impl Fn(E) -> Option<T> + 'static,
) -> Callback<E> {
    let callback = callback.clone();
    Callback::from(move |event| {
        if let Some(value) = convert(event) {
            callback.emit(value);
        }
    })
}

/// Makes a button. A disabled one gets `aria-disabled` and not `disabled`, because with `disabled` it
/// would lose the keyboard's focus.
pub fn button(label: &str, is_enabled: bool, on_press: Callback<()>) -> Html {
    let onclick = move |_| {
        if is_enabled {
            on_press.emit(());
        }
    };
    html! { <button aria-disabled={(!is_enabled).then_some("true")} {onclick}>{ label }</button> }
}

pub fn main_button(label: &str, on_press: Callback<()>) -> Html {
    html! { <button class="main" onclick={on_press.reform(|_| ())}>{ label }</button> }
}

pub fn toggle(label: &str, is_on: bool, on_press: Callback<()>) -> Html {
    html! { <button aria-pressed={is_on.to_string()} onclick={on_press.reform(|_| ())}>{ label }</button> }
}

fn input_value(event: InputEvent) -> String {
    event.target_unchecked_into::<HtmlInputElement>().value()
}

pub fn slider(
    label: &str,
    range: RangeInclusive<f32>,
    step: f32,
    value: f32,
    on_slide: Callback<String>,
) -> Html {
    html! {
        <label class="field">
            { label }
            <input
                type="range"
                aria-label={label.to_owned()}
                min={range.start().to_string()}
                max={range.end().to_string()}
                step={step.to_string()}
                value={value.to_string()}
                oninput={on_slide.reform(input_value)}
            />
            <output aria-hidden="true">{ value.to_string() }</output>
        </label>
    }
}

/// Makes a field to type in. `input_type` is `text` or `number`.
pub fn field(
    label: &str,
    input_type: &'static str,
    placeholder: &'static str,
    value: &str,
    on_type: Callback<String>,
) -> Html {
    html! {
        <label class="field">
            { label }
            <input type={input_type} {placeholder} value={value.to_owned()} oninput={on_type.reform(input_value)} />
        </label>
    }
}

/// Makes a drop-down list. `on_choose` receives the index of the chosen option.
pub fn picker(
    label: &str,
    options: impl IntoIterator<Item = String>,
    chosen: usize,
    on_choose: Callback<usize>,
) -> Html {
    let onchange = on_choose
        .reform(|event: Event| event.target_unchecked_into::<HtmlSelectElement>().selected_index() as usize);
    // After a visitor has used the list, the browser ignores `selected` on the existing options. The key
    // changes with `selected`, so that Yew makes a new option, on which the attribute has an effect.
    let options = options.into_iter().enumerate().map(|(index, text)| {
        let selected = index == chosen;
        html! { <option key={format!("{index} {selected}")} {selected}>{ text }</option> }
    });
    html! {
        <label class="field">
            { label }
            <select aria-label={label.to_owned()} {onchange}>{ for options }</select>
        </label>
    }
}
