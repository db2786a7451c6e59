//! Addresses. A pointer is followed as a space, a base and a constant offset, which accesses fold in.

use planish_codegen::Operand;
use planish_ir::{Constant, GlobalId, GlobalKind, Inst, Opcode, Operation, Type, Value};
use planish_pass::PassResult;

use super::integers::HalfWord;
use super::word::number;
use super::{Fill, Selector, Word, Words};
use crate::space::Space;
use crate::{layout, unsupported};

/// How many aliases may lead to each other.
const MAX_ALIAS_CHAIN: usize = 64;

/// Where a pointer points. The space may be narrower than its type says.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub space: Space,
    pub base: Base,
    pub offset: i64,
}

#[derive(Clone, Copy)]
pub(super) enum Base {
    Word(Word),
    Symbol(Operand),
}

impl Place {
    pub fn at(space: Space, address: Word) -> Place {
        Place { space, base: Base::Word(address), offset: 0 }
    }

    pub fn of_symbol(space: Space, symbol: Operand) -> Place {
        Place { space, base: Base::Symbol(symbol), offset: 0 }
    }

    pub fn moved(self, bytes: i64) -> Place {
        Place { offset: self.offset.wrapping_add(bytes), ..self }
    }
}

fn space_of(pointer: Type) -> PassResult<Space> {
    Space::of(pointer.address_space().unwrap_or(0))
}

