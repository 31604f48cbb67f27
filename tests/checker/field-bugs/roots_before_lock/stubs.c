/* A callback from C registers its local roots before it takes the runtime lock back,
   so they join the list of whichever thread is running. */
#include <caml/alloc.h>
#include <caml/callback.h>
#include <caml/memory.h>
#include <caml/mlvalues.h>
#include <caml/threads.h>
#include <stdio.h>
#include <unistd.h>

#define NOINLINE __attribute__((noinline))

/* The C library: it reports each block that it has moved. */
static NOINLINE void transfer_blocks(int count, void (*report)(void *, int), void *context) {
  for (int block = 0; block < count; block++) {
    usleep(300);
    report(context, block);
  }
}

static NOINLINE void deliver_progress(void *handler, int block) {
  char text[32];
#ifdef FIXED
  caml_acquire_runtime_system();
#endif
  CAMLparam0();
  CAMLlocal2(label, event);
#ifndef FIXED
  caml_acquire_runtime_system();
#endif
  snprintf(text, sizeof text, "block %d", block);
  label = caml_copy_string(text);
  event = caml_alloc_tuple(2);
  Store_field(event, 0, Val_int(block));
  Store_field(event, 1, label);
  caml_callback(*(value *)handler, event);
  CAMLdrop;
  caml_release_runtime_system();
}

NOINLINE value start_transfer(value count, value handler) {
  CAMLparam2(count, handler);
  int blocks = Int_val(count);
  caml_release_runtime_system();
  transfer_blocks(blocks, deliver_progress, &handler);
  caml_acquire_runtime_system();
  CAMLreturn(Val_unit);
}
