/* The record: what one OCaml process measures, and the command reads.
 *
 * It is a file of fixed size in the command's folder, which the process maps and updates as it
 * goes, so it outlives a crash. The mapping holds a lock (flock) on the file: whoever can take that
 * lock knows that the process has ended or called exec. The record lies in the program's memory, so
 * a reader trusts none of it. It does not depend on the OCaml release. */
#ifndef TREEALLOC_TIMER_RECORD_H
#define TREEALLOC_TIMER_RECORD_H

#include "timer/allocator.h"
#include "timer/cause.h"

#include <stdbool.h>
#include <stdint.h>

#define TA_RECORD_PREFIX "record."
/* A process that cannot make its record leaves an empty file, whose name is this and the errno in
 * decimal. Making that needs no disk block and no descriptor, and RLIMIT_FSIZE allows it. */
#define TA_UNRECORDED_PREFIX "unrecorded."
/* The command leaves a file of this name to ask for a map of the whole heap, whatever it costs. */
#define TA_WANTS_MAP "wants-map"
#define TA_RECORD_MAGIC (UINT64_C(0x7472656501000000) + sizeof(struct ta_record))

enum {
  TA_DOMAINS = 128,
  TA_EVENTS = 4096,
  TA_SITES = 1024,
  TA_CULPRITS = 6, /* for each cause */
  TA_HOLDERS = 32,
  TA_OUTER_CALLS = 4,
  TA_CYCLES = 256,
  TA_STAGES = 64,
  TA_AGE_BANDS = 6,
  TA_CODE_FILES = 16,
  TA_MAP_CELLS = 1024,
  TA_HOLE_CLASSES = 48,
  TA_PATH_BYTES = 1024,
  TA_PAUSE_STEPS = 32, /* buckets of the histogram for each doubling of a pause's length */
  TA_PAUSE_BUCKETS = 40 * TA_PAUSE_STEPS,
  TA_UNVISITED = 255, /* as a cell's free_percent: the walk did not reach it */
};

enum ta_phase { TA_MINOR, TA_MARK, TA_SWEEP, TA_COMPACT, TA_FINALISE, TA_OTHER, TA_PHASES };

/* Figures that can be summed over domains and processes. The indexes below TA_PHASES are those of
 * enum ta_phase, and hold the nanoseconds of CPU time in each phase. */
enum ta_count {
  TA_EXPLICIT_NS = TA_PHASES, /* the part of the phases in Gc.major, full_major and compact */
  TA_FREE_LIST_NS,            /* the part spent searching the free list */
  TA_STACK_SCAN_NS,           /* the part of TA_MINOR spent scanning stacks and other roots */
  TA_WEAK_NS,                 /* OCaml 5: the part that marks and sweeps ephemerons */
  TA_PREEMPTED_NS,            /* OCaml 5: off the CPU in the middle of the collector's work */
  TA_MINOR_WORDS,
  TA_PROMOTED_WORDS,
  TA_MAJOR_WORDS,
  TA_MINORS_JOINED, /* the minor collections in which this domain took part */
  TA_FORCED_CYCLES,
  TA_PAUSES,
  TA_LOST_EVENT_WORDS,
  TA_STACK_BYTES,         /* the stack's depth at each of those collections, summed */
  TA_GROWN_WORDS,         /* by which the major heap has grown */
  TA_GROWN_IN_VAIN_WORDS, /* each growth, times the share of the heap that was free but unusable */
  TA_PACE,                /* the work that was asked of major slices, in any unit */
  TA_CUSTOM_PACE,         /* the part of that which custom blocks caused */
  TA_WEAK_KEYS,           /* in weak arrays and ephemerons, when they were last counted */
  TA_WEAK_KEY_PAIRS,      /* the square of that number in each array, summed */
  TA_WEAK_WATCHED,        /* keys that were watched through a cycle */
  TA_WEAK_FETCHED,        /* those that the program marked, by fetching them */
  /* Promoted blocks, by the words that were allocated after them: over half of the minor heap, over
   * a quarter, and so on. The last band has all the youngest. */
  TA_SURVIVORS,
  /* These belong to the process, and are kept with domain 0. */
  TA_MINOR_COLLECTIONS = TA_SURVIVORS + TA_AGE_BANDS,
  TA_MAJOR_CYCLES,
  TA_COMPACTIONS,
  TA_AUTOMATIC_COMPACTIONS,
  TA_COUNTS
};

