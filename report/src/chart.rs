//! A chart's content, and its drawing as a file. A page draws the same content with `charts.js`.

use std::sync::{Arc, LazyLock};

use anyhow::{Result, anyhow};
use kuva::plot::LegendPosition;
use kuva::prelude::{Layout, LinePlot, LineStyle, Plot, ScatterPlot, TickFormat};
use serde::Serialize;
use svg2pdf::usvg;

use crate::palette;

const FONT: &str = "DejaVu Sans";
/// In points: about a column of a paper, when scaled by a half.
const PLOT_SIZE: [f64; 2] = [520.0, 330.0];
const LEGEND_LETTERS: usize = 28;
/// Values past this are left out, so that no span overflows.
const LIMIT: f64 = 1e100;

static FONTS: LazyLock<Arc<usvg::fontdb::Database>> = LazyLock::new(|| {
    let mut fonts = usvg::fontdb::Database::new();
    fonts.load_font_source(usvg::fontdb::Source::Binary(Arc::new(dejavu::sans::regular())));
    fonts.into()
});

/// Named series on two axes.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Chart {
    pub title: String,
    pub x: Axis,
    pub y: Axis,
    pub series: Vec<Series>,
}

#[derive(Clone, Debug, Default, Serialize)]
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

    fn shows(&self, value: f64) -> bool {
        value.abs() < LIMIT && (!self.log || value > 1.0 / LIMIT)
    }

    /// The ends that cover `values`, with a little to spare.
    fn range(&self, values: impl Iterator<Item = f64>) -> (f64, f64) {
        let values = values.map(|value| if self.log { value.ln() } else { value });
        let (low, high) = values.map(|it| (it, it)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or((0.0, 1.0));
        let is_flat = high - low <= 1e-9 * high.abs().max(1e-3);
        let spare = if is_flat { 0.1 * high.abs().max(1.0) } else { 0.03 * (high - low) };
        if self.log { ((low - spare).exp(), (high + spare).exp()) } else { (low - spare, high + spare) }
    }
}

/// One line.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Series {
    pub name: String,
    pub points: Vec<[f64; 2]>,
    /// The low and high edge of a band at each point, or nothing.
    pub band: Vec<[f64; 2]>,
    /// Whether each point is marked.
    pub marked: bool,
    pub dashed: bool,
    /// As CSS writes it.
    pub colour: String,
}

impl Series {
    /// An empty line in the palette's style of this `index`. Past the palette's end, lines are dashed.
    pub fn styled(name: &str, index: usize) -> Self {
        Self {
            name: name.into(),
            colour: palette::css(index),
            dashed: index / palette::COUNT % 2 == 1,
            ..Self::default()
        }
    }
}

impl Chart {
    /// Adds a dashed grey line at one height, as wide as the other series.
    pub fn add_level(&mut self, name: &str, level: f64) {
        let xs = || self.series.iter().flat_map(|series| &series.points).map(|point| point[0]);
        let points = [f64::min, f64::max].into_iter().filter_map(|end| Some([xs().reduce(end)?, level])).collect();
        self.series.push(Series {
            name: name.into(),
            points,
            dashed: true,
            colour: "#6b7280".into(),
            ..Series::default()
        });
    }

    /// A stand-alone SVG file, with a legend. Points that an axis cannot show are left out.
    pub fn to_svg(&self) -> String {
        let (mut plots, mut xs, mut ys) = (Vec::new(), Vec::new(), Vec::new());
        for series in &self.series {
            let edges = |at: usize| series.band.get(at).copied().unwrap_or([series.points[at][1]; 2]);
            let rows = series.points.iter().enumerate().map(|(at, &[x, y])| ((x, y), edges(at)));
            let shown = rows
                .filter(|&((x, y), [low, high])| self.x.shows(x) && [y, low, high].iter().all(|it| self.y.shows(*it)));
            let (points, band): (Vec<(f64, f64)>, Vec<[f64; 2]>) = shown.unzip();
            xs.extend(points.iter().map(|point| point.0));
            ys.extend(points.iter().map(|point| point.1).chain(band.iter().flatten().copied()));
            if points.is_empty() {
                continue;
            }
            let mut line = (LinePlot::new().with_data(points.clone()).with_color(&series.colour))
                .with_line_style(if series.dashed { LineStyle::Dashed } else { LineStyle::Solid })
                .with_legend(literal(&series.name));
            if !series.band.is_empty() {
                line = line.with_band(band.iter().map(|edges| edges[0]), band.iter().map(|edges| edges[1]));
            }
            plots.push(Plot::Line(line));
            if series.marked || points.len() == 1 {
                plots.push(Plot::Scatter(
                    ScatterPlot::new().with_data(points).with_color(&series.colour).with_size(3.0),
                ));
            }
        }
        let ((left, right), (bottom, top)) = (self.x.range(xs.into_iter()), self.y.range(ys.into_iter()));
        let mut layout = (Layout::auto_from_plots(&plots).with_font_family(format!("{FONT}, sans-serif")))
            .with_width(PLOT_SIZE[0])
            .with_height(PLOT_SIZE[1])
            .with_x_label(literal(&self.x.name))
            .with_y_label(literal(if self.y.name.is_empty() { &self.title } else { &self.y.name }))
            .with_x_axis_min(left)
            .with_x_axis_max(right)
            .with_y_axis_min(bottom)
            .with_y_axis_max(top)
            .with_tick_format(TickFormat::Custom(Arc::new(tick_label)))
            .with_legend_position(LegendPosition::OutsideRightTop)
            .with_legend_box(false)
            .with_legend_wrap(LEGEND_LETTERS);
        (layout.log_x, layout.log_y) = (self.x.log && !plots.is_empty(), self.y.log && !plots.is_empty());
        if !self.y.name.is_empty() {
            layout = layout.with_title(literal(&self.title));
        }
        kuva::render_to_svg(plots, layout)
    }
}

/// The same drawing as a PDF file, with its font inside.
pub fn to_pdf(svg: &str) -> Result<Vec<u8>> {
    let tree = usvg::Tree::from_str(svg, &usvg::Options { fontdb: FONTS.clone(), ..Default::default() })?;
    svg2pdf::to_pdf(&tree, Default::default(), Default::default()).map_err(|error| anyhow!("{error}"))
}

/// Keeps a name from being read as mathematics.
fn literal(text: &str) -> String {
    text.replace('$', r"\$")
}

fn tick_label(value: f64) -> String {
    let tidy = format!("{value:.9e}").parse().unwrap_or(value);
    let text =
        if tidy == 0.0 || (1e-4..1e6).contains(&tidy.abs()) { (tidy + 0.0).to_string() } else { format!("{tidy:e}") };
    text.replace('-', "−")
}
