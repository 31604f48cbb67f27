(* usage: shape DESCRIPTION
   Allocates as the description says, and prints a checksum that does not depend on the collector. *)

let mix sum number = ((sum * 31) + number) land 0xFFFF_FFFF_FFFF
let copy (item : 'a) : 'a = Marshal.from_string (Marshal.to_string item []) 0

(* Numbers below a bound. The library's generator differs between OCaml 4 and 5. *)
let generator seed =
  let state = ref seed in
  fun bound ->
    state := (!state * 0x2545_F491_4F6C_DD1D) + 0x1234_5677;
    (!state lsr 30) mod bound

(* The size in words of each step's item. *)
let sizes (phase : Description.phase) ~steps below =
  let levels = 1024 in
  let low = float phase.low_words and high = float phase.high_words in
  let ladder =
    Array.init levels (fun i -> truncate (0.5 +. (low *. ((high /. low) ** (float i /. 1023.)))))
  in
  match phase.spread with
  | Log -> fun _ -> ladder.(below levels)
  | Mixed -> fun step -> if step land 15 = 0 then phase.high_words else phase.low_words
  | Shifting -> fun step -> ladder.(step * levels / steps)

(* The slot for each step's item, or -1 for none. A stack empties its slots through [clear]. *)
let places (life : Description.life) ~slots ~clear below =
  match life with
  | Fifo | Immortal -> fun step -> step mod slots
  | Random -> fun _ -> below slots
  | Few -> fun _ -> if below 64 = 0 then below slots else -1
  | Lifo ->
    let depth = ref 0 in
    fun _ ->
      if !depth = slots then begin
        depth := below slots;
        for slot = !depth to slots - 1 do clear slot done
      end;
      incr depth;
      !depth - 1

(* What is done to a new item, and a check of an item that is still alive. *)
let treatment (type a) (via : Description.via) (kind : a Items.kind) : (a -> a) * (a -> bool) =
  let module Key = struct
    type t = a
    let equal x y = kind.number x = kind.number y
    let hash = kind.number
  end in
  match via with
  | Direct -> Fun.id, Fun.const true
  | Copied -> copy, Fun.const true
  | Finalised -> (fun item -> Gc.finalise_last ignore item; item), Fun.const true
  | Weak ->
    let module Set = Weak.Make (Key) in
    let set = Set.create 16 in
    (fun item -> Set.add set item; item), Set.mem set
  | Ephemeron ->
    let module Table = Ephemeron.K1.Make (Key) in
    let table = Table.create 16 in
    (fun item -> Table.add table item (ref item); item), Table.mem table

(* One domain's part of a phase. *)
type worker = {
  run_until : int -> unit;  (* does the steps below this one that are not yet done *)
  finish : unit -> unit -> int;  (* drops items; its result holds the rest, and sums them up *)
}

let worker (phase : Description.phase) ~index ~steps ~slots =
  let (Items.Kind kind) = Items.of_phase phase in
  let below = generator (index + 1) in
  let treat, is_known = treatment phase.via kind in
  let empty = kind.make ~words:1 0 in
  let table = Array.make slots empty in
  let sum = ref 0 and next = ref 0 in
  let total items = Array.fold_left (fun sum item -> mix sum (kind.number item)) 0 items in
  let store slot item =
    let old = table.(slot) in
    if old != empty then sum := mix !sum (kind.number old + Bool.to_int (is_known old));
    table.(slot) <- item
  in
  let size = sizes phase ~steps below in
  let place = places phase.life ~slots ~clear:(fun slot -> store slot empty) below in
  let event () =
    match phase.event with
    | Nothing -> ()
    | Minor -> Gc.minor ()
    | Major -> Gc.major ()
    | Full_major -> Gc.full_major ()
    | Compact -> Gc.compact ()
    | Stat -> ignore (Gc.stat ())
    | Snapshot -> sum := mix !sum (total (copy table))
  in
  let run_until limit =
    for step = !next to limit - 1 do
      let item = treat (kind.make ~words:(size step) (step + 1)) in
      let slot = place step in
      if slot >= 0 then store slot item else sum := mix !sum (kind.number item);
      if index = 0 && (step + 1) mod phase.every = 0 then event ()
    done;
    next := limit
  in
  let finish () =
    let so_far = mix !sum (total table) in
    let kept =
      match phase.after with
      | Drop -> [||]
      | Keep -> table
      | Thin -> Array.init (slots / 16) (fun i -> table.(16 * i))
    in
    fun () -> mix so_far (total kept)
  in
  { run_until; finish }

(* The result holds the items that outlive the phase, and gives its checksum. *)
let run_phase (phase : Description.phase) =
  if Gc.get () <> phase.control then Gc.set phase.control;
  let count = max 1 phase.domains in
  let steps = max 1 (phase.steps / count) in
  let slots = if phase.life = Immortal then steps else max 1 (phase.slots / count) in
  let phase = { phase with every = max 1 (phase.every / count) } in
  let workers = List.init count (fun index -> worker phase ~index ~steps ~slots) in
  for spawn = 1 to phase.spawns do
    let tasks = List.map (fun worker () -> worker.run_until (steps * spawn / phase.spawns)) workers in
    if phase.domains = 0 then List.iter (fun task -> task ()) tasks else Parallel.run tasks
  done;
  List.map (fun worker -> worker.finish ()) workers

let run (shape : Description.t) =
  let sum = ref 0 in
  for _ = 1 to shape.rounds do
    List.iter (fun checksum -> sum := mix !sum (checksum ())) (List.concat_map run_phase shape.phases)
  done;
  !sum

let () =
  try
    if Array.length Sys.argv <> 2 then failwith "expected one argument, the description";
    Printf.printf "%d\n" (run (Description.parse Sys.argv.(1)))
  with Failure cause ->
    Printf.eprintf "shape: %s\n" cause;
    exit 2
