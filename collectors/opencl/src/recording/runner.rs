//! Runs the instrumented kernel on a batch of groups, in as many enqueues as that needs.

use std::cell::{Cell, RefCell};
use std::time::{Duration, Instant};

use lanescope_instrument::Instrumented;
use lanescope_instrument::abi::{Plan, UNRECORDED};
use lanescope_trace::IndexSpace;
use opencl3::error_codes::ClError;
use opencl3::kernel::Kernel;
use opencl3::memory::Buffer;

use super::census::Census;
use super::progress::Progress;
use super::watchdog::EnqueueSizer;
use crate::Error;
use crate::driver::device::{Device, set_buffer};
use crate::driver::enqueue::{Failure, Sizes};
use crate::driver::status::status_name;

pub struct Runner<'a> {
    pub device: &'a Device,
    pub program: &'a Instrumented,
    pub kernel: Kernel,
    /// The index of the first argument after the kernel's own.
    pub first_argument: usize,
    pub space: IndexSpace,
    /// In bytes, by object id.
    pub sizes: Vec<u64>,
    /// The most items that the device allows in a group of the plain kernel.
    pub max_plain_items: usize,
    pub sizer: RefCell<EnqueueSizer>,
    /// Seconds that one run of all groups may take. The parent holds each single enqueue to it too.
    pub timeout: f64,
    /// What the enqueues of this run have taken. The first is not counted, as a driver may compile during it.
    pub spent: Cell<Option<Duration>>,
    pub progress: &'a Progress,
    pub while_compiling: &'a dyn Fn(),
    /// How many enqueues have run groups, for the log.
    pub enqueues: Cell<u64>,
    /// The share of a recent group's events that were not implied.
    pub stored_share: Cell<f64>,
}

/// How a batch's events are stored.
#[derive(Clone, Copy)]
pub struct EventStorage {
    pub chunk_words: u32,
    /// The chunks in the events buffer.
    pub chunks: u32,
    /// An item that emits more is truncated.
    pub max_item_events: u64,
}

/// A batch with this many words of events, and this many recorded groups, keeps the device busy.
pub struct FullBatch {
    pub words: u64,
    pub groups: u32,
}

/// The arguments that instrumenting adds, other than the events. They must outlive the enqueue.
struct ExtraBuffers {
    control: Buffer<u8>,
    plan: Buffer<u8>,
}

