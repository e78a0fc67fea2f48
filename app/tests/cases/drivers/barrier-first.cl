// A loop that starts with its barrier, and may run no trip. PoCL 3 miscompiles it with inlined hooks.
kernel void k(global const uint *in, global uint *out, local uint *part) {
  uint t = get_local_id(0);
  part[t] = in[get_global_id(0)];
  for (uint step = get_local_size(0) / 2; step > 0; step /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (t < step) part[t] += part[t + step];  //= local.store.accesses=126
  }
  if (t == 0) out[get_group_id(0)] = part[0];
}
