(* Usage: corrupt DAMAGE exit|collect|minor. Damages the real heap, and then exits, runs the major
   collector, or runs ten minor collections and leaves by _exit, which skips the check at exit. *)

external damage : string -> Obj.t array -> Obj.t array -> unit = "corrupt_damage"
external collect_minor_and_vanish : unit -> unit = "corrupt_collect_minor_and_vanish"

(* OCaml 5 keeps rows of this length side by side, and OCaml 4 those of the other. *)
let length = if Sys.ocaml_version >= "5" then 120 else 300
let rows = Array.init 40 (fun _ -> Array.make length (Obj.repr 0))

let () =
  Gc.set { (Gc.get ()) with Gc.max_overhead = 1_000_000 };
  Gc.minor ();
  (* Every other row dies, and with no quarantine becomes a hole. *)
  Array.iteri (fun i _ -> if i mod 2 = 1 then rows.(i) <- [||]) rows;
  Gc.full_major ();
  Gc.full_major ();
  damage Sys.argv.(1) rows.(20) rows.(22);
  match Sys.argv.(2) with
  | "exit" -> ()
  | "collect" -> Gc.full_major ()
  | _ -> collect_minor_and_vanish ()
