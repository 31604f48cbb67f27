(* Hash-consing: terms are shared through a weak table, and a window of recent ones stays alive.
   The checksum reads only the terms' contents, which are the same whatever the table has lost. *)
type term = { hash : int; shape : shape }
and shape = Name of string | Apply of term * term

module Terms = Weak.Make (struct
  type t = term

  let hash term = term.hash

  let equal a b =
    match (a.shape, b.shape) with
    | Name x, Name y -> String.equal x y
    | Apply (f, x), Apply (g, y) -> f == g && x == y
    | Name _, Apply _ | Apply _, Name _ -> false
end)

let () =
  let n = int_of_string Sys.argv.(1) in
  let rng = Random.State.make [| 11 |] in
  let terms = Terms.create 1024 in
  let name () =
    let text = "v" ^ string_of_int (Random.State.int rng (1 + (n / 4))) in
    Terms.merge terms { hash = Hashtbl.hash text; shape = Name text }
  in
  let apply f x = Terms.merge terms { hash = Hashtbl.hash (f.hash, x.hash); shape = Apply (f, x) } in
  let window = Array.make (max 1 (n / 8)) (name ()) in
  let sum = ref 0 in
  for i = 1 to n do
    let slot = Random.State.int rng (Array.length window) in
    let head = if i land 3 = 0 then window.(slot) else name () in
    window.(slot) <- apply head (name ());
    sum := !sum + window.(slot).hash
  done;
  Printf.printf "%d\n" !sum
