//! Hooks for making and freeing buffers, images, samplers and shared virtual memory.

use crate::interceptor::cl::{self, COPY_HOST_POINTER, Handle, Opaque, Status};
use crate::interceptor::command::{create, end};
use crate::interceptor::state::process::process;
use crate::interceptor::system::now;
use crate::interceptor::transfer_hashes::hash_now;
use crate::protocol::{Call, Contents, Image, Sampler, Use};

const TYPE: u32 = 0x1100;
const FLAGS: u32 = 0x1101;
const SIZE: u32 = 0x1102;
const HOST_POINTER: u32 = 0x1103;
const PARENT: u32 = 0x1107;
const OFFSET: u32 = 0x1108;
const FORMAT: u32 = 0x1110;
const PIXEL_SIZE: u32 = 0x1111;
const WIDTH: u32 = 0x1114;
const HEIGHT: u32 = 0x1115;
const DEPTH: u32 = 0x1116;
const LAYERS: u32 = 0x1117;
const IMAGE_2D: u32 = 0x10f1;
const IMAGE_3D: u32 = 0x10f2;
const IMAGE_2D_ARRAY: u32 = 0x10f3;
const IMAGE_1D: u32 = 0x10f4;
const IMAGE_1D_ARRAY: u32 = 0x10f5;
const IMAGE_1D_BUFFER: u32 = 0x10f6;
const NORMALIZED: u32 = 0x1152;
const ADDRESSING: u32 = 0x1153;
const FILTER: u32 = 0x1154;

unsafe fn describe_image(image: Handle) -> Option<Image> {
    let axes: &[_] = match cl::query(cl::clGetMemObjectInfo, image, TYPE) {
        IMAGE_1D | IMAGE_1D_BUFFER => &[WIDTH],
        IMAGE_1D_ARRAY => &[WIDTH, LAYERS],
        IMAGE_2D => &[WIDTH, HEIGHT],
        IMAGE_2D_ARRAY => &[WIDTH, HEIGHT, LAYERS],
        IMAGE_3D => &[WIDTH, HEIGHT, DEPTH],
        _ => return None,
    };
    let [order, channel_type] = cl::query(cl::clGetImageInfo, image, FORMAT);
    let size = |&name: &u32| cl::query(cl::clGetImageInfo, image, name);
    Some(Image {
        order,
        channel_type,
        pixel_bytes: size(&PIXEL_SIZE),
        extents: axes.iter().map(size).collect(),
    })
}

/// Creation counts as a write if it copies from the host. `data` is a buffer's source, or 0, and `size` is that of
/// a buffer.
unsafe fn created(
    function: &'static str,
    data: Opaque,
    size: Option<usize>,
    status: *mut Status,
    forward: impl FnOnce(*mut Status) -> Handle,
) -> Handle {
    let time = now();
    let handle = create(function, status, forward, || {
        size.map_or(String::new(), |size| format!("a size of {size}"))
    });
    if handle == 0 {
        return handle;
    }
    let query = |name| cl::query::<usize>(cl::clGetMemObjectInfo, handle, name);
    let flags = query(FLAGS) as u64;
    let parent = query(PARENT);
    let host = query(HOST_POINTER);
    let on_host = (host != 0).then(|| (handle, host..host + query(SIZE)));
    let image = describe_image(handle);
    let kind = if image.is_some() { "image" } else { "buffer" };
    let packed = |image: &Image| image.pixel_bytes * image.extents.iter().product::<usize>();
    let bytes = image.as_ref().map_or_else(|| query(SIZE), packed);
    let contents = Contents { root: 0, offset: query(OFFSET), bytes, image };
    cl::clSetMemObjectDestructorCallback(handle, destroyed, 0);

    let mut process = process();
    let memory = process.add_memory(kind, flags, parent, contents);
    let uses = vec![Use { reads: false, writes: true, ..memory.usable(0) }];
    process.memories.objects.insert(handle, memory);
    process.memories.on_host.extend(on_host);
    if flags & COPY_HOST_POINTER != 0 && parent == 0 {
        let call = Call { blocking: true, bytes, uses, ..Call::new("write", function) };
        let command = process.log_call(time, call);
        drop(process);
        end(command, cl::SUCCESS, 0);
        if data != 0 {
            hash_now(command, data, bytes);
        }
    }
    handle
}

extern "C" fn destroyed(handle: Handle, _: Opaque) {
    let memories = &mut process().memories;
    memories.objects.remove(&handle);
    memories.on_host.remove(&handle);
}

