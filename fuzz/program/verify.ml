(* Compares real values with their shadows. Shadow.survey must be up to date. *)
open Shadow

(* Reading a weak pointer keeps its target alive for the running cycle. So that targets do get to
   die, most checks only ask whether it is set. *)
type depth =
  | Strong
  | Through_weak
  | Settled (* all that is unreachable has been collected, so nothing may point to it *)

let tag = function
  | Record tag -> tag
  | Object -> Obj.object_tag
  | Closure -> Obj.closure_tag
  | Infix -> Obj.infix_tag
  | Unforced -> Obj.lazy_tag
  | Forced -> Obj.forward_tag
  | Weak | Ephemeron | Abstract -> Obj.abstract_tag
  | String -> Obj.string_tag
  | Float -> Obj.double_tag
  | Floats -> Obj.double_array_tag
  | Custom -> Obj.custom_tag

let has_its_size block real =
  match block.shape with
  | Record _ -> Obj.size real = Array.length block.fields
  | Object -> Obj.size real = Value.object_prefix + Array.length block.fields
  | Weak -> Weak.length (Obj.obj real) = Array.length block.fields
  | String -> Bytes.length (Obj.obj real) = block.length
  | Floats | Abstract | Custom -> Obj.size real = block.length
  | Closure | Infix | Unforced | Forced | Ephemeron | Float -> true

let has_its_contents block real =
  match block.shape with
  | String | Floats | Abstract -> Pattern.is_intact block real
  | Float -> (Obj.obj real : float) = Pattern.float block 0
  | Custom -> Custom.is_intact real ~seed:block.seed
  | _ -> true

let wrong block problem = Host.fault "%s %s" (describe (Block block)) problem

let check_key depth block i ~is_set =
  match block.fields.(i) with
  | Int _ -> if is_set then wrong block "has a key where it should have none"
  | Block key when is_set ->
      if depth = Settled && not (is_reachable key) then
        wrong block ("still has the dead key " ^ describe (Block key))
  | Block key -> if not key.lapsed then wrong block ("lost the live key " ^ describe (Block key))

let check_ephemeron depth block real =
  let had_data = Obj.Ephemeron.check_data real in
  let is_set = Obj.Ephemeron.check_key real 0 in
  let has_data = Obj.Ephemeron.check_data real in
  check_key depth block 0 ~is_set;
  let keeps_data = is_set || block.fields.(0) == nothing in
  if keeps_data && not had_data then wrong block "lost its data";
  if has_data && not keeps_data then wrong block "has data after its key died"

let values depth roots =
  let seen : (int, Obj.t) Hashtbl.t = Hashtbl.create 64 in
  let rec visit owner shadow real =
    let real = Value.skip_forwards real in
    match resolve shadow with
    | Int n ->
        if real != Obj.repr n then Host.fault "%s should hold %d" (owner ()) n
    | Block block -> (
        match Hashtbl.find_opt seen block.id with
        | Some first -> if first != real then wrong block "is at two addresses"
        | None ->
            Hashtbl.add seen block.id real;
            if Obj.tag real <> tag block.shape then wrong block "has the wrong tag";
            if not (has_its_size block real) then wrong block "has the wrong size";
            if not (has_its_contents block real) then wrong block "has the wrong contents";
            visit_fields block real)
  and visit_fields block real =
    if block.shape = Ephemeron then check_ephemeron depth block (Obj.obj real);
    if block.shape = Weak then
      Array.iteri
        (fun i _ -> check_key depth block i ~is_set:(Weak.check (Obj.obj real) i))
        block.fields;
    if depth = Through_weak || (block.shape <> Weak && block.shape <> Ephemeron) then
      let owner () = "a field of " ^ describe (Block block) in
      Array.iteri
        (fun i field ->
          match Value.real_field block real i with
          | Some real -> visit owner field real
          | None -> ())
        block.fields
  in
  List.iter (fun { Value.real; shadow } -> visit (fun () -> "a slot") shadow real) roots

(* Checks that exactly the reachable custom blocks are left. Call it once all garbage has been
   collected. *)
let custom_count reachable =
  let expected = List.length (List.filter (fun block -> block.shape = Custom) reachable) in
  if Custom.alive () <> expected then
    Host.fault "%d custom blocks are not finalised, and %d are reachable" (Custom.alive ()) expected
