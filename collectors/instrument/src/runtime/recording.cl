/* Lanescope's runtime. Each work-item appends events to chunks of one shared buffer.
   The layouts of the three buffers are described in abi.rs. */

#if __OPENCL_C_VERSION__ >= 120
#define __ls_INLINE static inline __attribute__((always_inline))
#define __ls_CALLED static __attribute__((noinline))
#define __ls_DEFINED_INLINE static inline
#define __ls_STATIC static
#else
#define __ls_INLINE __attribute__((always_inline))
#define __ls_CALLED __attribute__((noinline))
#define __ls_DEFINED_INLINE
#define __ls_STATIC
#endif

/* Calls shorten a CPU's build, and early returns its run. On a GPU calls cost registers and make
   Intel's compiler narrow the warp, and nested branches slow the build. */
#if defined(__x86_64__) || defined(__aarch64__) || defined(__powerpc64__) || defined(__riscv)
#define __ls_ON_CPU 1
#define __ls_RARE __ls_CALLED
#else
#define __ls_ON_CPU 0
#define __ls_RARE __ls_INLINE
#endif
#if __ls_FEW_PROBES
#define __ls_HOOK __ls_INLINE
#else
#define __ls_HOOK __ls_RARE
#endif

/* What a hook does besides checking bounds, and what the access does. */
#define __ls_RECORD 1
#define __ls_WRITE 2
#define __ls_READ 4

/* Words in a group's report. */
#define __ls_OVERRAN 2
#define __ls_FAILED 3
#define __ls_BALLOT 6
#define __ls_UNSTORED 7

/* The size of an argument, which the plan has. Reading it at each use spares two registers. */
#define __ls_PLANNED ULONG_MAX

typedef struct {
    size_t base[__ls_OBJECTS];
    ulong size[__ls_OBJECTS];
    uchar space[__ls_OBJECTS];
#if __ls_GENERIC
    size_t flat[__ls_OBJECTS];
#endif
} __ls_objects;

typedef struct {
    __global ulong *events;
    __global uint *control;
    __global const ulong *plan;
    /* Two sinks, and then the local variables of kernels that are called. */
    __local char *sink;
    __private __ls_objects *objects;
    /* Events so far. Those before `stop` have room, each at `start` plus its number. */
    uint count, stop, start;
#ifdef __ls_IMPLIED
    /* Further events, which were not stored. */
    uint implied;
#endif
    /* From the plan. Compilers are several times slower over a probe that loads them. */
    uint chunk, chunks, limit, group;
    /* Not 0 while the item only keeps the others company at barriers: where it will resume. */
    uint wait;
    /* A hash of which barriers it truly reached. */
    uint history;
    /* Accesses of its that were suppressed. */
    uint overruns;
    /* For the checks: its position in the row, whether it has read an unset variable, and its first overflow plus 1. */
    uint key, read_unset, overflow;
    /* For endless.cl. */
    uint trips, is_stopped;
#if __ls_COPIES
    /* A bit for each event of an async copy, and the check of that copy. */
    uint issued, pending, last_event, copy_of[__ls_EVENTS];
#endif
#if __ls_NON_FINITE
    uint given, made_nan, made_infinity;
#endif
} __ls_state;

typedef __private __ls_state *__ls_self;

#if __ls_LOCAL_SINKS + __ls_HOISTED
#define __ls_DECLARE_LOCAL __local char __ls_local[__ls_LOCAL_SINKS + __ls_HOISTED] __attribute__((aligned(128)))
#else
#define __ls_DECLARE_LOCAL __local char *__ls_local = 0
#endif

/* The work-item functions, answering for the whole launch. */

