(* Documents pass through Marshal into a cache. Each arrives in the major heap as one block that
   is then cut into many, and an index keeps a few of those after the document has gone. *)
type document = Text of string | Number of float | Section of int * document list

let rec generate rng nodes =
  if nodes > 1 then
    let parts = min nodes (2 + Random.State.int rng 5) in
    Section (nodes, List.init parts (fun _ -> generate rng (nodes / parts)))
  else if Random.State.bool rng then Text (String.make (1 + Random.State.int rng 60) 't')
  else Number (Random.State.float rng 1000.)

let rec weight = function
  | Text text -> String.length text
  | Number number -> truncate number
  | Section (nodes, parts) -> List.fold_left (fun sum part -> sum + weight part) nodes parts

let rec first_leaf = function Section (_, part :: _) -> first_leaf part | leaf -> leaf

let () =
  let n = int_of_string Sys.argv.(1) in
  let rng = Random.State.make [| 13 |] in
  let store = Array.init 64 (fun i -> Marshal.to_string (generate rng (20 + (i * i))) []) in
  let cache = Array.make (max 1 (n / 40)) (Text "") in
  let index = ref [] and sum = ref 0 in
  for i = 1 to n do
    let entry = Random.State.int rng (Array.length store) in
    let document : document = Marshal.from_string store.(entry) 0 in
    if i land 15 = 0 then store.(entry) <- Marshal.to_string document [];
    let slot = Random.State.int rng (Array.length cache) in
    sum := !sum + weight cache.(slot);
    cache.(slot) <- document;
    index := first_leaf document :: !index
  done;
  Printf.printf "%d\n" (List.fold_left (fun sum leaf -> sum + weight leaf) !sum !index)
