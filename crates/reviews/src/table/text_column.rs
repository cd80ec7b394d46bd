//! Which column, or JSON field, holds the text.
//!
//! It is the column that holds most of the table's prose. A column with a common name for reviews, such
//! as `review`, needs a smaller share of the prose. A column that is called `text` needs no prose at all.

use super::{
    cells::{Column, Kind},
    titles::{names_text, shown},
};
use crate::{key::key, problem::Problem};

/// The share of the prose that makes a column the text.
const SHARE: f32 = 0.85;
/// The share that is enough for a column with a common name for reviews.
const SHARE_IF_NAMED: f32 = 0.4;
/// An error lists no more columns than this.
const LISTED_COLUMNS: usize = 60;

/// The indices of the columns that the user named in `wanted`. If there are none, the text column is
/// found by the rule above.
pub fn text_columns(titles: &[String], columns: &[Column], wanted: &[String]) -> Result<Vec<usize>, Problem> {
    let table = Candidates { titles, columns };
    if wanted.is_empty() {
        return Ok(vec![table.found()?]);
    }
    let mut chosen = Vec::new();
    for name in wanted {
        let at = table.named(name)?;
        if !chosen.contains(&at) {
            chosen.push(at);
        }
    }
    Ok(chosen)
}

/// Whether a column could be the text, whatever stands beside it.
pub fn may_be_text(title: &str, column: &Column) -> bool {
    if key(title) == "text" {
        !column.is_mostly(Kind::Number)
    } else if names_text(title) {
        column.share(|cell| Kind::of(cell).is_number_or_code()) <= 0.5
    } else {
        column.is_prose() && !column.is_near_empty()
    }
}

struct Candidates<'a> {
    titles: &'a [String],
    columns: &'a [Column<'a>],
}

impl Candidates<'_> {
    fn all_where(&self, test: impl Fn(usize) -> bool) -> Vec<usize> {
        (0..self.titles.len()).filter(|&at| test(at)).collect()
    }

    fn found(&self) -> Result<usize, Problem> {
        let words = Vec::from_iter(self.columns.iter().map(Column::prose_words));
        let total: usize = words.iter().sum();
        let share = |at: usize| if total == 0 { 1.0 } else { words[at] as f32 / total as f32 };
        let is_candidate = |at: usize| may_be_text(&self.titles[at], &self.columns[at]);
        // A nearly empty column is ignored only if another has varied prose. The same hotel address on
        // every row must not win over a column with a few reviews.
        let has_varied_prose = self
            .columns
            .iter()
            .zip(&words)
            .any(|(column, &words)| column.is_prose() && words >= 2 * column.filled.len());
        let is_negligible =
            |at: usize| self.columns[at].is_near_empty() && share(at) < 1.0 - SHARE && has_varied_prose;
        let fits = |at: usize| is_candidate(at) && !is_negligible(at);
        let called_text = self.all_where(|at| key(&self.titles[at]) == "text");
        let named = self.all_where(|at| fits(at) && names_text(&self.titles[at]));
        let winners = if !called_text.is_empty() {
            self.all_where(|at| called_text.contains(&at) && fits(at))
        } else if !named.is_empty() {
            let needed = if named.len() == 1 { SHARE_IF_NAMED } else { SHARE };
            self.all_where(|at| named.contains(&at) && share(at) >= needed)
        } else if self.titles.len() == 1 {
            self.all_where(|at| !self.columns[at].is_mostly(Kind::Number))
        } else {
            self.all_where(|at| fits(at) && share(at) >= SHARE)
        };
        if let [only] = winners[..] {
            return Ok(only);
        }
        let rivals = self.all_where(|at| {
            fits(at)
                || (called_text.contains(&at) && is_candidate(at))
                || (words[at] > 0 && share(at) >= 1.0 - SHARE)
        });
        let cause = if rivals.len() > 1 {
            "several columns could be the text"
        } else {
            "no column is plainly the text"
        };
        Err(self.ask(cause, &rivals))
    }

    /// The column that the user named. It looks for the exact title first, then for the title in another
    /// spelling, and then for a column's number.
    fn named(&self, wanted: &str) -> Result<usize, Problem> {
        let matches = [
            self.all_where(|at| self.titles[at] == wanted),
            self.all_where(|at| !self.titles[at].trim().is_empty() && key(&self.titles[at]) == key(wanted)),
            self.all_where(|at| wanted.trim().parse() == Ok(at + 1)),
        ];
        let prose = || self.all_where(|at| self.columns[at].is_prose());
        let found = matches.into_iter().find(|found| !found.is_empty()).unwrap_or_default();
        match found.as_slice() {
            [] => Err(self.ask(&format!("no column is called `{wanted}`"), &prose())),
            &[at] if self.columns[at].is_mostly(Kind::Number) => {
                Err(self.ask(&format!("the column `{wanted}` holds numbers, and not text"), &prose()))
            }
            &[at] => Ok(at),
            several => Err(self.ask(&format!("several columns are called `{wanted}`"), several)),
        }
    }

    /// A problem that asks the user to choose. It shows the option to type for each `likely` column, and
    /// lists all columns.
    fn ask(&self, cause: &str, likely: &[usize]) -> Problem {
        let label = |at: usize| match (self.titles[at].trim(), self.columns[at].filled.first()) {
            ("", Some(cell)) => format!("{} (with {})", at + 1, shown(cell)),
            (title, _) => format!("{} {}", at + 1, shown(title)),
        };
        let mut list = Vec::from_iter((0..self.titles.len().min(LISTED_COLUMNS)).map(label)).join(", ");
        if self.titles.len() > LISTED_COLUMNS {
            list += ", …";
        }
        let choices = likely.iter().take(LISTED_COLUMNS).map(|&at| format!("--column {}", self.to_type(at)));
        let advice = match likely.len() {
            0 => "give --column with a name or a number".into(),
            1 => format!("add {}", String::from_iter(choices)),
            _ => format!("add {}, or several of these", Vec::from_iter(choices).join(" or ")),
        };
        let columns = format!("The columns are {list}");
        Problem::whole(cause)
            .advise(&format!("{advice}. {columns}"), &format!("name exactly one column `text`. {columns}"))
    }

    /// What the user should type for a column: its title if that is unique and needs no quoting in a
    /// shell, and otherwise its number.
    fn to_type(&self, at: usize) -> String {
        let title = self.titles[at].trim();
        let is_plain =
            (1..40).contains(&title.len()) && title.chars().all(|c| c.is_alphanumeric() || c == '_');
        let is_unique = self.all_where(|other| key(&self.titles[other]) == key(title)).len() == 1;
        if is_plain && is_unique { title.into() } else { (at + 1).to_string() }
    }
}
