//! Promotion of allocas to SSA values. One walk forwards stores within blocks for all allocas at once, and leaves each
//! with its last store in each block and the loads that look into other blocks.

use planish_ir::{Block, Body, Dominators, EntityRef, Inst, Intrinsic, Module, Opcode, Type, Value};
use planish_pass::FunctionContext;

use super::debug::Homes;
use super::phis::{Definition, PhiPlacer};

/// The one type as which an alloca is loaded and stored, if it has no other use but lifetime markers.
pub fn promotable_type(m: &Module, body: &Body, alloca: Inst) -> Option<Type> {
    let mut common = None;
    for one in body.uses(alloca) {
        let operation = body.operation(one.user);
        let ty = match operation.opcode {
            Opcode::Load => operation.ty,
            Opcode::Store if one.index == 1 => body.type_of(m, body.operand(one.user, 0)),
            Opcode::Call if is_lifetime_marker(m, body, one.user) => continue,
            _ => return None,
        };
        if operation.access().volatile || *common.get_or_insert(ty) != ty {
            return None;
        }
    }
    Some(common.unwrap_or(Type::I8))
}

fn is_lifetime_marker(m: &Module, body: &Body, call: Inst) -> bool {
    matches!(body.intrinsic(m, call), Some(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd))
        && body.operands(call).len() == 2
}

/// The end of a list of events.
const NONE: u32 = u32::MAX;

/// A load that nothing in its block answers, or what a block leaves in a variable.
#[derive(Clone, Copy)]
struct Event {
    block: Block,
    /// The load or the store. Without one, the variable's lifetime starts afresh.
    inst: Option<Inst>,
    previous: u32,
}

#[derive(Clone, Copy)]
struct Variable {
    alloca: Inst,
    ty: Type,
    last_definition: u32,
    last_load: u32,
}

/// Promotes a batch of allocas.
#[derive(Default)]
pub struct Promoter {
    variables: Vec<Variable>,
    /// The position in `variables` of each alloca of the batch, and otherwise `NONE`.
    positions: Vec<u32>,
    events: Vec<Event>,
    definitions: Vec<Definition>,
    loads: Vec<Inst>,
    placer: PhiPlacer,
}

impl Promoter {
    /// Drops what is known of the previous function's blocks.
    pub fn forget_graph(&mut self) {
        self.placer.forget_graph();
    }

    /// Adds an alloca for which [`promotable_type`] would give `ty`.
    pub fn add(&mut self, alloca: Inst, ty: Type) {
        if self.positions.len() <= alloca.index() {
            self.positions.resize(alloca.index() + 1, NONE);
        }
        self.positions[alloca.index()] = self.variables.len() as u32;
        self.variables.push(Variable { alloca, ty, last_definition: NONE, last_load: NONE });
    }

    /// Whether `pointer` is an alloca of the batch.
    pub fn has(&self, pointer: Value) -> bool {
        self.position(pointer).is_some()
    }

    #[inline]
    fn position(&self, pointer: Value) -> Option<usize> {
        let position = *self.positions.get(pointer.as_inst()?.index())?;
        (position != NONE).then_some(position as usize)
    }

    /// Promotes the batch, and says whether there was any.
    pub fn run(&mut self, cx: &mut FunctionContext<'_>, homes: &mut Homes) -> bool {
        if self.variables.is_empty() {
            return false;
        }
        let mut cursor = Some(Block::ENTRY);
        while let Some(block) = cursor {
            self.forward_within(cx.module, cx.body, block, homes);
            cursor = cx.body.next_block(block);
        }
        for position in 0..self.variables.len() {
            let variable = self.variables[position];
            self.forward_across(cx, variable, homes);
            events(&self.events, variable.last_definition)
                .filter_map(|event| event.inst)
                .for_each(|s| cx.body.erase(s));
            cx.body.erase(variable.alloca);
            homes.retire(variable.alloca);
            self.positions[variable.alloca.index()] = NONE;
        }
        self.variables.clear();
        self.events.clear();
        true
    }