__ls_INLINE ulong __ls_row(__ls_self self, uint field) {
    return self->plan[__ls_SIZES + __ls_OBJECTS + 5 * (uint)get_group_id(0) + field];
}
__ls_INLINE size_t __ls_get_group_id(__ls_self self, uint axis) {
    return axis < 3 ? __ls_row(self, axis) : 0;
}
__ls_INLINE size_t __ls_get_num_groups(__ls_self self, uint axis) {
    return axis < 3 ? self->plan[3 + axis] : 1;
}
__ls_INLINE size_t __ls_get_global_offset(__ls_self self, uint axis) {
    return axis < 3 ? self->plan[6 + axis] : 0;
}
#ifndef __ls_LOCAL_SIZE
#define __ls_LOCAL_SIZE(axis) get_local_size(axis)
#define __ls_GLOBAL_SIZE(axis) (__ls_get_num_groups(self, axis) * get_local_size(axis))
#endif
__ls_INLINE size_t __ls_get_enqueued_local_size(__ls_self self, uint axis) {
    return axis < 3 ? __ls_LOCAL_SIZE(axis) : 1;
}
__ls_INLINE size_t __ls_get_global_size(__ls_self self, uint axis) {
    return axis < 3 ? __ls_GLOBAL_SIZE(axis) : 1;
}
__ls_INLINE size_t __ls_position(__ls_self self, uint axis) {
    return axis < 3 ? __ls_get_group_id(self, axis) * __ls_LOCAL_SIZE(axis) + get_local_id(axis) : 0;
}
__ls_INLINE size_t __ls_get_global_id(__ls_self self, uint axis) {
    return __ls_position(self, axis) + __ls_get_global_offset(self, axis);
}
__ls_INLINE size_t __ls_get_global_linear_id(__ls_self self) {
    size_t row = __ls_position(self, 2) * __ls_get_global_size(self, 1) + __ls_position(self, 1);
    return row * __ls_get_global_size(self, 0) + __ls_position(self, 0);
}
__ls_INLINE uint __ls_lane(void) {
    return (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
}
__ls_INLINE uint __ls_key(void) {
    return (uint)get_group_id(0) * (uint)(get_local_size(0) * get_local_size(1) * get_local_size(2)) + __ls_lane();
}

/* The gate lets groups in until one has passed the ceiling. It holds how many were let in, and
   closing it sets the top bit, which freezes that number. So a group's items all get one answer. */

#if __ls_HAS_GATE
__ls_INLINE int __ls_is_refused(__ls_self self) {
    uint gate = atomic_max(self->control + __ls_GATE, (uint)get_group_id(0) + 1);
    return gate >= __ls_GATE_CLOSED && get_group_id(0) >= gate - __ls_GATE_CLOSED;
}
#define __ls_ADMIT(self) if (__ls_is_refused(self)) return
#else
#define __ls_ADMIT(self)
#endif

/* `events` is what the group's items have emitted so far. */
__ls_INLINE void __ls_mind_ceiling(__ls_self self, ulong events) {
#if __ls_HAS_GATE
    __global uint *gate = self->control + __ls_GATE;
    if (gate[1] && events > gate[1]) atomic_or(gate, __ls_GATE_CLOSED);
#endif
}

/* Events. */

__ls_INLINE __global uint *__ls_report(__ls_self self) {
    return self->control + __ls_GROUPS + __ls_GROUP_WORDS * (uint)get_group_id(0);
}

__ls_INLINE void __ls_begin(__ls_self self) {
    uint slot = __ls_row(self, 3), items = __ls_LOCAL_SIZE(0) * __ls_LOCAL_SIZE(1) * __ls_LOCAL_SIZE(2);
    self->chunk = self->plan[0];
    self->chunks = self->plan[1];
    /* Counting ends at UINT_MAX. */
    self->limit = slot == __ls_UNRECORDED ? 0 : min(self->plan[2], (ulong)UINT_MAX - 1);
    self->group = __ls_row(self, 4);
    self->key = __ls_key();
    self->stop = __ls_ON_CPU ? min(self->chunk - 1, self->limit) : self->chunk - 1;
    self->start = (1 + slot * items + __ls_lane()) * self->chunk;
}

__ls_RARE uint __ls_next_chunk(__global ulong *link, __global uint *control, uint words, uint chunks) {
    uint chunk = atomic_inc(control + __ls_COUNTER);
    uint start = chunk < chunks ? chunk * words : 0;
    *link = (ulong)start << __ls_VALUE_SHIFT | __ls_LINK;
    return start;
}

#if __ls_ON_CPU
/* Here `stop` is never past the limit, so most events cost one test. */
__ls_HOOK void __ls_emit(__ls_self self, uint probe, ulong value) {
    uint count = self->count;
    if (__ls_PREDICATED && self->wait) return;
    if (__builtin_expect(count >= self->stop, 0)) {
        if (count >= self->limit) {
            self->count = count + (count != UINT_MAX);
            return;
        }
        __global ulong *link = self->events + (self->start + count);
        self->start = __ls_next_chunk(link, self->control, self->chunk, self->chunks) - count;
        self->stop = count + min(self->chunk - 1, self->limit - count);
    }
    self->count = count + 1;
    __global ulong *event = self->events + (self->start + count);
#ifdef __ls_IMPLIED
    /* The items take turns, so the processor does not see where each will write. */
    __builtin_prefetch(event + 24, 1);
#endif
    *event = value << __ls_VALUE_SHIFT | probe;
}
#else
__ls_HOOK void __ls_emit(__ls_self self, uint probe, ulong value) {
    uint count = self->count;
    int counts = !(__ls_PREDICATED && self->wait), records = counts & (count < self->limit);
    self->count = count + (counts & (count != UINT_MAX));
    if (records & (count == self->stop)) {
        __global ulong *link = self->events + (self->start + count);
        self->start = __ls_next_chunk(link, self->control, self->chunk, self->chunks) - count;
        self->stop = count + self->chunk - 1;
    }
    if (records) self->events[self->start + count] = value << __ls_VALUE_SHIFT | probe;
}
#endif

#ifdef __ls_IMPLIED
__constant char __ls_implied[] = {__ls_IMPLIED};

__ls_INLINE void __ls_emit_unless_implied(__ls_self self, uint probe, uint value) {
    if (value == (uint)__ls_implied[probe]) self->implied++;
    else __ls_emit(self, probe, value);
}
#else
#define __ls_emit_unless_implied __ls_emit
#endif

/* Keeps the first group in which the probe's check failed. */
__ls_INLINE void __ls_note_fault(__ls_self self, uint probe) {
    atomic_min(self->control + __ls_FAULTS + probe, self->group);
}

__ls_INLINE void __ls_fault(__ls_self self, uint probe, uint flag) {
    __ls_note_fault(self, probe);
    __ls_report(self)[flag] = 1;
}

__ls_INLINE int __ls_test(__ls_self self, uint probe, int outcome) {
    __ls_emit_unless_implied(self, probe, outcome);
    return outcome;
}

/* Suppressed loads give 0, so a search that runs off its buffer might never end. */
__ls_INLINE int __ls_trip(__ls_self self, uint probe, int outcome) {
    if (self->overruns >= __ls_PATIENCE && outcome) {
        __ls_note_fault(self, probe);
        outcome = 0;
    }
    return __ls_test(self, probe, outcome);
}

__ls_INLINE int __ls_require(__ls_self self, uint probe, uint flag, int holds) {
    __ls_emit(self, probe, holds);
    if (!holds && !self->wait) __ls_fault(self, probe, flag);
    return holds && !self->wait;
}

__ls_INLINE void __ls_wide(__ls_self self, uint probe, ulong value) {
    __ls_emit(self, probe, (uint)value);
    __ls_emit(self, probe, value >> 32);
}

__ls_INLINE void __ls_stored(__ls_self self, uint probe, __private const void *value, uint bytes) {
    ulong hash = 0xcbf29ce484222325UL;
    for (uint i = 0; i < bytes; i++) hash = (hash ^ ((__private const uchar *)value)[i]) * 0x100000001b3UL;
    __ls_emit(self, probe, hash ^ hash >> 48);
}

/* Barriers. */

__ls_INLINE uint __ls_fence(__ls_self self, uint probe, uint sub_group, uint flags) {
    uint spaces = (flags & CLK_LOCAL_MEM_FENCE ? 1 : 0) | (flags & CLK_GLOBAL_MEM_FENCE ? 2 : 0);
    __ls_emit_unless_implied(self, probe, sub_group << 2 | spaces);
    return flags;
}

__ls_INLINE uint __ls_barrier(__ls_self self, uint probe, uint flags) {
    self->history = self->history * 2654435761u + !self->wait;
    return __ls_fence(self, probe, 0, flags);
}

/* The lowest lane that is willing, or UINT_MAX. Every item of the group must call it. */
__ls_INLINE uint __ls_elect(__ls_self self, int willing) {
    volatile __global uint *ballot = __ls_report(self) + __ls_BALLOT;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    if (__ls_lane() == 0) *ballot = UINT_MAX;
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (willing) atomic_min(ballot, __ls_lane());
    barrier(CLK_GLOBAL_MEM_FENCE);
    return *ballot;
}

__ls_INLINE int __ls_any(__ls_self self, int willing) {
    return __ls_elect(self, willing) != UINT_MAX;
}

/* An item for which the condition fails waits for `label`. Says whether the item goes on. */
__ls_INLINE int __ls_stay(__ls_self self, int condition, uint label) {
    if (!self->wait && !condition) self->wait = label;
    return !self->wait;
}

__ls_INLINE void __ls_resume(__ls_self self, uint label) {
    if (self->wait == label) self->wait = 0;
}

/* Objects and bounds. */

#define __ls_in_global 1
#define __ls_in_local 2
#define __ls_in_constant 3
#define __ls_in_generic 4

/* A pointer may have another value in the generic space than in its own. */
#if __ls_GENERIC
#define __ls_FLAT(pointer) (size_t)(__generic const volatile void *)(pointer)
#else
#define __ls_FLAT(pointer) 0
#endif

__ls_INLINE void __ls_object(__ls_self self, uint id, uint space, size_t base, size_t flat, ulong size) {
    self->objects->base[id] = base;
    self->objects->size[id] = size;
    self->objects->space[id] = space;
#if __ls_GENERIC
    self->objects->flat[id] = flat;
#endif
}

__ls_INLINE size_t __ls_base(__ls_self self, uint space, uint id) {
#if __ls_GENERIC
    if (space == __ls_in_generic) return self->objects->flat[id];
#endif
    return self->objects->base[id];
}

__ls_INLINE ulong __ls_size(__ls_self self, uint id) {
    ulong size = self->objects->size[id];
    return size == __ls_PLANNED ? self->plan[__ls_SIZES + id] : size;
}

/* For a pointer whose object is not known: the one that it points into or just past. A pointer
   that does both tells nothing, unless it is itself the address that is `accessed`. */
__ls_INLINE uint __ls_look_up(__ls_self self, uint space, uint id, size_t at, int accessed) {
#if __ls_LOOKUP
    if (id != __ls_UNKNOWN) return id;
    uint past = __ls_UNKNOWN;
    for (uint other = 0; other < __ls_OBJECTS; other++) {
        uint its = self->objects->space[other];
        if (space == __ls_in_generic ? its != __ls_in_global && its != __ls_in_local : its != space) continue;
        ulong offset = (size_t)(at - __ls_base(self, space, other)), size = __ls_size(self, other);
        if (offset < size) id = other;
        if (offset == size) past = other;
    }
    if (id == __ls_UNKNOWN) return past;
    if (past != __ls_UNKNOWN && !accessed) return __ls_UNKNOWN;
#endif
    return id;
}

__ls_INLINE uint __ls_find(__ls_self self, uint space, uint id, size_t at) {
    return __ls_look_up(self, space, id, at, 0);
}

/* How many bytes from `at` on belong to its object, and the address to record. Past the end it is
   negative: stopping at 0 makes an instruction that Oclgrind lacks. */
__ls_INLINE long __ls_signed_room(__ls_self self, uint space, uint id, size_t at, __private ulong *address) {
    const long bias = 1L << (__ls_OFFSET_BITS - 1);
    id = __ls_look_up(self, space, id, at, 1);
    if (id == __ls_UNKNOWN && (space == __ls_in_generic || (space == __ls_in_constant && __ls_STRINGS)))
        id = __ls_UNNAMED;
    *address = ((ulong)id << __ls_OFFSET_BITS) + bias;
    if (id >= __ls_UNNAMED) {
        *address += (uint)at;
        return id == __ls_UNNAMED ? LONG_MAX : 0;
    }
    long offset = (ptrdiff_t)(at - __ls_base(self, space, id));
    ulong size = __ls_size(self, id);
    if (__ls_ON_CPU && (ulong)offset < size) {
        *address += offset;
        return size - offset;
    }
    *address += (ulong)offset < size ? offset : clamp(offset, -bias / 2, bias / 2);
    return offset < 0 ? -1 : (long)size - offset;
}

__ls_INLINE ulong __ls_room(__ls_self self, uint space, uint id, size_t at, __private ulong *address) {
    return max(__ls_signed_room(self, space, id, at, address), 0L);
}

__ls_INLINE void __ls_fail(__ls_self self, uint check, uint value);

/* Records an access, and says whether it may go ahead. Above its own bits, the mode has three for the logarithm of
   the pointer's alignment, and then the check of that. */
__ls_HOOK int __ls_check(__ls_self self, uint probe, uint mode, uint space, uint id, size_t at, uint lead, uint bytes) {
    if (__ls_PREDICATED && self->wait) return 0;
    ulong address;
    int inside = __ls_signed_room(self, space, id, at, &address) >= (long)bytes;
    if (mode & __ls_RECORD) __ls_emit(self, probe, address);
    uint past = __ls_ALIGNMENTS ? ((uint)address - lead) & ((1 << (mode >> 5 & 7)) - 1) : 0;
    if (!inside | past) {
        if (inside) __ls_fail(self, mode >> 8, past);
        else __ls_note_fault(self, probe);
        self->overruns += self->overruns < __ls_PATIENCE;
    }
    return inside && !past;
}

/* Records an async copy, and gives the number of elements that may be copied: all or none. */
__ls_INLINE size_t __ls_copy(__ls_self self, uint probe, uint mode, int to_local, uint to_id, size_t to,
                             uint from_id, size_t from, size_t count, size_t stride, uint element) {
    ulong to_address, from_address;
    ulong to_room = __ls_room(self, to_local ? __ls_in_local : __ls_in_global, to_id, to, &to_address);
    ulong from_room = __ls_room(self, to_local ? __ls_in_global : __ls_in_local, from_id, from, &from_address);
    ulong near = (to_local ? to_room : from_room) / element, far = (to_local ? from_room : to_room) / element;
    int inside = !count || (count <= near && far && (!stride || count - 1 <= (far - 1) / stride));
    if (self->wait) return 0;
    if (mode & __ls_RECORD) {
        __ls_emit(self, probe, to_address);
        __ls_emit(self, probe, from_address);
        __ls_emit(self, probe, min((ulong)count, near + 1));
        __ls_emit(self, probe, min((ulong)stride, (ulong)UINT_MAX));
    }
    if (!inside) __ls_fault(self, probe, __ls_OVERRAN);
    return inside ? count : 0;
}

/* A suppressed access goes to a sink: loads to one that only ever holds zeros, and the rest to a
   second one. Whatever is read is cleared first, unless the host has done that. */

#define __ls_SINK_IN(name, space, starts_clear) \
    __ls_RARE space char *__ls_##name##_sink(space char *sinks, uint mode, uint lead, uint bytes) { \
        space char *sink = sinks + (mode & __ls_WRITE ? __ls_SINK : 0); \
        if (mode & __ls_READ && (mode & __ls_WRITE || !starts_clear)) \
            for (uint i = lead / 4; i < (lead + bytes + 3) / 4; i++) ((space uint *)sink)[i] = 0; \
        return sink; \
    }
