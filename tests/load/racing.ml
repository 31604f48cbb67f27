(* Usage: racing SEED CREWS. Domains race to promote the same young blocks, on OCaml 5.

   A crew is a few domains that work in rounds, and then end. In a round, each makes some young
   values, and all take hold of all of them, each in a way of its own. Then comes a minor collection,
   in which every domain finds the same blocks in the same order. Afterwards all must hold the same
   copies, with the right contents. Meanwhile visiting domains come, allocate, compact and end.

   The seed fixes what each domain does, and the output. It cannot fix who wins a race. *)
open Effect.Deep

let rounds_per_crew = 16

(* The values. Each follows from its stamp, so any domain can check it at any time. *)

type _ Effect.t += Pause : unit Effect.t
type fiber = (unit, unit) continuation
type result = Number of int | Items of int list | Nested of result Lazy.t

type batch = {
  stamps : int array;
  closures : (int -> int) array;
  lazies : result Lazy.t array;
  floats : float Lazy.t array;
  texts : string array;
  fibers : fiber array;
}

(* Two of the three recursive functions are pointers into the middle of a block. *)
let closure stamp =
  let cell = Sys.opaque_identity (ref stamp) in
  let rec first n = if n = 0 then !cell else second (n - 1)
  and second n = if n = 0 then !cell + 1 else third (n - 1) 2
  and third n extra = if n = 0 then !cell + extra else first (n - 1) in
  match stamp land 3 with
  | 0 -> first
  | 1 -> second
  | 2 -> Sys.opaque_identity third |> fun third n -> third n 2
  | _ -> fun n -> !cell + (n mod 3)

let closure_is_intact stamp f = f 4 = stamp + ((4 + (stamp land 3)) mod 3)
let result stamp = if stamp land 4 = 0 then Number stamp else Items [ stamp; -stamp ]

(* The collector replaces a forced lazy value by its result, unless that is lazy or a float. *)
let forced_if wanted suspension =
  if wanted then ignore (Sys.opaque_identity (Lazy.force suspension));
  suspension

let suspension stamp =
  let inner = forced_if (stamp land 8 = 0) (lazy (result stamp)) in
  if stamp land 16 = 0 then inner else forced_if (stamp land 32 = 0) (lazy (Nested inner))

let forces_to is_right suspension = is_right (Lazy.force suspension)

let rec is_result stamp = function
  | Nested inner -> forces_to (is_result stamp) inner
  | found -> found = result stamp

(* Now and then one is too large for a compaction to move. *)
let text stamp =
  String.make (if stamp mod 61 = 0 then 1100 else stamp mod 23) (Char.chr (stamp mod 251))

let paused = Atomic.make 0
let resumed = Atomic.make 0

(* OCaml's bytecode interpreter goes on with a freed stack if a finaliser makes the stack grow while
   [Effect.perform] allocates, on any heap. So a fiber first takes more room than our finalisers need. *)
let make_room_for_finalisers () =
  let rec descend depth = if depth = 0 then 0 else 1 + descend (depth - 1) in
  if Sys.backend_type = Bytecode then ignore (Sys.opaque_identity (descend 128))

(* The stack of a fiber holds young values, among them [shared] and perhaps another fiber. *)
let rec fiber stamp shared : fiber =
  let caught = ref None in
  let body () =
    let own = Sys.opaque_identity [ stamp ] in
    let inner = if stamp land 192 = 0 then Some (fiber (stamp + 64) shared) else None in
    Atomic.incr paused;
    make_room_for_finalisers ();
    Effect.perform Pause;
    Atomic.incr resumed;
    Pool.require "a fiber's stack is intact" (own = [ stamp ] && shared ());
    Option.iter (fun inner -> continue inner ()) inner
  in
  let effc (type a) : a Effect.t -> ((a, unit) continuation -> unit) option = function
    | Pause -> Some (fun (k : fiber) -> caught := Some k)
    | _ -> None
  in
  try_with body () { effc };
  Option.get !caught

