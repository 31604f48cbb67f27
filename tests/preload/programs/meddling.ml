(* Usage: meddling SCENARIO [POLICY]. Gets in the way of the preloaded module, and checks that its
   data stays intact. Standard error tells who serves the free list at each step. *)
external clear_hooks : unit -> unit = "meddling_clear_hooks"
external restore_hooks : unit -> unit = "meddling_restore_hooks"
external is_preloaded : unit -> bool = "meddling_is_preloaded"
external refuse_mappings : unit -> unit = "meddling_refuse_mappings"
external miscount_chunks : int -> unit = "meddling_miscount_chunks"
external add_dead_chunk : int -> unit = "meddling_add_dead_chunk"

let pool = Pool.create 3000

let step label =
  Printf.eprintf "%s: %s\n%!" label (if is_preloaded () then "module" else "runtime");
  Pool.churn pool 6000;
  Pool.report label pool

let set_policy allocation_policy = Gc.set { (Gc.get ()) with allocation_policy }
let policy () = (Gc.get ()).allocation_policy

(* Leaves a fragmented heap on the runtime's allocator, with the module's hooks off. *)
let shake_off wanted =
  clear_hooks ();
  set_policy ((wanted + 1) mod 3);
  set_policy wanted;
  step "shaken off"

let collect_once () =
  Pool.churn pool 10;
  Probe.promote ()

let adopt_late wanted phase =
  shake_off wanted;
  Probe.enter phase;
  restore_hooks ();
  collect_once ();
  step (Probe.name phase)

(* More than the index has room for already. *)
let large_bytes = 80 lsl 20

let starve trigger =
  let before = policy () in
  step "fed";
  refuse_mappings ();
  trigger ();
  step "starved";
  Pool.require "Gc.get shows the same policy" (policy () = before)

let grow_in name () =
  Probe.enter (List.find (fun phase -> Probe.name phase = name) Probe.phases);
  ignore (Sys.opaque_identity (Bytes.create large_bytes))

let () =
  Gc.set { (Gc.get ()) with max_overhead = 1_000_000 };
  (match Array.to_list Sys.argv |> List.tl with
  | [ "overwrite" ] -> clear_hooks ()
  | [ "overwrite-and-switch" ] -> shake_off 0
  | [ "late"; wanted ] -> List.iter (adopt_late (int_of_string wanted)) Probe.phases
  | [ "layout" ] ->
      shake_off 2;
      restore_hooks ();
      miscount_chunks 1;
      collect_once ();
      miscount_chunks (-1)
  | [ "starve"; "adoption" ] ->
      shake_off 0;
      Probe.enter Sweep;
      refuse_mappings ();
      restore_hooks ();
      collect_once ();
      step "starved"
  | [ "starve"; "compaction" ] ->
      (* A compaction keeps enough of the old index's memory for a small heap. *)
      let large = Bytes.create large_bytes in
      starve Gc.compact;
      ignore (Sys.opaque_identity large)
  | [ "starve"; "foreign" ] ->
      starve (fun () ->
          add_dead_chunk large_bytes;
          Gc.full_major ())
  | [ "starve"; phase ] -> starve (grow_in phase)
  | _ -> invalid_arg "scenario");
  Gc.full_major ();
  step "collected";
  Gc.compact ();
  step "compacted"
