external keep : bytes -> unit = "keep_counters"
external bump : int -> unit = "bump_cached_counter"

let[@inline never] start () = keep (Bytes.make 4000 '\000')

let () =
  Gc.set { (Gc.get ()) with Gc.max_overhead = 1_000_000 };
  start ();
  Gc.full_major ();
  bump 100;
  print_endline "counted"
