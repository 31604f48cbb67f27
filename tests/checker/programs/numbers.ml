(* Externals whose native results are no values, and rightly so, in the uses that look most like
   those of values. *)

external count : (int[@untagged]) -> (int[@untagged]) = "count_bytecode" "count" [@@noalloc]
external count_slowly : (int[@untagged]) -> (int[@untagged]) = "count_bytecode" "count_slowly"
external wide : (int[@untagged]) -> (int64[@unboxed]) = "wide_bytecode" "wide" [@@noalloc]
external narrow : (int[@untagged]) -> (int32[@unboxed]) = "narrow_bytecode" "narrow" [@@noalloc]
external word : (int[@untagged]) -> (nativeint[@unboxed]) = "word_bytecode" "word"
external half : (int[@untagged]) -> (float[@unboxed]) = "half_bytecode" "half" [@@noalloc]

type totals = { mutable ints : int; mutable longs : int64; mutable last : int option }

let totals = { ints = 0; longs = 0L; last = None }
let text = String.init 64 (fun i -> Char.chr (48 + i))
let cells = Array.init 64 string_of_int
let longs = Bigarray.(Array1.create int64 c_layout 64)
let bytes = Bytes.create 64
let[@inline never] returned i = count i
let[@inline never] boxed i = wide i
let[@inline never] pair i = (word i, half i)

let[@inline never] name i =
  match count i with 0 -> "none" | 1 -> "one" | 2 -> "two" | 4 -> "four" | _ -> "many"

let[@inline never] is_one i = match count i with 1 -> true | _ -> false

let untagged i =
  totals.ints <- totals.ints + count i - count_slowly (i + 1) + count (count i + i - 1);
  totals.last <- Some (count i);
  if count i = 1 || count i < 5 || is_one i then print_string (name i);
  print_char text.[count i];
  print_char (String.unsafe_get text (count i));
  print_string cells.(count i);
  print_char text.[count (i + 1) - 2];
  print_int (Array.length (Array.make (count i) 0));
  for _ = 0 to count i - 1 do print_char '.' done;
  for _ = 1 to count i do totals.ints <- totals.ints + (1 lsl count 2) + (count i / 3) done;
  Printf.printf " %d %d\n" (count i asr 1) (returned i)

let unboxed i =
  totals.longs <- Int64.(pred (add totals.longs (wide i)));
  longs.{0} <- wide i;
  longs.{i} <- Int64.shift_right (wide i) 1;
  Bytes.set_int64_le bytes 8 (wide i);
  if wide i = 1L || narrow i = 1l || word i = 1n then print_string "one";
  Printf.printf "%Ld %ld %d %f\n" (boxed i) (narrow i) (Int64.to_int (wide i)) (snd (pair i))

let () =
  for i = 0 to 9 do
    untagged i;
    unboxed i
  done;
  Gc.full_major ();
  Printf.printf "%d %Ld %Ld\n" totals.ints totals.longs longs.{0}
