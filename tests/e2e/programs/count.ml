(* Usage: count DIRECT PROMOTED. Makes that many major allocations of each kind, and few others. *)
let () =
  let direct = int_of_string Sys.argv.(1) and promoted = int_of_string Sys.argv.(2) in
  for _ = 1 to direct do
    ignore (Sys.opaque_identity (Bytes.create 4000))
  done;
  let cells = List.init promoted Fun.id in
  Gc.minor ();
  print_int (List.length cells)