__ls_SINK_IN(global, __global, 1)
__ls_SINK_IN(local, __local, 0)

/* Where a space has no room for a sink, the start of the object stands in, or else of any there. */
__ls_INLINE size_t __ls_stand_in(__ls_self self, uint space, uint id) {
    if (id < __ls_OBJECTS) return self->objects->base[id];
    size_t base = 0;
    for (uint other = 0; other < __ls_OBJECTS; other++)
        if (self->objects->space[other] == space) base = self->objects->base[other];
    return base;
}

/* `lead` is how far past the pointer the access starts. */
#define __ls_ACCESS_IN(linkage, name, space, sink) \
    linkage space char *__ls_##name##_access(__ls_self self, uint probe, uint mode, uint id, uint lead, \
                                                 uint bytes, space const volatile void *pointer) { \
        if (__ls_check(self, probe, mode, __ls_in_##name, id, (size_t)pointer + lead, lead, bytes)) \
            return (space char *)pointer; \
        return (space char *)(sink); \
    }
#if __ls_MANY_PROBES
/* A branch at each access would treble the build. PoCL 3 crashes on such calls for local memory. */
__ls_ACCESS_IN(__ls_RARE, global, __global, __ls_global_sink((__global char *)self->control, mode, lead, bytes))
#else
__ls_ACCESS_IN(__ls_INLINE, global, __global, __ls_global_sink((__global char *)self->control, mode, lead, bytes))
#endif
#if __ls_GENERIC
__ls_ACCESS_IN(__ls_INLINE, generic, __generic, __ls_global_sink((__global char *)self->control, mode, lead, bytes))
#endif
#if __ls_LOCAL_SINKS
__ls_ACCESS_IN(__ls_INLINE, local, __local, __ls_local_sink(self->sink, mode, lead, bytes))
#else
__ls_ACCESS_IN(__ls_INLINE, local, __local, __ls_stand_in(self, __ls_in_local, id))
#endif
#if __ls_CONSTANT_SINK
__constant uint __ls_zeros[__ls_SINK / 4] __attribute__((aligned(128))) = {0};
__ls_ACCESS_IN(__ls_INLINE, constant, __constant, __ls_zeros)
#else
__ls_ACCESS_IN(__ls_INLINE, constant, __constant, __ls_stand_in(self, __ls_in_constant, id))
#endif

/* One willing item records an array, while the others wait. */
#define __ls_SNAPSHOT_IN(name, space, room) \
    __ls_INLINE void __ls_##name##_snapshot(__ls_self self, uint probe, int willing, uint id, \
                                            space const volatile void *pointer, ulong bytes) { \
        ulong address, words = 0; \
        if (__ls_elect(self, willing && !self->wait) == __ls_lane()) { \
            bytes = min(bytes, min((ulong)(room), (ulong)UINT_MAX)); \
            words = (bytes + 3) / 4; \
        } \
        __ls_emit(self, probe, words ? bytes : 0); \
        for (ulong at = 0; at < 4 * words; at += 4) { \
            uint word = 0; \
            for (uint i = 0; i < 4 && at + i < bytes; i++) \
                word |= (uint)((space const uchar *)pointer)[at + i] << 8 * i; \
            __ls_emit(self, probe, word); \
        } \
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE); \
    }
#if __ls_SNAPSHOTS
#define __ls_ROOM_IN(name) __ls_room(self, __ls_in_##name, id, (size_t)pointer, &address)
__ls_SNAPSHOT_IN(global, __global, __ls_ROOM_IN(global))
__ls_SNAPSHOT_IN(local, __local, __ls_ROOM_IN(local))
__ls_SNAPSHOT_IN(constant, __constant, __ls_ROOM_IN(constant))
__ls_SNAPSHOT_IN(private, __private, bytes)
#if __ls_GENERIC
__ls_SNAPSHOT_IN(generic, __generic, __ls_ROOM_IN(generic))
#endif
#endif

/* Registers the program's own variables. It follows their declarations. */
__ls_INLINE void __ls_program_objects(__ls_self self);
