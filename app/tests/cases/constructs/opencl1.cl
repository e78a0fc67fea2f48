#include "lines.h"
struct range { __local const int *ints; };
__kernel void k(__global const int4 *in, __global int *out) {
    __local int4 wide[8];
    __local int ints[32], next[32];
    int t = get_local_id(0);
    event_t copied = async_work_group_copy(wide, in, 8, 0);  //= global.load.bytes=128 local.store.bytes=128
    wait_group_events(1, &copied);
    next[t] = ints[t] = wide[t / 4].x;
    barrier(CLK_LOCAL_MEM_FENCE);
    struct range end = {ints + 32};
    out[t] = end.ints[-1] + next[0] + __LINE__;
}
//== crc32.out=3047089277
