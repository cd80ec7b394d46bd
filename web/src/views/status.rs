//! The line under the form. It says where the model runs, or why there is no answer.

use yew::prelude::*;

use crate::{controls::button, events::ModelStatus, host::Host, state::State};

/// Makes the line. `error` is the reason why the review got no answer, if there is such a reason.
pub fn status_line(host: &Host, state: &State, is_recorded: bool, error: Option<String>) -> Html {
    let message = match (&state.status, error) {
        (ModelStatus::Failed(reason), _) => failure(host, reason),
        (_, Some(error)) => html! { <span class="error">{ format!("No answer: {error}.") }</span> },
        (&ModelStatus::Loading { received, total }, None) => download_progress(received, total),
        (ModelStatus::Ready(_), None) => running_message(state).into(),
    };
    html! {
        <p id="status" role="status" class="note">
            if is_recorded { <span class="badge">{ "Recorded" }</span> }
            { message }
        </p>
    }
}

fn failure(host: &Host, reason: &str) -> Html {
    let host = host.clone();
    html! {
        <span class="error">
            { format!("The model cannot run: {reason}. ") }
            { button("Try again", true, Callback::from(move |()| host.retry())) }
        </span>
    }
}

fn download_progress(received_bytes: f32, total_bytes: f32) -> Html {
    let is_total_known = total_bytes > 0.0;
    // A `progress` element without a value shows only that something is happening.
    let value = is_total_known.then(|| received_bytes.to_string());
    html! {
        <>
            { "Loading the model" }
            <span aria-hidden="true">
                { format!(": {:.0} MB", received_bytes / 1e6) }
                if is_total_known { { format!(" of {:.0}", total_bytes / 1e6) } }
            </span>
            <progress aria-label="Download" max={total_bytes.max(1.0).to_string()} {value} />
        </>
    }
}

fn running_message(state: &State) -> String {
    let backend = if state.backend == "webgpu" { "WebGPU" } else { "the CPU" };
    let running = match &state.model_name {
        Some(name) => format!("Running {name} on {backend}."),
        None => format!("Running on {backend}."),
    };
    if state.note.is_empty() { running } else { format!("{running} {}", state.note) }
}
