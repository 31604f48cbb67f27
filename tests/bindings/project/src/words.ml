(* A library for the tests of the manual's recipe, which plant faults in its stubs. *)

external halves : string -> string * string = "words_halves"
external checksum : string -> int = "words_checksum"
