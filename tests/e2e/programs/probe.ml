(* Reads and steers the collector's state. *)

type phase = Mark | Clean | Sweep | Idle

external phase : unit -> phase = "probe_phase" [@@noalloc]
external free_list_words : unit -> int = "probe_free_list_words" [@@noalloc]

(* A minor collection with no major slice after it. *)
external promote : unit -> unit = "probe_promote"

external run_until : phase -> unit = "probe_run_until"

let is_ocaml5 = Sys.ocaml_version >= "5"

(* OCaml 5's other phases look like its marking to the allocator. *)
let phases = if is_ocaml5 then [ Mark; Sweep ] else [ Mark; Clean; Sweep; Idle ]

let name = function Mark -> "mark" | Clean -> "clean" | Sweep -> "sweep" | Idle -> "idle"

(* The collector skips the clean phase unless a weak array exists. *)
let weak_array : unit Weak.t = Weak.create 1

(* Returns with the minor heap empty and the collector in [wanted]. Marking and sweeping are
   under way, not merely begun. *)
let enter wanted =
  run_until wanted;
  Pool.require ("the collector is in phase " ^ name wanted) (phase () = wanted)

(* Global roots, which only C can register. *)

type 'a root = { is_generational : bool; cell : int }

external register_cell : bool -> 'a -> int = "probe_register"
external remove_cell : bool -> int -> 'a = "probe_remove"

let register ~is_generational (contents : 'a) : 'a root =
  { is_generational; cell = register_cell is_generational contents }

(* Returns what the root held. *)
let remove (root : 'a root) : 'a = remove_cell root.is_generational root.cell
