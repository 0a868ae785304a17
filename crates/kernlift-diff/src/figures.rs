//! What a kernel costs, and how much that may grow.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use serde::Serialize;

use crate::Kernel;

/// Those that its target has.
pub type Figures = BTreeMap<Figure, u64>;

/// All but the registers are in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Figure {
    Registers,
    /// AMD's, which a wave has once.
    Scalars,
    Spills,
    Stack,
    Shared,
    Size,
}

impl Figure {
    pub const ALL: [Self; 6] = [Self::Registers, Self::Scalars, Self::Spills, Self::Stack, Self::Shared, Self::Size];
}

impl fmt::Display for Figure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

/// The percent by which figures may grow: `5` for all, `spills=0` for one, or `5,spills=0`.
#[derive(Clone, Debug, Default)]
pub struct Threshold {
    default: Option<f64>,
    exceptions: BTreeMap<Figure, f64>,
}

impl Threshold {
    /// Each figure of `kernel` that grew by more, with its old and new values. Any growth from zero is more.
    pub fn passed_by(&self, kernel: &Kernel) -> Vec<(Figure, u64, u64)> {
        let Some((old, new)) = kernel.old.as_ref().zip(kernel.new.as_ref()) else { return Vec::new() };
        let passed = |(&figure, &old): (&Figure, &u64)| {
            let (new, percent) = (*new.figures.get(&figure)?, self.exceptions.get(&figure).copied().or(self.default)?);
            (new.saturating_sub(old) as f64 * 100.0 > old as f64 * percent).then_some((figure, old, new))
        };
        old.figures.iter().filter_map(passed).collect()
    }
}

impl FromStr for Threshold {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let percent = |text: &str| {
            let number = text.trim().trim_end_matches('%').parse().ok();
            number
                .filter(|it| (0.0..f64::INFINITY).contains(it))
                .ok_or(format!("`{text}` is not a percentage, such as 5"))
        };
        let figure = |name: &str| {
            let names = Figure::ALL.map(|figure| figure.to_string()).join(", ");
            let found = Figure::ALL.into_iter().find(|figure| figure.to_string() == name.trim());
            found.ok_or(format!("`{name}` is not a figure; the figures are {names}"))
        };
        let mut threshold = Self::default();
        for part in text.split(',') {
            match part.split_once('=') {
                Some((name, value)) => drop(threshold.exceptions.insert(figure(name)?, percent(value)?)),
                None => threshold.default = Some(percent(part)?),
            }
        }
        Ok(threshold)
    }
}
