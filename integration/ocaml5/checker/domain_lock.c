#include "integration/ocaml5/checker/domain_lock.h"

#include "integration/common/checker/stubs/lock.h"
#include "integration/common/checker/wrap.h"

DECLARE_REAL(caml_acquire_domain_lock);
extern TA_SHARED _Noreturn void REAL(caml_bad_caml_state)(void);

_Thread_local caml_domain_state *ta_kept_domain_state;

/* A new thread takes the lock by this call, without leaving a blocking section. */
void caml_acquire_domain_lock(void) {
  REAL(caml_acquire_domain_lock)();
  ta_lock_taken();
}

/* The runtime's functions and macros call this when they find that the thread has no Caml_state. */
void caml_bad_caml_state(void) {
  ta_lock_require("a function or macro of the runtime");
  REAL(caml_bad_caml_state)();
}
