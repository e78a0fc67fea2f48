// Sums an array. Each group adds its part up as a tree in local memory.

__kernel void sum(__global const int *in, __global int *total) {
    __local int part[GROUP];
    uint t = get_local_id(0);

#if ADD_WHILE_LOADING
    uint first = get_group_id(0) * 2 * GROUP + t;
    part[t] = in[first] + in[first + GROUP];
#else
    part[t] = in[get_global_id(0)];
#endif
    barrier(CLK_LOCAL_MEM_FENCE);

#if TREE == 1
    for (uint s = 1; s < GROUP; s *= 2) {
        if (t % (2 * s) == 0)
            part[t] += part[t + s];
#elif TREE == 2
    for (uint s = 1; s < GROUP; s *= 2) {
        uint i = 2 * s * t;
        if (i < GROUP)
            part[i] += part[i + s];
#else
    for (uint s = GROUP / 2; s > 0; s /= 2) {
        if (t < s)
            part[t] += part[t + s];
#endif
        barrier(CLK_LOCAL_MEM_FENCE);
    }

    if (t == 0)
        atomic_add(total, part[0]);
}
