//! A function's text, made fit for comparing: nothing in it is renumbered because something else has changed.

use std::collections::HashSet;

use planish_ir::{Body, Dominators, EntityRef, GlobalId, Inst, Module, SecondaryMap, Symbol, Type};
use planish_text::function_to_string;

use super::tokens::{Token, tokens};

pub(super) struct Listing {
    pub text: String,
    pub instructions: usize,
    /// The reachable blocks in reverse post-order, each with its label and the positions of its successors.
    pub blocks: Vec<(String, Vec<usize>)>,
    /// The text with the usual names, which unlike `text` stays the same when the body is compacted.
    code: String,
}

impl Listing {
    pub fn new(m: &Module, id: GlobalId, body: &Body) -> Listing {
        let mut body = body.clone();
        body.strip_debug_info();
        let code = function_to_string(m, id, Some(&body));
        name_by_id(m, &mut body);
        let text = without_noise(&function_to_string(m, id, Some(&body)));
        Listing { blocks: graph(&body, &text), instructions: body.live_inst_count(), text, code }
    }

    pub fn has_same_code_as(&self, other: &Listing) -> bool {
        self.code == other.code
    }
}

/// Drops the numbers of nodes and of groups, and the lists of predecessors.
fn without_noise(text: &str) -> String {
    let mut kept = String::with_capacity(text.len());
    for (token, piece) in tokens(text) {
        match token {
            Token::Reference | Token::Predecessors => kept.truncate(kept.trim_end_matches(' ').len()),
            _ => kept += piece,
        }
    }
    kept
}

/// The label that a line of a function defines.
pub(super) fn label_of(line: &str) -> Option<&str> {
    line.strip_suffix(':').filter(|_| !line.starts_with([' ', ';']))
}

/// Gives each value and block whose name is missing or repeated one that holds its id.
fn name_by_id(m: &Module, body: &mut Body) {
    let mut taken = HashSet::new();
    let mut unique = |name: Symbol, kind: &str, id: usize| match name.is_empty() {
        true => m.symbol(format!("{kind}{id}")),
        false if taken.insert(name) => name,
        false => m.symbol(format!("{}.{kind}{id}", m.text(name))),
    };
    let mut values: Vec<Inst> =
        body.arguments().chain(body.all_insts()).filter(|&it| body.ty(it) != Type::VOID).collect();
    values.sort_by_key(|value| value.index());
    values.into_iter().for_each(|value| body.set_name(value, unique(body.name(value), "v", value.index())));
    let mut blocks: Vec<_> = body.blocks().collect();
    blocks.sort_by_key(|block| block.index());
    blocks.into_iter().for_each(|block| body.set_block_name(block, unique(body.block_name(block), "b", block.index())));
}

fn graph(body: &Body, text: &str) -> Vec<(String, Vec<usize>)> {
    let (tree, mut labels, mut positions) = (Dominators::new(body), SecondaryMap::new(), SecondaryMap::new());
    body.blocks().zip(text.lines().filter_map(label_of)).for_each(|(block, label)| labels[block] = label);
    tree.reverse_postorder().iter().enumerate().for_each(|(position, &block)| positions[block] = position);
    let describe = |&block| {
        let mut seen = HashSet::new();
        let successors = body.successors(block).iter().map(|edge| positions[edge.block]).filter(|&to| seen.insert(to));
        (labels[block].to_owned(), successors.collect())
    };
    tree.reverse_postorder().iter().map(describe).collect()
}
