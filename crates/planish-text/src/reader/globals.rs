//! Functions, variables, aliases and ifuncs.
//!
//! Each is read in two steps. Its head tells the name and the address space, which is all that a mention of it needs.
//! The rest may mention other globals and metadata, so it is read once all heads are.

use planish_ir::{
    Align, Attr, AttrKind, AttrSet, Body, CodeModel, ComdatId, DllStorage, Function, Global, GlobalKind, Linkage, Md,
    MdKind, Places, Symbol, ThreadLocal, Type, UnnamedAddr, Value, Variable, Visibility,
};
use smallvec::SmallVec;

use super::lexer::Name;
use super::parser::Parser;
use super::split::Entity;
use crate::error::{Parsed, fail, require};
use crate::spelling;

/// A global as far as its head describes it.
pub(super) struct Head {
    pub global: Global,
    /// Its number, if it is written with one.
    pub number: Option<u32>,
    pub name_offset: usize,
    pub rest: Rest,
}

/// How to go on after a head.
#[derive(Default)]
pub(super) struct Rest {
    offset: usize,
    /// Whether a body or an initialiser follows.
    is_definition: bool,
    parameter_names: SmallVec<[Option<usize>; 2]>,
}

/// The keywords before the kind of a global.
struct Binding {
    linkage: Option<Linkage>,
    dso_local: bool,
    visibility: Visibility,
    dll_storage: DllStorage,
}

