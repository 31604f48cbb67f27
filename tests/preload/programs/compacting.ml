(* Compacts a small heap 200 times, and prints to stderr how many page faults that took. *)
let kept = List.init 1000 Fun.id

let () =
  Gc.compact ();
  let before = Process.faults () in
  for _ = 1 to 200 do
    Gc.compact ()
  done;
  Printf.eprintf "faults=%d\n" (Process.faults () - before);
  Printf.printf "%d kept\n" (List.length kept)
