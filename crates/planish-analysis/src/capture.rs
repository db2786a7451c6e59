//! What a function does with a pointer: whether it lets it escape, where, and whether it reads or writes through it.

use planish_ir::{
    AttrKind, Block, CaptureParts, Captures, EntitySet, Inst, Intrinsic, MdKind, ModRef, Opcode, Type, Use,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::FunctionView;

/// How many uses are followed before a pointer is taken to escape.
const MAX_USES: usize = 400;

/// How many pointers derived from one are followed through phis and selects.
const MAX_MERGES: usize = 32;

/// How many times over the blocks of a function may be searched to find where objects have escaped.
const SEARCHES_PER_BLOCK: usize = 16;

/// What one use does with a pointer.
#[derive(Clone, Copy, Debug)]
pub struct UseEffect {
    /// What escapes, other than through the user's result.
    pub captured: CaptureParts,
    /// How the user accesses memory through it.
    pub access: ModRef,
    /// Whether the user's result may be a pointer derived from it.
    pub is_passed_on: bool,
}

impl UseEffect {
    const NONE: UseEffect = UseEffect { captured: CaptureParts::empty(), access: ModRef::empty(), is_passed_on: false };
    const ESCAPES: UseEffect = UseEffect { captured: CaptureParts::all(), ..UseEffect::NONE };
}

/// What a whole function does with a pointer and those derived from it.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct PointerUses {
    /// What of it outlives the function.
    pub captures: Captures,
    /// How memory may be accessed through it, copies that have escaped included.
    pub access: ModRef,
}

/// The access that whoever has these parts of a pointer may make.
fn access_granted(parts: CaptureParts) -> ModRef {
    match parts & CaptureParts::PROVENANCE {
        CaptureParts::READ_PROVENANCE => ModRef::READ,
        provenance if provenance.is_empty() => ModRef::empty(),
        _ => ModRef::all(),
    }
}

