(* Gc.finalise and Gc.finalise_last. A finaliser can run in the middle of a step, before the shadows
   have been updated, so it only queues a note, which is checked after the step. *)
open Shadow

type t = { block : block; mutable has_run : bool }

let all = ref []

(* The latest first. Any domain may run the finalisers of one that has ended. *)
let notes : (t * Obj.t option) list Atomic.t = Atomic.make []

let rec add note =
  let others = Atomic.get notes in
  if not (Atomic.compare_and_set notes others (note :: others)) then add note

let attach ~last v =
  match Value.as_key v with
  | Some { real; shadow = Block block } ->
      let t = { block; has_run = false } in
      all := t :: !all;
      if last then Gc.finalise_last (fun () -> add (t, None)) real
      else Gc.finalise (fun real -> add (t, Some real)) real
  | _ -> ()

let check_note (t, argument) =
  Host.show "  a finaliser of %s ran" (describe (Block t.block));
  if t.has_run then Verify.wrong t.block "was finalised twice";
  if not t.block.lapsed then Verify.wrong t.block "was finalised while reachable";
  t.has_run <- true;
  Option.iter (fun real -> Verify.values Strong [ Value.make t.block real ]) argument

(* Checks the finalisers that have run since the last call, and tells whether there were any. *)
let rec check_recent () =
  match Atomic.exchange notes [] with
  | [] -> false
  | recent ->
      List.iter check_note (List.rev recent);
      ignore (check_recent ());
      true

(* Checks that every dead block's finaliser has run. Call it once all garbage has been collected. *)
let check_none_missed () =
  List.iter
    (fun t ->
      if not (t.has_run || is_reachable t.block) then
        Verify.wrong t.block "is dead, and was not finalised")
    !all
