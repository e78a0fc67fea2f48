//! Hooks for the commands that move or map memory.

use crate::interceptor::cl::{self, Handle, Opaque, Status, Triple};
use crate::interceptor::command::enqueue_then;
use crate::interceptor::state::process::process;
use crate::interceptor::transfer_hashes;
use crate::protocol::{Call, Note, Use};

const MAP_READ: u64 = 1;
const MAP_WRITE: u64 = 2;

fn reading(range: Option<Use>) -> Option<Use> {
    range.map(|range| Use { reads: true, writes: false, ..range })
}

fn writing(range: Option<Use>) -> Option<Use> {
    range.map(|range| Use { reads: false, writes: true, ..range })
}

fn whole(memory: Handle) -> Option<Use> {
    Some(process().memories.objects.get(&memory)?.usable(0))
}

fn part(buffer: Handle, offset: usize, bytes: usize) -> Option<Use> {
    Some(Use { offset, bytes, ..whole(buffer)? })
}

/// None for the host's own memory.
fn shared(address: Opaque, bytes: usize) -> Option<Use> {
    let process = process();
    let (memory, offset) = process.memories.shared_at(address)?;
    Some(Use { bytes, ..memory.usable(offset) })
}

/// The range from a rectangle's first byte to its last. A pitch of 0 means that there are no gaps.
unsafe fn rectangle(
    buffer: Handle,
    origin: Triple,
    region: Triple,
    row: usize,
    slice: usize,
) -> Option<Use> {
    let origin = *origin.as_ref()?;
    let [width, height, depth] = *region.as_ref()?;
    let row = if row == 0 { width } else { row };
    let slice = if slice == 0 { row * height } else { slice };
    let at = |[x, y, z]: [usize; 3]| x + y * row + z * slice;
    part(buffer, at(origin), at([width, height.checked_sub(1)?, depth.checked_sub(1)?]))
}

unsafe fn volume(region: Triple) -> usize {
    region.as_ref().map_or(0, |extents| extents.iter().product())
}

unsafe fn pixel_bytes(image: Handle, region: Triple) -> usize {
    let process = process();
    let image =
        process.memories.objects.get(&image).and_then(|memory| memory.contents.image.as_ref());
    image.map_or(0, |image| image.pixel_bytes * volume(region))
}

fn transfer(
    kind: &'static str,
    blocking: u32,
    bytes: usize,
    from: Option<Use>,
    to: Option<Use>,
) -> Call {
    let uses = reading(from).into_iter().chain(writing(to)).collect();
    Call { blocking: blocking != 0, bytes, uses, ..Call::new(kind, "") }
}

unsafe fn on_whole_memories(kind: &'static str, count: u32, memories: *const Handle) -> Call {
    let all = cl::slice(memories, count as usize).iter().filter_map(|&memory| whole(memory));
    let uses: Vec<_> = all.map(|range| Use { reads: true, writes: true, ..range }).collect();
    Call { bytes: uses.iter().map(|range| range.bytes).sum(), uses, ..Call::new(kind, "") }
}

/// A map reads, unless it discards the contents. What the host writes arrives with the unmap.
fn map(blocking: u32, flags: u64, bytes: usize, range: &Option<Use>) -> Call {
    transfer_hashes::note_untracked_read(blocking);
    if flags & (MAP_READ | MAP_WRITE) != 0 {
        transfer("map", blocking, bytes, range.clone(), None)
    } else {
        transfer("map", blocking, 0, None, range.clone())
    }
}

fn note_mapped(memory: Handle, address: Opaque, flags: u64, range: Option<Use>) {
    if let Some(range) = if flags == MAP_READ { reading(range) } else { writing(range) } {
        process().memories.mapped.entry((memory, address)).or_default().push(range);
    }
}

fn unmap(memory: Handle, address: Opaque) -> Call {
    let range = process().memories.unmap(memory, address);
    let bytes = range.as_ref().filter(|range| range.writes).map_or(0, |range| range.bytes);
    Call { bytes, uses: range.into_iter().collect(), ..Call::new("unmap", "") }
}

