// Counts how often each byte occurs.

__kernel void direct(__global const uchar *bytes, __global uint *counts, uint n) {
    for (uint i = get_global_id(0); i < n; i += get_global_size(0))
        atomic_inc(&counts[bytes[i]]);
}

__kernel void staged(__global const uchar *bytes, __global uint *counts, uint n) {
    __local uint own[256];
    uint t = get_local_id(0);
    own[t] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    #pragma lanescope phase("count")
    for (uint i = get_global_id(0); i < n; i += get_global_size(0))
        atomic_inc(&own[bytes[i]]);
    barrier(CLK_LOCAL_MEM_FENCE);

    #pragma lanescope watch(own[t])
    #pragma lanescope phase("merge")
    atomic_add(&counts[t], own[t]);
}
