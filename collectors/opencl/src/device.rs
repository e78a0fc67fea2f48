//! An OpenCL device, and the safe calls that the rest of the crate makes on it.

use std::ptr::{null, null_mut};
use std::time::Duration;

use lanescope_instrument::{BuildOptions, Macros};
use opencl3::command_queue::{CL_QUEUE_PROFILING_ENABLE, CommandQueue};
use opencl3::context::Context;
use opencl3::event::CL_RUNNING;
use opencl3::kernel::Kernel;
use opencl3::memory::{Buffer, CL_MAP_READ, CL_MEM_READ_WRITE, ClMem, retain_mem_object};
use opencl3::program::Program;
use opencl3::types::{CL_BLOCKING, cl_mem};

use crate::error::{Doing, Error};
use crate::inputs::Limits;
use crate::installed::choose;
use crate::stopwatch::time;

pub struct Device {
    pub name: String,
    pub limits: Limits,
    pub max_items: usize,
    pub compute_units: u32,
    pub is_gpu: bool,
    pub context: Context,
    pub queue: CommandQueue,
}

// SAFETY: OpenCL calls are thread-safe, except for setting the arguments of a shared kernel.
unsafe impl Sync for Device {}

impl Device {
    /// As [`choose`].
    pub fn open(choice: Option<&str>) -> Result<Self, Error> {
        let (device, kind, name) = &choose(choice)?;
        let context = Context::from_device(device).doing("open the device")?;
        #[allow(deprecated, reason = "its successor is missing from OpenCL 1.2 drivers")]
        let queue = CommandQueue::create_default(&context, CL_QUEUE_PROFILING_ENABLE)
            .doing("make a queue")?;
        let describe = || -> opencl3::Result<_> {
            let limits = Limits {
                buffer_bytes: device.max_mem_alloc_size()?,
                local_bytes: device.local_mem_size()?,
                alignment: (device.mem_base_addr_align()? as usize / 8).max(1),
            };
            Ok((limits, device.max_work_group_size()?, device.max_compute_units()?))
        };
        let (limits, max_items, compute_units) = describe().doing("describe the device")?;
        Ok(Self {
            name: name.clone(),
            limits,
            max_items,
            compute_units,
            is_gpu: *kind == "gpu",
            context,
            queue,
        })
    }

    /// The inner error is the build log.
    pub fn build(
        &self,
        source: &str,
        options: &str,
        kernel: &str,
    ) -> Result<Result<Kernel, String>, Error> {
        let mut program =
            Program::create_from_source(&self.context, source).doing("take the source")?;
        if let Err(status) = time("driver build", || program.build(self.context.devices(), options))
        {
            let log = program.get_build_log(self.context.default_device()).unwrap_or_default();
            return Ok(Err(format!("{status}\n{}", log.trim_end())));
        }
        Kernel::create(&program, kernel).doing("find the kernel").map(Ok)
    }

    pub fn allocate(&self, bytes: usize) -> Result<Buffer<u8>, Error> {
        // SAFETY: no host pointer is given.
        unsafe { Buffer::create(&self.context, CL_MEM_READ_WRITE, bytes, null_mut()) }
            .doing(&format!("allocate {bytes} bytes"))
    }

    /// `bytes` of `whole` from `offset` on. It keeps `whole` alive.
    pub fn part(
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
        .doing(&format!("start a buffer {offset} bytes into another"))
    }

    pub fn write(&self, buffer: &mut Buffer<u8>, bytes: &[u8]) -> Result<(), Error> {
        // SAFETY: the write blocks, and the driver checks its range.
        unsafe { self.queue.enqueue_write_buffer(buffer, CL_BLOCKING, 0, bytes, &[]) }
            .doing("write a buffer")
            .map(drop)
    }

    pub fn upload<T: bytemuck::Pod>(&self, words: &[T]) -> Result<Buffer<u8>, Error> {
        let mut buffer = self.allocate(size_of_val(words))?;
        self.write(&mut buffer, bytemuck::cast_slice(words)).map(|()| buffer)
    }

