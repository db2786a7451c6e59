//! The order in which a module is printed, and the numbers of what has no name. All follow from first use, never from
//! ids, so they are the same at any thread count.

use std::ops::Range;

use planish_ir::{
    AttrSet, Body, EntityRef, GlobalId, GlobalKind, Label, LocationId, Md, Metadata, Module, NodeKind, NodeMap,
    Position, Type,
};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::locals::LocalTexts;
use super::survey::{EqualLocations, Numbered, Survey};
use super::{INSTRUCTIONS_PER_PIECE, WriteOptions};

/// What a function's header costs to print, in instructions.
const HEADER_WEIGHT: usize = 4;

pub(super) struct FunctionEntry<'m> {
    pub id: GlobalId,
    pub body: Option<&'m Body>,
    equal_locations: EqualLocations,
    /// The number of each location that is the first of its equals.
    location_numbers: Vec<u32>,
}

pub(super) struct Numbering<'m> {
    pub m: &'m Module,
    pub options: WriteOptions,
    /// The variables, then the aliases, then the ifuncs.
    pub variables: Vec<GlobalId>,
    pub functions: Vec<FunctionEntry<'m>>,
    pub unnamed_globals: FxHashMap<GlobalId, u32>,
    /// The named structs that are used, and the numbers of those whose name is empty.
    pub structs: Vec<Type>,
    pub unnamed_structs: FxHashMap<Type, u32>,
    pub groups: Vec<AttrSet>,
    pub group_numbers: FxHashMap<AttrSet, u32>,
    pub nodes: Vec<Numbered>,
    /// One more than each node's number.
    node_numbers: NodeMap<u32>,
    /// How each block whose address is taken is named.
    pub labelled_blocks: FxHashMap<(GlobalId, Label), Vec<u8>>,
}

impl<'m> Numbering<'m> {
    pub fn empty(m: &'m Module, options: WriteOptions) -> Self {
        let (variables, functions, unnamed_globals, structs, unnamed_structs) = Default::default();
        let (groups, group_numbers, nodes, node_numbers, labelled_blocks) = Default::default();
        Self {
            m,
            options,
            variables,
            functions,
            unnamed_globals,
            structs,
            unnamed_structs,
            groups,
            group_numbers,
            nodes,
            node_numbers,
            labelled_blocks,
        }
    }

    pub fn of_module(m: &'m Module, options: &WriteOptions, body_of: &dyn Fn(GlobalId) -> Option<&'m Body>) -> Self {
        let mut numbering = Self::empty(m, *options);
        for id in numbering.number_globals() {
            match m.global(id).kind {
                GlobalKind::Function(_) => numbering.add_function(id, body_of(id)),
                _ => numbering.variables.push(id),
            }
        }
        let mut first = Survey::new(m);
        numbering.variables.iter().for_each(|&id| first.global(m.global(id)));
        first.metadata.extend(m.named_metadata.iter().flat_map(|(_, nodes)| nodes).copied().map(Numbered::Node));
        numbering.number_all(first);
        numbering
    }

    pub fn of_function(m: &'m Module, function: GlobalId, body: Option<&'m Body>) -> Self {
        let mut numbering = Self::empty(m, WriteOptions::default());
        numbering.number_globals();
        numbering.add_function(function, body);
        numbering.number_all(Survey::new(m));
        numbering
    }

    pub fn of_metadata(m: &'m Module, md: Md) -> Self {
        let (mut numbering, mut survey) = (Self::empty(m, WriteOptions::default()), Survey::new(m));
        numbering.number_globals();
        survey.metadata.push(Numbered::Node(md));
        numbering.number_all(survey);
        numbering
    }

    /// Numbers the globals that have no name, and gives all in printing order.
    fn number_globals(&mut self) -> Vec<GlobalId> {
        let mut globals = self.m.globals().to_vec();
        globals.sort_by_cached_key(|&id| section_of(&self.m.global(id).kind));
        let unnamed = globals.iter().copied().filter(|&id| self.m.global(id).name().is_empty());
        self.unnamed_globals = unnamed.zip(0..).collect();
        globals
    }

    fn add_function(&mut self, id: GlobalId, body: Option<&'m Body>) {
        self.functions.push(FunctionEntry { id, body, equal_locations: Vec::new(), location_numbers: Vec::new() });
    }

    /// Runs of functions that each take about as long to print.
    pub fn function_batches(&self) -> Vec<Range<usize>> {
        let (mut batches, mut start, mut weight) = (Vec::new(), 0, 0);
        for (position, function) in self.functions.iter().enumerate() {
            weight += HEADER_WEIGHT + function.body.map_or(0, Body::live_inst_count);
            if weight >= INSTRUCTIONS_PER_PIECE || position + 1 == self.functions.len() {
                batches.push(start..position + 1);
                (start, weight) = (position + 1, 0);
            }
        }
        batches
    }

