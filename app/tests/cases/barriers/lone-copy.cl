__kernel void k(__global const int *in, __global int *out) {
    __local int tile[32];
    event_t copied = 0;
    if (get_local_id(0) == 0) copied = async_work_group_copy(tile, in, 32, 0);  //= finding=barrier-divergence
    wait_group_events(1, &copied);
    out[get_local_id(0)] = tile[0];
}
