(* The contents of unscanned blocks. A long block has its pattern at both ends and at intervals. *)
let iter_places length f =
  let ends = 64 and interval = 509 in
  let rec from i =
    if i < length then begin
      f i;
      from (if i < ends || i >= length - ends then i + 1 else min (i + interval) (length - ends))
    end
  in
  from 0

let number (block : Shadow.block) i = (block.seed * 7919) + (i * 31)
let char block i = Char.unsafe_chr (number block i land 255)
let float block i = float_of_int (number block i) +. 0.5

(* The word is even, like a pointer, so a collector that wrongly scanned the block would follow
   it. *)
let word block i = Nativeint.of_int (8 * number block i)

let write (block : Shadow.block) real =
  iter_places block.length (fun i ->
      match block.shape with
      | String -> Bytes.set (Obj.obj real) i (char block i)
      | Floats -> Float.Array.set (Obj.obj real) i (float block i)
      | _ -> Obj.set_raw_field real i (word block i))

let is_intact (block : Shadow.block) real =
  let holds i =
    match block.shape with
    | String -> Bytes.get (Obj.obj real) i = char block i
    | Floats -> Float.Array.get (Obj.obj real) i = float block i
    | _ -> Obj.raw_field real i = word block i
  in
  match iter_places block.length (fun i -> if not (holds i) then raise Exit) with
  | () -> true
  | exception Exit -> false
