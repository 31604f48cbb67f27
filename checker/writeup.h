/* Turns a finding into its report, and into the fields that checker/protocol.h lists. It does not
 * use malloc or stdio's streams, which the faulty code may have locked or damaged. */
#ifndef TREEALLOC_CHECKER_WRITEUP_H
#define TREEALLOC_CHECKER_WRITEUP_H

#include "checker/finding.h"

/* Notes how the program was started. Call it once, before the others. */
void ta_writeup_start(struct ta_report_settings given);

/* Writes the finding as a file for `treealloc check`, and returns whether all of it went in. One
 * thread at a time may call this or the next. */
bool ta_writeup_save(const struct ta_finding *finding, int file);

/* Prints the whole report on standard error. */
void ta_writeup_print(const struct ta_finding *finding);

/* Changes the count in a file that ta_writeup_save has written. */
void ta_writeup_recount(int file, uint64_t count);

#endif
