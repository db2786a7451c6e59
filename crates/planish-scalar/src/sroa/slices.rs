//! Which bytes of an alloca each of its users touches.

use planish_analysis::fold::gep_offset;
use planish_analysis::{FunctionView, Transfer};
use planish_ir::{Inst, Intrinsic, Opcode, Type, Use, Value};

use super::aggregates;

/// What a user does with its bytes.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Touch {
    Load(Type),
    Store(Type),
    /// A `memset`.
    Fill,
    /// A `memcpy` or `memmove` from elsewhere.
    CopyIn,
    /// A `memcpy` or `memmove` to elsewhere.
    CopyOut,
    /// Something that needs its bytes in memory, and together.
    Opaque,
}

impl Touch {
    pub fn ty(self) -> Option<Type> {
        if let Touch::Load(ty) | Touch::Store(ty) = self { Some(ty) } else { None }
    }

    pub fn reads(self) -> bool {
        matches!(self, Touch::Load(_) | Touch::CopyOut | Touch::Opaque)
    }

    pub fn writes(self) -> bool {
        !matches!(self, Touch::Load(_) | Touch::CopyOut)
    }
}

/// One access to a range of an alloca.
#[derive(Clone, Copy)]
pub struct Slice {
    pub start: u64,
    pub end: u64,
    /// The pointer operand.
    pub at: Use,
    pub touch: Touch,
    /// Whether the access may be done in parts.
    pub is_divisible: bool,
}

/// Why an alloca cannot be split as it stands.
pub enum Obstacle {
    /// Its address goes where it cannot be followed.
    Escape,
    /// The users in [`Slices::obstacles`] must be rewritten first.
    Users,
}

/// All uses of one alloca.
#[derive(Default)]
pub struct Slices {
    pub size: u64,
    pub list: Vec<Slice>,
    /// Lifetime markers.
    pub markers: Vec<Inst>,
    /// The alloca and the pointers derived from it, each after the one that it comes from, with their offsets.
    pub pointers: Vec<(Inst, i64)>,
    /// Users that go with the alloca, and what replaces their result, if it is known.
    pub needless: Vec<(Inst, Option<Value>)>,
    /// Aggregate loads and stores, phis and selects.
    pub obstacles: Vec<Inst>,
    /// The allocas that this one is copied to or from.
    pub partners: Vec<Inst>,
    /// The positions in `list` of the copies.
    copies: Vec<(Inst, usize)>,
}

impl Slices {
    pub fn find(&mut self, f: FunctionView<'_>, alloca: Inst) -> Result<(), Obstacle> {
        // Most allocas that stay are passed to a call, which is quick to see.
        let is_passed = |user| f.body.opcode(user).is_call() && f.body.intrinsic(f.module, user).is_none();
        if f.body.users(alloca).any(is_passed) {
            return Err(Obstacle::Escape);
        }
        self.size = f.object_size(alloca.into()).filter(|&size| size < 1 << 32).ok_or(Obstacle::Escape)?;
        self.list.clear();
        self.markers.clear();
        self.pointers.clear();
        self.needless.clear();
        self.obstacles.clear();
        self.partners.clear();
        self.copies.clear();

        self.pointers.push((alloca, 0));
        let mut next = 0;
        while let Some(&(pointer, offset)) = self.pointers.get(next) {
            f.body.uses(pointer).try_for_each(|at| self.visit(f, at, offset)).ok_or(Obstacle::Escape)?;
            next += 1;
        }
        self.pin_inner_copies();
        if self.obstacles.is_empty() { Ok(()) } else { Err(Obstacle::Users) }
    }

