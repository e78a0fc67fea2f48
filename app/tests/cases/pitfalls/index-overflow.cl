// The product passes 2^31 from row 32 on. A hash in unsigned numbers may wrap.
kernel void k(global const int *in, global int *out, int pitch) {
  int i = get_global_id(0);
#if BUG
  out[i] = in[i * pitch / pitch];  //= @bug finding=undefined-behavior finding?=out-of-bounds
#else
  out[i] = in[(long)i * pitch / pitch];
#endif
  out[i + 128] = in[(uint)i * 2654435761u >> 24];
}
