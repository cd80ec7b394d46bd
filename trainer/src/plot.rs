//! Line charts as SVG, for learning curves and for the papers' figures.

use plotters::prelude::*;

/// Okabe and Ito's colours, which colour-blind readers can tell apart.
const COLOURS: [RGBColor; 4] =
    [RGBColor(0, 114, 178), RGBColor(213, 94, 0), RGBColor(0, 158, 115), RGBColor(204, 121, 167)];
const FONT: (&str, u32) = ("sans-serif", 15);

pub struct Point {
    pub x: f64,
    pub y: f64,
    /// Drawn as a bar above and below, unless it is 0.
    pub spread: f64,
}

pub struct Line {
    pub name: String,
    pub points: Vec<Point>,
}

/// A chart of some lines, in a box of this width and height.
pub fn chart(x_label: &str, y_label: &str, lines: &[Line], size: (u32, u32)) -> String {
    let mut svg = String::new();
    draw(SVGBackend::with_string(&mut svg, size), x_label, y_label, lines)
        .expect("a string takes any drawing");
    svg
}

fn draw(
    backend: SVGBackend,
    x_label: &str,
    y_label: &str,
    lines: &[Line],
) -> Result<(), Box<dyn std::error::Error>> {
    let points = || lines.iter().flat_map(|line| &line.points);
    let xs = padded(points().map(|point| point.x), 0.02, 0.02);
    // The legend stands in the room above the lines.
    let ys = padded(points().flat_map(|point| [point.y - point.spread, point.y + point.spread]), 0.08, 0.35);
    let area = backend.into_drawing_area();
    area.fill(&WHITE)?;
    let mut chart = ChartBuilder::on(&area)
        .margin(12)
        .x_label_area_size(38)
        .y_label_area_size(58)
        .build_cartesian_2d(xs, ys)?;
    let short = |value: &f64| ((value * 1e4).round() / 1e4 + 0.0).to_string();
    (chart.configure_mesh().x_labels(6).y_labels(6).max_light_lines(0).bold_line_style(BLACK.mix(0.08)))
        .x_label_formatter(&short)
        .y_label_formatter(&short)
        .label_style(FONT)
        .x_desc(x_label)
        .y_desc(y_label)
        .draw()?;
    for (Line { name, points }, colour) in
        lines.iter().zip(COLOURS.iter().cycle()).filter(|(line, _)| !line.points.is_empty())
    {
        let style = colour.filled().stroke_width(2);
        let dot = if points.len() > 20 { 0 } else { 3 };
        let line = LineSeries::new(points.iter().map(|point| (point.x, point.y)), style).point_size(dot);
        chart
            .draw_series(line)?
            .label(name)
            .legend(move |(x, y)| PathElement::new([(x, y), (x + 18, y)], style));
        let bar = |&Point { x, y, spread }| {
            ErrorBar::new_vertical(x, y - spread, y, y + spread, colour.filled(), 6)
        };
        chart.draw_series(points.iter().filter(|point| point.spread > 0.0).map(bar))?;
    }
    chart.configure_series_labels().position(SeriesLabelPosition::UpperRight).label_font(FONT).draw()?;
    Ok(area.present()?)
}

/// The range of some values, with these shares of it added below and above.
fn padded(values: impl Iterator<Item = f64>, below: f64, above: f64) -> std::ops::Range<f64> {
    let (low, high) =
        values.fold((f64::MAX, f64::MIN), |(low, high), value| (low.min(value), high.max(value)));
    let span = if high > low { high - low } else { 1.0 };
    low - below * span..high + above * span
}
