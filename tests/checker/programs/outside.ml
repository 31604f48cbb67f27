(* Stores a pointer out of the heap in a block: to a constant with a header, which is a lawful value,
   or to a function, which is not. *)
external box_constant : unit -> string ref = "box_constant"
external box_function : unit -> string ref = "box_function"

let () =
  match Sys.argv.(1) with
  | "constant" -> print_endline !(box_constant ())
  | _ -> ignore (Sys.opaque_identity (box_function ()))
