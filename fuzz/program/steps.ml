(* The meaning of four bytes: an operation, two slots of four bits each, and two numbers. Any bytes
   are a valid step. *)
type operands = { target : int; source : int; x : int; y : int }

let show = Host.show
let slot i = Value.resolve (Slots.get i)

(* Picks a size: most often one of the small sizes that have buckets, and less often one near 256
   words, above which a block is allocated straight in the major heap. *)
let words { x; y; _ } =
  match y land 7 with
  | 0 | 1 | 2 -> 1 + (x land 3)
  | 3 | 4 -> 1 + (x land 31)
  | 5 -> 1 + x
  | 6 -> 250 + (x land 15)
  | _ -> 257 + (4 * x)

let store { target; _ } (v : Value.t) =
  show "  slot %d is %s" target (Shadow.describe v.shadow);
  Slots.set target v

let if_room step o = if Shadow.has_room () then step o else show "skip: the program is too large"

let sized what make =
  if_room (fun o ->
      show "allocate %s of %d" what (words o);
      store o (make (words o)))

let of_two what make =
  if_room (fun o ->
      let other = o.x mod Slots.count in
      show "allocate %s of slots %d and %d" what o.source other;
      store o (make (Slots.get o.source) (Slots.get other)))

let record ~major o =
  let what = if major then "in the major heap a record" else "a record" in
  sized what (Value.record ~major ~tag:(o.y mod Family.plain_tags)) o

let string o =
  let bytes = (8 * words o) - 1 - (o.source land 7) in
  show "allocate a string of %d bytes" bytes;
  store o (Value.string bytes)

(* Up to 4 MiB: more than a chunk, and more than a huge page. *)
let huge_string o =
  let bytes = ((o.x + 1) lsl (7 + (o.y land 7))) + o.source in
  show "allocate a string of %d bytes" bytes;
  store o (Value.string bytes)

let float o =
  show "allocate a float";
  store o (Value.float ())

let lazy_ o =
  show "allocate a lazy value of slot %d" o.source;
  store o (Value.lazy_ (Slots.get o.source))

let batch o =
  let count = 1 + o.x and spread = 1 + (o.y lsr 2) in
  show "allocate a record of %d new blocks of %d to %d words" count (1 + o.source)
    (o.source + spread);
  let holder = Value.record ~major:false ~tag:0 count in
  for i = 0 to count - 1 do
    let words = 1 + o.source + (i * 7 mod spread) in
    Value.set holder i
      (match o.y land 3 with
      | 0 -> Value.record ~major:false ~tag:1 words
      | 1 -> Value.record ~major:true ~tag:1 words
      | 2 -> Value.floats words
      | _ -> Value.custom words)
  done;
  store o holder

let thin o =
  let stride = 1 + (o.x land 7) and v = slot o.target in
  show "clear one field in %d of slot %d" stride o.target;
  match v.shadow with
  | Block { fields; _ } ->
      Array.iteri (fun i _ -> if (i + o.y) mod stride = 0 then Value.set v i (Value.int i)) fields
  | Int _ -> ()

let index o = o.x + (256 * o.y)

let write o =
  show "write slot %d to field %d (modulo the size) of slot %d" o.source (index o) o.target;
  Value.set (slot o.target) (index o) (Slots.get o.source)

let read o =
  show "read field %d (modulo the size) of slot %d" (index o) o.source;
  store o (Value.get (slot o.source) (index o))

let drop o =
  show "drop slot %d" o.target;
  Slots.set o.target (Value.int o.x)

let force o =
  show "force slot %d" o.target;
  Value.force (slot o.target)

let finalise o =
  let last = o.x land 1 = 1 in
  show "Gc.finalise%s on slot %d" (if last then "_last" else "") o.target;
  Finalisers.attach ~last (Slots.get o.target)

let marshal o =
  show "marshal slot %d and read it back" o.source;
  store o (Value.marshal (Slots.get o.source))

