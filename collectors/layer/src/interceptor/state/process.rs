//! All that the layer knows of this process, behind one lock.

use std::cell::Cell;
use std::collections::{HashMap, HashSet, VecDeque};
use std::ptr::null_mut;
use std::sync::atomic::{AtomicPtr, AtomicU32, Ordering};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use super::kernels::Kernel;
use super::log::Log;
use super::memories::{Memories, Memory};
use super::programs::{Origin, Programs};
use super::queues::{PendingCommand, Queue};
use super::reads::PendingReads;
use super::settings::folder;
use super::writes::PendingWrite;
use crate::interceptor::system::now;
use crate::protocol::{Call, Contents, Handle, LOGS, Note, Record};

/// Never freed. A forked child starts again from null, and so has a log of its own.
static PROCESS: AtomicPtr<OnceLock<Mutex<Process>>> = AtomicPtr::new(null_mut());

pub struct Process {
    pub log: Log,
    pub rank: Option<u32>,
    pub queues: HashMap<Handle, Queue>,
    /// By queue, the commands whose times are not known yet, oldest first. No list is empty.
    pub pending: HashMap<Handle, VecDeque<PendingCommand>>,
    /// User events that the application has yet to set.
    pub unset_events: HashSet<Handle>,
    pub pending_reads: PendingReads,
    pub pending_writes: Vec<PendingWrite>,
    pub memories: Memories,
    pub programs: Programs,
    pub kernels: HashMap<Handle, Kernel>,
    /// How often each kernel that the settings choose has been launched, by its program and name.
    pub launches: HashMap<(Origin, String), u64>,
    /// What has been copied for launches that were not chosen, in case one is the longest.
    pub later_bytes: usize,
    commands: u32,
}

pub fn process() -> MutexGuard<'static, Process> {
    shared().lock().unwrap_or_else(PoisonError::into_inner)
}

fn shared() -> &'static Mutex<Process> {
    if PROCESS.load(Ordering::Acquire).is_null() {
        let fresh = Box::into_raw(Box::default());
        let _ = PROCESS.compare_exchange(null_mut(), fresh, Ordering::AcqRel, Ordering::Acquire);
    }
    // SAFETY: it points to a leaked box, and turns null only where this is the only thread.
    unsafe { &*PROCESS.load(Ordering::Acquire) }.get_or_init(|| Mutex::new(Process::new()))
}

pub extern "C" fn forget_in_forked_child() {
    PROCESS.store(null_mut(), Ordering::Release);
}

/// Whether this process has a log, and its lock comes free soon. A signal handler may have called
/// `exit` while this very thread held the lock.
pub fn can_lock_at_exit() -> bool {
    let is_free = || {
        shared().try_lock().is_ok() || {
            std::thread::sleep(Duration::from_millis(1));
            false
        }
    };
    !PROCESS.load(Ordering::Acquire).is_null() && (0..200).any(|_| is_free())
}

impl Process {
    /// Numbers and logs a new memory. `parent` is 0, or the memory that it is a part or a view of.
    pub fn add_memory(
        &mut self,
        kind: &'static str,
        flags: u64,
        parent: Handle,
        mut contents: Contents,
    ) -> Memory {
        let id = self.memories.count;
        let Contents { offset, bytes, .. } = &contents;
        let parent = self.memories.objects.get(&parent);
        self.log.append(&Record::Memory {
            kind: kind.into(),
            bytes: *bytes,
            parent: parent.map(|parent| parent.id),
            offset: *offset,
        });
        self.log.append(&Note::MemoryFlags { memory: id, flags });
        contents.root = parent.map_or(id, |parent| parent.contents.root);
        self.memories.count += 1;
        Memory { id, flags, contents }
    }

    fn new() -> Self {
        let id = std::process::id();
        let time = now();
        let rank = rank();
        let wall = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
        let name = std::fs::read_to_string("/proc/self/comm").unwrap_or_default();
        let name = name.trim_end().to_owned().into();
        // The name has the time too, as the id stays the same across `exec`.
        let mut log = Log::new(folder().join(LOGS).join(format!("{time:020}-{id}")));
        log.append(&Record::Process { id, name, rank, time, wall: wall.as_nanos() as u64 });
        Self {
            log,
            rank,
            queues: HashMap::new(),
            pending: HashMap::new(),
            unset_events: HashSet::new(),
            pending_reads: PendingReads::default(),
            pending_writes: Vec::new(),
            memories: Memories::default(),
            programs: Programs::default(),
            kernels: HashMap::new(),
            launches: HashMap::new(),
            later_bytes: 0,
            commands: 0,
        }
    }

    /// Logs a call, and returns the command's number.
    pub fn log_call(&mut self, time: u64, call: Call) -> u32 {
        self.log.append(&Record::Called { thread: thread(), time, call });
        self.commands += 1;
        self.commands - 1
    }
}

/// The MPI rank, from the variables of Open MPI, MPICH, PMIx or Slurm's `srun`.
fn rank() -> Option<u32> {
    let number = |name| std::env::var(name).ok()?.parse().ok();
    let in_step = || number("SLURM_STEP_NUM_TASKS").filter(|&tasks| tasks > 1);
    let by_mpi = ["OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK"].into_iter().find_map(number);
    by_mpi.or_else(|| in_step().and(number("SLURM_PROCID")))
}

/// A number for the calling thread, from 1 on.
pub fn thread() -> u32 {
    static COUNT: AtomicU32 = AtomicU32::new(0);
    thread_local!(static NUMBER: Cell<u32> = const { Cell::new(0) });
    if NUMBER.get() == 0 {
        NUMBER.set(COUNT.fetch_add(1, Ordering::Relaxed) + 1);
    }
    NUMBER.get()
}