    fn visit(&mut self, f: FunctionView<'_>, at: Use, offset: i64) -> Option<()> {
        let (m, user) = (f.module, at.user);
        let (operation, operands) = (f.body.operation(user), f.body.operands(user));
        match operation.opcode {
            Opcode::Load => self.add_access(f, at, offset, Touch::Load(operation.ty))?,
            Opcode::Store if at.index == 1 => self.add_access(f, at, offset, Touch::Store(f.type_of(operands[0])))?,
            Opcode::GetElementPtr if operation.ty.is_pointer() => {
                let step = gep_offset(m, operation.source_type(), &operands[1..])?;
                self.pointers.push((user, offset.checked_add(step)?));
            }
            Opcode::BitCast | Opcode::AddrSpaceCast if operation.ty.is_pointer() => self.pointers.push((user, offset)),
            Opcode::Phi | Opcode::Select => self.obstacles.push(user),
            Opcode::ICmp if operation.predicate().is_equality() && operands[1].is_zero() => {
                let is_inside = u64::try_from(offset).is_ok_and(|offset| offset < self.size);
                (is_inside && !f.null_is_valid(f.type_of(operands[1]))).then_some(())?;
                self.needless.push((user, Some(Value::bool(operation.predicate() == planish_ir::Predicate::Ne))));
            }
            Opcode::Call => self.visit_call(f, at, offset)?,
            _ => return None,
        }
        Some(())
    }

    fn visit_call(&mut self, f: FunctionView<'_>, at: Use, offset: i64) -> Option<()> {
        use Intrinsic::*;
        let operands = f.body.operands(at.user);
        match (f.body.intrinsic(f.module, at.user)?, operands.len()) {
            (LifetimeStart | LifetimeEnd, 2) => self.markers.push(at.user),
            (Assume, _) if operands[1] == Value::TRUE => self.needless.push((at.user, None)),
            (Memset | MemsetInline, 5) => self.add_transfer(f, at, offset, Touch::Fill)?,
            (Memcpy | MemcpyInline | Memmove, 5) => {
                let is_target = at.index == Transfer::TARGET;
                let other = f.underlying_object(operands[if is_target { Transfer::SOURCE } else { Transfer::TARGET }]);
                self.partners.extend(f.body.defined_by(other, Opcode::Alloca));
                self.add_transfer(f, at, offset, if is_target { Touch::CopyIn } else { Touch::CopyOut })?;
            }
            _ => return None,
        }
        Some(())
    }

    fn add_access(&mut self, f: FunctionView<'_>, at: Use, offset: i64, touch: Touch) -> Option<()> {
        let (ty, access) = (touch.ty()?, f.body.operation(at.user).access());
        if access.is_plain() && aggregates::can_split(f.module, ty) {
            self.obstacles.push(at.user);
            return Some(());
        }
        let size = f.module.store_size(ty)?;
        // An integer that spans the alloca is how front ends pass a small struct. Any other is one value.
        let is_divisible = access.is_plain() && ty.int_width().map(u64::from) == Some(self.size * 8);
        self.add(at, offset, size, if access.volatile { Touch::Opaque } else { touch }, is_divisible)
    }

    fn add_transfer(&mut self, f: FunctionView<'_>, at: Use, offset: i64, touch: Touch) -> Option<()> {
        let operands = f.body.operands(at.user);
        let length = f.module.as_u64(operands[Transfer::LENGTH]);
        let is_plain = length.is_some() && operands[Transfer::LENGTH + 1].is_zero();
        let size = length.or_else(|| self.size.checked_sub(offset.try_into().ok()?))?;
        // The other end of a copy may be in this alloca too, so it cannot simply be dropped.
        (size > 0 && u64::try_from(offset).ok()? < self.size).then_some(())?;
        self.copies.push((at.user, self.list.len()));
        self.add(at, offset, size, if is_plain { touch } else { Touch::Opaque }, is_plain)
    }

    fn add(&mut self, at: Use, offset: i64, size: u64, touch: Touch, is_divisible: bool) -> Option<()> {
        let start = u64::try_from(offset).ok()?;
        let end = start.checked_add(size)?;
        if size == 0 || start >= self.size {
            // Such an access is undefined, and usually in code that is about to prove dead.
            (touch != Touch::Opaque).then(|| self.needless.push((at.user, None)))
        } else {
            (end <= self.size).then(|| self.list.push(Slice { start, end, at, touch, is_divisible }))
        }
    }

    /// A copy within the alloca stays whole. Once its ends are in two pieces, it is an ordinary copy.
    fn pin_inner_copies(&mut self) {
        self.copies.sort_unstable();
        for pair in self.copies.windows(2).filter(|pair| pair[0].0 == pair[1].0) {
            for &(_, position) in pair {
                (self.list[position].touch, self.list[position].is_divisible) = (Touch::Opaque, false);
            }
        }
    }
}
