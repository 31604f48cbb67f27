(* Programs that no change of setting would help much. The argument picks one. *)
module Ints = Map.Make (Int)

let short_lived () =
  for i = 1 to 200_000 do
    ignore (Sys.opaque_identity (List.rev_map succ (List.init 50 (( + ) i))))
  done

let small_map () =
  let map = ref Ints.empty in
  for i = 1 to 500_000 do
    map := Ints.add (Random.int 1_000) i !map
  done

let text () =
  let buffer = Buffer.create 16 in
  for i = 1 to 250_000 do
    if i mod 10_000 = 0 then Buffer.reset buffer;
    Printf.bprintf buffer "%d %s\n" i (string_of_float (float i))
  done

let sorting () =
  let numbers = Array.init 300_000 (fun _ -> Random.bits ()) in
  Array.sort compare numbers

let brief_table () =
  ignore (Sys.opaque_identity (List.init 20_000 string_of_int));
  Gc.compact ()

let () =
  List.assoc Sys.argv.(1)
    [ ("nothing", ignore); ("short_lived", short_lived); ("small_map", small_map); ("text", text);
      ("sorting", sorting); ("brief_table", brief_table) ]
    ()
