//! PTX's state spaces.

use planish_ir::Global;
use planish_pass::PassResult;

use crate::unsupported;

/// A state space, with the number of its address space in the IR.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Space {
    Generic = 0,
    Global = 1,
    Shared = 3,
    Constant = 4,
    Local = 5,
    Cluster = 7,
    Parameter = 101,
}

impl Space {
    pub fn of(address_space: u32) -> PassResult<Space> {
        use Space::*;
        let all = [Generic, Global, Shared, Constant, Local, Cluster, Parameter];
        let found = all.into_iter().find(|&space| space as u32 == address_space);
        found.ok_or_else(|| unsupported(format_args!("address space {address_space}")))
    }

    /// Where a variable lives. PTX has no generic variables, so those are global.
    pub fn of_variable(variable: &Global) -> PassResult<Space> {
        Space::of(variable.address_space).map(|space| if space == Space::Generic { Space::Global } else { space })
    }

    /// The modifier of an instruction or declaration.
    pub fn suffix(self) -> &'static str {
        match self {
            Space::Generic => "",
            Space::Global => ".global",
            Space::Shared => ".shared",
            Space::Constant => ".const",
            Space::Local => ".local",
            Space::Cluster => ".shared::cluster",
            Space::Parameter => ".param",
        }
    }

    /// Whether other threads can write there, so that accesses can be volatile or atomic.
    pub fn is_contended(self) -> bool {
        !matches!(self, Space::Constant | Space::Local | Space::Parameter)
    }
}
