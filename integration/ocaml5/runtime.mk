# OCaml 5's runtime keeps its own allocator, so the checker wraps a plain copy.

# $1 names the kind of code, and $2 is the suffix of its archives.
define runtime_rules
build/obj/$1/libasmrun.a build/obj/$1/libcamlrun.a: build/obj/$1/lib%.a: \
  .ocamllib/lib%$2.a config.mk $(GATHER_CODE)
	$$(call SAY,COPY)
	$$Qcat $$< >$$@
	$$Q$$(TOOLS) $(GATHER_CODE) treealloc_runtime $$@
endef

# What tells ocamlc where the runtimes are. $(call header_of,FILE,BIN) prints it, for that folder.
HEADERS := runtime-launch-info
header_of = printf 'sh\n%s\0\n' $(call quote,$2)
