// One item of each group adds to a total under a lock. That orders them only with the fences.
kernel void k(global int *lock, volatile global int *total) {
  if (get_local_id(0) != 0) return;
  while (atomic_cmpxchg(lock, 0, 1) != 0) {}
  if (!BUG) mem_fence(CLK_GLOBAL_MEM_FENCE);
  *total += 1;  //= @bug finding=race
  if (!BUG) mem_fence(CLK_GLOBAL_MEM_FENCE);
  atomic_xchg(lock, 0);
}
