// Small schedules, right and wrong. The first argument names the scene, and the others its twists.
#include "host.h"
#include <pthread.h>
#include <semaphore.h>

// No pointer is `const`, so only a trace tells what is read from what is written.
static const char *source =
    "#define I get_global_id(0)\n"
    "__kernel void make(__global int *out) { out[I] = I; }\n"
    "__kernel void map(__global int *in, __global int *out, int n) { out[I] = in[I] + n; }\n"
    "__kernel void blur(__global int *in, __global int *out) { out[I] = in[I] + in[I ? I - 1 : 0]; }\n"
    "__kernel void shift(__global int *in, __global int *out, int n) { out[I] = in[(I + n) % 64]; }\n"
    "__kernel void part(__global int *out, int first) { out[first + I] = 1; }\n"
    "__kernel void evens(__global int *out) { out[2 * I] = 1; }\n"
    "__kernel void odds(__global int *out) { out[2 * I + 1] = 1; }\n"
    "__kernel void gather(__global int *in, __global int *out) { out[I] = in[in[I] % 64]; }\n"
    "__kernel void typed(__global const int *in, __global int *out) { out[I] = in[I]; }\n";

static char **words;
static cl_program program;
static cl_command_queue other;
static cl_mem a, b, c, d;
static int values[2 * N], more[2 * N];
static size_t group = N;

static int has(const char *twist) {
    for (char **word = words + 2; *word; word++)
        if (!strcmp(*word, twist)) return 1;
    return 0;
}

static cl_mem blank(void) {
    return MADE(clCreateBuffer(context, 0, 2 * BYTES, NULL, &status));
}

// `second` may be null, and `n` is used if the kernel takes a number.
static cl_event run(cl_command_queue on, const char *name, cl_mem first, cl_mem second, int n, cl_event after) {
    cl_kernel kernel = MADE(clCreateKernel(program, name, &status));
    cl_uint count, buffers = second ? 2 : 1;
    CHECK(clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL));
    SET(kernel, 0, first);
    if (second) SET(kernel, 1, second);
    if (count > buffers) SET(kernel, buffers, n);
    cl_event done;
    CHECK(clEnqueueNDRangeKernel(on, kernel, 1, NULL, &(size_t){N}, &group, !!after, after ? &after : NULL, &done));
    CHECK(clFlush(on));
    return done;
}

static void put(cl_mem to, int *from, cl_bool blocks) {
    CHECK(clEnqueueWriteBuffer(queue, to, blocks, 0, BYTES, from, 0, NULL, NULL));
}

static void get(cl_mem from, int *to, cl_bool blocks) {
    CHECK(clEnqueueReadBuffer(queue, from, blocks, 0, BYTES, to, 0, NULL, NULL));
}

static sem_t finished;

static void CL_CALLBACK post(cl_event event, cl_int outcome, void *unused) {
    sem_post(&finished);
}

static void *finish(void *unused) {
    CHECK(clFinish(queue));
    return NULL;
}

// Each way to put later commands after `done`, which is on `queue`. Gives an event to wait for, or none.
static cl_event order(cl_event done) {
    cl_int state = CL_QUEUED;
    pthread_t thread;
    if (has("finish")) finish(NULL);
    if (has("wait")) CHECK(clWaitForEvents(1, &done));
    if (has("blocking")) put(d, values, CL_TRUE);
    if (has("barrier")) CHECK(clEnqueueBarrierWithWaitList(other, other != queue, other != queue ? &done : NULL, NULL));
    if (has("marker")) CHECK(clEnqueueMarkerWithWaitList(queue, 0, NULL, &done));
    while (has("poll") && state != CL_COMPLETE)
        CHECK(clGetEventInfo(done, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL));
    if (has("callback")) {
        CHECK(clSetEventCallback(done, CL_COMPLETE, post, NULL));
        sem_wait(&finished);
    }
    if (has("thread")) {
        pthread_create(&thread, NULL, finish, NULL);
        pthread_join(thread, NULL);
    }
    return has("event") || has("marker") ? done : NULL;
}

// `blur` needs what `make` writes.
static void dependent(void) {
    if (has("gated")) {
        cl_event go = MADE(clCreateUserEvent(context, &status));
        run(other, "blur", a, b, 0, go);
        CHECK(clWaitForEvents(1, (cl_event[]){run(queue, "make", a, NULL, 0, NULL)}));
        return CHECK(clSetUserEventStatus(go, CL_COMPLETE));
    }
    cl_event after = order(run(queue, "make", a, NULL, 0, NULL));
    if (has("read")) return CHECK(clEnqueueReadBuffer(other, a, CL_TRUE, has("beyond") * BYTES, BYTES, more, 0, NULL, NULL));
    run(other, has("typed") ? "typed" : "blur", a, b, 0, after);
}

// Both read `a`, and nothing else ties them.
static void independent(void) {
    put(a, values, CL_TRUE);
    cl_event done = run(queue, "map", a, b, 1, NULL);
    if (has("look")) get(b, more, CL_TRUE);
    run(other, "blur", a, c, 0, order(done));
}

