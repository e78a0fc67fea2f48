// Sorts each block of 2 * GROUP keys with a bitonic network. An item works one comparator.

__kernel void sort(__global int *keys) {
    __local int block[2 * GROUP];
    uint t = get_local_id(0), start = get_group_id(0) * 2 * GROUP;
    block[t] = keys[start + t];
    block[t + GROUP] = keys[start + t + GROUP];

    for (uint run = 2; run <= 2 * GROUP; run *= 2) {
        for (uint gap = run / 2; gap > 0; gap /= 2) {
            barrier(CLK_LOCAL_MEM_FENCE);
            uint low = 2 * t - t % gap, high = low + gap;
            int a = block[low], b = block[high];
            int descends = (low & run) != 0;
#if BRANCH_FREE
            block[low] = select(min(a, b), max(a, b), descends);
            block[high] = select(max(a, b), min(a, b), descends);
#else
            if ((a > b) != descends) {
                block[low] = b;
                block[high] = a;
            }
#endif
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    #pragma lanescope assert(block[2 * t] <= block[2 * t + 1])
    keys[start + t] = block[t];
    keys[start + t + GROUP] = block[t + GROUP];
}
