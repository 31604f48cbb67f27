#include "integration/common/checker/stubs/lock.h"

#include "checker/finding.h"
#include "checker/memcheck.h"
#include "checker/memory.h"
#include "checker/schedule.h"
#include "checker/stacks.h"
#include "integration/common/checker/checker.h"
#include "integration/common/checker/code.h"
#include "integration/common/checker/culprit.h"
#include "integration/common/checker/host_major.h"
#include "integration/common/checker/report.h"
#include "integration/common/checker/sites.h"
#include "integration/common/checker/stubs/calls.h"
#include "integration/common/checker/stubs/stress.h"
#include "integration/common/checker/stubs/unlocked_roots.h"
#include "integration/common/checker/stubs/watch.h"
#include "integration/common/checker/trap.h"
#include "integration/common/checker/wrap.h"
#include "integration/common/checker/young/area.h"
#include "integration/common/family.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <time.h>

DECLARE_REAL(caml_enter_blocking_section);
DECLARE_REAL(caml_enter_blocking_section_no_pending);
DECLARE_REAL(caml_leave_blocking_section);

/* Protecting costs time in proportion to the heap. So each place that releases the lock gets it
 * on its first (always_protected_words / words of heap) visits, and then ever more rarely. */
static const double always_protected_words = 0x1p26;

enum { GRACE_MS = 200, MOST_WAITS = 4 };

static void (*next_enter_hook)(void);
static void (*next_leave_hook)(void);

/* A thread is inside from when it takes the lock until it enters a blocking section. One that
 * has only yielded to another thread still counts, because it resumes without calling the hooks. */
static atomic_size_t threads_inside;
static atomic_size_t threads_seen;
_Thread_local bool ta_lock_inside;
static _Thread_local bool was_inside, hid_heap;
static _Thread_local uintptr_t taker;
static _Thread_local ta_stack release_site;
/* The heap is protected, and errno was not EFAULT already, so an EFAULT there would be news. */
static _Thread_local bool efault_would_tell;
static pthread_key_t exit_key;

static struct range {
  uintptr_t start;
  size_t bytes;
} * hidden;
static size_t hidden_count;
static atomic_bool hiding;

bool ta_lock_is_only_ours(void) {
  return ta_lock_is_held() || hid_heap;
}

bool ta_lock_is_released_by_stub(void) {
  return release_site != TA_NO_STACK && !ta_lock_is_held();
}

uintptr_t ta_lock_unknown_taker(void) {
  return taker;
}

atomic_uint ta_lock_reporters;
static _Thread_local bool reporting;

void ta_lock_begin_report(void) {
  reporting = true;
  ta_lock_reporters++;
}

void ta_lock_end_report(void) {
  ta_lock_reporters--;
  reporting = false;
}

static void sleep_ms(long ms) {
  const int saved_errno = errno;
  nanosleep(&(struct timespec){.tv_nsec = ms * 1000 * 1000}, NULL);
  errno = saved_errno;
}

void ta_lock_await_report(void) {
  while (ta_lock_reporters != 0 && !reporting)
    sleep_ms(1);
}

void ta_lock_suspect_others(void) {
  static atomic_uint waits;
  if (threads_seen > 1 && waits++ < MOST_WAITS)
    sleep_ms(GRACE_MS);
  ta_lock_await_report();
}

TA_COLD static void report_call(const char *name) {
  ta_lock_begin_report();
  ta_found(ta_caught_in_the_act(TA_USE_WITHOUT_LOCK, ta_stub_function()), "%s was called %s", name,
           was_inside ? "without the runtime system"
                      : "by a thread that the runtime does not know");
  ta_lock_end_report();
}

/* Before the runtime starts and after it has shut down, there is no lock to hold. */
void ta_lock_require(const char *name) {
  if (!ta_lock_is_held() && threads_seen != 0 && !ta_checker.shut_down)
    report_call(name);
}

void ta_lock_excuse_efault(void) {
  efault_would_tell = false;
}

static void come_inside(void) {
  threads_inside += !ta_lock_inside;
  threads_seen += !was_inside;
  ta_lock_inside = was_inside = true;
  pthread_setspecific(exit_key, &exit_key);
}

static void go_outside(void) {
  threads_inside -= ta_lock_inside;
  ta_lock_inside = false;
}

static void end_thread(void *unused) {
  (void)unused;
  go_outside();
  ta_unlocked_roots_thread_ends();
}

static void forget_other_threads(void) {
  threads_inside = ta_lock_inside;
  ta_lock_reporters = 0;
}

void ta_lock_start(void) {
  pthread_key_create(&exit_key, end_thread);
  pthread_atfork(NULL, NULL, forget_other_threads);
  come_inside();
}

static void note_hidden(const void *start, const void *end) {
  static size_t capacity;
  const uintptr_t page = (uintptr_t)start & -ta_page_bytes();
  hidden = ta_make_room(hidden, hidden_count, &capacity, sizeof *hidden);
  hidden[hidden_count++] = (struct range){page, ((uintptr_t)end - page) & -ta_page_bytes()};
}