/// A map returns an address, and writes its status through a pointer. The address is 0 if it failed.
unsafe fn enqueue_map(
    call: Call,
    flags: u64,
    event: *mut Handle,
    status: *mut Status,
    forward: impl FnOnce(*mut Handle, *mut Status) -> Opaque,
) -> Opaque {
    let mut address = 0;
    let forward = |event| {
        let mut status = cl::SUCCESS;
        address = forward(event, &mut status);
        status
    };
    let accepted = |command, _| {
        if flags & !MAP_READ != 0 {
            process().log.append(&Note::Writable { command });
        }
    };
    cl::set(status, enqueue_then(call, event, forward, accepted));
    address
}

hooks! {
    56 fn clEnqueueMapBuffer(
        queue: Handle, buffer: Handle, blocking: u32, flags: u64, offset: usize, bytes: usize,
        count: u32, list: *const Handle, event: *mut Handle, status: *mut Status
    ) -> Opaque, |_| {
        let range = part(buffer, offset, bytes);
        let call = Call { name: "clEnqueueMapBuffer".into(), ..map(blocking, flags, bytes, &range) };
        let address = enqueue_map(call.on(queue, count, list), flags, event, status, |event, status| {
            next::clEnqueueMapBuffer(queue, buffer, blocking, flags, offset, bytes, count, list, event, status)
        });
        note_mapped(buffer, address, flags, range);
        address
    }
    57 fn clEnqueueMapImage(
        queue: Handle, image: Handle, blocking: u32, flags: u64, origin: Triple, region: Triple, row: Opaque,
        slice: Opaque, count: u32, list: *const Handle, event: *mut Handle, status: *mut Status
    ) -> Opaque, |_| {
        let range = whole(image);
        let bytes = pixel_bytes(image, region);
        let call = Call { name: "clEnqueueMapImage".into(), ..map(blocking, flags, bytes, &range) };
        let address = enqueue_map(call.on(queue, count, list), flags, event, status, |event, status| {
            next::clEnqueueMapImage(queue, image, blocking, flags, origin, region, row, slice, count, list, event, status)
        });
        note_mapped(image, address, flags, range);
        address
    }
    48 fn clEnqueueReadBuffer(
        queue: Handle, buffer: Handle, blocking: u32, offset: usize, bytes: usize, host: Opaque,
        count: u32, list: *const Handle, event: *mut Handle
    ) -> Status, |_| {
        transfer_hashes::check_writes_from(host..host.saturating_add(bytes));
        let call = transfer("read", blocking, bytes, part(buffer, offset, bytes), None);
        enqueue_then(
            Call { name: "clEnqueueReadBuffer".into(), ..call }.on(queue, count, list),
            event,
            |event| next::clEnqueueReadBuffer(queue, buffer, blocking, offset, bytes, host, count, list, event),
            |command, event| transfer_hashes::on_read(command, event, blocking != 0, host, bytes),
        )
    }
    49 fn clEnqueueWriteBuffer(
        queue: Handle, buffer: Handle, blocking: u32, offset: usize, bytes: usize, host: Opaque,
        count: u32, list: *const Handle, event: *mut Handle
    ) -> Status, |_| {
        let call = transfer("write", blocking, bytes, None, part(buffer, offset, bytes));
        enqueue_then(
            Call { name: "clEnqueueWriteBuffer".into(), ..call }.on(queue, count, list),
            event,
            |event| next::clEnqueueWriteBuffer(queue, buffer, blocking, offset, bytes, host, count, list, event),
            |command, _| transfer_hashes::on_write(command, blocking != 0, host, bytes),
        )
    }

    commands:
    58 fn clEnqueueUnmapMemObject(memory: Handle, address: Opaque) { unmap(memory, address) }
    50 fn clEnqueueCopyBuffer(from: Handle, to: Handle, from_offset: usize, to_offset: usize, bytes: usize) {
        transfer("copy", 0, bytes, part(from, from_offset, bytes), part(to, to_offset, bytes))
    }
    102 fn clEnqueueFillBuffer(buffer: Handle, pattern: Opaque, pattern_bytes: usize, offset: usize, bytes: usize) {
        transfer("fill", 0, bytes, None, part(buffer, offset, bytes))
    }
    86 fn clEnqueueReadBufferRect(
        buffer: Handle, blocking: u32, origin: Triple, host_origin: Triple, region: Triple,
        row: usize, slice: usize, host_row: usize, host_slice: usize, host: Opaque
    ) {
        transfer_hashes::note_untracked_read(blocking);
        transfer("read", blocking, volume(region), rectangle(buffer, origin, region, row, slice), None)
    }
    87 fn clEnqueueWriteBufferRect(
        buffer: Handle, blocking: u32, origin: Triple, host_origin: Triple, region: Triple,
        row: usize, slice: usize, host_row: usize, host_slice: usize, host: Opaque
    ) {
        transfer("write", blocking, volume(region), None, rectangle(buffer, origin, region, row, slice))
    }
    88 fn clEnqueueCopyBufferRect(
        from: Handle, to: Handle, from_origin: Triple, to_origin: Triple, region: Triple,
        from_row: usize, from_slice: usize, to_row: usize, to_slice: usize
    ) {
        let from = rectangle(from, from_origin, region, from_row, from_slice);
        transfer("copy", 0, volume(region), from, rectangle(to, to_origin, region, to_row, to_slice))
    }
    51 fn clEnqueueReadImage(image: Handle, blocking: u32, origin: Triple, region: Triple, row: usize, slice: usize, host: Opaque) {
        transfer_hashes::note_untracked_read(blocking);
        transfer("read", blocking, pixel_bytes(image, region), whole(image), None)
    }
    52 fn clEnqueueWriteImage(image: Handle, blocking: u32, origin: Triple, region: Triple, row: usize, slice: usize, host: Opaque) {
        transfer("write", blocking, pixel_bytes(image, region), None, whole(image))
    }
    53 fn clEnqueueCopyImage(from: Handle, to: Handle, from_origin: Triple, to_origin: Triple, region: Triple) {
        transfer("copy", 0, pixel_bytes(from, region), whole(from), whole(to))
    }
    54 fn clEnqueueCopyImageToBuffer(image: Handle, buffer: Handle, origin: Triple, region: Triple, offset: usize) {
        let bytes = pixel_bytes(image, region);
        transfer("copy", 0, bytes, whole(image), part(buffer, offset, bytes))
    }
    55 fn clEnqueueCopyBufferToImage(buffer: Handle, image: Handle, offset: usize, origin: Triple, region: Triple) {
        let bytes = pixel_bytes(image, region);
        transfer("copy", 0, bytes, part(buffer, offset, bytes), whole(image))
    }
    103 fn clEnqueueFillImage(image: Handle, colour: Opaque, origin: Triple, region: Triple) {
        transfer("fill", 0, pixel_bytes(image, region), None, whole(image))
    }
    104 fn clEnqueueMigrateMemObjects(count: u32, memories: *const Handle, flags: u64) {
        on_whole_memories("migrate", count, memories)
    }
    72 fn clEnqueueAcquireGLObjects(count: u32, memories: *const Handle) { on_whole_memories("other", count, memories) }
    73 fn clEnqueueReleaseGLObjects(count: u32, memories: *const Handle) { on_whole_memories("other", count, memories) }
    129 fn clEnqueueSVMMemcpy(blocking: u32, to: Opaque, from: Opaque, bytes: usize) {
        transfer_hashes::note_untracked_read(blocking);
        let from = shared(from, bytes);
        let to = shared(to, bytes);
        let kind = match (&from, &to) {
            (None, Some(_)) => "write",
            (Some(_), None) => "read",
            _ => "copy",
        };
        transfer(kind, blocking, bytes, from, to)
    }
    130 fn clEnqueueSVMMemFill(address: Opaque, pattern: Opaque, pattern_bytes: usize, bytes: usize) {
        transfer("fill", 0, bytes, None, shared(address, bytes))
    }
    131 fn clEnqueueSVMMap(blocking: u32, flags: u64, address: Opaque, bytes: usize) {
        let range = shared(address, bytes);
        note_mapped(0, address, flags, range.clone());
        map(blocking, flags, bytes, &range)
    }
    132 fn clEnqueueSVMUnmap(address: Opaque) { unmap(0, address) }
    139 fn clEnqueueSVMMigrateMem(count: u32, addresses: Opaque, sizes: Opaque, flags: u64) {
        Call::new("migrate", "")
    }
}
