/* How the timer's module, in either family, starts the record of its process. */
#ifndef TREEALLOC_INTEGRATION_COMMON_TIMER_START_H
#define TREEALLOC_INTEGRATION_COMMON_TIMER_START_H

#include "integration/preload/module.h"
#include "timer/recorder.h"

/* Fills in the release of `runtime` and whether it is native, and opens the record in the folder
 * that the command gave to the loader. `runtime` must last as long as the process. Returns false if
 * there can be no record. The command has then been told why, and the module must do nothing more.
 */
bool ta_timer_start(const struct ta_attachment *attachment, struct ta_recorded_runtime *runtime);

/* Call in a forked child: the modules that both families use let go of the parent's record. */
void ta_timer_forget(void);

#endif
