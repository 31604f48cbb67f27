(* Calls Gc.compact or Gc.full_major, as its argument says, far too often. *)
let () =
  let table = List.init 100_000 string_of_int in
  for _ = 1 to 20 do
    if Sys.argv.(1) = "compact" then Gc.compact () else Gc.full_major ()
  done;
  ignore (Sys.opaque_identity table)
