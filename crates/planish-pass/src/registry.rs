//! The names that pipeline text may use.

use std::collections::BTreeMap;

use crate::{Pipeline, PipelineError, Step};

type Factory = dyn Fn(&str) -> Result<Step, String> + Send + Sync;

/// Passes by name.
#[derive(Default)]
pub struct Registry {
    factories: BTreeMap<String, Box<Factory>>,
}

impl Registry {
    /// Adds a name. `make` is given the text between `<` and `>`, which is empty if there is none.
    pub fn add_with(&mut self, name: &str, make: impl Fn(&str) -> Result<Step, String> + Send + Sync + 'static) {
        self.factories.insert(name.to_owned(), Box::new(make));
    }

    /// Adds a pass that takes no parameters, under its own name.
    pub fn add(&mut self, step: Step) {
        let name = step.name().to_owned();
        self.add_with(&name, move |text| text.is_empty().then(|| step.clone()).ok_or_else(|| "it takes none".into()));
    }

    /// All names, in alphabetical order.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.factories.keys().map(String::as_str)
    }

    /// Builds the pipeline that `text` describes, in LLVM's syntax.
    pub fn parse(&self, text: &str) -> Result<Pipeline, PipelineError> {
        Pipeline::new(crate::text::parse(self, text)?)
    }

    pub(crate) fn make(&self, name: &str, parameters: &str) -> Result<Step, PipelineError> {
        let Some(make) = self.factories.get(name) else {
            let distances = self.names().map(|known| (strsim::damerau_levenshtein(name, known), known));
            let nearest = distances.min().filter(|(distance, _)| *distance <= name.len().div_ceil(3));
            let suggestion = nearest.map(|(_, known)| known.to_owned());
            return Err(PipelineError::UnknownPass { name: name.to_owned(), suggestion });
        };
        make(parameters).map_err(|reason| PipelineError::Parameters { name: name.to_owned(), reason })
    }
}
