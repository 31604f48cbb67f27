(* Three domains promote what they allocate. OCaml 5 only. *)
let work () =
  let slots = Array.make 40_000 [||] in
  for i = 0 to 1_000_000 do
    slots.(i mod 40_000) <- Array.make 8 i
  done

let () =
  (* Neither starts work until both exist, so that the second cannot take the first one's place. *)
  let gate = Mutex.create () in
  let spawn _ = Domain.spawn (fun () -> Mutex.protect gate ignore; work ()) in
  let others = Mutex.protect gate (fun () -> List.init 2 spawn) in
  work ();
  List.iter Domain.join others