/* Flags for the reasons why some of a record's figures are unknown. */
enum ta_gap {
  TA_GAP_HOOKS = 1,          /* the program replaced the collector's hooks: no times */
  TA_GAP_FINALISE_HOOKS = 2, /* it replaced the finalisers' hooks: no time for finalisers */
  TA_GAP_EVENTS = 4,         /* runtime events were lost, paused or unreadable: no times */
  TA_GAP_FREE_LIST = 8,      /* the runtime has no free list, so no figures about one */
  TA_GAP_DOMAINS = 16,       /* more than TA_DOMAINS at once: no times */
};

/* The collector's settings, as in Gc.control. */
struct ta_settings {
  uint64_t allocator; /* TA_NO_ALLOCATOR until the runtime has started */
  uint64_t minor_heap_words, space_overhead, custom_major_ratio, custom_minor_ratio;
  uint64_t allocation_policy, max_overhead, heap_increment; /* OCaml 4 alone has these */
};

/* One domain's figures; OCaml 4 has only domain 0. Throughout the record, a name that ends in `at`
 * is an instant, in nanoseconds of CLOCK_MONOTONIC. */
struct ta_domain {
  uint64_t first_at, last_at; /* 0 if the domain never ran */
  uint64_t counts[TA_COUNTS];
  uint64_t open_pause_ns; /* the latest pause: counted, but not in the histogram yet */
  uint64_t max_pause_ns, max_stack_bytes;
};

/* One piece of the collector's work, for the timeline: its start, and its length in wall time. */
struct ta_event {
  uint64_t at, ns : 48, domain : 12, phase : 3, is_explicit : 1;
};

/* An executable, a library or a bytecode file. The command reads names from it after the run, if
 * its time of modification shows that it has not been replaced. */
struct ta_code_file {
  uint64_t modified_ns;
  char path[TA_PATH_BYTES];
};

/* A place in the program that allocates, with the sums of its samples. `pc` and `client` are its
 * key. The client is the function on whose behalf the standard library allocates. */
struct ta_site {
  uint64_t pc;     /* 0 if the slot is empty */
  uint64_t client; /* a number that tells one client from another, or 0 */
  uint64_t offset; /* the address as its ELF file has it, or the offset into the bytecode */
  uint64_t young_words, major_words, samples;
  uint64_t promoted_words; /* the part of `young_words` that survived */
  uint32_t code_file;      /* TA_CODE_FILES if unknown */
  uint32_t line;
  char function[88], file[72]; /* from the frame's descriptor; empty if that has none */
  char client_name[72];
  /* Places in the program's file that may be the client's call, innermost first; or 0. */
  uint32_t outer_offsets[TA_OUTER_CALLS];
};

/* The collector's work that one cause has brought about. Promotion and large blocks have only
 * `cycles`: the rest of the work is theirs. */
struct ta_caused {
  uint64_t cycles, minors, ns;
};

/* A place in the program that is behind some of that. Its `samples` count the occasions. */
struct ta_culprit {
  struct ta_site site;
  uint64_t ns;
};

/* The end of a major cycle, and its enum ta_cause. */
struct ta_cycle {
  uint64_t at, cause;
};

/* Memory from malloc, by sampling. It has set a new peak `rises` times, last at `peak_at`. */
struct ta_malloc_sums {
  uint64_t taken_bytes, held_bytes, peak_bytes;
  uint64_t rises, peak_at;
};

/* A call of malloc in C code, and the OCaml code that has led to it, whose `pc` may be 0. */
struct ta_holder {
  struct ta_site c_site, site;
  struct ta_malloc_sums holding;
  uint64_t silent_samples; /* see ta_malloc_has_silent_owner */
};

/* The figures at one moment. Only a cycle's marking has the last two. */
struct ta_stage {
  uint64_t at, allocated_words, major_words, heap_words, live_words, weak_keys;
};

/* Stages in order, about `gap_words` of allocation apart, and the latest. */
struct ta_course {
  uint64_t count, gap_words;
  struct ta_stage stages[TA_STAGES];
};

/* The free space of the major heap at one moment. For the map, the heap is cut into cells of equal
 * size, in address order. */
