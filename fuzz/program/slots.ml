(* The program's variables, and the checks on all that they reach. *)
let count = 16
let reals = Array.make count (Obj.repr 0)
let shadows = Array.make count Shadow.nothing
let get i = { Value.real = reals.(i); shadow = shadows.(i) }

let set i { Value.real; shadow } =
  reals.(i) <- real;
  shadows.(i) <- shadow

(* How many of the steps that are under way have started other domains. *)
let company = ref 0

let verify depth = Verify.values depth (List.init count get)

(* Records which watched blocks are unreachable now. It must run after every step, because the next
   step can make such a block reachable again through a weak pointer. *)
let note_deaths () =
  if !Shadow.watched != [] then ignore (Shadow.survey shadows);
  ignore (Finalisers.check_recent ())

(* Collects all that is unreachable, and checks that it is gone. A finaliser's argument lives on
   until it has been checked, so that can take several rounds. *)
let settle () =
  let reachable = Shadow.survey shadows in
  let rec collect () =
    Gc.full_major ();
    if Finalisers.check_recent () then collect ()
  in
  collect ();
  verify Settled;
  Finalisers.check_none_missed ();
  Verify.custom_count reachable
