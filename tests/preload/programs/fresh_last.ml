(* Blocks that fit in old holes must leave a new chunk's spare room untouched. *)
let block _ = Bytes.create 3000
let largest_hole () = (Gc.stat ()).largest_free

let () =
  let blocks = Array.init 2000 block in
  Array.iteri (fun i _ -> if i mod 2 = 0 then blocks.(i) <- Bytes.empty) blocks;
  Gc.full_major ();
  let large = Bytes.create (40 lsl 20) in
  let before = largest_hole () in
  let more = Array.init 500 block in
  Printf.printf "untouched: %b\n" (largest_hole () = before);
  ignore (Sys.opaque_identity (blocks, large, more))
