//! Writes numbers and polarities as text, in the same way in every figure.

use polyaspect_core::analysis::Polarity;

/// Writes a probability as a whole percentage.
pub fn percent(probability: f32) -> String {
    format!("{:.0}%", 100.0 * probability)
}

/// Writes a number with its sign. A number that rounds to zero gets no sign.
pub fn signed(number: f32, decimals: usize) -> String {
    let text = format!("{number:+.decimals$}");
    let rounds_to_zero = !text.contains(|c| ('1'..='9').contains(&c));
    if rounds_to_zero { text[1..].into() } else { text }
}

/// Returns the symbol of a polarity. Figures show it beside the colour, for readers who cannot tell
/// the colours apart.
pub fn sign(polarity: Polarity) -> &'static str {
    match polarity {
        Polarity::Positive => "+",
        Polarity::Negative => "−",
        Polarity::Neutral => "=",
    }
}
