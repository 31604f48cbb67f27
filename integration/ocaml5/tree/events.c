/* The runtime logs the phases of its collections, whether or not anything listens. Those calls are
 * where our copier, our marker and the depot get their turn. See the file `shortcuts.redirects`. */
#include "integration/ocaml5/tree/heaps.h"
#include "integration/ocaml5/tree/marker.h"
#include "integration/ocaml5/tree/promote.h"
#include "integration/ocaml5/tree/slices.h"
#include "integration/ocaml5/tree/waiting.h"

TA_SHARED __typeof__(caml_ev_begin) treealloc_ev_begin;
TA_SHARED __typeof__(caml_ev_counter) treealloc_ev_counter;

void treealloc_ev_begin(ev_runtime_phase phase) {
  caml_ev_begin(phase);
  if (phase == EV_MINOR_REMEMBERED_SET)
    ta_promote_remembered();
  else if (phase == EV_MAJOR_MARK)
    ta_marker_work();
}

void treealloc_ev_counter(ev_runtime_counter counter, uint64_t amount) {
  caml_ev_counter(counter, amount);
  if (counter == EV_C_MAJOR_WORK_COUNTER) {
    ta_slices_hold_back(amount);
    ta_marker_begin_slice(amount);
    ta_depot_yield(&ta_world.depot);
    ta_yield_to_laggards(amount);
  }
}
