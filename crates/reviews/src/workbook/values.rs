//! A workbook's values as text. Dates and times are written in ISO 8601. Other values look as they do in
//! a cell without a format.

use calamine::{Data, ExcelDateTime};

const SECONDS_IN_A_DAY: u64 = 86_400;

pub fn shown(value: Data) -> String {
    match value {
        Data::String(text) => text,
        // A spreadsheet shows 15 digits, so that 0.1 + 0.2 is 0.3.
        Data::Float(number) if number.fract() != 0.0 => {
            format!("{number:.14e}").parse().unwrap_or(number).to_string()
        }
        Data::Bool(truth) => truth.to_string().to_uppercase(),
        Data::DateTime(time) => date_or_time(&time),
        Data::DateTimeIso(time) => time.trim_end_matches("T00:00:00").replace('T', " "),
        // An ods has the time 19:30 as `PT19H30M00S`.
        Data::DurationIso(time) => time.replace("PT", "").replace(['H', 'M'], ":").replace('S', ""),
        other => other.to_string(),
    }
}

/// Excel counts days, so a time of day is a date of less than one.
fn date_or_time(time: &ExcelDateTime) -> String {
    let days = time.as_f64();
    let seconds = |days: f64| (days.abs() * SECONDS_IN_A_DAY as f64).round() as u64;
    if time.is_duration() || days < 1.0 {
        let sign = if days < 0.0 { "-" } else { "" };
        return format!("{sign}{}", clock(seconds(days)));
    }
    let (year, month, day, ..) = time.to_ymd_hms_milli();
    match seconds(days.fract()).min(SECONDS_IN_A_DAY - 1) {
        0 => format!("{year}-{month:02}-{day:02}"),
        seconds => format!("{year}-{month:02}-{day:02} {}", clock(seconds)),
    }
}

fn clock(seconds: u64) -> String {
    format!("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)
}
