//! Extrae's events. A value other than 0 begins the call, kernel or task of that name, and 0 ends it.

use std::sync::Arc;

use lanescope_trace::timeline::{CommandId, CommandKind, Span};

use super::counters::{self, Counters};
use super::labels::Labels;
use super::thread::Thread;
use crate::builder::{self, Builder, Outcome};
use crate::calls;

const OPENCL_ON_DEVICE: u64 = 64_100_000;

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Call,
    /// The bytes of the call that is open.
    Size,
    /// The kernel of the OpenCL call that is open.
    KernelName,
    /// A kernel. Older versions also emit this on the host, while it is being launched.
    Kernel,
    Task,
}

/// What an event means, by the type numbers of Extrae and of OmpSs.
fn role(kind: u64) -> Option<Role> {
    Some(match kind {
        // MPI; the user's functions; CUDA; HIP; OpenCL.
        50_000_001..=50_000_005
        | 60_000_019
        | 63_000_000
        | 63_000_001
        | 63_500_000
        | 63_500_001 => Role::Call,
        64_000_000 | OPENCL_ON_DEVICE => Role::Call,
        63_000_002 | 63_000_004 | 63_500_004 | 64_099_999 => Role::Size,
        64_200_000 => Role::KernelName,
        63_000_019 => Role::Kernel,
        // An OmpSs task; OpenMP's parallel function and task; a CUDA or HIP kernel on its stream.
        9_200_011 | 60_000_018 | 60_000_023 | 63_000_006 | 63_500_006 => Role::Task,
        _ => return None,
    })
}

/// What a thread has begun and not ended, outermost first.
#[derive(Default)]
pub struct Activity {
    counters: Counters,
    calls: Vec<Call>,
    tasks: Vec<Task>,
    makes_calls: bool,
}

struct Call {
    event: u64,
    kind: CommandKind,
    name: Arc<str>,
    start: u64,
    bytes: u64,
    /// The thread's state as the call began.
    state: Option<CommandId>,
}

struct Task {
    event: u64,
    name: Arc<str>,
    /// When it began, or was last resumed.
    since: u64,
    /// `None` until another task has run inside it; then the periods for which it was resumed.
    /// These are added only once it ends, as a trace may also go from one task to the next without
    /// ending the first.
    resumed: Option<Vec<Span>>,
}

impl Activity {
    /// Takes one record's events, each a type and a value.
    pub fn add_events(
        &mut self,
        thread: &mut Thread,
        time: u64,
        pairs: &[[u64; 2]],
        labels: &Labels,
        out: &mut Builder,
    ) {
        // Calls come first, whatever the order in the record, as the other events add details to
        // them.
        for &[event, value] in pairs.iter().filter(|&&[event, _]| role(event) == Some(Role::Call)) {
            thread.is_device |= event == OPENCL_ON_DEVICE;
            self.makes_calls = true;
            match value {
                0 => self.end_call(thread, event, time, out),
                _ => self.begin_call(thread, event, labels.value(event, value, out), time),
            }
        }
        for &[event, value] in pairs {
            let Self { calls, makes_calls, .. } = self;
            match (role(event), calls.last_mut()) {
                (None, _) if counters::TYPES.contains(&event) => {
                    self.counters.add(event, time, value)
                }
                (None, _) => out.leave_out("other events"),
                (Some(Role::Size), Some(call)) if value != 0 => match size(value) {
                    Ok(bytes) => call.bytes = bytes,
                    Err(why) => out.not_understood(why),
                },
                (Some(Role::KernelName), Some(call)) if value != 0 && thread.is_device => {
                    call.name = labels.value(event, value, out);
                }
                (Some(Role::Call | Role::Size), _) => {}
                (Some(Role::KernelName), _) if *makes_calls => {}
                (Some(Role::Kernel), _) if *makes_calls && !thread.is_device => {}
                _ if value == 0 => self.end_task(thread, event, time, out),
                _ => self.begin_task(thread, event, labels.value(event, value, out), time, out),
            }
        }
    }

