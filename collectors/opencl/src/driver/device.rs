//! An OpenCL device, and the safe calls that the rest of the crate makes on it.

use std::ptr::null_mut;

use lanescope_launch::inputs::DeviceLimits;
use opencl3::command_queue::{CL_QUEUE_PROFILING_ENABLE, CommandQueue};
use opencl3::context::Context;
use opencl3::error_codes::CL_OUT_OF_HOST_MEMORY;
use opencl3::kernel::Kernel;
use opencl3::memory::{
    Buffer, CL_MAP_READ, CL_MEM_COPY_HOST_PTR, CL_MEM_READ_WRITE, ClMem, retain_mem_object,
};
use opencl3::program::Program;
use opencl3::types::{CL_BLOCKING, cl_mem};

use super::installed::{Installed, POCL, choose};
use super::short_header::{self, Header};
use super::status::DriverResult;
use super::vendor::Vendor;
use crate::Error;
use crate::timings::timed;

pub struct Device {
    /// As `--device` takes it.
    pub index: usize,
    pub name: String,
    pub vendor: Vendor,
    /// Whether the last group along an axis may be smaller.
    pub has_smaller_groups: bool,
    pub limits: DeviceLimits,
    /// The most items in a group.
    pub max_items: usize,
    pub compute_units: u32,
    pub is_gpu: bool,
    pub context: Context,
    pub queue: CommandQueue,
}

// SAFETY: OpenCL calls are thread-safe, except for setting the arguments of a shared kernel.
unsafe impl Sync for Device {}

impl Device {
    /// Opens the device that [`choose`] finds.
    pub fn open(choice: Option<&str>) -> Result<Self, Error> {
        Self::new(choose(choice)?)
    }

    pub fn new(installed: Installed) -> Result<Self, Error> {
        let Installed { index, device, is_gpu, name } = installed;
        let context = Context::from_device(&device).while_trying_to("open the device")?;
        #[allow(deprecated, reason = "its successor is missing from OpenCL 1.2 drivers")]
        let queue = CommandQueue::create_default(&context, CL_QUEUE_PROFILING_ENABLE)
            .while_trying_to("make a queue")?;
        let limits = limits(&device).while_trying_to("describe the device")?;
        let max_items = device.max_work_group_size().while_trying_to("describe the device")?;
        let compute_units = device.max_compute_units().while_trying_to("describe the device")?;
        // OpenCL 2 always allows smaller last groups, and has no query for it.
        let has_smaller_groups = device.version().is_ok_and(|own| own.starts_with("OpenCL 2"))
            || device.non_uniform_work_group_support().unwrap_or(false);
        let names = format!("{} {name}", device.vendor().unwrap_or_default());
        Ok(Self {
            index,
            name,
            vendor: Vendor::named(&names, is_gpu),
            has_smaller_groups,
            limits,
            max_items,
            compute_units,
            is_gpu,
            context,
            queue,
        })
    }

    pub fn is_pocl_on_cpu(&self) -> bool {
        self.name.contains(POCL) && !self.is_gpu
    }

