#!/usr/bin/env bats
# The timer samples malloc and looks at loaded libraries. Neither may hang or crash a program.

load helpers

# library NAME SOURCE ARG...: builds libNAME.so, whose calls are bound when they are first made.
library() {
  "$CC" -shared -fPIC -Wl,-z,lazy "$SCENES/library_$2.c" "${@:3}" -o "lib$1.so"
}

@test "loaders: malloc does not wait for a thread that holds the dynamic linker's lock" {
  timed "$(built native loaders)" list
  reports '.outside.culprits[0].c_function | IN("allocate", "allocate_while_listing")'
}

@test "loaders: nor does a child that was forked while one held it" {
  timed "$(built native loaders)" fork
  reports '.processes == 2'
}

@test "loaders: a library that is loaded later is measured, though nothing else calls malloc" {
  library client client
  timed "$(built native loaders)" lazy "$PWD/libclient.so"
  reports '.outside | .culprits[0].c_function == "take" and .taken_bytes > 5e8 and .held_bytes < 8e6'
}

@test "loaders: a library that is bound to a malloc of its own keeps it" {
  library own malloc
  library client client "$PWD/libown.so"
  timed "$(built native loaders)" deep "$PWD/libclient.so"
  reports 'all(.outside.culprits[]; .c_function != "take")'
}
