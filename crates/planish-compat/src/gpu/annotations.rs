//! `nvvm.annotations` used to say what a function's calling convention and attributes say now.

use planish_ir::{Align, Attr, AttrKind, CallingConv, GlobalId, Md, Module, Position};

const LIST: &str = "nvvm.annotations";

/// The old keys that end in an axis, and the attribute that lists all three.
const BY_AXIS: [(&str, &str); 3] =
    [("maxntid", "nvvm.maxntid"), ("reqntid", "nvvm.reqntid"), ("cluster_dim_", "nvvm.cluster_dim")];

/// Each entry is a global followed by keys and values. Those that have no newer form are kept.
pub(super) fn upgrade(m: &mut Module) {
    let mut kept = Vec::new();
    for entry in m.named_md(LIST).to_vec() {
        let operands = m.md_operands(entry).to_vec();
        let subject = operands.first().and_then(|&subject| m.as_md_value(subject)?.as_global());
        let Some(function) = subject.filter(|&id| m.global(id).function().is_some()) else {
            kept.push(entry);
            continue;
        };
        let mut rest = vec![operands[0]];
        for pair in operands[1..].chunks_exact(2) {
            if apply(m, function, pair[0], pair[1]).is_none() {
                rest.extend(pair);
            }
        }
        kept.extend((rest.len() > 1).then(|| m.md_tuple(&rest)));
    }
    if let Some(list) = m.named_md_mut(LIST) {
        *list = kept;
    }
}

fn apply(m: &mut Module, function: GlobalId, key: Md, value: Md) -> Option<()> {
    let (key, list) = (m.text(key.as_string()?).into_owned(), m.global(function).attributes());
    let parameter_count = m.signature(m.global(function).value_type)?.params.len();
    // Parameters are counted from 1.
    let parameter = |number: u64| (number as usize).checked_sub(1).filter(|&index| index < parameter_count);
    let string = |key: &str, value: &str| Attr::String(m.symbol(key), m.symbol(value));
    let set = |key: &str, value: &str| m.add_attrs(list, Position::Function, [string(key, value)]);
    let attributes = match &*key {
        "kernel" => {
            if m.as_md_u64(value)? != 0 {
                m.global_mut(function).function_mut()?.calling_conv = CallingConv::PTX_KERNEL;
            }
            return Some(());
        }
        "align" => {
            let packed = m.as_md_u64(value)?;
            let position = if packed >> 16 == 0 { Position::Result } else { Position::Param(parameter(packed >> 16)?) };
            m.add_attrs(list, position, [Attr::Int(AttrKind::StackAlignment, Align::new(packed & 0xffff)?.bytes())])
        }
        "grid_constant" => m.md_operands(value).iter().try_fold(list, |list, &number| {
            let position = Position::Param(parameter(m.as_md_u64(number)?)?);
            Some(m.add_attrs(list, position, [string("nvvm.grid_constant", "")]))
        })?,
        "maxclusterrank" | "cluster_max_blocks" => set("nvvm.maxclusterrank", &m.as_md_u64(value)?.to_string()),
        "minctasm" | "maxnreg" => set(&format!("nvvm.{key}"), &m.as_md_u64(value)?.to_string()),
        _ => {
            let (axis, attribute) = BY_AXIS.iter().find_map(|row| Some((key.strip_prefix(row.0)?, row.1)))?;
            let axis = ["x", "y", "z"].iter().position(|&name| name == axis)?;
            let old = m.string_attr(list, attribute).map(|old| m.text(old));
            let mut sizes: Vec<String> = old.iter().flat_map(|old| old.split(',')).map(str::to_owned).collect();
            sizes.resize(sizes.len().max(axis + 1), "1".to_owned());
            sizes[axis] = m.as_md_u64(value)?.to_string();
            set(attribute, &sizes.join(","))
        }
    };
    m.global_mut(function).set_attributes(attributes);
    Some(())
}
