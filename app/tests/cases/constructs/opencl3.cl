__kernel void k(__global const int *in, __global atomic_int *out) {
    __local atomic_int count;
    int t = get_local_linear_id(), expected = 0;
    if (t == 0) atomic_store_explicit(&count, 0, memory_order_relaxed, memory_scope_work_group);  //= local.atomic.accesses=1
    work_group_barrier(CLK_LOCAL_MEM_FENCE);  //= barrier.executions=1
    atomic_fetch_add_explicit(&count, in[get_global_linear_id()], memory_order_relaxed, memory_scope_work_group);  //= local.atomic.bytes=128 global.load.bytes=128
    work_group_barrier(CLK_LOCAL_MEM_FENCE, memory_scope_work_group);
    int total = atomic_load_explicit(&count, memory_order_relaxed, memory_scope_work_group);  //= local.atomic.accesses=32
    atomic_compare_exchange_strong_explicit(out + t, &expected, total, memory_order_relaxed, memory_order_relaxed, memory_scope_device);  //= global.atomic.sectors=4
}
