#!/usr/bin/env bats
# The own tests of libraries with C stubs, which docs/libraries.md lists.

load helpers

@test "bigstringaf" {
  library ocaml-bigstringaf 0.10.0
  dune_suite lib_test
}

@test "cairo2" {
  library ocaml-cairo2 0.6.5
  known_to_valgrind 'test_for_stream.exe: memory-error in caml_cairo_surface_finish'
  dune_suite tests
}

@test "cstruct" {
  library ocaml-cstruct 6.2.0
  dune_suite lib_test
}

@test "ctypes" {
  library ocaml-ctypes 0.23.0
  without_valgrind
  known 'test_cstdlib.exe: crash in ctypes_string_of_cstring'
  sometimes 'test_higher_order.exe: crash in (ctypes_call|cstubs_.*_callback_returns_funptr)'
  dune_suite tests/test-{arrays,bigarrays,callback_lifetime,complex,cstdlib,finalisers,funptrs} \
    tests/test-{higher_order,ldouble,lifetime,lwt-jobs,marshal,passing-ocaml-values,roots,threads}
}

@test "expat" {
  library ocaml-expat 1.3.0
  rm -f unittest.opt
  make OCAMLPARAM="g=1,$OCAMLPARAM" unittest.opt
  suite ./unittest.opt
}

@test "extunix" {
  library ocaml-extunix 0.4.3
  dune_suite test
}

@test "gsl" {
  library ocamlgsl 1.25.1
  known 'multimin_ex.exe: use-after-free in gsl_multimin_callback_fdf' \
    'multiroot_ex.exe: use-after-free in gsl_multiroot_callback'
  # It has examples in place of tests. Those that are left out draw graphs, or are slow.
  programs_suite examples/{blas,bspline,cheb,combi,deriv,eigen,fit,integration,linalg,min}_ex.exe \
    examples/{multimin,multiroot,permut,qrng,root,stats,sum}_ex.exe examples/fft_{c,hc}.exe
}

@test "inotify" {
  library ocaml-inotify 2.6
  dune_suite lib_test
}

@test "integers" {
  library ocaml-integers 0.7.0
  programs_suite test/{hexprinting,uint32conversions,uint64conversions}.exe
}

@test "lwt" {
  library lwt 5.9.1
  without_valgrind
  sed -i /Test_mcast.suite/d test/unix/main.ml # it sends to the network
  MAY_EXIT=1 dune_suite test/unix # its tests of timeouts fail on a slow runtime
}

@test "num" {
  library ocaml-num 1.5
  known_to_valgrind 'driver.exe: overflow in bng_amd64_mult_add_digit'
  export CAML_LD_LIBRARY_PATH=$PWD/_check/default/src
  dune build @src/all
  dune_suite test
}

@test "parmap" {
  library parmap 1.2.5
  without_valgrind
  known '.*: crash in ml_unmarshal_from_bigarray'
  nData=1000 programs_suite tests/{testexceptions,simplescalefold,floatscale}.exe
}

@test "pyml" {
  library pyml 20231101
  without_valgrind
  known 'pyml_tests.exe: use-after-move in pyarray_of_floatarray_wrapper'
  dune_suite .
}

@test "sha" {
  library ocaml-sha 1.15.4
  sed -i '/~name:"t_long"/,/"abcdefghbcdefghi.*);$/d' test/shatest.ml # it hashes 3 GiB
  dune_suite test
}
