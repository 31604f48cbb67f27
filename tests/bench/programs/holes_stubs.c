/* Lets holes.ml choose the phase that Callgrind counts. */
#include <caml/mlvalues.h>
#include <valgrind/callgrind.h>

value holes_start_counting(value unit);
value holes_stop_counting(value unit);

value holes_start_counting(value unit)
{
    CALLGRIND_START_INSTRUMENTATION;
    return unit;
}

value holes_stop_counting(value unit)
{
    CALLGRIND_STOP_INSTRUMENTATION;
    return unit;
}
