//! One page that needs no other file and no script: the graph, what the kernels cost, and the text.

use html_escape::encode_safe;
use kernlift_compiler::explain::Explanation;
use kernlift_diff::{Figure, Measured};

use super::Text;
use super::graph::{Graph, Node};
use crate::build;
use crate::command_line::Explain;
use crate::failure::{Failure, Result};

/// In pixels, for a monospaced font of 13.
const LETTER: usize = 8;
const ROW: usize = 26;
const BOX: usize = 20;
const INDENT: usize = 28;
const MARGIN: usize = 60;

const STYLE: &str = "body { font: 15px sans-serif; margin: 2em; color: #111; background: #fff }
    svg, pre { font: 13px monospace } svg, table { display: block } figure, pre { overflow-x: auto; margin: 0 }
    path { fill: none; stroke: #6b7280 } path.again { stroke: #93c5fd } g:hover path { stroke: #dc2626; stroke-width: 2 }
    th, td { padding: 0.2em 0.8em; text-align: right } tr > :nth-child(-n+2) { text-align: left }";

pub fn render(command: &Explain, explanation: &Explanation) -> String {
    let names: Vec<_> = explanation.entries.iter().map(|entry| encode_safe(&entry.name)).collect();
    let (title, calls) = (names.join(", "), drawing(&Graph::of(explanation, command.all)));
    let costs = match &explanation.refusals[..] {
        [] => costs(command)
            .unwrap_or_else(|(Failure::Usage(why) | Failure::Error(why) | Failure::Diagnostics(why))| as_is(&why)),
        refusals => as_is(&refusals.join("\n\n")),
    };
    let details = as_is(&Text::new(explanation, command.all).render());
    format!(
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n<title>{title}</title>\n<style>{STYLE}</style>\n\
         <h1>{title}</h1>\n<h2>On each GPU</h2>\n{costs}\n<h2>Calls</h2>\n\
         <p>Blue is your code, grey a library's, yellow a stub, and red what is missing. \
         Point at a function to see its calls and its place.</p>\n<figure>{calls}</figure>\n\
         <h2>Details</h2>\n{details}\n</html>\n"
    )
}

fn as_is(text: &str) -> String {
    format!("<pre>{}</pre>", encode_safe(text))
}

fn costs(command: &Explain) -> Result<String> {
    let mut targets = build::single_targets(&command.check.targets);
    targets.retain(|&target| kernlift_diff::is_measurable(target));
    if targets.is_empty() {
        return Ok("<p>No target is a GPU.</p>".into());
    }
    let bundle = command.check.code.lift()?.bundle(&targets)?;
    let row = |Measured { symbol, build, .. }: Measured| {
        let figure = |figure| build.figures.get(&figure).map(u64::to_string).unwrap_or_default();
        let cells: String = Figure::ALL.map(|it| format!("<td>{}", figure(it))).concat();
        format!("<tr><td>{}<td>{}{cells}\n", encode_safe(&symbol), build.target)
    };
    let measured = kernlift_diff::measure(&bundle).map_err(|error| Failure::Error(error.to_string()))?;
    let rows: String = measured.into_iter().map(row).collect();
    let headings = Figure::ALL.map(|figure| format!("<th>{figure}")).concat();
    Ok(format!("<table>\n<tr><th>kernel<th>target{headings}\n{rows}</table>"))
}

/// A row for each function, under its first caller. Any other call is an arc on the right.
fn drawing(graph: &Graph) -> String {
    let left = |node: &Node| 1 + INDENT * node.depth;
    let right = |node: &Node| left(node) + LETTER * (node.function.name.chars().count() + 2);
    let edge = |&(from, to): &(usize, usize)| {
        let (caller, callee) = (&graph.nodes[from], &graph.nodes[to]);
        let [start, end] = [from, to].map(|row| ROW * row + BOX / 2);
        let parent = graph.nodes[..to].iter().rposition(|above| above.depth < callee.depth);
        if parent == Some(from) {
            return format!("<path d=\"M{} {}V{end}H{}\"/>", left(caller) + INDENT / 2, start + BOX / 2, left(callee));
        }
        let (x, bend) = (right(caller), right(caller).max(right(callee)) + MARGIN);
        format!(
            "<path class=\"again\" d=\"M{x} {}C{bend} {start} {bend} {end} {} {}\"/>",
            start - 4,
            right(callee),
            end + 4
        )
    };
    let node = |(row, node): (usize, &Node)| {
        let own = &graph.edges[graph.edges.partition_point(|&(from, _)| from < row)..];
        let edges: String = own.iter().take_while(|(from, _)| *from == row).map(edge).collect();
        let (x, y, width) = (left(node), ROW * row, right(node) - left(node));
        format!(
            "<g><title>{}</title>{edges}<rect x=\"{x}\" y=\"{y}\" width=\"{width}\" height=\"{BOX}\" rx=\"4\" fill=\"{}\"/>\
             <text x=\"{}\" y=\"{}\">{}</text></g>\n",
            encode_safe(&node.details()),
            node.colour(),
            x + LETTER,
            y + BOX - 6,
            encode_safe(&node.function.name)
        )
    };
    let (width, height) = (graph.nodes.iter().map(right).max().unwrap_or(0) + MARGIN, ROW * graph.nodes.len());
    let nodes: String = graph.nodes.iter().enumerate().map(node).collect();
    format!("<svg width=\"{width}\" height=\"{height}\" role=\"img\" aria-label=\"The calls\">\n{nodes}</svg>")
}