    fn forward_within(&mut self, m: &Module, body: &mut Body, block: Block, homes: &Homes) {
        let mut cursor = body.first_inst(block);
        while let Some(inst) = cursor {
            cursor = body.next_inst(inst);
            let opcode = body.opcode(inst);
            let pointer = match (opcode, body.operands(inst)) {
                (Opcode::Load, &[pointer]) | (Opcode::Store | Opcode::Call, &[_, pointer]) => pointer,
                _ => continue,
            };
            let Some(position) = self.position(pointer) else { continue };
            match opcode {
                Opcode::Load => self.read(m, body, position, block, inst),
                Opcode::Store => {
                    homes.describe(m, body, self.variables[position].alloca, body.operand(inst, 0), inst);
                    self.write(body, position, block, Some(inst));
                }
                _ => {
                    if body.intrinsic(m, inst) == Some(Intrinsic::LifetimeStart) {
                        self.write(body, position, block, None);
                    }
                    body.erase(inst);
                }
            }
        }
    }

    #[inline]
    fn read(&mut self, m: &Module, body: &mut Body, position: usize, block: Block, load: Inst) {
        let variable = &mut self.variables[position];
        match self.events.get(variable.last_definition as usize).filter(|event| event.block == block) {
            Some(event) => forward(m, body, load, Definition { block, store: event.inst }.value(m, body, variable.ty)),
            None => {
                let previous = std::mem::replace(&mut variable.last_load, self.events.len() as u32);
                self.events.push(Event { block, inst: Some(load), previous });
            }
        }
    }

    /// The last store of a block stays until the end, so that its operand follows the replacement of loads.
    #[inline]
    fn write(&mut self, body: &mut Body, position: usize, block: Block, store: Option<Inst>) {
        let variable = &mut self.variables[position];
        match self.events.get_mut(variable.last_definition as usize).filter(|event| event.block == block) {
            Some(event) => std::mem::replace(&mut event.inst, store).into_iter().for_each(|old| body.erase(old)),
            None => {
                let previous = std::mem::replace(&mut variable.last_definition, self.events.len() as u32);
                self.events.push(Event { block, inst: store, previous });
            }
        }
    }

    fn forward_across(&mut self, cx: &mut FunctionContext<'_>, variable: Variable, homes: &Homes) {
        if variable.last_load == NONE {
            return;
        }
        let m = cx.module;
        self.loads.clear();
        self.loads.extend(events(&self.events, variable.last_load).filter_map(|event| event.inst));
        self.loads.reverse();
        self.definitions.clear();
        let definitions = events(&self.events, variable.last_definition);
        self.definitions.extend(definitions.map(|event| Definition { block: event.block, store: event.inst }));

        // Arguments are stored once, on entry, and need no dominator tree.
        if self.definitions.iter().all(|definition| definition.block == Block::ENTRY) {
            let store = self.definitions.first().and_then(|definition| definition.store);
            for &load in &self.loads {
                let store = store.filter(|_| cx.body.block_of(load) != Block::ENTRY);
                forward(m, cx.body, load, Definition { block: Block::ENTRY, store }.value(m, cx.body, variable.ty));
            }
            return;
        }
        let dominators = cx.analysis::<Dominators>();
        self.placer.place(cx.body, &dominators, &self.definitions, &self.loads);
        let (body, name) = (&mut *cx.body, variable.alloca);
        for &load in &self.loads {
            let value = self.placer.value_at_start(m, body, &dominators, body.block_of(load), variable.ty);
            forward(m, body, load, value);
        }
        for &phi in self.placer.fill_phis(m, body, &dominators, variable.ty) {
            body.set_name(phi, body.name(name));
            homes.describe_phi(m, body, variable.alloca, phi);
        }
    }
}

fn events(events: &[Event], last: u32) -> impl Iterator<Item = &Event> {
    std::iter::successors(events.get(last as usize), |event| events.get(event.previous as usize))
}

/// In unreachable code a load can read what it gave itself.
#[inline]
fn forward(m: &Module, body: &mut Body, load: Inst, value: Value) {
    if value == load { body.discard(m, load) } else { body.replace(load, value) }
}
