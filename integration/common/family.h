/* The one header through which the code in integration/common/ sees OCaml's runtime.
 *
 * A family is the releases that share a runtime's design: OCaml 4 or OCaml 5. Each has a family.h
 * that includes the runtime's headers and defines the same set of names. This file picks the one
 * for the OCaml that the build is configured for. */
#ifndef TREEALLOC_INTEGRATION_COMMON_FAMILY_H
#define TREEALLOC_INTEGRATION_COMMON_FAMILY_H

#include <caml/version.h>

#if OCAML_VERSION_MAJOR == 4
#include "integration/ocaml4/family.h"
#else
#include "integration/ocaml5/family.h"
#endif

#endif
