# timer.so, which `treealloc time` has the loader open in each OCaml process.

TIMER_FAMILY := integration/ocaml$(basename $(OCAML_RELEASE))/timer
$(eval $(call module_rules,timer,$(call sources,integration/timer $(TIMER_FAMILY))))
