//! Control flow: blocks, calls and exceptions.

use planish_ir::{
    Attr, AttrKind, AttrList, Block, Body, Edge, GlobalId, Inst, Intrinsic, MemoryEffects, Module, Opcode, Position,
    SecondaryMap, TailKind, Type, Value,
};
use smallvec::{SmallVec, smallvec};

use crate::lanes::{Lane, Lanes};
use crate::library::Exceptions;
use crate::memory::{Memory, Storage};
use crate::operations::Operand;
use crate::promises::Confinement;
use crate::{Behaviour, Settings, Site, Step, Stop, require, unsupported};

/// Calls in the program are calls in the interpreter, so they may nest only this deep.
const DEPTH_LIMIT: usize = 100;

pub(crate) struct Machine<'m> {
    pub m: &'m Module,
    pub settings: Settings,
    pub memory: Memory,
    pub globals: SecondaryMap<GlobalId, u128>,
    pub behaviour: Behaviour,
    pub steps: u64,
    pub here: Option<Site>,
    pub blamed: Vec<Site>,
    pub confinements: Vec<Confinement>,
    pub exceptions: Exceptions,
    /// The functions that are running, `main` first.
    active: Vec<GlobalId>,
    /// The addresses of their locals.
    pub stack: Vec<u128>,
}

/// How a call ends.
pub(crate) enum Exit {
    Return(Lanes),
    /// With the address of the exception.
    Unwind(u128),
}

struct Frame<'m> {
    function: GlobalId,
    body: &'m Body,
    values: Vec<Lanes>,
}

/// Where a terminator leads.
enum Next {
    Successor(usize),
    Exit(Exit),
}

type Values = SmallVec<[Lanes; 3]>;

impl<'m> Machine<'m> {
    pub fn new(m: &'m Module, settings: Settings) -> Machine<'m> {
        Machine {
            m,
            settings,
            memory: Memory::new(m.data_layout()),
            globals: SecondaryMap::new(),
            behaviour: Behaviour::default(),
            steps: 0,
            here: None,
            blamed: Vec::new(),
            confinements: Vec::new(),
            exceptions: Exceptions::default(),
            active: Vec::new(),
            stack: Vec::new(),
        }
    }

    pub fn run_main(&mut self) -> Step {
        let main = self.m.global_named("main").and_then(|main| Some((main, self.m.body(main)?)));
        let Some((main, body)) = main.filter(|(_, body)| body.arguments().len() == 0) else {
            return unsupported("a module without `main()`");
        };
        self.place_globals()?;
        let Exit::Return(result) = self.run_body(main, body, Values::new())? else {
            return unsupported("an exception that nothing catches");
        };
        self.behaviour.status =
            self.defined(result.first().copied().unwrap_or_default(), "main returns poison")? as u32;
        Ok(())
    }

    fn run_body(&mut self, function: GlobalId, body: &'m Body, arguments: Values) -> Step<Exit> {
        if self.active.len() == DEPTH_LIMIT {
            return Err(Stop::TooLong);
        }
        let mut frame = Frame { function, body, values: arguments.into_vec() };
        frame.values.resize(body.inst_count(), Lanes::new());
        self.active.push(function);
        let mut block = Block::ENTRY;
        loop {
            match self.run_block(&mut frame, block)? {
                Next::Successor(index) => block = self.take_edge(&mut frame, body.successors(block)[index])?,
                Next::Exit(exit) => {
                    self.active.pop();
                    return Ok(exit);
                }
            }
        }
    }

    fn value(&mut self, frame: &Frame<'_>, value: Value) -> Step<Lanes> {
        match value.as_inst() {
            Some(inst) => Ok(Lanes::from_slice(&frame.values[inst.as_u32() as usize])),
            None => self.constant(value),
        }
    }

    fn take_edge(&mut self, frame: &mut Frame<'_>, edge: Edge) -> Step<Block> {
        let body = frame.body;
        let mut incoming = SmallVec::<[Lanes; 8]>::new();
        for phi in body.phis(edge.block) {
            incoming.push(self.value(frame, body.operand(phi, edge.index as usize))?);
        }
        for (phi, mut lanes) in body.phis(edge.block).zip(incoming) {
            self.here = Some(Site { function: frame.function, inst: phi });
            self.apply_fast_math(body.operation(phi), &mut lanes)?;
            frame.values[phi.as_u32() as usize] = lanes;
        }
        Ok(edge.block)
    }

    fn run_block(&mut self, frame: &mut Frame<'m>, block: Block) -> Step<Next> {
        let (body, mut operands) = (frame.body, Values::new());
        for inst in body.insts(block) {
            let opcode = body.opcode(inst);
            // These got their values on the way into the block.
            if matches!(opcode, Opcode::Phi | Opcode::LandingPad) {
                continue;
            }
            (self.steps, self.here) = (self.steps + 1, Some(Site { function: frame.function, inst }));
            if self.steps > self.settings.steps {
                return Err(Stop::TooLong);
            }
            operands.clear();
            for &operand in body.operands(inst) {
                operands.push(self.value(frame, operand)?);
            }
            frame.values[inst.as_u32() as usize] = match opcode {
                Opcode::Call | Opcode::Invoke => match self.call(body, inst, &mut operands)? {
                    Exit::Return(result) => result,
                    Exit::Unwind(exception) if opcode == Opcode::Invoke => return self.land(frame, block, exception),
                    unwind => return Ok(Next::Exit(unwind)),
                },
                _ if opcode.is_terminator() => return self.terminate(opcode, &mut operands),
                _ => self.execute(body, inst, &operands)?,
            };
        }
        // Only an `invoke` that returns gets here.
        Ok(Next::Successor(0))
    }

    fn terminate(&mut self, opcode: Opcode, operands: &mut Values) -> Step<Next> {
        Ok(match opcode {
            Opcode::Ret => Next::Exit(Exit::Return(operands.pop().unwrap_or_default())),
            Opcode::Resume => Next::Exit(Exit::Unwind(self.defined(operands[0][0], "poison is resumed")?)),
            Opcode::Br if operands.is_empty() => Next::Successor(0),
            Opcode::Br => Next::Successor(usize::from(self.defined(operands[0][0], "a branch tests poison")? == 0)),
            Opcode::Switch => {
                let value = self.defined(operands[0][0], "a switch tests poison")?;
                Next::Successor((1..operands.len()).find(|&case| operands[case][0].bits == value).unwrap_or(0))
            }
            Opcode::Unreachable => return Err(Stop::Undefined("`unreachable` is reached")),
            _ => return unsupported(opcode),
        })
    }

    fn typed<'a>(&self, body: &Body, values: &[Value], lanes: &'a [Lanes]) -> SmallVec<[Operand<'a>; 4]> {
        values.iter().zip(lanes).map(|(&value, lanes)| (body.type_of(self.m, value), lanes.as_slice())).collect()
    }

