(* The heap hardly changes, but each Bigarray's size counts towards the next major cycle. *)
let () =
  let table = List.init 100_000 string_of_int in
  for _ = 1 to 400 do
    ignore (Sys.opaque_identity (Bigarray.Array1.create Bigarray.char Bigarray.c_layout 1_000_000))
  done;
  ignore (Sys.opaque_identity table)
