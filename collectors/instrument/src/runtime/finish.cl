/* The end of an item. */

__ls_INLINE void __ls_finish(__ls_self self) {
    __global uint *report = __ls_report(self);
    uint events = self->count, all = events;
#ifdef __ls_IMPLIED
    all = add_sat(all, self->implied);
    if (get_group_id(0) == 0) atomic_add(report + __ls_UNSTORED, self->implied);
#endif
    uint before = atomic_add(report, all);
    if (before + all < all) atomic_inc(report + 1);
    if (self->limit)
        self->events[self->start + min(events, self->limit)] = events > self->limit ? __ls_CUT : __ls_END;
    if (self->overruns) report[__ls_OVERRAN] = 1;
#if __ls_OVERFLOWS
    if (self->overflow) __ls_fail(self, self->overflow - 1, 0);
#endif
#if __ls_COPIES
    if (self->pending) __ls_fail(self, self->copy_of[31 - clz(self->pending)], 0);
#endif
#if __ls_PREDICATED
    atomic_or(report + 4, self->history);
    atomic_or(report + 5, ~self->history);
#endif
    __ls_mind_ceiling(self, (ulong)before + all);
}
