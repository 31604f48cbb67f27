(* Usage: damage none|colour|size. Damages a header of the major heap, and ends the cycle. *)
type damage = Nothing | Colour | Size

external damage : damage -> int ref array ref -> unit = "damage_and_end_cycle"

let () =
  let kind = List.assoc Sys.argv.(1) [ ("none", Nothing); ("colour", Colour); ("size", Size) ] in
  let root = ref (Array.init 10 ref) in
  Gc.full_major ();
  damage kind root;
  print_endline "the cycle ended"
