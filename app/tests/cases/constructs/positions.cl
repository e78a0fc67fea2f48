#define SUM(a, b) \
    ((a) + (b))
#define HAS_DOUBLE defined(cl_khr_fp64)
#ifdef cl_khr_not_an_extension
#error no driver has this
#endif
#if !HAS_DOUBLE || !defined(FLT_MAX) || CHAR_BIT != 8
#error every tested driver has these
#endif
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
__kernel void k(__global const int *in, __global double *out) {
#pragma OPENCL FP_CONTRACT OFF
    int t = get_local_id(0);
    int a = SUM(in[t],  //= global.load.requests=2
                in[t + 32]) + in[0];  //= global.load.requests=1
    int b = /* a comment
    of two lines */ in[t] + \
        in[t];  //= global.load.requests=1
    __local int strided[8];
    event_t copied = async_work_group_strided_copy(strided, in, 8, 8, 0);  //= global.load.bytes=32 global.load.sectors=8
    wait_group_events(1, &copied);
    out[t] = a * 0.1 + b + strided[t % 8] + (__OPENCL_VERSION__ > 100);  //= global.store.bytes=256
}
