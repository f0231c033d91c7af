//! Pictures and charts.

use std::process::Command;

use ganzoo_report::Axis;
use ganzoo_report::Chart;
use ganzoo_report::Series;
use ganzoo_report::pictures;
use ganzoo_tests::{Outcome, skip};
use image::RgbImage;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::fixture::{report, scored};

fn decode(png: &[u8]) -> RgbImage {
    image::load_from_memory(png).unwrap().into_rgb8()
}

#[test]
fn a_grid_holds_each_image_in_its_place() {
    let pixels: Vec<u8> = (0..3 * 2 * 4 * 3).collect();
    let grid = decode(&pictures::Grid::new(&pixels, [3, 2, 4, 3], 2).unwrap().png().unwrap());
    assert_eq!(grid.dimensions(), (10, 6));
    let corners = [(0, 0), (6, 0), (3, 5), (6, 4)].map(|(x, y)| grid[(x, y)].0);
    assert_eq!(corners, [[0, 1, 2], [24, 25, 26], [69, 70, 71], [255; 3]]);
    assert!(pictures::Grid::new(&pixels[1..], [3, 2, 4, 3], 2).is_err());
}

#[test]
fn stray_fakes_do_not_move_a_scatter_plot() {
    let real = [[-1.0, -1.0], [1.0, 1.0]];
    let draw = |fake: &[[f64; 2]], groups: &[i64]| decode(&pictures::scatter(&real, fake, groups).unwrap());
    let strays = [[1.0, 1.0], [1e9, 0.0], [f64::NAN, 0.0]];
    assert!(draw(&strays, &[]) == draw(&strays[..1], &[0]));
    assert!(draw(&strays, &[1]) != draw(&strays, &[0]));
    let picture = draw(&strays, &[]);
    let coloured: Vec<_> = picture.enumerate_pixels().filter(|(.., pixel)| pixel[0] < 100).collect();
    assert!(!coloured.is_empty() && coloured.iter().all(|(x, y, _)| *x > 300 && *y < 60));
}

#[test]
fn a_saved_chart_has_its_own_legend_in_which_names_stay_text() {
    let series =
        ["a<b", "$x$"].map(|name| Series { points: vec![[1.0, 1e4], [100.0, 1.0]], ..Series::styled(name, 0) });
    let svg = Chart { title: "t".into(), x: Axis::log("x"), y: Axis::log("y"), series: series.into() }.to_svg();
    assert!(svg.starts_with("<svg") && ["a&lt;b", ">$x$<", ">1000<"].iter().all(|part| svg.contains(part)), "{svg}");
}

#[test]
fn the_tables_and_a_figure_compile_in_a_latex_page_without_shrinking() {
    if Command::new("pdflatex").arg("--version").output().is_err() {
        return skip("pdflatex");
    }
    let variants: [(&str, &[f64]); 3] =
        [("[fisher] + r_1", &[1.0, 1.1, 1.2]), ("*100%", &[1.1, 1.1, 1.2]), ("c", &[4.0, 5.0, 6.0])];
    let sandbox = scored("fid", &variants, |_, _| {});
    report(&sandbox);
    // With `\resizebox` doing nothing, a table that is too wide would be overfull.
    let preamble = r"\documentclass{article}\usepackage{booktabs,graphicx}\renewcommand{\resizebox}[3]{#3}";
    let body = r"\input{summary.tex}\noindent\includegraphics[width=\linewidth]{plots/fid-by-steps.pdf}";
    sandbox.write("page.tex", format!(r"{preamble}\begin{{document}}{body}\end{{document}}"));
    let log =
        Outcome::of(Command::new("pdflatex").args(["-halt-on-error", "page.tex"]).current_dir(sandbox.path(""))).ok();
    assert!(log.contains("Output written") && !log.contains("Overfull"), "{log}");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_numbers_make_a_small_chart_of_finite_coordinates(
        points in prop::collection::vec(prop::array::uniform2(prop::num::f64::ANY), 0..6),
        log in any::<bool>(),
    ) {
        let series = vec![Series { band: points.clone(), points, ..Series::styled("a", 0) }];
        let axis = Axis { name: String::new(), log };
        let svg = Chart { title: String::new(), x: axis.clone(), y: axis, series }.to_svg();
        prop_assert!(svg.len() < 100_000 && !svg.contains("NaN") && !svg.contains("inf"), "{svg:.2000}");
    }
}
