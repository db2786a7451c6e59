//! A launch of a kernel, and what it must leave in its buffers.

use anyhow::{Context, Result, bail};

/// One parameter of a kernel, or one field of it.
#[derive(Clone, Debug)]
pub enum Argument {
    /// Passed as it is.
    Value(Vec<u8>),
    /// Copied to global memory, and passed as a pointer.
    Buffer(Vec<u8>),
}

/// How a kernel is started.
#[derive(Clone, Debug)]
pub struct Launch {
    /// Its name.
    pub kernel: String,
    /// The number of blocks along each axis.
    pub grid: [u32; 3],
    /// The number of threads in a block along each axis.
    pub block: [u32; 3],
    /// The size of `extern __shared__` memory.
    pub shared_bytes: u32,
    /// For each parameter, its fields, which need no padding.
    pub arguments: Vec<Vec<Argument>>,
}

impl Launch {
    /// What the buffers hold at the start, in order.
    pub fn buffers(&self) -> impl Iterator<Item = &[u8]> {
        self.arguments.iter().flatten().filter_map(|argument| match argument {
            Argument::Buffer(bytes) => Some(&bytes[..]),
            Argument::Value(_) => None,
        })
    }

    /// The bytes of each parameter, given where the buffers lie.
    pub fn parameters(&self, addresses: &[u64]) -> Vec<Vec<u8>> {
        let mut addresses = addresses.iter();
        let mut bytes_of = |field: &Argument| match field {
            Argument::Value(bytes) => bytes.clone(),
            Argument::Buffer(_) => addresses.next().expect("each buffer has an address").to_le_bytes().to_vec(),
        };
        self.arguments.iter().map(|fields| fields.iter().flat_map(&mut bytes_of).collect()).collect()
    }
}

/// A number that a kernel is given or writes.
pub trait Element: Copy + Default {
    /// Its bytes in a GPU's memory.
    fn bytes(self) -> Vec<u8>;

    /// Says how `found` differs from `expected`, if it does by more than rounding explains.
    fn mismatch(found: &[u8], expected: &[u8]) -> Option<String>;
}

macro_rules! elements {
    ($($ty:ty),* => $agree:expr) => {$(
        impl Element for $ty {
            fn bytes(self) -> Vec<u8> {
                self.to_le_bytes().to_vec()
            }

            fn mismatch(found: &[u8], expected: &[u8]) -> Option<String> {
                let numbers = |bytes| <[u8]>::as_chunks(bytes).0.iter().map(|&bytes| <$ty>::from_le_bytes(bytes));
                let agree: fn($ty, $ty) -> bool = $agree;
                let mut pairs = numbers(found).zip(numbers(expected)).enumerate();
                let (index, (found, expected)) = pairs.find(|&(_, (found, expected))| !agree(found, expected))?;
                Some(format!("element {index} is {found}, not {expected}"))
            }
        }
    )*};
}

elements!(u8, i8, u16, i16, u32, i32, u64, i64 => |found, expected| found == expected);
elements!(f32 => |found, expected| (found - expected).abs() <= 1e-4 * (expected.abs() + 0.1));
elements!(f64 => |found, expected| (found - expected).abs() <= 1e-11 * (expected.abs() + 0.1));

fn bytes_of<T: Element>(values: &[T]) -> Vec<u8> {
    values.iter().flat_map(|value| value.bytes()).collect()
}

type Mismatch = fn(&[u8], &[u8]) -> Option<String>;

/// A launch with its expected results. It is built by naming the kernel's parameters in order.
pub struct Case {
    /// The launch.
    pub launch: Launch,
    /// For each buffer, what it must hold afterwards, if that is certain.
    expected: Vec<Option<(Vec<u8>, Mismatch)>>,
}

impl Case {
    /// A launch along one axis of at least `threads` threads, in blocks of `block`.
    pub fn new(kernel: &str, threads: usize, block: usize) -> Case {
        Case::planar(kernel, [threads.div_ceil(block), 1], [block, 1])
    }

    /// A launch along two axes.
    pub fn planar(kernel: &str, grid: [usize; 2], block: [usize; 2]) -> Case {
        let [grid, block] = [grid, block].map(|[x, y]| [x as u32, y as u32, 1]);
        let launch = Launch { kernel: kernel.to_owned(), grid, block, shared_bytes: 0, arguments: Vec::new() };
        Case { launch, expected: Vec::new() }
    }

    /// Gives each block this much `extern __shared__` memory.
    pub fn sharing(mut self, bytes: usize) -> Case {
        self.launch.shared_bytes = bytes as u32;
        self
    }

    /// Adds a parameter that is passed by value.
    pub fn value<T: Element>(mut self, value: T) -> Case {
        self.launch.arguments.push(vec![Argument::Value(value.bytes())]);
        self
    }

    /// Adds an `int` parameter.
    pub fn count(self, count: usize) -> Case {
        self.value(count as i32)
    }

    /// Makes one struct of all parameters so far.
    pub fn in_one_struct(mut self) -> Case {
        self.launch.arguments = vec![self.launch.arguments.concat()];
        self
    }

    /// Adds a buffer that the kernel changes from `before` to `after`.
    pub fn changed<T: Element>(mut self, before: &[T], after: &[T]) -> Case {
        assert_eq!(before.len(), after.len());
        self.launch.arguments.push(vec![Argument::Buffer(bytes_of(before))]);
        self.expected.push(Some((bytes_of(after), T::mismatch)));
        self
    }

    /// Adds a buffer that the kernel only reads.
    pub fn input<T: Element>(self, values: &[T]) -> Case {
        self.changed(values, values)
    }

    /// Adds a buffer of zeros in which the kernel leaves these values.
    pub fn output<T: Element>(self, values: &[T]) -> Case {
        self.changed(&vec![T::default(); values.len()], values)
    }

    /// Adds a buffer of zeros whose final contents depend on timing.
    pub fn scratch(mut self, bytes: usize) -> Case {
        self.launch.arguments.push(vec![Argument::Buffer(vec![0; bytes])]);
        self.expected.push(None);
        self
    }

    /// Fails unless the buffers hold what they should after the launch.
    pub fn check(&self, buffers: &[Vec<u8>]) -> Result<()> {
        for (index, expected) in self.expected.iter().enumerate() {
            let found = buffers.get(index).context("a buffer is missing")?;
            if let Some(mismatch) = expected.as_ref().and_then(|(bytes, mismatch)| mismatch(found, bytes)) {
                bail!("in buffer {index} of {}, {mismatch}", self.launch.kernel);
            }
        }
        Ok(())
    }

    /// Runs the launch in the interpreter and checks it. Gives the number of instructions that ran.
    pub fn interpret(&self, program: &crate::Program) -> Result<u64> {
        let execution = program.run(&self.launch).with_context(|| format!("{} fails", self.launch.kernel))?;
        self.check(&execution.buffers).map(|()| execution.steps)
    }
}