impl Runner<'_> {
    /// The most groups in a batch. It keeps the global size within 32 bits.
    pub fn max_batch_groups(&self) -> usize {
        ((1 << 30) / self.space.geometry.items()).min(1 << 16)
    }

    /// In groups. PoCL compiles a kernel again for a wide row, which only a long launch repays.
    fn widest_row(&self) -> usize {
        const NARROW: u64 = u16::MAX as u64 - 1;
        const MOST_NARROW_ROWS: u64 = 256;
        let geometry = &self.space.geometry;
        let groups = NARROW / u64::from(geometry.local[0]);
        let stays_narrow =
            self.device.is_pocl_on_cpu() && geometry.group_count() <= groups * MOST_NARROW_ROWS;
        if stays_narrow { groups as usize } else { usize::MAX }
    }

    /// A CPU's batches are small, so that their events are regrouped while still in the cache.
    pub fn full_batch(&self) -> FullBatch {
        let groups = (2 * self.device.compute_units).max(rayon::current_num_threads() as u32);
        FullBatch { words: if self.device.is_gpu { 16 << 20 } else { 2 << 20 }, groups }
    }

    /// Runs `groups`, each with its slot, and adds them to the census. Returns the number of chunks
    /// that were used.
    pub fn run(
        &self,
        mut groups: &[(u32, u32)],
        recorded: usize,
        storage: EventStorage,
        events: &Buffer<u8>,
        census: &mut Census,
    ) -> Result<u32, Error> {
        let control = self.program.control;
        let mut taken = (1 + recorded * self.space.geometry.items()) as u32;
        set_buffer(&self.kernel, self.first_argument, Some(events))?;
        while let Some(&(first, _)) = groups.first().filter(|_| census.stuck_items.is_empty()) {
            if self.spent.get().is_some_and(|spent| spent.as_secs_f64() > self.timeout) {
                return Err(Error::Timeout { seconds: self.timeout });
            }
            let local = self.space.local_size(first);
            let alike = groups.iter().take_while(|&&(own, _)| self.space.local_size(own) == local);
            let count = alike.take(self.sizer.borrow().groups.min(self.widest_row())).count();
            let start = Instant::now();
            let words = self.enqueue(&groups[..count], local, storage, taken)?;
            let ran = control.stopped_after(&words).unwrap_or(count).clamp(1, count);
            let row = Vec::from_iter(groups[..ran].iter().map(|&(group, _)| group));
            let emitted = census.add(control, &words, &row, local.iter().product());
            self.sizer.borrow_mut().learn(
                first..first + ran as u32,
                emitted,
                start.elapsed(),
                ran < count,
            );
            taken = words[control.counter()];
            self.stored_share.set(control.stored_share(&words));
            groups = &groups[ran..];
            self.spent
                .update(|spent| Some(spent.map_or(Duration::ZERO, |own| own + start.elapsed())));
        }
        Ok(taken)
    }

    /// Makes an enqueue in which no group runs, which needs a target that has a gate. Some drivers
    /// compile only now, and that must not count as the kernel's time or crash.
    pub fn warm_up(&self) -> Result<(), Error> {
        let mut control = self.program.control.initial(1, 1);
        self.program.control.close_gate(&mut control);
        let storage = EventStorage { chunk_words: 2, chunks: 1, max_item_events: 0 };
        let buffers = self.set_arguments(&[(0, UNRECORDED)], storage, &control)?;
        set_buffer(&self.kernel, self.first_argument, Some(&buffers.control))?;
        let sizes = self.sizes_of(1, self.space.local_size(0));
        self.device
            .run(&self.kernel, &sizes, &|| {})
            .map(drop)
            .map_err(|failure| self.explain(failure))
    }

    /// Returns the control buffer as the kernel left it. The groups all have the size `local`.
    fn enqueue(
        &self,
        groups: &[(u32, u32)],
        local: [u32; 3],
        storage: EventStorage,
        first_free: u32,
    ) -> Result<Vec<u32>, Error> {
        let mut initial = self.program.control.initial(groups.len(), first_free);
        if let Some(events) = self.sizer.borrow().event_ceiling {
            self.program.control.set_ceiling(&mut initial, events);
        }
        let buffers = self.set_arguments(groups, storage, &initial)?;
        self.enqueues.update(|count| count + 1);
        let sizes = self.sizes_of(groups.len(), local);
        self.progress
            .on_device(|started| {
                self.device.run_or_wait(&self.kernel, &sizes, started, self.while_compiling)
            })
            .map_err(|failure| self.explain(failure))?;
        self.device.view(&buffers.control, initial.len(), <[u32]>::to_vec)
    }

    fn set_arguments(
        &self,
        groups: &[(u32, u32)],
        storage: EventStorage,
        control: &[u32],
    ) -> Result<ExtraBuffers, Error> {
        let EventStorage { chunk_words: chunk, chunks, max_item_events: limit } = storage;
        let geometry = &self.space.geometry;
        let plan = Plan { chunk, chunks, limit, geometry, sizes: &self.sizes };
        let buffers = ExtraBuffers {
            control: self.device.upload(control)?,
            plan: self.device.upload(&plan.encode(groups.iter().copied()))?,
        };
        set_buffer(&self.kernel, self.first_argument + 1, Some(&buffers.control))?;
        set_buffer(&self.kernel, self.first_argument + 2, Some(&buffers.plan))?;
        Ok(buffers)
    }

    /// The groups of an enqueue lie in a row, side by side along x.
    fn sizes_of(&self, groups: usize, local: [u32; 3]) -> Sizes {
        let mut global = local.map(u64::from);
        global[0] *= groups as u64;
        Sizes { dimensions: self.space.geometry.dimensions, offset: [0; 3], global, local }
    }

    /// Tells a refusal that instrumenting caused from one that the plain kernel would get too.
    fn explain(&self, failure: Failure) -> Error {
        let Failure::Refused(ClError(code)) = failure else { return failure.into() };
        let device = self.device;
        let items = self.space.geometry.items();
        let max_items = device.max_items_of(&self.kernel);
        let local = device.local_bytes_of(&self.kernel);
        let need = if items > self.max_plain_items {
            let max_items = self.max_plain_items;
            return Error::Input(format!(
                "a group has {items} items, and this device allows {max_items}"
            ));
        } else if local > device.limits.local_bytes {
            format!("{local} bytes of local memory, and there are {}", device.limits.local_bytes)
        } else if items > max_items {
            format!("so many registers that a group may have {max_items} items, and not {items}")
        } else {
            return failure.into();
        };
        Error::Instrumented(format!(
            "refused to start the instrumented kernel ({}), which needs {need}",
            status_name(ClError(code))
        ))
    }
}