impl Selector<'_> {
    pub(super) fn pointer_width(&self, space: Space) -> u32 {
        self.m.data_layout().pointer_width(space as u32)
    }

    /// Whether [`Selector::place`] works out a constant pointer without asking for its value.
    pub(super) fn is_located(&self, pointer: Value) -> bool {
        match self.m.constant_data(pointer) {
            Some(Constant::Expr(expr)) => {
                matches!(expr.operation.opcode, Opcode::GetElementPtr | Opcode::AddrSpaceCast)
            }
            Some(Constant::DsoLocalEquivalent(_) | Constant::NoCfi(_)) => true,
            _ => pointer.as_global().is_some(),
        }
    }

    pub(super) fn place(&mut self, pointer: Value) -> PassResult<Place> {
        if let Some(&place) = pointer.as_inst().and_then(|inst| self.places.get(&inst)) {
            return Ok(place);
        }
        match (self.m.constant_data(pointer), pointer.as_global()) {
            (Some(&(Constant::DsoLocalEquivalent(id) | Constant::NoCfi(id))), _) | (_, Some(id)) => {
                self.global_place(id)
            }
            (Some(Constant::Expr(expr)), _) if self.is_located(pointer) => {
                self.derived_place(expr.operation, &expr.operands)
            }
            _ => Ok(Place::at(space_of(self.type_of(pointer))?, self.word(pointer)?)),
        }
    }

    fn global_place(&mut self, id: GlobalId) -> PassResult<Place> {
        let global = self.m.global(id);
        let refuse = |what| Err(unsupported(format_args!("{what} @{}", self.m.name_of(id))));
        match global.kind {
            GlobalKind::Alias(_) if self.alias_depth == MAX_ALIAS_CHAIN => {
                refuse("so long a chain of aliases as that to")
            }
            GlobalKind::Alias(target) => {
                self.alias_depth += 1;
                let place = self.place(target);
                self.alias_depth -= 1;
                place
            }
            GlobalKind::IFunc(_) => refuse("the ifunc"),
            _ if global.has_reserved_name() => refuse("the address of"),
            GlobalKind::Variable(_) => Ok(Place::of_symbol(Space::of_variable(global)?, Operand::Global(id))),
            GlobalKind::Function(_) => Ok(Place::at(Space::Generic, op!(self, 64, "mov.b64", Operand::Global(id)))),
        }
    }

    /// Where a scalar `getelementptr` or `addrspacecast` points.
    pub(super) fn derived_place(&mut self, operation: Operation, operands: &[Value]) -> PassResult<Place> {
        let place = self.place(operands[0])?;
        if operation.opcode == Opcode::GetElementPtr {
            return self.index(place, operation.source_type(), &operands[1..], None);
        }
        let wanted = space_of(operation.ty)?;
        if wanted == Space::Generic || wanted == place.space {
            return Ok(place);
        }
        Ok(Place::at(wanted, self.pointer_to(place, operation.ty)?))
    }

    /// Records where an instruction points, and gives its value.
    pub(super) fn define_pointer(&mut self, inst: Inst, place: Place) -> PassResult<Words> {
        self.places.insert(inst, place);
        if place.space == Space::Parameter && self.only_read_through(inst) {
            // Nothing reads the value, which not every PTX version could compute.
            return Ok(Word::constant(64, 0).into());
        }
        Ok(self.pointer_to(place, self.body.ty(inst))?.into())
    }

    /// Whether every use of a pointer goes by its place.
    fn only_read_through(&self, pointer: Inst) -> bool {
        self.body.users(pointer).all(|user| self.body.opcode(user) == Opcode::Load || self.derives_pointer(user))
    }

    pub(super) fn derives_pointer(&self, inst: Inst) -> bool {
        matches!(self.body.opcode(inst), Opcode::GetElementPtr | Opcode::AddrSpaceCast)
            && self.body.ty(inst).is_pointer()
    }

    /// The address of a place within its own space.
    fn address(&mut self, place: Place) -> Word {
        let width = self.pointer_width(place.space);
        let base = match place.base {
            Base::Word(word) => word,
            Base::Symbol(symbol) => op!(self, width, "mov.b{width}", symbol),
        };
        self.arithmetic(Opcode::Add, base, Word::constant(width, place.offset as u64))
    }

    /// The pointer of a type that points to a place.
    pub(super) fn pointer_to(&mut self, place: Place, ty: Type) -> PassResult<Word> {
        let (from, to, mut address) = (place.space, space_of(ty)?, self.address(place));
        if from == to {
            return Ok(address);
        }
        for (space, name) in [(from, "cvta"), (to, "cvta.to")].into_iter().filter(|step| step.0 != Space::Generic) {
            match space {
                Space::Cluster => self.require("address space 7", 90, 78)?,
                Space::Parameter if !self.is_kernel => return Err(unsupported("address space 101 outside a kernel")),
                Space::Parameter => self.require("the generic address of a kernel's parameter", 70, 77)?,
                _ => {}
            }
            let (wide, suffix) = (self.resize(address, 64, Fill::Zero), space.suffix());
            address = op!(self, 64, "{name}{suffix}.u64", self.in_register(wide));
        }
        Ok(self.resize(address, self.pointer_width(to), Fill::Zero))
    }

    pub(super) fn cast_pointer(&mut self, pointer: Word, from: Type, to: Type) -> PassResult<Word> {
        self.pointer_to(Place::at(space_of(from)?, pointer), to)
    }

    /// The base and the offset that stand in the brackets of an access.
    pub(super) fn address_operands(&mut self, place: Place) -> PassResult<[Operand; 2]> {
        if place.space == Space::Cluster {
            self.require("address space 7", 90, 78)?;
        }
        Ok(match (place.base, i32::try_from(place.offset)) {
            (Base::Symbol(symbol), Ok(offset)) => [symbol, number(offset)],
            (Base::Word(word), Ok(offset)) => [self.in_register(word).into(), number(offset)],
            (_, Err(_)) => {
                let address = self.address(place);
                [self.in_register(address).into(), number(0)]
            }
        })
    }

    /// A `getelementptr` that gives a vector.
    pub(super) fn element_addresses(&mut self, operation: Operation, operands: &[Value]) -> PassResult<Words> {
        let space = space_of(self.m.scalar_type(operation.ty))?;
        self.lanewise(operands, |this, lanes| {
            let start = Place::at(space, lanes[0][0]);
            let place = this.index(start, operation.source_type(), &operands[1..], Some(&lanes[1..]))?;
            Ok(this.address(place).into())
        })
    }

    /// Moves a place by the indices of a `getelementptr`, whose words are `lanes` if it gives a vector.
    fn index(
        &mut self,
        mut place: Place,
        mut ty: Type,
        indices: &[Value],
        lanes: Option<&[&[Word]]>,
    ) -> PassResult<Place> {
        let (m, width) = (self.m, self.pointer_width(place.space));
        for (position, &index) in indices.iter().enumerate() {
            let word = lanes.map_or_else(|| self.word(index), |lanes| Ok(lanes[position][0]))?;
            let whole = ty;
            let no_layout = || layout::unsupported_type(m, whole);
            if position > 0 && ty.is_struct() {
                let (field, offset) =
                    word.as_constant().and_then(|it| layout::element(m, ty, it)).ok_or_else(no_layout)?;
                (ty, place) = (field, place.moved(offset as i64));
                continue;
            }
            if position > 0 {
                ty = m.element_type(ty, 0).ok_or_else(no_layout)?;
            }
            let stride = m.alloc_size(ty).ok_or_else(no_layout)? as i64;
            if let Some(count) = word.as_signed() {
                place = place.moved(count.wrapping_mul(stride));
                continue;
            }
            let half = if lanes.is_none() && width == 64 && stride != 1 { self.half_word(index)? } else { None };
            let product = half.and_then(|half| self.wide_product(half, HalfWord::constant(stride)));
            let bytes = product.unwrap_or_else(|| self.scaled(word, stride as u64, width));
            let base = self.address(Place { offset: 0, ..place });
            place.base = Base::Word(self.arithmetic(Opcode::Add, base, bytes));
        }
        Ok(place)
    }

    fn scaled(&mut self, index: Word, stride: u64, width: u32) -> Word {
        let index = self.resize(index, width, Fill::Sign);
        match stride.is_power_of_two() {
            true => self.arithmetic(Opcode::Shl, index, Word::constant(width, stride.ilog2().into())),
            false => self.arithmetic(Opcode::Mul, index, Word::constant(width, stride)),
        }
    }
}
