(* OCaml 4 has no steps besides those of Steps. *)
let all (_ : int -> unit) : (Steps.operands -> unit) array = [||]
