#include "checker/demangle.h"
#include "tests/unit/rig.h"

#include <stdio.h>

static void assert_becomes(void (*demangle)(char *), const char *given, const char *expected) {
  char name[80];
  snprintf(name, sizeof name, "%s", given);
  demangle(name);
  assert_string_equal(name, expected);
}

static void symbols_read_as_in_the_source(void **state) {
  (void)state;
  static const char *const pairs[][2] = {
      {"camlStdlib__Map__add_123", "Stdlib.Map.add"},
      {"camlStdlib__List.map_236", "Stdlib.List.map"},
      {"camlDune__exe__Main__my__step_7", "Main.my__step"},
      {"camlMain__$2b$2b_81", "Main.++"},
      {"camlMain__fun_90", "Main.fun_90"},
      {"camlMain__entry", "Main.entry"},
      {"caml_alloc_1", "caml_alloc_1"},
      {"My__stub_2", "My__stub_2"},
      {"_vgr20181ZZ_libcZdsoZa_memmove", "memmove"},
      {"ns::f(int) const [clone .isra.0] [clone .cold]", "ns::f(int) const"},
      {"_vgr", "_vgr"},
      {"caml", "caml"},
      {"", ""}};
  for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++)
    assert_becomes(ta_demangle_symbol, pairs[i][0], pairs[i][1]);
}

static void definitions_keep_their_numbers(void **state) {
  (void)state;
  assert_becomes(ta_demangle_definition, "Stdlib__Map.Make.add", "Stdlib.Map.Make.add");
  assert_becomes(ta_demangle_definition, "Dune__exe__Main.sha__step_2", "Main.sha__step_2");
}

static void to_bare_name(char *name) {
  if (ta_demangle_drop_signature(name))
    ta_demangle_drop_template_arguments(name);
}

static void names_of_cxx_lose_their_types(void **state) {
  (void)state;
  static const char *const pairs[][2] = {
      {"int ns::box<int, char>::get<long>(char) const", "ns::box::get"},
      {"(anonymous namespace)::apply(void (*)(int))", "(anonymous namespace)::apply"},
      {"ns::name[abi:cxx11](int)", "ns::name"},
      {"box<int>::operator<(box<int> const&)", "box::operator<"},
      {"box::operator()(int)", "box::operator()"},
      {"box::operator long() const", "box::operator long"},
      {"caml_alloc", "caml_alloc"}};
  for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++)
    assert_becomes(to_bare_name, pairs[i][0], pairs[i][1]);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(symbols_read_as_in_the_source),
                                     cmocka_unit_test(names_of_cxx_lose_their_types),
                                     cmocka_unit_test(definitions_keep_their_numbers)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
