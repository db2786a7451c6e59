//! An interpreter for code that computes only with constants, its own allocas and this module's variables.
//!
//! Each object's contents are one constant, and an alloca is a variable that is deleted afterwards.

use planish_analysis::fold::{constant_address, element_offset, fold_instruction, load_from_constant};
use planish_analysis::{FunctionView, Transfer};
use planish_ir::{
    AttrKind, Block, Constant, DllStorage, EntityRef, EntitySet, Global, GlobalFinder, GlobalId, Inst, Intrinsic,
    MAX_NESTING, Module, Opcode, SecondaryMap, ThreadLocal, Type, Value,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::signatures::SPECIAL;

/// The instructions run and the elements of constants rebuilt, for all constructors of a module together.
const WORK: usize = 300_000;
/// How deeply calls may nest, and the types of what is stored into.
const MAX_DEPTH: usize = MAX_NESTING / 16;

pub(super) struct Evaluator<'m> {
    m: &'m Module,
    work_left: usize,
    /// What the constructors that have ended left in memory, and what the current one has stored.
    committed: FxHashMap<GlobalId, Value>,
    stored: FxHashMap<GlobalId, Value>,
    temporaries: EntitySet<GlobalId>,
    /// Whether all code that runs before the current constructor has been run here, so that variables may be touched.
    is_first: bool,
}

/// One call in progress.
struct Frame<'m> {
    f: FunctionView<'m>,
    values: SecondaryMap<Inst, Option<Value>>,
    depth: usize,
}

impl Frame<'_> {
    fn value(&self, value: Value) -> Option<Value> {
        value.as_inst().map_or(Some(value), |inst| self.values[inst])
    }
}

