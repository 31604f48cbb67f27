(* Correct code that a checker could mistake for faulty. *)

external length_unrooted : string -> int = "legal_length_unrooted"
external pair_of_ints : int -> int -> int * int = "legal_pair_of_ints"
external copy_then_allocate : string -> string = "legal_copy_then_allocate"
external shared_unrooted : string -> string array = "legal_shared_unrooted"
external modify_young : string -> string ref = "legal_modify_young"
external overwrite_ints : int array -> unit = "legal_overwrite_ints" [@@noalloc]
external store_noalloc : string array -> string -> unit = "legal_store_noalloc" [@@noalloc]
external join : string -> int -> string -> int -> string -> int -> string -> string -> string
  = "legal_join_bytecode" "legal_join"
external scale : (float[@unboxed]) -> (int[@untagged]) -> (int64[@unboxed]) -> (float[@unboxed])
  = "legal_scale_bytecode" "legal_scale" [@@noalloc]
external describe : (float[@unboxed]) -> (int[@untagged]) -> string
  = "legal_describe_bytecode" "legal_describe"
external fail_with : string -> unit = "legal_fail_with"
external apply : (unit -> string) -> string = "legal_apply"
external attempt : (unit -> string) -> string = "legal_attempt"
external sum_released : (int, Bigarray.int8_unsigned_elt, Bigarray.c_layout) Bigarray.Array1.t -> int
  = "legal_sum_released"
external signal_and_release : string -> string = "legal_signal_and_release"
external bad_address : string -> bool = "legal_bad_address"
external keep : string -> unit = "legal_keep"
external kept : unit -> string = "legal_kept"
external static_pointer : unit -> Obj.t ref = "legal_static_pointer"

let fresh text = Bytes.to_string (Bytes.of_string text)
let show name text = Printf.printf "%s: %s\n" name text
let show_int name number = show name (string_of_int number)

let lazy_values () =
  let cells = Array.init 300 (fun i -> lazy (string_of_int i)) in
  let floats = List.init 10 (fun i -> lazy (float i)) in
  Gc.minor ();
  Array.iteri (fun i cell -> if i mod 2 = 0 then ignore (Lazy.force cell)) cells;
  List.iter (fun cell -> ignore (Lazy.force cell)) floats;
  Gc.compact ();
  show_int "lazy" (Array.fold_left (fun n cell -> n + String.length (Lazy.force cell)) 0 cells)

let[@inline never] inner_closure step =
  let rec even n = n = 0 || odd (n - step) and odd n = n <> 0 && even (n - step) in
  odd

let infix_pointers () =
  let closures = Array.init 300 (fun _ -> inner_closure (Sys.opaque_identity 1)) in
  let copy : (int -> bool) array = Marshal.(from_string (to_string closures [ Closures ]) 0) in
  Gc.compact ();
  show "infix" (string_of_bool (closures.(7) 9 && copy.(8) 11))

let recursive_values () =
  let rec cycle = fresh "a" :: fresh "b" :: cycle in
  let counter = object val mutable n = 0 method next = n <- n + 1; n end in
  Gc.full_major ();
  show "recursive" (List.nth cycle (Oo.copy counter)#next)

let bigarrays () =
  let open Bigarray in
  let whole = Array1.init int8_unsigned c_layout 1000 (fun i -> i land 255) in
  let part = Array1.sub whole 100 50 in
  Gc.full_major ();
  show_int "bigarray" (sum_released part + sum_released Marshal.(from_string (to_string part []) 0))

let signals () =
  let notes = ref [] in
  Sys.set_signal Sys.sigusr1 (Signal_handle (fun _ -> notes := fresh "n" :: !notes; Gc.minor ()));
  let text = signal_and_release (fresh "signalled") in
  show text (String.concat "" !notes)

let exceptions () =
  (try fail_with (fresh "from C") with Failure text -> show "raised" text);
  (try ignore (apply (fun () -> apply (fun () -> fail_with (fresh "through C"); "")))
   with Failure text -> show "raised" text);
  show "caught" (attempt (fun () -> apply (fun () -> raise Not_found)));
  show "nested" (apply (fun () -> attempt (fun () -> Gc.minor (); fresh "twice")))

let without_roots () =
  show_int "length" (length_unrooted (fresh "four"));
  show_int "pair" (snd (pair_of_ints 1 2));
  show "copy" (copy_then_allocate (fresh "copied"));
  show "shared" (shared_unrooted (fresh "row")).(299);
  show "modify" !(modify_young (fresh "young"))

let without_barrier () =
  let numbers = Array.make 300 1 and texts = Array.make 300 "" in
  overwrite_ints numbers;
  store_noalloc texts (fresh "stored");
  Gc.minor ();
  show texts.(0) (string_of_int numbers.(299))

let conventions () =
  show "join" (join (fresh "a") 1 (fresh "b") 2 (fresh "c") 3 (fresh "d") (fresh "e"));
  show "scale" (string_of_float (scale 1.5 4 2L));
  show "bad address" (string_of_bool (bad_address (fresh "x")));
  let sum = ref 0. in
  for i = 1 to 60_000 do sum := !sum +. scale 0.5 i 1L done;
  show "hot loop" (string_of_float !sum);
  show "describe" (describe 2.5 4096)

let roots_and_pointers () =
  keep (fresh "first");
  let holder = static_pointer () in
  Gc.minor ();
  keep (fresh "second");
  Gc.compact ();
  ignore (Sys.opaque_identity holder);
  show "kept" (kept ())

let () =
  for _ = 1 to 2 do
    List.iter (fun part -> part ())
      [ lazy_values; infix_pointers; recursive_values; bigarrays; signals; exceptions;
        without_roots; without_barrier; conventions; roots_and_pointers ]
  done
