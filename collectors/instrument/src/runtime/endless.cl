/* After a time-out: stops each item that stays in one loop for too long, and then the groups after its own. */

__ls_INLINE uint __ls_steps(__ls_self self) {
    return self->count + self->trips;
}

/* `entered` is the item's steps when it entered the loop. */
__ls_INLINE int __ls_goes_on(__ls_self self, uint check, uint entered) {
    if (__ls_PREDICATED && self->wait) return 1;
    volatile __global uint *first_row = self->control + __ls_STUCK;
    uint row = get_group_id(0);
    self->trips++;
    if (!self->is_stopped && (__ls_steps(self) - entered > __ls_LOOP_STEPS || *first_row < row)) {
        if (*first_row >= row) {
            atomic_min(first_row, row);
            atomic_min(first_row + 1 + __ls_lane(), row << 16 | check);
        }
        __ls_emit(self, __ls_CUT, 0);
        self->is_stopped = 1;
    }
    return !self->is_stopped;
}