let make_batch random count =
  let stamps = Array.init count (fun _ -> Random.State.bits random) in
  let closures = Array.map closure stamps in
  {
    stamps;
    closures;
    lazies = Array.map suspension stamps;
    floats = Array.map (fun stamp -> forced_if (stamp land 1 = 0) (lazy (float stamp))) stamps;
    texts = Array.map text stamps;
    fibers =
      Array.map2 (fun stamp f -> fiber stamp (fun () -> closure_is_intact stamp f)) stamps closures;
  }

(* New arrays of the same values. If domains shared an array, only its winner would scan it. *)
let join batches =
  let all field = Array.concat (List.map field batches) in
  {
    stamps = all (fun batch -> batch.stamps);
    closures = all (fun batch -> batch.closures);
    lazies = all (fun batch -> batch.lazies);
    floats = all (fun batch -> batch.floats);
    texts = all (fun batch -> batch.texts);
    fibers = all (fun batch -> batch.fibers);
  }

(* One domain at a time touches lazy values, because of a race in OCaml's own runtime: when a domain
   marks a root, it writes the whole header back, and so can undo another domain's forcing. A domain
   that finds the lock taken does not wait, since it may be in a finaliser of the lock's holder. *)
let forcing = Mutex.create ()

let check batch =
  let check_one i stamp =
    Pool.require "a closure is intact" (closure_is_intact stamp batch.closures.(i));
    if Mutex.try_lock forcing then (
      Pool.require "a lazy value is intact" (forces_to (is_result stamp) batch.lazies.(i));
      Pool.require "a lazy float is intact" (forces_to (( = ) (float stamp)) batch.floats.(i));
      Mutex.unlock forcing);
    Pool.require "a string is intact" (batch.texts.(i) = text stamp)
  in
  Array.iteri check_one batch.stamps

(* Every holder of a fiber tries, and one succeeds. *)
let retire batch =
  check batch;
  Array.iter
    (fun fiber -> try continue fiber () with Effect.Continuation_already_resumed -> ())
    batch.fibers

let require_same_copies one other =
  let same field = Array.for_all2 ( == ) (field one) (field other) in
  Pool.require "each block has one copy"
    (same (fun b -> b.closures) && same (fun b -> b.texts) && same (fun b -> b.fibers))

(* The ways to hold a batch. Each returns a function that gets it back. The tree's copier promotes
   what the stack and the remembered set reach, and the runtime's own copier does the rest. *)

let on_the_stack batch () = Some batch

(* So many entries that other domains help with them. *)
let in_the_remembered_set batch =
  let count = Array.length batch.stamps and slots = 700 in
  let spread values =
    let old = Array.make slots (Obj.repr 0) in
    for i = 0 to slots - 1 do
      old.(i) <- Obj.repr values.(i mod count)
    done;
    fun () -> Array.init count (fun i -> Obj.obj old.(i + (count * ((slots / count) - 1))))
  in
  let closures = spread batch.closures and fibers = spread batch.fibers in
  let rest = { batch with closures = [||]; fibers = [||] } in
  fun () -> Some { rest with closures = closures (); fibers = fibers () }

let in_a_global_root is_generational batch =
  let root = Probe.register ~is_generational batch in
  fun () -> Some (Probe.remove root)

let in_an_ephemeron batch =
  let key = ref () in
  let ephemeron = Ephemeron.K1.make key batch in
  fun () -> Some (Option.get (Ephemeron.K1.query ephemeron key))

let unfinalised = Atomic.make 0

let in_a_finaliser batch =
  Atomic.incr unfinalised;
  Gc.finalise
    (fun batch ->
      retire batch;
      Atomic.decr unfinalised)
    batch;
  fun () -> None

let runtime_holders =
  [| in_a_global_root true; in_a_global_root false; in_an_ephemeron; in_a_finaliser |]

let our_holders = [| on_the_stack; in_the_remembered_set |]

(* Rounds take turns: our copier against itself, the runtime's against itself, and a mixture. *)
let choose_holder random round =
  let ours = round mod 3 = 0 || (round mod 3 = 1 && Random.State.bool random) in
  let holders = if ours then our_holders else runtime_holders in
  holders.(Random.State.int random (Array.length holders))

(* Crews. *)

type crew = {
  size : int;
  offered : batch option array;
  held : batch option array;
  lock : Mutex.t;
  all_here : Condition.t;
  mutable arrivals : int;
}

(* Waits for the whole crew. The last to arrive runs [action] first. *)
let meet crew action =
  Mutex.protect crew.lock @@ fun () ->
  let complete = ((crew.arrivals / crew.size) + 1) * crew.size in
  crew.arrivals <- crew.arrivals + 1;
  if crew.arrivals = complete then (
    action ();
    Condition.broadcast crew.all_here);
  while crew.arrivals < complete do
    Condition.wait crew.all_here crew.lock
  done

let present slots = List.filter_map Fun.id (Array.to_list slots)

let compare_copies crew () =
  match present crew.held with
  | [] -> ()
  | first :: others -> List.iter (require_same_copies first) others

(* Functions of their own, so that no frame of the caller's keeps the batch. *)
let[@inline never] offer crew member random count =
  crew.offered.(member) <- Some (make_batch random count)

let[@inline never] take_hold crew holder = holder (join (present crew.offered))

(* An exception in one domain would leave the others waiting. *)
let or_exit work () =
  try work ()
  with failure ->
    prerr_endline (Printexc.to_string failure);
    Unix._exit 1

(* Leaves an orphaned heap with holes, and blocks that are still in use. *)
let visit seed batch () =
  let pool = Pool.create ~seed 150 in
  Pool.churn pool 150;
  if seed land 1 = 0 then Gc.compact ();
  Option.iter check batch;
  pool

let work crew member random () =
  (* All that the crew makes in a round has to fit in the minor heap, and each array too. *)
  let most = min (256 / crew.size) ((Gc.get ()).minor_heap_size / 256) in
  let visitors = ref [] and kept = ref [] in
  for round = 1 to rounds_per_crew do
    offer crew member random (1 + Random.State.int random most);
    meet crew (compare_copies crew);
    let get_back = take_hold crew (choose_holder random round) in
    meet crew (fun () -> Array.fill crew.offered 0 crew.size None);
    Gc.minor ();
    let batch = get_back () in
    crew.held.(member) <- batch;
    if Random.State.bool random then Option.iter retire batch
    else kept := Option.to_list batch @ !kept;
    if Random.State.int random (rounds_per_crew * crew.size / 2) = 0 then
      visitors := Domain.spawn (or_exit (visit (Random.State.bits random) batch)) :: !visitors
  done;
  meet crew (compare_copies crew);
  List.iter (fun visitor -> Pool.check_items (Domain.join visitor)) !visitors;
  List.iter check !kept;
  !kept

(* Returns the batches that outlive the crew. *)
let run_crew random =
  let size = 2 + Random.State.int random 3 in
  let slots () = Array.make size None in
  let lock = Mutex.create () and all_here = Condition.create () in
  let crew = { size; offered = slots (); held = slots (); lock; all_here; arrivals = 0 } in
  let tasks = List.init size (fun i -> or_exit (work crew i (Random.State.split random))) in
  let others = List.map Domain.spawn (List.tl tasks) in
  let own = List.hd tasks () in
  own @ List.concat_map Domain.join others

let () =
  let random = Random.State.make [| int_of_string Sys.argv.(1) |] in
  let survivors = ref [] in
  for _ = 1 to int_of_string Sys.argv.(2) do
    let newer = run_crew random in
    List.iter retire !survivors;
    survivors := newer
  done;
  Gc.compact ();
  List.iter retire !survivors;
  Pool.audit ();
  Pool.require "every finaliser ran" (Atomic.get unfinalised = 0);
  Pool.require "every fiber was resumed once" (Atomic.get resumed = Atomic.get paused);
  Printf.printf "%d fibers\n" (Atomic.get resumed)
