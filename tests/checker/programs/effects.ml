(* Correct use of effects: many fibers, fibers that grow, and stubs and callbacks inside them. *)
open Effect
open Effect.Deep

external join : string -> string -> string = "shared_join"
external apply : (unit -> string) -> string = "shared_apply"
external sum_of_seven : int -> int -> int -> int -> int -> int -> string -> int
  = "shared_sum_bytecode" "shared_sum"

type _ Effect.t += Yield : unit Effect.t | Fork : (unit -> unit) -> unit Effect.t

let schedule main =
  let ready = Queue.create () in
  let next () = match Queue.take_opt ready with Some resume -> resume () | None -> () in
  let rec start task =
    match_with task ()
      { retc = next;
        exnc = (fun _ -> next ());
        effc =
          (fun (type a) (request : a Effect.t) ->
            match request with
            | Yield -> Some (fun (k : (a, _) continuation) -> Queue.add (continue k) ready; next ())
            | Fork task -> Some (fun k -> Queue.add (continue k) ready; start task)
            | _ -> None) }
  in
  start main

let rec descend depth =
  if depth = 0 then (perform Yield; [ join "bottom" "!" ]) else string_of_int depth :: descend (depth - 1)

let () =
  let total = ref 0 in
  let task number () =
    let name = join "task" (string_of_int number) in
    perform Yield;
    total := !total + List.length (descend (number * 20));
    total := !total + String.length (apply (fun () -> schedule (fun () -> perform Yield); name));
    if number mod 10 = 0 then Gc.compact ();
    perform Yield;
    total := !total + sum_of_seven 1 2 3 4 5 number name;
    if number mod 7 = 0 then failwith name
  in
  schedule (fun () -> for number = 1 to 30 do perform (Fork (task number)) done);
  Gc.full_major ();
  Printf.printf "total %d\n" !total
