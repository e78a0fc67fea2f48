// Local and private memory have alignments too. A packed struct and vloadn demand less.
typedef struct __attribute__((packed)) { char tag; int value; } entry;

kernel void k(global const int *in, global int *out) {
  local int tile[264] __attribute__((aligned(16)));
  int i = get_global_id(0), t = get_local_id(0);
  for (int j = t; j < 264; j += 64) tile[j] = j;
  barrier(CLK_LOCAL_MEM_FENCE);
  out[i] = ((local int4 *)(tile + (BUG ? 2 : 4)))[t].x;  //= @bug finding=misaligned
  out[i + 128] = *(global const int *)((global const char *)in + 4 * i + BUG);  //= @bug finding=misaligned
  out[i + 256] = vload4(0, in + i + 1).y + ((global const entry *)in)[i].value;
}
