(* Usage: moving census | moving stale FIELDS. What a compaction does on OCaml 5. The first says which
   blocks have moved, and whether Gc.stat counts them right. In the second, a stub keeps a pointer to
   a block of that size across a compaction. *)

external address : int array -> nativeint = "moving_address"
external read_after : int array -> (unit -> unit) -> int = "moving_read_after"

let live_blocks () = (Gc.stat ()).live_blocks

let census () =
  let before = live_blocks () in
  let rows = Array.init 300 (fun i -> Array.make (i + 1) i) in
  let made = live_blocks () - before in
  let addresses = Array.map address rows in
  Gc.compact ();
  let moved = List.filter (fun i -> address rows.(i) <> addresses.(i)) (List.init 300 Fun.id) in
  Printf.printf "moved %d, of up to %d fields, whole %b, counted %b\n" (List.length moved)
    (List.fold_left max 0 moved + 1)
    (Array.for_all (fun row -> Array.for_all (( = ) (Array.length row - 1)) row) rows)
    (made >= 301 && made < 320)

let () =
  match Sys.argv with
  | [| _; "stale"; fields |] ->
      let row = Array.make (int_of_string fields) 7 in
      Gc.minor ();
      Printf.printf "read %d\n" (read_after row Gc.compact)
  | _ -> census ()
