(* Usage: soak SECONDS [leak]. Threads replace blocks at random and verify each one as it goes. The
   live size is constant, the sizes of the blocks keep shifting, and compaction is off.

   The first fifth of the time is for warming up, and the rest is cut in two. RSS is flat if, from
   the first half to the second, its mean rises by at most 5% and its peak by at most 10%. The exit
   status is 1 if it is not. "leak" loses memory at a steady rate, to show that. *)
let seconds = float_of_string Sys.argv.(1)
let leaks = Array.length Sys.argv > 2
let threads = 4

(* For each thread. A heap takes many cycles to settle, so a short run gets a smaller one. *)
let live_words = max (1 lsl 17) (int_of_float (float (2 lsl 20) *. Float.min 1. (seconds /. 600.)))

(* Each thread goes round these ranges of words, at its own pace. *)
let ranges = [| (2, 16); (300, 4000); (17, 256); (8000, 60_000); (6, 7); (2, 1000); (30, 34) |]

type item = Ints of int array | Text of string

let make stamp words =
  if stamp land 1 = 0 then Ints (Array.make words stamp)
  else Text (String.make ((8 * words) - 1) (Char.chr (stamp land 255)))

let is_intact stamp = function
  | Ints fields -> Array.for_all (Int.equal stamp) fields
  | Text text -> String.for_all (fun c -> Char.code c = stamp land 255) text

(* With the headers and the constructor's block. *)
let words_of = function
  | Ints fields -> 3 + Array.length fields
  | Text text -> 3 + ((String.length text + 1) / 8)

let running = ref true
let replaced = Atomic.make 0
let shifts = Atomic.make 0

let work seed =
  let random = Random.State.make [| seed |] in
  let nothing = Ints [||] and slots = live_words / 8 in
  let items = Array.make slots nothing and stamps = Array.make slots 0 in
  let count = ref 0 and words = ref 0 in
  let remove slot =
    Pool.require "item intact" (is_intact stamps.(slot) items.(slot));
    words := !words - words_of items.(slot);
    decr count;
    items.(slot) <- items.(!count);
    stamps.(slot) <- stamps.(!count);
    items.(!count) <- nothing
  in
  let add (least, most) =
    let stamp = Random.State.bits random in
    let item = make stamp (least + Random.State.int random (most - least + 1)) in
    while !words + words_of item > live_words || !count = slots do
      remove (Random.State.int random !count)
    done;
    items.(!count) <- item;
    stamps.(!count) <- stamp;
    incr count;
    words := !words + words_of item;
    words_of item
  in
  let phase = ref seed in
  while !running do
    let left_words = ref (live_words * (2 + seed)) in
    while !running && !left_words > 0 do
      left_words := !left_words - add ranges.(!phase mod Array.length ranges);
      if Atomic.fetch_and_add replaced 1 land 1023 = 0 then Thread.yield ()
    done;
    incr phase;
    Atomic.incr shifts
  done;
  while !count > 0 do
    remove 0
  done

(* An exception would end only its own thread. *)
let work_or_exit seed =
  try work seed
  with error ->
    prerr_endline (Printexc.to_string error);
    exit 2

let lost = Queue.create ()

(* Pairs of the share of the time gone and RSS in MiB. *)
let sample () =
  let start = Unix.gettimeofday () in
  let rec go samples =
    Thread.delay (Float.min 0.25 (seconds /. 200.));
    let share = (Unix.gettimeofday () -. start) /. seconds in
    while leaks && float (Queue.length lost) < 100. *. Float.min share 1. do
      Queue.add (Bytes.make (1 lsl 20) 'l') lost
    done;
    if share >= 1. then samples else go ((share, float (Process.kib "VmRSS") /. 1024.) :: samples)
  in
  go []

let mean_and_peak name samples from until =
  let sizes = List.map snd (List.filter (fun (t, _) -> from <= t && t < until) samples) in
  if sizes = [] then failwith "the run is too short to take samples of RSS";
  let mean = List.fold_left ( +. ) 0. sizes /. float (List.length sizes) in
  let peak = List.fold_left Float.max 0. sizes in
  Printf.printf "%s: RSS mean %.1f MiB, peak %.1f MiB, in %d samples\n" name mean peak
    (List.length sizes);
  (mean, peak)

let () =
  Gc.set { (Gc.get ()) with max_overhead = 1_000_000 };
  let workers = List.init threads (Thread.create work_or_exit) in
  let samples = sample () in
  Pool.audit ();
  running := false;
  List.iter Thread.join workers;
  let heap = Gc.quick_stat () in
  Printf.printf
    "%d threads, %d MiB of items, %d replaced, %d shifts of size, %d major cycles, %d compactions\n"
    threads ((threads * live_words * 8) lsr 20) (Atomic.get replaced) (Atomic.get shifts)
    heap.major_collections heap.compactions;
  ignore (mean_and_peak "warming up" samples 0. 0.2);
  let first_mean, first_peak = mean_and_peak "first half" samples 0.2 0.6 in
  let second_mean, second_peak = mean_and_peak "second half" samples 0.6 1. in
  let flat = second_mean <= 1.05 *. first_mean && second_peak <= 1.10 *. first_peak in
  Printf.printf "RSS is %s: mean x%.3f, peak x%.3f\n" (if flat then "flat" else "not flat")
    (second_mean /. first_mean) (second_peak /. first_peak);
  exit (if flat then 0 else 1)
