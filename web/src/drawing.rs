//! Puts a drawing from `polyaspect_figures` on the page, and finds which of its buttons was pressed.
//!
//! A drawing has no event handlers. Each of its buttons has the attribute `data-act`, whose value says
//! which button it is, and one handler around the drawing reads that value.

use polyaspect_figures::{Element, Node};
use wasm_bindgen::JsCast;
use web_sys::SvgElement;
use yew::{prelude::*, virtual_dom::VTag};

pub fn to_html(element: Element) -> Html {
    let mut tag = VTag::new(element.name);
    for (name, value) in element.attributes {
        tag.add_attribute(name, value);
    }
    tag.key = element.key.map(Into::into);
    tag.add_children(element.children.into_iter().map(|child| match child {
        Node::Element(element) => to_html(element),
        Node::Text(text) => text.into(),
    }));
    tag.into()
}

fn target_button(event: &Event) -> Option<web_sys::Element> {
    event.target_dyn_into::<web_sys::Element>()?.closest("[data-act]").ok()?
}

/// Returns the `data-act` of the button that was clicked.
pub fn clicked_button(event: &Event) -> Option<String> {
    target_button(event)?.get_attribute("data-act")
}

/// Handles a key on a button. Enter and Space press the button, and then its `data-act` is returned.
/// The arrow keys move the focus to a neighbouring button.
pub fn handle_key(event: &KeyboardEvent) -> Option<String> {
    let button = target_button(event)?;
    let neighbour = match event.key().as_str() {
        "Enter" | " " => {
            event.prevent_default();
            return button.get_attribute("data-act");
        }
        "ArrowRight" => button.next_element_sibling(),
        "ArrowLeft" => button.previous_element_sibling(),
        _ => None,
    };
    if let Some(neighbour) = neighbour {
        neighbour.unchecked_into::<SvgElement>().focus().ok();
        event.prevent_default();
    }
    None
}
