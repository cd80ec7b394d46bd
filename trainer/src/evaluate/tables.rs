//! Scores and mistakes as tables for people.

use std::collections::BTreeMap;

use comfy_table::{CellAlignment, Table};
use polyaspect_model::metrics::{MaskScores, Mistake, Overlaps, Scores, Share};
use serde_json::json;

use crate::terminal::{plain_table, printable};

/// Every column but the first holds numbers.
fn align_numbers(table: &mut Table) {
    for column in table.column_iter_mut().skip(1) {
        column.set_cell_alignment(CellAlignment::Right);
    }
}

fn shares<'a>(rows: impl IntoIterator<Item = (&'a str, Share)>) -> String {
    let mut table = plain_table(["", "count", "of", "percent"]);
    for (name, Share { of, count, percent }) in rows {
        table.add_row([printable(name), count.to_string(), of.to_string(), format!("{percent:.1}")]);
    }
    align_numbers(&mut table);
    table.trim_fmt()
}

pub(super) fn named_shares(rows: &BTreeMap<String, Share>) -> String {
    shares(rows.iter().map(|(name, &share)| (&name[..], share)))
}

pub(super) fn mask_table(scores: &MaskScores) -> String {
    shares([
        ("words kept", scores.kept_words),
        ("mixed sentences with different masks", scores.different),
        ("right in mixed sentences", scores.mixed),
        ("  with random masks of the same size", scores.mixed_at_random),
        ("right in all sentences", scores.whole),
        ("  with the kept words deleted", scores.without_kept),
        ("  with as many others deleted", scores.without_others),
    ])
}

pub(super) fn mistake_table(mistakes: &[Mistake]) -> String {
    let mut table = plain_table(["", "aspect", "gold", "found", "evidence"]);
    for Mistake { kind, aspect, gold, found, evidence } in mistakes {
        let kind = json!(kind).as_str().unwrap_or_default().replace('_', " ");
        table.add_row(
            [&kind, aspect, gold.unwrap_or(""), found.unwrap_or(""), &evidence.join(" … ")].map(printable),
        );
    }
    table.trim_fmt()
}

/// The scores as a table for people.
pub fn table(scores: &Scores) -> String {
    let mut table = plain_table(["", "gold", "found", "correct", "precision", "recall", "F1", "accuracy"]);
    let percent = |share: f64| format!("{share:.1}");
    for (name, matches) in [
        ("terms", scores.terms),
        ("terms with polarity", scores.terms_with_polarity),
        ("categories", scores.categories),
    ] {
        let counts = [matches.gold, matches.predicted, matches.correct].map(|count| count.to_string());
        table.add_row(
            [
                &[name.into()],
                &counts[..],
                &[matches.precision(), matches.recall(), matches.f1()].map(percent),
            ]
            .concat(),
        );
    }
    let Overlaps { precision, recall, f1 } = scores.overlapping_terms;
    let counts = [recall.of, precision.of, precision.count].map(|count| count.to_string());
    let shares = [precision.percent, recall.percent, f1].map(percent);
    table.add_row([&["overlapping terms with polarity".into()], &counts[..], &shares].concat());
    let three_way =
        Share { of: scores.polarity.gold, count: scores.polarity.correct, percent: scores.polarity.accuracy };
    for (name, share) in [
        ("polarity of a given category", three_way),
        ("positive against negative", scores.two_way),
        ("the same in mixed sentences", scores.mixed),
        ("sentences that are wholly right", scores.wholly_right),
    ] {
        table.add_row([
            name,
            &share.of.to_string(),
            "",
            &share.count.to_string(),
            "",
            "",
            "",
            &percent(share.percent),
        ]);
    }
    align_numbers(&mut table);
    let domains: Vec<_> =
        scores.domains.iter().map(|(name, count)| format!("{count} {}", printable(name))).collect();
    let error = scores.calibration.error();
    let domains = domains.join(", ");
    format!(
        "{} sentences\n{}\ncalibration error: {error:.3}\ndomains: {domains}",
        scores.sentences,
        table.trim_fmt()
    )
}
