(* The description of a shape: its phases, with "/" between them. A first part "rounds=N" runs them
   all N times. A phase is a list of KEY=VALUE, with commas between them. For example:

     rounds=2/item=list,words=30,slots=9000,steps=50000,after=thin/words=8-90000,steps=4000

   In each step, a phase makes an item and stores it in a table. The first value is the default.

   item     bytes, floats    one block that the collector does not scan
            array            one block that it scans
            list             many small blocks
            custom           an array of custom blocks
            bigarray         a custom block with a finaliser, and memory outside the heap
   words    1, N, LOW-HIGH   the size of an item
   spread   log              sizes are log-uniform
            mixed            one item in 16 has the high size, and the others the low
            shifting         sizes move from low to high during the phase
   touch    all, part, none  what is written after the first word: all, a quarter or nothing
   steps    1, N
   slots    1, N             the length of the table
   life     fifo, random     a new item replaces the oldest, or any
            lifo             the table is a stack, which fills and then drops to a random depth
            few              one item in 64 replaces any, and the others die at once
            immortal         the table has a slot for each step
   via      none, marshal, weak, ephemeron, finalise
                             each item is copied by Marshal, put in such a table, or given a finaliser
   event    none, minor, major, full_major, compact, stat, marshal
                             that function of Gc is called, or Marshal copies the whole table
   every    1, N             the steps from one event to the next
   after    drop, keep, thin which items live until the round ends: none, all or one in 16
   domains  0, N             new domains that share out the steps and the slots
   spawns   1, N             how many times those domains are started

   These set fields of Gc.control for the phase: space_overhead, max_overhead, minor_heap_size,
   major_heap_increment, custom_major_ratio. *)

type item = Bytes | Floats | Array | List | Custom | Bigarray
type spread = Log | Mixed | Shifting
type touch = All | Part | Untouched
type life = Fifo | Lifo | Random | Few | Immortal
type via = Direct | Copied | Weak | Ephemeron | Finalised
type event = Nothing | Minor | Major | Full_major | Compact | Stat | Snapshot
type after = Drop | Keep | Thin

type phase = {
  item : item;
  low_words : int;
  high_words : int;
  spread : spread;
  touch : touch;
  steps : int;
  slots : int;
  life : life;
  via : via;
  event : event;
  every : int;
  after : after;
  domains : int;
  spawns : int;
  control : Gc.control;
}

type t = { rounds : int; phases : phase list }

let default =
  { item = Bytes; low_words = 1; high_words = 1; spread = Log; touch = All; steps = 1; slots = 1;
    life = Fifo; via = Direct; event = Nothing; every = 1; after = Drop; domains = 0; spawns = 1;
    control = Gc.get () }

let fail format = Printf.ksprintf failwith format

let number ~least key text =
  match int_of_string_opt text with
  | Some n when n >= least -> n
  | _ -> fail "%s: '%s' is not an integer of %d or more" key text least

let set phase key text =
  let count () = number ~least:1 key text in
  let one_of choices =
    match List.assoc_opt text choices with
    | Some choice -> choice
    | None -> fail "%s: '%s' is not one of %s" key text (String.concat ", " (List.map fst choices))
  in
  let control = phase.control in
  match key with
  | "item" ->
    { phase with item = one_of [ "bytes", Bytes; "floats", Floats; "array", Array; "list", List;
                                 "custom", Custom; "bigarray", Bigarray ] }
  | "words" ->
    (match List.map (number ~least:1 key) (String.split_on_char '-' text) with
     | [ words ] -> { phase with low_words = words; high_words = words }
     | [ low_words; high_words ] when low_words <= high_words -> { phase with low_words; high_words }
     | _ -> fail "words: '%s' is not N or LOW-HIGH" text)
  | "spread" -> { phase with spread = one_of [ "log", Log; "mixed", Mixed; "shifting", Shifting ] }
  | "touch" -> { phase with touch = one_of [ "all", All; "part", Part; "none", Untouched ] }
  | "steps" -> { phase with steps = count () }
  | "slots" -> { phase with slots = count () }
  | "life" ->
    { phase with life = one_of [ "fifo", Fifo; "lifo", Lifo; "random", Random; "few", Few;
                                 "immortal", Immortal ] }
  | "via" ->
    { phase with via = one_of [ "none", Direct; "marshal", Copied; "weak", Weak;
                                "ephemeron", Ephemeron; "finalise", Finalised ] }
  | "event" ->
    { phase with event = one_of [ "none", Nothing; "minor", Minor; "major", Major;
                                  "full_major", Full_major; "compact", Compact; "stat", Stat;
                                  "marshal", Snapshot ] }
  | "every" -> { phase with every = count () }
  | "after" -> { phase with after = one_of [ "drop", Drop; "keep", Keep; "thin", Thin ] }
  | "domains" -> { phase with domains = number ~least:0 key text }
  | "spawns" -> { phase with spawns = count () }
  | "space_overhead" -> { phase with control = { control with space_overhead = count () } }
  | "max_overhead" ->
    { phase with control = { control with max_overhead = number ~least:0 key text } }
  | "minor_heap_size" -> { phase with control = { control with minor_heap_size = count () } }
  | "major_heap_increment" ->
    { phase with control = { control with major_heap_increment = count () } }
  | "custom_major_ratio" -> { phase with control = { control with custom_major_ratio = count () } }
  | _ -> fail "there is no key '%s'" key

let parse_phase text =
  let apply phase setting =
    match String.split_on_char '=' setting with
    | [ key; value ] -> set phase key value
    | _ -> fail "'%s' is not KEY=VALUE" setting
  in
  List.fold_left apply default (String.split_on_char ',' text)

(* Raises Failure, with the cause. *)
let parse text =
  let parts = String.split_on_char '/' text in
  match String.split_on_char '=' (List.hd parts) with
  | [ "rounds"; rounds ] ->
    { rounds = number ~least:0 "rounds" rounds; phases = List.map parse_phase (List.tl parts) }
  | _ -> { rounds = 1; phases = List.map parse_phase parts }
