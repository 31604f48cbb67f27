# timer.so, which `treealloc time` has the loader open in each OCaml process.

TIMER_FAMILY := integration/ocaml$(basename $(OCAML_RELEASE))/timer
$(eval $(call module_rules,timer,$(call sources,integration/timer $(TIMER_FAMILY))))

# The command reads a process's figures from Linux as the module does.
build/bin/treealloc: \
  $(call objects,pie,integration/timer/system.c $(call sources,integration/command/time/names))
