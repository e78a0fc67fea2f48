__attribute__((intel_reqd_sub_group_size(16)))
__kernel void k(__global const int *in, __global int *out) {
    __local int tile[64];
    int t = get_local_id(0), i = get_global_id(0);
    int sum = work_group_reduce_add(in[i]) + work_group_scan_exclusive_add(1);  //= global.load.accesses=128 barrier.executions=0
    if (work_group_any(t == 5)) sum += sub_group_reduce_max(in[t]);  //= global.load.accesses=128 branch.executions=4
    tile[t] = t;  //= @across finding?=race
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = sum + tile[t ^ DISTANCE];  //= @across finding=race
    if (t < LAST) out[i] += work_group_broadcast(t, 0);  //= @partial finding=barrier-divergence
}
//== @within crc32.out=621489192
