//! The few functions of the C and C++ libraries that generated programs call.

use std::io::Write;

use planish_ir::{Access, ModRef, Type};
use smallvec::smallvec;

use crate::lanes::{Lane, Lanes};
use crate::machine::{Exit, Machine};
use crate::memory::Storage;
use crate::{Step, require, unsupported};

/// The state of the C++ runtime.
#[derive(Default)]
pub(crate) struct Exceptions {
    /// The address of each exception, with that of its `type_info`.
    thrown: Vec<(u128, u128)>,
    /// Those whose handlers are running.
    caught: Vec<u128>,
}

impl Exceptions {
    pub fn type_of(&self, exception: u128) -> Option<u128> {
        self.thrown.iter().rfind(|thrown| thrown.0 == exception).map(|thrown| thrown.1)
    }
}

impl Machine<'_> {
    /// The selector that stands for a `type_info`.
    pub fn type_id(&self, type_info: Lane) -> Lane {
        Lane::new(self.memory.number(type_info.bits) as u128 + 1)
    }

    pub fn library_call(&mut self, name: &str, arguments: &[Lanes]) -> Step<Exit> {
        let arguments: Vec<Lane> = arguments.iter().flatten().copied().collect();
        arguments.iter().try_for_each(|&lane| self.defined(lane, "poison is passed to the library").map(drop))?;
        let result = match (name, arguments.as_slice()) {
            ("printf", [format, values @ ..]) | ("dprintf", [_, format, values @ ..]) => {
                let text = self.format(*format, values)?;
                self.print(&text)?
            }
            ("write", &[_, start, size]) => {
                let bytes = self.bytes(start, size.bits)?;
                self.print(&bytes)?
            }
            ("malloc" | "__cxa_allocate_exception", [size]) => {
                self.memory.allocate(Storage::Heap, size.bits, 16, self.settings.garbage)?
            }
            ("free" | "__cxa_free_exception", [object]) => {
                require(self.memory.object(object.bits).storage == Storage::Heap, "what is freed is not on the heap")?;
                self.memory.free(object.bits);
                0
            }
            ("__cxa_throw", [exception, type_info, _]) => {
                self.exceptions.thrown.push((exception.bits, type_info.bits));
                return Ok(Exit::Unwind(exception.bits));
            }
            ("__cxa_begin_catch", [exception]) => {
                self.exceptions.caught.push(exception.bits);
                exception.bits
            }
            ("__cxa_rethrow", []) if !self.exceptions.caught.is_empty() => {
                return Ok(Exit::Unwind(self.exceptions.caught[self.exceptions.caught.len() - 1]));
            }
            ("__cxa_end_catch", []) => self.exceptions.caught.pop().unwrap_or(0),
            _ => return unsupported(name),
        };
        Ok(Exit::Return(smallvec![Lane::new(result)]))
    }

    fn print(&mut self, bytes: &[u8]) -> Step<u128> {
        self.check_may_print()?;
        self.behaviour.output.extend_from_slice(bytes);
        Ok(bytes.len() as u128)
    }

    fn bytes(&mut self, start: Lane, size: u128) -> Step<Vec<u8>> {
        let span = self.reach(start, size, Access::default(), ModRef::READ)?;
        let object = &self.memory.objects[span.object];
        let bytes = object.bytes[span.range.clone()].to_vec();
        for poison in object.poison(span.range).to_vec() {
            self.defined(Lane { poison, ..Lane::default() }, "poison is printed")?;
        }
        Ok(bytes)
    }

    /// Knows `%d`, `%u`, `%x` and `%X`, with no flags but `l`.
    fn format(&mut self, mut format: Lane, values: &[Lane]) -> Step<Vec<u8>> {
        let (mut text, mut values, mut is_conversion) = (Vec::new(), values.iter(), false);
        loop {
            let letter = self.load(format, Type::I8, Access::default())?[0].bits as u8;
            format.bits += 1;
            let mut next = || values.next().map_or(0, |value| value.bits);
            let written = match (is_conversion, letter) {
                (_, 0) => return Ok(text),
                (false, b'%') | (true, b'l') => {
                    is_conversion = true;
                    continue;
                }
                (false, _) => text.write_all(&[letter]),
                (true, b'd') => write!(text, "{}", next() as i32),
                (true, b'u') => write!(text, "{}", next()),
                (true, b'x') => write!(text, "{:x}", next()),
                (true, b'X') => write!(text, "{:X}", next()),
                (true, _) => return unsupported(format_args!("%{}", char::from(letter))),
            };
            written.expect("a vector can be written");
            is_conversion = false;
        }
    }
}
