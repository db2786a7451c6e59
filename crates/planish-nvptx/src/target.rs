//! NVPTX, as the code generator's pipeline sees it.

use planish_analysis::FunctionView;
use planish_codegen::{AssemblyPrinter, MachineFunction, Target};
use planish_ir::{Access, AtomicOrdering, DataLayout, GlobalId, Inst, Linkage, Module, Opcode, Operation, Type, Value};
use planish_pass::{FunctionContext, PassError, PassResult};

use crate::print::Printer;
use crate::space::Space;
use crate::{Options, Processor, Version, select, unsupported};

/// The NVPTX target, set up for one module.
#[derive(Clone, Copy, Debug)]
pub struct Nvptx {
    pub(crate) options: Options,
    processor: Processor,
    /// The version that is written if nothing needs a later one.
    pub(crate) least_version: Version,
    /// Whether a `seq_cst` `atomicrmw` of the default scope stands for CUDA's unordered atomic functions.
    pub(crate) has_cuda_atomics: bool,
}

impl Nvptx {
    /// The triple of a module that names none.
    pub const TRIPLE: &str = "nvptx64-nvidia-cuda";

    /// Settles what `options` leave to the module.
    pub fn new(options: Options, m: &Module) -> PassResult<Nvptx> {
        let stated = |key| {
            m.defined_functions()
                .filter_map(move |id| m.string_attr(m.global(id).attributes(), key))
                .map(|it| m.text(it))
        };
        let named = stated("target-cpu").filter_map(|name| name.parse::<Processor>().ok());
        let processor = options.processor.or_else(|| named.max_by_key(|it| it.number())).unwrap_or_default();
        let first = processor.first_version();
        if let Some(version) = options.version.filter(|&version| version < first) {
            return Err(PassError::new(format_args!("{processor} needs PTX {first} or later, not {version}")));
        }
        let asked = stated("target-features").filter_map(|features| Version::of_features(&features).ok().flatten());
        let least_version = options.version.unwrap_or_else(|| asked.fold(first, Version::max));
        // Only clang's CUDA front end writes this flag.
        let is_plain_cuda = || m.module_flag("nvvm-reflect-ftz").is_some() && !uses_the_memory_model(m);
        let has_cuda_atomics = options.strict_atomics.map_or_else(is_plain_cuda, |is_strict| !is_strict);
        Ok(Nvptx { options, processor, least_version, has_cuda_atomics })
    }

    /// The GPU that is compiled for.
    pub fn processor(&self) -> Processor {
        self.processor
    }

    pub(crate) fn sm(&self) -> u32 {
        self.processor.number()
    }

    /// Whether instructions that came with this processor and PTX version may be used.
    pub(crate) fn has(&self, sm: u32, version: u32) -> bool {
        self.sm() >= sm && self.options.version.is_none_or(|fixed| fixed.0 >= version)
    }

    /// Fails unless they may. Gives the version, for the caller to record.
    pub(crate) fn require(&self, construct: impl std::fmt::Display, sm: u32, version: u32) -> PassResult<u32> {
        let need = match self.has(sm, version) {
            true => return Ok(version),
            false if self.sm() < sm => format!("sm_{sm} or later, not {}", self.processor),
            false => format!("PTX {} or later, not {}", Version(version), self.least_version),
        };
        Err(PassError::new(format_args!("{construct} needs {need}")))
    }
}

impl Target for Nvptx {
    fn adopt(&self, m: &mut Module) -> PassResult {
        if m.triple.is_empty() {
            m.triple = m.symbol(Nvptx::TRIPLE);
        }
        if m.target().arch != "nvptx64" {
            return Err(PassError::new(format_args!("the module is for '{}', not for nvptx64", m.text(m.triple))));
        }
        // The narrow pointers of `-fcuda-short-ptr` are the one choice that a module has.
        let narrow = [Space::Shared, Space::Constant, Space::Local, Space::Cluster].map(|space| space as u32);
        let is_narrow = |number: &u32| m.data_layout().pointer_width(*number) < m.data_layout().pointer_width(0);
        let narrow: String = narrow.into_iter().filter(is_narrow).map(|number| format!("-p{number}:32:32")).collect();
        let layout = format!("{}{narrow}", planish_compat::layout_for(Nvptx::TRIPLE, ""));
        m.set_data_layout(DataLayout::parse(&layout).map_err(PassError::bug)?);

        planish_compat::upgrade_nvvm(m).map_err(PassError::new)?;
        for id in m.globals().to_vec() {
            if m.global(id).linkage == Linkage::AvailableExternally {
                make_declaration(m, id);
            }
        }
        for list in ["llvm.global_ctors", "llvm.global_dtors"] {
            if m.global_named(list).and_then(|id| m.element_count(m.global(id).value_type)).is_some_and(|it| it > 0) {
                return Err(unsupported(format_args!("@{list}")));
            }
        }
        Ok(())
    }

    fn widest_division(&self) -> u32 {
        64
    }

    fn narrowest_exchange(&self) -> u32 {
        32
    }

    fn is_private(&self, function: FunctionView<'_>, pointer: Value) -> bool {
        function.type_of(pointer) == Type::pointer(Space::Local as u32)
            || function.body.defined_by(function.underlying_object(pointer), Opcode::Alloca).is_some()
    }

    fn is_native(&self, function: FunctionView<'_>, inst: Inst) -> bool {
        select::is_native(self, function, inst)
    }

    fn select(&self, cx: &FunctionContext<'_>) -> PassResult<MachineFunction> {
        select::select(self, cx)
    }

    fn register_classes(&self) -> &'static [&'static str] {
        &select::CLASS_NAMES
    }

    fn printer<'a>(
        &'a self,
        m: &'a Module,
        functions: &'a [MachineFunction],
    ) -> PassResult<Box<dyn AssemblyPrinter + 'a>> {
        Ok(Box::new(Printer::new(self, m, functions)?))
    }
}

/// Whether there is an atomic operation that none of CUDA's own functions gives. Clang writes `atomicAdd` just as it
/// writes a sequentially consistent `__atomic_fetch_add`, so only its company can show that an ordering is meant.
fn uses_the_memory_model(m: &Module) -> bool {
    let is_foreign = |operation: Operation| match operation.opcode {
        Opcode::Fence => true,
        Opcode::Load | Opcode::Store => operation.access().ordering != AtomicOrdering::NotAtomic,
        Opcode::CmpXchg => {
            let Access { ordering, failure_ordering, weak, volatile, .. } = operation.access();
            weak || volatile || [ordering, failure_ordering] != [AtomicOrdering::SeqCst; 2]
        }
        Opcode::AtomicRmw => {
            let Access { ordering, volatile, .. } = operation.access();
            volatile || ordering != AtomicOrdering::SeqCst || m.bit_size(operation.ty) > Some(64)
        }
        _ => false,
    };
    let mut bodies = m.defined_functions().filter_map(|id| m.body(id));
    bodies.any(|body| body.all_insts().any(|inst| is_foreign(body.operation(inst))))
}

fn make_declaration(m: &mut Module, id: GlobalId) {
    if m.global(id).function().is_some() {
        m.set_body(id, None);
    }
    let global = m.global_mut(id);
    global.variable_mut().into_iter().for_each(|variable| variable.initializer = None);
    global.linkage = Linkage::External;
}
