(* Usage: figures live|ended|top. The figures of Gc.stat and Gc.quick_stat follow the program. *)

(* The runtime's own blocks come and go too, as when a domain is made. *)
let require_near what expected found =
  if abs (found - expected) > 200 then
    failwith (Printf.sprintf "%s: expected %d, found %d" what expected found)

let require_sound (s : Gc.stat) =
  Pool.require "live + free + fragments = heap"
    (s.live_words + s.free_words + s.fragments = s.heap_words);
  Pool.require "no figure is negative" (s.free_words >= 0 && s.fragments >= 0);
  Pool.require "each block has a header and a field" (s.live_words >= 2 * s.live_blocks);
  Pool.require "heap <= top" (s.heap_words <= s.top_heap_words)

let stat () =
  let s = Gc.stat () in
  require_sound s;
  s

let quick_stat () =
  Gc.minor ();
  let s = Gc.quick_stat () in
  require_sound s;
  s

(* Rows of 1 to 100 fields. The stock runtime counts some words of its own with a larger block. *)
let count = 20_000
let row i = Array.make (1 + (i mod 100)) i
let row_words = count / 100 * 5150
let rows = Array.make count [||]
let drop () = Array.fill rows 0 count [||]

let require_rows what (before : Gc.stat) (after : Gc.stat) =
  require_near (what ^ ": blocks") count (after.live_blocks - before.live_blocks);
  require_near (what ^ ": words / 8") (row_words / 8) ((after.live_words - before.live_words) / 8)

(* [fill] makes all the rows. *)
let rows_are_counted fill =
  let before = stat () in
  fill ();
  require_rows "quick_stat" before (quick_stat ());
  require_rows "stat" before (stat ());
  Gc.compact ();
  require_rows "compacted" before (stat ());
  Array.iteri (fun i kept -> Pool.require "row intact" (kept = row i)) rows;
  drop ();
  require_near "dropped" before.live_blocks (stat ()).live_blocks;
  Printf.printf "%d rows came and went\n" count

let fill_part parts part () =
  for i = part * count / parts to ((part + 1) * count / parts) - 1 do
    rows.(i) <- row i
  done

let promotion_is_counted () =
  let before = stat () in
  fill_part 1 0 ();
  let promoted = (stat ()).promoted_words -. before.promoted_words in
  require_near "promoted words" row_words (int_of_float promoted);
  drop ()

let large_blocks_are_counted () =
  let before = stat () in
  for i = 0 to 999 do
    rows.(i) <- Array.make (1000 + i) i
  done;
  let after = stat () and words = 1_500_500 in
  let added = after.live_words - before.live_words in
  require_near "large blocks" 1000 (after.live_blocks - before.live_blocks);
  Pool.require "their words are live" (added >= words && added <= words + 8000);
  require_near "major words" words (int_of_float (after.major_words -. before.major_words));
  drop ()

let quick_stat_is_always_sound () =
  let pool = Pool.create 3000 in
  for _ = 1 to 200 do
    Pool.churn pool 200;
    ignore (quick_stat ())
  done;
  Pool.report "churned" pool

let top_remembers_the_peak () =
  let burst () =
    fill_part 1 0 ();
    let peak = (quick_stat ()).heap_words in
    drop ();
    Gc.compact ();
    let after = stat () in
    Pool.require "the heap shrank" (after.heap_words < peak / 4);
    Pool.require "top is the peak" (peak >= row_words && after.top_heap_words >= peak);
    after.top_heap_words
  in
  let first = burst () in
  let second = burst () in
  Pool.require "top is not a sum of peaks" (second >= first && second < row_words * 3 / 2);
  print_endline "top_heap_words is the peak"

let () =
  match Sys.argv.(1) with
  | "live" ->
      rows_are_counted (fill_part 1 0);
      promotion_is_counted ();
      large_blocks_are_counted ();
      quick_stat_is_always_sound ()
  | "ended" ->
      rows_are_counted (fun () ->
          List.iter Domain.join (List.init 2 (fun part -> Domain.spawn (fill_part 2 part))))
  | _ -> top_remembers_the_peak ()
