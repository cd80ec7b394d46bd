//! The heading and the introduction that stand above a view.

use yew::prelude::*;

use super::tour::toured_view;
use crate::context::ViewContext;

pub struct Section {
    pub id: &'static str,
    /// Says what the view shows. If it is empty, the section has no heading and no introduction.
    pub title: &'static str,
    /// The name of the method, which follows the title in smaller letters.
    pub method: &'static str,
    pub introduction: &'static str,
}

impl Section {
    pub fn with_body(&self, context: &ViewContext, body: Html) -> Html {
        let is_toured = toured_view(&context.settings) == Some(self.id);
        html! {
            <section id={self.id} class={classes!("view", is_toured.then_some("toured"))}>
                if !self.title.is_empty() {
                    <h2>{ self.title }{ " " }<small>{ self.method }</small></h2>
                    <p class="note lead">{ self.introduction }</p>
                }
                { body }
            </section>
        }
    }

    /// Shows the section with a note that says why it has no figure.
    pub fn without_figure(&self, context: &ViewContext) -> Html {
        let reason = if context.analysis.is_some() {
            "There is nothing to show for this text."
        } else {
            "Waiting for the model."
        };
        self.with_body(context, html! { <p class="note">{ reason }</p> })
    }
}