unsafe fn sampler_created(handle: Handle) -> Handle {
    if handle != 0 {
        let query = |name| cl::query::<u32>(cl::clGetSamplerInfo, handle, name);
        let sampler = Sampler {
            normalized: query(NORMALIZED) != 0,
            addressing: query(ADDRESSING),
            filter: query(FILTER),
        };
        process().memories.samplers.insert(handle, sampler);
    }
    handle
}

hooks! {
    14 fn clCreateBuffer(context: Handle, flags: u64, bytes: usize, host: Opaque, status: *mut Status) -> Handle, |_| {
        created("clCreateBuffer", host, Some(bytes), status, |status| next::clCreateBuffer(context, flags, bytes, host, status))
    }
    146 fn clCreateBufferWithProperties(context: Handle, list: Opaque, flags: u64, bytes: usize, host: Opaque, status: *mut Status) -> Handle, |_| {
        created("clCreateBufferWithProperties", host, Some(bytes), status, |status| next::clCreateBufferWithProperties(context, list, flags, bytes, host, status))
    }
    82 fn clCreateSubBuffer(parent: Handle, flags: u64, kind: u32, region: Opaque, status: *mut Status) -> Handle, |_| {
        created("clCreateSubBuffer", 0, None, status, |status| next::clCreateSubBuffer(parent, flags, kind, region, status))
    }
    15 fn clCreateImage2D(context: Handle, flags: u64, format: Opaque, width: usize, height: usize, pitch: usize, host: Opaque, status: *mut Status) -> Handle, |_| {
        created("clCreateImage2D", 0, None, status, |status| next::clCreateImage2D(context, flags, format, width, height, pitch, host, status))
    }
    16 fn clCreateImage3D(
        context: Handle, flags: u64, format: Opaque, width: usize, height: usize, depth: usize,
        row_pitch: usize, slice_pitch: usize, host: Opaque, status: *mut Status
    ) -> Handle, |_| {
        created("clCreateImage3D", 0, None, status, |status| next::clCreateImage3D(context, flags, format, width, height, depth, row_pitch, slice_pitch, host, status))
    }
    96 fn clCreateImage(context: Handle, flags: u64, format: Opaque, shape: Opaque, host: Opaque, status: *mut Status) -> Handle, |_| {
        created("clCreateImage", 0, None, status, |status| next::clCreateImage(context, flags, format, shape, host, status))
    }
    147 fn clCreateImageWithProperties(context: Handle, list: Opaque, flags: u64, format: Opaque, shape: Opaque, host: Opaque, status: *mut Status) -> Handle, |_| {
        created("clCreateImageWithProperties", 0, None, status, |status| next::clCreateImageWithProperties(context, list, flags, format, shape, host, status))
    }
    66 fn clCreateFromGLBuffer(context: Handle, flags: u64, buffer: u32, status: *mut Status) -> Handle, |_| {
        created("clCreateFromGLBuffer", 0, None, status, |status| next::clCreateFromGLBuffer(context, flags, buffer, status))
    }
    108 fn clCreateFromGLTexture(context: Handle, flags: u64, target: u32, level: i32, texture: u32, status: *mut Status) -> Handle, |_| {
        created("clCreateFromGLTexture", 0, None, status, |status| next::clCreateFromGLTexture(context, flags, target, level, texture, status))
    }
    22 fn clCreateSampler(context: Handle, normalized: u32, addressing: u32, filter: u32, status: *mut Status) -> Handle, |_| {
        sampler_created(create("clCreateSampler", status, |status| next::clCreateSampler(context, normalized, addressing, filter, status), String::new))
    }
    133 fn clCreateSamplerWithProperties(context: Handle, list: Opaque, status: *mut Status) -> Handle, |_| {
        sampler_created(create("clCreateSamplerWithProperties", status, |status| next::clCreateSamplerWithProperties(context, list, status), String::new))
    }
    126 fn clSVMAlloc(context: Handle, flags: u64, bytes: usize, alignment: u32) -> Opaque, |forward| {
        let address = forward();
        if address != 0 {
            let mut process = process();
            let memory = process.add_memory("shared", flags, 0, Contents { bytes, ..Contents::default() });
            process.memories.shared.insert(address, memory);
        }
        address
    }
    127 fn clSVMFree(context: Handle, address: Opaque) -> (), |forward| {
        process().memories.shared.remove(&address);
        forward()
    }

    commands:
    128 fn clEnqueueSVMFree(count: u32, addresses: *const Opaque, callback: Opaque, data: Opaque) {
        // A callback takes the driver's place, and may keep the memory.
        for address in cl::slice(addresses, count as usize).iter().filter(|_| callback == 0) {
            process().memories.shared.remove(address);
        }
        Call::new("other", "")
    }
}
