external table : int -> string -> string array = "make_shared_table"

let () =
  let rows = table 400 (String.make 3 'r') in
  Gc.full_major ();
  print_endline rows.(399)