    fn begin_call(&mut self, thread: &Thread, event: u64, name: Arc<str>, start: u64) {
        let kind = if thread.is_device { calls::kind(&name) } else { calls::kind_on_host(&name) };
        self.calls.push(Call { event, kind, name, start, bytes: 0, state: thread.last_state });
    }

    fn end_call(&mut self, thread: &mut Thread, event: u64, end: u64, out: &mut Builder) {
        let Some(at) = self.calls.iter().rposition(|call| call.event == event) else {
            return;
        };
        let Call { kind, name, start, bytes, state, .. } = self.calls.remove(at);
        let span = match builder::span(start, end) {
            Ok(span) => span,
            Err(why) => return out.not_understood(why),
        };
        if thread.is_device {
            let id = thread.add_work(out, kind, name, span);
            out.command(id).bytes = bytes;
        } else if let Some(state) =
            state.filter(|&id| out.command(id).call.is_some_and(|(_, own)| own == span))
        {
            // The state and the call cover the same time, so they become one command.
            let state = out.command(state);
            state.detail = Some(std::mem::replace(&mut state.name, name));
            if kind != CommandKind::Other {
                state.kind = kind;
                state.blocking = kind == CommandKind::Wait;
            }
        } else {
            let track = thread.calls(out);
            out.add(builder::call(kind, name, track, span));
        }
    }

    /// A task that begins inside another interrupts it, so that no time counts twice.
    fn begin_task(
        &mut self,
        thread: &mut Thread,
        event: u64,
        name: Arc<str>,
        time: u64,
        out: &mut Builder,
    ) {
        if let Some(mut outer) = self.tasks.pop() {
            Self::interrupt(thread, &mut outer, time, out);
            self.tasks.push(outer);
        }
        self.tasks.push(Task { event, name, since: time, resumed: None });
    }

    fn interrupt(thread: &mut Thread, task: &mut Task, time: u64, out: &mut Builder) {
        let span = match builder::span(task.since, time) {
            Ok(span) => span,
            Err(why) => {
                task.resumed.get_or_insert_default();
                return out.not_understood(why);
            }
        };
        match &mut task.resumed {
            Some(stretches) => stretches.extend((span.duration() > 0).then_some(span)),
            None => {
                thread.add_work(out, CommandKind::Launch, task.name.clone(), span);
                task.resumed = Some(Vec::new());
            }
        }
    }

    fn end_task(&mut self, thread: &mut Thread, event: u64, time: u64, out: &mut Builder) {
        let tasks = &mut self.tasks;
        let Some(at) = tasks.iter().rposition(|task| task.event == event) else { return };
        let mut task = tasks.remove(at);
        if at == tasks.len() {
            tasks.last_mut().into_iter().for_each(|outer| outer.since = time);
            Self::interrupt(thread, &mut task, time, out);
        }
        for span in task.resumed.into_iter().flatten() {
            let id = thread.add_work(out, CommandKind::Launch, task.name.clone(), span);
            out.command(id).detail = Some(out.shared("resumed"));
        }
    }

    pub fn close(self, thread: &mut Thread, labels: &Labels, out: &mut Builder) {
        let Self { calls, mut tasks, counters, .. } = self;
        counters.finish(thread, labels, out);
        calls.iter().for_each(|_| out.leave_out("calls that never end"));
        if let Some(task) = tasks.pop_if(|task| task.resumed.is_none()) {
            let queue = thread.work(out);
            out.add(builder::unfinished(CommandKind::Launch, task.name, queue, task.since));
            out.incomplete("a kernel or task is still running at its end");
        }
    }
}

/// Reads a count of bytes. It is negative if it overflowed in the tracer.
pub fn size(field: u64) -> Outcome<u64> {
    if field.cast_signed() < 0 { Err("with a negative size") } else { Ok(field) }
}
