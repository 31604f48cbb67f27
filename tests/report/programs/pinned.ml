(* One small block in five survives, which is too many for automatic compaction by default.
   With an argument, it compacts the heap itself. *)
let () =
  let small = Array.init 150_000 (fun _ -> Bytes.create 400) in
  Array.iteri (fun i _ -> if i mod 5 <> 0 then small.(i) <- Bytes.empty) small;
  if Array.length Sys.argv > 1 then Gc.compact ();
  for _ = 1 to 4 do
    Gc.major ()
  done;
  ignore (Sys.opaque_identity small)
