(* Usage: habits ACTION... Commits these faults in turn, and then prints "done". *)

external forget : int -> unit = "habits_forget"
external forget_too : int -> unit = "habits_forget_too"
external rooted : string -> string = "habits_rooted"
external scribble : int -> unit = "habits_scribble"
external harmless : unit -> unit = "habits_harmless"
external peek : int -> int = "habits_peek"
external give_up : unit -> unit = "habits_give_up"
external divide : int -> int = "habits_divide"
external jump : int -> unit = "habits_jump"
external smash : int -> unit = "habits_smash"
external flood : bytes -> int -> unit = "habits_flood"
external stale : unit -> string * string = "habits_stale"

let act = function
  | "forget" -> forget 1
  | "forget_too" -> forget_too 2
  | "rooted" -> rooted "text" |> ignore
  | "scribble" -> scribble 12
  | "flood" -> List.iter (fun length -> flood (Bytes.create length) (length + 14)) [ 10; 4002 ]
  | "collect" -> Gc.full_major (); Gc.compact ()
  | "harmless" -> harmless ()
  | "wild" -> ignore (peek 4096)
  | "abort" -> give_up ()
  | "divide" -> ignore (divide 0)
  | "jump" -> jump 4096
  | "smash" -> smash 4
  | "stale" -> ignore (stale ())
  | "kill" -> Unix.kill (Unix.getpid ()) Sys.sigabrt
  | "recurse" ->
    let rec depth n = 1 + depth (n + 1) in
    (try ignore (depth 0) with Stack_overflow -> ())
  | "wild_in_ocaml" -> print_int (Sys.opaque_identity (Obj.magic 4096 : int ref)).contents
  | "hoard" -> (try while true do ignore (Unix.dup Unix.stdout) done with Unix.Unix_error _ -> ())
  | "name" -> print_endline Sys.argv.(0)
  | "announce" -> print_endline "started"
  | "read" -> ignore (read_line ())
  | _ -> ()

let () =
  Array.iter act Sys.argv;
  print_endline "done"
