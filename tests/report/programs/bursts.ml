(* Each burst dies, so that OCaml 4 compacts the heap, which the next burst grows again. *)
let () =
  let table = List.init 40_000 string_of_int in
  for _ = 1 to 6 do
    ignore (Sys.opaque_identity (Array.init 2_000 (fun _ -> Bytes.create 16_000)));
    for _ = 1 to 6_000 do
      ignore (Sys.opaque_identity (Bytes.create 16_000))
    done
  done;
  ignore (Sys.opaque_identity table)