struct ta_survey {
  uint64_t at; /* 0 if there is none, or while it is written */
  uint64_t heap_words, free_words, walked_words, largest_words, cell_words;
  struct {
    uint64_t count, words;
  } holes[TA_HOLE_CLASSES]; /* class n starts at 2^n words */
  struct ta_cell {
    uint32_t holes;
    uint8_t free_percent; /* or TA_UNVISITED */
    uint8_t starts_chunk;
  } cells[TA_MAP_CELLS];
};

/* The part that the command reads again and again while the process runs. */
struct ta_record_head {
  uint64_t magic; /* written last */
  uint64_t pid, pid_namespace;
  uint64_t start_at, exit_at; /* `exit_at` stays 0 if the process does not call exit */
  uint64_t cpu_before_ns;     /* what the process had used before `start_at` */
  uint64_t cpu_ns, gc_ns;
  uint64_t heap_bytes, live_bytes, rss_bytes; /* 0 if unknown */
  uint64_t anonymous_bytes;                   /* the part of the RSS that is in no file */
  uint64_t peak_heap_bytes, peak_live_bytes, peak_rss_bytes;
};

struct ta_record {
  struct ta_record_head head;
  char release[8];
  uint32_t is_native, gaps;
  /* OCaml 5 keeps a ring of events in OCAML_RUNTIME_EVENTS_DIR only because the timer asked it to.
   */
  uint64_t has_own_ring;
  /* When the collector's current interval began, or 0 if the program is running; and its phase.
   * With these the command can count that interval if the process is killed during it. */
  uint64_t busy_at, busy_phase;
  struct ta_settings settings, startup_settings;
  uint64_t domain_count; /* those from this one up have never run */
  struct ta_domain domains[TA_DOMAINS];
  uint64_t pauses[TA_PAUSE_BUCKETS]; /* a histogram: see ta_pause_bucket */
  /* Each slot of `events` holds the longest of 2^events_shift consecutive events. */
  uint64_t events_seen, events_shift;
  struct ta_event events[TA_EVENTS];
  struct ta_code_file code_files[TA_CODE_FILES];     /* the first is the program */
  uint64_t sampled_young_words, sampled_major_words; /* also those of evicted sites */
  struct ta_site sites[TA_SITES];
  struct ta_survey survey;
  struct ta_caused caused[TA_CAUSES];
  struct ta_culprit culprits[TA_CAUSES][TA_CULPRITS];
  uint64_t cycles_seen, cycles_shift; /* `cycles` has one in each 2^cycles_shift */
  struct ta_cycle cycles[TA_CYCLES];
  struct ta_course progress, markings;
  struct ta_malloc_sums outside; /* all that is not for the heaps */
  struct ta_holder holders[TA_HOLDERS];
};

_Static_assert(sizeof(struct ta_record) <= 1 << 19, "docs/time.md promises at most 0.5 MiB");

/* The histogram's bucket for a pause. Each doubling of the length is cut into TA_PAUSE_STEPS equal
 * buckets, so a bucket's width is at most 1/32 of the length at which it starts. */
static inline unsigned ta_pause_bucket(uint64_t ns) {
  if (ns < TA_PAUSE_STEPS)
    return (unsigned)ns;
  const unsigned shift = (unsigned)(__builtin_clzll(TA_PAUSE_STEPS) - __builtin_clzll(ns));
  const unsigned bucket = shift * TA_PAUSE_STEPS + (unsigned)(ns >> shift);
  return bucket < TA_PAUSE_BUCKETS ? bucket : TA_PAUSE_BUCKETS - 1;
}

static inline uint64_t ta_pause_bucket_start_ns(unsigned bucket) {
  if (bucket < TA_PAUSE_STEPS)
    return bucket;
  return (uint64_t)(TA_PAUSE_STEPS + bucket % TA_PAUSE_STEPS) << (bucket / TA_PAUSE_STEPS - 1);
}

static inline void ta_raise_to(uint64_t *peak, uint64_t figure) {
  if (*peak < figure)
    *peak = figure;
}

/* For a figure to which several threads may add at once. */
static inline void ta_add_to(uint64_t *figure, uint64_t amount) {
  __atomic_fetch_add(figure, amount, __ATOMIC_RELAXED);
}

static inline uint64_t ta_least(uint64_t a, uint64_t b) {
  return a < b ? a : b;
}

/* `a` - `b`, or 0 if `b` is the larger. */
static inline uint64_t ta_excess(uint64_t a, uint64_t b) {
  return a > b ? a - b : 0;
}

#endif
