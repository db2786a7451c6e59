//! The names that pipeline text may use, and the passes added at extension points.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::guard::caught;
use crate::pipeline::arrange;
use crate::{ExtensionPoint, Level, Parameters, Pipeline, PipelineError, Step};

type Factory<T> = Arc<dyn Fn(&mut Parameters<'_>) -> Result<T, String> + Send + Sync>;

#[derive(Clone)]
enum Entry {
    Pass(Factory<Step>),
    Text(Factory<String>),
}

/// Passes by name. A name that is added again is replaced.
#[derive(Clone, Default)]
pub struct Registry {
    entries: Arc<BTreeMap<String, Entry>>,
    absent: Arc<BTreeSet<String>>,
    extensions: BTreeMap<ExtensionPoint, Vec<Step>>,
    /// The steps that go before and after each mention of a name.
    neighbours: BTreeMap<String, [Vec<Step>; 2]>,
}

impl Registry {
    /// Adds a pass that takes no parameters, under its own name.
    pub fn add(&mut self, step: Step) {
        let name = step.name().to_owned();
        self.add_with(&name, move |_| Ok(step.clone()));
    }

    /// The same, and has the standard pipelines run it at an extension point.
    pub fn add_at(&mut self, point: ExtensionPoint, step: Step) {
        self.extensions.entry(point).or_default().push(step.clone());
        self.add(step);
    }

    /// Adds a pass that `make` builds from its parameters. They are added to its name, unless that shows some already.
    pub fn add_with(
        &mut self,
        name: &str,
        make: impl Fn(&mut Parameters<'_>) -> Result<Step, String> + Send + Sync + 'static,
    ) {
        Arc::make_mut(&mut self.entries)
            .insert(name.to_owned(), Entry::Pass(Arc::new(move |parameters| caught(|| make(parameters))?)));
    }

    /// Adds a name that stands for the pipeline text that `make` gives.
    pub fn add_pipeline(
        &mut self,
        name: &str,
        make: impl Fn(&mut Parameters<'_>) -> Result<String, String> + Send + Sync + 'static,
    ) {
        Arc::make_mut(&mut self.entries)
            .insert(name.to_owned(), Entry::Text(Arc::new(move |parameters| caught(|| make(parameters))?)));
    }

    /// Accepts the name of an optional pass, and runs nothing for it unless a pass of that name is added too.
    pub fn add_absent(&mut self, name: &str) {
        Arc::make_mut(&mut self.absent).insert(name.to_owned());
    }

    /// The names in pipeline text for which nothing runs, in alphabetical order.
    pub fn absent_in<'t>(&self, text: &'t str) -> BTreeSet<&'t str> {
        let names = text.split(crate::text::is_delimiter);
        names.filter(|&name| self.absent.contains(name) && !self.entries.contains_key(name)).collect()
    }

    /// Has the standard pipelines run `pipeline`, given as text, at an extension point.
    pub fn extend(&mut self, point: ExtensionPoint, pipeline: &str) -> Result<(), PipelineError> {
        let steps = self.parse_at(pipeline, point.level())?;
        self.extensions.entry(point).or_default().extend(steps);
        Ok(())
    }

    /// Whether any pass has been added at an extension point, or beside another pass.
    pub fn is_extended(&self) -> bool {
        !self.extensions.is_empty() || self.has_neighbours()
    }

    /// Disabling a pass adds none.
    fn has_neighbours(&self) -> bool {
        self.neighbours.values().flatten().any(|steps| !steps.is_empty())
    }

    /// Has `pipeline`, given as text, run before the pass `name` wherever that is named.
    pub fn insert_before(&mut self, name: &str, pipeline: &str) -> Result<(), PipelineError> {
        self.insert(name, 0, pipeline)
    }

    /// Has `pipeline`, given as text, run after the pass `name` wherever that is named.
    pub fn insert_after(&mut self, name: &str, pipeline: &str) -> Result<(), PipelineError> {
        self.insert(name, 1, pipeline)
    }

    fn insert(&mut self, name: &str, side: usize, pipeline: &str) -> Result<(), PipelineError> {
        self.require(name)?;
        let steps = crate::text::parse(self, pipeline, 0)?;
        self.neighbours.entry(name.to_owned()).or_default()[side].extend(steps);
        Ok(())
    }

    /// Has `pipeline`, given as text, run in place of the pass `name` wherever that is named. It may name that pass.
    pub fn replace(&mut self, name: &str, pipeline: &str) -> Result<(), PipelineError> {
        self.insert_before(name, pipeline)?;
        self.add_pipeline(name, |parameters| {
            parameters.rest();
            Ok(String::new())
        });
        Ok(())
    }

    /// Makes the name of a pass stand for nothing.
    pub fn disable(&mut self, name: &str) -> Result<(), PipelineError> {
        self.replace(name, "")
    }

    /// All names, in alphabetical order.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.entries.keys().map(String::as_str)
    }

    /// Fails, with a suggestion, unless `name` is known.
    pub fn require(&self, name: &str) -> Result<(), PipelineError> {
        if self.entries.contains_key(name) { Ok(()) } else { Err(self.unknown(name)) }
    }

    /// Builds the pipeline that `text` describes, in LLVM's syntax.
    pub fn parse(&self, text: &str) -> Result<Pipeline, PipelineError> {
        Ok(Pipeline { steps: self.parse_at(text, Level::Module)?, registry: self.clone() })
    }

    /// Whether passes have been added at one of the points named, or beside some pass, which may be anywhere.
    pub(crate) fn is_extended_at(&self, points: &str) -> bool {
        let is_named = |point: &ExtensionPoint| points.split(';').any(|name| name.trim() == point.name());
        self.has_neighbours() || self.extensions.keys().any(is_named)
    }

    pub(crate) fn parse_at(&self, text: &str, level: Level) -> Result<Vec<Step>, PipelineError> {
        arrange(crate::text::parse(self, text, 0)?, level)
    }

    /// The steps that a name stands for, `depth` levels down in a pipeline.
    pub(crate) fn make(&self, name: &str, text: &str, depth: usize) -> Result<Vec<Step>, PipelineError> {
        let refuse = |reason| PipelineError::Parameters { name: name.to_owned(), reason };
        let parameters = &mut Parameters::new(text);
        let steps = match (self.entries.get(name), name) {
            (Some(Entry::Pass(make)), _) => match make(parameters).map_err(refuse)? {
                step if text.is_empty() || step.name().contains('<') => vec![step],
                step => vec![step.renamed(&format!("{name}<{text}>"))],
            },
            (Some(Entry::Text(make)), _) => crate::text::parse(self, &make(parameters).map_err(refuse)?, depth + 1)?,
            (None, "extensions") => {
                let point = ExtensionPoint::ALL.iter().find(|point| parameters.switch(point.name()).is_some());
                let point = point.ok_or_else(|| refuse("expected the name of an extension point".into()))?;
                self.extensions.get(point).cloned().unwrap_or_default()
            }
            // Analyses are computed on demand and outdated by edits, so there is nothing to ask for.
            (None, "require" | "invalidate") => return Ok(Vec::new()),
            (None, _) if self.absent.contains(name) => return Ok(Vec::new()),
            (None, _) => return Err(self.unknown(name)),
        };
        let steps = match self.neighbours.get(name) {
            Some([before, after]) => [before.as_slice(), &steps, after].concat(),
            None => steps,
        };
        parameters.rest().first().map_or(Ok(steps), |extra| Err(refuse(format!("it has no parameter '{extra}'"))))
    }

    fn unknown(&self, name: &str) -> PipelineError {
        let distances = self.names().map(|known| (strsim::damerau_levenshtein(name, known), known));
        let nearest = distances.min().filter(|(distance, _)| *distance <= name.len().div_ceil(3));
        PipelineError::UnknownPass { name: name.to_owned(), suggestion: nearest.map(|(_, known)| known.to_owned()) }
    }
}
