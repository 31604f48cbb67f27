(* Usage: slices all|few. Replaces the lists of a steady heap. All that is allocated is promoted,
   which makes each major slice long, or only a little of it. The counts go to stderr. *)
open Runtime_events

let slices = ref 0

let callbacks =
  Callbacks.create ()
    ~runtime_begin:(fun _ _ phase -> if phase = EV_MAJOR then incr slices)
    ~lost_events:(fun _ _ -> failwith "events were lost")

let () =
  let every = if Sys.argv.(1) = "all" then 1 else 100 in
  start ();
  let cursor = create_cursor None in
  let lists = Array.make 10_000 [] in
  for round = 1 to 10 do
    Array.iteri
      (fun i _ ->
        let list = Sys.opaque_identity (List.init 100 (( + ) round)) in
        if i mod every = 0 then lists.(i) <- list;
        if i mod 1000 = 0 then ignore (read_poll cursor callbacks None))
      lists
  done;
  let s = Gc.quick_stat () in
  Printf.eprintf "slices=%d cycles=%d most_held=%d\n" !slices s.major_collections s.top_heap_words;
  Printf.printf "%d\n" (Array.fold_left (List.fold_left ( + )) 0 lists)
