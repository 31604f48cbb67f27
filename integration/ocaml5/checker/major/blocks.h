/* What integration/common/checker/host_major.h asks about a single block of the major heap. */
#ifndef TREEALLOC_INTEGRATION_OCAML5_CHECKER_MAJOR_BLOCKS_H
#define TREEALLOC_INTEGRATION_OCAML5_CHECKER_MAJOR_BLOCKS_H

#endif
