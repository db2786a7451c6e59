//! One thread: its frames, and the instructions that involve no other thread.

use std::cmp::Ordering;

use anyhow::{Context, Result, bail, ensure};
use rustc_apfloat::Round;

use super::memory::{self, Access, FUNCTIONS, Image, UNWRITTEN, read_bits, write_bits};
use super::program::{Function, Instruction, Modifier, Op, Operand, Program, Space, Special, Type, mask};
use super::{float, integer};

/// What a register holds before it is written.
const GARBAGE: u64 = 0xdead_beef_baad_f00d;
const FRAME_ALIGN: usize = 64;
const MAX_LOCAL_BYTES: usize = 512 << 10;

/// Where a thread lies in its launch.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub thread: [u32; 3],
    pub block: [u32; 3],
    pub block_size: [u32; 3],
    pub grid_size: [u32; 3],
    pub lane: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum State {
    Running,
    /// At an instruction that other threads must reach too.
    Waiting,
    Ended,
}

struct Frame<'p> {
    function: &'p Function,
    next: usize,
    registers: Vec<u64>,
    /// Its offset in local memory.
    start: usize,
    /// Where in local memory the caller wants the result.
    result: Option<usize>,
}

pub(super) struct Thread<'p> {
    program: &'p Program,
    place: Place,
    frame: Frame<'p>,
    callers: Vec<Frame<'p>>,
    local: Vec<u8>,
    carry: bool,
    pub state: State,
    /// How many `mov`s it has run.
    pub copies: u64,
}

impl<'p> Frame<'p> {
    fn new(function: &'p Function, local: &mut Vec<u8>, result: Option<usize>) -> Frame<'p> {
        let start = (local.len() + 1).next_multiple_of(FRAME_ALIGN);
        local.resize(start + function.frame_size as usize, UNWRITTEN);
        Frame { function, next: 0, registers: vec![GARBAGE; function.register_count], start, result }
    }
}

impl<'p> Thread<'p> {
    pub fn new(program: &'p Program, kernel: &'p Function, place: Place) -> Thread<'p> {
        let mut local = Vec::new();
        let frame = Frame::new(kernel, &mut local, None);
        Thread { program, place, frame, callers: Vec::new(), local, carry: false, state: State::Running, copies: 0 }
    }

