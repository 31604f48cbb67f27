external remember : int -> unit = "remember_name"

let () =
  remember 1;
  Gc.minor ();
  remember 2;
  Gc.minor ();
  print_endline "remembered"
