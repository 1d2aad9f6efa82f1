//! Draws a [`Figure`] as SVG.

mod axis;
mod legend;
mod marks;
mod panel;
mod style;

use echobench_core::figure::Figure;
use echobench_core::{Error, Result};
use plotters::coord::Shift;
use plotters::prelude::*;

use panel::Layout;
use style::px;

/// In CSS pixels, for one, two, and three or more columns.
const WIDTHS: [f64; 3] = [720.0, 960.0, 990.0];

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Drawn = std::result::Result<(), DrawingAreaErrorKind<std::io::Error>>;

pub fn to_svg(figure: &Figure) -> Result<String> {
    let columns = figure.columns.max(1);
    let width = WIDTHS[columns.min(WIDTHS.len()) - 1];
    let layouts: Vec<_> = figure.panels.iter().map(|panel| Layout::new(panel, width / columns as f64)).collect();
    let rows: Vec<_> = layouts.chunks(columns).map(|row| (row, panel::RowHeights::of(row))).collect();
    let height = rows.iter().map(|row| row.1.total()).sum::<f64>().ceil().max(1.0);

    let mut svg = String::new();
    let mut draw = || {
        let root = SVGBackend::with_string(&mut svg, (px(width) as u32, px(height) as u32)).into_drawing_area();
        root.fill(&WHITE)?;
        let mut rest = root.clone();
        for (row, heights) in &rows {
            let (strip, below) = rest.split_vertically(px(heights.total()));
            for (layout, area) in row.iter().zip(strip.split_evenly((1, columns))) {
                layout.draw(&area, heights)?;
            }
            rest = below;
        }
        root.present()
    };
    draw().map_err(|cause| Error::Invalid(format!("cannot draw the figure `{}`: {cause}", figure.id)))?;
    // The view box keeps the fine grid on which it was drawn.
    let size = |width: i32, height: i32| format!(r#"width="{width}" height="{height}""#);
    let shown = format!(r#"{} stroke-linejoin="round""#, size(width as i32, height as i32));
    Ok(svg.replacen(&size(px(width), px(height)), &shown, 1))
}
