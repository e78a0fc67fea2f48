// Items disagree on the way to barriers, but all reach the same ones.
int total(__local int *slots, int t, int value, int shared) {
    if (!shared) return value;
    slots[t] = value;
    barrier(CLK_LOCAL_MEM_FENCE);  //= barrier.executions=4
    value += slots[63 - t];
    barrier(CLK_LOCAL_MEM_FENCE);
    return value;
}
__kernel void k(__global const int *in, __global int *out) {
    __local int slots[64];
    int t = get_local_id(0), sum = t;
    if (t < 5) sum = total(slots, t, sum + 1, in[0]);
    if (t % 2) for (int i = 0; i < in[0]; i++) barrier(CLK_LOCAL_MEM_FENCE);  //= barrier.executions=0
    sum = total(slots, t, sum, in[1]);
    for (int i = 0; i < 3; i++) {
        barrier(CLK_LOCAL_MEM_FENCE);  //= barrier.executions=12
        if (t % 3 == 0) continue;
        if (i == 2 && t > 9) break;
        sum += in[i];  //= global.load.accesses=180
    }
    out[get_global_id(0)] = sum;
    if (t > 0) return;
    if (in[0]) barrier(CLK_LOCAL_MEM_FENCE);
}
//== crc32.out=1223378180 unverified?=pocl
