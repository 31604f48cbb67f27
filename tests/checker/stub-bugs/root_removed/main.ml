external remember : string -> unit = "remember_message"
external stop : unit -> unit = "stop_listening"
external last : int -> char = "read_last_message"

let[@inline never] listen () = remember (String.make 4000 'm')

let () =
  Gc.set { (Gc.get ()) with Gc.max_overhead = 1_000_000 };
  listen ();
  stop ();
  Gc.full_major ();
  Printf.printf "letter %c\n" (last 100)
