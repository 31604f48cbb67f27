/* A root is registered while it still holds what its memory was last used for. */
#include <caml/alloc.h>
#include <caml/memory.h>
#include <caml/mlvalues.h>
#include <stdlib.h>
#include <string.h>

#define NOINLINE __attribute__((noinline))

struct session {
  long id, flags;
  value greeting;
};
#define Session_val(v) (*(struct session **)Data_abstract_val(v))

static NOINLINE struct session *new_session(void) {
  struct session *session = malloc(sizeof *session);
  memset(session, 0x5a, sizeof *session); /* as a debugging allocator leaves it */
  return session;
}

NOINLINE value open_session(value unit) {
  (void)unit;
  struct session *session = new_session();
#ifdef FIXED
  session->greeting = Val_unit;
#endif
  caml_register_global_root(&session->greeting);
  value greeting = caml_copy_string("hello");
  session->greeting = greeting;
  value handle = caml_alloc(1, Abstract_tag);
  Session_val(handle) = session;
  return handle;
}

NOINLINE value session_greeting(value handle) {
  return Session_val(handle)->greeting;
}
