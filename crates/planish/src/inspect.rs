//! Passes that show the IR and its graphs, and change nothing.

use std::io::{self, Write};

use planish_analysis::{CallGraph, LoopForest};
use planish_ir::{Block, Dominators, GlobalId, SecondaryMap};
use planish_pass::{FunctionContext, ModuleContext, Parameters, PassError, PassResult, Step};
use planish_text::{function_to_string, module_to_string};

/// File systems take about 255 bytes in a name, and C++ names are often longer.
const MAX_FILE_STEM: usize = 200;

/// The pass `print`, for the module or with a parameter for an analysis of each function.
pub(crate) fn print(parameters: &mut Parameters<'_>) -> Result<Step, String> {
    let describe: fn(&FunctionContext<'_>, &Blocks) -> String = match parameters.rest()[..] {
        [] => return Ok(Step::module("print", print_module)),
        ["domtree"] => dominator_tree,
        ["loops"] => loops,
        _ => return Err("expected 'domtree', 'loops' or nothing".to_owned()),
    };
    Ok(Step::module("print", move |cx| {
        let texts =
            cx.sweep_functions(|cx| Ok(format!("@{}:\n{}", cx.name().escape_debug(), describe(cx, &Blocks::of(cx)))))?;
        texts.iter().for_each(|(_, text)| show(text));
        Ok(())
    }))
}

fn print_module(cx: &mut ModuleContext<'_>) -> PassResult {
    show(&module_to_string(cx.module));
    Ok(())
}

/// A reader that has stopped, as `head` does, is no failure of the pass.
fn show(text: &str) {
    let _ = io::stderr().write_all(text.as_bytes());
}

/// The text of each block, which starts with its label.
struct Blocks(SecondaryMap<Block, String>);

impl Blocks {
    fn of(cx: &FunctionContext<'_>) -> Blocks {
        let text = function_to_string(cx.module, cx.id, Some(cx.body));
        let inside =
            text.split_once(" {\n").and_then(|(_, rest)| rest.rsplit_once("\n}")).map_or("", |(inside, _)| inside);
        let mut blocks = SecondaryMap::new();
        for (block, text) in cx.body.blocks().zip(inside.split("\n\n")) {
            blocks[block] = if text.starts_with(' ') { format!("(entry):\n{text}") } else { text.to_owned() };
        }
        Blocks(blocks)
    }

    fn label(&self, block: Block) -> &str {
        self.0[block].lines().next().and_then(|line| line.rsplit_once(':')).map_or("", |(label, _)| label)
    }
}

fn dominator_tree(cx: &FunctionContext<'_>, blocks: &Blocks) -> String {
    let tree = cx.analysis::<Dominators>();
    let line = |&block: &Block| {
        Some(format!("  {} is dominated by {}\n", blocks.label(block), blocks.label(tree.parent(block)?)))
    };
    tree.preorder().iter().filter_map(line).collect()
}

fn loops(cx: &FunctionContext<'_>, blocks: &Blocks) -> String {
    let forest = cx.analysis::<LoopForest>();
    let line = |this| {
        let labels: Vec<_> = forest.own_blocks(this).map(|block| blocks.label(block)).collect();
        format!("  loop at depth {}: {}\n", forest.depth(this), labels.join(", "))
    };
    forest.inner_first().rev().map(line).collect()
}

/// `text` as a Graphviz string whose lines are aligned left.
fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;").replace('\n', "\\l"))
}

fn store(path: &str, lines: impl Iterator<Item = String>) -> PassResult {
    let graph = format!("digraph {{\n  node [shape=box fontname=monospace]\n{}}}\n", lines.collect::<String>());
    crate::atomic::write_file(path.as_ref(), |out| out.write_all(graph.as_bytes()))
        .map_err(|error| PassError::new(format_args!("cannot write '{path}': {error}")))
}

/// The pass `dot-cfg`, which writes `.NAME.dot` for each function. A name that cannot be a file's is cut and numbered.
pub(crate) fn dot_cfg(cx: &mut ModuleContext<'_>) -> PassResult {
    let graphs = cx.sweep_functions(|cx| {
        let (blocks, body) = (Blocks::of(cx), &*cx.body);
        let nodes =
            body.blocks().map(|block| format!("  {block} [label={}]\n", quoted(&format!("{}\n", blocks.0[block]))));
        let edges = body
            .blocks()
            .flat_map(|from| body.successors(from).iter().map(move |to| format!("  {from} -> {}\n", to.block)));
        Ok(nodes.chain(edges).collect::<Vec<_>>())
    })?;
    graphs.into_iter().enumerate().try_for_each(|(position, (id, lines))| {
        let name = cx.module.name_of(id);
        let stem: String =
            name.chars().filter(|&c| c.is_ascii_alphanumeric() || "_.$".contains(c)).take(MAX_FILE_STEM).collect();
        let path =
            if stem == name && !stem.is_empty() { format!(".{stem}.dot") } else { format!(".{stem}-{position}.dot") };
        store(&path, lines.into_iter())
    })
}

/// The pass `dot-callgraph`, which writes the direct calls to `callgraph.dot`.
pub(crate) fn dot_call_graph(cx: &mut ModuleContext<'_>) -> PassResult {
    let (m, graph) = (&*cx.module, CallGraph::new(cx.module));
    let is_shown = |&id: &GlobalId| m.global(id).function().is_some() && !m.global(id).has_reserved_name();
    let (functions, mut numbers) = (Vec::from_iter(m.globals().iter().copied().filter(is_shown)), SecondaryMap::new());
    functions.iter().enumerate().for_each(|(number, &id)| numbers[id] = Some(number));
    let lines = functions.iter().enumerate().map(|(number, &id)| {
        let callees: std::collections::BTreeSet<usize> =
            graph.callees(id).iter().filter_map(|&callee| numbers[callee]).collect();
        let edges: String = callees.iter().map(|callee| format!("  {number} -> {callee}\n")).collect();
        format!("  {number} [label={}]\n{edges}", quoted(&m.name_of(id)))
    });
    store("callgraph.dot", lines)
}
