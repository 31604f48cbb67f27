(* A real value beside its shadow, and the operations that keep the two in step. *)
open Shadow

type t = { real : Obj.t; shadow : Shadow.t }

let int n = { real = Obj.repr n; shadow = Int n }
let make block real = { real; shadow = Block block }

let rec skip_forwards real =
  if Obj.tag real = Obj.forward_tag then skip_forwards (Obj.field real 0) else real

let resolve v = { real = skip_forwards v.real; shadow = Shadow.resolve v.shadow }
let object_prefix = 2

let record ~major ~tag wosize =
  let real = if major then Host.major_block tag wosize else Obj.new_block tag wosize in
  let block = create (Record tag) (Array.make wosize nothing) in
  for i = 0 to wosize - 1 do
    Obj.set_field real i (Obj.repr (block.id + i));
    block.fields.(i) <- Int (block.id + i)
  done;
  make block real

(* Field 1 is the object's identity. Unmarshalling renumbers it unless it is negative, and a copy
   has to equal its original. *)
let object_ fields =
  let real = Obj.new_block Obj.object_tag (object_prefix + fields) in
  Obj.set_field real 1 (Obj.repr (-1));
  make (create Object (Array.make fields nothing)) real

(* Compiled OCaml code allocates this block inline. Obj.new_block goes through the runtime's C
   instead. *)
let pair a b = make (create (Record 0) [| a.shadow; b.shadow |]) (Obj.repr (a.real, b.real))

(* Two mutually recursive functions share one closure block, so [inner] is an infix pointer into
   [outer]. Calling them returns the captured values, which is how the checks read their fields. *)
let infix { real = a; shadow = shadow_a } { real = b; shadow = shadow_b } =
  let rec outer i = match i with 0 -> a | 1 -> b | _ -> Obj.repr inner
  and inner (_ : int) = Obj.repr outer in
  let closure = create Closure [| shadow_a; shadow_b |] in
  make (create Infix [| Block closure |]) (Obj.repr inner)

let lazy_ { real; shadow } =
  make (create Unforced [| shadow |]) (Obj.repr (lazy (Sys.opaque_identity real)))

let float () =
  let block = create Float [||] in
  make block (Obj.repr (Pattern.float block 0))

let patterned shape length real =
  let block = create ~length shape [||] in
  Pattern.write block real;
  make block real

let string bytes = patterned String bytes (Obj.repr (Bytes.create bytes))
let floats words = patterned Floats words (Obj.repr (Float.Array.create words))
let abstract words = patterned Abstract words (Obj.new_block Obj.abstract_tag words)

let custom words =
  let block = create ~length:(words + 1) Custom [||] in
  make block (Custom.create ~seed:block.seed ~wosize:block.length)

let weak length = make (create Weak (Array.make length nothing)) (Obj.repr (Weak.create length))

let as_key v =
  match resolve v with
  | { shadow = Block block; _ } as key when is_mortal block ->
      watch block;
      Some key
  | _ -> None

let ephemeron key data =
  let real = Obj.Ephemeron.create 1 and key = as_key key in
  Option.iter (fun key -> Obj.Ephemeron.set_key real 0 key.real) key;
  Obj.Ephemeron.set_data real data.real;
  let key_shadow = match key with Some key -> key.shadow | None -> nothing in
  make (create Ephemeron [| key_shadow; data.shadow |]) (Obj.repr real)

(* None if the collector has cleared the field, or it is an empty weak pointer. *)
let real_field block real i : Obj.t option =
  match block.shape with
  | Record _ -> Some (Obj.field real i)
  | Object -> Some (Obj.field real (object_prefix + i))
  | Closure | Infix -> Some ((Obj.obj real : int -> Obj.t) i)
  | Unforced -> Some ((Obj.obj (Obj.field real 0) : unit -> Obj.t) ())
  | Weak -> Weak.get (Obj.obj real) i
  | Ephemeron when i = 0 -> Obj.Ephemeron.get_key (Obj.obj real) 0
  | Ephemeron -> Obj.Ephemeron.get_data (Obj.obj real)
  | Forced | String | Float | Floats | Abstract | Custom -> invalid_arg "Value.real_field"

(* The next three take a value that has been through [resolve], and do nothing if its shape does not
   suit them. *)

let get v index =
  match v.shadow with
  | Block block when Array.length block.fields > 0 -> (
      let i = index mod Array.length block.fields in
      match real_field block v.real i with
      | Some real -> { real; shadow = block.fields.(i) }
      | None -> int 0)
  | _ -> v

let set v index field =
  match v.shadow with
  | Block ({ shape = Record _ | Object; _ } as block) ->
      let i = index mod Array.length block.fields in
      Obj.set_field v.real (if block.shape = Object then object_prefix + i else i) field.real;
      block.fields.(i) <- field.shadow
  | Block ({ shape = Weak; _ } as block) ->
      let i = index mod Array.length block.fields and key = as_key field in
      Weak.set (Obj.obj v.real) i (Option.map (fun key -> key.real) key);
      block.fields.(i) <- (match key with Some key -> key.shadow | None -> nothing)
  | _ -> ()

let truncate v cut =
  let shrink size =
    let size = max 1 (size - cut) in
    Family.truncate v.real size;
    if Obj.size v.real = size then Some size else None
  in
  match v.shadow with
  | Block ({ shape = Record _; fields; _ } as block) ->
      shrink (Array.length fields)
      |> Option.iter (fun size -> block.fields <- Array.sub fields 0 size)
  | Block ({ shape = Floats; _ } as block) ->
      Option.iter
        (fun size ->
          block.length <- size;
          Pattern.write block v.real)
        (shrink block.length)
  | _ -> ()

let force v =
  match v.shadow with
  | Block ({ shape = Unforced; _ } as block) ->
      ignore (Lazy.force (Obj.obj v.real : Obj.t Lazy.t));
      block.shape <- Forced
  | _ -> ()

let marshal v =
  match Shadow.copy v.shadow with
  | Some shadow -> { real = Marshal.from_bytes (Marshal.to_bytes v.real [ Closures ]) 0; shadow }
  | None -> v
