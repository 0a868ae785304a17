//! Tables of figures, as Markdown, as JSON and as a chart.

use std::path::Path;
use std::{fmt, fs};

use anyhow::Result;
use plotters::prelude::*;
use serde::{Deserialize, Deserializer, Serialize};

const JSON: &str = "results.json";
const CHART_WIDTH: u32 = 760;
const BAR_PIXELS: u32 = 20;
const HEADING_PIXELS: u32 = 70;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Measure,
    Count,
    Error,
    /// It is charted, and its column ends in the geometric mean.
    Ratio,
}

#[derive(Serialize, Deserialize)]
pub struct Table {
    title: String,
    columns: Vec<(String, Kind)>,
    #[serde(deserialize_with = "with_null_as_nan")]
    rows: Vec<Row>,
}

type Row = (String, Vec<f64>);

fn with_null_as_nan<'a, D: Deserializer<'a>>(json: D) -> Result<Vec<Row>, D::Error> {
    let rows = Vec::<(String, Vec<Option<f64>>)>::deserialize(json)?.into_iter();
    Ok(rows.map(|(name, row)| (name, row.into_iter().map(|it| it.unwrap_or(f64::NAN)).collect())).collect())
}

impl Table {
    pub fn new<'a>(title: impl Into<String>, columns: impl IntoIterator<Item = (&'a str, Kind)>) -> Self {
        let columns = columns.into_iter().map(|(name, kind)| (name.into(), kind)).collect();
        Self { title: title.into(), columns, rows: Vec::new() }
    }

    pub fn add(&mut self, name: &str, figures: impl IntoIterator<Item = f64>) {
        let figures = Vec::from_iter(figures);
        assert_eq!(figures.len(), self.columns.len());
        eprintln!("measured {name}, for \"{}\"", self.title);
        self.rows.push((name.into(), figures));
    }

    /// NaN stands for no figure.
    pub fn with_means(mut self) -> Self {
        let mean = |(at, (_, kind)): (usize, &(String, Kind))| {
            let logarithms = self.rows.iter().map(|(_, row)| row[at].ln()).filter(|it| !it.is_nan());
            let mean = logarithms.clone().sum::<f64>() / logarithms.count() as f64;
            if *kind == Kind::Ratio { mean.exp() } else { f64::NAN }
        };
        let means: Vec<_> = self.columns.iter().enumerate().map(mean).collect();
        self.add("Geometric mean", means);
        self
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "| {} |", self.title)?;
        self.columns.iter().try_for_each(|(name, _)| write!(f, " {name} |"))?;
        writeln!(f, "\n|---|{}", "--:|".repeat(self.columns.len()))?;
        for (name, figures) in &self.rows {
            write!(f, "| {name} |")?;
            for (&figure, (_, kind)) in figures.iter().zip(&self.columns) {
                match kind {
                    _ if figure.is_nan() => write!(f, " |"),
                    Kind::Error if figure > 0.0 => write!(f, " {figure:.0e} |"),
                    Kind::Count | Kind::Error => write!(f, " {figure:.0} |"),
                    Kind::Ratio => write!(f, " {figure:.2} |"),
                    Kind::Measure => {
                        write!(f, " {figure:.*} |", (2.0 - figure.log10().floor()).clamp(0.0, 4.0) as usize)
                    }
                }?;
            }
            writeln!(f)?;
        }
        Ok(())
    }
}

pub fn load(folder: &Path) -> Result<Vec<Table>> {
    Ok(serde_json::from_slice(&fs::read(folder.join(JSON))?)?)
}

pub fn save(tables: &[Table], folder: &Path) -> Result<()> {
    fs::write(folder.join(JSON), serde_json::to_string_pretty(tables)?)?;
    let columns = tables.iter().flat_map(|table| (0..table.columns.len()).map(move |at| (table, at)));
    let panels: Vec<_> = columns.filter(|&(table, at)| table.columns[at].1 == Kind::Ratio).collect();
    let height = |table: &Table| HEADING_PIXELS + BAR_PIXELS * table.rows.len() as u32;
    let (path, total) = (folder.join("results.svg"), panels.iter().map(|(table, _)| height(table)).sum());
    let whole = SVGBackend::new(&path, (CHART_WIDTH, total)).into_drawing_area();
    whole.fill(&WHITE)?;
    let mut rest = whole.clone();
    for (table, column) in panels {
        let area;
        (area, rest) = rest.split_vertically(height(table));
        draw(&area, table, column)?;
    }
    Ok(whole.present()?)
}

/// A bar for each row, from 1 to its ratio.
fn draw(area: &DrawingArea<SVGBackend, plotters::coord::Shift>, table: &Table, column: usize) -> Result<()> {
    let bars: Vec<_> = table.rows.iter().rev().map(|(name, row)| (name, row[column])).collect();
    let longest = bars.iter().map(|&(_, ratio)| ratio).fold(1.0, f64::max);
    let mut chart = ChartBuilder::on(area)
        .caption(format!("{}: {}", table.title, table.columns[column].0), ("sans-serif", 18))
        .margin(8)
        .x_label_area_size(24)
        .y_label_area_size(150)
        .build_cartesian_2d(0.0..1.1 * longest, (0..bars.len() - 1).into_segmented())?;
    let label = |place: &SegmentValue<usize>| match place {
        SegmentValue::CenterOf(row) => bars.get(*row).map_or_else(String::new, |(name, _)| name.to_string()),
        _ => String::new(),
    };
    chart
        .configure_mesh()
        .disable_y_mesh()
        .light_line_style(TRANSPARENT)
        .y_labels(bars.len())
        .y_label_formatter(&label)
        .draw()?;
    let bar = |(row, &(_, ratio)): (usize, &(_, f64))| {
        let corners = [(1.0, SegmentValue::Exact(row)), (ratio, SegmentValue::Exact(row + 1))];
        let mut bar = Rectangle::new(corners, BLUE.mix(0.6).filled());
        bar.set_margin(3, 3, 0, 0);
        bar
    };
    chart.draw_series(bars.iter().enumerate().filter(|(_, (_, ratio))| !ratio.is_nan()).map(bar))?;
    Ok(())
}
