use echobench_core::figure::{Axis, Figure, Layer, Mark, Panel, Point};
use echobench_report::figure::to_svg;

fn draw(panel: Panel) -> String {
    to_svg(&Figure::new("id", "", vec![panel])).unwrap()
}

fn labels(svg: &str) -> Vec<&str> {
    svg.split("</text>").filter_map(|part| part.rsplit('>').next()).map(str::trim).collect()
}

#[test]
fn text_stays_text() {
    let name = "<b>=1+1 & co";
    let panel = Panel::new(name, Axis::linear(name), Axis::categories(name, [name]));
    let svg = draw(panel.layer(Layer::of(Mark::Markers, name, [(1.0, 0.0)])));
    assert!(!svg.contains("<b>"));
    assert_eq!(svg.matches("&lt;b&gt;=1+1 &amp; co").count(), 5);
}

#[test]
fn ticks_suit_the_scale() {
    for (axis, ends, expected) in [
        (Axis::log(""), [1e-12, 1e-9], "10⁻¹⁰"),
        (Axis::log(""), [0.01, 1.0], "0.1"),
        (Axis::linear(""), [-0.5, 0.5], "−0.4"),
        (Axis::linear(""), [0.0, 5e-9], "2×10⁻⁹"),
        (Axis::linear(""), [199.9985, 199.999], "199.9987"),
    ] {
        let svg = draw(Panel::new("", Axis::linear(""), axis).layer(Layer::of(Mark::Line, "", ends.map(|y| (y, y)))));
        assert!(labels(&svg).contains(&expected), "{expected} is not among {:?}", labels(&svg));
    }
}

#[test]
fn any_values_can_be_stored_and_drawn() {
    let odd = [f64::NAN, f64::INFINITY, -1.0, 0.0, 1e-300, 1.0, 1e100];
    for axis in [Axis::linear("x"), Axis::log("x"), Axis::linear("x").range(0.0, 0.5), Axis::categories("x", ["a"])] {
        for values in odd.chunks(1).chain([&odd[..], &[]]) {
            let points = || values.iter().map(|value| Point::new(*value, *value).within(value - 1.0, value + 1.0));
            let panel = Panel::new("", axis.clone(), axis.clone())
                .layer(Layer::heat_map(axis.clone(), values.iter().map(|value| (*value, *value, *value))))
                .layers([Mark::Joined, Mark::Dashed, Mark::Markers].map(|mark| Layer::of(mark, "", points())))
                .layers(values.iter().map(|value| Layer::new("", Mark::Horizontal(*value))));
            let stored = serde_json::to_string(&panel).unwrap();
            let svg = draw(serde_json::from_str(&stored).unwrap());
            assert!(svg.ends_with("</svg>\n") && !svg.contains("NaN") && svg.len() < 100_000);
        }
    }
}