impl<'s> Parser<'_, 's> {
    pub fn global_head(&mut self, entity: Entity) -> Parsed<Head> {
        self.restart(entity.start);
        if self.lexer.peek() == b'@' { self.variable_head() } else { self.function_head() }
    }

    fn binding(&mut self) -> Parsed<Binding> {
        let start = self.lexer.offset();
        let linkage = self.lexer.keyword(Linkage::from_name);
        let dso_local = !self.lexer.eat_word("dso_preemptable") && self.lexer.eat_word("dso_local");
        let visibility = self.lexer.keyword(Visibility::from_name).unwrap_or(Visibility::Default);
        let dll_storage = self.lexer.keyword(DllStorage::from_name).unwrap_or(DllStorage::Default);
        require!(!dso_local || dll_storage != DllStorage::Import, start, "a 'dllimport' symbol cannot be 'dso_local'");
        let is_local = linkage.is_some_and(Linkage::is_local);
        require!(!is_local || visibility == Visibility::Default, start, "a local symbol must have default visibility");
        require!(!is_local || dll_storage == DllStorage::Default, start, "a local symbol cannot have DLL storage");
        Ok(Binding { linkage, dso_local, visibility, dll_storage })
    }

    /// The head of a global whose rest comes next.
    fn head(&self, (name, name_offset): (Name<'s>, usize), binding: Binding, ty: Type, kind: GlobalKind) -> Head {
        let (symbol, number) = match name {
            Name::Text(text) => (self.m.symbol(text), None),
            Name::Number(number) => (Symbol::EMPTY, Some(number)),
        };
        let mut global = Global::new(symbol, ty, kind);
        global.linkage = binding.linkage.unwrap_or(Linkage::External);
        (global.visibility, global.dll_storage) = (binding.visibility, binding.dll_storage);
        global.dso_local = binding.dso_local || global.is_implicitly_dso_local();
        Head { global, number, name_offset, rest: Rest { offset: self.lexer.offset(), ..Rest::default() } }
    }

    fn global_name(&mut self) -> Parsed<(Name<'s>, usize)> {
        let offset = self.lexer.offset();
        Ok((self.lexer.expect_name(b'@', "the name of a global")?, offset))
    }

    fn unnamed_addr(&mut self) -> UnnamedAddr {
        self.lexer.keyword(UnnamedAddr::from_name).unwrap_or(UnnamedAddr::No)
    }

    fn thread_local(&mut self) -> Parsed<ThreadLocal> {
        if !self.lexer.eat_word("thread_local") {
            return Ok(ThreadLocal::No);
        }
        if self.lexer.peek() != b'(' {
            return Ok(ThreadLocal::GeneralDynamic);
        }
        let expected = "localdynamic, initialexec or localexec";
        self.lexer.parenthesised(|lexer| lexer.expect_keyword(expected, ThreadLocal::from_name))
    }

    /// The head of a variable, an alias or an ifunc.
    fn variable_head(&mut self) -> Parsed<Head> {
        let name = self.global_name()?;
        self.lexer.expect(b'=')?;
        let (binding, thread_local, unnamed_addr) = (self.binding()?, self.thread_local()?, self.unnamed_addr());
        let mut head = if self.lexer.eat_word("alias") {
            self.alias_head(name, binding, GlobalKind::Alias(Value::NULL))?
        } else if self.lexer.eat_word("ifunc") {
            self.alias_head(name, binding, GlobalKind::IFunc(Value::NULL))?
        } else {
            self.storage_head(name, binding)?
        };
        (head.global.thread_local, head.global.unnamed_addr) = (thread_local, unnamed_addr);
        Ok(head)
    }

    fn storage_head(&mut self, name: (Name<'s>, usize), binding: Binding) -> Parsed<Head> {
        let address_space = self.address_space()?.unwrap_or(0);
        let externally_initialized = self.lexer.eat_word("externally_initialized");
        let is_constant = self.lexer.eat_word("constant");
        if !is_constant && !self.lexer.eat_word("global") {
            return Err(self.lexer.unexpected("'global' or 'constant'"));
        }
        let ty = self.restricted_type("the type of a variable", |ty| ty.is_storable() && ty != Type::X86_AMX)?;
        let is_definition = !matches!(binding.linkage, Some(Linkage::External | Linkage::ExternWeak));
        let variable = Variable { is_constant, externally_initialized, ..Variable::default() };
        let mut head = self.head(name, binding, ty, GlobalKind::Variable(variable));
        (head.global.address_space, head.rest.is_definition) = (address_space, is_definition);
        Ok(head)
    }

    /// An alias is in the address space of its target, so this looks ahead at that.
    fn alias_head(&mut self, name: (Name<'s>, usize), binding: Binding, kind: GlobalKind) -> Parsed<Head> {
        let ty = self.ty()?;
        self.lexer.expect(b',')?;
        let mut head = self.head(name, binding, ty, kind);
        let target = self.alias_target()?;
        let Some(address_space) = self.m.constant_type(target).address_space() else {
            fail!(head.rest.offset, "the target of an alias or ifunc must be a pointer")
        };
        head.global.address_space = address_space;
        Ok(head)
    }

    fn alias_target(&mut self) -> Parsed<Value> {
        match self.lexer.peek_word() {
            b"bitcast" | b"getelementptr" | b"addrspacecast" | b"inttoptr" => self.nested(Self::expression),
            _ => self.typed_value().map(|(_, target)| target),
        }
    }

    fn function_head(&mut self) -> Parsed<Head> {
        let is_definition = self.lexer.eat_word("define");
        if !is_definition {
            self.declaration_attachments()?;
        }
        let binding = self.function_binding(is_definition)?;
        let (calling_conv, result_attributes) = (self.calling_convention()?, self.value_attributes(Places::RESULT)?);
        let result_start = self.lexer.offset();
        let result = self.result_type()?;
        self.check_result_type(result, result_start)?;
        let name = self.global_name()?;
        let mut head = self.head(name, binding, Type::VOID, GlobalKind::Function(Function::default()));
        let parameter_attributes = self.parameters(&mut head, result)?;
        let global = &mut head.global;
        global.unnamed_addr = self.unnamed_addr();
        global.address_space = self.address_space()?.unwrap_or(self.m.data_layout().program_address_space);
        let attributes = self.function_attributes().map(|set| self.take_alignment(set, global))?;
        while self.placement(global)? {}
        let gc = if self.lexer.eat_word("gc") { self.symbol()? } else { Symbol::EMPTY };
        if let Some(function) = global.function_mut() {
            function.attributes = self.m.attr_list(attributes, result_attributes, &parameter_attributes);
            (function.calling_conv, function.gc) = (calling_conv, gc);
        }
        (head.rest.offset, head.rest.is_definition) = (self.lexer.offset(), is_definition);
        Ok(head)
    }

    /// `declare`, and the metadata that follows it.
    fn declaration_attachments(&mut self) -> Parsed<Vec<(MdKind, Md)>> {
        self.lexer.expect_word("declare")?;
        self.function_attachments()
    }

    fn function_attachments(&mut self) -> Parsed<Vec<(MdKind, Md)>> {
        std::iter::from_fn(|| self.lexer.at_metadata_name().then(|| self.attachment())).collect()
    }

    fn function_binding(&mut self, is_definition: bool) -> Parsed<Binding> {
        let start = self.lexer.offset();
        let binding = self.binding()?;
        let linkage = binding.linkage.unwrap_or(Linkage::External);
        let is_valid = match linkage {
            Linkage::External => true,
            Linkage::ExternWeak => !is_definition,
            Linkage::Appending | Linkage::Common => false,
            _ => is_definition,
        };
        let what = if is_definition { "definition" } else { "declaration" };
        require!(is_valid, start, "a function's {what} cannot have '{}' linkage", linkage.name());
        Ok(binding)
    }

    /// Gives `head` its signature and the names of its parameters, and returns their attributes.
    fn parameters(&mut self, head: &mut Head, result: Type) -> Parsed<SmallVec<[AttrSet; 8]>> {
        let (mut types, mut attributes) = (SmallVec::<[Type; 8]>::new(), SmallVec::new());
        let variadic = self.parameter_list(|parser| {
            types.push(parser.parameter_type()?);
            attributes.push(parser.value_attributes(Places::PARAM)?);
            let name = (parser.lexer.peek() == b'%').then_some(parser.lexer.offset());
            head.rest.parameter_names.push(name);
            name.map_or(Ok(()), |_| parser.lexer.name().map(drop))
        })?;
        head.global.value_type = self.m.function_type(result, &types, variadic);
        Ok(attributes)
    }

    /// Moves an `align` that was written among a function's attributes to the function.
    fn take_alignment(&self, set: AttrSet, function: &mut Global) -> AttrSet {
        let is_alignment = |attr: &&Attr| attr.kind() == Some(AttrKind::Alignment);
        let Some(alignment) = self.m.attrs(set).iter().find(is_alignment) else { return set };
        function.align = alignment.as_int().and_then(Align::new);
        self.m.attr_set(self.m.attrs(set).iter().filter(|attr| !is_alignment(attr)).cloned())
    }

    /// Reads one of the settings that functions and variables share, if one is next.
    fn placement(&mut self, global: &mut Global) -> Parsed<bool> {
        if self.lexer.eat_word("align") {
            global.align = Some(self.lexer.alignment()?);
        } else if self.lexer.at_word("comdat") {
            global.comdat = Some(self.comdat_reference(global.name())?);
        } else if self.lexer.eat_word("section") {
            global.section = self.symbol()?;
        } else if self.lexer.eat_word("partition") {
            global.partition = self.symbol()?;
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    /// `comdat($name)`, or `comdat` for the one that has the global's name.
    fn comdat_reference(&mut self, mut name: Symbol) -> Parsed<ComdatId> {
        let start = self.lexer.offset();
        self.lexer.expect_word("comdat")?;
        if self.lexer.peek() == b'(' {
            name = self.parenthesised(Self::comdat_name)?;
        } else {
            require!(!name.is_empty(), start, "a global that has no name must name its comdat");
        }
        let Some(&comdat) = self.scope.comdats.get(&name) else {
            fail!(start, "the comdat '${}' is not defined", self.m.text(name))
        };
        Ok(comdat)
    }

    pub fn comdat_name(&mut self) -> Parsed<Symbol> {
        let start = self.lexer.offset();
        match self.lexer.expect_name(b'$', "the name of a comdat")? {
            Name::Text(text) => Ok(self.m.symbol(text)),
            Name::Number(_) => fail!(start, "a comdat's name needs quotes if it starts with a digit"),
        }
    }

    /// Completes `global` from what follows its head, and gives a function's body.
    pub fn global_rest(&mut self, entity: Entity, rest: &Rest, global: &mut Global) -> Parsed<Option<Box<Body>>> {
        self.entity(entity, |parser| {
            if global.function().is_some() {
                return parser.function_rest(entity, rest, global);
            }
            parser.lexer.seek(rest.offset);
            match &mut global.kind {
                GlobalKind::Variable(variable) if rest.is_definition => {
                    variable.initializer = Some(parser.value(global.value_type)?);
                }
                GlobalKind::Alias(target) | GlobalKind::IFunc(target) => *target = parser.alias_target()?,
                _ => {}
            }
            parser.variable_settings(global).map(|()| None)
        })
    }

    fn variable_settings(&mut self, global: &mut Global) -> Parsed<()> {
        while self.lexer.eat(b',') {
            if self.lexer.at_metadata_name() && !matches!(global.kind, GlobalKind::Alias(_)) {
                global.metadata.push(self.attachment()?);
            } else if global.variable().is_none() {
                self.lexer.expect_word("partition")?;
                global.partition = self.symbol()?;
            } else if !self.placement(global)?
                && let Some(variable) = global.variable_mut()
            {
                self.storage_setting(variable)?;
            }
        }
        if let Some(variable) = global.variable_mut() {
            variable.attributes = self.function_attributes()?;
        }
        Ok(())
    }

    fn storage_setting(&mut self, variable: &mut Variable) -> Parsed<()> {
        if !self.lexer.eat_word("code_model") {
            variable.sanitizer |= self.lexer.expect_keyword("a property of a variable", spelling::sanitizer_flag)?;
            return Ok(());
        }
        let start = self.lexer.offset();
        variable.code_model = CodeModel::from_name(&self.lexer.string()?);
        require!(variable.code_model.is_some(), start, "a code model is tiny, small, kernel, medium or large");
        Ok(())
    }

    fn function_rest(&mut self, entity: Entity, rest: &Rest, global: &mut Global) -> Parsed<Option<Box<Body>>> {
        if !rest.is_definition {
            global.metadata = self.declaration_attachments()?;
        }
        self.lexer.seek(rest.offset);
        let (prefix, prologue) = (self.function_constant("prefix")?, self.function_constant("prologue")?);
        if let Some(function) = global.function_mut() {
            (function.prefix, function.prologue) = (prefix, prologue);
        }
        if !rest.is_definition {
            return Ok(None);
        }
        let personality = self.function_constant("personality")?;
        global.metadata = self.function_attachments()?;
        let Some(signature) = self.m.signature(global.value_type) else { return Ok(None) };
        let mut body = Box::new(self.function_body(
            signature,
            &rest.parameter_names,
            entity.end.saturating_sub(self.lexer.offset()),
        )?);
        body.personality = personality;
        Ok(Some(body))
    }

    fn function_constant(&mut self, keyword: &str) -> Parsed<Option<Value>> {
        if self.lexer.eat_word(keyword) { self.typed_value().map(|(_, value)| Some(value)) } else { Ok(None) }
    }
}
