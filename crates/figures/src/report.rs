//! Shows a [`Summary`] as HTML: as a table for the demo page, and as a whole page for `polyaspect report`.

use std::{cmp::Reverse, collections::BTreeMap};

use polyaspect_core::analysis::Polarity;

use crate::{
    format::{percent, sign},
    markup::{Element, element},
    summary::{AspectSummary, PolarityCounts, Quote, Summary},
};

const THEME_CSS: &str = include_str!("../../../static/theme.css");
const SUMMARY_CSS: &str = include_str!("../../../static/summary.css");

const COLUMNS: [&str; 5] = ["Aspect", "Reviews", "Positive", "Negative", "Neutral"];
const ASPECT_COLUMN: usize = 0;
const REVIEWS_COLUMN: usize = 1;
const FIRST_POLARITY_COLUMN: usize = 2;

/// The order of the table's rows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SortOrder {
    /// The index of the column to sort by.
    pub column: usize,
    /// Whether to reverse the normal order, in which names ascend and numbers descend.
    pub is_reversed: bool,
}

impl Default for SortOrder {
    fn default() -> Self {
        Self { column: REVIEWS_COLUMN, is_reversed: false }
    }
}

impl SortOrder {
    fn sorted(self, aspects: &[AspectSummary]) -> Vec<&AspectSummary> {
        let count = |summary: &AspectSummary| match self.column {
            // With equal counts, the names decide.
            ASPECT_COLUMN => 0,
            REVIEWS_COLUMN => summary.reviews,
            column => summary.mentions[column - FIRST_POLARITY_COLUMN],
        };
        let mut sorted = Vec::from_iter(aspects);
        sorted.sort_by_key(|summary| (Reverse(count(summary)), &summary.aspect));
        if self.is_reversed {
            sorted.reverse();
        }
        sorted
    }

    fn is_ascending(self) -> bool {
        if self.column == ASPECT_COLUMN { !self.is_reversed } else { self.is_reversed }
    }
}

/// Describes the reviews as a whole, in one line.
pub fn overview(summary: &Summary) -> String {
    let mut text = format!("Reviews: {}", summary.reviews);
    if !summary.domains.is_empty() {
        let domains: Vec<_> =
            summary.domains.iter().map(|(name, count)| format!("{count} about {name}")).collect();
        text += &format!(" ({})", domains.join(", "));
    }
    text += &format!(". With no aspect: {}.", summary.without_aspect);
    if summary.unreadable > 0 {
        text += &format!(" Text that the model cannot read: {}.", summary.unreadable);
    }
    text
}

/// Makes the table of aspects. If an `order` is given, each column's title is a button, and its
/// attribute `data-act` holds the index of the column.
pub fn table(summary: &Summary, order: Option<SortOrder>) -> Element {
    let caption = element("caption").set("class", "note").with(
        "The reviews that discuss each aspect, and their sentences by polarity. Marked words are those \
         that the model judged by.",
    );
    let titles = (0..COLUMNS.len()).map(|column| column_title(column, order));
    let head = element("thead").with(element("tr").with_all(titles));
    let aspects = order.unwrap_or_default().sorted(&summary.aspects);
    element("table")
        .set("class", "summary")
        .with(caption.keyed("caption"))
        .with(head.keyed("head"))
        .with_all(aspects.into_iter().map(aspect_rows))
}

fn column_title(column: usize, order: Option<SortOrder>) -> Element {
    let span = |class: &str| element("span").set("class", class);
    let labels = if column >= FIRST_POLARITY_COLUMN {
        // On a narrow screen, the style sheet shows the polarity's sign in place of its name.
        let symbol = sign(Polarity::ALL[column - FIRST_POLARITY_COLUMN]);
        vec![span("wordy").with(COLUMNS[column]), span("terse").set("aria-hidden", true).with(symbol)]
    } else {
        vec![span("").with(COLUMNS[column])]
    };

    let mut cell = element("th").set("scope", "col");
    let Some(order) = order else { return cell.with_all(labels) };
    if order.column == column {
        cell = cell.set("aria-sort", if order.is_ascending() { "ascending" } else { "descending" });
    }
    cell.with(element("button").set("data-act", column).with_all(labels))
}

/// Makes the two rows of an aspect. The first has its counts, and the second has its terms and quotes.
fn aspect_rows(summary: &AspectSummary) -> Element {
    let name =
        element("th").set("scope", "row").with(summary.aspect.as_str()).with(share_bar(summary.mentions));
    let counts =
        element("tr").with(name).with(count_cell(summary.reviews)).with_all(summary.mentions.map(count_cell));

    let details = element("details")
        .with(element("summary").with("Terms and quotes"))
        .with(element("p").set("class", "note").with_all(summary.terms.iter().map(counted_term)))
        .with_all(summary.quotes.iter().map(blockquote));
    let examples = element("tr").with(element("td").set("colspan", COLUMNS.len()).with(details));

    element("tbody").keyed(format!("of {}", summary.aspect)).with(counts).with(examples)
}

