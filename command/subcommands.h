/* The subcommands, one folder each; flags/ has `link` too. They share three more:
 *
 *   base/    arguments, messages, text and JSON
 *   launch/  finds the user's program, has a module preloaded into it, and runs it
 *   report/  what `time` and `tune` print and write, from their JSON alone
 *
 * Each takes its own name as argv[0], and returns the exit status. */
#ifndef TREEALLOC_COMMAND_SUBCOMMANDS_H
#define TREEALLOC_COMMAND_SUBCOMMANDS_H

int ta_run_main(int argc, char **argv);
int ta_time_main(int argc, char **argv);
int ta_tune_main(int argc, char **argv);
int ta_heap_main(int argc, char **argv);
int ta_check_main(int argc, char **argv);
int ta_flags_main(int argc, char **argv);
int ta_link_main(int argc, char **argv);

#endif
