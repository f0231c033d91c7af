//! Pictures and charts.

use ganzoo_report::{Axis, Chart, Series, line_chart, pictures};
use image::RgbImage;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn decode(png: &[u8]) -> RgbImage {
    image::load_from_memory(png).unwrap().into_rgb8()
}

#[test]
fn a_grid_holds_each_image_in_its_place() {
    let pixels: Vec<u8> = (0..3 * 2 * 4 * 3).collect();
    let grid = decode(&pictures::grid(&pixels, [3, 2, 4, 3], 2).unwrap());
    assert_eq!(grid.dimensions(), (10, 6));
    let corners = [(0, 0), (6, 0), (3, 5), (6, 4)].map(|(x, y)| grid[(x, y)].0);
    assert_eq!(corners, [[0, 1, 2], [24, 25, 26], [69, 70, 71], [255; 3]]);
    assert!(pictures::grid(&pixels[1..], [3, 2, 4, 3], 2).is_err());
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

fn lines_of(svg: &str) -> Vec<Vec<f64>> {
    let lines = svg.split("<polyline points=\"").skip(1).map(|rest| rest.split('"').next().unwrap());
    lines.map(|line| line.split_terminator([' ', ',']).map(|number| number.parse().unwrap()).collect()).collect()
}

#[test]
fn a_power_law_is_straight_on_log_axes() {
    let series =
        Series { name: "a<b".into(), points: vec![[1.0, 1e4], [10.0, 1e2], [100.0, 1.0]], ..Series::default() };
    let svg = line_chart(&Chart { title: "t".into(), x: Axis::log("x"), y: Axis::log("y"), series: vec![series] });
    let [x0, y0, x1, y1, x2, y2] = lines_of(&svg)[0][..] else { panic!("{svg}") };
    assert!(x0 < x2 && y0 < y2 && (x0.midpoint(x2) - x1).abs() < 0.2 && (y0.midpoint(y2) - y1).abs() < 0.2);
    assert!(svg.starts_with("<svg") && svg.contains("a&lt;b") && svg.contains(">10k<"), "{svg}");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_numbers_make_a_chart_that_fits_its_frame(
        points in prop::collection::vec(prop::array::uniform2(prop::num::f64::ANY), 0..6),
        log in any::<bool>(),
    ) {
        let series = vec![Series { band: points.clone(), points, ..Series::default() }];
        let axis = Axis { name: String::new(), log };
        let svg = line_chart(&Chart { title: String::new(), x: axis.clone(), y: axis, series });
        prop_assert!(svg.len() < 10_000 && lines_of(&svg)[0].iter().all(|pixel| (0.0..=380.0).contains(pixel)));
    }
}
