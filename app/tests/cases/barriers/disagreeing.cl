__kernel void k(__global const int *in, __global int *out) {
    int t = get_local_id(0), i = get_global_id(0);
    for (int trip = 0; trip <= t / 32; trip++)
        barrier(CLK_LOCAL_MEM_FENCE);  //= finding=barrier-divergence barrier.executions=6
    barrier(CLK_LOCAL_MEM_FENCE);
    switch (t % 2) {
    case 0: barrier(CLK_LOCAL_MEM_FENCE);  //= finding=barrier-divergence
    }
    if (i >= 100) return;
    int value = in[i + 156];  //= global.load.accesses=100
    barrier(CLK_LOCAL_MEM_FENCE);  //= finding=barrier-divergence
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = value;  //= global.store.accesses=100
}