    fn execute(&mut self, body: &Body, inst: Inst, operands: &[Lanes]) -> Step<Lanes> {
        let (m, operation) = (self.m, body.operation(inst));
        match operation.opcode {
            Opcode::Load => {
                let mut lanes = self.load(operands[0][0], operation.ty, operation.access())?;
                self.apply_metadata(body.attachments(inst), operation.ty, &mut lanes)?;
                Ok(lanes)
            }
            Opcode::Store => {
                let ty = body.type_of(m, body.operand(inst, 0));
                self.store(operands[1][0], ty, &operands[0], operation.access()).map(|()| Lanes::new())
            }
            Opcode::Alloca => {
                let (allocation, count) = (operation.allocation(), self.defined(operands[0][0], "a size is poison")?);
                let address = self.push_local(allocation.ty, count, allocation.align.bytes(), self.active.len())?;
                self.memory.object_mut(address).is_dormant =
                    body.users(inst).any(|user| body.intrinsic(m, user) == Some(Intrinsic::LifetimeStart));
                Ok(smallvec![Lane::new(address)])
            }
            Opcode::Fence => Ok(Lanes::new()),
            opcode if opcode.is_pure() => self.compute(operation, &self.typed(body, body.operands(inst), operands)),
            opcode => unsupported(opcode),
        }
    }

    fn push_local(&mut self, ty: Type, count: u128, align: u64, depth: usize) -> Step<u128> {
        let size = count.saturating_mul(self.m.alloc_size(ty).unwrap_or(0).into()).min(u64::MAX.into());
        let address = self.memory.allocate(Storage::Stack(depth), size, align, self.settings.garbage)?;
        self.stack.push(address);
        Ok(address)
    }

    /// Frees all locals but the first `count`.
    pub fn pop_locals(&mut self, count: usize) {
        self.stack.drain(count.min(self.stack.len())..).for_each(|address| self.memory.free(address));
    }