    /// The instruction that was started last.
    pub fn current(&self) -> &'p Instruction {
        &self.frame.function.code[self.frame.next - 1]
    }

    pub fn read(&self, operand: &Operand) -> u64 {
        let place = &self.place;
        match *operand {
            Operand::Register(index, bits) => self.frame.registers[index] & bits,
            Operand::Constant(value) => value,
            Operand::InFrame(offset) => memory::start_of(Space::Local) + self.frame.start as u64 + offset,
            Operand::Special(Special::Thread(axis)) => place.thread[axis].into(),
            Operand::Special(Special::Block(axis)) => place.block[axis].into(),
            Operand::Special(Special::BlockSize(axis)) => place.block_size[axis].into(),
            Operand::Special(Special::GridSize(axis)) => place.grid_size[axis].into(),
            Operand::Special(Special::Lane) => place.lane as u64,
            Operand::Special(Special::LowerLanes) => mask(place.lane as u32),
            Operand::Not(ref predicate) => self.read(predicate) ^ 1,
            Operand::Offset(ref base, offset) => self.read(base).wrapping_add(offset),
            Operand::Label(_) | Operand::List(_) | Operand::Nothing => GARBAGE,
        }
    }

    pub fn write(&mut self, operand: &Operand, value: u64) {
        if let Operand::Register(index, _) = *operand {
            self.frame.registers[index] = value;
        }
    }

    /// Runs one instruction.
    pub fn step(&mut self, image: &mut Image) -> Result<()> {
        let Some(inst) = self.frame.function.code.get(self.frame.next) else {
            self.leave();
            return Ok(());
        };
        self.frame.next += 1;
        if inst.guard.as_ref().is_some_and(|guard| self.read(guard) == 0) {
            return Ok(());
        }
        self.execute(inst, image).with_context(|| {
            format!("in line {} of the PTX, thread {:?} of block {:?}", inst.line, self.place.thread, self.place.block)
        })
    }

    fn execute(&mut self, inst: &'p Instruction, image: &mut Image) -> Result<()> {
        let operands = &inst.operands[..];
        match inst.op {
            Op::Mov => self.transfer(inst.ty, &operands[0], &operands[1]),
            Op::Ld => self.load(inst, image)?,
            Op::St => self.store(inst, image)?,
            Op::Atom | Op::Red => self.update(inst, image)?,
            Op::Setp => self.compare(inst)?,
            Op::Bra => self.jump(&operands[0], 0)?,
            Op::Brx => self.jump(&operands[1], self.read(&operands[0]) as usize)?,
            Op::Call => self.call(operands)?,
            Op::Ret => self.leave(),
            Op::Exit => self.state = State::Ended,
            Op::Trap => bail!("the kernel traps"),
            Op::Bar | Op::Barrier | Op::Shfl | Op::Vote | Op::Match | Op::Redux => self.state = State::Waiting,
            // Threads take turns, so memory is sequentially consistent.
            Op::Membar | Op::Fence | Op::Nanosleep => {}
            Op::Stackrestore => {
                self.local.truncate((self.read(&operands[0]) - memory::start_of(Space::Local)) as usize)
            }
            _ => {
                let mut sources = [0; 4];
                sources.iter_mut().zip(&operands[1..]).for_each(|(source, operand)| *source = self.read(operand));
                let result = self.compute(inst, sources)?;
                self.write(&operands[0], result);
            }
        }
        Ok(())
    }

    fn compute(&mut self, inst: &Instruction, sources: [u64; 4]) -> Result<u64> {
        let [a, b, c, _] = sources;
        let space = || inst.space.context("the state space is missing");
        Ok(match (inst.op, inst.ty.half()) {
            (Op::Selp, _) => [b, a][c as usize & 1],
            (Op::Cvta, _) if inst.has(Modifier::To) => memory::from_generic(space()?, a),
            (Op::Cvta, _) => memory::to_generic(space()?, a),
            (Op::Isspacep, _) => (memory::space_of(a) == space()?).into(),
            (Op::Stacksave, _) => memory::start_of(Space::Local) + self.local.len() as u64,
            (Op::Alloca, _) => {
                let start = self.local.len().next_multiple_of(b.max(8) as usize);
                ensure!(a < MAX_LOCAL_BYTES as u64, "the stack overflows");
                self.local.resize(start + a as usize, UNWRITTEN);
                memory::start_of(Space::Local) + start as u64
            }
            (Op::Cvt, None) => float::convert(inst, inst.ty, inst.source_type, a),
            (Op::Cvt, Some(half)) => {
                let [high, low] = [a, b].map(|source| float::convert(inst, half, inst.source_type, source));
                high << 16 | low
            }
            (_, None) => self.arithmetic(inst, inst.ty, sources)?,
            (_, Some(half)) => {
                let high = self.arithmetic(inst, half, sources.map(|source| source >> 16))?;
                high << 16 | self.arithmetic(inst, half, sources)? & mask(16)
            }
        })
    }

    fn arithmetic(&mut self, inst: &Instruction, ty: Type, sources: [u64; 4]) -> Result<u64> {
        if ty.is_float() {
            float::compute(inst, ty, sources)
        } else {
            integer::compute(inst, ty, sources, &mut self.carry)
        }
    }

    /// `mov`, which also packs and unpacks.
    fn transfer(&mut self, ty: Type, target: &Operand, source: &Operand) {
        self.copies += 1;
        let (targets, sources) = (target.members(), source.members());
        let width = ty.bits() / sources.len() as u32;
        let whole = sources.iter().rfold(0u64, |high, part| high.unbounded_shl(width) | self.read(part) & mask(width));
        let width = ty.bits() / targets.len() as u32;
        (0..).zip(targets).for_each(|(index, part)| self.write(part, whole >> (index * width) & mask(width)));
    }

    fn load(&mut self, inst: &Instruction, image: &mut Image) -> Result<()> {
        let (targets, size) = (inst.operands[0].members(), inst.ty.bytes());
        let access = if inst.has(Modifier::Nc) { Access::NonCoherentRead } else { Access::Read };
        let address = self.read(&inst.operands[1]);
        let bytes = image.access(&mut self.local, inst.space, address, size * targets.len() as u64, access)?;
        for (target, bytes) in targets.iter().zip(bytes.chunks(size as usize)) {
            if let Operand::Register(index, _) = *target {
                self.frame.registers[index] = inst.ty.value(read_bits(bytes)) as u64;
            }
        }
        Ok(())
    }

    fn store(&mut self, inst: &Instruction, image: &mut Image) -> Result<()> {
        let values: Vec<u64> = inst.operands[1].members().iter().map(|source| self.read(source)).collect();
        let (address, size) = (self.read(&inst.operands[0]), inst.ty.bytes());
        let bytes = image.access(&mut self.local, inst.space, address, size * values.len() as u64, Access::Write)?;
        bytes.chunks_mut(size as usize).zip(values).for_each(|(bytes, value)| write_bits(bytes, value));
        Ok(())
    }

    /// `atom` and `red`.
    fn update(&mut self, inst: &Instruction, image: &mut Image) -> Result<()> {
        let (result, sources) = inst.operands.split_at(usize::from(inst.op == Op::Atom));
        let [address, operand, replacement] = [0, 1, 2].map(|index| sources.get(index).map_or(0, |it| self.read(it)));
        ensure!(inst.space.is_some() || memory::space_of(address) != Space::Local, "local memory has no atomics");
        let bytes = image.access(&mut self.local, inst.space, address, inst.ty.bytes(), Access::Write)?;
        let old = read_bits(bytes);
        let new = match inst.ty.is_float() {
            true => float::arithmetic(Op::Add, inst.ty, [old, operand, 0], Round::NearestTiesToEven),
            false => integer::combine(inst, old, operand, replacement)?,
        };
        write_bits(bytes, new);
        result.iter().for_each(|result| self.write(result, old));
        Ok(())
    }

    /// `setp`. A second result is the opposite of the first, or for packed operands that of the high halves.
    fn compare(&mut self, inst: &Instruction) -> Result<()> {
        let (a, b) = (self.read(&inst.operands[1]), self.read(&inst.operands[2]));
        let first = holds(inst, inst.ty.half().unwrap_or(inst.ty), a, b)?;
        let second = inst.ty.half().map_or(Ok(!first), |half| holds(inst, half, a >> 16, b >> 16))?;
        let other = inst.operands.get(3).is_some_and(|other| self.read(other) != 0);
        for (target, truth) in inst.operands[0].members().iter().zip([first, second]) {
            let combined = match inst.one_of(&[Modifier::And, Modifier::Or]) {
                Some(Modifier::And) => truth && other,
                Some(_) => truth || other,
                None => truth != other,
            };
            self.write(target, combined.into());
        }
        Ok(())
    }

    fn jump(&mut self, label: &Operand, index: usize) -> Result<()> {
        let Operand::Label(label) = *label else { bail!("the target is not a label") };
        self.frame.next = *self.frame.function.labels[label].get(index).context("the index is past the targets")?;
        Ok(())
    }

    fn call(&mut self, operands: &[Operand]) -> Result<()> {
        let (result, operands) = operands.split_at(usize::from(matches!(operands[0], Operand::List(_))));
        let callee = self.program.functions.get(self.read(&operands[0]).wrapping_sub(FUNCTIONS) as usize);
        let callee = callee.context("the callee is not a function")?;
        ensure!(!callee.code.is_empty(), "'{}' is not defined", callee.name);
        ensure!(self.local.len() < MAX_LOCAL_BYTES, "the stack overflows");
        let offset_of = |variable: &Operand| (self.read(variable) - memory::start_of(Space::Local)) as usize;
        let arguments: Vec<usize> = operands.get(1).map_or(&[][..], Operand::members).iter().map(offset_of).collect();
        ensure!(arguments.len() == callee.parameters.len(), "'{}' takes other arguments", callee.name);
        let result = result.iter().flat_map(Operand::members).map(offset_of).next();
        let frame = Frame::new(callee, &mut self.local, result);
        for (argument, slot) in arguments.into_iter().zip(&callee.parameters) {
            self.local.copy_within(argument..argument + slot.size as usize, frame.start + slot.offset as usize);
        }
        self.callers.push(std::mem::replace(&mut self.frame, frame));
        Ok(())
    }

    fn leave(&mut self) {
        let Some(caller) = self.callers.pop() else {
            self.state = State::Ended;
            return;
        };
        let ended = std::mem::replace(&mut self.frame, caller);
        if let Some((target, slot)) = ended.result.zip(ended.function.result) {
            let source = ended.start + slot.offset as usize;
            self.local.copy_within(source..source + slot.size as usize, target);
        }
        self.local.truncate(ended.start - 1);
    }
}

