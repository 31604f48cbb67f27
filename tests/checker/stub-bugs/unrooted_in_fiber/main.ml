external label : string -> string * int = "label_with_length"

type _ Effect.t += Ask : string Effect.t

let[@inline never] in_fiber () =
  let text, length = label (Effect.perform Ask) in
  Printf.printf "%s %d\n" text length

let[@inline never] handler () =
  Effect.Deep.try_with in_fiber ()
    { effc =
        (fun (type a) (request : a Effect.t) ->
          match request with
          | Ask -> Some (fun (k : (a, _) Effect.Deep.continuation) -> Effect.Deep.continue k (String.make 6 'f'))
          | _ -> None) };
  print_endline "handled"

let () = handler ()
