//! Line charts, as SVG.

mod scale;

use serde_json::{Value, json};

use self::scale::Scale;
use crate::{output, palette};

const WIDTH: f64 = 380.0;
const HEIGHT: f64 = 250.0;
/// The edges of the plot.
const X_PIXELS: [f64; 2] = [58.0, WIDTH - 14.0];
const Y_PIXELS: [f64; 2] = [HEIGHT - 40.0, 32.0];
const LEGEND_ROW: f64 = 18.0;
/// About how wide a letter of the legend is.
const LETTER: f64 = 7.0;

/// Named series on two axes.
#[derive(Clone, Debug, Default)]
pub struct Chart {
    pub title: String,
    pub x: Axis,
    pub y: Axis,
    pub series: Vec<Series>,
}

#[derive(Clone, Debug, Default)]
pub struct Axis {
    pub name: String,
    pub log: bool,
}

impl Axis {
    pub fn linear(name: &str) -> Self {
        Self { name: name.into(), log: false }
    }

    pub fn log(name: &str) -> Self {
        Self { name: name.into(), log: true }
    }
}

/// One line.
#[derive(Clone, Debug, Default)]
pub struct Series {
    /// Its name in the legend. With none, it is left out of the legend.
    pub name: String,
    pub points: Vec<[f64; 2]>,
    /// The low and high edge of a band at each point, or nothing.
    pub band: Vec<[f64; 2]>,
    /// Whether each point is marked.
    pub marked: bool,
    /// Its place in the palette, if not its place in the chart. Past the palette's end, lines are dashed.
    pub colour: Option<usize>,
}

/// Draws a chart as a stand-alone SVG file. Points that are not finite are left out.
pub fn line_chart(chart: &Chart) -> String {
    let points = || chart.series.iter().flat_map(|series| &series.points);
    let edges = chart.series.iter().flat_map(|series| series.band.iter().flatten().copied());
    let x = Scale::fit(points().map(|point| point[0]), chart.x.log, X_PIXELS, 0.02);
    let y = Scale::fit(points().map(|point| point[1]).chain(edges), chart.y.log, Y_PIXELS, 0.05);
    let place = |points: &mut dyn Iterator<Item = [f64; 2]>| -> Vec<[f64; 2]> {
        let finite = points.filter(|point| point.iter().all(|value| value.is_finite()));
        finite.map(|point| [x.pixel(point[0]), y.pixel(point[1])]).collect()
    };

    let (keys, height) = legend(&chart.series);
    let series = chart.series.iter().zip(keys).enumerate().map(|(index, (series, key))| {
        let line = place(&mut series.points.iter().copied());
        let edge = |side: usize| series.points.iter().zip(&series.band).map(move |(at, band)| [at[0], band[side]]);
        let colour = series.colour.unwrap_or(index);
        json!({
            "name": series.name,
            "key": key,
            "index": colour,
            "colour": palette::css(colour),
            "dashed": colour / palette::COUNT % 2 == 1,
            "line": path(&line),
            "band": path(&place(&mut edge(0).chain(edge(1).rev()))),
            "marks": if series.marked || line.len() == 1 { line } else { Vec::new() },
        })
    });
    let axis = |axis: &Axis, scale: &Scale, pixels| json!({"name": axis.name, "ticks": scale.ticks(), "ends": pixels});
    let context = json!({
        "title": chart.title,
        "width": WIDTH,
        "height": height,
        "x": axis(&chart.x, &x, X_PIXELS),
        "y": axis(&chart.y, &y, Y_PIXELS),
        "series": series.collect::<Vec<Value>>(),
    });
    output::render("chart.svg", context)
}

/// Where each series' key goes, in rows under the plot, and the height that the chart then needs.
fn legend(series: &[Series]) -> (Vec<Option<[f64; 2]>>, f64) {
    let (mut left, mut bottom) = (WIDTH, HEIGHT);
    let keys = series.iter().map(|series| {
        (!series.name.is_empty()).then(|| {
            let width = 30.0 + LETTER * series.name.chars().count() as f64;
            if left + width > WIDTH {
                (left, bottom) = (X_PIXELS[0], bottom + LEGEND_ROW);
            }
            left += width;
            [(left - width).round(), bottom - LEGEND_ROW / 2.0]
        })
    });
    (keys.collect(), bottom)
}

fn path(points: &[[f64; 2]]) -> String {
    points.iter().map(|[x, y]| format!("{x},{y}")).collect::<Vec<_>>().join(" ")
}
