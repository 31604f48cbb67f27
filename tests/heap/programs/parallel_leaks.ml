(* usage: parallel_leaks SCENE. Leaks that need OCaml 5, in the manner of leaks.ml. *)
open Effect.Deep

let tell bytes = Printf.printf "{\"bytes\": %d}\n%!" bytes
let use value = ignore (Sys.opaque_identity value)
let[@inline never] make_entry i = (i, i + 1, i + 2, i + 3, i + 4, i + 5)

let[@inline never] make_entries count =
  let entries = ref [] in
  for i = 1 to count do
    entries := make_entry i :: !entries;
    use (Array.make 30 i)
  done;
  !entries

let results = Atomic.make []

let rec publish entries =
  let before = Atomic.get results in
  if not (Atomic.compare_and_set results before (entries :: before)) then publish entries

(* Domains come and go while snapshots are taken and the heap is compacted. *)
let domains () =
  for round = 1 to 5 do
    let work () = for _ = 1 to 10 do publish (make_entries 1000) done in
    let workers = List.init 3 (fun _ -> Domain.spawn work) in
    if round = 3 then Gc.compact ();
    List.iter Domain.join workers
  done;
  tell (150_000 * 80)

let cache = Domain.DLS.new_key (fun () -> [])

let[@inline never] serve_in_domain ready =
  let entries = make_entries 40_000 in
  Domain.DLS.set cache (make_entries 20_000);
  Semaphore.Binary.release ready;
  use (Unix.read Unix.stdin (Bytes.create 1) 0 1);
  use entries

let waiting_domain () =
  let ready = Semaphore.Binary.make false in
  let worker = Domain.spawn (fun () -> serve_in_domain ready) in
  Semaphore.Binary.acquire ready;
  print_endline "ready";
  Domain.join worker

type _ Effect.t += Wait : unit Effect.t

let waiters : (unit, unit) continuation Queue.t = Queue.create ()

let spawn work =
  let effc (type a) (request : a Effect.t) =
    match request with
    | Wait -> Some (fun (k : (a, unit) continuation) -> Queue.add k waiters)
    | _ -> None in
  try_with work () { effc }

let[@inline never] await_reply () =
  let entries = make_entries 100 in
  Effect.perform Wait;
  use entries

let[@inline never] run_in_fiber () =
  let entries = make_entries 30_000 in
  tell 8_000_000;
  use (exit 0);
  use entries

let fibers () =
  for _ = 1 to 1000 do spawn await_reply done;
  spawn run_in_fiber

let () =
  match Sys.argv.(1) with
  | "domains" -> domains ()
  | "waiting_domain" -> waiting_domain ()
  | _ -> fibers ()