impl FunctionView<'_> {
    /// What one use does with a pointer.
    pub fn use_effect(self, Use { user, index }: Use) -> UseEffect {
        let operation = self.body.operation(user);
        let accesses = |access| match operation.access().volatile {
            true => UseEffect { captured: CaptureParts::all(), access: ModRef::all(), ..UseEffect::NONE },
            false => UseEffect { access, ..UseEffect::NONE },
        };
        match operation.opcode {
            Opcode::Load if !operation.access().is_plain() && self.is_wider_than_pointer(operation.ty) => {
                // It may be done by a compare-and-swap, which faults on read-only memory.
                accesses(ModRef::all())
            }
            Opcode::Load => accesses(ModRef::READ),
            Opcode::Store if index == 1 => accesses(ModRef::WRITE),
            Opcode::Store => UseEffect { captured: self.stored_parts(user), ..UseEffect::NONE },
            Opcode::CmpXchg | Opcode::AtomicRmw if index == 0 => accesses(ModRef::all()),
            Opcode::VaArg => UseEffect { access: ModRef::all(), ..UseEffect::NONE },
            Opcode::GetElementPtr | Opcode::BitCast | Opcode::AddrSpaceCast | Opcode::Phi | Opcode::Select
                if operation.ty.is_pointer() =>
            {
                UseEffect { is_passed_on: true, ..UseEffect::NONE }
            }
            Opcode::ICmp | Opcode::PtrToAddr => UseEffect { captured: CaptureParts::ADDRESS, ..UseEffect::NONE },
            Opcode::Call | Opcode::Invoke | Opcode::CallBr => self.call_effect(user, index),
            _ => UseEffect::ESCAPES,
        }
    }

    fn is_wider_than_pointer(self, ty: Type) -> bool {
        self.module.store_size(ty) > self.module.store_size(Type::PTR)
    }

    /// What a store lets escape of the pointer that it stores.
    fn stored_parts(self, store: Inst) -> CaptureParts {
        let m = self.module;
        let Some(node) = self.body.attached(m, store, MdKind::CAPTURES) else { return CaptureParts::all() };
        let part = |&name| match m.as_md_bytes(name) {
            Some(b"address" | b"address_is_null") => CaptureParts::ADDRESS,
            Some(b"read_provenance") => CaptureParts::READ_PROVENANCE,
            _ => CaptureParts::all(),
        };
        m.md_operands(node).iter().map(part).collect()
    }

    fn call_effect(self, inst: Inst, operand: usize) -> UseEffect {
        let Some(call) = self.body.call(self.module, inst) else { return UseEffect::ESCAPES };
        let Some(index) = operand.checked_sub(1) else { return UseEffect { access: ModRef::READ, ..UseEffect::NONE } };
        match call.intrinsic() {
            Some(Intrinsic::Assume) => return UseEffect::NONE,
            Some(Intrinsic::LaunderInvariantGroup | Intrinsic::StripInvariantGroup | Intrinsic::PtrMask)
                if self.body.ty(inst).is_pointer() =>
            {
                return UseEffect { is_passed_on: true, ..UseEffect::NONE };
            }
            _ if index >= call.arguments().len() || call.is_volatile_transfer() => {
                return UseEffect { access: ModRef::all(), ..UseEffect::ESCAPES };
            }
            _ => {}
        }
        let (mut captures, memory) = (call.captures(index), call.memory().overall());
        // With no way to write, throw or return it, a callee can only show the address, by not returning.
        if !memory.contains(ModRef::WRITE) && call.has(AttrKind::NoUnwind) && self.body.ty(inst) == Type::VOID {
            captures.other &=
                if call.has(AttrKind::WillReturn) { CaptureParts::empty() } else { CaptureParts::ADDRESS };
        }
        let access =
            if call.param_has(index, AttrKind::ByVal) { ModRef::READ } else { call.param_access(index) & memory };
        let is_returned = !captures.result.is_empty() || call.param_has(index, AttrKind::Returned);
        match self.body.ty(inst) {
            ty if ty.is_pointer() => UseEffect { captured: captures.other, access, is_passed_on: is_returned },
            Type::VOID => UseEffect { captured: captures.other, access, is_passed_on: false },
            _ => UseEffect { captured: captures.other | captures.result, access, is_passed_on: false },
        }
    }

    /// Passes each use of `root` and of the pointers derived from it to `visit`. `None` if `visit` gives that, or if
    /// there are too many uses to follow.
    pub fn for_each_pointer_use(self, root: Inst, mut visit: impl FnMut(Use, UseEffect) -> Option<()>) -> Option<()> {
        let mut pending = SmallVec::<[Inst; 16]>::from_slice(&[root]);
        let mut merges = SmallVec::<[Inst; 8]>::from_slice(&[root]);
        let mut budget = MAX_USES;
        while let Some(pointer) = pending.pop() {
            for one in self.body.uses(pointer) {
                budget = budget.checked_sub(1)?;
                let effect = self.use_effect(one);
                visit(one, effect)?;
                if !effect.is_passed_on || merges.contains(&one.user) {
                    continue;
                }
                if self.body.opcode(one.user) != Opcode::GetElementPtr {
                    (merges.len() < MAX_MERGES).then(|| merges.push(one.user))?;
                }
                pending.push(one.user);
            }
        }
        Some(())
    }

    /// What the function does with `root`. Uses that `is_assumed_harmless` accepts neither capture nor access it.
    pub fn pointer_uses(self, root: Inst, is_assumed_harmless: impl Fn(Use) -> bool) -> PointerUses {
        const ANYTHING: PointerUses = PointerUses { captures: Captures::ALL, access: ModRef::all() };
        let mut all = PointerUses { captures: Captures::NONE, access: ModRef::empty() };
        let is_complete = self.for_each_pointer_use(root, |one, effect| {
            if self.body.opcode(one.user) == Opcode::Ret {
                all.captures.result = CaptureParts::all();
            } else if !is_assumed_harmless(one) {
                all.captures.other |= effect.captured;
                all.captures.result |= effect.captured;
                all.access |= effect.access | self.access_through_copies(one.user, effect.captured);
            }
            (all != ANYTHING).then_some(())
        });
        is_complete.map_or(ANYTHING, |()| all)
    }

    /// How the copies that `user` makes of a pointer may be used to access memory.
    fn access_through_copies(self, user: Inst, captured: CaptureParts) -> ModRef {
        // A callee that does not write can only hand a copy back through its result, whose uses are followed.
        let is_followed = |call: planish_ir::Call<'_>| {
            let ty = self.body.ty(user);
            !call.memory().overall().contains(ModRef::WRITE) && call.has(AttrKind::NoUnwind) && ty.is_pointer()
        };
        let is_followed = self.body.call(self.module, user).is_some_and(is_followed);
        if is_followed { ModRef::empty() } else { access_granted(captured) }
    }
}

