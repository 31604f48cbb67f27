(* Custom blocks that hold a pattern, and whose finaliser aborts if it runs twice. *)
external register : unit -> unit = "custom_register"
external create : seed:int -> wosize:int -> Obj.t = "custom_create"

(* Whether the block still holds its pattern, and has not been finalised. *)
external is_intact : Obj.t -> seed:int -> bool = "custom_is_intact"

(* How many have been created or unmarshalled, and not finalised. *)
external alive : unit -> int = "custom_alive"

let () = register ()
