/* Our standard input, replayed so that every run reads the same bytes. A file is rewound. A pipe is
 * saved as the runs read it, so one that never ends delays nothing. A terminal reads as empty. */
#ifndef TREEALLOC_COMMAND_TUNE_REPLAY_H
#define TREEALLOC_COMMAND_TUNE_REPLAY_H

#include <sys/types.h>

struct ta_replay {
  int descriptor; /* to become the run's standard input; closed on exec */
  pid_t feeder;   /* the process that writes to it, or 0 */
};

/* Call once, first. What a pipe has given is kept in `folder`. */
void ta_replay_prepare(const char *folder);

struct ta_replay ta_replay_open(void);

/* Ends the command if the run cannot have had all of its input. */
void ta_replay_close(struct ta_replay input);

#endif