    /// Only PoCL has one. The first call reads it.
    pub fn short_header(&self) -> Option<&'static Header> {
        self.name.contains(POCL).then(|| Header::of(self.context.default_device()))?
    }

    /// If the compiler rejects the source, the inner error is its log.
    pub fn compile(&self, source: &str, options: &str) -> Result<Result<Program, String>, Error> {
        if options.contains('\0') {
            return Ok(Err("the options have a NUL character".to_owned()));
        }
        tracing::debug!("building {} bytes of source with the options `{options}`", source.len());
        if let Some(header) = self.short_header() {
            tracing::debug!("giving it a header with the built-ins that it names");
            let options = format!("{options} {}", short_header::OPTION);
            match self.compile_as_it_is(&header.put_before(source), &options)? {
                Ok(program) => return Ok(Ok(program)),
                Err(_) => tracing::debug!("building it again, with all of the driver's header"),
            }
        }
        self.compile_as_it_is(source, options)
    }

    fn compile_as_it_is(
        &self,
        source: &str,
        options: &str,
    ) -> Result<Result<Program, String>, Error> {
        let mut program = Program::create_from_source(&self.context, source)
            .while_trying_to("take the source")?;
        if let Err(status) =
            timed("driver build", || program.build(self.context.devices(), options))
        {
            if status.0 == CL_OUT_OF_HOST_MEMORY {
                return Err(status).while_trying_to("build the kernel");
            }
            let log = program.get_build_log(self.context.default_device()).unwrap_or_default();
            return Ok(Err(format!("{status}\n{}", log.trim_end()).trim_end().to_owned()));
        }
        Ok(Ok(program))
    }

    /// As [`Self::compile`], for one kernel.
    pub fn build(
        &self,
        source: &str,
        options: &str,
        kernel: &str,
    ) -> Result<Result<Kernel, String>, Error> {
        match self.compile(source, options)? {
            Ok(program) => {
                Kernel::create(&program, kernel).while_trying_to("make the kernel").map(Ok)
            }
            Err(log) => Ok(Err(log)),
        }
    }

    /// The most items that a group of this kernel may have. NVIDIA's driver may say too few, so use
    /// this only to explain an enqueue that was refused.
    pub fn max_items_of(&self, kernel: &Kernel) -> usize {
        kernel.get_work_group_size(self.context.default_device()).unwrap_or(self.max_items)
    }

    /// The local memory that the kernel uses, including its local arguments.
    pub fn local_bytes_of(&self, kernel: &Kernel) -> u64 {
        kernel.get_local_mem_size(self.context.default_device()).unwrap_or(0)
    }

    pub fn allocate(&self, bytes: usize) -> Result<Buffer<u8>, Error> {
        // SAFETY: no host pointer is given.
        unsafe { Buffer::create(&self.context, CL_MEM_READ_WRITE, bytes, null_mut()) }
            .while_trying_to(&format!("allocate {bytes} bytes"))
    }

    /// `bytes` of `whole` from `offset` on. It keeps `whole` alive.
    pub fn sub_buffer(
        &self,
        whole: &Buffer<u8>,
        offset: usize,
        bytes: usize,
    ) -> Result<Buffer<u8>, Error> {
        // SAFETY: the driver checks the range, and the new handle gets a reference of its own.
        unsafe {
            match offset {
                0 => retain_mem_object(whole.get())
                    .map(|()| Buffer::new(whole.get()))
                    .map_err(Into::into),
                _ => whole.create_sub_buffer(CL_MEM_READ_WRITE, offset, bytes),
            }
        }
        .while_trying_to(&format!("start a buffer {offset} bytes into another"))
    }

    pub fn write(&self, buffer: &mut Buffer<u8>, bytes: &[u8]) -> Result<(), Error> {
        // SAFETY: the write blocks, and the driver checks its range.
        unsafe { self.queue.enqueue_write_buffer(buffer, CL_BLOCKING, 0, bytes, &[]) }
            .while_trying_to("write a buffer")
            .map(drop)
    }

    pub fn upload<T: bytemuck::Pod>(&self, words: &[T]) -> Result<Buffer<u8>, Error> {
        let (flags, bytes) = (CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, size_of_val(words));
        // SAFETY: the driver only reads the words, and only during the call.
        unsafe { Buffer::create(&self.context, flags, bytes, words.as_ptr().cast_mut().cast()) }
            .while_trying_to(&format!("allocate {bytes} bytes"))
    }

    /// Calls `read` with the first `count` values. On a CPU device nothing is copied.
    pub fn view<T: bytemuck::Pod, R>(
        &self,
        buffer: &Buffer<u8>,
        count: usize,
        read: impl FnOnce(&[T]) -> R,
    ) -> Result<R, Error> {
        let mut mapped: cl_mem = null_mut();
        // SAFETY: the driver checks the range, and maps it aligned for any OpenCL type. It stays
        // mapped while `read` runs, and no running kernel uses it.
        unsafe {
            let bytes = count * size_of::<T>();
            self.queue
                .enqueue_map_buffer(buffer, CL_BLOCKING, CL_MAP_READ, 0, bytes, &mut mapped, &[])
                .while_trying_to("read a buffer")?;
            let result = read(std::slice::from_raw_parts(mapped.cast(), count));
            self.queue
                .enqueue_unmap_mem_object(buffer.get(), mapped, &[])
                .and_then(|event| event.wait())
                .while_trying_to("release a buffer")?;
            Ok(result)
        }
    }
}

fn limits(device: &opencl3::device::Device) -> opencl3::Result<DeviceLimits> {
    let mut limits = DeviceLimits::default();
    limits.buffer_bytes = device.max_mem_alloc_size()?;
    limits.local_bytes = device.local_mem_size()?;
    limits.constant_bytes = device.max_constant_buffer_size()?;
    limits.constant_objects = device.max_constant_args()? as usize;
    limits.alignment = device.mem_base_addr_align()? as usize / 8;
    Ok(limits)
}

pub fn set_bytes(kernel: &Kernel, index: usize, bytes: &[u8]) -> Result<(), Error> {
    // SAFETY: the driver copies the bytes, and checks their count against the parameter.
    let status = unsafe {
        opencl3::kernel::set_kernel_arg(
            kernel.get(),
            index as u32,
            bytes.len(),
            bytes.as_ptr().cast(),
        )
    };
    status.map_err(Into::into).while_trying_to(&format!("set argument {index}"))
}

pub fn set_handle<T>(kernel: &Kernel, index: usize, handle: *mut T) -> Result<(), Error> {
    set_bytes(kernel, index, &(handle as usize).to_ne_bytes())
}

/// It gets at least one byte, as OpenCL refuses none.
pub fn set_local(kernel: &Kernel, index: usize, bytes: usize) -> Result<(), Error> {
    // SAFETY: only a size is passed.
    unsafe { kernel.set_arg_local_buffer(index as u32, bytes.max(1)) }
        .while_trying_to("set a local argument")
}

pub fn set_buffer(kernel: &Kernel, index: usize, buffer: Option<&Buffer<u8>>) -> Result<(), Error> {
    set_handle(kernel, index, buffer.map_or(null_mut(), ClMem::get))
}

/// Checks that `choice` names a device that can be opened.
pub fn check_device(choice: &str) -> Result<(), Error> {
    Device::open(Some(choice)).map(drop)
}
