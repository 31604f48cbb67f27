(* Usage: ramp_up none|unrooted. Uses what OCaml 5.4 adds: Gc.ramp_up, around stubs that allocate, and
   atomic record fields. With "unrooted", one of the stubs is faulty. *)

type cell = { mutable content : string; [@atomic] number : int }

external box : string -> string ref = "ramp_up_box"
external box_unrooted : string -> string ref = "ramp_up_box_unrooted"
external swap : cell -> string -> bool = "ramp_up_swap"

let box = if Sys.argv.(1) = "unrooted" then box_unrooted else box
let text number = String.make (1 + (number mod 3000)) 'r'
let build () = Array.init 400 (fun i -> box (text (i * 17)))
let is_whole boxes = Array.for_all Fun.id (Array.mapi (fun i box -> !box = text (i * 17)) boxes)

(* One ramp-up inside another, with a compaction and an exception on the way. *)
let nested () =
  Gc.ramp_up (fun () ->
      let inner, work = Gc.ramp_up build in
      Gc.compact ();
      (try ignore (Gc.ramp_up (fun () -> ignore (build ()); raise Exit)) with Exit -> ());
      Gc.ramp_down work;
      (inner, build ()))

(* Both the stub and OCaml code replace an old value in an old cell. *)
let swapped () =
  let cell = Sys.opaque_identity { content = text 1; number = 0 } in
  Gc.minor ();
  let by_stub = swap cell (text 2) in
  Gc.minor ();
  let before = Atomic.Loc.exchange [%atomic.loc cell.content] (text 3) in
  Gc.full_major ();
  by_stub && before = text 2 && cell.content = text (3 + cell.number)

let () =
  let swapped = swapped () in
  let (inner, outer), work = nested () in
  let other, _ = Domain.join (Domain.spawn (fun () -> Gc.ramp_up build)) in
  Gc.ramp_down work;
  Gc.full_major ();
  Printf.printf "whole %b, deferred %b, swapped %b\n"
    (List.for_all is_whole [ inner; outer; other ])
    ((Obj.magic work : int) > 0) swapped