    /// Shows `read` the first `count` values. On a CPU device nothing is copied.
    pub fn view<T: bytemuck::Pod, R>(
        &self,
        buffer: &Buffer<u8>,
        count: usize,
        read: impl FnOnce(&[T]) -> R,
    ) -> Result<R, Error> {
        let mut mapped: cl_mem = null_mut();
        // SAFETY: the driver checks the range, and maps it aligned for any OpenCL type. It stays
        // mapped while `read` runs, and no kernel is running.
        unsafe {
            let bytes = count * size_of::<T>();
            self.queue
                .enqueue_map_buffer(buffer, CL_BLOCKING, CL_MAP_READ, 0, bytes, &mut mapped, &[])
                .doing("read a buffer")?;
            let result = read(std::slice::from_raw_parts(mapped.cast(), count));
            self.queue
                .enqueue_unmap_mem_object(buffer.get(), mapped, &[])
                .and_then(|event| event.wait())
                .doing("release a buffer")?;
            Ok(result)
        }
    }

    /// Runs to the end, and gives the device's time in nanoseconds. `started` is called once the
    /// driver says that the kernel is running.
    pub fn run(
        &self,
        kernel: &Kernel,
        offset: Option<&[usize]>,
        global: &[usize],
        local: &[usize],
        started: &dyn Fn(),
    ) -> Result<u64, Error> {
        assert!(
            local.len() == global.len() && offset.is_none_or(|offset| offset.len() == global.len())
        );
        let offset = offset.map_or(null(), <[usize]>::as_ptr);
        let run = || {
            // SAFETY: each list has one entry for each dimension.
            let event = unsafe {
                self.queue.enqueue_nd_range_kernel(
                    kernel.get(),
                    global.len() as u32,
                    offset,
                    global.as_ptr(),
                    local.as_ptr(),
                    &[],
                )
            }?;
            self.queue.flush()?;
            while event.command_execution_status()?.0 > CL_RUNNING {
                std::thread::sleep(Duration::from_micros(100));
            }
            started();
            event.wait()?;
            Ok(event.profiling_command_end()?.saturating_sub(event.profiling_command_start()?))
        };
        run().doing("run the kernel")
    }

    /// Has the driver's own preprocessor spell out each macro, into a buffer.
    pub fn macros(&self, options: &BuildOptions, names: &[String]) -> Result<Macros, Error> {
        let entry =
            |name| format!("#ifdef {name}\n\"{name} \" __ls_VALUE({name}) \"\\n\"\n#endif\n");
        let source = format!(
            "#define __ls_TEXT(x) #x\n#define __ls_VALUE(x) __ls_TEXT((x))\n__constant char __ls_answer[] = \"\"\n{};\n\
             __kernel void __ls_probe(__global char *out, uint room) {{\n\
             for (uint i = 0; i < sizeof __ls_answer && i < room; i++) out[i] = __ls_answer[i]; }}\n",
            names.iter().map(entry).collect::<String>()
        );
        let kernel = self
            .build(&source, &options.for_instrumented(), "__ls_probe")?
            .map_err(Error::Input)?;
        let room = 1024 * (names.len() + 1);
        let answer = self.allocate(room)?;
        set_buffer(&kernel, 0, Some(&answer))?;
        set_bytes(&kernel, 1, &(room as u32).to_le_bytes())?;
        self.run(&kernel, None, &[1], &[1], &|| {})?;
        self.view(&answer, room, |bytes: &[u8]| {
            let text =
                String::from_utf8_lossy(bytes.split(|&byte| byte == 0).next().unwrap_or_default());
            let entries = text.lines().filter_map(|line| line.strip_suffix(')')?.split_once(" ("));
            entries.map(|(name, value)| (name.to_owned(), value.trim().to_owned())).collect()
        })
    }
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
    status.map_err(Into::into).doing(&format!("set argument {index}"))
}

pub fn set_handle<T>(kernel: &Kernel, index: usize, handle: *mut T) -> Result<(), Error> {
    set_bytes(kernel, index, &(handle as usize).to_ne_bytes())
}

pub fn set_buffer(kernel: &Kernel, index: usize, buffer: Option<&Buffer<u8>>) -> Result<(), Error> {
    set_handle(kernel, index, buffer.map_or(null_mut(), ClMem::get))
}

/// Fails as a job with this choice of device would.
pub fn check_device(choice: &str) -> Result<(), Error> {
    Device::open(Some(choice)).map(drop)
}

/// A way to ask a device's driver about macros, if there is such a device.
pub fn driver_macros(
    choice: Option<&str>,
    options: &BuildOptions,
) -> Result<impl Fn(&[String]) -> Result<Macros, String> + Sync + use<>, Error> {
    let (device, options) = (Device::open(choice)?, options.clone());
    Ok(move |names: &[String]| device.macros(&options, names).map_err(|error| error.to_string()))
}
