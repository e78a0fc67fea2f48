// Each kernel here has one bug.

// Reverses each block, without waiting for the block to be loaded.
__kernel void race(__global const int *in, __global int *out, int n) {
    __local int block[128];
    int t = get_local_id(0), i = get_global_id(0);
    block[t] = in[i];
    out[i] = block[127 - t];
}

// Takes differences of neighbours. The last element has no neighbour.
__kernel void overrun(__global const int *in, __global int *out, int n) {
    int i = get_global_id(0);
    if (i < n)
        out[i] = in[i + 1] - in[i];
}

// Skips the last few elements, whose items leave before the barrier.
__kernel void early_exit(__global const int *in, __global int *out, int n) {
    __local int block[128];
    int t = get_local_id(0), i = get_global_id(0);
    if (i >= n - 10)
        return;
    block[t] = in[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = block[t / 2];
}

// Counts into bins that nothing has cleared.
__kernel void dirty_bins(__global const int *in, __global int *out, int n) {
    __local int bins[128];
    int t = get_local_id(0), i = get_global_id(0);
    atomic_inc(&bins[in[i] % 128]);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = bins[t];
}

// Takes a midpoint by a sum that overflows.
__kernel void midpoint(__global const int *in, __global int *out, int n) {
    int i = get_global_id(0);
    ushort low = 64 * in[i], high = low + 32;
    ushort middle = (ushort)(low + high) / 2;
    #pragma lanescope watch(middle)
    #pragma lanescope assert(low <= middle && middle <= high)
    out[i] = middle;
}
