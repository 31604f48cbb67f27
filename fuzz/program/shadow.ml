(* A shadow describes what one of the program's real values should be: its shape, its contents and
   the shadows of its fields. It never points to the real value, so it does not keep that alive. *)

type shape =
  | Record of int (* its tag *)
  | Object (* two words for the runtime, then the fields *)
  | Closure
  | Infix (* a pointer into the closure that is its one field *)
  | Unforced
  | Forced (* the collector may replace it by its one field at any time *)
  | Weak
  | Ephemeron (* a key and its data *)
  | String
  | Float
  | Floats
  | Abstract
  | Custom

type t = Int of int | Block of block

and block = {
  id : int;
  seed : int; (* of the pattern in an unscanned block *)
  mutable shape : shape;
  mutable length : int; (* of an unscanned block: bytes for a string, else words *)
  mutable fields : t array;
  mutable reached_in : int; (* the last survey that reached it *)
  mutable lapsed : bool; (* it has been unreachable while it was watched *)
  mutable watched : bool;
}

(* The value of a slot or field that holds nothing, and of an empty weak pointer. *)
let nothing = Int 0

(* These bound a program's time and memory. A step that would start beyond them is skipped. *)
let most_blocks = 4000
let most_words = 3_000_000
let blocks = ref 0
let words = ref 0
let has_room () = !blocks < most_blocks && !words < most_words

let create ?seed ?(length = 0) shape fields =
  incr blocks;
  (* A field counts as 32 words of the budget, because checking it costs far more than checking a
     word of a pattern. *)
  words := !words + (if shape = String then length / 8 else length) + (32 * Array.length fields);
  let id = !blocks in
  let seed = Option.value seed ~default:id in
  { id; seed; shape; length; fields; reached_in = 0; lapsed = false; watched = false }

let name = function
  | Record _ -> "record"
  | Object -> "object"
  | Closure -> "closure"
  | Infix -> "infix pointer"
  | Unforced | Forced -> "lazy value"
  | Weak -> "weak array"
  | Ephemeron -> "ephemeron"
  | String -> "string"
  | Float -> "float"
  | Floats -> "float array"
  | Abstract -> "abstract block"
  | Custom -> "custom block"

let describe = function
  | Int n -> string_of_int n
  | Block block -> Printf.sprintf "%s #%d" (name block.shape) block.id

let rec resolve = function Block { shape = Forced; fields; _ } -> resolve fields.(0) | t -> t

(* Whether the block can be a weak key or have a finaliser. The runtime may copy, share or bypass
   the other shapes, so it makes no promise about when they die. *)
let is_mortal block =
  match block.shape with Infix | Unforced | Forced | Float -> false | _ -> true

let watched = ref []

let watch block =
  if not block.watched then watched := block :: !watched;
  block.watched <- true

let surveys = ref 0
let is_reachable block = block.reached_in = !surveys

(* Traces the shadows from the roots, as the collector traces the real values. Updates what
   is_reachable answers and each watched block's [lapsed], and returns the reachable blocks. *)
let survey roots =
  incr surveys;
  let reached = ref [] and ephemerons = ref [] in
  let rec reach = function
    | Block block when not (is_reachable block) -> (
        block.reached_in <- !surveys;
        reached := block :: !reached;
        match block.shape with
        | Weak -> ()
        | Ephemeron -> ephemerons := block :: !ephemerons
        | _ -> Array.iter reach block.fields)
    | _ -> ()
  in
  let has_live_key block =
    match block.fields.(0) with Block key -> is_reachable key | Int _ -> true
  in
  let rec reach_data () =
    let ready, waiting = List.partition has_live_key !ephemerons in
    ephemerons := waiting;
    List.iter (fun block -> reach block.fields.(1)) ready;
    if ready != [] then reach_data ()
  in
  Array.iter reach roots;
  reach_data ();
  List.iter (fun block -> if not (is_reachable block) then block.lapsed <- true) !watched;
  !reached

(* What Marshal makes of a value, or None if it should refuse. *)
let copy original =
  let copies = Hashtbl.create 16 in
  let rec copy t =
    match resolve t with
    | Int _ as n -> n
    | Block { shape = Weak | Ephemeron | Abstract; _ } -> raise Exit
    | Block { id; _ } when Hashtbl.mem copies id -> Hashtbl.find copies id
    | Block { id; seed; length; shape; fields; _ } ->
        let block = create ~seed ~length shape (Array.copy fields) in
        Hashtbl.add copies id (Block block);
        Array.iteri (fun i field -> block.fields.(i) <- copy field) fields;
        Block block
  in
  try Some (copy original) with Exit -> None