fn count_cell(count: usize) -> Element {
    element("td").with(count.to_string())
}

/// Makes a bar that shows the share of each polarity. It needs no label for screen readers, because the
/// numbers stand beside it.
fn share_bar(counts: PolarityCounts) -> Element {
    let segment = |polarity: Polarity| {
        element("span")
            .set("class", polarity.name())
            .set("style", format!("flex: {}", counts[polarity as usize]))
    };
    element("span").set("class", "shares").with_all(Polarity::ALL.map(segment))
}

fn counted_term((text, counts): &(String, PolarityCounts)) -> Element {
    let mut term = element("span").set("class", "counted").with(element("bdi").with(text.as_str()));
    for polarity in Polarity::ALL {
        let count = counts[polarity as usize];
        if count > 0 {
            let class = format!("verdict {}", polarity.name());
            term.push(element("span").set("class", class).with(format!(" {}{count}", sign(polarity))));
        }
    }
    term
}

fn blockquote(quote: &Quote) -> Element {
    let mut sentence = element("bdi");
    for (text, is_kept) in &quote.parts {
        if *is_kept {
            sentence.push(element("mark").with(text.as_str()));
        } else {
            sentence.push(text.as_str());
        }
    }
    let source = format!("{} {}, review {}", sign(quote.polarity), quote.polarity.name(), quote.id);
    element("blockquote")
        .set("class", quote.polarity.name())
        .with(sentence)
        .with(" ")
        .with(element("cite").set("class", "verdict").with(source))
}

/// Makes a table that compares groups of reviews. It has a row for each group and a column for each aspect.
fn group_comparison(all: &Summary, column: &str, groups: &BTreeMap<String, Summary>) -> Element {
    let aspects: Vec<&str> = SortOrder::default()
        .sorted(&all.aspects)
        .into_iter()
        .map(|summary| summary.aspect.as_str())
        .collect();
    let caption =
        element("caption").set("class", "note").with("The share of an aspect's mentions that are positive.");
    let titles = [column, "Reviews"].into_iter().chain(aspects.iter().copied());
    let head = element("tr").with_all(titles.map(|title| element("th").set("scope", "col").with(title)));

    let mut table = element("table").set("class", "comparison").with(caption).with(head);
    for (value, group) in groups {
        let row = element("tr")
            .with(element("th").set("scope", "row").with(value.as_str()))
            .with(count_cell(group.reviews))
            .with_all(aspects.iter().map(|aspect| positive_share_cell(group, aspect)));
        table.push(row);
    }
    element("div").set("class", "scroller").set("tabindex", 0).with(table)
}

/// Makes the cell for one group and one aspect. It is empty if the group does not discuss the aspect.
fn positive_share_cell(group: &Summary, aspect: &str) -> Element {
    let Some(summary) = group.aspects.iter().find(|summary| summary.aspect == aspect) else {
        return element("td");
    };
    let total: usize = summary.mentions.iter().sum();
    let share = summary.mentions[Polarity::Positive as usize] as f32 / total as f32;
    element("td").with(format!("{} of {total}", percent(share))).with(share_bar(summary.mentions))
}

/// Writes a whole HTML page, which needs no other file and runs no script.
///
/// `split` names a column of the file of reviews, and gives a summary for each value in that column.
pub fn page(title: &str, all: &Summary, split: Option<(&str, &BTreeMap<String, Summary>)>) -> String {
    let mut body = element("main").set("class", "polyaspect").with_all([
        element("h1").with(title),
        element("p").with(overview(all)),
        element("h2").with("Aspects"),
        table(all, None),
        element("h2").with("Top terms"),
        element("p").with_all(all.terms.iter().map(counted_term)),
    ]);
    if let Some((column, groups)) = split {
        body.push(element("h2").with(format!("By {column}")));
        body.push(group_comparison(all, column, groups));
        for (value, group) in groups {
            body.push(element("details").set("class", "group").with_all([
                element("summary").with(format!("{column}: {value}")),
                element("p").with(overview(group)),
                table(group, None),
            ]));
        }
    }
    let title = element("title").with(title);
    format!(
        "<!doctype html>\n<html lang=\"en\"><meta charset=\"utf-8\">\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\
         <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\
         {title}<style>{THEME_CSS}{SUMMARY_CSS}</style><body class=\"polyaspect-page\">{body}</body></html>\n"
    )
}