static void set_access(bool accessible) {
  for (size_t i = 0; i < hidden_count; i++)
    ta_protect((void *)hidden[i].start, hidden[i].bytes, accessible);
}

static void hide_heap(void) {
  hidden_count = 0;
  const struct ta_window *window = &ta_area.windows[ta_domain_index()];
  note_hidden((const void *)window->start, (const void *)window->end);
  ta_major_each_range(note_hidden);
  ta_trap_install();
  hiding = hid_heap = true;
  set_access(false);
}

bool ta_lock_hides(const void *address) {
  for (size_t i = 0; hiding && i < hidden_count; i++)
    if ((uintptr_t)address - hidden[i].start < hidden[i].bytes)
      return true;
  return false;
}

bool ta_lock_expose_heap(void) {
  if (!hiding)
    return false;
  set_access(true);
  hiding = false;
  return true;
}

void ta_lock_taken(void) {
  if (ta_lock_inside)
    return;
  ta_lock_expose_heap();
  come_inside();
}

/* The heap is protected in the runtime's hooks, and not in our wrappers, because
 * caml_enter_blocking_section runs pending signal handlers, which need the heap, before it calls
 * its hook. */
static void enter_hook(void) {
  static struct ta_schedule schedule;
  const int saved_errno = errno;
  ta_watch_settle();
  const ta_stack site = release_site;
  const bool hide = site != TA_NO_STACK && ta_lock_inside && threads_inside == 1 &&
                    ta_domain_is_alone() &&
                    ta_schedule_due(0, site, ta_schedule_visit(&schedule, site),
                                    always_protected_words / (double)ta_major_words()) &&
                    !ta_is_suppressed(ta_stub_function());
  efault_would_tell = hide && saved_errno != EFAULT;
  ta_keep_domain_state();
  ta_unlocked_roots_release(site);
  go_outside();
  if (hide)
    hide_heap();
  errno = saved_errno;
  next_enter_hook();
}

static void leave_hook(void) {
  /* A system call that is given a protected page raises no signal, but fails with EFAULT. */
  const bool refused = efault_would_tell && hiding && errno == EFAULT;
  next_leave_hook();
  taker = 0;
  ta_lock_taken();
  hid_heap = false;
  if (refused)
    ta_found((struct ta_finding){.fault = TA_USE_WITHOUT_LOCK,
                                 .culprit = ta_culprit_in_c_at(release_site)},
             "a system call failed with EFAULT while the heap was protected, so it was probably "
             "given an address there");
}

/* Puts our hooks in front of the current ones. It is repeated at each release of the lock,
 * because the threads library overwrites the hooks when it starts. */
static void install_hooks(void) {
  static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  if (caml_enter_blocking_section_hook == enter_hook &&
      caml_leave_blocking_section_hook == leave_hook)
    return;
  pthread_mutex_lock(&mutex);
  if (caml_enter_blocking_section_hook != enter_hook) {
    next_enter_hook = caml_enter_blocking_section_hook;
    caml_enter_blocking_section_hook = enter_hook;
  }
  if (caml_leave_blocking_section_hook != leave_hook) {
    next_leave_hook = caml_leave_blocking_section_hook;
    caml_leave_blocking_section_hook = leave_hook;
  }
  pthread_mutex_unlock(&mutex);
}

/* Where the program's C code is releasing the lock. It is TA_NO_STACK if the runtime itself is,
 * as for input and output, because we trust the runtime and do not protect the heap then. */
static ta_stack site_of_release(struct ta_entry entry) {
  install_hooks();
  return !ta_is_runtime_code(entry.caller) && ta_calls_enter_runtime(entry) ? ta_site_here(entry)
                                                                            : TA_NO_STACK;
}

void caml_enter_blocking_section(void) {
  const ta_stack site = site_of_release(TA_ENTRY());
  if (site != TA_NO_STACK)
    ta_stress(site);
  release_site = site;
  REAL(caml_enter_blocking_section)();
}

void caml_enter_blocking_section_no_pending(void) {
  release_site = site_of_release(TA_ENTRY());
  REAL(caml_enter_blocking_section_no_pending)();
}

TA_COLD static void report_taken_twice(void) {
  ta_found(ta_caught_in_the_act(TA_LOCK_TAKEN_TWICE, ta_stub_function()),
           "caml_acquire_runtime_system was called with no release before it");
}

void caml_leave_blocking_section(void) {
  const struct ta_entry entry = TA_ENTRY();
  const bool by_program = ta_is_outside_caller(entry.caller);
  const int saved_errno = errno;
  if (by_program && ta_lock_inside && ta_lock_is_held())
    report_taken_twice();
  else if (by_program)
    ta_unlocked_roots_before_acquire(entry);
  /* If the thread was never registered, the runtime is about to follow a null pointer. */
  if (!was_inside)
    ta_trap_install();
  taker = by_program ? entry.caller : 0;
  errno = saved_errno;
  REAL(caml_leave_blocking_section)();
  taker = 0;
  /* A new thread starts here, perhaps before the hooks are in place. */
  ta_lock_taken();
  if (by_program)
    ta_unlocked_roots_after_acquire(entry);
  else
    ta_unlocked_roots_forget();
}
