/* Under --stress, a crash is a finding: it is most likely a fault of a stub's that a forced
 * collection has exposed, and that no other check has caught. */
#ifndef TREEALLOC_INTEGRATION_COMMON_CHECKER_CRASH_H
#define TREEALLOC_INTEGRATION_COMMON_CHECKER_CRASH_H

/* From now on, reports each fault of the processor's and each call of abort that would end the
 * process. A signal that the program handles, or that is sent with kill, is left alone. Call it
 * once, before main. */
void ta_crash_start(void);

#endif
