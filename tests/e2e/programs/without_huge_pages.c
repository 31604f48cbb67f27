/* Usage: without_huge_pages PROGRAM ARG...
 * Runs PROGRAM with transparent huge pages refused by the kernel. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

int main(int argc, char **argv) {
  if (argc < 2) {
    (void)fputs("usage: without_huge_pages PROGRAM ARG...\n", stderr);
    return EXIT_FAILURE;
  }
  if (prctl(PR_SET_THP_DISABLE, 1UL, 0UL, 0UL, 0UL) != 0) {
    perror("PR_SET_THP_DISABLE");
    return EXIT_FAILURE;
  }
  execv(argv[1], argv + 1);
  perror(argv[1]);
  return EXIT_FAILURE;
}
