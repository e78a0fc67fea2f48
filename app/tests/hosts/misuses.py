"""Mistakes in host code, each with its correct twin: `misuses.py NAME bug|fixed`."""

import sys

import numpy as np
import pyopencl as cl

BUG = sys.argv[2] == "bug"
FLAGS = cl.mem_flags
CONTEXT = cl.Context(cl.get_platforms()[0].get_devices())
QUEUE = cl.CommandQueue(CONTEXT)
ADD = "kernel void k(global const int *in, global int *out) { out[get_global_id(0)] += in[get_global_id(0)]; }"


def build(source: str) -> cl.Kernel:
    return cl.Program(CONTEXT, source).build().k


def filled(flags: int = FLAGS.READ_WRITE) -> cl.Buffer:
    return cl.Buffer(CONTEXT, flags | FLAGS.COPY_HOST_PTR, hostbuf=np.arange(128, dtype="i4"))


def launch(source: str, *arguments: object) -> None:
    build(source)(QUEUE, (128,), (64,), *arguments)


def half_written() -> None:
    out = cl.Buffer(CONTEXT, FLAGS.READ_WRITE, 512)
    cl.enqueue_fill_buffer(QUEUE, out, np.int32(0), 0, 256 if BUG else 512)
    launch(ADD, filled(), out)


def writes_read_only() -> None:
    launch(ADD, filled(FLAGS.READ_ONLY), filled(FLAGS.READ_ONLY if BUG else FLAGS.READ_WRITE))


def reads_write_only() -> None:
    launch(ADD, filled(FLAGS.WRITE_ONLY if BUG else FLAGS.READ_ONLY), filled())


def still_mapped() -> None:
    """A kernel may read what is mapped for reading."""
    source, out = filled(), filled()
    view, _ = cl.enqueue_map_buffer(QUEUE, out if BUG else source, cl.map_flags.READ, 0, (128,), "i4")
    launch(ADD, source, out)
    view.base.release(QUEUE)


def buffer_in_place() -> None:
    both = filled()
    source = "kernel void k(global int *in, global int *out) { int i = get_global_id(0); out[i] = in[127 - i]; }"
    launch(source, both, both if BUG else filled())


def image_in_place() -> None:
    def image() -> cl.Image:
        layout = cl.ImageFormat(cl.channel_order.RGBA, cl.channel_type.FLOAT)
        pixels: np.ndarray = np.ones((2, 128, 4), "f4")
        return cl.Image(CONTEXT, FLAGS.READ_WRITE | FLAGS.COPY_HOST_PTR, layout, shape=(128, 2), hostbuf=pixels)

    both = image()
    source = """kernel void k(read_only image2d_t in, write_only image2d_t out) {
      int x = get_global_id(0);
      write_imagef(out, (int2)(x, 0), read_imagef(in, (int2)(127 - x, 0)));
    }"""
    launch(source, both, both if BUG else image())


def changed_source() -> None:
    host: np.ndarray = np.zeros(128, "i4")
    buffer = filled()
    pending = cl.enqueue_copy(QUEUE, buffer, host, is_blocking=False)
    if not BUG:
        pending.wait()
    host[5] = 1
    QUEUE.finish()


def refused_launch() -> None:
    try:
        build(ADD)(QUEUE, (100 if BUG else 128,), (64,), filled(), filled())
    except cl.LogicError:
        pass


def rebuilt() -> None:
    """Builds with other options are not repeats."""
    out = filled()
    for step in range(4):
        kernel = cl.Program(CONTEXT, ADD).build([f"-DSTEP={0 if BUG else step}"]).k
        kernel(QUEUE, (128,), (64,), filled(), out)


def packed_struct() -> None:
    source = """typedef struct { int kind; float4 colour; } light;
    kernel void k(global const light *lights, global float *out, float gain) {
      out[get_global_id(0)] = gain * lights[0].colour.x;
    }"""
    lights = cl.Buffer(CONTEXT, FLAGS.COPY_HOST_PTR, hostbuf=np.zeros((3, 5 if BUG else 8), "f4"))
    cl.Program(CONTEXT, source).build(["-DLIGHTS=3"]).k(QUEUE, (128,), (64,), lights, filled(), np.float32(2.5))


globals()[sys.argv[1]]()
QUEUE.finish()