/// The comparison of a `setp`.
fn holds(inst: &Instruction, ty: Type, a: u64, b: u64) -> Result<bool> {
    use Modifier::*;
    const RELATIONS: [Modifier; 18] = [Eq, Ne, Lt, Le, Gt, Ge, Lo, Ls, Hi, Hs, Equ, Neu, Ltu, Leu, Gtu, Geu, Num, NaN];
    let relation = inst.one_of(&RELATIONS).context("the comparison is missing")?;
    let order = match ty.is_float() {
        true => float::to_f64(ty, float::flush(inst, ty, a)).partial_cmp(&float::to_f64(ty, float::flush(inst, ty, b))),
        false => Some(ty.value(a).cmp(&ty.value(b))),
    };
    Ok(match order {
        None => matches!(relation, Equ | Neu | Ltu | Leu | Gtu | Geu | NaN),
        Some(Ordering::Less) => matches!(relation, Ne | Neu | Lt | Ltu | Lo | Le | Leu | Ls | Num),
        Some(Ordering::Equal) => matches!(relation, Eq | Equ | Le | Leu | Ls | Ge | Geu | Hs | Num),
        Some(Ordering::Greater) => matches!(relation, Ne | Neu | Gt | Gtu | Hi | Ge | Geu | Hs | Num),
    })
}
