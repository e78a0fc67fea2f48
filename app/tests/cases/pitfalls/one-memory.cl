// Input and output are one memory. That is fine while each item keeps to its own element.
kernel void k(global const int *in, global int *out) {
  int i = get_global_id(0);
  out[i] = in[i + BUG] + 1;  //= @bug finding=race
}
