// One site, three spaces.
void bump(int *p) {
    *p += 1;  //= global.store.accesses=16 local.load.accesses=32 local.store.accesses=32
}
__kernel void k(__global const int *in, __global int *out) {
    __local int tile[32];
    int t = get_local_id(0), own = 0;
    tile[t] = 0;
    bump(&tile[t]);
    bump(t < 16 ? (int *)(out + t) : (int *)&own);
    out[t + 32] = own + tile[t];
}
