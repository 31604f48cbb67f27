type counter

external create : unit -> counter = "open_counter"
external next : counter -> int = "next_count"

let () =
  let counters = List.init 3 (fun _ -> create ()) in
  Gc.full_major ();
  List.iter (fun counter -> Printf.printf "%d\n" (next counter)) counters
