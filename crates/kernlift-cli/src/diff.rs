//! `kernlift diff`.

use kernlift_diff::{Build, Comparison, Figure, Kernel, Settings, Status};

use crate::command_line::{Code, Diff};
use crate::failure::{Failure, Result};
use crate::output;

pub fn diff(command: Diff) -> Result<()> {
    let Diff { old, new, targets, threshold, json, maps, kernels, loops, flags } = command;
    let mut settings = Settings::default();
    settings.targets = crate::build::distinct(targets.iter().map(|request| request.single()));
    (settings.sources, settings.entries, settings.options) =
        Code { inputs: Vec::new(), maps, kernels, loops, heap: None, flags }.request();
    let comparison = kernlift_diff::compare(&old, &new, &settings).map_err(|error| match error {
        kernlift_diff::Error::Usage(message) => Failure::Usage(message),
        _ => Failure::Error(error.to_string()),
    })?;
    output::print(&if json { format!("{:#}\n", serde_json::json!(comparison)) } else { table(&comparison) })?;

    let (mut problems, threshold) = (comparison.errors, threshold.unwrap_or_default());
    for kernel in &comparison.kernels {
        for (figure, old, new) in threshold.passed_by(kernel) {
            let (name, target) = (title(kernel), change(kernel, |build| Some(build.target.clone())));
            problems.push(format!("`{name}` on {target} is over the threshold: {figure} {old} -> {new}"));
        }
    }
    if problems.is_empty() { Ok(()) } else { Err(Failure::Error(problems.join("\nerror: "))) }
}

fn title(kernel: &Kernel) -> String {
    if kernel.file.is_empty() { kernel.name.clone() } else { format!("{}: {}", kernel.file, kernel.name) }
}

/// One value, or both if they differ.
fn change<T: PartialEq + ToString>(kernel: &Kernel, read: impl Fn(&Build) -> Option<T>) -> String {
    let mut values: Vec<_> = [&kernel.old, &kernel.new].into_iter().flatten().filter_map(read).collect();
    values.dedup();
    values.iter().map(T::to_string).collect::<Vec<_>>().join(" -> ")
}

fn word(status: Status) -> String {
    format!("{status:?}").to_lowercase()
}

fn table(comparison: &Comparison) -> String {
    let kernels = &comparison.kernels;
    let column = |heading: &str, cell: &dyn Fn(&Kernel) -> String| -> Vec<String> {
        [heading.to_owned()].into_iter().chain(kernels.iter().map(cell)).collect()
    };
    let mut columns = vec![
        column("kernel", &title),
        column("target", &|kernel| change(kernel, |build| Some(build.target.clone()))),
        column("code", &|kernel| word(kernel.status)),
    ];
    for figure in Figure::ALL {
        columns
            .push(column(&figure.to_string(), &|kernel| change(kernel, |build| build.figures.get(&figure).copied())));
    }
    columns.retain(|cells| cells[1..].iter().any(|cell| !cell.is_empty()));
    let mut lines = vec![String::new(); kernels.len() + 1];
    for cells in columns {
        let width = cells.iter().map(|cell| cell.chars().count()).max().unwrap_or(0);
        lines.iter_mut().zip(cells).for_each(|(line, cell)| *line += &format!("{cell:width$}  "));
    }
    let counts = [Status::Identical, Status::Changed, Status::Added, Status::Removed]
        .map(|status| format!("{} {}", kernels.iter().filter(|kernel| kernel.status == status).count(), word(status)));
    lines.iter().map(|line| format!("{}\n", line.trim_end())).collect::<String>() + "\n" + &counts.join(", ") + "\n"
}
