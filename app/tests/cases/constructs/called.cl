// A called kernel with local memory of its own.
__kernel void inner(__global int *out) {
    __local int own[32], one;
    own[get_local_id(0)] = 2;  //= local.store.bytes=128
    if (get_local_id(0) == 0) one = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_local_id(0) + 32] = own[31 - get_local_id(0)] + one + sizeof own;  //= local.load.bytes=256
}
__kernel void k(__global const int *in, __global int *out) { inner(out); }
//== crc32.out=2415146119 unverified?=oclgrind