impl<'m> Evaluator<'m> {
    pub fn new(m: &'m Module) -> Evaluator<'m> {
        let (committed, stored) = Default::default();
        Evaluator { m, work_left: WORK, committed, stored, temporaries: EntitySet::new(), is_first: true }
    }

    /// Runs a constructor to its end and says so, or else leaves memory as it was.
    pub fn run_constructor(&mut self, function: GlobalId, is_first: bool) -> bool {
        self.is_first = is_first;
        let has_ended = self.call(function, &[], 0).is_some();
        let mut stored = std::mem::take(&mut self.stored);
        stored.retain(|&id, _| !self.temporaries.contains(id));
        let is_complete = has_ended && stored.values().all(|&contents| self.can_initialise(contents));
        if is_complete {
            self.committed.extend(stored);
        }
        is_complete
    }

    /// The new initializers, and the variables that stood for allocas.
    pub fn finish(self) -> (FxHashMap<GlobalId, Value>, Vec<GlobalId>) {
        (self.committed, self.temporaries.iter().collect())
    }

    /// Whether the loader can work out every address in a constant.
    fn can_initialise(&self, contents: Value) -> bool {
        let (m, mut is_fixed) = (self.m, true);
        GlobalFinder::default().find(m, contents, &mut |id| {
            let global = m.global(id);
            is_fixed &= global.thread_local == ThreadLocal::No
                && global.dll_storage != DllStorage::Import
                && !self.temporaries.contains(id);
        });
        is_fixed
    }

    fn spend(&mut self, work: u64) -> Option<()> {
        self.work_left = self.work_left.checked_sub(work.try_into().ok()?)?;
        Some(())
    }

    /// Runs a function, and gives its result if it has one.
    fn call(&mut self, id: GlobalId, arguments: &[Value], depth: usize) -> Option<Option<Value>> {
        let (m, body) = (self.m, self.m.body(id)?);
        let attributes = m.attr_data(m.global(id).attributes());
        let is_plain = !attributes.has(AttrKind::OptimizeNone) && !attributes.param_kinds().has_any(SPECIAL);
        if depth == MAX_DEPTH || m.is_interposable(id) || !is_plain || arguments.len() != body.arguments().len() {
            return None;
        }
        let mut frame = Frame { f: FunctionView::new(m, id, body), values: SecondaryMap::new(), depth };
        body.arguments().for_each(|parameter| frame.values[parameter] = Some(arguments[parameter.index()]));
        let mut block = Block::ENTRY;
        loop {
            let end = body.terminator(block);
            for inst in body.insts(block).filter(|&inst| body.opcode(inst) != Opcode::Phi) {
                self.spend(1)?;
                if inst != end || body.opcode(end) == Opcode::Invoke {
                    frame.values[inst] = self.step(&frame, inst)?;
                }
            }
            let index = match (body.opcode(end), body.operands(end).first()) {
                (Opcode::Ret, result) => return result.map_or(Some(None), |&result| frame.value(result).map(Some)),
                (Opcode::Invoke, _) | (Opcode::Br, None) => 0,
                (_, condition) => body.taken_edge(m, end, frame.value(*condition?)?)?,
            };
            let edge = body.successors(block)[index];
            let incoming = |phi| (phi, frame.value(body.operand(phi, edge.index as usize)));
            let incoming: SmallVec<[_; 8]> = body.phis(edge.block).map(incoming).collect();
            self.spend((incoming.len() + body.operands(end).len()) as u64)?;
            incoming.into_iter().for_each(|(phi, value)| frame.values[phi] = value);
            block = edge.block;
        }
    }

    /// Runs one instruction, and gives its result if it has one.
    fn step(&mut self, frame: &Frame<'m>, inst: Inst) -> Option<Option<Value>> {
        let (m, f, operation) = (self.m, frame.f, frame.f.body.operation(inst));
        let operands: SmallVec<[Value; 4]> =
            f.body.operands(inst).iter().map(|&operand| frame.value(operand)).collect::<Option<_>>()?;
        match operation.opcode {
            Opcode::Alloca if m.as_u64(operands[0]) == Some(1) && m.alloc_size(operation.allocation().ty).is_some() => {
                let mut variable = Global::internal_variable(m, "", m.undef(operation.allocation().ty));
                variable.address_space = operation.ty.address_space()?;
                let id = m.request_global(f.id, variable, None);
                self.temporaries.insert(id);
                Some(Some(id.into()))
            }
            Opcode::Load if operation.access().is_plain() => self.load(operation.ty, operands[0]).map(Some),
            Opcode::Store if operation.access().is_plain() => self.store(operands[0], operands[1]).map(|()| None),
            Opcode::Call | Opcode::Invoke => self.step_call(frame, inst, &operands),
            _ => fold_instruction(m, f.body, inst, &operands).map(Some),
        }
    }

    fn step_call(&mut self, frame: &Frame<'m>, inst: Inst, operands: &[Value]) -> Option<Option<Value>> {
        use Intrinsic::*;
        let (m, f) = (self.m, frame.f);
        let call = f.body.call(m, inst).filter(|call| call.site.bundles.is_empty())?;
        if let Some(transfer) = f.transfer(inst) {
            let (source, length) = (operands[Transfer::SOURCE], m.as_u64(operands[Transfer::LENGTH])?);
            self.spend(length)?;
            let value = match transfer.is_fill() {
                true => m.byte_array(&vec![m.as_u64(source)? as u8; length as usize]),
                false => self.load(self.type_of_copy(source, length), source)?,
            };
            return self.store(value, operands[Transfer::TARGET]).map(|()| None);
        }
        match call.intrinsic() {
            Some(LifetimeStart | LifetimeEnd | Assume | NoAliasScopeDecl | InvariantStart) => Some(None),
            Some(_) => fold_instruction(m, f.body, inst, operands).map(Some),
            None => {
                let callee =
                    operands[0].as_global().filter(|&id| m.global(id).value_type == call.site.function_type)?;
                self.call(callee, &operands[1..], frame.depth + 1)
            }
        }
    }

    /// A whole object is copied in its own type, which can hold addresses, and anything else as bytes.
    fn type_of_copy(&self, source: Value, length: u64) -> Type {
        let whole = source.as_global().map(|id| self.m.global(id).value_type);
        whole.filter(|&ty| self.m.store_size(ty) == Some(length)).unwrap_or_else(|| self.m.array_type(Type::I8, length))
    }

    /// The variable that a pointer leads into, its contents and the offset.
    fn place(&self, pointer: Value) -> Option<(GlobalId, Value, u64)> {
        let (base, offset) = constant_address(self.m, pointer);
        let (id, m) = (base.as_global()?, self.m);
        let (global, initial) = (m.global(id), m.definitive_initializer(id)?);
        let is_own = self.is_first && m.has_exact_definition(id) && global.thread_local == ThreadLocal::No;
        let contents = self.stored.get(&id).or_else(|| self.committed.get(&id)).copied().unwrap_or(initial);
        (global.variable()?.is_constant || is_own || self.temporaries.contains(id)).then_some((
            id,
            contents,
            offset.try_into().ok()?,
        ))
    }

    fn load(&self, ty: Type, pointer: Value) -> Option<Value> {
        let (_, contents, offset) = self.place(pointer)?;
        load_from_constant(self.m, ty, contents, offset)
    }

    fn store(&mut self, value: Value, pointer: Value) -> Option<()> {
        let (m, (id, contents, offset)) = (self.m, self.place(pointer)?);
        // A loader computes nothing but an address and an offset.
        let is_computed = m.as_expr(value).is_some_and(|_| constant_address(m, value).0.as_global().is_none());
        if is_computed || m.global(id).variable()?.is_constant {
            return None;
        }
        let new = self.overwritten(contents, offset, value, 0)?;
        // What falls on padding, or past the end, is lost.
        let is_kept =
            value.is_undef_or_poison() || load_from_constant(m, m.constant_type(value), new, offset)? == value;
        is_kept.then(|| _ = self.stored.insert(id, new))
    }

    /// `contents` with `value` stored `offset` bytes into it.
    fn overwritten(&mut self, contents: Value, offset: u64, value: Value, depth: usize) -> Option<Value> {
        let (m, ty) = (self.m, self.m.constant_type(contents));
        let end = offset.checked_add(m.store_size(m.constant_type(value))?)?;
        if offset == 0 && Some(end) == m.store_size(ty) {
            return load_from_constant(m, ty, value, 0);
        }
        let count = m.element_count(ty).filter(|_| ty.is_aggregate() && depth < MAX_DEPTH)?;
        self.spend(count)?;
        let mut rebuild = |index: u64| {
            let (old, element) = (m.element(contents, index)?, m.element_type(ty, index)?);
            let start = element_offset(m, ty, index)?;
            match start.checked_add(m.store_size(element)?)? {
                stop if stop <= offset || end <= start => Some(old),
                stop if start <= offset && end <= stop => self.overwritten(old, offset - start, value, depth + 1),
                _ => load_from_constant(m, element, value, start.checked_sub(offset)?),
            }
        };
        let elements: Box<[Value]> = (0..count).map(&mut rebuild).collect::<Option<_>>()?;
        Some(m.constant(ty, Constant::Aggregate(elements)))
    }
}
