/* Figures as people read them. NAN stands for one that is unknown, and is shown so. */
#ifndef TREEALLOC_COMMAND_REPORT_FORMAT_H
#define TREEALLOC_COMMAND_REPORT_FORMAT_H

#include "command/base/terminal.h"

struct ta_label ta_seconds(double seconds);                /* 1.25 ms */
struct ta_label ta_bytes(double bytes);                    /* 1.25 MiB */
struct ta_label ta_count(double count);                    /* 1250, 1.25M */
struct ta_label ta_counted(double count, const char *one); /* 1 hole, 2 holes */
struct ta_label ta_percent(double share);                  /* 1.2%, 12% */
struct ta_label ta_parameter(double words);                /* 256k, as OCAMLRUNPARAM has it */
struct ta_label ta_killed(int signal_number);              /* killed by signal 9 (Killed) */

#endif
