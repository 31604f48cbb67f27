# timer.so, which `treealloc time` has the loader open in each OCaml process.

$(eval $(call module_rules,timer,$(call sources,timer integration/$(FAMILY)/timer)))
