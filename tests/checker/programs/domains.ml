(* Four domains use all that the checker shares between them, at once: its stacks, schedules, spans,
   history and quarantine, and each other's young blocks. Each makes ROUNDS rounds. *)

external join : string -> string -> string = "shared_join"
external apply : (unit -> string) -> string = "shared_apply"
external store : string array -> int -> string -> unit = "shared_store" [@@noalloc]
external table : string -> string array = "shared_table"
external pause : string -> int = "shared_pause"
external resource : unit -> Obj.t = "shared_resource"
external unfinalised : unit -> int = "shared_unfinalised"

let rounds = int_of_string Sys.argv.(1)
let board = Array.make 400 "<>"
let inbox = Atomic.make []
let seen = Weak.create 64
let rec post item =
  let before = Atomic.get inbox in
  if not (Atomic.compare_and_set inbox before (item :: before)) then post item

let is_whole text = text.[0] = '<' && text.[String.length text - 1] = '>'

let round random number =
  let pick bound = Random.State.int random bound in
  let text = join (join "<" (String.make (if pick 10 = 0 then pick 5000 else pick 60) 'x')) ">" in
  store board (pick 400) text;
  board.(pick 400) <- apply (fun () -> join "<" (string_of_int number ^ ">"));
  Weak.set seen (pick 64) (Some text);
  assert (is_whole board.(pick 400) && Option.fold ~none:true ~some:is_whole (Weak.get seen (pick 64)));
  match pick 200 with
  | 0 -> Gc.compact ()
  | 1 -> Gc.major ()
  | 2 -> Gc.set { (Gc.get ()) with minor_heap_size = 4096 lsl pick 8 }
  | 3 -> assert (is_whole (Domain.join (Domain.spawn (fun () -> join text ">"))))
  | 4 | 5 -> assert (Array.for_all is_whole (Marshal.from_string (Marshal.to_string (Array.copy board) []) 0))
  | choice when choice < 30 -> assert (pause text = String.length text)
  | choice when choice < 60 -> assert (is_whole (table text).(299))
  | choice when choice < 120 -> post (text, resource ())
  | _ -> List.iter (fun (text, _) -> assert (is_whole text)) (Atomic.exchange inbox [])

let work seed () =
  let random = Random.State.make [| seed |] in
  for number = 1 to rounds do round random number done

let with_a_thread seed () =
  let thread = Thread.create (work (seed + 10)) () in
  work seed ();
  Thread.join thread

let () =
  let tracker = { Gc.Memprof.null_tracker with alloc_minor = (fun sample -> Some sample.callstack) } in
  ignore (Gc.Memprof.start ~sampling_rate:0.001 ~callstack_size:8 tracker);
  let others = List.map Domain.spawn [ work 1; work 2; with_a_thread 3 ] in
  work 4 ();
  List.iter Domain.join others;
  Atomic.set inbox [];
  Gc.full_major ();
  Gc.full_major ();
  Printf.printf "whole %b, unfinalised %d\n" (Array.for_all is_whole board) (unfinalised ())
