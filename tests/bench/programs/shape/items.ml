(* The kinds of item that a shape allocates. Each item holds a number, by which it is checked. *)

type 'a kind = { make : words:int -> int -> 'a; number : 'a -> int }
type any = Kind : 'a kind -> any

let of_phase (phase : Description.phase) =
  let written length = match phase.touch with All -> length | Part -> length / 4 | Untouched -> 0 in
  match phase.item with
  | Bytes ->
    let make ~words number =
      let length = (8 * words) - 1 in
      let item = Bytes.create length in
      Bytes.fill item 0 (written length) 'x';
      Bytes.set_int32_le item 0 (Int32.of_int number);
      item
    in
    Kind { make; number = (fun item -> Int32.to_int (Bytes.get_int32_le item 0)) }
  | Floats ->
    let make ~words number =
      let item = Array.create_float words in
      for i = 0 to max 0 (written words - 1) do item.(i) <- float number done;
      item
    in
    Kind { make; number = (fun item -> truncate item.(0)) }
  | Array ->
    let make ~words number =
      let item = Array.make words None in
      Array.fill item 0 (max 1 (written words)) (Some number);
      item
    in
    Kind { make; number = (fun item -> Option.get item.(0)) }
  | List ->
    let rec grow item cells number =
      if cells = 0 then item else grow (number :: item) (cells - 1) number
    in
    Kind { make = (fun ~words number -> grow [] (1 + (words / 3)) number); number = List.hd }
  | Custom ->
    let make ~words number =
      let item = Array.make (1 + (words / 4)) 0L in
      for i = 0 to Array.length item - 1 do item.(i) <- Int64.of_int (number + i) done;
      item
    in
    Kind { make; number = (fun item -> Int64.to_int item.(0)) }
  | Bigarray ->
    let make ~words number =
      let item = Bigarray.(Array1.create int c_layout words) in
      for i = 0 to max 0 (written words - 1) do item.{i} <- number done;
      item
    in
    Kind { make; number = (fun item -> item.{0}) }