// Two queues write one buffer.
static void shared(void) {
    if (has("interleaved")) {
        run(queue, "evens", a, NULL, 0, NULL);
        run(other, "odds", a, NULL, 0, NULL);
    } else if (has("sub-buffer")) {
        cl_mem whole = MADE(clCreateBuffer(context, 0, 8192, NULL, &status));
        cl_buffer_region tail = {4096, BYTES};
        run(queue, "part", whole, NULL, has("overlapping") ? 1024 - 1 : 1024 - N, NULL);
        run(other, "make", MADE(clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &tail, &status)), NULL, 0, NULL);
    } else {
        run(queue, "part", a, NULL, 0, NULL);
        run(other, "part", a, NULL, has("overlapping") ? N - 1 : N, NULL);
    }
}

// `a` to `b` to `c`, and the host reads `c`.
static void chain(void) {
    if (has("groups")) group = 8;
    put(a, values, CL_TRUE);
    run(queue, has("stencil-first") || has("in-place") ? "blur" : has("gather") ? "gather" : has("shift") ? "shift" : "map", a, b, 0, NULL);
    if (has("look") || has("detour")) get(b, more, CL_TRUE);
    if (has("detour")) put(d, more, CL_TRUE);
    const char *second = has("stencil") ? "blur" : has("gather") ? "gather" : has("shift") ? "shift" : "map";
    run(queue, second, has("detour") ? d : b, has("in-place") ? a : c, 1, NULL);
    if (has("kept")) get(b, more, CL_TRUE);
    get(has("in-place") ? a : c, more, CL_TRUE);
}

// `a` goes to the device twice.
static void resend(void) {
    cl_bool blocks = !has("async");
    put(a, values, blocks);
    run(queue, has("written") ? "make" : "blur", a, has("written") ? NULL : b, 0, NULL);
    CHECK(clFinish(queue));
    if (has("changed")) values[N - 1]++;
    put(a, values, blocks);
}

// `a` comes back, and goes out again.
static void round_trip(void) {
    run(queue, "make", a, NULL, 0, NULL);
    if (has("in-flight")) {
        get(a, more, CL_FALSE);
        return put(a, more, CL_FALSE);
    }
    get(a, more, !has("async"));
    CHECK(clFinish(queue));
    if (has("changed")) more[0]++;
    put(a, more, CL_TRUE);
}

// When the last write is enqueued, its source holds what `a` has. By its turn it holds something else.
static void overtaken(void) {
    cl_event go = MADE(clCreateUserEvent(context, &status));
    put(a, values, CL_TRUE);
    run(queue, "make", b, NULL, 0, go);
    if (!has("by-host")) get(b, values, CL_FALSE);
    put(a, values, CL_FALSE);
    if (has("by-host")) values[0]++;
    CHECK(clSetUserEventStatus(go, CL_COMPLETE));
}

// Buffers that are made with equal contents: both inputs of one step, or one for each step.
static void copies(void) {
    cl_mem first = upload(0, BYTES, values);
    if (has("in-turn")) run(queue, "blur", first, b, 0, NULL);
    cl_mem second = upload(0, BYTES, values);
    if (!has("in-turn")) run(queue, "blur", first, b, 0, NULL);
    if (has("other-role")) run(queue, "blur", b, second, 0, NULL);
    else run(queue, "blur", second, b, 0, NULL);
}

// The target of a read is gone by the time of the wait.
static void freed(void) {
    size_t bytes = 64 << 20;
    void *target = malloc(bytes);
    cl_event done;
    run(queue, "make", a, NULL, 0, NULL);
    CHECK(clEnqueueReadBuffer(queue, a, CL_FALSE, 0, BYTES, target, 0, NULL, &done));
    CHECK(clFlush(queue));
    for (cl_ulong end; clGetEventProfilingInfo(done, CL_PROFILING_COMMAND_END, 8, &end, NULL) != CL_SUCCESS;) {}
    free(target);
}

int main(int count, char **arguments) {
    const struct scene scenes[] = {
        {"dependent", dependent}, {"independent", independent}, {"shared", shared}, {"chain", chain},
        {"resend", resend}, {"round-trip", round_trip}, {"overtaken", overtaken}, {"copies", copies},
        {"freed", freed},
    }, *scene = scenes;
    words = arguments;
    while (strcmp(scene->name, words[1])) scene++;
    open_device();
    cl_command_queue_properties kind = has("unordered") ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0;
    queue = MADE(clCreateCommandQueue(context, device, kind | CL_QUEUE_PROFILING_ENABLE, &status));
    other = kind || has("one-queue") ? queue : MADE(clCreateCommandQueue(context, device, 0, &status));
    program = from_source(source);
    CHECK(clBuildProgram(program, 0, NULL, "-cl-kernel-arg-info", NULL, NULL));
    a = blank(), b = blank(), c = blank(), d = blank();
    for (int i = 0; i < 2 * N; i++) values[i] = 3 * i + 1;
    sem_init(&finished, 0, 0);
    scene->play();
    CHECK(clFinish(queue));
    CHECK(clFinish(other));
}
