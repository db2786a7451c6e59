//! Runs kernels through the CUDA driver, which is loaded only when it is needed.

#![allow(unsafe_code, reason = "the driver is a C library")]

use std::ffi::{CStr, CString, c_char, c_int, c_uint, c_void};
use std::ptr::null_mut;

use anyhow::{Context, Result, ensure};
use libloading::Library;
use planish_gpukit::Launch;

type Handle = *mut c_void;

const CAPABILITY_MAJOR: c_int = 75;
const CAPABILITY_MINOR: c_int = 76;

/// Calls a function of the driver, each argument with its C type, and gives an error unless it succeeds.
macro_rules! call {
    ($driver:expr, $name:ident($($argument:expr => $ty:ty),*)) => {{
        let name = stringify!($name);
        // SAFETY: each use of this macro states the signature that `cuda.h` does.
        let function = unsafe { $driver.get::<unsafe extern "C" fn($($ty),*) -> c_int>(name.as_bytes()) }?;
        // SAFETY: each use passes pointers that outlive the call, with the sizes of their buffers. A kernel itself can
        // harm only the GPU's memory.
        let status = unsafe { function($($argument),*) };
        ensure!(status == 0, "{name} fails with CUDA error {status}");
    }};
}

/// The machine's first GPU.
pub struct Gpu {
    driver: Library,
    pub name: String,
    /// 90 for sm_90.
    pub capability: c_int,
    /// Recorded before and after a launch.
    events: [Handle; 2],
}

/// A module that the driver has compiled.
pub struct Loaded(Handle);

impl Gpu {
    pub fn open() -> Result<Gpu> {
        // SAFETY: the driver is made to be loaded at any time.
        let driver = unsafe { Library::new("libcuda.so.1") }.context("there is no CUDA driver")?;
        let (mut device, mut context, mut name, mut events) = (0, null_mut(), [0u8; 256], [null_mut(); 2]);
        call!(driver, cuInit(0 => c_uint));
        call!(driver, cuDeviceGet(&mut device => *mut c_int, 0 => c_int));
        call!(driver, cuDeviceGetName(name.as_mut_ptr().cast() => *mut c_char, name.len() as c_int => c_int, device => c_int));
        let mut version = [0; 2];
        for (part, attribute) in version.iter_mut().zip([CAPABILITY_MAJOR, CAPABILITY_MINOR]) {
            call!(driver, cuDeviceGetAttribute(part => *mut c_int, attribute => c_int, device => c_int));
        }
        call!(driver, cuDevicePrimaryCtxRetain(&mut context => *mut Handle, device => c_int));
        call!(driver, cuCtxSetCurrent(context => Handle));
        for event in &mut events {
            call!(driver, cuEventCreate(event => *mut Handle, 0 => c_uint));
        }
        let name = CStr::from_bytes_until_nul(&name)?.to_string_lossy().into_owned();
        Ok(Gpu { driver, name, capability: version[0] * 10 + version[1], events })
    }

    pub fn load(&self, ptx: &str) -> Result<Loaded> {
        let (text, mut module) = (CString::new(ptx)?, null_mut());
        call!(self.driver, cuModuleLoadData(&mut module => *mut Handle, text.as_ptr() => *const c_char));
        Ok(Loaded(module))
    }

    /// What the buffers hold after a launch, and the microseconds that it took.
    pub fn run(&self, module: &Loaded, launch: &Launch) -> Result<(Vec<Vec<u8>>, f64)> {
        let addresses = launch.buffers().map(|bytes| self.upload(bytes)).collect::<Result<Vec<u64>>>()?;
        let microseconds = self.time(module, launch, launch.parameters(&addresses))?;
        let buffers = addresses.iter().zip(launch.buffers()).map(|(&address, bytes)| self.take(address, bytes.len()));
        Ok((buffers.collect::<Result<_>>()?, microseconds))
    }

    fn upload(&self, bytes: &[u8]) -> Result<u64> {
        let mut address = 0;
        call!(self.driver, cuMemAlloc_v2(&mut address => *mut u64, bytes.len() => usize));
        call!(self.driver, cuMemcpyHtoD_v2(address => u64, bytes.as_ptr() => *const u8, bytes.len() => usize));
        Ok(address)
    }

    /// Downloads a buffer and frees it.
    fn take(&self, address: u64, size: usize) -> Result<Vec<u8>> {
        let mut bytes = vec![0; size];
        call!(self.driver, cuMemcpyDtoH_v2(bytes.as_mut_ptr() => *mut u8, address => u64, size => usize));
        call!(self.driver, cuMemFree_v2(address => u64));
        Ok(bytes)
    }

    /// The driver reads as many bytes of each parameter as the kernel declares, which the interpreter's tests compare.
    fn time(&self, module: &Loaded, launch: &Launch, mut parameters: Vec<Vec<u8>>) -> Result<f64> {
        let (name, mut kernel, mut milliseconds) = (CString::new(&*launch.kernel)?, null_mut(), 0.0);
        call!(self.driver, cuModuleGetFunction(&mut kernel => *mut Handle, module.0 => Handle, name.as_ptr() => *const c_char));
        let mut pointers: Vec<*mut u8> = parameters.iter_mut().map(|bytes| bytes.as_mut_ptr()).collect();
        let ([start, end], stream, Launch { grid, block, .. }) = (self.events, null_mut(), launch);
        call!(self.driver, cuEventRecord(start => Handle, stream => Handle));
        call!(self.driver, cuLaunchKernel(
            kernel => Handle,
            grid[0] => c_uint, grid[1] => c_uint, grid[2] => c_uint,
            block[0] => c_uint, block[1] => c_uint, block[2] => c_uint,
            launch.shared_bytes => c_uint,
            stream => Handle,
            pointers.as_mut_ptr() => *mut *mut u8,
            null_mut() => *mut Handle
        ));
        call!(self.driver, cuEventRecord(end => Handle, stream => Handle));
        call!(self.driver, cuEventSynchronize(end => Handle));
        call!(self.driver, cuEventElapsedTime(&mut milliseconds => *mut f32, start => Handle, end => Handle));
        Ok(f64::from(milliseconds) * 1e3)
    }
}
