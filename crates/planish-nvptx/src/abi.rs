//! The PTX calling convention, in which every parameter and result is a variable of the `.param` space.

use planish_codegen::Operand;
use planish_ir::{Align, Attr, AttrKind, AttrList, CallingConv, Global, Module, Position, Type};
use planish_pass::PassResult;

use crate::layout::unsupported_type;
use crate::space::Space;

/// PTX aligns no parameter to more.
const MAX_ALIGN_BYTES: u64 = 128;

pub(crate) fn is_kernel(global: &Global) -> bool {
    global.function().is_some_and(|function| function.calling_conv == CallingConv::PTX_KERNEL)
}

/// The symbols that a function declares for itself.
#[derive(Clone, Copy)]
pub(crate) enum Local {
    Parameter,
    Result,
    /// A parameter of a call that it makes.
    Argument,
    /// The result of a call that it makes.
    Returned,
    Prototype,
    /// The targets of a `switch`.
    Table,
    /// The `.local` array that holds its frame.
    Depot,
}

impl Local {
    pub const ALL: [Local; 7] = [
        Local::Parameter,
        Local::Result,
        Local::Argument,
        Local::Returned,
        Local::Prototype,
        Local::Table,
        Local::Depot,
    ];

    pub fn operand(self, number: usize) -> Operand {
        Operand::Private(self as u8, number as u32)
    }

    /// What stands before the number in its name. A parameter has the function's name before that.
    pub fn stem(self) -> &'static str {
        ["_param_", "func_retval", "param", "retval", "prototype_", "$L_brx_", "__local_depot"][self as usize]
    }
}

/// One variable of the `.param` space.
#[derive(Clone, Copy)]
pub(crate) struct Passed {
    pub size: u64,
    pub align: Align,
    form: Form,
}

#[derive(Clone, Copy)]
enum Form {
    /// One word, with the letter of its type. A narrower integer is extended to fill it.
    Scalar(char),
    /// A kernel's pointer, with what is known of its target.
    Pointer(Space, Align),
    Bytes,
}

impl Passed {
    fn scalar(letter: char, size: u64) -> Passed {
        Passed { size, align: Align::covering(size), form: Form::Scalar(letter) }
    }

    fn new(m: &Module, ty: Type, attributes: AttrList, position: Position, in_kernel: bool) -> PassResult<Passed> {
        let find = |kind| m.find_attr(attributes, position, kind);
        let stated = |kind| find(kind).and_then(Attr::as_int).and_then(Align::new);
        let by_value = find(AttrKind::ByVal).and_then(Attr::as_type);
        let ty = by_value.unwrap_or(ty);
        let size = m.alloc_size(ty).ok_or_else(|| unsupported_type(m, ty))?;
        if by_value.is_none() && size <= 8 && (ty.is_int() || ty.is_pointer() || ty.is_float() && size >= 4) {
            return Ok(match ty.address_space() {
                _ if !in_kernel => Passed::scalar('b', size.max(4)),
                Some(number) => {
                    let target = Space::of(number).ok().filter(|it| !matches!(it, Space::Cluster | Space::Parameter));
                    let align = stated(AttrKind::Alignment).unwrap_or(Align::ONE);
                    Passed { form: Form::Pointer(target.unwrap_or(Space::Generic), align), ..Passed::scalar('u', size) }
                }
                None => Passed::scalar(if ty.is_float() { 'f' } else { 'u' }, size),
            });
        }
        let natural = m.abi_align(ty).max(by_value.and(stated(AttrKind::Alignment)).unwrap_or(Align::ONE));
        let align = stated(AttrKind::StackAlignment).unwrap_or(natural).min(Align::covering(MAX_ALIGN_BYTES));
        Ok(Passed { size, align, form: Form::Bytes })
    }

    pub fn is_scalar(self) -> bool {
        !matches!(self.form, Form::Bytes)
    }

    pub fn declaration(self, name: &str) -> String {
        let bits = 8 * self.size;
        match self.form {
            Form::Scalar(letter) => format!(".param .{letter}{bits} {name}"),
            Form::Pointer(space, align) => {
                let space = if space == Space::Generic { String::new() } else { format!(" {}", space.suffix()) };
                format!(".param .u{bits} .ptr{space} .align {} {name}", align.bytes())
            }
            Form::Bytes => format!(".param .align {} .b8 {name}[{}]", self.align.bytes(), self.size.max(1)),
        }
    }
}

/// How a function is called.
pub(crate) struct Signature {
    pub result: Option<Passed>,
    /// For a variadic function, the last is the address of a buffer that holds the further arguments.
    pub parameters: Vec<Passed>,
}

impl Signature {
    pub fn of(m: &Module, function: &Global) -> PassResult<Signature> {
        Signature::new(m, function.value_type, function.attributes(), is_kernel(function))
    }

    pub fn new(m: &Module, function_type: Type, attributes: AttrList, in_kernel: bool) -> PassResult<Signature> {
        let parts = m.signature(function_type).ok_or_else(|| unsupported_type(m, function_type))?;
        let passed = |ty, position| Passed::new(m, ty, attributes, position, in_kernel);
        let result = (parts.result != Type::VOID).then(|| passed(parts.result, Position::Result)).transpose()?;
        let fixed = parts.params.iter().enumerate().map(|(index, &ty)| passed(ty, Position::Param(index)));
        let parameters = fixed.chain(parts.variadic.then(|| Ok(Passed::scalar('b', 8)))).collect::<PassResult<_>>()?;
        Ok(Signature { result: result.filter(|result| result.size > 0), parameters })
    }
}