let truncate o =
  show "cut up to %d words from slot %d, between cycles" (words o) o.target;
  Value.truncate (slot o.target) (words o)

let garbage o =
  show "allocate and drop %d arrays of %d" (8 * o.source) (words o);
  for _ = 1 to 8 * o.source do
    ignore (Sys.opaque_identity (Array.make (words o) 0))
  done

(* Takes the value out of its slot during a minor collection, so that the stack is its only root. *)
let minor_from_stack o =
  show "Gc.minor with slot %d on the stack" o.target;
  let real = Slots.reals.(o.target) in
  Slots.reals.(o.target) <- Obj.repr 0;
  Gc.minor ();
  Slots.reals.(o.target) <- real

let slice o =
  let work = o.x lsl (o.y land 7) in
  show "Gc.major_slice %d" work;
  ignore (Gc.major_slice work)

let gc_set { source; x; _ } =
  let c = Gc.get () in
  let set field n (control : int -> Gc.control) =
    show "Gc.set %s = %d" field n;
    Gc.set (control n)
  in
  match source land 7 with
  | 0 -> set "minor_heap_size" (4096 + (256 * x)) (fun n -> { c with minor_heap_size = n })
  | 1 -> set "space_overhead" (1 + x) (fun n -> { c with space_overhead = n })
  | 2 ->
      let increment = if x < 128 then x else 1024 * (x - 127) in
      set "major_heap_increment" increment (fun n -> { c with major_heap_increment = n })
  | 3 ->
      let overhead = if x < 128 then 4 * x else 1_000_000 in
      set "max_overhead" overhead (fun n -> { c with max_overhead = n })
  | 4 -> set "allocation_policy" (x mod 3) (fun n -> { c with allocation_policy = n })
  | 5 -> set "window_size" (1 + (x mod 50)) (fun n -> { c with window_size = n })
  | 6 -> set "custom_major_ratio" (1 + x) (fun n -> { c with custom_major_ratio = n })
  | _ -> set "custom_minor_max_size" (8 * x) (fun n -> { c with custom_minor_max_size = n })

let plain name action (_ : operands) =
  show "%s" name;
  action ()

let then_verify step o =
  step o;
  Slots.note_deaths ();
  Slots.verify Strong

let settle (_ : operands) =
  if !Slots.company > 0 then show "skip: other domains may keep dead blocks or their finalisers"
  else begin
    show "collect all that is dead";
    Slots.settle ()
  end

(* An input's byte is an index into this array and then Family_steps.all, so changing the order
   changes the meaning of the whole corpus. The steps that matter most appear more than once, to be
   chosen more often. *)
let all =
  [|
    record ~major:false;
    record ~major:true;
    of_two "a pair" Value.pair;
    sized "an object" Value.object_;
    of_two "a closure" (fun a b -> Value.get (Value.infix a b) 0);
    of_two "an infix closure" Value.infix;
    if_room lazy_;
    if_room string;
    if_room huge_string;
    if_room float;
    sized "a float array" Value.floats;
    sized "an abstract block" Value.abstract;
    sized "a custom block" Value.custom;
    sized "a weak array" Value.weak;
    of_two "an ephemeron" Value.ephemeron;
    if_room batch;
    thin;
    write;
    write;
    read;
    drop;
    force;
    finalise;
    if_room marshal;
    truncate;
    garbage;
    then_verify (plain "Gc.minor" Gc.minor);
    then_verify minor_from_stack;
    slice;
    slice;
    then_verify slice;
    then_verify (plain "Gc.major" Gc.major);
    then_verify (plain "Gc.compact" Gc.compact);
    then_verify gc_set;
    settle;
    plain "check through weak pointers" (fun () -> Slots.verify Through_weak);
  |]

let bytes = 4

let run steps input offset =
  let byte i = Char.code input.[offset + i] in
  steps.(byte 0 mod Array.length steps)
    { target = byte 1 land 15; source = byte 1 lsr 4; x = byte 2; y = byte 3 };
  Slots.note_deaths ()
