// The group that finishes last adds up what all have written.
kernel void k(volatile global int *parts, global int *done, global int *out) {
  local int is_last;
  int t = get_local_id(0), groups = get_num_groups(0);
  parts[get_global_id(0)] = t;
  if (!BUG) mem_fence(CLK_GLOBAL_MEM_FENCE);
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  if (t == 0) is_last = atomic_inc(done) == groups - 1;
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  if (!is_last) return;
  if (!BUG) mem_fence(CLK_GLOBAL_MEM_FENCE);
  int sum = 0;
  for (int g = 0; g < groups; g++) sum += parts[g * 64 + t];  //= @bug finding=race
  out[t] = sum;
}
