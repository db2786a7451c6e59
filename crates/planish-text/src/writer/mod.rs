//! The writer. It surveys the functions in parallel for what needs a number, numbers that on one thread, and then
//! renders pieces of the module in parallel while the finished ones are written out.

mod attributes;
mod calls;
mod constants;
mod function;
mod globals;
mod instructions;
mod locals;
mod metadata;
mod numbering;
mod printer;
mod survey;
mod types;

use std::io;
use std::ops::Range;

pub use planish_compat::WriteOptions;
use planish_ir::{Body, GlobalId, Inst, Md, Module, Type};

use self::numbering::Numbering;
use self::printer::Printer;

/// How many instructions, and how many lines of any other kind, make a piece: about 100 kB of text.
const INSTRUCTIONS_PER_PIECE: usize = 2048;
const LINES_PER_PIECE: usize = 1024;
/// How many pieces each thread renders between two writes, when there are several threads to keep busy.
const PIECES_PER_THREAD: usize = 8;

/// A part of the text that one thread renders. The ranges are positions in the lists of a [`Numbering`].
enum Piece {
    Preamble,
    Variables(Range<usize>),
    Functions(Range<usize>),
    GroupsAndNamedMetadata,
    Nodes(Range<usize>),
}

/// Writes a module as text. The writes are large, so `out` needs no buffer.
pub fn write(module: &Module, options: &WriteOptions, out: &mut impl io::Write) -> io::Result<()> {
    write_pieces(&Numbering::of_module(module, options, &|id| module.body(id)), out)
}

fn write_pieces(numbering: &Numbering<'_>, out: &mut dyn io::Write) -> io::Result<()> {
    let lines = |count: usize| (0..count).step_by(LINES_PER_PIECE).map(move |at| at..count.min(at + LINES_PER_PIECE));
    let pieces: Vec<_> = (std::iter::once(Piece::Preamble))
        .chain(lines(numbering.variables.len()).map(Piece::Variables))
        .chain(numbering.function_batches().into_iter().map(Piece::Functions))
        .chain([Piece::GroupsAndNamedMetadata])
        .chain(lines(numbering.nodes.len()).map(Piece::Nodes))
        .collect();
    let threads = rayon::current_num_threads();
    let wave_size = if threads == 1 { 1 } else { pieces.len().min(threads * PIECES_PER_THREAD) };
    let mut printers: Vec<_> = (0..wave_size).map(|_| Printer::new(numbering)).collect();
    let mut finished = vec![Vec::new(); wave_size];
    let mut flush =
        |texts: &mut [Vec<u8>]| texts.iter_mut().try_for_each(|text| out.write_all(text).map(|()| text.clear()));
    for wave in pieces.chunks(wave_size) {
        rayon::in_place_scope(|scope| {
            for (printer, piece) in printers.iter_mut().zip(wave) {
                scope.spawn(move |_| printer.piece(piece));
            }
            flush(&mut finished)
        })?;
        printers.iter_mut().zip(&mut finished).for_each(|(printer, text)| std::mem::swap(&mut printer.out, text));
    }
    flush(&mut finished)
}

impl Printer<'_> {
    fn piece(&mut self, piece: &Piece) {
        match piece {
            Piece::Preamble => self.preamble(),
            Piece::Variables(range) => range.clone().for_each(|position| self.variable(position)),
            Piece::Functions(range) => range.clone().for_each(|position| {
                self.byte(b'\n');
                self.function(position);
            }),
            Piece::GroupsAndNamedMetadata => {
                self.attribute_groups();
                self.named_metadata();
            }
            Piece::Nodes(range) => range.clone().for_each(|number| self.node_definition(number)),
        }
    }
}

fn rendered(numbering: &Numbering<'_>, render: impl FnOnce(&mut Printer<'_>)) -> String {
    let mut printer = Printer::new(numbering);
    render(&mut printer);
    String::from_utf8_lossy(&printer.out).into_owned()
}

/// A module as text, in the newest dialect.
pub fn module_to_string(m: &Module) -> String {
    module_with_bodies_to_string(m, &|id| m.body(id))
}

/// A module as text, with the bodies that `body_of` gives in place of its own, which may have been lent out.
pub fn module_with_bodies_to_string<'m>(m: &'m Module, body_of: &dyn Fn(GlobalId) -> Option<&'m Body>) -> String {
    let mut text = Vec::new();
    write_pieces(&Numbering::of_module(m, &WriteOptions::default(), body_of), &mut text)
        .expect("writing to memory cannot fail");
    String::from_utf8_lossy(&text).into_owned()
}

/// One function as text, with `body` in place of its own. Its attribute groups and metadata are numbered from 0.
pub fn function_to_string(m: &Module, function: GlobalId, body: Option<&Body>) -> String {
    rendered(&Numbering::of_function(m, function, body), |printer| printer.function(0))
}

/// One instruction of `body` as text, without its attached metadata.
pub fn instruction_to_string(m: &Module, function: GlobalId, body: &Body, inst: Inst) -> String {
    rendered(&Numbering::of_function(m, function, Some(body)), |printer| {
        printer.open_body(0, body);
        printer.instruction(body, inst);
    })
}

/// A type as text. A named struct is shown by its name.
pub fn type_to_string(m: &Module, ty: Type) -> String {
    rendered(&Numbering::empty(m, WriteOptions::default()), |printer| printer.ty(ty))
}

/// Metadata as text. A node is shown with its fields, in which other nodes have numbers that mean nothing outside.
pub fn metadata_to_string(m: &Module, md: Md) -> String {
    rendered(&Numbering::of_metadata(m, md), |printer| match m.node(md) {
        Some(node) => printer.node_contents(node),
        None => printer.metadata(md),
    })
}