/// Where one local object escapes.
#[derive(Default)]
struct Escapes {
    /// The access that others gain.
    granted: ModRef,
    /// The instructions through which they gain it, or none if those are not all known.
    sites: SmallVec<[(Inst, Block); 4]>,
    /// The blocks that can run after one of those, once that has been asked.
    followers: Option<EntitySet<Block>>,
}

/// Remembers which local objects escape, and where.
#[derive(Default)]
pub(crate) struct EscapeCache {
    objects: FxHashMap<Inst, Escapes>,
    /// The number of blocks when the first search was made. Later ones have not been searched.
    block_bound: usize,
    searched_blocks: usize,
}

impl EscapeCache {
    #[inline]
    pub fn clear(&mut self) {
        (self.block_bound, self.searched_blocks) = (0, 0);
        if !self.objects.is_empty() {
            self.objects.clear();
            // Clearing takes time in proportion to the capacity, which one large function must not set for all.
            self.objects.shrink_to(32);
        }
    }

    pub fn forget(&mut self, object: Inst) {
        self.objects.remove(&object);
    }

    /// How code other than through pointers derived from `object` may access it, up to and during `inst`.
    pub fn access_escaped_by(&mut self, f: FunctionView<'_>, object: Inst, inst: Inst) -> ModRef {
        let escapes = self.objects.entry(object).or_insert_with(|| find_escapes(f, object));
        if escapes.sites.is_empty() || !f.body.is_live(inst) {
            return escapes.granted;
        }
        let block = f.body.block_of(inst);
        // A site that has been moved, as out of a loop, may now lead to blocks that were not searched.
        let is_no_later = |&(site, home): &(Inst, Block)| match f.body.is_live(site) {
            true => f.body.block_of(site) != home || (home == block && !f.body.comes_before(inst, site)),
            false => home == block,
        };
        if escapes.sites.iter().any(is_no_later) {
            return escapes.granted;
        }
        if escapes.followers.is_none() {
            if self.block_bound == 0 {
                self.block_bound = f.body.block_count();
            }
            if self.searched_blocks > SEARCHES_PER_BLOCK * self.block_bound {
                return escapes.granted;
            }
            escapes.followers = Some(followers(f, &escapes.sites, &mut self.searched_blocks));
        }
        let is_new = block.as_u32() as usize >= self.block_bound;
        let follows = is_new || escapes.followers.as_ref().is_some_and(|set| set.contains(block));
        if follows { escapes.granted } else { ModRef::empty() }
    }

    /// How code other than through pointers derived from `object` may access it before the function returns.
    pub fn access_escaped(&mut self, f: FunctionView<'_>, object: Inst) -> ModRef {
        self.objects.entry(object).or_insert_with(|| find_escapes(f, object)).granted
    }
}

fn find_escapes(f: FunctionView<'_>, object: Inst) -> Escapes {
    const MAX_SITES: usize = 24;
    let mut escapes = Escapes::default();
    let is_complete = f.for_each_pointer_use(object, |Use { user, .. }, effect| {
        let granted = access_granted(effect.captured);
        if !granted.is_empty() && f.body.opcode(user) != Opcode::Ret {
            escapes.granted |= granted;
            escapes.sites.push((user, f.body.block_of(user)));
        }
        (escapes.sites.len() <= MAX_SITES || escapes.granted != ModRef::all()).then_some(())
    });
    is_complete.map_or_else(|| Escapes { granted: ModRef::all(), ..Escapes::default() }, |()| escapes)
}

fn followers(f: FunctionView<'_>, sites: &[(Inst, Block)], work: &mut usize) -> EntitySet<Block> {
    let mut reached = EntitySet::new();
    let mut pending: SmallVec<[Block; 32]> = sites.iter().map(|site| site.1).collect();
    while let Some(block) = pending.pop() {
        *work += f.body.successors(block).len();
        pending.extend(f.body.successors(block).iter().map(|edge| edge.block).filter(|&next| reached.insert(next)));
    }
    reached
}
