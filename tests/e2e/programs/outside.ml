(* A stub keeps a block outside the heap, takes it out of a field and unmaps it at once. That is
   allowed, also while the collector marks. *)
external lend : Obj.t ref -> unit = "outside_lend" [@@noalloc]
external withdraw : Obj.t ref -> unit = "outside_withdraw" [@@noalloc]

let () =
  let cell = Sys.opaque_identity (ref (Obj.repr ())) and count = 100_000 in
  let table = Array.init count (fun i -> [ i ]) in
  for i = 1 to 10 * count do
    table.(i mod count) <- [ i ];
    if i mod 1000 = 0 then (
      lend cell;
      withdraw cell)
  done;
  Printf.printf "%d\n" (List.hd table.(0))
