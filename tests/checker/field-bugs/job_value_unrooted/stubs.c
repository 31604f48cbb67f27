/* One stub keeps a value in a malloc'd job without registering it; another reads it
   after collections have moved it. */
#include <caml/alloc.h>
#include <caml/fail.h>
#include <caml/memory.h>
#include <caml/mlvalues.h>
#include <stdlib.h>

#define NOINLINE __attribute__((noinline))

struct job {
  struct job *next;
  long offset;
  value receipt;
};
static struct job *pending;
static long next_offset;

NOINLINE value submit_publish_job(value receipt) {
  struct job *job = malloc(sizeof *job);
  if (job == NULL)
    caml_raise_out_of_memory();
  job->offset = next_offset++;
  job->receipt = receipt;
#ifdef FIXED
  caml_register_generational_global_root(&job->receipt);
#endif
  job->next = pending;
  pending = job;
  return Val_unit;
}

NOINLINE value collect_finished_job(value unit) {
  CAMLparam1(unit);
  CAMLlocal1(result);
  struct job *job = pending;
  if (job == NULL)
    caml_raise_not_found();
  pending = job->next;
  result = caml_alloc_tuple(2);
  Store_field(result, 0, Val_long(job->offset));
  Store_field(result, 1, job->receipt);
#ifdef FIXED
  caml_remove_generational_global_root(&job->receipt);
#endif
  free(job);
  CAMLreturn(result);
}
