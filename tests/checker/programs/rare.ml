(* Calls one stub very often. It forgets a root only in late calls, where --stress has thinned out,
   so the seed decides which call fails. Each of those prints its number first. *)

external swap : bool -> int * int -> int * int = "rare_swap"

let () =
  for call = 1 to 200_000 do
    let careless = call > 5_000 in
    if careless then Printf.printf "%d\n%!" call;
    ignore (Sys.opaque_identity (swap careless (call, 0)))
  done
