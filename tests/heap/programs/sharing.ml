(* usage: sharing SEED. Five globals hold parts of a random graph with cycles. It prints, as the
   runtime counts them, the bytes that each alone reaches and those that they reach together. *)
type node = { mutable edges : node list; weight : bytes }

let g0 : node list ref = ref []
let g1 : node list ref = ref []
let g2 : node list ref = ref []
let g3 : node list ref = ref []
let g4 : node list ref = ref []

let[@inline never] build globals =
  let nodes = Array.init 2000 (fun _ -> { edges = []; weight = Bytes.create (Random.int 900) }) in
  let some count = List.init count (fun _ -> nodes.(Random.int 2000)) in
  Array.iter (fun node -> node.edges <- some (Random.int 3)) nodes;
  List.iter (fun global -> global := some 30) globals

(* The list's own cells are left out. *)
let reached globals = 8 * (Obj.reachable_words (Obj.repr globals) - (3 * List.length globals))

let[@inline never] main () =
  let globals = [ g0; g1; g2; g3; g4 ] in
  Random.init (int_of_string Sys.argv.(1));
  build globals;
  let together = reached globals in
  let alone global = together - reached (List.filter (( != ) global) globals) in
  Printf.printf "{\"together\": %d, \"alone\": [%s]}\n" together
    (String.concat ", " (List.map (fun global -> string_of_int (alone global)) globals))

(* The ballast makes the exit the moment when most is live. *)
let ballast = ref Bytes.empty

let () =
  main ();
  ballast := Bytes.create 4_000_000