    /// Enters the landing pad of the `invoke` that ends `block`, if it wants the exception.
    fn land(&mut self, frame: &mut Frame<'_>, block: Block, exception: u128) -> Step<Next> {
        let body = frame.body;
        let pad = body.first_non_phi(body.successor(block, 1));
        let mut selector = body.operation(pad).is_cleanup().then_some(Lane::default());
        for &clause in body.operands(pad).iter().rev() {
            let [caught] = self.constant(clause)?[..] else { return unsupported("a filter") };
            if caught.bits == 0 || Some(caught.bits) == self.exceptions.type_of(exception) {
                selector = Some(self.type_id(caught));
            }
        }
        let Some(selector) = selector else { return Ok(Next::Exit(Exit::Unwind(exception))) };
        frame.values[pad.as_u32() as usize] = smallvec![Lane::new(exception), selector];
        Ok(Next::Successor(1))
    }

    fn call(&mut self, body: &Body, inst: Inst, operands: &mut Values) -> Step<Exit> {
        let (m, here, operation) = (self.m, self.here, body.operation(inst));
        let call = body.call(m, inst).expect("it is a call");
        let target = self.defined(operands[0][0], "a callee is poison")?;
        let Storage::Function(callee) = self.memory.object(target).storage else {
            return Err(Stop::Undefined("a callee is no function"));
        };
        let declaration = m.global(callee);
        require(declaration.value_type == call.site.function_type, "a callee has another signature")?;
        let convention = declaration.function().map(|function| function.calling_conv);
        require(convention == Some(call.site.calling_conv), "a callee has another calling convention")?;

        let lists = [call.site.attributes, declaration.attributes()];
        let has = |kind| lists.iter().any(|&list| m.attr_data(list).has(kind));
        let mut arguments: Values = operands.drain(1..=call.arguments().len()).collect();
        for (index, (&argument, lanes)) in call.arguments().iter().zip(&mut arguments).enumerate() {
            self.apply_attributes(lists, Position::Param(index), body.type_of(m, argument), lanes)?;
        }
        let exit = match (declaration.intrinsic(), m.body(callee)) {
            (Some(intrinsic), _) => {
                Exit::Return(self.intrinsic(intrinsic, operation, &self.typed(body, call.arguments(), &arguments))?)
            }
            (None, None) => self.library_call(&m.name_of(callee), &arguments)?,
            (None, Some(_)) => {
                require(!has(AttrKind::NoRecurse) || !self.active.contains(&callee), "a `norecurse` function recurs")?;
                self.enter(callee, lists, matches!(operation.tail(), TailKind::Tail | TailKind::MustTail), arguments)?
            }
        };
        self.here = here;
        let Exit::Return(mut result) = exit else {
            return require(!has(AttrKind::NoUnwind), "a `nounwind` call unwinds").map(|()| exit);
        };
        require(!has(AttrKind::NoReturn), "a `noreturn` call returns")?;
        result.iter_mut().for_each(|lane| lane.forbidden = Default::default());
        self.apply_fast_math(operation, &mut result)?;
        self.apply_metadata(body.attachments(inst), operation.ty, &mut result)?;
        self.apply_attributes(lists, Position::Result, operation.ty, &mut result)?;
        Ok(Exit::Return(result))
    }

    /// Runs a defined function, under what the attributes of the call and of the function promise.
    fn enter(&mut self, callee: GlobalId, lists: [AttrList; 2], is_tail: bool, mut arguments: Values) -> Step<Exit> {
        let (m, locals, confinements) = (self.m, self.stack.len(), self.confinements.len());
        let (first_object, depth) = (self.memory.objects.len(), self.active.len());
        for (index, lanes) in arguments.iter_mut().enumerate() {
            let attr = |kind| lists.iter().find_map(|&list| m.find_attr(list, Position::Param(index), kind));
            if let Some(ty) = attr(AttrKind::ByVal).and_then(Attr::as_type) {
                let align = attr(AttrKind::Alignment).and_then(Attr::as_int).unwrap_or(m.abi_align(ty).bytes());
                let copy = Lane::new(self.push_local(ty, 1, align, depth + 1)?);
                self.copy(copy, Lane::new(lanes[0].bits), m.alloc_size(ty).unwrap_or(0).into(), false)?;
                lanes[0] = copy;
            }
        }
        let effects = m.attr_data(lists[0]).memory() & m.attr_data(lists[1]).memory();
        if is_tail || effects != MemoryEffects::ANY {
            let argument_objects = arguments.iter().flatten().map(|lane| self.memory.number(lane.bits)).collect();
            let hidden_frame = is_tail.then_some(Storage::Stack(depth));
            self.confinements.push(Confinement { effects, first_object, argument_objects, hidden_frame });
        }
        let exit = self.run_body(callee, m.body(callee).expect("it is defined"), arguments)?;
        self.confinements.truncate(confinements);
        self.pop_locals(locals);
        Ok(exit)
    }
}
