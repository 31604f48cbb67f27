#include "integration/common/checker/young/unmarshalled.h"

#include "checker/memcheck.h"
#include "checker/schedule.h"
#include "integration/common/checker/checker.h"
#include "integration/common/checker/sites.h"
#include "integration/common/checker/wrap.h"
#include "integration/common/checker/young/area.h"

DECLARE_REAL(caml_input_value);
DECLARE_REAL(caml_input_value_from_bytes);

enum { ALWAYS_PROMOTED = 16 };

static value promote(struct ta_entry entry, value result) {
  static struct ta_schedule schedule;
  if ((ta_memcheck_mode == TA_MEMCHECK_OFF && ta_checker.options.stress == 0) || Is_long(result) ||
      !ta_area_holds((const void *)result))
    return result;
  const ta_stack site = ta_site_here(entry);
  if (!ta_schedule_due(0, site, ta_schedule_visit(&schedule, site), ALWAYS_PROMOTED))
    return result;
  CAMLparam1(result);
  caml_minor_collection();
  CAMLreturn(result);
}

value caml_input_value(value channel) {
  return promote(TA_ENTRY(), REAL(caml_input_value)(channel));
}

value caml_input_value_from_bytes(value bytes, value offset) {
  return promote(TA_ENTRY(), REAL(caml_input_value_from_bytes)(bytes, offset));
}
