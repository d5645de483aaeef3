//! The ratios as a bar chart, in SVG.
//!
//! It has no background, and its colours are of middling lightness, so that it reads on a light
//! page and on a dark one.

use super::{Ratio, Report};

const WIDTH: f64 = 640.0;
/// Where the bars start, and how long the longest may be.
const LEFT: f64 = 130.0;
const SPAN: f64 = 420.0;
const TOP: f64 = 52.0;
const BAR: f64 = 11.0;
const GAP: f64 = 7.0;
/// Longer bars are cut off here, so that one outlier does not flatten the rest.
const LARGEST_SCALE: f64 = 2.0;
const INK: &str = "#767c85";
const COLOURS: [&str; 2] = ["#3b82d6", "#d9772b"];

pub(crate) fn chart(report: &Report) -> String {
    let jobs = |in_suite| {
        let rows = report.rows.iter().filter(move |row| report.in_suite(row) == in_suite);
        rows.map(|row| (row.job.name, report.ratios(row)))
    };
    let mean = ("geometric mean", report.means());
    let mut sections = [jobs(true).collect(), vec![mean], jobs(false).collect()];
    for section in &mut sections {
        section.retain(|(_, ratios)| ratios.iter().any(Option::is_some));
    }
    let ratios = sections.iter().flatten().flat_map(|(_, ratios)| ratios).flatten();
    let reach = |ratio: &Ratio| ratio.value.max(ratio.limit.unwrap_or(0.0));
    let scale = ratios.map(reach).fold(1.0, f64::max).min(LARGEST_SCALE);
    let x = |ratio: f64| LEFT + SPAN * ratio.min(scale) / scale;

    let mut shapes = legend(report);
    let mut y = TOP;
    for section in sections.iter().filter(|section| !section.is_empty()) {
        for (name, ratios) in section {
            let middle = y + BAR * ratios.len() as f64 / 2.0;
            shapes += &text(LEFT - 8.0, middle, r#" text-anchor="end""#, name);
            for (ratio, colour) in ratios.iter().zip(COLOURS) {
                if let Some(ratio) = ratio {
                    shapes += &bar(*ratio, colour, y, x);
                }
                y += BAR;
            }
            y += GAP;
        }
        y += 2.0 * GAP;
    }
    let bottom = y - 2.0 * GAP;
    shapes += &rectangle(x(1.0) - 0.5, TOP - 5.0, 1.0, bottom - TOP + 5.0, INK);
    shapes += &text(x(1.0), TOP - 13.0, r#" text-anchor="middle""#, "peer = 1");
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{WIDTH}\" height=\"{y}\" \
         viewBox=\"0 0 {WIDTH} {y}\" font-family=\"sans-serif\" font-size=\"13\" fill=\"{INK}\">\n\
         <title>Our time over the peer's, for each job</title>\n{shapes}</svg>\n"
    )
}

fn legend(report: &Report) -> String {
    let mut shapes = text(4.0, 14.0, "", "Our time over the peer's: shorter is faster");
    let mut x = 340.0;
    for (pair, colour) in report.pairs().zip(COLOURS) {
        let name = if report.has_one_peer() {
            report.mechanisms[pair.ours].to_string()
        } else {
            report.peers[pair.theirs].to_string()
        };
        shapes += &rectangle(x, 9.0, 10.0, 10.0, colour);
        shapes += &text(x + 15.0, 14.0, "", &name);
        x += 90.0;
    }
    shapes + &rectangle(x + 7.0, 8.0, 3.0, 12.0, INK) + &text(x + 15.0, 14.0, "", "limit")
}

/// The bar, a tick at its limit, and its figure in a column on the right.
fn bar(ratio: Ratio, colour: &str, y: f64, x: impl Fn(f64) -> f64) -> String {
    let mut shapes = rectangle(LEFT, y, x(ratio.value) - LEFT, BAR - 1.0, colour);
    if let Some(limit) = ratio.limit {
        shapes += &rectangle(x(limit) - 1.5, y - 0.5, 3.0, BAR, INK);
    }
    let figure = format!("{:.2}{}", ratio.value, if ratio.missed() { " missed" } else { "" });
    let style = format!(r#" font-size="11" fill="{colour}""#);
    shapes + &text(LEFT + SPAN + 10.0, y + BAR / 2.0, &style, &figure)
}

fn rectangle(x: f64, y: f64, width: f64, height: f64, fill: &str) -> String {
    format!(r#"<rect x="{x:.1}" y="{y}" width="{width:.1}" height="{height}" fill="{fill}"/>"#)
        + "\n"
}

fn text(x: f64, middle: f64, attributes: &str, words: &str) -> String {
    format!("<text x=\"{x:.1}\" y=\"{}\"{attributes}>{words}</text>\n", middle + 4.0)
}
