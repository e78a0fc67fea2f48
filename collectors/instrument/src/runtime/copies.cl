/* Async copies. A driver's events are opaque, so each copy is awaited at once, and the kernel gets an event of ours:
   one bit, which is pending until the kernel waits for it. */

typedef event_t __ls_driver_event;
#define event_t ulong

__ls_INLINE void __ls_arrive(__ls_self self, uint probe, uint events) {
    self->history = self->history * 2654435761u + !self->wait;
    __ls_fence(self, probe, events & ((1 << __ls_EVENTS) - 1), 0);
}

/* A copy that is given an event shares it. */
__ls_INLINE uint __ls_start_copy(__ls_self self, uint probe, uint check, ulong given) {
    uint event = given & self->issued;
    if (!(__ls_PREDICATED && self->wait)) {
        for (uint tries = 0; !event; tries++) {
            self->last_event = (self->last_event + 1) % __ls_EVENTS;
            if (!(self->pending >> self->last_event & 1) || tries == __ls_EVENTS) event = 1 << self->last_event;
        }
        self->copy_of[31 - clz(event)] = check;
        self->issued |= event;
        self->pending |= event;
    }
    __ls_arrive(self, probe, event);
    return event;
}

__ls_INLINE void __ls_await(__ls_self self, uint probe, uint check, int count, __private const ulong *list) {
    uint events = 0;
    for (int each = 0; each < count && !(__ls_PREDICATED && self->wait); each++) {
        __ls_expect(self, check, list[each] && !(list[each] & ~(ulong)self->issued), 0);
        events |= list[each];
    }
    self->pending &= ~events;
    __ls_arrive(self, probe, events);
}