    /// Numbers what `first` has found, and then what the functions mention.
    fn number_all(&mut self, first: Survey<'m>) {
        let m = self.m;
        let globals = self.variables.iter().chain(self.functions.iter().map(|function| &function.id));
        let own_groups = globals.map(|&id| m.global(id)).map(|global| match global.variable() {
            Some(variable) => variable.attributes,
            None => m.attr_data(global.attributes()).set(Position::Function),
        });
        let own_groups: Vec<_> = own_groups.collect();
        let findings: Vec<_> =
            std::iter::once((first.types, own_groups, first.metadata)).chain(self.survey_functions()).collect();
        let (mut seen_types, mut in_metadata, mut stack) = (FxHashSet::default(), Survey::new(m), Vec::new());
        for (types, groups, metadata) in findings {
            types.into_iter().for_each(|ty| self.add_structs(ty, &mut seen_types));
            groups.into_iter().for_each(|group| self.add_group(group));
            metadata.into_iter().for_each(|root| self.add_metadata(root, &mut stack, &mut in_metadata));
        }
        in_metadata.types.into_iter().for_each(|ty| self.add_structs(ty, &mut seen_types));
    }

    /// The types, the groups and the metadata of each batch.
    fn survey_functions(&mut self) -> Vec<(Vec<Type>, Vec<AttrSet>, Vec<Numbered>)> {
        let (m, max_name_size, batches) = (self.m, self.options.max_name_size, self.function_batches());
        let mut rest = &mut self.functions[..];
        let batches = batches.into_iter().filter_map(|range| Some((range.start, rest.split_off_mut(..range.len())?)));
        let survey_batch = |(start, functions): (usize, &mut [FunctionEntry<'m>])| {
            let (mut survey, mut labelled) = (Survey::new(m), Vec::new());
            for (function, position) in functions.iter_mut().zip(start..) {
                survey.global(m.global(function.id));
                let Some(body) = function.body else { continue };
                function.equal_locations = survey.body(position, body);
                function.location_numbers = vec![0; function.equal_locations.len()];
                let names = LocalTexts::of_labelled_blocks(m, body, max_name_size);
                labelled.extend(names.into_iter().map(|(label, name)| ((function.id, label), name)));
            }
            ((survey.types, survey.groups, survey.metadata), labelled)
        };
        let (findings, labelled): (_, Vec<_>) = batches.collect::<Vec<_>>().into_par_iter().map(survey_batch).unzip();
        self.labelled_blocks = labelled.into_iter().flatten().collect();
        findings
    }

    fn add_structs(&mut self, root: Type, seen: &mut FxHashSet<Type>) {
        let (m, mut stack) = (self.m, Vec::from_iter(seen.insert(root).then_some(root)));
        while let Some(ty) = stack.pop() {
            if let Some(name) = m.struct_name(ty) {
                self.structs.push(ty);
                if name.is_empty() {
                    self.unnamed_structs.insert(ty, self.unnamed_structs.len() as u32);
                }
            }
            stack.extend(m.type_parts(ty).rev().filter(|&part| seen.insert(part)));
        }
    }

    fn add_group(&mut self, group: AttrSet) {
        if group != AttrSet::EMPTY {
            self.group_numbers.entry(group).or_insert_with(|| {
                self.groups.push(group);
                self.groups.len() as u32 - 1
            });
        }
    }

    /// Numbers `root` and then, depth first, the nodes under it. `constants` is shown the constants among those.
    fn add_metadata(&mut self, root: Numbered, stack: &mut Vec<Md>, constants: &mut Survey<'m>) {
        match root {
            Numbered::Node(md) => stack.push(md),
            Numbered::Location(position, id) => {
                let function = &mut self.functions[position as usize];
                function.location_numbers[id.index()] = self.nodes.len() as u32;
                self.nodes.push(root);
                let location = function.body.map(|body| &body.locations()[id]);
                stack.extend(location.into_iter().flat_map(|location| [location.inlined_at, location.scope]));
            }
        }
        while let Some(md) = stack.pop() {
            if md.is_node() && self.node_numbers.get(md) != 0 {
                continue;
            }
            match self.m.metadata(md) {
                Metadata::Node(node) if node.kind != NodeKind::Expression => {
                    self.nodes.push(Numbered::Node(md));
                    *self.node_numbers.get_mut(md) = self.nodes.len() as u32;
                    stack.extend(node.operands.iter().rev().filter(|operand| operand.is_node() || operand.is_value()));
                }
                Metadata::Value(value) => constants.value(value),
                _ => {}
            }
        }
    }

    /// A node's number. One that is printed in place has none.
    #[inline]
    pub fn node_number(&self, node: Md) -> Option<u32> {
        self.node_numbers.get(node).checked_sub(1)
    }

    /// The number of a location that the function at this position uses.
    #[inline]
    pub fn location_number(&self, position: usize, body: &Body, id: LocationId) -> Option<u32> {
        let (function, distinct) = (&self.functions[position], body.locations()[id].distinct_node);
        if distinct.is_node() {
            return self.node_number(distinct);
        }
        function.equal_locations[id.index()].map(|first| function.location_numbers[first.index()])
    }
}

/// Globals are printed kind by kind, in this order.
pub(super) fn section_of(kind: &GlobalKind) -> u8 {
    match kind {
        GlobalKind::Variable(_) => 0,
        GlobalKind::Alias(_) => 1,
        GlobalKind::IFunc(_) => 2,
        GlobalKind::Function(_) => 3,
    }
}
