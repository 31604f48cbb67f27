(* Usage: surroundings errno | address.
   errno: grows and shrinks the heap while errno holds a value of ours, and prints whether it still does.
   address: prints on stderr the upper half of the address of a block in the major heap. *)
external mark_errno : unit -> unit = "surroundings_mark_errno"
external errno_is_marked : unit -> bool = "surroundings_errno_is_marked"
external upper_address : 'a -> int = "surroundings_upper_address"

let burst () =
  let blocks = Array.init 400 (fun i -> List.init 2000 (fun j -> i + j), Array.make 5000 i) in
  ignore (Sys.opaque_identity blocks)

let () =
  if Sys.argv.(1) = "errno" then begin
    mark_errno ();
    burst ();
    for _ = 1 to 8 do Gc.full_major () done;
    burst ();
    Gc.compact ();
    Printf.printf "errno kept: %b\n" (errno_is_marked ())
  end else
    Printf.eprintf "upper=%d\n" (upper_address (Array.make 1000 0))
