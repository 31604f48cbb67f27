(* A domain attaches finalisers and weak pointers to blocks in the minor heap of another. At the end
   of a minor collection, the runtime then reads that other heap to learn which have survived. *)
let rounds = 20
let blocks = 500
let ran = Atomic.make 0

(* Returns how many weak pointers are still set once the odd blocks have died. *)
let watch cells () =
  let weak = Weak.create blocks in
  for i = 0 to blocks - 1 do
    Gc.finalise_last (fun () -> Atomic.incr ran) cells.(i);
    Weak.set weak i (Some cells.(i));
    if i land 1 = 1 then cells.(i) <- cells.(0)
  done;
  Gc.minor ();
  Gc.full_major ();
  List.length (List.filter (Weak.check weak) (List.init blocks Fun.id))

let () =
  let kept = ref 0 in
  let tables = Array.init rounds (fun _ -> Array.make blocks (ref 0)) in
  Array.iter
    (fun cells ->
      let filled = Semaphore.Binary.make false in
      let watcher =
        Domain.spawn (fun () ->
            Semaphore.Binary.acquire filled;
            watch cells ())
      in
      Array.iteri (fun i _ -> cells.(i) <- ref i) cells;
      Semaphore.Binary.release filled;
      kept := !kept + Domain.join watcher)
    tables;
  Printf.printf "ran %d, kept %d\n" (Atomic.get ran) !kept;
  ignore (Sys.opaque_identity tables)
