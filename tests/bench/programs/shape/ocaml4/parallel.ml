(* OCaml 4 has one domain. *)
let run (_ : (unit -> unit) list) : unit = failwith "a shape with domains needs OCaml 5"
