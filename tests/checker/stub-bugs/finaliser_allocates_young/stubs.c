#include <caml/alloc.h>
#include <caml/custom.h>
#include <caml/mlvalues.h>

#define NOINLINE __attribute__((noinline))

static long returned;

static NOINLINE void finalize_ticket(value ticket) {
  (void)ticket;
#ifdef FIXED
  returned++;
#else
  returned = Int64_val(caml_copy_int64(returned + 1)); /* BUG: inside a minor collection */
#endif
}

static struct custom_operations ticket_ops = {.identifier = "corpus.ticket",
                                              .finalize = finalize_ticket};

value issue_ticket(value unit) {
  (void)unit;
  return caml_alloc_custom(&ticket_ops, sizeof(long), 0, 1);
}

value tickets_returned(value unit) {
  (void)unit;
  return Val_long(returned);
}
